"""How people have booked each seller. `learning` writes it, and the verdicts read it."""

from collections.abc import Iterable
from contextlib import suppress

import msgspec

from receiptx.books.decisions import Changes
from receiptx.books.store import Store
from receiptx.record import Record, value_of
from receiptx.values.compare import accepted_values
from receiptx.values.firm import Creditor, Firm, compact
from receiptx.values.names import name_key

TERMS = ("account", "expense", "taxkey")
LEARNED = "learned"
"""A key of `Changes` that the program sets."""


class Seller(msgspec.Struct):
    name: str
    ibans: list[str]
    vatid: str | None
    """Set where e-invoices state another name, and so are known by this."""
    terms: list[tuple[int, str, str]]
    """Each change of one of TERMS, in order: its decision, its key and its value."""

    def creditor(self, as_of: float = float("inf")) -> Creditor:
        """Return it as it stood at a decision. What was still open then is filled from later."""
        terms = {key: value for _, key, value in reversed(self.terms)}
        terms |= {key: value for decision, key, value in self.terms if decision <= as_of}
        account, expense, taxkey = map(terms.get, TERMS)
        vatids = (self.vatid,) if self.vatid else ()
        return Creditor(self.name, account, expense, taxkey, vatids, tuple(self.ibans))


def sellers_of(store: Store, record: Record, said: Changes, firm: Firm) -> list[Seller]:
    """Return the confirmed sellers that a bill may be from, the latest last."""
    if not store.folder:  # The books that listed the record have told it.
        with suppress(msgspec.ValidationError):
            return msgspec.convert(said.get(LEARNED, []), list[Seller])
        return []
    name, vatid, iban = (value_of(record, one) for one in ("creditorname", "vatid", "iban"))
    names = accepted_values(said, "creditorname") or [name]
    listed = firm.recognise(names[0], vatid, iban) if firm.creditors else None
    keys = {name_key(one) for one in (*names, listed and listed.name) if one}
    query = f"""
        SELECT facts FROM sellers WHERE spelling IN ({", ".join("?" * len(keys))}) OR vatid = ?
        ORDER BY decision
    """
    return list(map(seller_in, store.column(query, *keys, compact(vatid or ""))))


def told(creditors: Iterable[Creditor], said: Changes) -> Changes:
    """Return what other books need to book a listed bill in the same way."""
    untyped = [key for key in TERMS if key not in said]
    sellers = [
        Seller(one.name, [], next(iter(one.vatids), None), terms)
        for one in creditors
        if (terms := [(0, key, value) for key in untyped if (value := getattr(one, key))])
    ]
    return {LEARNED: msgspec.to_builtins(sellers)} if sellers else {}


def seller_in(facts: bytes) -> Seller:
    return msgspec.json.decode(facts, type=Seller)
