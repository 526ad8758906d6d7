"""Entering records into the books: which are new bills, and which bills they replace."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, cast

import orjson

from receiptx.books.choosing import searchable
from receiptx.books.documents import Documents
from receiptx.books.store import Store, now
from receiptx.errors import DocumentError
from receiptx.record import FIELDS, Record, failed, value_of
from receiptx.truth.joining import origin_of
from receiptx.truth.regions import are_same_region

FAILED = 0
"""The lowest rank. Above it come a record without values, one to review, and an accepted one."""


class BillRow(NamedTuple):
    """A row of the table `bills`. A filed bill has the names that it had before."""

    id: int
    retired: str | None
    sha256: str | None
    region: str
    part: int
    parts: int
    source: str
    member: str
    rank: int


_OF_A_FILED_COPY = ("source", "member", "sha256", "part", "parts", "pages", "filed_from")
_ROWS = f"SELECT {', '.join(BillRow._fields)} FROM bills WHERE "


class Entered(NamedTuple):
    bills: list[int | None]
    """For each record its bill, or None where it says nothing new."""
    new: list[int]
    outdates_decisions: bool
    """A bill that a person or the tax adviser has seen is replaced by another cut."""


class OtherCutError(DocumentError):
    """The records cut their document as it was cut before, and the books have a later cut."""


def by_document(records: Iterable[Record]) -> Iterator[list[Record]]:
    """Gather the parts that one run made of one document."""
    group: list[Record] = []
    for record in records:
        if group and not _continues(_row_of(group[-1]), _row_of(record)):
            yield group
            group = []
        group.append(record)
        if record.get("part", 1) >= record.get("parts", 1) and "filed_from" not in record:
            yield group  # at once, since the next record may be long in coming
            group = []
    if group:
        yield group


def enter(store: Store, records: Sequence[Record], may_cut_back: bool = False) -> Entered:
    """Store the records that one run made of one document.

    Temporary books take each record as a bill, so that a table shows what was read twice.
    """
    records = [_with_region(store, record) for record in records]
    rows = [_row_of(record) for record in records]
    known = _failures(store, rows[0].sha256)
    query = f"{_ROWS} sha256 = ? AND source = ? AND member = ? AND rank > {FAILED}"
    if store.folder or rows[0].parts > 1:
        known += _rows(store, query, rows[0].sha256, rows[0].source, rows[0].member)
    if not store.folder and _is_read_twice(rows, known):
        known = [row for row in known if row.rank == FAILED]
    twins = [_twin(row, known) for row in rows]
    cut_back = any(twin and twin.retired and twin.rank > FAILED for twin in twins)
    if cut_back and store.folder and not may_cut_back:
        raise OtherCutError("the books have a later cut of this document, which stays")
    ids = [_store(store, *each) for each in zip(records, rows, twins, strict=True)]
    for record in records:
        if container := record.get("container"):  # So the mail or archive has been opened.
            retire(store, [row.id for row in _failures(store, container["sha256"])])
    is_cut = any(row.rank > FAILED for row in rows)
    retire(store, replaced := _of_other_cuts(store, rows) if is_cut else [])
    new = [bill for bill, twin in zip(ids, twins, strict=True) if bill and not twin]
    return Entered(ids, new, any(is_settled(store, bill) for bill in replaced))


def retire(store: Store, bills: Iterable[int]) -> None:
    for bill in bills:
        store.run("UPDATE bills SET retired = ? WHERE id = ? AND retired IS NULL", now(), bill)
        touch(store, bill)


def touch(store: Store, bill: int) -> None:
    """Note that a bill must be judged again."""
    store.run(
        "INSERT INTO verdicts (bill) VALUES (?) ON CONFLICT DO UPDATE SET settings = NULL", bill
    )


def record_of(store: Store, bill: int) -> Record | None:
    held = store.value("SELECT record FROM records WHERE bill = ?", bill)
    return orjson.loads(held) if held else None


def replace_record(store: Store, bill: int, record: Record) -> None:
    row = _row_of(record)
    query = "UPDATE bills SET (retired, part, parts, rank, check_version) = (NULL, ?, ?, ?, ?)"
    store.run(f"{query} WHERE id = ?", row.part, row.parts, row.rank, _check_of(record), bill)
    stored = {key: value for key, value in record.items() if key != "kept" or not store.folder}
    store.run("REPLACE INTO records VALUES (?, ?)", bill, orjson.dumps(stored))
    if store.folder:
        words = [word["text"] for page in record.get("pages", []) for word in page["words"]]
        words += [item.get("description") or "" for item in record.get("items", [])]
        store.run("REPLACE INTO texts VALUES (?, ?)", bill, searchable(words))
    touch(store, bill)


def is_settled(store: Store, bill: int) -> bool:
    """Tell a bill whose values a person has seen, or the tax adviser."""
    query = "SELECT 1 FROM decisions WHERE bill = ?1 UNION SELECT 1 FROM handed WHERE bill = ?1"
    return bool(store.value(query, bill))


def _rows(store: Store, query: str, *values: object) -> list[BillRow]:
    return list(map(BillRow._make, store.rows(f"{query} ORDER BY id", *values)))


def _failures(store: Store, sha256: str | None) -> list[BillRow]:
    return _rows(store, f"{_ROWS} sha256 = ? AND rank = {FAILED}", sha256)


def _check_of(record: Record) -> int | None:
    """Return the version of the check that judged a record, if receiptx predicted it."""
    if failed(record) or not record.keys() >= {"trained_on", "fields"}:
        return None
    stated = record.get("check", "").partition(":")[0]
    return int(stated) if stated.isdecimal() else 0


def _row_of(record: Record) -> BillRow:
    origin, is_accepted = origin_of(record), record.get("status") == "accept"
    return BillRow(
        id=0,
        retired=None,
        sha256=origin.get("sha256", "").lower() or None,
        region=origin["region"],
        part=origin.get("part", 1),
        parts=origin.get("parts", 1),
        source=origin.get("source", "-"),
        member=origin.get("member", ""),
        rank=FAILED if failed(record) else 1 + ("fields" in record) + is_accepted,
    )


def _with_region(store: Store, record: Record) -> Record:
    """Tell a part that version 0.2.0 filed which pages it was, if the books have that part."""
    origin = record.get("filed_from", {})
    if origin.get("parts", 1) > 1 and "region" not in origin:
        query = f"{_ROWS} sha256 = ? AND part = ? AND retired IS NULL"
        for row in _rows(store, query, origin.get("sha256"), origin.get("part")):
            held = record_of(store, row.id) or {}
            if all(value_of(held, name) == value_of(record, name) for name in FIELDS):
                return record | {"filed_from": origin | {"region": row.region}}
    return record


def _continues(last: BillRow, row: BillRow) -> bool:
    same = (last.sha256, last.source, last.member) == (row.sha256, row.source, row.member)
    return same and last.parts == row.parts and last.part < row.part


def _is_read_twice(rows: list[BillRow], known: list[BillRow]) -> bool:
    live = {(row.region, row.part, row.parts) for row in known if not row.retired}
    return all((row.region, row.part, row.parts) in live for row in rows)


def _twin(row: BillRow, known: list[BillRow]) -> BillRow | None:
    """Find the bill that a record is another reading of. A copy under another name is none."""
    same = [other for other in known if are_same_region(other.region, row.region)]
    same.sort(key=lambda other: (bool(other.retired), other.part != row.part))
    for other in same:
        namesake = (other.source, other.member) == (row.source, row.member)
        if namesake or other.rank == FAILED < row.rank:
            return other
    return None


def _store(store: Store, record: Record, row: BillRow, twin: BillRow | None) -> int | None:
    if not _is_news(store, record, row):
        return None
    if twin is None:
        columns = ", ".join(BillRow._fields[2:])
        query = f"INSERT INTO bills (added, {columns}) VALUES (?, ?, ?, ?, ?, ?, ?, ?)"
        replace_record(store, bill := store.run(query, now(), *row[2:]), record)
        return bill
    held = record_of(store, twin.id) or record
    better = row.rank > twin.rank and (twin.rank == FAILED or not is_settled(store, twin.id))
    if better or (row.rank == twin.rank == FAILED and record.get("error") != held.get("error")):
        store.run("UPDATE bills SET source = ?, member = ? WHERE id = ?", *row[6:8], twin.id)
        replace_record(store, twin.id, record)
    elif _brings_document(store, record, held):
        own = {key: value for key, value in record.items() if key in _OF_A_FILED_COPY}
        rest = {key: value for key, value in held.items() if key not in _OF_A_FILED_COPY}
        replace_record(store, twin.id, cast(Record, rest | own))
    elif row.rank > FAILED and (twin.retired or (twin.part, twin.parts) != (row.part, row.parts)):
        replace_record(store, twin.id, _renumbered(held, row))
    else:
        return None
    return twin.id


def _brings_document(store: Store, record: Record, held: Record) -> bool:
    """Tell the filed copy of a bill whose scan was gone when it was added."""
    if not store.folder or "filed_from" not in record:
        return False
    find = Documents(store.folder).find
    return bool(find(record.get("sha256"))) and not find(held.get("sha256"))


def _renumbered(record: Record, row: BillRow) -> Record:
    if origin := record.get("filed_from"):
        return record | {"filed_from": origin | {"part": row.part, "parts": row.parts}}
    return record | {"part": row.part, "parts": row.parts}


def _is_news(store: Store, record: Record, row: BillRow) -> bool:
    """Tell all but a failure that is known, or made good. Retire what had only a name."""
    query = f"{_ROWS} sha256 IS NULL AND source = ? AND retired IS NULL AND rank = {FAILED}"
    unopened = [] if row.source == "-" else _rows(store, query, row.source)
    members = (row.member, "") if "container" in record else (row.member,)
    earlier = [other.id for other in unopened if other.member in members]
    if earlier and record_of(store, earlier[0]) == record:
        return False
    retire(store, earlier)
    read = f"{_ROWS} sha256 = ? AND rank > {FAILED} AND (part = ? OR 1 IN (parts, ?)) LIMIT 1"
    return row.rank > FAILED or not store.rows(read, row.sha256, row.part, row.parts)


def _of_other_cuts(store: Store, new: list[BillRow]) -> list[int]:
    """Return the bills that the newest cut replaces. Until it is complete, the rest stay."""
    parts = new[0].parts
    others = "1" if parts > 1 else "region > ''"
    live = _rows(store, f"{_ROWS} sha256 = ? AND {others} AND retired IS NULL", new[0].sha256)
    regions = {row.part: row.region for row in (*live, *new) if row.parts == parts}
    is_complete = len(regions) >= parts
    return [
        row.id
        for row in live
        if (is_complete or row.parts == parts or (row.rank == FAILED and row.parts == 1))
        and not any(are_same_region(row.region, region) for region in regions.values())
    ]
