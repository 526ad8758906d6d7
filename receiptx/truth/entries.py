"""A `--truth` file as a list of bills with their truth, and what a person says about booking."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from receiptx.record import DATE_FIELDS, FIELDS, Truth
from receiptx.truth.columns import BILL_HEADINGS, INSTRUCTIONS, NAMING, rate_of
from receiptx.truth.keys import ITEM_KEYS, JUDGED_KEYS, key_of, normalise, own_values, read_value
from receiptx.truth.objects import decode, json_values
from receiptx.truth.seals import is_typed
from receiptx.truth.sheets import SheetRow, Warn, is_workbook, sheet_rows
from receiptx.truth.typed import (
    UnreadableError,
    amount_of,
    digits_of,
    shown,
    shows_month_first,
    text_of,
)

_TICKS = {"x", "1", "true", "wahr", "yes", "y", "ja", "j", "ok", "checked", *"×✓✔☑☒✅"}
_NOES = {"0", "false", "falsch", "no", "n", "nein"}
_BLANKS = {"", "none", "-", "☐"}
_JSON = re.compile(r'\A\s*(\[\s*)?([{\]]|\Z)|\n\{"')
_PROBLEMS_SHOWN = 5


class EntryName(NamedTuple):
    """Which bill a row means. What it leaves open is empty, or 0."""

    source: str
    member: str
    part: int
    sha256: str


@dataclass(eq=False)
class Entry:
    place: str
    name: EntryName
    truth: Truth = field(default_factory=dict)
    """Empty unless the row is ticked."""
    instructions: dict[str, str | bool] = field(default_factory=dict)
    unticked: dict[str, object] = field(default_factory=dict)
    """The five fields' cells of an exported row that was changed and not ticked."""
    unopened: bool = False
    """Exported for a file that could not be opened, so it means no later file of that name."""


def read_entries(data: bytes, warn: Warn, own_key: str | None = None) -> list[Entry]:
    """Return the bills of a truth file, or raise with the rows that cannot be read."""
    rows = list(read_rows(data, warn, own_key))
    entries = entries_of(rows, warn)
    if own_key:
        cells = {row.place: row.values.get(own_key) for row in rows}
        for entry in entries:
            entry.truth |= own_values({own_key: cells[entry.place]}) if entry.truth else {}
    if any(entry.truth for entry in entries):
        return entries
    if any("checked" in row.values for row in rows):
        raise UnreadableError("no document is ticked; put an x in the column 'checked'")
    raise UnreadableError("it holds no document with values, and a source or a sha256")


def read_rows(data: bytes, warn: Warn, own_key: str | None = None) -> Iterator[SheetRow]:
    if not is_workbook(data) and _JSON.search((text := decode(data))[:4096]):
        return _json_rows(text)

    def column_of(heading: str) -> str | None:
        return BILL_HEADINGS.column_of(heading) or (own_key if key_of(heading) == own_key else None)

    return sheet_rows(data, replace(BILL_HEADINGS, column_of=column_of), warn)


def entries_of(rows: list[SheetRow], warn: Warn) -> list[Entry]:
    """Return the bills about which the rows say something."""
    ticks_count = any("checked" in row.values for row in rows)
    month_first = _month_first(rows)
    entries: dict[EntryName, Entry] = {}
    unfinished: dict[EntryName, str] = {}
    kept: set[EntryName] = set()
    problems = []
    for row in rows:
        try:
            ticked = not ticks_count or is_ticked(row)
            entry = _entry(row, ticked, month_first)
            if _is_item(row) and not ticked:
                unfinished[entry.name] = row.place
            if not _is_item(row) and entry.instructions.get("book") is not False:
                kept.add(entry.name)
            if not (ticked or entry.instructions or entry.unticked):
                continue
            if entry.name.source or entry.name.sha256:
                _add(entries.setdefault(entry.name, entry), entry, _is_item(row))
            else:
                warn(f"{row.place} is left out: it has neither a source nor a sha256")
        except UnreadableError as error:
            problems.append(f"{row.place}: {error}")
    refuse(problems)
    for name, entry in entries.items():
        if name in unfinished and entry.truth:
            entry.truth = {}
            warn(f"{name.source} is left out: its item in {unfinished[name]} is not ticked")
        # A file that was read twice has two rows, and a "no" in one of them means the copy.
        if name in kept and entry.instructions.get("book") is False:
            del entry.instructions["book"]
    return list(entries.values())


def refuse(problems: list[str]) -> None:
    """Raise with the first few problems, if there are any."""
    if problems:
        more = len(problems) - _PROBLEMS_SHOWN
        raise UnreadableError(". ".join(problems[:_PROBLEMS_SHOWN] + [f"{more} more"] * (more > 0)))


def name_of(row: SheetRow) -> EntryName:
    cells = (row.values.get(key) for key in ("source", "member", "sha256"))
    source, member, sha256 = ("" if cell is None else text_of(cell) for cell in cells)
    part = read_value("part", row.values.get("part"), digits_of)
    return EntryName(source, member, int(part or 0), sha256.lower())


def is_ticked(row: SheetRow) -> bool:
    return bool(_answer(row, "checked", "a tick (x)"))


def _month_first(rows: Iterable[SheetRow]) -> bool | None:
    orders = {shows_month_first(row.values.get(key)) for row in rows for key in DATE_FIELDS}
    orders.discard(None)
    return orders.pop() if len(orders) == 1 else None


def _json_rows(text: str) -> Iterator[SheetRow]:
    for line, value in json_values(text):
        several = isinstance(value, list)
        for number, each in enumerate(value if isinstance(value, list) else [value], 1):
            place = f"entry {number}" if several else f"line {line}"
            if not isinstance(each, dict):
                raise UnreadableError(f"{place}: {shown(each)} is not an object")
            if isinstance(each.get("truth"), dict):  # a record, whose other keys are predictions
                each = {key: each.get(key) for key in NAMING} | each["truth"]
            elif "fields" in each:
                raise UnreadableError(f"{place} holds the output of predict, which is no truth")
            yield SheetRow(place, {key: v for key, v in each.items() if key not in ITEM_KEYS})


def _answer(row: SheetRow, column: str, expected: str) -> bool | None:
    value = row.values.get(column)
    text = str(value).strip().casefold().removesuffix("\N{VARIATION SELECTOR-16}")
    if text not in _TICKS | _NOES | _BLANKS:
        raise UnreadableError(f"{column}: {shown(value)} is neither {expected} nor empty")
    return None if text in _BLANKS else text in _TICKS


def _is_item(row: SheetRow) -> bool:
    """Tell a row of `export --items` from a document's row with a description."""
    return "amount" in row.values and "grossamount" not in row.values


def _entry(row: SheetRow, ticked: bool, month_first: bool | None) -> Entry:
    entry = Entry(row.place, name_of(row))
    entry.unopened = bool(row.values.get("seal")) and row.values.get("sha256", "") is None
    for key in INSTRUCTIONS:
        read = amount_of if key in ("tip", "euroamount") else digits_of
        cell = row.values.get(key)
        said = _answer(row, key, "yes nor no") if key == "book" else read_value(key, cell, read)
        if said is not None:
            entry.instructions[key] = said
    if ticked and (entry.name.source or entry.name.sha256):
        entry.truth = _truth(row, month_first)
    elif "seal" in row.values and is_typed(row.values | row.others):
        entry.unticked = {key: row.values[key] for key in FIELDS if key in row.values}
    return entry


def _truth(row: SheetRow, month_first: bool | None) -> Truth:
    if row.flaw:
        raise UnreadableError(row.flaw)
    values = dict(row.values)
    if _is_item(row):
        item = {key: values[key] for key in ITEM_KEYS if values.get(key) is not None}
        values["items"] = [item] if item else []
    if "taxes" not in values and any(map(rate_of, values)):
        values["taxes"] = _taxes(row)
    if not any(key in values for key in (*JUDGED_KEYS, *INSTRUCTIONS, "taxes", "kind")):
        raise UnreadableError("it holds no known field, such as grossamount")
    return normalise(values, month_first)


def _taxes(row: SheetRow) -> list[dict[str, object]]:
    """Gather the columns such as net_19 and tax_19 into a row for each rate."""
    taxes: dict[str, dict[str, object]] = {}
    for column, cell in row.values.items():
        if (rated := rate_of(column)) and (amount := read_value(column, cell, amount_of)):
            part, rate = rated
            taxes.setdefault(rate, {"rate": rate, "net": None, "tax": None})[part] = amount
    return list(taxes.values())


def _add(first: Entry, later: Entry, is_item: bool) -> None:
    """Merge a further row of a bill into its first."""
    if later is first:
        return
    first.instructions = later.instructions | first.instructions
    for key, value in later.truth.items():
        if is_item and key == "items":
            first.truth[key] = first.truth.get(key) or []
            first.truth[key] += value
        elif first.truth.setdefault(key, value) != value:
            raise UnreadableError(f"{first.place} gives the same document another {key}")
