"""What `predict` shows on a terminal: each bill as it is done, and then the duplicates."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import chain, islice
from typing import Any, BinaryIO

from rich.cells import cell_len
from rich.console import RenderableType
from rich.padding import Padding
from rich.table import Column, Table
from rich.text import Text

from receiptx.books.booking import label_of
from receiptx.cli.screen import Screen
from receiptx.record import Record, failed, value_of
from receiptx.record.reasons import objections_of
from receiptx.showing.labels import kind_label
from receiptx.system.printable import printable

STYLES = {
    "accept": "green", "checked": "green", "review": "yellow", "error": "red",
    "duplicate": "magenta", "excluded": "dim",
}  # fmt: skip
_COUNTED = {
    "accept": "accepted", "checked": "checked", "review": "to review", "duplicate": "duplicate",
    "excluded": "excluded", "error": "failed",
}  # fmt: skip
_COLUMNS = {
    "creditorname": "creditor", "invoicenumber": "number", "documentdate": "date",
    "grossamount": "gross", "netamount": "net", "currency": "",
}  # fmt: skip
_WIDTHS = (10, 16, 10, 9, 9, 3)
"""The least width of each column. The creditor takes what the others leave."""
_GAP = 2


def print_verdicts(records: Iterable[Record], output: BinaryIO) -> None:
    screen, statuses = Screen(output), Counter[str]()
    width = screen.width = min(screen.width, 110)

    def printed() -> Iterator[Record]:
        for record in records:
            if not statuses:
                screen.write(*_row(list(_COLUMNS.values()), width, "bold"))
            statuses[record["status"]] += 1
            screen.write(*_bill(record, width))
            yield record

    for number, (record, status, reason) in enumerate(_repeats(printed())):
        screen.write(*[""] * (not number), _title(record, status), _remark(reason))
        statuses[record["status"]] -= 1
        statuses[status] += 1
    screen.write(f"\n{counted(statuses, always=('accept', 'review', 'error'))}")


def counted(statuses: Mapping[Any, int], always: Collection[str] = ()) -> str:
    """Word the number of bills in each status, as in "3 accepted, 1 to review"."""
    counts = ((status, statuses.get(status, 0)) for status in _COUNTED)
    return ", ".join(
        f"{count} {_COUNTED[status]}{'s' * (status == 'duplicate' and count > 1)}"
        for status, count in counts
        if count or status in always
    )


def _repeats(records: Iterator[Record]) -> Iterator[tuple[Record, str, str]]:
    """Yield what repeats another bill, as `export` finds it. The best copy can come last."""
    first = list(islice(records, 2))
    if len(first) > 1:
        from receiptx.books.ledger import bookings

        for bill in bookings(chain(first, records)):
            if bill.duplicate:
                yield bill.record, bill.status, bill.reasons[0]


def _bill(record: Record, width: int) -> Iterator[RenderableType]:
    yield _title(record, record["status"])
    if not failed(record):
        cells = [printable(value_of(record, name) or "–") for name in _COLUMNS]
        yield from _row(cells, width)
    yield from map(_remark, objections_of(record))


def _title(record: Record, status: str) -> Text:
    kind = kind_label(record.get("kind"))
    name = printable(label_of(record) + (f" ({kind})" if kind else ""))
    return Text.assemble((f"{status:<6}", STYLES[status]), "  ", name)


def _remark(text: str) -> Padding:
    return Padding(Text(printable(text), "dim"), (0, 0, 0, _GAP), expand=False)


def _row(cells: list[str], width: int, style: str = "") -> Iterator[RenderableType]:
    """Lay out values so that rows line up. A long one takes room from the creditor, or a line."""
    widths = [max(least, cell_len(cell)) for least, cell in zip(_WIDTHS, cells, strict=True)]
    widths[0] = width - sum(widths[1:]) - _GAP * len(widths)
    if widths[0] < max(map(cell_len, cells[0].split()), default=0):
        for some in (cells[:2], cells[2:]):
            yield Padding(Text("  ".join(some), style), (0, 0, 0, _GAP), expand=False)
        return
    columns = [
        Column(
            width=size, overflow="crop", justify="right" if heading in ("gross", "net") else "left"
        )
        for heading, size in zip(_COLUMNS.values(), widths, strict=True)
    ]
    table = Table.grid(*columns, padding=(0, _GAP, 0, 0))
    table.add_row(*map(Text, cells), style=style)
    yield Padding(table, (0, 0, 0, _GAP), expand=False)
