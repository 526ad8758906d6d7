"""`export`: records as a table, or as a booking batch."""

import os
from collections import deque
from collections.abc import Collection, Iterable, Iterator
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryFile
from typing import BinaryIO, Literal, cast

from receiptx.bill.check.judging import is_current
from receiptx.bookkeeping.exporting import drafting
from receiptx.bookkeeping.exporting.earlier_table import EarlierTable
from receiptx.bookkeeping.exporting.output import Output
from receiptx.bookkeeping.exporting.table import Style, write_table
from receiptx.bookkeeping.exporting.totals import TOTALS_COLUMNS, MonthTotals
from receiptx.books.booking import OPEN, Booking
from receiptx.books.choosing import Choice
from receiptx.books.config import load_config
from receiptx.books.datev.batch import write_batch
from receiptx.books.ledger import Books, temporary_books
from receiptx.books.sheets.rows import worded
from receiptx.books.sheets.truth_files import PathName, paths_of, read_corrections
from receiptx.errors import ReceiptxError
from receiptx.record import Page, Record, value_of
from receiptx.record.validation import checked
from receiptx.truth.joining import Join
from receiptx.truth.sheets import Warn
from receiptx.values.firm import Firm

Format = Literal["csv", "xlsx", "datev"]


@dataclass
class Summary:
    totals: MonthTotals = field(default_factory=MonthTotals)
    left_out: list[str] = field(default_factory=list)
    """The bills that a DATEV batch lacks, each with the reason."""


def export(
    records: Iterable[Record],
    file: BinaryIO | PathName,
    *,
    format: Format | None = None,
    locale: Literal["en", "de"] = "en",
    items: bool = False,
    totals: bool = False,
    creditors_found: bool = False,
    truth: PathName | Iterable[PathName] = (),
    month: str | None = None,
    status: str | Collection[str] = (),
    config: PathName | None = None,
    warn: Warn = lambda _: None,
) -> Summary:
    """Write a row for each bill to a binary file or a path, or else what an option asks for.

    A table at that path hands on what was typed into it. `format` defaults to what a path's name
    says, and otherwise to CSV.
    """
    output = Output(file) if isinstance(file, str | os.PathLike) else None
    format = format or _format_of(output)
    if format not in ("csv", "xlsx", "datev") or locale not in ("en", "de"):
        raise ReceiptxError("the format must be csv, xlsx or datev, and the locale en or de")
    if items + totals + creditors_found + (format == "datev") > 1:
        raise ReceiptxError("--items, --totals, --creditors-found and datev do not go together")
    choice = Choice.of(month, status)
    settings = load_config(config, warn, drafting=creditors_found)
    datev = settings.datev_for("--format datev") if format == "datev" else None

    is_table = not (totals or creditors_found or format == "datev")
    earlier = EarlierTable.read(output.path, items) if output and is_table else EarlierTable()
    if output and output.is_filled and creditors_found:
        raise ReceiptxError(f"{output.path} is not replaced by a draft; name a new file")
    if output and datev:
        _check_takes_batch(output, warn)

    summary, german = Summary(), locale == "de"
    files = _corrections(paths_of(truth), output, earlier, warn)
    needs_text = bool(files) or format == "datev"
    slim = (checked(one if needs_text else _without_words(one, settings.firm)) for one in records)
    style = Style(format == "xlsx", german, output.path.parent if output else Path())

    def leave_out(label: str, reasons: list[str]) -> None:
        summary.left_out.append(f"{label} is left out: {worded(reasons, german)}")
        warn(summary.left_out[-1])

    with (
        temporary_books(slim, settings, warn) as books,
        TemporaryFile() if output else nullcontext(cast(BinaryIO, file)) as target,
    ):
        earlier.rows_of_bills = books.take_in(files).rows.get(earlier.join, {})
        chosen = _chosen(books, choice, summary.totals, warn)
        if datev:
            write_batch(chosen, target, datev, choice.month, leave_out, warn)
        elif creditors_found:
            rows = list(drafting.creditor_rows(chosen, settings.firm, german))
            style.write("Creditors", rows, drafting.COLUMNS, target)
        elif totals:
            deque(chosen, maxlen=0)
            style.write("Totals", summary.totals.rows(german), TOTALS_COLUMNS, target)
        else:
            write_table(chosen, target, style, items, summary.totals, earlier, warn)
        target.flush()
        if output:
            # A batch's first line holds the time at which it was written.
            may_lose = earlier.is_edited or not is_table
            keep = may_lose and output.differs(target, from_line=2 if format == "datev" else 1)
            output.replace(target, keep, warn)
    return summary


def _format_of(output: Output | None) -> Format:
    name = output.path.name if output else ""
    if name.lower().endswith(".xlsx"):
        return "xlsx"
    return "datev" if name.startswith("EXTF_") else "csv"


def _check_takes_batch(output: Output, warn: Warn) -> None:
    if output.is_filled and not output.starts_with(b'"EXTF"'):
        raise ReceiptxError(f"{output.path} is no booking batch, so it is not replaced")
    if not output.path.name.startswith("EXTF_"):
        warn("DATEV imports only a file whose name starts with EXTF_")


def _corrections(
    paths: list[PathName], output: Output | None, earlier: EarlierTable, warn: Warn
) -> list[Join]:
    """What was typed into the output wins, unless the call gives that file a place of its own."""
    own = [path for path in paths if output and output.is_at(path)]
    if not earlier.join:
        return read_corrections(
            [p for p in paths if p not in own or (output and output.is_filled)], warn
        )
    earlier.join.is_output = not own
    files = [earlier.join if p in own else read_corrections(p, warn)[0] for p in paths]
    return list(dict.fromkeys([*files, earlier.join]))


def _without_words(record: Record, firm: Firm) -> Record:
    """Drop what takes most of the time to check and to store, where nothing will ask for it."""
    try:
        is_plain = value_of(record, "invoicenumber") and not record.keys() & {"part", "listed"}
        origins = {str(page.get("origin") or "ocr") for page in record["pages"]}
    except (AttributeError, KeyError, TypeError):  # It is unsound, as `checked` will say.
        return record
    if not (is_plain and is_current(record, firm)):
        return record
    return record | {"pages": [Page(width=1, height=1, words=[], origin=each) for each in origins]}


def _chosen(books: Books, choice: Choice, sums: MonthTotals, warn: Warn) -> Iterator[Booking]:
    for booking in books.bills(choice):
        sums.add(booking)
        yield booking
    waiting = Choice(statuses=frozenset(OPEN))
    here = books.counts(replace(waiting, month=choice.month))
    if elsewhere := books.counts(waiting).total() - here.total():
        warn(f"documents to review that are dated in other months, perhaps wrongly: {elsewhere}")
