"""Deciding, learning and predicting. Where there is nothing to do, no model is loaded."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from pathlib import Path

from receiptx.books.booking import Booking
from receiptx.books.ledger import Books
from receiptx.learning.marking import mark_outdated
from receiptx.record import Record

_UNLEARNED = """
    SELECT bill, last FROM (
        SELECT bill, max(decisions.id) * (retired IS NULL) AS last
        FROM decisions JOIN bills ON bills.id = bill GROUP BY bill
    ) LEFT JOIN lessons INDEXED BY lessons_by_bill USING (bill) WHERE decision IS NOT last
"""
_AT_ONCE = 100
"""Other runs wait while so many bills are learned."""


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
    if books.decide(bill, typed, undo).correction.is_checked or was_checked:
        learn(books)
        if not predict_later:
            predict_again(books)
    return books.bill(bill)


def learn(books: Books) -> None:
    """Learn from the confirmations that are new, and forget those that no longer hold.

    The bills of their sellers are judged again, and marked for `predict_again`.
    """
    while books.store.value(f"{_UNLEARNED} LIMIT 1"):
        from receiptx.learning.sellers import take_lessons

        with books.store.transaction():
            books.verdicts.refresh()
            news = take_lessons(books, books.store.rows(f"{_UNLEARNED} LIMIT {_AT_ONCE}"))
            if news.names:
                mark_outdated(books.store, news)
    books.verdicts.refresh()


def predicted(
    books: Books,
    records: Iterable[Record],
    model: str | Path | None = None,
    jobs: int | None = 1,
    separate: bool = True,
) -> Iterator[Record]:
    """Predict records with all that the books know."""
    from receiptx.filters.predict import predict
    from receiptx.learning.sellers import confirmed_in

    known = confirmed_in(books.store)
    return predict(
        records, model, config=books.config, jobs=jobs, separate=separate, confirmed=known
    )


def predict_again(
    books: Books, model: str | Path | None = None, pause: Callable[[], object] = lambda: None
) -> None:
    """Predict the marked bills again. `pause` is called before each, and may wait."""
    if books.store.value("SELECT 1 FROM outdated LIMIT 1"):
        from receiptx.learning.waiting import predict_outdated

        predict_outdated(books, Path(model) if model else None, pause)
        books.verdicts.refresh()
