"""What people call the fields, the kinds of document and a bill's file."""

import posixpath

from receiptx.books.booking import label_of
from receiptx.record import Record

FIELD_LABELS = {
    "creditorname": "Creditor",
    "invoicenumber": "Invoice number",
    "documentdate": "Date",
    "grossamount": "Gross",
    "netamount": "Net",
    "currency": "Currency",
    "ordernumber": "Order number",
    "customernumber": "Customer number",
    "freight": "Freight",
    "duedate": "Due date",
    "vatid": "VAT id",
    "iban": "IBAN",
    "amountdue": "Amount due",
    "buyername": "Buyer",
    "servicedate": "Service date",
    "discountpercent": "Cash discount %",
    "discountdate": "Cash discount until",
    "payment": "Payment",
    "kind": "Kind",
    "account": "Creditor's account",
    "expense": "Expense account",
    "taxkey": "Tax key",
    "tip": "Tip",
    "euroamount": "Euro amount",
    "paidby": "Paid by",
}
_KINDS = {
    "creditnote": "credit note",
    "cardslip": "card slip",
    "proforma": "pro forma invoice",
    "deliverynote": "delivery note",
}


def kind_label(kind: str | None) -> str:
    return _KINDS.get(kind or "", kind or "")


def short_label(record: Record) -> str:
    """Name a bill without the folder that its file lies in."""
    return label_of({**record, "source": posixpath.basename(record.get("source", "-"))})
