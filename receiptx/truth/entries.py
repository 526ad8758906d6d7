"""A `--truth` file as a list of bills with their truth, and what a person says about booking."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from receiptx.record import DATE_FIELDS, FIELDS, Truth
from receiptx.truth.columns import BILL_HEADINGS, INSTRUCTIONS, STATUSES, TO_PAY, rate_of
from receiptx.truth.keys import (
    ITEM_KEYS,
    JUDGED_KEYS,
    NAMING,
    key_of,
    normalise,
    own_values,
    read_value,
)
from receiptx.truth.objects import decode, json_values
from receiptx.truth.seals import is_changed, is_intact, is_typed, is_typed_over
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
_ASIDE = ("excluded", "duplicate", "ausgeschlossen", "duplikat", "doppelt", "privat", "private")
_PROBLEMS_SHOWN = 5


class EntryName(NamedTuple):
    """Which bill a row means. What it leaves open is empty, or 0."""

    source: str
    member: str
    part: int
    region: str
    sha256: str


@dataclass(eq=False)
class Entry:
    row: SheetRow
    name: EntryName
    truth: Truth = field(default_factory=dict)
    """Empty unless the row is ticked."""
    instructions: dict[str, str | bool] = field(default_factory=dict)
    is_typed: bool = False
    """It is a row of an export, and a person may have changed it."""
    of_a_copy: bool = False
    """Its row is that of a duplicate, and another row is for the same bytes."""
    remark: str = ""
    """What a person must be told about it."""

    @property
    def place(self) -> str:
        return self.row.place

    @property
    def is_sealed(self) -> bool:
        return bool(self.row.values.get("seal"))

    @property
    def is_copied(self) -> bool:
        """Tell a row that only repeats what its export was told by another file, or the books."""
        return self.is_sealed and not self.is_typed

    @property
    def unopened(self) -> bool:
        """Exported for a file that could not be opened, so it means no later file of that name."""
        return self.is_sealed and self.row.values.get("sha256", "") is None

    @property
    def speaks(self) -> bool:
        """Tell whether a person has said anything in it."""
        account = is_typed_over(self.row.cells, "account") is not False
        return bool(
            self.truth or self.instructions or account or (self.is_sealed and self.is_typed)
        )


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
    """Return the bills that the rows name. Several rows for one bill become one entry."""
    ticks_count = any("checked" in row.values for row in rows)
    month_first = _month_first(rows)
    by_bytes: dict[object, list[Entry]] = defaultdict(list)
    unfinished: dict[EntryName, str] = {}
    hashes = {_place(row): row.values.get("sha256") for row in rows if row.values.get("seal")}
    problems = []
    for row in rows:
        try:
            ticked = not ticks_count or is_ticked(row)
            entry = _entry(row, ticked, month_first)
        except UnreadableError as error:
            problems.append(f"{row.place}: {error}")
            continue
        if _is_item(row) and not ticked:
            unfinished[entry.name] = row.place
        if entry.name.source or entry.name.sha256:
            by_bytes[_bytes_meant(entry, hashes)].append(entry)
        elif ticked or entry.speaks:
            warn(f"{row.place} is left out: it has neither a source nor a sha256")
    entries: dict[EntryName, Entry] = {}
    for namesakes in by_bytes.values():
        for entry in namesakes:
            try:
                if len(namesakes) > 1 and not _is_item(entry.row):
                    _compare(entry, namesakes)
                entries[entry.name] = _merged(entries.get(entry.name, entry), entry)
            except UnreadableError as error:
                problems.append(f"{entry.place}: {error}")
    refuse(problems)
    for name, entry in entries.items():
        if name in unfinished and entry.truth:
            entry.truth = {}
            warn(f"{name.source} is left out: its item in {unfinished[name]} is not ticked")
    return list(entries.values())


def refuse(problems: list[str]) -> None:
    """Raise with the first few problems, if there are any."""
    if len(problems) > _PROBLEMS_SHOWN:
        problems = [*problems[:_PROBLEMS_SHOWN], f"{len(problems) - _PROBLEMS_SHOWN} more"]
    if problems:
        raise UnreadableError(". ".join(problems))


def name_of(row: SheetRow) -> EntryName:
    cells = (row.values.get(key) for key in ("source", "member", "pageregion", "sha256"))
    source, member, region, sha256 = ("" if cell is None else text_of(cell) for cell in cells)
    part = read_value("part", row.values.get("part"), digits_of)
    return EntryName(source, member, int(part or 0), region, sha256.lower())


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
    entry = Entry(row, name_of(row))
    for key in INSTRUCTIONS:
        cell = row.values.get(key)
        said = _answer(row, key, "yes nor no") if key == "book" else instruction_of(key, cell)
        if said is not None:
            entry.instructions[key] = said
    if ticked and (entry.name.source or entry.name.sha256):
        entry.truth = _truth(row, month_first)
        if not entry.truth and "checked" in row.values:
            entry.remark = f"{row.place}: a tick needs a value to confirm, such as grossamount"
    entry.is_typed = ("seal" in row.values or "status" in row.values) and is_typed(row.cells)
    if entry.is_typed and entry.is_sealed and (column := _typed_verdict(row)):
        cell = row.values[column]
        entry.remark = f"{row.place}: {column}: {shown(cell)} has no effect; use checked and book"
        if "book" not in entry.instructions and (column != "status" or key_of(cell) in _ASIDE):
            entry.instructions["book"] = False
            entry.remark = f"{row.place}: {column}: {shown(cell)} is taken as a no under book"
    return entry


def _typed_verdict(row: SheetRow) -> str | None:
    """Return "status" or "duplicate" if a person has written into that column."""
    cells, status = row.cells, row.values.get("status")
    is_explained = bool(cells.get("reasons", True))
    if cells.get("duplicate") and status in ("accept", "checked") and not is_explained:
        return "duplicate"
    if status in (None, "kept") or (status in ("accept", "checked") and is_ticked(row)):
        return None
    if status not in STATUSES or (status in _ASIDE and not is_explained):
        return "status"
    others = ({**cells, "status": other} for other in STATUSES if other != status)
    was_other = any(is_intact(one) or is_intact(one | {"checked": None}) for one in others)
    return "status" if was_other else None


def instruction_of(key: str, cell: object) -> str | None:
    readers = {"tip": amount_of, "euroamount": amount_of, "paidby": text_of}
    return read_value(key, cell, readers.get(key, digits_of))


def _truth(row: SheetRow, month_first: bool | None) -> Truth:
    if row.flaw:
        raise UnreadableError(row.flaw)
    values = dict(row.values)
    if _is_item(row):
        item = {key: values[key] for key in ITEM_KEYS if values.get(key) is not None}
        values["items"] = [item] if item else []
    if "taxes" not in values and any(map(rate_of, values)):
        values["taxes"] = _taxes(row)
    if not any(key in values for key in (*JUDGED_KEYS, *INSTRUCTIONS, "account", "taxes", "kind")):
        raise UnreadableError("it holds no known field, such as grossamount")
    truth = normalise(values, month_first)
    if "seal" in values and truth.get("payment") in ("debit", "paid"):  # The export hid these.
        return {key: value for key, value in truth.items() if value or key not in TO_PAY}
    return truth


def _taxes(row: SheetRow) -> list[dict[str, object]]:
    """Gather the columns such as net_19 and tax_19 into a row for each rate."""
    taxes: dict[str, dict[str, object]] = {}
    for column, cell in row.values.items():
        if (rated := rate_of(column)) and (amount := read_value(column, cell, amount_of)):
            part, rate = rated
            taxes.setdefault(rate, {"rate": rate, "net": None, "tax": None})[part] = amount
    return list(taxes.values())


def _place(row: SheetRow) -> str:
    return str([row.values.get(key) for key in ("source", "member", "part")])


def _bytes_meant(entry: Entry, hashes: dict[str, object]) -> object:
    """Group a row with the exported row that it may be a copy of, though its hash was deleted."""
    name = entry.name
    sha256 = name.sha256 or (None if entry.is_sealed else hashes.get(_place(entry.row)))
    return (str(sha256), name.part) if sha256 else name


def _compare(entry: Entry, namesakes: list[Entry]) -> None:
    """Tell the row of a file that was read twice from a row that a person has copied."""
    cells = entry.row.values
    originals = [one for one in namesakes if not one.row.values.get("duplicate")]
    # Both readings of a file can be duplicates of a third document.
    entry.of_a_copy = bool(cells.get("duplicate")) and entry is not (originals or namesakes)[0]
    if entry.of_a_copy or "status" not in cells:
        return
    first = (originals or namesakes)[0]
    statuses = cells["status"], first.row.values.get("status")
    if "kept" in statuses or ("error" in statuses and entry.name[:2] != first.name[:2]):
        return
    for key in FIELDS:
        if is_changed(key, cells.get(key), first.row.values.get(key)):
            raise UnreadableError(
                f"it names the same bill as {first.place}, with another {key}. A copied row is "
                "no new bill: delete it, and add that bill's own document or cut the scan"
            )


def _merged(first: Entry, later: Entry) -> Entry:
    """Merge two rows of one bill."""
    if later is first:
        return first
    for copy, other in ((first, later), (later, first)):
        if copy.of_a_copy > other.of_a_copy and copy.instructions.get("book") is False:
            del copy.instructions["book"]
            if "book" not in other.instructions:
                first.remark += (
                    f"the no in {copy.place} is for the second reading of {copy.name.source}, "
                    f"which is not booked anyway; to leave the bill out, put it in {other.place}"
                )
    for key, said in later.instructions.items():
        if first.instructions.setdefault(key, said) != said:
            raise UnreadableError(f"{first.place} gives the same document another {key}")
    if (bool(later.truth), later.is_typed) > (bool(first.truth), first.is_typed):
        first.row, first.is_typed = later.row, later.is_typed
    first.of_a_copy &= later.of_a_copy
    for key, value in later.truth.items():
        if _is_item(later.row) and key == "items":
            first.truth[key] = (first.truth.get(key) or []) + value
        elif first.truth.setdefault(key, value) != value:
            raise UnreadableError(f"{first.place} gives the same document another {key}")
    return first
