"""What every command needs to behave as a filter."""

import os
import sys
from collections.abc import Iterable, Iterator
from functools import cache
from typing import BinaryIO, TypeVar

from receiptx.record import Record, failed
from receiptx.stream import encode, read_records

T = TypeVar("T")


def printable(text: str) -> str:
    """Replace control characters, so that a document's text cannot drive the terminal."""
    return "".join(c if c.isprintable() else "\N{REPLACEMENT CHARACTER}" for c in text)


def warn(message: str) -> None:
    print(f"receiptx: {printable(message)}", file=sys.stderr)


@cache
def standard_output() -> BinaryIO:
    """Return the real standard output, and send what libraries print to standard error."""
    sys.stdout.flush()
    real = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    return real


def progress(things: Iterable[T], description: str, total: int | None = None) -> Iterable[T]:
    """Show progress on standard error, if that is a terminal."""
    return things


class Filter:
    """One command's input and output, and the exit status that they lead to."""

    def __init__(self) -> None:
        self.output = standard_output()
        self.status = 0
        self._arrived_failed = False

    def fail(self, message: str) -> None:
        warn(message)
        self.status = 1

    def read(self) -> Iterator[Record]:
        """Yield the records on standard input."""
        for record in read_records(sys.stdin.buffer, self.fail):
            self._arrived_failed = failed(record)
            yield record

    def watch(self, records: Iterable[Record]) -> Iterator[Record]:
        """Report the documents on which this stage, and not an earlier one, failed."""
        for record in records:
            if failed(record) and not self._arrived_failed:
                self.fail(f"{record.get('source')}: {record.get('error')}")
            yield record

    def write(self, records: Iterable[Record]) -> None:
        for record in records:
            self.output.write(encode(record))
            self.output.flush()
