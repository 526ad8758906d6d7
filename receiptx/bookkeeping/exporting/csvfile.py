"""Rows as CSV, for programs or for German Excel."""

import codecs
import csv
from collections.abc import Iterable, Sequence
from datetime import date
from decimal import Decimal
from typing import BinaryIO

from receiptx.books.sheets.rows import Cell, Row
from receiptx.truth.columns import heading_of
from receiptx.truth.guard import guard


def write_csv(rows: Iterable[Row], columns: Sequence[str], file: BinaryIO, german: bool) -> None:
    # Without the byte-order mark, Excel reads UTF-8 as the system's code page.
    text = codecs.getwriter("utf-8-sig" if german else "utf-8")(file)
    writer = csv.writer(
        text, delimiter=";" if german else ",", lineterminator="\r\n" if german else "\n"
    )
    writer.writerow([guard(heading_of(column, german)) for column in columns])
    for row in rows:
        writer.writerow([_spelled(row.get(column), german) for column in columns])


def _spelled(cell: Cell, german: bool) -> str:
    if cell is None:
        return ""
    if isinstance(cell, Decimal):
        return f"{cell:f}".replace(".", "," if german else ".")
    if isinstance(cell, date):
        return f"{cell:%d.%m.%Y}" if german else cell.isoformat()
    return guard(cell)
