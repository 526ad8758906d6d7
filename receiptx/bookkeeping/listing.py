"""`list`: bills as records, which hold all that other books need to take them over."""

from collections.abc import Collection, Iterator
from typing import Any, cast

from receiptx.books.booking import Booking
from receiptx.books.choosing import Choice
from receiptx.books.decisions import LINK
from receiptx.books.ledger import Books
from receiptx.books.sheets.truth_files import PathName
from receiptx.books.store import DEFAULT_FOLDER
from receiptx.record import Field, Record, value_of
from receiptx.record.reasons import recall
from receiptx.truth.sheets import Warn


def list_bills(
    books: PathName = DEFAULT_FOLDER,
    *,
    month: str | None = None,
    status: str | Collection[str] = (),
    creditor: str | None = None,
    search: str | None = None,
    config: PathName | None = None,
    warn: Warn = lambda _: None,
) -> Iterator[Record]:
    """Yield a record for each bill, with a person's values and the status that follows.

    `month` is spelled "2026-11", and `creditor` is a part of a name, or an account. Each word of
    `search` must stand in a bill's values, its file's name or its text.
    """
    choice = Choice.of(month, status, creditor, search)

    def records() -> Iterator[Record]:
        with Books(books, config, warn=warn) as opened:
            yield from map(listed, opened.bills(choice))

    return records()


def listed(booking: Booking) -> Record:
    """Return a bill's record with a person's values, and with them as truth if it is checked."""
    record, said = booking.record, booking.correction
    fields = {
        name: _field(booking, name, value)
        for name, value in booking.values.items()
        if value != value_of(record, name)
    }
    now: dict[str, Any] = {key: said.truth[key] for key in ("kind", "items") if key in said.truth}
    if "taxes" in said.truth or booking.corrects("grossamount") or booking.corrects("netamount"):
        now["taxes"] = booking.tax_rows
    if booking.status != "error":
        now |= {"status": booking.status, "reasons": list(map(str, booking.reasons)), "error": None}
        now["objections"] = [recall(one).coded() for one in booking.reasons]
    if said.is_checked:
        now["truth"] = record.get("truth", {}) | said.truth
    read: dict[str, Any] = {key: record.get(key) for key in now if now[key] != record.get(key)}
    read.pop("truth", None)
    if fields:
        now["fields"] = record.get("fields", {}) | fields
        read["fields"] = (
            {name: record["fields"].get(name) for name in fields} if "fields" in record else None
        )
    decided = said.instructions | booking.decided  # The first also has those of its copies.
    if booking.link:
        decided[LINK] = [booking.link.status, booking.link.reason, booking.link.label]
    now["listed"] = {
        "id": booking.id,
        "duplicate": booking.duplicate,
        "handover": booking.handover and list(booking.handover),
        "decided": decided,
        "read": read,
    }
    merged = {**record, **now}
    return cast(Record, {k: v for k, v in merged.items() if v is not None or k not in now})


def _field(booking: Booking, name: str, value: str | None) -> Field:
    read = booking.record.get("fields", {}).get(name)
    if read and not booking.corrects(name):  # The list of creditors has respelled it.
        return read | {"value": value}
    return Field(value=value, confidence=1.0, origin="person")
