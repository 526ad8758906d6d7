"""Find the bills that a lesson bears on, and mark them to be judged and predicted again."""

from collections.abc import Collection
from dataclasses import dataclass, field

from receiptx.books import entering
from receiptx.books.choosing import Choice, searchable
from receiptx.books.ledger import Books
from receiptx.books.store import Store
from receiptx.books.verdicts import NOT_HANDED

_OPEN = f"SELECT id, status, creditor FROM {Choice.TABLES} WHERE status NOT NULL AND {NOT_HANDED}"
_MARK = """
    REPLACE INTO outdated SELECT id FROM bills WHERE id = ?1 AND check_version NOT NULL
    AND NOT EXISTS (SELECT 1 FROM decisions WHERE bill = ?1)
"""
"""The values that a person has seen stay, and so do those that another tool has read."""
_KNOWN_NAMES = "SELECT spelling FROM sellers UNION SELECT read_as FROM lessons WHERE seller > ''"
_SOME = 0.3
"""A bill whose text has this share of a seller's marks may be that seller's."""


@dataclass
class News:
    """Which bills a round of lessons bears on. A name is a `name_key`."""

    names: set[str] = field(default_factory=set)
    """Of the sellers of which anything new is known, and what they were read as."""
    rebooked: set[str] = field(default_factory=set)
    """Those with another account, key or IBAN."""
    doubted: set[str] = field(default_factory=set)
    """Those whose accepted bills may be wrong, since a person corrected or took something back."""
    marks: list[dict[str, int]] = field(default_factory=list)


def mark_outdated(store: Store, news: News) -> None:
    marks = [{searchable([text]): own[text] for text in own} for own in news.marks]
    for bill, status, creditor in store.rows(_OPEN):
        name = creditor.partition(" ")[0]
        if name in news.rebooked:
            entering.touch(store, bill)
        if name in news.doubted or (
            status == "review" and (name in news.names or _has_marks(store, bill, marks))
        ):
            store.run(_MARK, bill)


def _has_marks(store: Store, bill: int, sellers: list[dict[str, int]]) -> bool:
    text = (store.value("SELECT text FROM texts WHERE bill = ?", bill) or "").replace(" ", "")
    return any(
        sum(own[mark] for mark in own if mark in text) > _SOME * sum(own.values())
        for own in sellers
    )


def mark_known(books: Books, bills: Collection[int]) -> None:
    """Mark those bills of known sellers that were predicted elsewhere."""
    store = books.store
    if bills and (known := set(store.column(_KNOWN_NAMES))):
        with store.transaction():
            books.verdicts.refresh()
            for bill in bills:
                creditor = store.value("SELECT creditor FROM verdicts WHERE bill = ?", bill) or ""
                if creditor.partition(" ")[0] in known:
                    store.run(_MARK, bill)
