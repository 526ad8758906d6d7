"""The document package: a flat ZIP of the bills' documents, which the batch links to by GUID."""

import uuid
import zipfile
from dataclasses import dataclass
from datetime import datetime
from typing import BinaryIO, Self

from lxml import etree

from receiptx.books.booking import Booking
from receiptx.books.datev.settings import DatevSettings
from receiptx.reading.files.fetching import document_bytes

_MOST_DOCUMENTS = 4999
_MOST_BYTES = 460_000_000
"""DATEV takes 465 MB, which leaves room for document.xml and the ZIP's own entries."""
_GUIDS = uuid.UUID("6f0c1d0e-5b7a-4c43-9a55-2f3e8b1c7d94")
"""Changing this would give every bill that was handed over a second document in DATEV."""
_DATEV = "http://xml.datev.de/bedi/tps/document/v06.0"
_XSI = "http://www.w3.org/2001/XMLSchema-instance"
_INCOMING, _TO_BE_BOOKED = "1", "1"


@dataclass(frozen=True)
class LinkedFile:
    guid: str
    name: str
    data: bytes


def guid_of(booking: Booking, settings: DatevSettings) -> str:
    """Return the same GUID for a bill each time, and another for any other bill or client."""
    name = f"{settings.consultant} {settings.client} {booking.key}"
    return str(uuid.uuid5(_GUIDS, name))


def document_of(booking: Booking, settings: DatevSettings) -> LinkedFile:
    """Return a bill's own pages in a form that DATEV takes, or raise DocumentError."""
    from receiptx.bookkeeping.handover.converting import admitted

    data, suffix = admitted(document_bytes(booking.record), booking.record)
    guid = guid_of(booking, settings)
    return LinkedFile(guid, f"{booking.day}_{guid}{suffix}", data)


class Package:
    """Writes its list of documents when the `with` block ends."""

    def __init__(self, file: BinaryIO) -> None:
        self._zip = zipfile.ZipFile(file, "w")
        self._names: dict[str, str] = {}
        self._size = 0

    def __len__(self) -> int:
        return len(self._names)

    def add(self, document: LinkedFile) -> bool:
        """Add a document, or return False if the package has no room for it."""
        if document.guid in self._names:
            return True
        if len(self) >= _MOST_DOCUMENTS or self._size + len(document.data) > _MOST_BYTES:
            return False
        self._zip.writestr(document.name, document.data)
        self._names[document.guid] = document.name
        self._size += len(document.data)
        return True

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._zip:
            self._zip.writestr("document.xml", self._index())

    def _index(self) -> bytes:
        def child(parent: etree._Element, tag: str, **attributes: str) -> etree._Element:
            return etree.SubElement(parent, f"{{{_DATEV}}}{tag}", attributes)

        archive = etree.Element(
            f"{{{_DATEV}}}archive",
            {f"{{{_XSI}}}schemaLocation": f"{_DATEV} Document_v060.xsd"},
            nsmap={None: _DATEV, "xsi": _XSI},
            version="6.0",
            generatingSystem="receiptx",
        )
        child(child(archive, "header"), "date").text = datetime.now().isoformat(timespec="seconds")
        content = child(archive, "content")
        for guid, name in self._names.items():
            entry = child(content, "document", guid=guid, type=_INCOMING, processID=_TO_BE_BOOKED)
            child(entry, "extension", name=name).set(f"{{{_XSI}}}type", "File")
        xml: bytes = etree.tostring(archive, encoding="utf-8", xml_declaration=True)
        return xml
