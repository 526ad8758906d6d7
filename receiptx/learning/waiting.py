"""Judge and predict a seller's bills again, unless the tax adviser has them."""

from functools import cache, lru_cache
from pathlib import Path

from receiptx.books import entering
from receiptx.books.choosing import Choice
from receiptx.books.ledger import Books
from receiptx.books.searching import searchable
from receiptx.books.store import Store
from receiptx.books.verdicts import NOT_HANDED
from receiptx.learning.sellers import News, confirmed_in
from receiptx.predictor import Predictor
from receiptx.record import failed
from receiptx.scorers.model import embedded_model, load_model

_OPEN = f"SELECT id, status, creditor FROM {Choice.TABLES} WHERE status NOT NULL AND {NOT_HANDED}"
_LAST_DECISION = "SELECT max(decision) FROM lessons"
_IS_RETIRED = "SELECT retired FROM bills WHERE id = ?"
_SOME = 0.3
"""A bill whose text has this share of a seller's marks may be that seller's."""


def mark_outdated(store: Store, news: News) -> None:
    marks = [{searchable([text]): own[text] for text in own} for own in news.marks]
    for bill, status, creditor in store.rows(_OPEN):
        name = creditor.partition(" ")[0]
        if name in news.rebooked:
            entering.touch(store, bill)
        if name in news.doubted or (
            status == "review" and (name in news.names or _has_marks(store, bill, marks))
        ):
            store.run("REPLACE INTO outdated VALUES (?)", bill)


def _has_marks(store: Store, bill: int, sellers: list[dict[str, int]]) -> bool:
    text = (store.value("SELECT text FROM texts WHERE bill = ?", bill) or "").replace(" ", "")
    return any(
        sum(own[mark] for mark in own if mark in text) > _SOME * sum(own.values())
        for own in sellers
    )


def predict_outdated(books: Books, folder: Path | None) -> None:
    """Predict the marked bills with all that is known now. A stopped run leaves the rest marked."""
    store, model = books.store, cache(lambda: load_model(folder) if folder else embedded_model())

    @lru_cache(maxsize=1)
    def predictor(last_decision: int) -> Predictor:
        return Predictor(model(), firm=books.config.firm, confirmed=confirmed_in(store))

    while bill := store.value("SELECT min(bill) FROM outdated"):
        record, known = entering.record_of(store, bill) or {}, store.value(_LAST_DECISION)
        is_ours = "trained_on" in record and not failed(record)  # Another tool's values stay.
        is_open = is_ours and not entering.is_settled(store, bill)
        new = predictor(known).again(record) if is_open else None
        with store.transaction():
            if store.value(_LAST_DECISION) == known:  # Or else there is more to know by now.
                store.run("DELETE FROM outdated WHERE bill = ?", bill)
            if new and not failed(new) and not store.value(_IS_RETIRED, bill):
                books.replace_record(bill, new)
