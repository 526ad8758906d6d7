"""How a bill is paid, and that nothing is due where nobody has to transfer it."""

from collections.abc import Mapping
from decimal import Decimal

from receiptx.bill.candidates import Candidate
from receiptx.document.analysis import Document
from receiptx.values.amounts import from_cents
from receiptx.values.payment import Payment, payment_in


def is_from_till(document: Document) -> bool:
    signs = document.tills or document.concepts & {"tse", "card_slip", "change"}
    return document.is_roll and bool(signs)


def payment_of(document: Document, fields: Mapping[str, Candidate]) -> Payment | None:
    gross, due = fields["grossamount"].value, fields["amountdue"].value
    if not isinstance(gross, Decimal) or gross <= 0 or (isinstance(due, Decimal) and due < 0):
        return None
    said = payment_in(document.booking)
    if due == 0 or (is_from_till(document) and said != "transfer"):
        return "paid"
    if said and not (said == "paid" and due not in (None, gross)):
        return said
    if fields["duedate"].value or (due and (fields["iban"].value or document.giro)):
        return "transfer"
    on_the_spot = document.is_roll or "ticket" in document.concepts
    return "paid" if on_the_spot and "invoice_no" not in document.concepts else None


def with_payment(fields: Mapping[str, Candidate], payment: Candidate) -> dict[str, Candidate]:
    """Add the field `payment`, and drop what would make somebody pay a second time."""
    fields = {**fields, "payment": payment}
    if payment.value in ("debit", "paid"):
        fields |= dict.fromkeys(("duedate", "discountdate"), Candidate(None, origin=payment.origin))
    if payment.value == "paid" and fields["amountdue"].value != 0:
        fields["amountdue"] = Candidate(from_cents(0), origin="derived")
    return fields
