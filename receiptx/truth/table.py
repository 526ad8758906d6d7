"""`--truth FILE`: give records the truth of a JSON Lines, CSV or xlsx file."""

import os
from collections.abc import Iterable, Iterator
from itertools import count, takewhile

from receiptx.record import Record, Truth
from receiptx.truth.entries import Entry, read_entries
from receiptx.truth.joining import Join, names_of
from receiptx.truth.keys import is_own_key
from receiptx.truth.regions import numbered_region
from receiptx.truth.sheets import Warn, naming, reading


def attach_truth(
    records: Iterable[Record],
    path: str | os.PathLike[str],
    warn: Warn = lambda _: None,
    own_key: str | None = None,
) -> Iterator[Record]:
    """Give records their truth from a file, in place of any that they have.

    The file is read at once, and raises ReceiptxError if a row is broken or ambiguous.
    Rows that fit no document go to `warn` after the last record.
    `own_key` names a column of the user's own to take along.
    """
    warn_of_file = naming(path, warn)
    with reading(path) as data:
        entries = [entry for entry in read_entries(data, warn_of_file, own_key) if entry.truth]
    return _attached(records, Join(entries, path, warn_of_file))


def _attached(records: Iterable[Record], join: Join) -> Iterator[Record]:
    kept = 0
    for record in records:
        if (bills := _other_bills(record, join)) is not None:
            yield _with_truth(record, {"bills": bills})
        elif found := join.find(record):
            join.check_zeros(found[0], record)
            yield _with_truth(record, found[0].truth)
        else:
            kept += "truth" in record
            yield record
    join.report_unmatched()
    if kept:
        join.warn(f"documents that it does not cover keep their own truth: {kept}")


def _other_bills(record: Record, join: Join) -> list[Truth] | None:
    """Return the bills that a record answers for, if the rows cut its document in another way."""
    part, parts, name = record.get("part", 1), record.get("parts", 1), names_of(record)[0]
    if any(entry.name.region for entry in join.find(record)):
        return None

    def numbered(number: int) -> list[Entry]:
        return join.find_named(name._replace(part=number, region=numbered_region(number, 2)))

    def truths(number: int) -> list[Truth]:
        return [entry.truth for entry in numbered(number)[:1]]

    if parts > 1 and (whole := numbered(0)) and not whole[0].name.part:
        if truths(part):
            return None
        return [whole[0].truth] if part == 1 else []
    if beyond := [found[0] for found in takewhile(bool, map(truths, count(parts + 1)))]:
        return (truths(part) or [{}]) + (beyond if part == parts else [])
    return None


def _with_truth(record: Record, truth: Truth) -> Record:
    """Replace a record's truth, and drop the labels that `match` derived from the old one."""
    old = record.get("truth") or {}
    groups = {key: old[key] for key in old if key == "creditor" or is_own_key(key)}
    new: Record = {**record, "truth": groups | truth}
    if new["truth"] != old and new.pop("unmatched", None) is not None:
        new["pages"] = [page.copy() for page in record.get("pages", [])]
        for page in new["pages"]:
            page["words"] = [word.copy() for word in page["words"]]
            for word in page["words"]:
                word.pop("label", None)
    return new
