"""`list`: a bill as a record, which holds all that other books need to take it over."""

from typing import Any, cast

from receiptx.books.booking import Booking
from receiptx.books.corrections import LINK, Changes
from receiptx.reasons import recall
from receiptx.record import Field, Record, value_of
from receiptx.truth.listed import as_read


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
    decided = booking.decided | ({LINK: [*booking.link[:3]]} if booking.link else {})
    now["listed"] = {
        "id": booking.id,
        "duplicate": booking.duplicate,
        "handover": booking.handover and list(booking.handover),
        "decided": decided,
        "read": read,
    }
    merged = {**record, **now}
    return cast(Record, {k: v for k, v in merged.items() if v is not None or k not in now})


def unlisted(record: Record) -> tuple[Record, Changes]:
    """Return a record as it was read, and what was decided about it in the books that listed it."""
    decided = record.get("listed", {}).get("decided")
    if not isinstance(decided, dict):
        return record, {}
    # Another bill's id means nothing here. The link says the same.
    return as_read(record), {k: v for k, v in decided.items() if k != "duplicate" or v is False}


def _field(booking: Booking, name: str, value: str | None) -> Field:
    read = booking.record.get("fields", {}).get(name)
    if read and not booking.corrects(name):  # The list of creditors has respelled it.
        return read | {"value": value}
    return Field(value=value, confidence=1.0, origin="person")
