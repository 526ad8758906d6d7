"""The bill that an e-invoice's XML states."""

from contextlib import suppress
from datetime import date

from receiptx.bill.bill import Bill
from receiptx.bill.candidates import Candidate, Value
from receiptx.record import AMOUNT_FIELDS, DATE_FIELDS, EXTRA_FIELDS, FIELDS, EInvoice
from receiptx.values.compare import canonical


def _typed(field: str, text: str | None) -> Value:
    if text and field in DATE_FIELDS:
        with suppress(ValueError):
            return date.fromisoformat(text)
    return canonical(field, text) if field in AMOUNT_FIELDS else text


def bill_of(einvoice: EInvoice) -> Bill:
    values = einvoice["fields"]
    fields = {
        name: Candidate(_typed(name, values.get(name)), origin="xml")
        for name in (*FIELDS, *EXTRA_FIELDS)
    }
    kind = einvoice.get("kind", "invoice")
    return Bill(kind, fields, einvoice.get("taxes", []), einvoice.get("items", []), origin="xml")
