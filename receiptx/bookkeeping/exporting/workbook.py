"""Rows as an xlsx workbook, with real dates and numbers and the rows to look at in colour."""

import io
import os
import re
import shutil
import zipfile
from collections.abc import Iterable, Sequence
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO, NamedTuple
from urllib.parse import quote

import xlsxwriter
from xlsxwriter.exceptions import FileCreateError
from xlsxwriter.utility import xl_col_to_name

from receiptx.books.sheets.rows import Cell, Row, Source
from receiptx.errors import ReceiptxError
from receiptx.reading.files.names import restore_name
from receiptx.record import DATE_FIELDS
from receiptx.truth.columns import heading_of, is_money, is_number
from receiptx.truth.guard import guard, unguard

_LAST_ROW = 1_048_575
_LINKS = 10_000  # XlsxWriter holds them in memory
_LONGEST_LINK = 2_000
_SAFE_TO_OPEN = re.compile(r"\.(pdf|png|jpe?g|tiff?|webp|hei[cf]|avif|xml|eml|msg|zip)\Z", re.I)
_STAMP = datetime(2000, 1, 1)
"""The time of its last change, as written. Saving the workbook replaces it."""
_TEXT_FORMAT = 49  # the built-in "@"
_FILLS = {
    None: None, "review": "#FFEB9C", "error": "#FFC7CE", "duplicate": "#DDD5F3",
    "excluded": "#E4E4E4", "kept": "#E4E4E4",
}  # fmt: skip
_HEADING = {"bold": True, "font_color": "#FFFFFF", "bg_color": "#2F3E55"}
_CHECKED_FILL = "#C6EFCE"
_TITLES = {
    "Documents": "Belege",
    "Items": "Positionen",
    "Totals": "Summen",
    "Creditors": "Kreditoren",
}
_WIDTHS = {
    "source": 28, "checked": 14, "book": 14, "status": 10, "creditorname": 34, "invoicenumber": 22,
    "currency": 15, "duplicate": 22, "reasons": 56, "description": 38, "buyername": 28,
    "iban": 27, "vatid": 18, "kind": 12, "member": 22, "name": 40, "note": 56,
}  # fmt: skip


class Worksheet(NamedTuple):
    title: str
    columns: Sequence[str]
    rows: Iterable[Row]


def write_xlsx(sheets: Iterable[Worksheet], file: BinaryIO, german: bool, folder: Path) -> None:
    """Write a workbook whose links work once it lies in `folder`."""
    with TemporaryDirectory(prefix="receiptx-") as scratch:
        path = Path(scratch, "export.xlsx")
        book = xlsxwriter.Workbook(path, {"constant_memory": True, "tmpdir": scratch})
        book.set_properties({"created": _STAMP})
        for sheet in sheets:
            _fill(book, sheet, german, folder)
        try:
            book.close()
        except FileCreateError as error:
            raise ReceiptxError(f"cannot use the folder for temporary files: {error}") from None
        with path.open("rb") as made:
            shutil.copyfileobj(made, file)


def is_as_written(data: bytes) -> bool:
    """Tell whether nobody has saved a workbook since `write_xlsx` did."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        names = {"docProps/core.xml", "docProps/app.xml"} & set(archive.namelist())
        facts = b"".join(map(archive.read, names))
    # LibreOffice may keep the time, but signs with its own name.
    signs = f"{_STAMP.isoformat()}Z</dcterms:modified>", "<Application>Microsoft Excel<"
    return all(sign.encode() in facts for sign in signs)


def _fill(book: Any, table: Worksheet, german: bool, folder: Path) -> None:
    sheet, columns = (
        book.add_worksheet(_TITLES[table.title] if german else table.title),
        table.columns,
    )
    day = "dd.mm.yyyy" if german else "yyyy-mm-dd"

    def formats(column: str, **more: object) -> dict[object, Any]:
        return {mark: book.add_format(_style(column, day, f) | more) for mark, f in _FILLS.items()}

    styles, dates = [formats(column) for column in columns], formats("documentdate")
    links = formats("source", font_color="#0B57D0", underline=1)
    for x, column in enumerate(columns):
        title = heading_of(column, german)
        width = _WIDTHS.get(column, max(len(title) + 5, 13))
        sheet.set_column(x, x, width, styles[x][None], {"hidden": column == "seal"})
        align = "right" if is_number(column) else _style(column, day, None)["align"]
        clear_of_filter = 2 * (align == "right" and "checked" in columns)
        heading = _HEADING | {"align": align, "indent": clear_of_filter}
        _write(sheet, 0, x, title, book.add_format(heading))

    y = 0
    for y, row in enumerate(table.rows, 1):
        if y > _LAST_ROW:
            raise ReceiptxError(f"a sheet holds {_LAST_ROW:,} rows; export fewer, or as CSV")
        mark = row.get("status") if row.get("status") in _FILLS else None
        for x, column in enumerate(columns):
            cell = row.get(column)
            style = (dates if isinstance(cell, date) else styles[x])[mark]
            if column == "source" and y <= _LINKS and (link := _link(cell, folder)):
                sheet.write_url(y, x, link, style := links[mark], "-")
            _write(sheet, y, x, cell, style)

    right = len(columns) - 1
    sheet.set_landscape()
    sheet.repeat_rows(0)
    # Excel's hint to convert such cells would cost an invoice number its zeros.
    sheet.ignore_errors({"number_stored_as_text": f"A:{xl_col_to_name(right)}"})
    sheet.freeze_panes(1, 3 if "checked" in columns else 0)
    if "checked" in columns:
        sheet.autofilter(0, 0, y, right)
    if "checked" in columns and y:
        answers = {"checked": ["x"], "book": ["nein", "ja"] if german else ["no", "yes"]}
        for column, offered in answers.items():
            x = columns.index(column)
            offer = {"validate": "list", "source": offered, "show_error": False}
            sheet.data_validation(1, x, y, x, offer)
        tick, status = (f"${xl_col_to_name(columns.index(c))}2" for c in ("checked", "status"))
        rule = f'=AND({tick}="x",{status}<>"duplicate",{status}<>"excluded",{status}<>"kept")'
        green = book.add_format({"bg_color": _CHECKED_FILL})
        sheet.conditional_format(
            1, 0, y, right, {"type": "formula", "criteria": rule, "format": green}
        )


def _link(cell: Cell, folder: Path) -> str | None:
    """Link to a document by its path from the workbook, which can never name another host."""
    source = cell.path if isinstance(cell, Source) else str(cell)
    if not _SAFE_TO_OPEN.search(source) or "\0" in source:
        return None
    path = quote(os.fsencode(os.path.relpath(restore_name(source), folder)))
    return f"external:{path}" if len(path) < _LONGEST_LINK else None


def _style(column: str, date_format: str, fill: str | None) -> dict[str, object]:
    """Format a column, empty cells too: what is typed into a text cell stays as typed."""
    style: dict[str, object] = {"bg_color": fill, "border": 1, "border_color": "#D0D0D0"}
    style = style if fill else {}
    if column in DATE_FIELDS:
        return style | {"num_format": date_format, "align": "center"}
    if is_money(column):
        return style | {"num_format": "#,##0.00#" if column == "unitprice" else "#,##0.00"}
    if is_number(column):
        return style | {"align": "right"}
    short = column in ("checked", "book", "currency", "taxrates")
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
