"""A `--truth` file as a list of documents with their truth."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from receiptx.record import DATE_FIELDS, Truth
from receiptx.truth.keys import ITEM_KEYS, JUDGED_KEYS, normalise
from receiptx.truth.objects import decode, json_values
from receiptx.truth.sheets import Row, Warn, csv_rows, xlsx_rows
from receiptx.truth.typed import UnreadableError, shown, shows_month_first, text_of

_TICKS = {"x", "1", "true", "wahr", "yes", "y", "ja", "j", "ok", "checked", *"×✓✔☑☒✅"}
_CROSSES = {"", "0", "false", "falsch", "no", "n", "nein", "none", "-", "☐"}
_JSON = re.compile(r'\A\s*(\[\s*)?([{\]]|\Z)|\n\{"')
_PROBLEMS_SHOWN = 5


@dataclass(frozen=True, eq=False)
class Entry:
    place: str
    source: str
    sha256: str
    truth: Truth


def read_entries(data: bytes, warn: Warn) -> list[Entry]:
    """Return the documents of a truth file, or raise with the rows that cannot be read."""
    rows = list(_rows(data, warn))
    ticks_count = any("checked" in row.values for row in rows)
    orders = {shows_month_first(row.values.get(key)) for row in rows for key in DATE_FIELDS}
    orders.discard(None)
    month_first = orders.pop() if len(orders) == 1 else None

    documents: dict[tuple[str, str], Entry] = {}
    unfinished: dict[tuple[str, str], str] = {}
    problems = []
    for row in rows:
        try:
            name = _name(row, "source"), _name(row, "sha256").lower()
            if ticks_count and not _ticked(row.values.get("checked")):
                if _is_item(row):
                    unfinished[name] = row.place
            elif any(name):
                entry = Entry(row.place, *name, _truth(row, month_first))
                _add(documents.setdefault(name, entry), entry, _is_item(row))
            else:
                warn(f"{row.place} is left out: it has neither a source nor a sha256")
        except UnreadableError as error:
            problems.append(f"{row.place}: {error}")
    if problems:
        more = len(problems) - _PROBLEMS_SHOWN
        raise UnreadableError(". ".join(problems[:_PROBLEMS_SHOWN] + [f"{more} more"] * (more > 0)))
    for name, place in unfinished.items():
        if documents.pop(name, None):
            warn(f"{name[0]} is left out: its item in {place} is not ticked")
    if not documents and ticks_count:
        raise UnreadableError("no document is ticked; put an x in the column 'checked'")
    if not documents:
        raise UnreadableError("it holds no document with a source or a sha256")
    return list(documents.values())


def _rows(data: bytes, warn: Warn) -> Iterator[Row]:
    if data.startswith(b"PK\x03\x04"):
        return xlsx_rows(data, warn)
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise UnreadableError("an xls or password-protected workbook; save it as plain xlsx")
    text = decode(data)
    return _json_rows(text) if _JSON.search(text[:4096]) else csv_rows(text, warn)


def _json_rows(text: str) -> Iterator[Row]:
    for line, value in json_values(text):
        several = isinstance(value, list)
        for number, each in enumerate(value if isinstance(value, list) else [value], 1):
            place = f"entry {number}" if several else f"line {line}"
            if not isinstance(each, dict):
                raise UnreadableError(f"{place}: {shown(each)} is not an object")
            if isinstance(each.get("truth"), dict):  # a record, whose other keys are predictions
                each = {key: each.get(key) for key in ("source", "sha256")} | each["truth"]
            elif "fields" in each:
                raise UnreadableError(f"{place} holds the output of predict, which is no truth")
            yield Row(place, {key: v for key, v in each.items() if key not in ITEM_KEYS})


def _name(row: Row, key: str) -> str:
    value = row.values.get(key)
    return "" if value is None else text_of(value)


def _ticked(value: object) -> bool:
    text = str(value).strip().casefold().removesuffix("\N{VARIATION SELECTOR-16}")
    if text not in _TICKS and text not in _CROSSES:
        raise UnreadableError(f"checked: {shown(value)} is neither a tick (x) nor empty")
    return text in _TICKS


def _is_item(row: Row) -> bool:
    """Tell a row of `export --items` from a document's row with a description."""
    return "amount" in row.values and "grossamount" not in row.values


def _truth(row: Row, month_first: bool | None) -> Truth:
    if row.flaw:
        raise UnreadableError(row.flaw)
    values = row.values
    if _is_item(row):
        item = {key: values[key] for key in ITEM_KEYS if values.get(key) is not None}
        values = {**values, "items": [item] if item else []}
    if not any(key in values for key in JUDGED_KEYS):
        raise UnreadableError("it holds no known field, such as grossamount")
    return normalise(values, month_first)


def _add(first: Entry, later: Entry, is_item: bool) -> None:
    """Merge a further row of a document into its first."""
    if later is first:
        return
    for key, value in later.truth.items():
        if is_item and key == "items":
            first.truth[key] = first.truth.get(key) or []
            first.truth[key] += value
        elif first.truth.setdefault(key, value) != value:
            raise UnreadableError(f"{first.place} gives the same document another {key}")
