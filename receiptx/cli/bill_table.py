"""What `list` shows on a terminal: a line for each bill, and the sums of those that are booked."""

import io
from collections.abc import Iterable
from typing import BinaryIO

from rich.cells import set_cell_size
from rich.console import Console
from rich.text import Text

from receiptx.books.booking import OPEN, Booking
from receiptx.books.totals import MonthTotals
from receiptx.cli.verdicts import STYLES, counted
from receiptx.printable import printable

_HEADINGS = ("date", "creditor", "number", "gross", "", "status", "handed")
_WIDTHS = (10, 0, 16, 12, 3, 9, 7)
"""The creditor takes what the others leave."""
_GAP = "  "


def print_bills(bills: Iterable[Booking], output: BinaryIO) -> None:
    console = Console(file=io.StringIO(), force_terminal=True, highlight=False)
    spare = min(console.width, 110) - sum(_WIDTHS) - len(_GAP) * (len(_WIDTHS) - 1)
    widths = [width or max(spare, 8) for width in _WIDTHS]
    totals = MonthTotals()

    def write(line: Text) -> None:
        line.rstrip()
        with console.capture() as capture:
            console.print(line)
        output.write(capture.get().encode())

    for bill in bills:
        if not totals.statuses:
            write(Text(_GAP.join(_cells(_HEADINGS, widths)), "bold"))
        totals.add(bill)
        cells = [Text(cell) for cell in _cells(_texts(bill), widths)]
        cells[_HEADINGS.index("status")].stylize(STYLES[bill.status])
        write(Text(_GAP).join(cells))
        if bill.status in OPEN or (bill.duplicate and bill.reasons):
            remark = printable(f"{bill.label}: {'; '.join(bill.reasons)}")
            for line in Text(remark, "dim").wrap(console, max(console.width - len(_GAP), 20)):
                write(Text(_GAP) + line)
    write(Text(f"\n{counted(totals.statuses)}" if totals.statuses else "no bills"))
    for currency, total in sorted(totals.by_currency.items()):
        write(Text(printable(f"booked: {total.gross:,.2f} {currency}")))
    output.flush()


def _texts(bill: Booking) -> list[str]:
    values = (
        bill.values[name] or "–" for name in ("documentdate", "creditorname", "invoicenumber")
    )
    gross = "–" if bill.gross is None else f"{bill.gross:,.2f}"
    handed = bill.handover[0] if bill.handover else ""
    return [*values, gross, bill.values["currency"] or "", bill.status, handed]


def _cells(texts: Iterable[str], widths: list[int]) -> list[str]:
    """Fit each text to its column. An amount is never cut."""
    cells = []
    for heading, text, width in zip(_HEADINGS, map(printable, texts), widths, strict=True):
        if heading == "gross":
            cells.append(text.rjust(width))
        elif (fitted := set_cell_size(text, width)).startswith(text):
            cells.append(fitted)
        else:
            cells.append(f"{set_cell_size(text, width - 1)}…")
    return cells
