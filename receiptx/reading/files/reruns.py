"""What `--skip` leaves out: documents that are done, and files still being written."""

import os
import stat
import time
from collections.abc import Callable
from contextlib import suppress
from glob import iglob

from receiptx.errors import ReceiptxError
from receiptx.reading.files.walking import STANDARD_INPUT, PathName
from receiptx.record import failed
from receiptx.stream import read_records

_QUIET_SECONDS = 2.0
_STALL_SECONDS = 60.0
_END_MARKS = {b"%PDF": b"%%EOF", b"\xff\xd8": b"\xff\xd9", b"\x89PNG": b"IEND"}


class Rerun:
    """One run's view of the records that earlier runs wrote."""

    def __init__(self, done: PathName, warn: Callable[[str], None]) -> None:
        self.hashes = _good_hashes(os.fspath(done), warn)
        self._open_for_writing = _files_open_for_writing()

    def is_being_written(self, path: str, data: bytes) -> bool:
        """Tell whether `data`, just read from `path`, may be only a part of the file."""
        if path == STANDARD_INPUT or not os.path.isfile(path):
            return False
        if os.path.realpath(path) in self._open_for_writing:
            return True
        try:
            before = os.stat(path)
            age = abs(time.time() - before.st_mtime)  # A file server's clock can be ahead.
            if age < _STALL_SECONDS and _lacks_its_end(data):
                return True
            time.sleep(max(0.0, _QUIET_SECONDS - age))
            after = os.stat(path)
        except OSError:
            return True  # Renamed or deleted since, as uploads are.
        return (after.st_size, after.st_mtime_ns) != (len(data), before.st_mtime_ns)


def _good_hashes(path: str, warn: Callable[[str], None]) -> set[str]:
    try:
        with open(path, "rb") as file:
            records = read_records(file, lambda message: warn(f"{path}: {message}"), torn=True)
            return {r["sha256"] for r in records if "sha256" in r and not failed(r)}
    except FileNotFoundError:
        return set()
    except OSError as error:
        raise ReceiptxError(f"cannot read {path}: {error.strerror}") from None
    except ReceiptxError as error:
        raise ReceiptxError(f"{path}: {error}") from None


def _files_open_for_writing() -> set[str]:
    """Return what Linux shows of them: those of this user's processes, or all to root."""
    paths = set()
    for link in iglob("/proc/[0-9]*/fd/*"):
        with suppress(OSError):
            if os.lstat(link).st_mode & stat.S_IWUSR:
                paths.add(os.readlink(link))
    return paths


def _lacks_its_end(data: bytes) -> bool:
    return not data or any(
        data.startswith(start) and end not in data[-1024:] for start, end in _END_MARKS.items()
    )
