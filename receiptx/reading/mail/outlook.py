"""Outlook's .msg files: MAPI properties in an OLE container, as [MS-OXMSG] lays them out."""

import io
import struct
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import islice
from typing import Any
from zoneinfo import ZoneInfo

from receiptx import limits
from receiptx.reading.mail import mime
from receiptx.reading.mail.letters import Enclosure, Letter, decoded
from receiptx.reading.mail.signed import signed_entity

_SUBJECT, _SENT, _SENDER, _ADDRESS = 0x0037, 0x0039, 0x0C1A, 0x5D01
_TEXT, _RTF, _HTML = 0x1000, 0x1009, 0x1013
_HTML_CODE_PAGE, _CODE_PAGE = 0x3FDE, 0x3FFD
_DATA, _SHORT_NAME, _NAME, _DISPLAY_NAME = 0x3701, 0x3704, 0x3707, 0x3001
_MEDIA_TYPE, _CONTENT_ID, _HIDDEN = 0x370E, 0x3712, 0x7FFE
_UNICODE, _NARROW, _BINARY, _OBJECT = 0x001F, 0x001E, 0x0102, 0x000D
_TOP_HEADER, _INNER_HEADER, _ATTACHMENT_HEADER = 32, 24, 8
"""The bytes before the table of fixed-size properties."""
_CHARSETS = {65001: "utf-8", 20127: "ascii", 28591: "latin-1", 28592: "latin2", 28605: "latin9"}
_EPOCH = datetime(1601, 1, 1, tzinfo=ZoneInfo("UTC"))


def parse(data: bytes) -> Letter:
    import olefile

    # By default olefile hands out a cut stream as if it were whole.
    file = olefile.OleFileIO(io.BytesIO(data), raise_defects=olefile.DEFECT_INCORRECT)
    return _letter(_Storage(file, file.root, [], _TOP_HEADER))


class _Storage:
    """The properties of a mail or of an attachment."""

    def __init__(self, file: Any, entry: Any, path: list[str], header: int) -> None:
        self._file, self._path = file, path
        self.kids = {kid.name.lower(): kid for kid in entry.kids}
        table = self.stream("__properties_version1.0")[header:]
        rows = struct.iter_unpack("<HHIQ", table[: len(table) // 16 * 16])
        self._fixed = {tag: value for _, tag, _, value in rows}

    def inner(self, name: str, header: int) -> "_Storage":
        return _Storage(self._file, self.kids[name], [*self._path, name], header)

    def number(self, tag: int, size: int = 4) -> int:
        value: int = self._fixed.get(tag, 0) % 256**size
        return value

    def charset(self, tag: int) -> str | None:
        page = self.number(tag)
        return _CHARSETS.get(page, f"cp{page}") if page else None

    def binary(self, tag: int, kind: int = _BINARY) -> bytes:
        return self.stream(_name_of(tag, kind))

    def text(self, tag: int) -> str:
        if wide := self.binary(tag, _UNICODE):
            return wide.decode("utf-16-le", "replace").rstrip("\0")
        return decoded(self.binary(tag, _NARROW), self.charset(_CODE_PAGE) or "cp1252").rstrip("\0")

    def stream(self, name: str) -> bytes:
        if name not in self.kids:
            return b""
        data: bytes = self._file.openstream([*self._path, name]).read()
        return data


def _name_of(tag: int, kind: int) -> str:
    return f"__substg1.0_{tag:04x}{kind:04x}"


def _letter(mail: _Storage) -> Letter:
    html = decoded(mail.binary(_HTML), mail.charset(_HTML_CODE_PAGE)) or mail.text(_HTML)
    text = html or mail.text(_TEXT) or _from_rtf(mail.binary(_RTF))
    day = ""
    if ticks := mail.number(_SENT, 8):  # in UTC, without the sender's zone
        sent = _EPOCH + timedelta(microseconds=ticks // 10)
        day = sent.astimezone(ZoneInfo("Europe/Berlin")).date().isoformat()
    address = mail.text(_ADDRESS)
    sender = f"{mail.text(_SENDER)} <{address}>" if address else mail.text(_SENDER)
    if entity := _signed_entity(mail):
        return replace(mime.parse(entity), sender=sender, day=day, subject=mail.text(_SUBJECT))
    return Letter(sender, day, mail.text(_SUBJECT), text, bool(html), _attachments(mail, text))


def _signed_entity(mail: _Storage) -> bytes | None:
    """A signed mail keeps its text and attachments in its only attachment ([MS-OXOSMIME])."""
    match list(islice(_attachments(mail, ""), 2)):
        case [Enclosure(name, bytes() as content, media_type)]:
            kinds = ("multipart/signed", "pkcs7-mime")
            if name.lower().endswith(".p7m") or any(kind in media_type.lower() for kind in kinds):
                return signed_entity(content)
    return None


def _from_rtf(packed: bytes) -> str:
    if not packed:
        return ""
    from compressed_rtf import decompress
    from striprtf.striprtf import rtf_to_text

    limits.MAIL_TEXT.check(len(packed))
    text: str = rtf_to_text(decompress(packed).decode("latin-1"), errors="replace")
    return text.replace("|", "\t")  # its mark for the end of a cell


def _attachments(mail: _Storage, text: str) -> Iterator[Enclosure]:
    for key in sorted(key for key in mail.kids if key.startswith("__attach_version1.0_")):
        one = mail.inner(key, _ATTACHMENT_HEADER)
        name = one.text(_NAME) or one.text(_DISPLAY_NAME) or one.text(_SHORT_NAME)
        if (inner := _name_of(_DATA, _OBJECT)) in one.kids:
            yield Enclosure(name or "forwarded.msg", _object(one.inner(inner, _INNER_HEADER)))
        else:
            content_id = one.text(_CONTENT_ID)
            embedded = bool(one.number(_HIDDEN, 1) or (content_id and f"cid:{content_id}" in text))
            yield Enclosure(name, one.binary(_DATA), one.text(_MEDIA_TYPE), embedded=embedded)


def _object(storage: _Storage) -> Letter | bytes:
    """Return a forwarded mail, or the content of a file that was pasted as an OLE object."""
    if any(name.startswith("__substg1.0_") for name in storage.kids):
        return _letter(storage)
    return storage.stream("contents")
