"""Groups of the concepts that key words stand for, and the one rule for what is a total."""

from collections.abc import Set

from receiptx.locales.vocabulary import Key

SUMS = frozenset(("total", "payable", "gross"))
"""The words for a sum of any kind. `names_total` says whether it is the bill's total."""
MONEY = SUMS | {"net", "tax", "subtotal", "card"}
OWN_NUMBER_KEYS = frozenset(("invoice_no", "invoice", "receipt_no", "voucher_no", "credit_note"))
"""What introduces a bill's own number."""
NUMBER_KEYS = OWN_NUMBER_KEYS | {
    "transaction_no", "order_no", "booking_no", "customer_no", "number",
}  # fmt: skip
_OTHER_SUMS = frozenset((
    "net", "discount", "saved", "prepaid", "count", "withheld", "change", "tip", "subtotal",
    "carried",
))  # fmt: skip
_NAME_NO_VALUE = frozenset((
    "head_position", "head_description", "head_quantity", "head_price", "head_amount", "ticket",
    "salutation", "statement", "marketplace",
))  # fmt: skip


def names_total(concepts: Set[str]) -> bool:
    """Tell "Summe" and "Summe inkl. MwSt" from "Summe netto" and "Summe MwSt"."""
    if SUMS.isdisjoint(concepts) or not _OTHER_SUMS.isdisjoint(concepts):
        return False
    return "tax" not in concepts or "included" in concepts or "gross" in concepts


def naming(keys: list[Key]) -> list[Key]:
    """Keep the key words that can name a value."""
    return [key for key in keys if key.concept not in _NAME_NO_VALUE]
