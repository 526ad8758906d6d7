"""`--truth FILE`: join the documents of a JSON Lines, CSV or xlsx file to records."""

import os
import posixpath
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from receiptx import limits
from receiptx.errors import DocumentError, ReceiptxError
from receiptx.record import Record, Truth, value_of
from receiptx.truth.entries import Entry, read_entries
from receiptx.truth.sheets import Warn
from receiptx.truth.typed import UnreadableError

_ROWS_NAMED = 20


def attach_truth(
    records: Iterable[Record], path: str | os.PathLike[str], warn: Warn = lambda _: None
) -> Iterator[Record]:
    """Give records their truth from a file, in place of any that they have.

    The file is read at once, and raises ReceiptxError if a row is broken or ambiguous.
    Rows that fit no document go to `warn` after the last record.
    """

    def warn_of_file(message: str) -> None:
        warn(f"{path}: {message}")

    try:
        with open(path, "rb") as file:
            data = file.read(limits.BYTES.most + 1)
        limits.BYTES.check(len(data))
        entries = read_entries(data, warn_of_file)
    except (OSError, UnreadableError, DocumentError) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise ReceiptxError(f"{path}: {cause}") from None
    return _Join(entries, Path(path), warn_of_file).attach(records)


class _Join:
    def __init__(self, entries: list[Entry], path: Path, warn: Warn) -> None:
        self.entries, self.path, self.warn = entries, path, warn
        self.by_hash: dict[str, list[Entry]] = defaultdict(list)
        self.by_path: dict[str, list[Entry]] = defaultdict(list)
        self.taken_by: dict[Entry, tuple[str, str]] = {}
        for entry in entries:
            if entry.sha256:
                self.by_hash[entry.sha256].append(entry)
            if entry.source:
                for spelling in {_plain(entry.source), _absolute(entry.source, path.parent)}:
                    self.by_path[spelling].append(entry)

    def attach(self, records: Iterable[Record]) -> Iterator[Record]:
        kept = 0
        for record in records:
            if entry := self.find(record.get("source", ""), record.get("sha256", "").lower()):
                self.check_zeros(entry, record)
                yield _with_truth(record, entry.truth)
            else:
                kept += "truth" in record
                yield record
        left = [entry for entry in self.entries if entry not in self.taken_by]
        for entry in left[:_ROWS_NAMED]:
            key = "sha256" if entry.sha256 else "source"
            self.warn(
                f"{entry.place} ({entry.source or entry.sha256}) matches no document by {key}"
            )
        if len(left) > _ROWS_NAMED:
            self.warn(f"{len(left) - _ROWS_NAMED} more rows match no document")
        if kept:
            self.warn(f"documents that it does not cover keep their own truth: {kept}")

    def find(self, source: str, sha256: str) -> Entry | None:
        if same_bytes := self.by_hash.get(sha256):
            same_name = [entry for entry in same_bytes if entry.source == source]
            self.taken_by.update(dict.fromkeys(same_bytes, (source, sha256)))
            return self.agreed(same_name or same_bytes, source)
        whole = _absolute(source, Path())
        parts = whole.split("/")
        endings = ("/".join(parts[start:]) for start in range(len(parts)))
        for spelling in (_plain(source), *endings):
            if fits := [e for e in self.by_path.get(spelling, ()) if not (e.sha256 and sha256)]:
                for entry in fits:
                    self.take(entry, whole, sha256)
                return self.agreed(fits, source)
        return None

    def take(self, entry: Entry, path: str, sha256: str) -> None:
        """Note that a row fits a document by name, which proves nothing if it fits another."""
        first_path, first_hash = self.taken_by.setdefault(entry, (path, sha256))
        if first_hash != sha256 if first_hash and sha256 else first_path != path:
            raise ReceiptxError(
                f"{self.path}: {entry.place} ({entry.source}) fits two different documents, "
                f"{first_path} and {path}; give the whole path, or add a sha256 column"
            )

    def agreed(self, entries: list[Entry], source: str) -> Entry:
        for other in entries[1:]:
            if other.truth != entries[0].truth:
                raise ReceiptxError(
                    f"{self.path}: {entries[0].place} and {other.place} "
                    f"give different values for {source}"
                )
        return entries[0]

    def check_zeros(self, entry: Entry, record: Record) -> None:
        true, read = entry.truth.get("invoicenumber"), value_of(record, "invoicenumber")
        if read and read.isdigit() and true != read and true == read.lstrip("0"):
            self.warn(
                f"{entry.place} has the invoicenumber {true} where {read} was read; "
                "a spreadsheet may have dropped the leading zeros"
            )


def _plain(source: str) -> str:
    """Spell a path from Windows or macOS as this machine does."""
    return posixpath.normpath(unicodedata.normalize("NFC", source).replace("\\", "/"))


def _absolute(source: str, folder: Path) -> str:
    return _plain(posixpath.join(folder.absolute().as_posix(), _plain(source)))


def _with_truth(record: Record, truth: Truth) -> Record:
    """Replace a record's truth, and drop the labels that `match` derived from the old one."""
    old = record.get("truth") or {}
    new: Record = {**record, "truth": {key: old[key] for key in ["creditor"] if key in old} | truth}
    if new["truth"] != old and new.pop("unmatched", None) is not None:
        new["pages"] = [page.copy() for page in record.get("pages", [])]
        for page in new["pages"]:
            page["words"] = [word.copy() for word in page["words"]]
            for word in page["words"]:
                word.pop("label", None)
    return new
