"""A person's decision, and what follows from a confirmation."""

from collections.abc import Collection, Mapping

from receiptx.books.booking import Booking
from receiptx.books.ledger import Books


def decide(
    books: Books, bill: int, typed: Mapping[str, object], undo: Collection[str] = ()
) -> Booking:
    """Append a decision as `Books.decide` does, and let the books learn from it."""
    was_checked = books.bill(bill).correction.is_checked
    booking = books.decide(bill, typed, undo)
    if was_checked or booking.correction.is_checked:
        after_confirming(books, [bill])
    return books.bill(bill)


def after_confirming(books: Books, bills: Collection[int]) -> None:
    """Follow up on bills whose confirmation was made, changed or taken back."""
    books.verdicts.refresh()
