"""`export`: records as a table, or as a booking batch."""

import os
import re
from collections import deque
from collections.abc import Collection, Iterable, Iterator
from contextlib import nullcontext
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from tempfile import TemporaryFile
from typing import BinaryIO, Literal, cast

from receiptx.books import drafting
from receiptx.books.booking import BOOKED, OPEN, STATUSES, Booking
from receiptx.books.config import load_config
from receiptx.books.corrections import PathName, paths_of, read_corrections
from receiptx.books.datev.batch import write_batch
from receiptx.books.keeping import EarlierTable
from receiptx.books.ledger import bookings
from receiptx.books.output import Output
from receiptx.books.rows import worded
from receiptx.books.table import Style, write_table
from receiptx.books.totals import TOTALS_COLUMNS, MonthTotals
from receiptx.errors import ReceiptxError
from receiptx.record import Page, Record
from receiptx.shapes import checked
from receiptx.truth.joining import Join
from receiptx.truth.sheets import Warn

Format = Literal["csv", "xlsx", "datev"]
_NO_DATEV = (
    "--format datev needs a receiptx.toml with a table [datev], such as: "
    'consultant = 1001, client = 456, chart = "skr03"'
)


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
    first_day, statuses = _first_day(month), _statuses(status)
    settings = load_config(config, warn, drafting=creditors_found)
    if format == "datev" and not settings.datev:
        raise ReceiptxError(_NO_DATEV)

    is_table = not (totals or creditors_found or format == "datev")
    earlier = EarlierTable.read(output.path, items) if output and is_table else EarlierTable()
    if output and output.is_filled and creditors_found:
        raise ReceiptxError(f"{output.path} is not replaced by a draft; name a new file")
    if output and output.is_filled and format == "datev" and not output.starts_with(b'"EXTF"'):
        raise ReceiptxError(f"{output.path} is no booking batch, so it is not replaced")
    if output and format == "datev" and not output.path.name.startswith("EXTF_"):
        warn("DATEV imports only a file whose name starts with EXTF_")

    summary, german = Summary(), locale == "de"
    slim = (checked(_without_words(record, format == "datev")) for record in records)
    ledger = bookings(slim, _corrections(paths_of(truth), output, earlier, warn), settings.firm)
    chosen = _chosen(ledger, first_day, statuses, summary.totals, warn)
    style = Style(format == "xlsx", german, output.path.parent if output else Path())

    def leave_out(label: str, reasons: list[str]) -> None:
        summary.left_out.append(f"{label} is left out: {worded(reasons, german)}")
        warn(summary.left_out[-1])

    with TemporaryFile() if output else nullcontext(cast(BinaryIO, file)) as target:
        if settings.datev and format == "datev":
            write_batch(chosen, target, settings.datev, first_day, leave_out, warn)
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


def _first_day(month: str | None) -> date | None:
    if month is None:
        return None
    if not (match := re.fullmatch(r"([1-9][0-9]{3})-(0?[1-9]|1[0-2])", month.strip())):
        raise ReceiptxError(f"{month!r:.40} is no month; write it as in 2026-11")
    return date(int(match[1]), int(match[2]), 1)


def _statuses(given: str | Collection[str]) -> set[str]:
    text = given if isinstance(given, str) else ",".join(given)
    statuses = set(text.lower().replace(",", " ").split())
    if unknown := statuses.difference(STATUSES):
        raise ReceiptxError(f"{min(unknown)!r:.40} is no status; there are {', '.join(STATUSES)}")
    return statuses or set(STATUSES)


def _corrections(
    paths: list[PathName], output: Output | None, earlier: EarlierTable, warn: Warn
) -> list[Join]:
    """What was typed into the output wins, unless the call gives that file a place of its own."""
    if output and any(map(output.is_at, paths)):
        return read_corrections([p for p in paths if output.is_filled or not output.is_at(p)], warn)
    return [*earlier.copied, *read_corrections(paths, warn), *earlier.typed]


def _without_words(record: Record, keep_text: bool) -> Record:
    """Drop what takes most of the time to check and to store, and is not needed."""
    pages = record.get("pages") if isinstance(record, dict) else None
    if keep_text or not isinstance(pages, list) or not all(isinstance(p, dict) for p in pages):
        return record
    origins = {str(page.get("origin") or "ocr") for page in pages}
    return record | {"pages": [Page(width=1, height=1, words=[], origin=each) for each in origins]}


def _chosen(
    ledger: Iterable[Booking], month: date | None, statuses: set[str], sums: MonthTotals, warn: Warn
) -> Iterator[Booking]:
    """Yield the bookings that were asked for. One without a date may belong to any month."""
    elsewhere = 0
    for booking in ledger:
        day = booking.day
        if month and day and day.replace(day=1) != month:
            elsewhere += booking.status in OPEN
        elif month and not day and booking.status not in (*OPEN, *BOOKED):
            continue
        elif booking.status in statuses:
            sums.add(booking)
            yield booking
    if elsewhere:
        warn(f"documents to review that are dated in other months, perhaps wrongly: {elsewhere}")
