"""What people typed into a table that `export --output` is about to replace."""

from collections.abc import Iterator
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path

from receiptx.books.booking import Booking
from receiptx.books.sheets.rows import Cell, Row, cell_of, worded
from receiptx.errors import ReceiptxError
from receiptx.record.reasons import Reason
from receiptx.truth import sheets
from receiptx.truth.columns import BILL_HEADINGS
from receiptx.truth.entries import Entry, EntryName, entries_of, is_ticked, name_of
from receiptx.truth.joining import Join, names_of
from receiptx.truth.seals import is_intact, is_typed
from receiptx.truth.typed import UnreadableError


class EarlierTable:
    """A table's rows that hold a tick or anything typed. `EarlierTable()` has none."""

    def __init__(self) -> None:
        self.own_columns: list[str] = []
        self.join: Join | None = None
        """The table as a truth file."""
        self.rows_of_bills: dict[int, list[Entry]] = {}
        """What the books have made of that."""
        self.is_edited = False
        """Whether it may hold more than a new table can take over, such as a comment."""
        self._rows: dict[EntryName, list[sheets.SheetRow]] = {}

    @classmethod
    def read(cls, path: Path, items: bool) -> "EarlierTable":
        table = cls()
        if not path.is_file() or not path.stat().st_size:
            return table
        try:
            with sheets.reading(path) as data:
                table._take(data, path, items)
        except ReceiptxError as error:
            raise ReceiptxError(f"{error}. So it is not replaced") from None
        return table

    def _take(self, data: bytes, path: Path, items: bool) -> None:
        rows = list(sheets.sheet_rows(data, BILL_HEADINGS, _quiet))
        typed = [row for row in rows if is_typed(row.cells)]
        copied = [row for row in rows if not is_typed(row.cells) and _speaks(row)]
        if (typed or copied) and (items or "grossamount" not in rows[0].values):
            raise UnreadableError(
                "what it holds does not fit into this table; give it to --truth, and write to "
                "another file"
            )
        if typed or copied:
            self.join = Join(entries_of(rows, _quiet), path, _quiet)
        self.own_columns = list(dict.fromkeys(title for row in rows for title in row.others))
        for row in typed + copied:
            self._rows.setdefault(name_of(row), []).append(row)
        self.is_edited = not all(is_intact(row.cells) for row in typed)
        if sheets.is_workbook(data):
            from receiptx.bookkeeping.exporting.workbook import is_as_written

            self.is_edited |= not is_as_written(data)
        elif rows:
            self.is_edited |= rows[0].place != "row 2"

    def carry_over(self, booking: Booking, row: Row) -> bool:
        """Put into a booking's new row what its old one held. Tell whether that was typed."""
        names = [entry.name for entry in self.rows_of_bills.get(booking.id, ())]
        names += [name for name in names_of(booking.record) if not name.sha256]
        waiting = next(filter(None, map(self._rows.get, names)), None)
        if not waiting:
            return False
        old = waiting.pop(0)
        if not is_typed(old.cells):
            return False
        row |= {title: _as_cell(cell) for title, cell in old.others.items()}
        for _, column in booking.correction.untaken:  # All else has come as a correction.
            if column in old.values:
                row[column] = _as_cell(old.values[column])
        return True

    def left_over(self, german: bool) -> Iterator[Row]:
        """Yield the rows that no booking took, such as another month's or a person's own."""
        for name, rows in self._rows.items():
            for old in rows:
                row = {column: _as_cell(cell) for column, cell in old.cells.items()}
                if name.source or name.sha256:
                    row |= {"status": "kept", "reasons": worded([Reason.KEPT()], german)}
                yield row


def _speaks(row: sheets.SheetRow) -> bool:
    return is_ticked(row) or any(entry.speaks for entry in entries_of([row], _quiet))


def _as_cell(cell: object) -> Cell:
    if isinstance(cell, datetime):
        return cell.date()
    return cell if isinstance(cell, Decimal | date) else cell_of("", cell)


def _quiet(_: str) -> None:
    """Nothing in the table is a fault, since all of it is kept."""
