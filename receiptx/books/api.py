"""`export`: records as CSV or xlsx."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import BinaryIO, Literal

from receiptx.books.csvfile import write_csv
from receiptx.books.ledger import once_each, with_duplicates
from receiptx.books.rows import DOCUMENT_COLUMNS, ITEM_COLUMNS, Row, document_row, item_rows
from receiptx.errors import ReceiptxError
from receiptx.record import Record
from receiptx.shapes import checked

_ALTERED_BY_EXCEL = re.compile(r"0\d+|\d{12,}")


def export(
    records: Iterable[Record],
    file: BinaryIO,
    *,
    format: Literal["csv", "xlsx"] = "csv",
    locale: Literal["en", "de"] = "en",
    items: bool = False,
    warn: Callable[[str], None] = lambda _: None,
) -> None:
    """Write a row for each document, or with `items` for each item, to a binary file."""
    if format not in ("csv", "xlsx") or locale not in ("en", "de"):
        raise ReceiptxError("the format must be csv or xlsx, and the locale en or de")
    without_items = fragile = 0

    def rows() -> Iterator[Row]:
        nonlocal without_items, fragile
        for record, duplicate in with_duplicates(once_each(map(_without_pages, records))):
            bill = document_row(record, duplicate)
            made = list(item_rows(record, bill)) if items else [bill]
            without_items += not made
            fragile += bool(made and _ALTERED_BY_EXCEL.fullmatch(str(bill["invoicenumber"])))
            yield from made

    columns = ITEM_COLUMNS if items else DOCUMENT_COLUMNS
    if format == "xlsx":
        from receiptx.books.workbook import write_xlsx

        write_xlsx(rows(), columns, file, locale == "de")
    else:
        write_csv(rows(), columns, file, locale == "de")
    file.flush()
    if without_items:
        warn(f"documents without items have no row: {without_items}")
    if fragile and (format, locale) == ("csv", "de"):
        warn(
            f"invoice numbers that Excel alters when it opens a CSV (leading zeros, many digits): "
            f"{fragile}; --format xlsx keeps them"
        )


def _without_pages(record: Record) -> Record:
    return checked(record | {"pages": []})
