"""`file`: each accepted or checked bill into the archive."""

import hashlib
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import cast

from receiptx.books.booking import BOOKED, OPEN
from receiptx.books.config import load_config
from receiptx.books.corrections import PathName, read_corrections
from receiptx.books.filing.archive import Archive, create, mark_of
from receiptx.books.filing.cutting import cut_out, pages_in
from receiptx.books.filing.moving import Originals
from receiptx.books.filing.naming import SUFFIX, Template, own_name
from receiptx.books.ledger import bookings
from receiptx.errors import DocumentError
from receiptx.reading.files.fetching import document_bytes
from receiptx.reading.files.names import escape_name, restore_name
from receiptx.reading.pdf.opening import is_pdf
from receiptx.record import Origin, Record, bill_key
from receiptx.shapes import checked
from receiptx.truth.sheets import Warn


def _raise(message: str) -> None:
    raise DocumentError(message)


def file(
    records: Iterable[Record],
    to: PathName,
    *,
    truth: PathName | Iterable[PathName] = (),
    config: PathName | None = None,
    move: bool = False,
    dry_run: bool = False,
    on_filed: Callable[[str, Path], None] = lambda *_: None,
    warn: Warn = lambda _: None,
    fail: Warn = _raise,
) -> Iterator[Record]:
    """Copy the bills to the paths that the template `to` gives, and yield every record.

    Like the other stages it is lazy: it files as its result is consumed, and `move` removes the
    originals after the last record. A filed bill's record points to its copy, unless this is a
    `dry_run`. `on_filed` gets each new file. A bill that cannot be filed goes to `fail`.
    """
    template = Template(os.fspath(to))
    firm, corrections = load_config(config, warn).firm, read_corrections(truth, warn)

    def filed() -> Iterator[Record]:
        archive, originals, waiting = Archive(template.pattern), Originals(), 0
        for booking in bookings(map(checked, records), corrections, firm):
            record = booking.record
            waiting += booking.status in OPEN
            try:
                if booking.status in BOOKED:
                    record = record if "sha256" in record else _with_hash(record)
                    stem = template.stem_for(booking)
                    if not (path := _find(record, stem, archive, move)):
                        path = _add(record, stem, archive, dry_run)
                        on_filed(booking.label, path)
                    originals.note(record, path)
                    record = booking.record if dry_run else _pointing_to(path, record, archive)
            except DocumentError as error:
                fail(f"{booking.label} is not filed: {error}")
            except OSError as error:
                fail(f"{booking.label} is not filed: {error.filename}: {error.strerror}")
            yield record
        if move:
            originals.remove(dry_run, warn, fail)
        if waiting:
            warn(f"documents that wait for review are not filed: {waiting}")

    return filed()


def _with_hash(record: Record) -> Record:
    return record | {"sha256": hashlib.sha256(document_bytes(record)).hexdigest()}


def _is_part(record: Record) -> bool:
    return record.get("parts", 1) > 1


def _find(record: Record, stem: Path, archive: Archive, move: bool) -> Path | None:
    """Return the file that holds this bill already."""
    if _is_part(record):
        return archive.marked(str(bill_key(record)))
    if path := archive.named(stem, record["sha256"]):
        return path
    size = None
    with suppress(DocumentError):
        size = len(document_bytes(record))
    # An original that lies in the archive is no copy of itself. A filed bill is moved on request.
    own = (
        None
        if "filed_from" in record and not move
        else os.path.realpath(restore_name(record["source"]))
    )
    copies = archive.copies(record["sha256"], size)
    return next((path for path in copies if os.path.realpath(path) != own), None)


def _add(record: Record, stem: Path, archive: Archive, dry_run: bool) -> Path:
    data = document_bytes(record)
    if _is_part(record):
        data = cut_out(data, record, str(bill_key(record)))
    named = SUFFIX.search(own_name(record))
    suffix = named[0].lower() if named else ".xml" if "einvoice" in record else ""
    path = archive.free_path(stem, ".pdf" if is_pdf(data) else suffix)
    if not dry_run:  # The copy is as private as the original.
        create(path, data, os.stat(restore_name(record["source"])).st_mode & 0o666 | 0o600)
    return path


def _pointing_to(path: Path, record: Record, archive: Archive) -> Record:
    origin = {key: value for key, value in record.items() if key in Origin.__annotations__}
    gone = ("member", "part", "parts")
    rest = cast(Record, {key: value for key, value in record.items() if key not in gone})
    filed: Record = {
        **rest,
        "source": escape_name(path),
        "sha256": archive.hash_of(path) if _is_part(record) else record["sha256"],
        "filed_from": record.get("filed_from", cast(Origin, origin)),
    }
    if _is_part(record) and (mark := mark_of(path)):
        filed["pages"] = pages_in(mark, record["pages"])
    return filed
