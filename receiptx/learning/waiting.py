"""Judge and predict a seller's bills again, unless the tax adviser has them."""

from receiptx.books import entering
from receiptx.books.ledger import Books
from receiptx.books.searching import searchable
from receiptx.books.store import Store
from receiptx.learning.sellers import News, confirmed_in
from receiptx.predictor import Predictor
from receiptx.record import failed
from receiptx.scorers.model import embedded_model

_NOT_HANDED = "NOT EXISTS (SELECT 1 FROM handed WHERE handed.bill = verdicts.bill)"
_LAST_DECISION = "SELECT max(decision) FROM lessons"
_IS_RETIRED = "SELECT retired FROM bills WHERE id = ?"
_SOME = 0.3
"""A bill whose text has this share of a seller's marks may be that seller's."""


def mark_outdated(store: Store, news: News) -> None:
    query = f"SELECT bill, status, creditor FROM verdicts WHERE status NOT NULL AND {_NOT_HANDED}"
    marks = [{searchable([text]): own[text] for text in own} for own in news.marks]
    for bill, status, creditor in store.rows(query):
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


def predict_outdated(books: Books) -> None:
    """Predict the marked bills with all that is known now. A stopped run leaves the rest marked."""
    store, predictor, state = books.store, None, None
    while bill := store.value("SELECT min(bill) FROM outdated"):
        record, now = entering.record_of(store, bill) or {}, store.value(_LAST_DECISION)
        is_ours = "trained_on" in record and not failed(record)  # Another tool's values stay.
        new = None
        if is_ours and not entering.is_settled(store, bill):
            if predictor is None or state != now:
                known = confirmed_in(store)
                predictor, state = (
                    Predictor(embedded_model(), firm=books.config.firm, confirmed=known),
                    now,
                )
            new = predictor.again(record)
        with store.transaction():
            if store.value(_LAST_DECISION) == now:  # Or else there may be more to know.
                store.run("DELETE FROM outdated WHERE bill = ?", bill)
            if new and not failed(new) and not store.value(_IS_RETIRED, bill):
                books.replace_record(bill, new)
