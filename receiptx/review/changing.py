"""What typing and confirming do to a bill."""

import hashlib
from collections.abc import Collection
from typing import Literal

from receiptx.books.booking import Booking
from receiptx.books.decisions import Changes, changes_typed
from receiptx.books.ledger import Books
from receiptx.books.sellers import TERMS
from receiptx.errors import ReceiptxError
from receiptx.learning.api import decide
from receiptx.record import DATE_FIELDS
from receiptx.record.reasons import Reason, recall
from receiptx.review.offers import OF_COPIES
from receiptx.truth.columns import is_money
from receiptx.truth.keys import TRUTH_KEYS

Action = Literal["confirm", "set_aside", "go_on"]

_OF_INCOME = (Reason.OWN_FIRM, Reason.SELF_BILLED)
_PROBLEMS = {
    "taxes": "no_tax_row",
    **dict.fromkeys(DATE_FIELDS, "no_date"),
    **dict.fromkeys(TERMS, "no_number"),
}


class RefusedError(Exception):
    """Nothing was stored. `text` names one of the page's texts, which says why."""

    def __init__(self, text: str, field: str | None = None) -> None:
        self.text, self.field = text, field


def change(books: Books, bill: int, typed: Changes, undo: Collection[str] = ()) -> Booking:
    """Store what was typed. Changing a value takes back the confirmation, until the next one."""
    before = books.bill(bill)
    shown = {**before.values, "kind": before.kind, "taxes": before.taxes}
    altered = {key for key, value in typed.items() if _read(key, value) != shown.get(key)}
    if not altered.union(undo).isdisjoint(TRUTH_KEYS):
        typed = {"checked": None, **typed}
    return decide(books, bill, typed, undo, predict_later=True)


def confirm(books: Books, bill: int, seen: str) -> Booking:
    """Do what the main button says. `seen` is the `digest_of` the bill that was on the screen."""
    before = books.bill(bill)
    if seen != digest_of(before):
        raise RefusedError("changed_meanwhile")
    action = action_for(before)
    if action != "confirm":
        return change(books, bill, {"book": False}) if action == "set_aside" else before
    if any(recall(one).reason in OF_COPIES for one in before.reasons):
        raise RefusedError("copy_or_not")
    return books.decide(bill, {"checked": True})  # The `Learner` follows it up.


def action_for(bill: Booking) -> Action:
    """A confirmed duplicate could take the place of its original, with its corrections."""
    if bill.status in ("duplicate", "excluded") or bill.correction.handed_as:
        return "go_on"
    reasons = {recall(one).reason for one in bill.reasons}
    is_income = not reasons.isdisjoint(_OF_INCOME) and not bill.instruction("book")
    is_unread = bill.status == "error" and not any(bill.values.values())
    return "set_aside" if is_income or is_unread or not bill.is_bill else "confirm"


def digest_of(bill: Booking) -> str:
    shown = bill.values, bill.kind, bill.taxes, bill.correction.instructions, action_for(bill)
    return hashlib.sha256(ascii(shown).encode()).hexdigest()[:16]


def _read(key: str, value: object) -> object:
    try:
        return changes_typed({key: value})[0].get(key)
    except ReceiptxError:
        text = "no_amount" if is_money(key) else _PROBLEMS.get(key, "no_value")
        raise RefusedError(text, key) from None
