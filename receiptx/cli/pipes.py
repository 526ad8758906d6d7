"""What every command needs to behave as a filter."""

import io
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from itertools import chain, islice
from typing import TypeVar, cast

import click

from receiptx.cli.appending import check_takes_records, is_appended_to, known_failures, mend
from receiptx.cli.inputs import records_for
from receiptx.cli.terminal import Bar, Terminal
from receiptx.errors import DocumentError
from receiptx.record import VERSION, Record, failed, name_of, with_error
from receiptx.record.stream import encode
from receiptx.system.printable import printable

T = TypeVar("T")

_IDENTITY = ("source", "member", "sha256", "part", "parts")


def warn(message: str) -> None:
    line = f"receiptx: {printable(message)}\n".encode(sys.stderr.encoding, "backslashreplace")
    # One write, so that stages do not mix their lines. A full log must not stop the work.
    with suppress(OSError), _opened(2) as errors:
        errors.write(line)


def _opened(descriptor: int) -> io.BufferedWriter:
    kind = Terminal if os.isatty(descriptor) else io.FileIO
    return io.BufferedWriter(kind(descriptor, "wb", closefd=False))


@cache
def standard_output() -> io.BufferedWriter:
    """Return the real standard output, and send what libraries print to standard error."""
    sys.stdout.flush()
    real = _opened(os.dup(1))
    os.dup2(2, 1)
    return real


def progress(things: Iterable[T], description: str, total: int | None = None) -> Iterator[T]:
    """Show progress on standard error, if that is a terminal and no other stage does."""
    remaining = iter(things)
    first = list(islice(remaining, 1))  # Until then, the terminal is the stage's before this one.
    with Bar(description, total) as bar:
        for thing in chain(first, remaining):
            yield thing
            bar.advance()


def _failure(record: Record) -> int:
    return hash((record.get("sha256") or record.get("source"), record.get("error")))


class Filter:
    """One command's input and output, and the exit status that they lead to."""

    def __init__(self) -> None:
        self.output = standard_output()
        self.status = 0
        self._has_input = False
        self._arrived_failed: set[int] = set()
        """Remembered, since a stage may read ahead of what it writes."""

    def fail(self, message: str) -> None:
        warn(message)
        self.status = 1

    def read(self, has_header: bool = True) -> Iterator[Record]:
        """Yield the records of the files named or of standard input, and show progress.

        `has_header` is for a command that writes something even without a record.
        """
        context = click.get_current_context(silent=True)
        name = context.info_name if context and context.info_name else "receiptx"
        records = records_for(name, self.output.fileno(), self.fail, warn)
        if has_header and is_appended_to(self.output.fileno()):
            # Not even a header is appended for no input, which is what a refused stage leaves.
            if not (first := list(islice(records, 1))):
                os.dup2(os.open(os.devnull, os.O_WRONLY), self.output.fileno())
            records = chain(first, records)
        return self._noting_failures(progress(records, name))

    def _noting_failures(self, records: Iterable[Record]) -> Iterator[Record]:
        for record in records:
            self._has_input = True
            if failed(record):
                self._arrived_failed.add(_failure(record))
            yield record

    def _failed_here(self, record: Record) -> bool:
        return failed(record) and _failure(record) not in self._arrived_failed

    def watch(self, records: Iterable[Record]) -> Iterator[Record]:
        """Report the documents on which this stage, and not an earlier one, failed."""
        for record in records:
            if self._failed_here(record):
                self.fail(f"{name_of(record)}: {record.get('error')}")
            yield record

    def write(self, records: Iterable[Record]) -> None:
        """Write each record as it comes, and leave no torn line in a file."""
        descriptor = self.output.fileno()
        self.output.flush()
        check_takes_records(descriptor)
        for number, record in enumerate(self._without_repeated_failures(records)):
            if not number:  # A run without a record leaves the file as it is.
                mend(descriptor)
            line = self._encoded(record)
            try:
                while line:  # Past the buffer, which would write a failed rest again at exit.
                    line = line[self.output.raw.write(line) :]
            except (OSError, KeyboardInterrupt):
                with suppress(OSError):
                    mend(descriptor)
                raise

    def _without_repeated_failures(self, records: Iterable[Record]) -> Iterator[Record]:
        """Append this stage's failure once, though `ocr --skip` brings the document on each run."""
        known = cache(known_failures)
        for record in records:
            is_own = self._has_input and self._failed_here(record)
            if not (is_own and known(self.output.fileno())(record)):
                yield record

    def _encoded(self, record: Record) -> bytes:
        try:
            return encode(record)
        except DocumentError as error:
            self.fail(f"{name_of(record)}: {error}")
            named = {key: value for key, value in record.items() if key in _IDENTITY}
            bare = cast(Record, {"version": VERSION, "source": "-", **named})
            return encode(with_error(bare, str(error)))
