"""Predict the marked bills again, with what the books know now."""

from collections.abc import Callable
from functools import cache, lru_cache
from pathlib import Path

from receiptx.books.entering import is_settled, record_of, replace_record
from receiptx.books.ledger import Books
from receiptx.learning.sellers import confirmed_in
from receiptx.predictor import Predictor
from receiptx.record import failed
from receiptx.scorers.model import embedded_model, load_model

_LAST_DECISION = "SELECT max(decision) FROM lessons"
_IS_RETIRED = "SELECT retired FROM bills WHERE id = ?"


def predict_outdated(books: Books, folder: Path | None, pause: Callable[[], object]) -> None:
    """A run that is stopped leaves the rest marked."""
    store, model = books.store, cache(lambda: load_model(folder) if folder else embedded_model())

    @lru_cache(maxsize=1)
    def predictor(last_decision: int) -> Predictor:
        return Predictor(model(), firm=books.config.firm, confirmed=confirmed_in(store))

    while bill := store.value("SELECT min(bill) FROM outdated"):
        pause()
        known = store.value(_LAST_DECISION)
        new = predictor(known).again(record_of(store, bill) or {})
        with store.transaction():
            if store.value(_LAST_DECISION) == known:  # Or else there is more to know by now.
                store.run("DELETE FROM outdated WHERE bill = ?", bill)
            if not (failed(new) or store.value(_IS_RETIRED, bill) or is_settled(store, bill)):
                replace_record(store, bill, new)
