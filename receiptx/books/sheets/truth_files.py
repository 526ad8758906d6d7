"""`--truth`: what sheets and truth files say about the bills, as decisions in the books."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from receiptx.books.booking import booking_of, label_of
from receiptx.books.decisions import (
    SETTINGS,
    UNTAKEN,
    Changes,
    Correction,
    append,
    decisions_on,
    summed_up,
)
from receiptx.books.entering import record_of
from receiptx.books.sheets.typed_cells import emptied_in, typed_into
from receiptx.books.store import Store
from receiptx.record import Record
from receiptx.record.reasons import Reason
from receiptx.truth.entries import Entry, entries_of, read_rows
from receiptx.truth.joining import Join, names_of, of_part, origin_of
from receiptx.truth.keys import CHOICES
from receiptx.truth.recuts import parts_meant
from receiptx.truth.sheets import Warn, naming, reading
from receiptx.truth.typed import UnreadableError
from receiptx.values.compare import canonical
from receiptx.values.firm import Firm

PathName = str | os.PathLike[str]


def paths_of(truth: PathName | Iterable[PathName]) -> list[PathName]:
    return [truth] if isinstance(truth, str | os.PathLike) else list(truth)


def read_corrections(truth: PathName | Iterable[PathName], warn: Warn) -> list[Join]:
    """Read truth files. One in which nothing is checked yet is no error here."""
    joins = []
    for path in paths_of(truth):
        warn_of_file = naming(path, warn)
        with reading(path) as data:
            # What `export --truth sheet > sheet` leaves. Only a log of lines may begin empty.
            if not data and not os.fspath(path).endswith(".jsonl"):
                raise UnreadableError("the file is empty")
            entries = entries_of(list(read_rows(data, warn_of_file)), warn_of_file)
        joins.append(join := Join(entries, path, warn_of_file))
        if not join.entries:
            warn_of_file("no document is ticked, so it corrects nothing")
    return joins


@dataclass
class _Bill:
    id: int
    record: Record
    rows: dict[Join, list[Entry]] = field(default_factory=dict)
    """What each file has for it, its own rows before those of its copies."""
    is_in_doubt: bool = False
    """A row was meant for some pages of its document, and perhaps for these."""


class TruthFiles:
    """Truth files, of which the later wins, value by value."""

    def __init__(self, joins: Sequence[Join], store: Store, firm: Firm, warn: Warn) -> None:
        self._joins, self._store, self._firm, self._warn = joins, store, firm, warn
        self.decided: list[int] = []
        """The bills about which the files said something new."""
        self.rows: dict[Join | None, dict[int, list[Entry]]] = {join: {} for join in joins}
        """In each file, the rows that bear a bill's own name."""

    def take_in(self) -> None:
        for bills in self._documents():
            for join in self._joins:
                _join(bills, join)
                for bill in bills:
                    if own := [row for row in bill.rows[join] if _names(row, bill.record)]:
                        self.rows[join][bill.id] = own
            for bill in bills:
                if (any(bill.rows.values()) or bill.is_in_doubt) and self._decide(bill, bills):
                    self.decided.append(bill.id)
        for join in self._joins:
            join.report_unmatched()

    def _documents(self) -> Iterator[list[_Bill]]:
        query = """
            SELECT group_concat(id) FROM bills WHERE retired IS NULL
            GROUP BY coalesce(sha256, id) ORDER BY min(id)
        """
        for ids in self._store.column(query) if self._joins else ():
            numbers = sorted(map(int, ids.split(",")))
            yield [_Bill(number, record_of(self._store, number) or {}) for number in numbers]

    def _decide(self, bill: _Bill, document: list[_Bill]) -> bool:
        """Append only what the files did not say the last time, so that later decisions stand."""
        earlier = decisions_on(self._store, bill.id)
        # With another seal, a row has been exported anew, and all that it holds is news.
        rows = [(join, row) for join, found in bill.rows.items() for row in found]
        marks = (f"{join.path.name} {row.row.values.get('seal', '')}".strip() for join, row in rows)
        origin = " ".join(["--truth", *marks])
        before = summed_up(earlier)
        last = summed_up(one for one in earlier if one.origin == origin)
        said = self._said(bill, document, before, any(one.origin != origin for one in earlier))
        changes = {key: value for key, value in said.items() if (key, value) not in last.items()}
        dropped = [key for key in last if key not in said and before.get(key) == last[key]]
        undone = [key for key in dropped if _is_taken_back(key, [row for _, row in rows])]
        for join, row in rows if before and not last else ():
            if row.is_sealed and row.is_typed and _names(row, bill.record):
                emptied, staying = emptied_in(row, before.keys() - said.keys(), before)
                undone += emptied
                for key in staying:
                    stays = f"{key} is empty, and stays {_shown(before[key])} as in the books"
                    self._warn(f"{join.path}: {row.place}: {stays}")
        if changes.get("checked") and UNTAKEN in before.keys() - said.keys():
            undone.append(UNTAKEN)
        if not undone and changes.items() <= before.items():
            return False
        for key in _differences(before, changes):
            if (key, before[key]) not in last.items():
                self._warn(
                    f"{label_of(bill.record)}: {key} is now {_shown(changes[key])}, in place of "
                    f"the {_shown(before[key])} that was decided in the books"
                )
        append(self._store, bill.id, origin, changes, undone)
        return True

    def _said(
        self, bill: _Bill, document: list[_Bill], before: Changes, skip_copied: bool
    ) -> Changes:
        rows = [(join, row) for join, rows in bill.rows.items() for row in reversed(rows)]
        rows = [(join, row) for join, row in rows if not (skip_copied and row.is_copied)]
        rows.sort(key=lambda pair: not (pair[0].is_output and pair[1].is_copied))
        said: Changes = {}
        speakers: dict[str, tuple[Join, Entry]] = {}
        for join, row in rows:
            changes = self._changes(join, row, bill, document)
            for key in _differences(said, changes):
                self._report(bill, key, (*speakers[key], said[key]), (join, row, changes[key]))
            said |= changes
            speakers |= dict.fromkeys(changes, (join, row))
        untaken: list[list[str | None]] = []
        if bill.is_in_doubt and not said.get("checked"):
            untaken.append([Reason.OTHER_CUT.name, None])
        for join, row in rows:
            if row.is_typed or row.speaks:
                now = booking_of(bill.record, Correction.of(before | said), self._firm)
                as_read = booking_of(bill.record, Correction(), self._firm)
                changes, left = typed_into(row, join, now, as_read)
                said |= changes
                for reason, column in left:
                    untaken.append([reason.name, column])
                    self._warn(f"{join.path}: {row.place}: {reason(column)}")
        return said | ({UNTAKEN: untaken} if untaken else {})

    def _changes(self, join: Join, row: Entry, bill: _Bill, document: list[_Bill]) -> Changes:
        changes: Changes = dict(row.instructions)
        if not _names(row, bill.record):
            # Copies share their values, but "do not book" in a copy's row means that copy.
            if row.of_a_copy or any(_names(row, other.record) for other in document):
                changes.pop("book", None)
        elif row.remark and bill is next(one for one in document if row in one.rows[join]):
            self._warn(f"{join.path}: {row.remark}")
        if row is next((one for one in bill.rows[join] if one.truth), None):
            join.check_zeros(row, bill.record)
            for key, choices in CHOICES.items():
                if (word := row.truth.get(key)) not in (None, *choices):
                    none = f"{_shown(word)} is none of {', '.join(choices)}"
                    self._warn(f"{join.path}: {row.place}: {key}: {none}, so it has no effect")
            changes |= row.truth
            # A sheet of items shows no totals, so its ticks do not vouch for them.
            if "items" not in row.truth or "grossamount" in row.truth:
                changes["checked"] = True
        return changes

    def _report(
        self,
        bill: _Bill,
        key: str,
        first: tuple[Join, Entry, object],
        later: tuple[Join, Entry, object],
    ) -> None:
        if first[0] is not later[0] and not (first[0].is_output and first[1].is_copied):
            both = (f"{_shown(value)} in {j.path}, {row.place}" for j, row, value in (first, later))
            self._warn(f"{label_of(bill.record)}: {key} is {', but '.join(both)}, which wins")


def _join(bills: list[_Bill], join: Join) -> None:
    """Find the rows of one document's bills."""
    hashes = {name.sha256 for bill in bills for name in names_of(bill.record)} - {""}
    rows = [row for sha256 in hashes for row in join.rows_by_hash.get(sha256, ())]
    parts = {origin_of(bill.record).get("part", 1): bill.record for bill in bills}
    count = max(origin_of(bill.record).get("parts", 1) for bill in bills)
    numbered = [row for row in rows if row.name.part and not row.name.region]
    meant = parts_meant(numbered, parts, count) if numbered else {}
    moved = {row for row, part in meant.items() if part != row.name.part}
    silent = [row for row in rows if not row.speaks]
    for bill in bills:
        found = join.find(bill.record) + [
            row
            for name in names_of(bill.record)
            for row in of_part([row for row in silent if row.name.sha256 == name.sha256], name)
        ]
        part = origin_of(bill.record).get("part", 1)
        arrived = [row for row in numbered if row in moved and meant[row] == part]
        bill.rows[join] = [row for row in dict.fromkeys(found) if row not in moved] + arrived
    taken = {row for bill in bills for row in bill.rows[join]}
    for row in rows:
        if row in taken:
            join.taken_by.setdefault(row, (row.name.source, row.name.sha256))
            continue
        join.taken_by.pop(row, None)
        is_meant_here = row.name.part or row.instructions.get("book") is False
        for bill in bills if row.speaks and is_meant_here and len(parts) >= count else ():
            # The doubt outlasts an export, which gives the bill a row of its own.
            statuses = {own.row.values.get("status") for own in bill.rows[join]}
            bill.is_in_doubt |= statuses <= {"review"}


def _is_taken_back(key: str, rows: list[Entry]) -> bool:
    """Tell what a person has deleted from a file, from what a file of that name is silent about."""
    if any(row.is_copied for row in rows):
        return False
    column = key if key in SETTINGS else "checked"
    return key == UNTAKEN or any(
        row.is_sealed or (column in row.row.values and (key in SETTINGS or not row.truth))
        for row in rows
    )


def _names(row: Entry, record: Record) -> bool:
    return any(row.name[:2] == name[:2] for name in names_of(record))


def _differences(old: Changes, new: Changes) -> Iterator[str]:
    for key in new.keys() & old.keys() - {UNTAKEN, "checked"}:
        if _comparable(key, old[key]) != _comparable(key, new[key]):
            yield key


def _comparable(key: str, value: object) -> object:
    if isinstance(value, list):
        return {_comparable(key, each) for each in value}
    if isinstance(value, dict):
        return frozenset((k, canonical(k, v)) for k, v in value.items() if v is not None)
    return value if key in SETTINGS else canonical(key, value)


def _shown(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "empty" if value is None else f"{value!r:.60}"
