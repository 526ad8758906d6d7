"""Which records are of one creditor, however its name is spelled, and which are one bill."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Sequence

import orjson

from receiptx.record import Record, Truth, bill_key
from receiptx.values.compare import accepted_values, canonical
from receiptx.values.names import NameWords, spelling_of


def identity(record: Record) -> str:
    """Return what the copies of one file, or of one part of it, have in common."""
    content = record.get("pages") or record.get("source")
    return bill_key(record) or hashlib.sha256(orjson.dumps(content)).hexdigest()


def bill_groups(records: Sequence[Record]) -> list[str]:
    """Return a name for each record that the copies of one bill share, however they came in.

    Copies have the same bytes, or a truth with the same date, gross amount and number. Without
    a number, it takes the same creditor.
    """
    groups, names = _Groups(), [identity(record) for record in records]
    first: dict[tuple[object, ...], str] = {}
    for name, record in zip(names, records, strict=True):
        day, gross, number = (
            next((canonical(key, one) for one in accepted_values(truth, key) if one), None)
            for truth in [record.get("truth") or {}]
            for key in ("documentdate", "grossamount", "invoicenumber")
        )
        if day and gross and (mark := number or next(iter(spellings(record)), None)):
            groups.join([name, first.setdefault((day, gross, mark), name)])
    return [groups.root(name) for name in names]


def creditor_name(record: Record) -> str:
    """Return the name under which to show a record's creditor."""
    truth = record.get("truth") or {}
    names = accepted_values(truth, "creditor") + accepted_values(truth, "creditorname")
    return str(next(filter(None, names), "(unknown)"))


def spellings(record: Record) -> list[NameWords]:
    """Return the truth's `creditor`, or else its creditor names."""
    truth = record.get("truth") or {}
    return _spellings(truth, "creditor") or _spellings(truth, "creditorname")


def _spellings(truth: Truth, key: str) -> list[NameWords]:
    names = (str(name) for name in accepted_values(truth, key) if name is not None)
    return list(filter(None, map(spelling_of, names)))


def creditor_groups(records: Sequence[Record]) -> list[str]:
    """Return a group name for each record, whatever the order of the records.

    Records are joined by their `creditor`, and by being copies. One without a `creditor` joins
    all records that share a name with it, or whose name begins with the other: "Rewe Markt GmbH"
    and "REWE". One that names no creditor is a group of its own.
    """
    groups = _Groups()
    files = [f"~{name}" for name in bill_groups(records)]
    bearers: dict[NameWords, set[str]] = defaultdict(set)
    unstated: set[NameWords] = set()
    for file, record in zip(files, records, strict=True):
        truth = record.get("truth") or {}
        creditors, names = _spellings(truth, "creditor"), _spellings(truth, "creditorname")
        keys = ["".join(spelling) for spelling in creditors or names]
        groups.join([file, *keys])
        for name in creditors + names:
            bearers[name].update(keys)
        unstated.update(() if creditors else names)
    for name in bearers:
        for head in (name[:size] for size in range(1, len(name) + 1)):
            if head in bearers and unstated & {name, head}:
                groups.join(bearers[name] | bearers[head])
    return [groups.root(file) for file in files]


class _Groups:
    """Disjoint sets of keys, each named by its smallest."""

    def __init__(self) -> None:
        self.parents: dict[str, str] = {}

    def root(self, key: str) -> str:
        while (parent := self.parents.setdefault(key, key)) != key:
            self.parents[key] = self.parents[parent]
            key = parent
        return key

    def join(self, keys: Iterable[str]) -> None:
        roots = set(map(self.root, keys))
        self.parents |= dict.fromkeys(roots, min(roots))
