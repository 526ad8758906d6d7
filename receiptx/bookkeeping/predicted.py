"""Predicting for the books."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from receiptx.books.ledger import Books
from receiptx.record import Record


def predicted(
    books: Books,
    records: Iterable[Record],
    model: str | Path | None = None,
    jobs: int | None = 1,
    separate: bool = True,
) -> Iterator[Record]:
    from receiptx.filters.predict import predict  # An idle run loads no model.
    from receiptx.learning.sellers import confirmed_in

    known = confirmed_in(books.store)
    return predict(
        records, model, config=books.config, jobs=jobs, separate=separate, confirmed=known
    )
