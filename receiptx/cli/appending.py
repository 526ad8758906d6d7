"""Appending to a file of records, whose last line a kill or a full disk may have torn."""

import fcntl
import os
import stat
from collections.abc import Callable
from contextlib import suppress

import orjson

from receiptx import limits
from receiptx.errors import ReceiptxError
from receiptx.record import Record
from receiptx.record.stream import HEAD_BYTES, starts_as_records

_RECORD_START = b'{"version":'
_BLOCK = 1 << 16
_PATH_BYTES = 1024


def _path_of(descriptor: int) -> str:
    """Return a path at which a file that is open for writing can be read.

    Only Linux opens /dev/fd/N anew. macOS tells the file's own path instead.
    """
    if not hasattr(fcntl, "F_GETPATH"):
        return f"/dev/fd/{descriptor}"
    return os.fsdecode(fcntl.fcntl(descriptor, fcntl.F_GETPATH, bytes(_PATH_BYTES)).split(b"\0")[0])


def is_appended_to(descriptor: int) -> bool:
    """Tell a file that was opened by >> and holds something."""
    facts = os.fstat(descriptor)
    appending = fcntl.fcntl(descriptor, fcntl.F_GETFL) & os.O_APPEND
    return bool(appending and stat.S_ISREG(facts.st_mode) and facts.st_size)


def check_takes_records(descriptor: int) -> None:
    """Refuse to append records to a file of another kind, which they would spoil."""
    if not is_appended_to(descriptor):
        return
    try:
        with open(_path_of(descriptor), "rb") as file:
            head = os.pread(file.fileno(), HEAD_BYTES, 0)
    except OSError:  # We may write it, but not read it.
        return
    if not starts_as_records(head):
        raise ReceiptxError("nothing is appended: the file after >> is no file of records")


def known_failures(descriptor: int) -> Callable[[Record], bool]:
    """Return what tells an error record that the file being appended to holds already."""
    from receiptx.reading.files.reruns import Rerun

    with suppress(ReceiptxError, OSError):
        if is_appended_to(descriptor):
            return Rerun(_path_of(descriptor), warn=lambda _: None).repeats
    return lambda _: False


def mend(descriptor: int) -> None:
    """Make an open file end at the end of a line, so that what is appended starts one.

    The torn part of one of our records is cut off, since that document is read again.
    Any other text stays, and gets its line feed.
    """
    facts = os.fstat(descriptor)
    if not stat.S_ISREG(facts.st_mode) or not facts.st_size:
        return
    try:
        tail = _after_last_line(_path_of(descriptor), facts.st_size)
    except OSError:  # We may write it, but not read it. A blank line is safe.
        os.write(descriptor, b"\n")
        return
    if not tail or os.fstat(descriptor).st_size != facts.st_size:
        return  # Whole, or another process is in the middle of its line.
    if _is_torn_record(tail):
        os.ftruncate(descriptor, facts.st_size - len(tail))
        os.lseek(descriptor, 0, os.SEEK_END)
    else:
        os.write(descriptor, b"\n")


def _after_last_line(path: str, size: int) -> bytes:
    blocks = []
    with open(path, "rb") as file:
        for end in range(size, max(0, size - 2 * limits.LINE_BYTES.most), -_BLOCK):
            start = max(0, end - _BLOCK)
            _, newline, block = os.pread(file.fileno(), end - start, start).rpartition(b"\n")
            blocks.append(block)
            if newline:
                break
    return b"".join(reversed(blocks))


def _is_torn_record(tail: bytes) -> bool:
    if not _RECORD_START.startswith(tail[: len(_RECORD_START)]):
        return False
    try:
        orjson.loads(tail)
    except orjson.JSONDecodeError:
        return True
    return False
