"""What `list` shows on a terminal: the bills by date, and the sums of those that are booked."""

import io
from collections.abc import Iterable
from typing import BinaryIO, NamedTuple

from rich.cells import cell_len, set_cell_size
from rich.console import Console
from rich.text import Text

from receiptx.bookkeeping.exporting.totals import MonthTotals
from receiptx.books.booking import OPEN, Booking
from receiptx.cli.verdicts import STYLES, counted
from receiptx.system.printable import printable

_HEADINGS = ("date", "creditor", "number", "gross", "", "status", "handed")
_CREDITOR, _NUMBER, _GROSS, _STATUS, _HANDED = 1, 2, 3, 5, 6
_NARROWEST = 4
_GAP = "  "
_NONE = "–"


class _Line(NamedTuple):
    cells: list[str]
    remark: str
    """Why the bill waits, or what it is a copy of."""


def print_bills(bills: Iterable[Booking], output: BinaryIO) -> None:
    totals, lines = MonthTotals(), []
    for bill in bills:
        totals.add(bill)
        lines.append(_line_of(bill))
    lines.sort(key=lambda line: line.cells[0])  # The dash of a missing date comes last.

    console = Console(file=io.StringIO(), force_terminal=True, highlight=False)

    def write(text: Text) -> None:
        text.rstrip()
        with console.capture() as capture:
            console.print(text)
        output.write(capture.get().encode())

    headings = list(_HEADINGS)
    if not any(line.cells[_HANDED] for line in lines):
        headings[_HANDED] = ""
    widths = _widths([headings, *(line.cells for line in lines)], console.width)
    if lines:
        write(Text(_GAP.join(_fitted(headings, widths)), "bold"))
    for line in lines:
        cells = [Text(cell) for cell in _fitted(line.cells, widths)]
        cells[_STATUS].stylize(STYLES[line.cells[_STATUS]])
        write(Text(_GAP).join(cells))
        if line.remark:
            for part in Text(line.remark, "dim").wrap(console, max(console.width - len(_GAP), 20)):
                write(Text(_GAP) + part)
    write(Text(f"\n{counted(totals.statuses)}" if lines else "no bills"))
    for currency, total in sorted(totals.by_currency.items()):
        write(Text(printable(f"accepted or checked: {total.gross:,.2f} {currency}")))
    output.flush()


def _line_of(bill: Booking) -> _Line:
    names = ("documentdate", "creditorname", "invoicenumber")
    cells = [
        *(bill.values[name] or _NONE for name in names),
        _NONE if bill.gross is None else f"{bill.gross:,.2f}",
        bill.values["currency"] or "",
        bill.status,
        bill.handover[0] if bill.handover else "",
    ]
    needs_remark = bill.status in OPEN or (bill.duplicate and bill.reasons)
    remark = f"{bill.label}: {'; '.join(bill.reasons)}" if needs_remark else ""
    return _Line([printable(cell) for cell in cells], printable(remark))


def _widths(rows: list[list[str]], room: int) -> list[int]:
    """Give each column what it needs. If room is short, names and numbers give way."""
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    gaps = len(_GAP) * (len(widths) - (1 if widths[_HANDED] else 2))
    for _ in range(sum(widths) + gaps - room):
        wider = max(_CREDITOR, _NUMBER, key=widths.__getitem__)
        if widths[wider] > _NARROWEST:
            widths[wider] -= 1
    return widths


def _fitted(cells: list[str], widths: list[int]) -> list[str]:
    fitted = list(map(_cut_or_padded, cells, widths))
    fitted[_GROSS] = cells[_GROSS].rjust(widths[_GROSS])
    return fitted


def _cut_or_padded(text: str, width: int) -> str:
    if cell_len(text) > width:
        return f"{set_cell_size(text, width - 1)}…"
    return set_cell_size(text, width)
