"""Records as JSON Lines."""

import io
import os
import re
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Callable, Iterator
from typing import Any, BinaryIO

import orjson

from receiptx import limits
from receiptx.errors import DocumentError, ReceiptxError
from receiptx.record import FIELDS, Record, failed
from receiptx.record.validation import NAMING_KEYS, checked

_DOCUMENT_STARTS = (b"%PDF", b"\x89PNG", b"\xff\xd8\xff", b"II*\0", b"MM\0*", b"RIFF", b"<?xml")
_REPORTS_BEFORE_A_RECORD = 10
_CONTROLS = (
    re.compile(rb"\x7f"),
    re.compile(rb"\xc2[\x80-\x9f]"),
    re.compile(rb"\xe2(?:\x80[\x8e\x8f\xa8-\xae]|\x81[\xa6-\xa9])"),
)
"""DEL, C1, and what breaks or reorders a line. Each starts with one byte, which is fast to find."""

HEAD_BYTES = 65_536


def read_records(
    file: BinaryIO | str | os.PathLike[str],
    on_broken: Callable[[str], None] | None = None,
    *,
    torn: bool = False,
) -> Iterator[Record]:
    """Yield the record of each line, checked and in normal form (`validation.checked`).

    `file` is a path, or a file that is open in binary mode.

    A broken line raises ReceiptxError, unless there is `on_broken` to take the message. Then
    the line is passed over, or becomes an error record if it is a record with an unsound key.
    Input with broken lines only raises in any case.

    `torn` is for a file that a killed run may have left: a last line cut short is ignored, and
    there need be no record.
    """
    records = broken = 0
    report = on_broken or _refuse
    for number, line in enumerate(_lines_of(file), 1):
        if number == 1:
            _check_start(line)
        try:
            limits.LINE_BYTES.check(len(line))
            if line.isspace() or not line:
                continue
            value = _parse(line)
            record = checked(value)
        except DocumentError as error:
            if torn and line.startswith(b"{") and not line.endswith(b"\n"):
                continue
            broken += 1
            # Input of a wholly wrong kind would give a message for each of its lines.
            if records or broken <= _REPORTS_BEFORE_A_RECORD:
                report(f"line {number}: {error}")
            continue
        if not records and broken > _REPORTS_BEFORE_A_RECORD:
            report(f"{broken - _REPORTS_BEFORE_A_RECORD} more broken lines before line {number}")
        if failed(record) and not failed(value):
            report(f"line {number}: {record['source']}: {record['error']}")
        records += 1
        yield record
    if broken and not records and not torn:
        raise ReceiptxError(
            "the input holds no record: expected one JSON object a line, as receiptx ocr writes"
        )


def starts_as_records(head: bytes) -> bool:
    """Tell by its first `HEAD_BYTES` whether a file is one of records, or still empty.

    A kill may have torn a line, and a redirection may have mixed our messages in.
    """
    if b"\0" in head[:512]:  # An archive can hold a file of records.
        return False
    lines = (line.strip() for line in head.removeprefix(BOM_UTF8).split(b"\n"))
    others = [line for line in lines if line and not line.startswith(b"receiptx: ")]
    if not others or (others == [b"{"] and head.endswith(b"{")):
        return True
    for line in others:
        if re.match(rb'{\s*"', line):
            try:
                value = orjson.loads(line)
            except orjson.JSONDecodeError:
                is_torn_start = b'{"version":'.startswith(line[:11])
                return is_torn_start or any(f'"{key}"'.encode() in line for key in NAMING_KEYS)
            is_truth = "version" not in value and not value.keys().isdisjoint(FIELDS)
            return not is_truth and not value.keys().isdisjoint(NAMING_KEYS)
    return False


def _refuse(message: str) -> None:
    raise ReceiptxError(message) from None


def _lines_of(file: BinaryIO | str | os.PathLike[str]) -> Iterator[bytes]:
    if isinstance(file, io.TextIOBase):
        raise ReceiptxError('records are read as bytes: give a path, or open the file with "rb"')
    if not isinstance(file, str | os.PathLike):
        yield from _lines(file)
        return
    try:
        with open(file, "rb") as opened:
            yield from _lines(opened)
    except OSError as error:
        raise ReceiptxError(f"cannot read {os.fspath(file)}: {error.strerror}") from None


def _lines(file: BinaryIO) -> Iterator[bytes]:
    """Yield each line, and of one past the limit only enough to tell so."""
    most = limits.LINE_BYTES.most
    while line := file.readline(most + 1):
        if len(line) <= most:
            yield line.removeprefix(BOM_UTF8)
            continue
        yield line
        while line and not line.endswith(b"\n"):
            line = file.readline(most)


def _check_start(line: bytes) -> None:
    if line.startswith(_DOCUMENT_STARTS):
        raise ReceiptxError("the input is a document, not records: pipe it through receiptx ocr -")
    if line.startswith((BOM_UTF16_LE + b"{\0", BOM_UTF16_BE + b"\0{")):
        raise ReceiptxError("the input is UTF-16: pipe it through iconv -f utf-16 -t utf-8")


def _parse(line: bytes) -> Any:
    try:
        return orjson.loads(line)
    except orjson.JSONDecodeError as error:
        hint = " (jq needs -c)" if line.strip() == b"{" else ""
        raise DocumentError(f"not a record: broken JSON, {error.msg}{hint}") from None
    except MemoryError:
        raise DocumentError("too large: out of memory") from None


def encode(record: Record) -> bytes:
    """Return a record's line, or raise DocumentError if the next stage could not read it."""
    try:
        line = orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE)
    except orjson.JSONEncodeError as error:
        raise DocumentError(f"cannot be written as JSON: {error}") from None
    line = without_controls(line)
    limits.LINE_BYTES.check(len(line))
    return line


def without_controls(json: bytes) -> bytes:
    """Escape the control characters that JSON allows raw, and that a terminal would obey."""
    for control in _CONTROLS:
        json = control.sub(lambda found: b"\\u%04x" % ord(found[0].decode()), json)
    return json
