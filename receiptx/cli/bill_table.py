"""What `list` shows on a terminal: the bills by date, and the sums of those that are booked."""

from typing import BinaryIO

from rich.cells import cell_len
from rich.padding import Padding
from rich.text import Text

from receiptx.bookkeeping.exporting.totals import MonthTotals
from receiptx.books.booking import BOOKED, Booking
from receiptx.books.choosing import Choice
from receiptx.books.ledger import Books
from receiptx.cli.screen import Screen
from receiptx.cli.verdicts import STYLES, counted
from receiptx.system.printable import printable

_HEADINGS = ["date", "creditor", "number", "gross", "", "status", "handed"]
_CREDITOR, _NUMBER, _GROSS, _STATUS, _HANDED = 1, 2, 3, 5, 6
_NARROWEST = 4
_GAP = "  "
_NONE = "–"


def print_bills(books: Books, choice: Choice, output: BinaryIO) -> None:
    totals, lines = MonthTotals(), []
    for bill in books.bills(choice):
        totals.add(bill)
        lines.append((_cells_of(bill), _remark_on(bill, books)))
    lines.sort(key=lambda line: line[0][0])  # The dash of a missing date comes last.

    screen = Screen(output)
    headings = _HEADINGS if any(cells[_HANDED] for cells, _ in lines) else [*_HEADINGS[:-1], ""]
    widths = _widths([headings, *(cells for cells, _ in lines)], screen.width)
    if lines:
        screen.write(_row(headings, widths, "bold"))
    for cells, remark in lines:
        screen.write(_row(cells, widths))
        if remark:
            screen.write(Padding(Text(remark, "dim"), (0, 0, 0, len(_GAP)), expand=False))
    screen.write(Text(f"\n{counted(totals.statuses)}" if lines else "no bills"))
    for currency, total in sorted(totals.by_currency.items()):
        screen.write(Text(printable(f"accepted or checked: {total.gross:,.2f} {currency}")))


def _cells_of(bill: Booking) -> list[str]:
    cells = [
        *(bill.values[name] or _NONE for name in ("documentdate", "creditorname", "invoicenumber")),
        _NONE if bill.gross is None else f"{bill.gross:,.2f}",
        bill.values["currency"] or "",
        bill.status,
        bill.handover[0] if bill.handover else "",
    ]
    return list(map(printable, cells))


def _remark_on(bill: Booking, books: Books) -> str:
    """Say why a bill is not booked, or what DATEV still needs to know."""
    reasons = books.verdicts.postings(bill)[1] if bill.status in BOOKED else bill.reasons
    return printable(f"{bill.label}: {'; '.join(reasons)}") if reasons else ""


def _widths(rows: list[list[str]], room: int) -> list[int]:
    """Give each column what it needs. If room is short, names and numbers give way."""
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    gaps = len(_GAP) * (len(widths) - (1 if widths[_HANDED] else 2))
    for _ in range(sum(widths) + gaps - room):
        wider = max(_CREDITOR, _NUMBER, key=widths.__getitem__)
        if widths[wider] > _NARROWEST:
            widths[wider] -= 1
    return widths


def _row(cells: list[str], widths: list[int], style: str = "") -> Text:
    texts = [Text(cell, style, overflow="ellipsis") for cell in cells]
    texts[_STATUS].stylize(STYLES.get(cells[_STATUS], ""))
    for column, text in enumerate(texts):
        text.align("right" if column == _GROSS else "left", widths[column])
    row = Text(_GAP).join(texts)
    row.rstrip()
    return row
