"""Groups of the concepts that key words stand for."""

from receiptx.locales.vocabulary import Key

TOTALS = frozenset(("total", "payable", "gross"))
MONEY = TOTALS | {"net", "tax", "subtotal", "card"}
OWN_NUMBER_KEYS = frozenset(("invoice_no", "invoice", "receipt_no", "voucher_no", "credit_note"))
"""What introduces a bill's own number."""
NUMBER_KEYS = OWN_NUMBER_KEYS | {
    "transaction_no", "order_no", "booking_no", "customer_no", "number",
}  # fmt: skip
_NAME_NO_VALUE = frozenset((
    "head_position", "head_description", "head_quantity", "head_price", "head_amount", "ticket",
    "salutation", "statement", "marketplace",
))  # fmt: skip


def naming(keys: list[Key]) -> list[Key]:
    """Keep the key words that can name a value."""
    return [key for key in keys if key.concept not in _NAME_NO_VALUE]
