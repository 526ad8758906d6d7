"""Appending to a file whose last line a kill or a full disk has torn."""

import os
import stat

import orjson

from receiptx import limits

_RECORD_START = b'{"version":'
_BLOCK = 1 << 16


def mend(descriptor: int) -> None:
    """Make an open file end at the end of a line, so that what is appended starts one.

    The torn part of one of our records is cut off, since that document is read again.
    Any other text stays, and gets its line feed.
    """
    facts = os.fstat(descriptor)
    if not stat.S_ISREG(facts.st_mode) or not facts.st_size:
        return
    try:
        tail = _after_last_line(f"/dev/fd/{descriptor}", facts.st_size)
    except OSError:  # Only Linux can read through a write-only descriptor. A blank line is safe.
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
