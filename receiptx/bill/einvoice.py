"""The bill that an e-invoice's XML states."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import date
from decimal import Decimal

from receiptx.bill.bill import Bill
from receiptx.bill.candidates import Candidate, Value
from receiptx.bill.extras.payment import with_payment
from receiptx.locales.languages import all_languages
from receiptx.locales.phrases import Phrases
from receiptx.record import AMOUNT_FIELDS, DATE_FIELDS, EXTRA_FIELDS, FIELDS, EInvoice
from receiptx.values.compare import canonical
from receiptx.values.payment import payment_in


def _typed(field: str, text: str | None) -> Value:
    if text and field in DATE_FIELDS:
        with suppress(ValueError):
            return date.fromisoformat(text)
    return canonical(field, text) if field in AMOUNT_FIELDS else text


def notes_of(einvoice: EInvoice) -> Phrases:
    return phrases_in(einvoice.get("notes", []))


def phrases_in(texts: Sequence[str]) -> Phrases:
    """Find the phrases of booking in some of an XML's texts, each of which ends a sentence."""
    return Phrases(
        "".join(f"{text}.\n" for text in texts), all_languages() if texts else (), "booking"
    )


def _payment(einvoice: EInvoice, fields: Mapping[str, Candidate], shown: Bill) -> Value:
    """Words outrank the code of a transfer, which writers give by default."""
    gross, due, coded = (fields[name].value for name in ("grossamount", "amountdue", "payment"))
    if any(isinstance(amount, Decimal) and amount < 0 for amount in (gross, due)):
        return None
    if due == 0:
        return "paid"
    if coded == "debit" or (coded == "paid" and due in (None, gross)):
        return coded
    said = payment_in(notes_of(einvoice))
    if said == "debit" or (said == "paid" and due in (None, gross)):
        return said
    if shown.fields["payment"].value == "debit":
        return "debit"
    asked = coded == "transfer" or said == "transfer" or fields["iban"].value
    return "transfer" if asked or fields["duedate"].value else None


def bill_of(einvoice: EInvoice, shown: Bill) -> Bill:
    """`shown` is the bill on the pages, which may say how to pay where the XML does not."""
    values = einvoice["fields"]
    fields = {
        name: Candidate(_typed(name, values.get(name)), origin="xml")
        for name in (*FIELDS, *EXTRA_FIELDS)
    }
    fields = with_payment(fields, Candidate(_payment(einvoice, fields, shown), origin="xml"))
    kind = einvoice.get("kind", "invoice")
    return Bill(kind, fields, einvoice.get("taxes", []), einvoice.get("items", []), origin="xml")
