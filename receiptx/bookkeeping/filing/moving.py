"""`file --move`: removing the originals of which the archive holds everything."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from receiptx.bookkeeping.filing.cutting import is_made_of, sheets_of
from receiptx.books.documents import sync
from receiptx.errors import DocumentError
from receiptx.reading.files.fetching import document_bytes
from receiptx.reading.files.names import restore_name
from receiptx.record import Record
from receiptx.truth.sheets import Warn


@dataclass
class _Original:
    parts: int
    filed: dict[int, Path] = field(default_factory=dict)
    sheets: set[int] = field(default_factory=set)


class Originals:
    def __init__(self) -> None:
        self._files: dict[tuple[str, str], _Original] = {}
        self._containers: set[str] = set()

    def note(self, record: Record, filed: Path) -> None:
        if "member" in record:
            self._containers.add(record["source"])
            return
        key = record["source"], record["sha256"]
        original = self._files.setdefault(key, _Original(record.get("parts", 1)))
        original.filed[record.get("part", 1)] = filed
        original.sheets.update(sheets_of(record.get("pages", [])) if original.parts > 1 else ())

    def remove(self, dry_run: bool, warn: Warn, fail: Warn) -> None:
        folders = {path.parent for each in self._files.values() for path in each.filed.values()}
        for folder in () if dry_run else folders:
            sync(folder)
        for (source, sha256), original in self._files.items():
            path = restore_name(source)
            try:
                data = document_bytes({"source": source, "sha256": sha256})
            except DocumentError:
                continue  # It was moved before, or another document has its name by now.
            if any(copy.exists() and copy.samefile(path) for copy in original.filed.values()):
                continue
            is_there = dry_run or all(copy.is_file() for copy in original.filed.values())
            if len(original.filed) < original.parts or not is_there:
                warn(f"{source} stays: not all of its bills are filed")
            elif original.parts > 1 and not is_made_of(data, original.sheets):
                warn(f"{source} stays: it holds more than the filed PDFs do")
            elif dry_run:
                warn(f"{source} would be removed")
            else:
                try:
                    os.unlink(path)
                except OSError as error:
                    fail(f"{source} is filed, but cannot be removed: {error.strerror}")
        if staying := sum(os.path.exists(restore_name(each)) for each in self._containers):
            warn(f"mails and archives stay, since they hold more than their bills: {staying}")
