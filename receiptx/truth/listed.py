"""A record that `list` wrote, turned back into what was read."""

from typing import Any

from receiptx.record import Record
from receiptx.record.validation import checked


def as_read(record: Record) -> Record:
    """Put the model's values and verdict back in place of a person's. The truth stays."""
    read = record.get("listed", {}).get("read")
    if not isinstance(read, dict):
        return record
    restored: dict[str, Any] = {**record, **read, "listed": None}
    if isinstance(fields := read.get("fields"), dict):
        merged = record.get("fields", {}) | fields
        restored["fields"] = {name: field for name, field in merged.items() if field is not None}
    gone = {"listed", *(key for key, value in read.items() if value is None)}
    return checked({key: value for key, value in restored.items() if key not in gone})


def unlisted(record: Record) -> tuple[Record, dict[str, Any]]:
    """Return a record as it was read, and what was decided about it in the books that listed it."""
    decided = record.get("listed", {}).get("decided")
    if not isinstance(decided, dict):
        return record, {}
    # Another bill's id means nothing here. The link says the same.
    return as_read(record), {k: v for k, v in decided.items() if k != "duplicate" or v is False}
