"""Rows as an xlsx workbook, with real dates and numbers and the rows to look at in colour."""

import shutil
from collections.abc import Iterable, Sequence
from datetime import date
from decimal import Decimal
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO

import xlsxwriter
from xlsxwriter.exceptions import FileCreateError
from xlsxwriter.utility import xl_col_to_name

from receiptx.books.rows import MONEY_COLUMNS, NUMBER_COLUMNS, Cell, Row
from receiptx.errors import ReceiptxError
from receiptx.record import DATE_FIELDS
from receiptx.truth.guard import guard, unguard

_LAST_ROW = 1_048_575
_TEXT_FORMAT = 49  # the built-in "@"
_FILLS = {"accept": None, "review": "#FFEB9C", "error": "#FFC7CE", "duplicate": "#DDD5F3"}
_CHECKED_FILL = "#C6EFCE"
_WIDTHS = {
    "source": 28, "checked": 11, "status": 9, "creditorname": 34, "invoicenumber": 22,
    "documentdate": 17, "currency": 11, "duplicate": 22, "reasons": 56, "description": 38,
    "customernumber": 19, "iban": 27, "kind": 11, "freight": 10,
}  # fmt: skip


def write_xlsx(rows: Iterable[Row], columns: Sequence[str], file: BinaryIO, german: bool) -> None:
    with TemporaryDirectory(prefix="receiptx-") as folder:
        path = Path(folder, "export.xlsx")
        book = xlsxwriter.Workbook(path, {"constant_memory": True, "tmpdir": folder})
        _fill(book, rows, columns, "dd.mm.yyyy" if german else "yyyy-mm-dd")
        try:
            book.close()
        except FileCreateError as error:
            raise ReceiptxError(f"cannot use the folder for temporary files: {error}") from None
        with path.open("rb") as made:
            shutil.copyfileobj(made, file)


def _fill(book: Any, rows: Iterable[Row], columns: Sequence[str], date_format: str) -> None:
    sheet = book.add_worksheet("Items" if "amount" in columns else "Documents")
    styles = {
        mark: [book.add_format(_style(column, date_format, fill)) for column in columns]
        for mark, fill in _FILLS.items()
    }
    heading = book.add_format({"bold": True, "font_color": "#FFFFFF", "bg_color": "#2F3E55"})
    for x, column in enumerate(columns):
        sheet.set_column(x, x, _WIDTHS.get(column, 15), styles["accept"][x])
        sheet.write_string(0, x, column, heading)

    y = 0
    for y, row in enumerate(rows, 1):
        if y > _LAST_ROW:
            raise ReceiptxError(f"a sheet holds {_LAST_ROW:,} rows; export fewer, or as CSV")
        mark = "duplicate" if row["duplicate"] else str(row["status"])
        for x, style in enumerate(styles.get(mark, styles["review"])):
            _write(sheet, y, x, row.get(columns[x]), style)

    right, tick = len(columns) - 1, columns.index("checked")
    sheet.freeze_panes(1, tick + 1)
    sheet.autofilter(0, 0, y, right)
    sheet.set_landscape()
    sheet.repeat_rows(0)
    # Excel's hint to convert such cells would cost an invoice number its zeros.
    sheet.ignore_errors({"number_stored_as_text": f"A:{xl_col_to_name(right)}"})
    if y:
        offer = {"validate": "list", "source": ["x"], "show_error": False}
        sheet.data_validation(1, tick, y, tick, offer)
        green = book.add_format({"bg_color": _CHECKED_FILL})
        ticked = {"type": "formula", "criteria": f'=${xl_col_to_name(tick)}2="x"', "format": green}
        sheet.conditional_format(1, 0, y, right, ticked)


def _style(column: str, date_format: str, fill: str | None) -> dict[str, object]:
    """Format a column, empty cells too: what is typed into a text cell stays as typed."""
    style: dict[str, object] = {"bg_color": fill, "border": 1, "border_color": "#D0D0D0"}
    style = style if fill else {}
    if column in DATE_FIELDS:
        return style | {"num_format": date_format, "align": "center"}
    if column in MONEY_COLUMNS:
        return style | {"num_format": "#,##0.00#" if column == "unitprice" else "#,##0.00"}
    if column in NUMBER_COLUMNS:
        return style
    short = column in ("checked", "currency", "taxrates")
    return style | {"num_format": _TEXT_FORMAT, "align": "center" if short else "left"}


def _write(sheet: Any, y: int, x: int, cell: Cell, style: object) -> None:
    if cell is None:
        sheet.write_blank(y, x, None, style)
    elif isinstance(cell, Decimal):
        sheet.write_number(y, x, cell, style)
    elif isinstance(cell, date) and cell.year > 1900:
        sheet.write_datetime(y, x, cell, style)
    else:
        # A string cell is never a formula. It is guarded only if the way back would strip it.
        text = str(cell)
        text = guard(text) if "'" in text and unguard(text) != text else text
        # XlsxWriter copies a string from <r> to </r> into the file as raw XML.
        sheet.write_string(y, x, f"{text} " if text.endswith("</r>") else text, style)
