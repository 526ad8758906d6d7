"""What `predict` shows on a terminal: a row a document, printed as it is done."""

import io
from collections import Counter
from collections.abc import Iterable
from typing import BinaryIO

from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from receiptx.cli.pipes import printable
from receiptx.record import FIELDS, Record, value_of

_STYLES = {"accept": "green", "review": "yellow", "error": "red"}
_HEADINGS = ("status", "file", "number", "date", "creditor", "gross", "net")


def _table(heading: bool) -> Table:
    """Make a table whose column widths do not depend on its rows, so that tables line up."""
    sizes = [(6, None), (None, 3), (None, 3), (10, None), (None, 4), (9, None), (9, None)]
    columns = [
        Column(name, width=width, ratio=ratio, overflow="fold")
        for name, (width, ratio) in zip(_HEADINGS, sizes, strict=True)
    ]
    for column in columns[-2:]:
        column.justify = "right"
    return Table(*columns, box=None, show_header=heading, expand=True, pad_edge=False)


def print_verdicts(records: Iterable[Record], output: BinaryIO) -> None:
    drawn = io.StringIO()
    console = Console(file=drawn, force_terminal=True, highlight=False)
    console.width = min(console.width, 150)
    statuses: Counter[str] = Counter()

    def flush() -> None:
        output.write(drawn.getvalue().encode())
        output.flush()
        drawn.seek(0)
        drawn.truncate()

    for record in records:
        table, status = _table(heading=not statuses), record["status"]
        statuses[status] += 1
        name = record["source"].rpartition("/")[2]
        cells = [name, *(value_of(record, field) or "–" for field in FIELDS)]
        table.add_row(Text(status, _STYLES[status]), *(Text(printable(cell)) for cell in cells))
        console.print(table)
        reasons = Table.grid(Column(width=8), Column(overflow="fold", style="dim"))
        for reason in [record.get("error", "")] if status == "error" else record["reasons"]:
            reasons.add_row("", Text(printable(reason)))
        if reasons.rows:
            console.print(reasons)
        flush()
    console.print(
        f"\n{statuses['accept']} accepted, {statuses['review']} to review, "
        f"{statuses['error']} failed"
    )
    flush()
