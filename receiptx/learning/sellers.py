"""Keep each seller's knowledge in step with the decisions on its bills."""

from dataclasses import replace

import msgspec

from receiptx.books.booking import Booking
from receiptx.books.ledger import Books
from receiptx.books.sellers import Seller, seller_in
from receiptx.books.store import Store
from receiptx.learning.lessons import Taught, taught_by
from receiptx.learning.marking import News
from receiptx.predictor import Confirmed
from receiptx.record import value_of
from receiptx.scorers.memory import Remembered
from receiptx.training.remembering import Lesson, remembered
from receiptx.values.compare import fold
from receiptx.values.names import name_key

_MOST_LESSONS = 24
"""Only so many of a seller's latest bills tell how it prints."""
_RECENCY = 3.0
"""A confirmation outweighs all earlier ones that it contradicts."""


def teaches(booking: Booking, books: Books) -> bool:
    name = booking.values["creditorname"]
    is_others = bool(name and fold(name)) and not books.config.firm.is_own_name(name)
    return booking.correction.is_checked and booking.is_bill and is_others


def take_lessons(books: Books, states: list[tuple[int, int]]) -> News:
    """Store what bills teach now. Each comes with its last decision, or 0 if it is gone."""
    store, news, sellers = books.store, News(), set[str]()
    for bill, decision in states:
        booking = books.verdicts.booking(bill)
        taught = taught_by(books, booking) if decision and teaches(booking, books) else None
        new = _row(taught)
        query = "SELECT seller, facts, lesson FROM lessons WHERE bill = ?"
        [old] = store.rows(query, bill) or [_row(None)]
        read_as = name_key(value_of(booking.record, "creditorname") or "")
        store.run("REPLACE INTO lessons VALUES (?, ?, ?, ?, ?, ?)", bill, decision, read_as, *new)
        sellers.update(filter(None, (old[0], new[0])))
        if new == old:
            continue
        names = {read_as, *(name_key(seller_in(row[1]).name) for row in (old, new) if row[1])}
        news.names |= names
        if old[0] or (taught and taught.corrected):
            news.doubted |= names
        news.marks += [taught.marks] if taught else []
    for seller in sellers:
        news.rebooked |= _sum_up(store, seller)
    return news


def _row(taught: Taught | None) -> tuple[str | None, bytes | None, bytes | None]:
    if not taught:
        return None, None, None
    lesson = msgspec.json.encode((taught.lesson, taught.corrected)) if taught.lesson else None
    return fold(taught.seller.name), msgspec.json.encode(taught.seller), lesson


def _sum_up(store: Store, key: str) -> set[str]:
    """Make a seller's row from its lessons. Return its name if its bills are booked otherwise."""
    before = store.value("SELECT facts FROM sellers WHERE seller = ?", key)
    query = "SELECT facts FROM lessons WHERE seller = ? ORDER BY decision"
    facts = None
    if each := list(map(seller_in, store.column(query, key))):
        facts = msgspec.json.encode(seller := _together(each))
        last = store.value("SELECT max(decision) FROM lessons WHERE seller = ?", key)
        row = key, name_key(seller.name), seller.vatid, last, facts, _memory_of(store, key)
        store.run("REPLACE INTO sellers VALUES (?, ?, ?, ?, ?, ?)", *row)
    else:
        store.run("DELETE FROM sellers WHERE seller = ?", key)
    return set() if facts == before else {name_key(seller_in(facts or before).name)}


def _together(each: list[Seller]) -> Seller:
    terms, last = [], dict[str, str]()
    for decision, key, value in sorted(term for one in each for term in one.terms):
        terms += [(decision, key, value)] * (last.get(key) != value)
        last[key] = value
    vatid = next((one.vatid for one in reversed(each) if one.vatid), None)
    return Seller(each[-1].name, sorted({iban for one in each for iban in one.ibans}), vatid, terms)


def _memory_of(store: Store, key: str) -> bytes | None:
    query = "SELECT lesson FROM lessons WHERE seller = ? AND lesson NOT NULL ORDER BY decision DESC"
    latest = store.column(f"{query} LIMIT {_MOST_LESSONS}", key)
    pairs = [msgspec.json.decode(one, type=tuple[Lesson, list[str]]) for one in reversed(latest)]
    if not pairs:
        return None
    creditor = remembered([lesson for lesson, _ in pairs], recency=_RECENCY)
    corrected = sorted({field for _, fields in pairs for field in fields})
    return msgspec.json.encode(replace(creditor, corrected=corrected))


def confirmed_in(store: Store) -> Confirmed:
    """Return all that the books know of their sellers, for predicting."""
    rows = store.rows("SELECT facts, memory FROM sellers ORDER BY decision")
    return Confirmed(
        [seller_in(facts).creditor() for facts, _ in rows],
        [msgspec.json.decode(memory, type=Remembered) for _, memory in rows if memory],
    )
