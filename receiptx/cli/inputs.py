"""Where a filter's records come from: standard input, files of records, or documents."""

import os
import shlex
import stat
import sys
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from itertools import chain

import click

from receiptx.cli.commands import FILES, OF_DOCUMENTS
from receiptx.errors import ReceiptxError
from receiptx.record import Record, failed, name_of
from receiptx.record.stream import HEAD_BYTES, read_records, starts_as_records

_BEFORE_PREDICTING = ("predict", "match", "split", "train")

Report = Callable[[str], None]


def records_for(name: str, output: int, fail: Report, warn: Report) -> Iterator[Record]:
    """Check what the command `name` was given, and return its records."""
    context = click.get_current_context(silent=True)
    given = context.meta if context else {}
    paths: tuple[str, ...] = given.get(FILES) or ("-",)
    if "-" in paths and os.isatty(0):
        raise ReceiptxError(
            f"{name} reads records, but standard input is a terminal. "
            f"Name a file of records, or see receiptx {name} --help for a pipeline."
        )
    if given.get(OF_DOCUMENTS):
        from receiptx.filters.ocr import ocr

        return _begun(_from_documents(ocr(paths, warn=warn), paths, fail, warn))
    for path in paths:
        facts = os.fstat(0) if path == "-" else os.stat(path)
        if stat.S_ISREG(facts.st_mode) and os.path.samestat(facts, os.fstat(output)):
            shown = "a file" if path == "-" else path
            raise ReceiptxError(f"{shown} is both input and output: write to another file")
        if path != "-":
            _check_kind(path, name)
    return (record for path in paths for record in records_in(path, fail))


def _begun(records: Iterator[Record]) -> Iterator[Record]:
    """Start on the records now, in the background."""
    from receiptx.workers.ahead import ahead

    drawn = ahead(chain([Record()], records), lambda: 2)
    next(drawn)
    return drawn


def _check_kind(path: str, name: str) -> None:
    if os.path.isfile(path):
        with open(path, "rb") as file:
            if starts_as_records(file.read(HEAD_BYTES)):
                return
    elif not os.path.isdir(path):
        return  # A pipe can be read only once.
    stages = [f"ocr {shlex.quote(path)}", *["predict"] * (name not in _BEFORE_PREDICTING), name]
    form = " | ".join(f"receiptx {stage}" for stage in stages)
    raise ReceiptxError(f"{path} is no file of records. To read documents, run: {form}")


def records_in(path: str, fail: Report) -> Iterator[Record]:
    if path == "-":
        yield from read_records(sys.stdin.buffer, fail)
        return
    with open(path, "rb") as file:
        try:
            yield from read_records(file, lambda message: fail(f"{path}: {message}"))
        except ReceiptxError as error:
            raise ReceiptxError(f"{path}: {error}") from None


def _from_documents(
    records: Generator[Record, None, None], paths: tuple[str, ...], fail: Report, warn: Report
) -> Iterator[Record]:
    record = None
    with closing(records):
        for record in records:
            if failed(record):
                fail(f"{name_of(record)}: {record['error']}")
            yield record
    if record is None:
        warn(f"no documents in {', '.join(paths)}")
