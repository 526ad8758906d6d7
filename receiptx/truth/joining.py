"""Which row of a truth file means which record."""

import os
import posixpath
import unicodedata
from collections import defaultdict
from pathlib import Path
from typing import cast

from receiptx.errors import ReceiptxError
from receiptx.record import Origin, Record, value_of
from receiptx.truth.entries import Entry, EntryName
from receiptx.truth.regions import are_same_region, is_numbered, numbered_region, region_of
from receiptx.truth.sheets import Warn

_ROWS_NAMED = 20


def origin_of(record: Record) -> Origin:
    """Return where a bill was first read, with its region."""
    if origin := record.get("filed_from"):
        return {"region": numbered_region(origin.get("part", 1), origin.get("parts", 1)), **origin}
    return _own_origin(record)


def _own_origin(record: Record) -> Origin:
    names = {key: value for key, value in record.items() if key in Origin.__annotations__}
    return cast(Origin, names | {"region": region_of(record)})


def names_of(record: Record) -> list[EntryName]:
    """Return a record's name, and after it the one that it had before it was filed."""
    origins = [origin_of(record)]
    if "filed_from" in record:
        origins.insert(0, _own_origin(record))
    return [
        EntryName(
            unicodedata.normalize("NFC", each.get("source", "")),
            unicodedata.normalize("NFC", each.get("member", "")),
            each.get("part", 1) if each.get("parts", 1) > 1 else 0,
            each["region"],
            each.get("sha256", "").lower(),
        )
        for each in origins
    ]


class Join:
    """The entries of one file, to be looked up by record."""

    def __init__(self, entries: list[Entry], path: str | os.PathLike[str], warn: Warn) -> None:
        self.is_output = False
        """It is the table that is being replaced, and the call does not name it as truth."""
        self.entries = [entry for entry in entries if entry.speaks]
        self.path, self.warn = Path(path), warn
        self.rows_by_hash: dict[str, list[Entry]] = defaultdict(list)
        """With those that say nothing, which still show how a document was cut."""
        self.by_hash: dict[str, list[Entry]] = defaultdict(list)
        self.by_path: dict[str, list[Entry]] = defaultdict(list)
        self.taken_by: dict[Entry, tuple[str, str]] = {}
        for entry in entries:
            self.rows_by_hash[entry.name.sha256].append(entry)
        for entry in self.entries:
            source, *_, sha256 = entry.name
            if sha256:
                self.by_hash[sha256].append(entry)
            if source:
                for spelling in {_plain(source), _absolute(source, self.path.parent)}:
                    self.by_path[spelling].append(entry)

    def find(self, record: Record) -> list[Entry]:
        """Return the entries of a record's bill, which agree on its truth. Its own come first."""
        return next(filter(None, map(self.find_named, names_of(record))), [])

    def find_named(self, name: EntryName) -> list[Entry]:
        found = self._by_bytes(name) or self._by_name(name)
        own = [entry for entry in found if entry.name[:2] == name[:2]]
        self._check_agreement([e for e in own if e.truth] or [e for e in found if e.truth], name)
        return own + [entry for entry in found if entry not in own]

    def check_zeros(self, entry: Entry, record: Record) -> None:
        true, read = entry.truth.get("invoicenumber"), value_of(record, "invoicenumber")
        if read and read.isdigit() and true != read and true == read.lstrip("0"):
            self.warn(
                f"{entry.place} has the invoicenumber {true} where {read} was read; "
                "a spreadsheet may have dropped the leading zeros"
            )

    def report_unmatched(self) -> None:
        left = [entry for entry in self.entries if entry not in self.taken_by]
        for entry in left[:_ROWS_NAMED]:
            source, _, part, region, sha256 = entry.name
            key = "sha256" if sha256 else "source"
            key += " and pages" if region else " and part" if part else ""
            self.warn(f"{entry.place} ({source or sha256}) matches no document by {key}")
        if len(left) > _ROWS_NAMED:
            self.warn(f"{len(left) - _ROWS_NAMED} more rows match no document")

    def _by_bytes(self, name: EntryName) -> list[Entry]:
        found = of_part(self.by_hash.get(name.sha256, []), name)
        self.taken_by.update(dict.fromkeys(found, (name.source, name.sha256)))
        return found

    def _by_name(self, name: EntryName) -> list[Entry]:
        whole = _absolute(name.source, Path())
        steps = whole.split("/")
        endings = ("/".join(steps[start:]) for start in range(len(steps)))
        for spelling in (_plain(name.source), *endings):
            fits = [
                entry
                for entry in self.by_path.get(spelling, ())
                if not ((entry.name.sha256 or entry.unopened) and name.sha256)
                and entry.name.member in ("", name.member)
            ]
            if fits := of_part(fits, name):
                for entry in fits:
                    self._take(entry, posixpath.join(whole, name.member).rstrip("/"), name.sha256)
                return fits
        return []

    def _take(self, entry: Entry, path: str, sha256: str) -> None:
        """Note that a row fits a document by name, which proves nothing if it fits another."""
        first_path, first_hash = self.taken_by.setdefault(entry, (path, sha256))
        if first_hash != sha256 if first_hash and sha256 else first_path != path:
            raise ReceiptxError(
                f"{self.path}: {entry.place} ({entry.name.source}) fits two different documents, "
                f"{first_path} and {path}; give the whole path and the member, or add a sha256 "
                "column"
            )

    def _check_agreement(self, entries: list[Entry], name: EntryName) -> None:
        for other in entries[1:]:
            if other.truth != entries[0].truth:
                raise ReceiptxError(
                    f"{self.path}: {entries[0].place} and {other.place} "
                    f"give different values for {name.source}"
                )


def of_part(entries: list[Entry], name: EntryName) -> list[Entry]:
    """Keep a document's entries for one of its bills: by their region, or else by their part."""
    is_whole = not name.part and all(entry.name.part <= 1 for entry in entries)

    def fits(row: EntryName) -> bool:
        if row.region and not (is_numbered(row.region) or is_numbered(name.region)):
            return are_same_region(row.region, name.region)
        return is_whole or row.part == name.part

    return [entry for entry in entries if fits(entry.name)]


def _plain(source: str) -> str:
    """Spell a path from Windows or macOS as this machine does."""
    return posixpath.normpath(unicodedata.normalize("NFC", source).replace("\\", "/"))


def _absolute(source: str, folder: Path) -> str:
    return _plain(posixpath.join(folder.absolute().as_posix(), _plain(source)))
