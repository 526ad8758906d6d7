"""Bring what the books know up to date. Where there is nothing to do, no model is loaded."""

from collections.abc import Callable
from pathlib import Path

from receiptx.books.ledger import Books
from receiptx.learning.marking import mark_outdated

_UNLEARNED = """
    SELECT bill, last FROM (
        SELECT bill, max(decisions.id) * (retired IS NULL) AS last
        FROM decisions JOIN bills ON bills.id = bill GROUP BY bill
    ) LEFT JOIN lessons INDEXED BY lessons_by_bill USING (bill) WHERE decision IS NOT last
"""
_AT_ONCE = 100
"""Other runs wait while so many bills are learned."""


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


def predict_again(
    books: Books, model: str | Path | None = None, pause: Callable[[], object] = lambda: None
) -> None:
    """Predict the marked bills again. `pause` is called before each, and may wait."""
    if books.store.value("SELECT 1 FROM outdated LIMIT 1"):
        from receiptx.learning.waiting import predict_outdated

        predict_outdated(books, Path(model) if model else None, pause)
        books.verdicts.refresh()
