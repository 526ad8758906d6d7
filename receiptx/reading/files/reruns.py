"""What `--skip` leaves out: what is done, errors that are known, and files being written."""

import io
import os
import stat
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from glob import iglob
from typing import cast

from receiptx.errors import ReceiptxError
from receiptx.reading.files.formats import is_tar, is_zip
from receiptx.reading.files.walking import STANDARD_INPUT, PathName
from receiptx.record import Record, failed
from receiptx.record.stream import HEAD_BYTES, read_records, starts_as_records

_QUIET_SECONDS = 2.0
_STALL_SECONDS = 60.0
_END_MARKS = {b"%PDF": b"%%EOF", b"\xff\xd8": b"\xff\xd9", b"\x89PNG": b"IEND", b"PK": b"PK\5\6"}


class Rerun:
    """One run's view of the records that earlier runs wrote."""

    def __init__(self, done: PathName | Iterable[Record], warn: Callable[[str], None]) -> None:
        self._done: set[str] = set()
        self._begun: dict[str, tuple[int, set[int]]] = {}
        """For a document with several bills: how many, and which of them are done."""
        self._containers: dict[str, list[str]] = {}
        self._failures: dict[tuple[str, str | None, int], tuple[str | None, str | None]] = {}
        if isinstance(done, str | os.PathLike):
            done = _records_in(os.fspath(done), warn)
        for record in done:
            self._note(record)
            if origin := record.get("filed_from"):
                self._note(cast(Record, {"source": record["source"], **origin}))
        self._open_for_writing = _files_open_for_writing()

    def _note(self, record: Record) -> None:
        if container := record.get("container"):
            self._containers[container["sha256"]] = container["documents"]
        if failed(record):
            self._failures[_place(record)] = _failure(record)
            return
        self._failures.pop(_place(record), None)
        if (sha256 := record.get("sha256")) is None or sha256 in self._done:
            return
        parts = record.get("parts", 1)
        earlier, done = self._begun.pop(sha256, (parts, set()))
        # Parts that another model cut differently say nothing about these.
        done = (done if earlier == parts else set()) | {record.get("part", 1)}
        if len(done) < parts:
            self._begun[sha256] = parts, done
        else:
            self._done.add(sha256)

    def is_done(self, sha256: str) -> bool:
        return sha256 in self._done

    def done_parts(self, sha256: str) -> list[int]:
        return sorted(self._begun[sha256][1]) if sha256 in self._begun else []

    def is_finished(self, sha256: str, data: bytes) -> bool:
        """Tell a file in which nothing is left to do."""
        if sha256 in self._containers:
            return self._done.issuperset(self._containers[sha256])
        # Version 0.1.0 wrote a good record for an archive of which it had read one PDF.
        return sha256 in self._done and not (is_zip(data) or is_tar(data))

    def repeats(self, record: Record) -> bool:
        """Tell an error that is the last word on its document already."""
        return failed(record) and self._failures.get(_place(record)) == _failure(record)

    def must_wait(self, path: str, data: bytes) -> bool:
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


def _records_in(path: str, warn: Callable[[str], None]) -> Iterator[Record]:
    try:
        with io.BufferedReader(io.FileIO(path), HEAD_BYTES) as file:
            if not starts_as_records(file.peek(HEAD_BYTES)):
                raise ReceiptxError("it is no file of records, such as receiptx predict writes")
            yield from read_records(file, lambda message: warn(f"{path}: {message}"), torn=True)
    except FileNotFoundError:
        return
    except OSError as error:
        raise ReceiptxError(f"cannot read {path}: {error.strerror}") from None
    except ReceiptxError as error:
        raise ReceiptxError(f"{path}: {error}") from None


def _place(record: Record) -> tuple[str, str | None, int]:
    return record["source"], record.get("member"), record.get("part", 1)


def _failure(record: Record) -> tuple[str | None, str | None]:
    return record.get("sha256"), record.get("error")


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
