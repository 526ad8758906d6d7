"""A person's decision, and what the books learn from it."""

from collections.abc import Collection, Mapping

from receiptx.books.booking import Booking
from receiptx.books.ledger import Books
from receiptx.learning.api import learn, predict_again


def decide(
    books: Books,
    bill: int,
    typed: Mapping[str, object],
    undo: Collection[str] = (),
    predict_later: bool = False,
) -> Booking:
    """Append a decision as `Books.decide` does, and let the books learn from it.

    Predicting the seller's waiting bills again loads the model. A caller that cannot wait for that
    gives `predict_later`, and calls `predict_again` itself.
    """
    was_checked = books.bill(bill).correction.is_checked
    booking = books.decide(bill, typed, undo)
    if was_checked or booking.correction.is_checked:
        learn(books)
        if not predict_later:
            predict_again(books)
    return books.bill(bill)
