"""Bookings as a table of bills or of items, in CSV or xlsx."""

import pickle
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile
from typing import BinaryIO

from receiptx.bookkeeping.exporting.csvfile import write_csv
from receiptx.bookkeeping.exporting.earlier_table import EarlierTable
from receiptx.bookkeeping.exporting.totals import TOTALS_COLUMNS, MonthTotals
from receiptx.books.booking import Booking
from receiptx.books.sheets.rows import (
    ITEM_COLUMNS,
    Row,
    document_columns,
    document_row,
    item_rows,
)
from receiptx.truth.seals import seal_of
from receiptx.truth.sheets import Warn

_ALTERED_BY_EXCEL = re.compile(r"0\d+|\d{12,}")


@dataclass(frozen=True)
class Style:
    xlsx: bool
    german: bool
    folder: Path
    """Where the file will lie, which its links start from."""

    def write(
        self,
        title: str,
        rows: Iterable[Row],
        columns: Sequence[str],
        file: BinaryIO,
        sums: MonthTotals | None = None,
    ) -> None:
        """Write a table. A workbook gets the `sums` as its second sheet."""
        if not self.xlsx:
            write_csv(rows, columns, file, self.german)
            return
        from receiptx.bookkeeping.exporting.workbook import Worksheet, write_xlsx

        sheets = [Worksheet(title, columns, rows)]
        if sums:
            sheets.append(Worksheet("Totals", TOTALS_COLUMNS, sums.rows(self.german)))
        write_xlsx(sheets, file, self.german, self.folder)


def write_table(
    bookings: Iterable[Booking],
    file: BinaryIO,
    style: Style,
    items: bool,
    sums: MonthTotals,
    earlier: EarlierTable,
    warn: Warn,
) -> None:
    without_items = fragile = 0

    def rows() -> Iterator[tuple[Row, bool, Row]]:
        nonlocal without_items, fragile
        for booking in bookings:
            bill = document_row(booking, style.german)
            worked_out = bill | {"account": booking.listed_account}
            typed = earlier.carry_over(booking, bill)
            made = list(item_rows(booking, bill)) if items else [bill]
            without_items += not made
            fragile += bool(made and _ALTERED_BY_EXCEL.fullmatch(str(bill["invoicenumber"])))
            for row in made:
                yield {c: row.get(c) for c in ITEM_COLUMNS} if items else row, typed, worked_out
        for row in earlier.left_over(style.german):
            yield row, True, {}

    # The last row can bring another tax rate, and with it two more columns.
    with TemporaryFile() as spool:
        filled: dict[str, None] = {}
        count = 0
        for row, typed, worked_out in rows():
            row = {column: cell for column, cell in row.items() if cell is not None}
            pickle.dump(row | {"seal": seal_of(row, typed, worked_out)}, spool)
            filled |= dict.fromkeys(row)
            count += 1
        spool.seek(0)
        columns = ITEM_COLUMNS if items else document_columns(filled)
        columns = list(dict.fromkeys([*columns, *earlier.own_columns, *filled]))
        spooled = (pickle.load(spool) for _ in range(count))
        style.write("Items" if items else "Documents", spooled, columns, file, sums)
    if without_items:
        warn(f"documents without items have no row: {without_items}")
    if fragile and style.german and not style.xlsx:
        warn(
            f"invoice numbers that Excel alters when it opens a CSV (leading zeros, many digits): "
            f"{fragile}; --format xlsx keeps them"
        )
