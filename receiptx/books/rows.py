"""The columns of an export, and a record's cells in them."""

import re
from collections.abc import Iterator
from datetime import date
from decimal import Decimal

from receiptx.record import (
    AMOUNT_FIELDS,
    DATE_FIELDS,
    EXTRA_FIELDS,
    FIELDS,
    Record,
    failed,
    value_of,
)

Cell = str | Decimal | date | None
Row = dict[str, Cell]

_BILL = ("source", "checked", "status", "creditorname", "invoicenumber", "documentdate")
DOCUMENT_COLUMNS = (
    *_BILL, "grossamount", "netamount", "currency", "duplicate", "reasons", "taxamount", "taxrates",
    "kind", "duedate", "ordernumber", "customernumber", "freight", "vatid", "iban", "confidence",
    "sha256",
)  # fmt: skip
_ITEM = ("description", "quantity", "unitprice", "discount", "amount")
ITEM_COLUMNS = (*_BILL, *_ITEM, "currency", "duplicate", "reasons", "sha256")
MONEY_COLUMNS = (*AMOUNT_FIELDS, "taxamount", "unitprice", "discount", "amount")
NUMBER_COLUMNS = (*MONEY_COLUMNS, "quantity", "confidence")

_NUMBER = re.compile(r"-?[0-9]{1,13}(\.[0-9]{1,20})?")
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ufffe\uffff]")


def reasons_of(record: Record) -> list[str]:
    """Say why a person must look at a document."""
    if failed(record):
        return [record.get("error") or "failed"]
    if "fields" not in record:
        return ["no values: the record has not been through receiptx predict"]
    return record.get("reasons") or []


def document_row(record: Record, duplicate: str | None) -> Row:
    texts = {f: None if failed(record) else value_of(record, f) for f in (*FIELDS, *EXTRA_FIELDS)}
    confidence = record.get("confidence")
    texts |= {
        "source": record.get("source"),
        "status": record.get("status", "review"),
        "duplicate": duplicate,
        "reasons": "; ".join(reasons_of(record)),
        "taxrates": _rates(record),
        "kind": record.get("kind"),
        "confidence": None if confidence is None else f"{confidence:.2f}",
        "sha256": record.get("sha256"),
    }
    row = {column: _cell(column, text) for column, text in texts.items()}
    gross, net = row["grossamount"], row["netamount"]
    if isinstance(gross, Decimal) and isinstance(net, Decimal):
        row["taxamount"] = gross - net
    return row


def item_rows(record: Record, bill: Row) -> Iterator[Row]:
    for item in [] if failed(record) else record.get("items") or []:
        yield bill | {column: _cell(column, item.get(column)) for column in _ITEM}


def _rates(record: Record) -> str:
    return " / ".join(f"{tax['rate']} %" for tax in record.get("taxes") or [] if tax.get("rate"))


def _cell(column: str, value: object) -> Cell:
    """Type a value by its column. One that does not fit stays text, so that nothing is lost."""
    if value is None or value == "":
        return None
    text = str(value)
    if column in NUMBER_COLUMNS and _NUMBER.fullmatch(text):
        return Decimal(text)
    if column in DATE_FIELDS:
        try:
            return date.fromisoformat(text)
        except ValueError:
            pass
    return _CONTROLS.sub(" ", text).strip()
