"""`add`: documents, records and decisions into the books."""

import os
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import BinaryIO

from receiptx.bookkeeping.inbox import Inbox
from receiptx.books.booking import OPEN
from receiptx.books.documents import DOCUMENTS
from receiptx.books.entering import by_document
from receiptx.books.ledger import Books
from receiptx.books.sheets.truth_files import PathName, paths_of, read_corrections
from receiptx.books.store import DATABASE, DEFAULT_FOLDER
from receiptx.errors import DocumentError, ReceiptxError
from receiptx.learning.api import learn, predict_again, predicted
from receiptx.learning.marking import mark_known
from receiptx.reading.files.names import escape_name, restore_name
from receiptx.reading.files.walking import STANDARD_INPUT, walk
from receiptx.record import Record, failed, name_of
from receiptx.record.stream import HEAD_BYTES, read_records, starts_as_records
from receiptx.record.validation import checked
from receiptx.truth.columns import Status
from receiptx.truth.sheets import Warn

_SHEETS = (".jsonl", ".json", ".csv", ".xlsx")
_NAMED = 10
Progress = Callable[[int, int], None]


@dataclass
class Added:
    bills: list[int] = field(default_factory=list)
    """The ids of the bills that are new, or read anew."""
    statuses: Counter[Status] = field(default_factory=Counter)
    """What became of those."""
    decided: list[int] = field(default_factory=list)
    """The bills about which the truth files said something new."""
    waiting: list[str] = field(default_factory=list)
    """The files that are still being written, and are left for the next run."""


def add(
    paths: PathName | Iterable[PathName] = (),
    books: PathName = DEFAULT_FOLDER,
    *,
    records: Iterable[Record] = (),
    truth: PathName | Iterable[PathName] = (),
    config: PathName | None = None,
    model: str | Path | None = None,
    jobs: int | None = None,
    warn: Warn = lambda _: None,
    fail: Warn = lambda _: None,
    progress: Progress = lambda done, total: None,
) -> Added:
    """Read, predict and store what is new, and then take in the decisions of `truth` files.

    A path is a document, a folder or a file of records, and "-" is records on standard input.
    The books are made if there are none. A document that fails becomes a bill with the status
    "error", and goes to `fail` the first time.
    """
    given = [os.fspath(path) for path in paths_of(paths)]
    logs, documents = _sorted_out(given)
    files = read_corrections(truth, warn)
    create = bool(given or records) or not files
    with Books(books, config, create=create, warn=warn) as opened:
        run = _Run(opened, model, jobs, fail)
        run.add_records(map(checked, records))
        for path in logs:
            run.add_log(path)
        run.add_documents(documents, progress)
        _name_lost_documents(opened)
        added = Added(list(dict.fromkeys(run.bills)), waiting=run.inbox.waiting)
        if files:
            added.decided = opened.take_in(files).decided
        learn(opened)
        mark_known(opened, run.predicted_elsewhere)
        predict_again(opened, model)
        for booking in map(opened.bill, added.decided):
            is_wanted = booking.correction.is_checked or booking.instruction("book")
            if is_wanted and booking.status in (*OPEN, "duplicate"):
                warn(f"{booking.label} is still not booked: {'; '.join(booking.reasons)}")
        if added.bills:
            added.statuses = opened.verdicts.statuses(added.bills)
    return added


def _name_lost_documents(books: Books) -> None:
    """A later record may have brought a document, as those of `file --move` do."""
    lost = []
    for bill, cause in books.without_document:
        if bill and "kept" not in (booking := books.verdicts.booking(bill)).record:
            lost.append(f"{booking.label} is added without its document: {cause}")
    for message in lost[:_NAMED]:
        books.warn(message)
    if lost[_NAMED:]:
        books.warn(f"further bills that are added without their documents: {len(lost) - _NAMED}")


def _sorted_out(paths: list[str]) -> tuple[list[str], list[str]]:
    """Return the files of records, and the documents and folders."""
    logs, documents = [], []
    for path in paths:
        if path != STANDARD_INPUT and not os.path.exists(path):
            raise ReceiptxError(f"{escape_name(path)}: no such file or folder; nothing is added")
        is_stream = path == STANDARD_INPUT or not (os.path.isfile(path) or os.path.isdir(path))
        if is_stream or _holds_records(path):
            logs.append(path)
        elif (
            os.path.isfile(path) and path.lower().endswith(_SHEETS) and not _is_beside(path, paths)
        ):
            raise ReceiptxError(
                f"{escape_name(path)} is neither a document nor a file of records; "
                "give a sheet or a truth file to --truth"
            )
        elif not path.endswith(".json"):
            documents.append(path)
    return logs, documents


def _is_beside(path: str, paths: list[str]) -> bool:
    """Tell a document's own truth file, which `add inbox/*` names too."""
    stem = f"{os.path.splitext(path)[0]}."
    return path.endswith(".json") and any(p != path and p.startswith(stem) for p in paths)


def _holds_records(path: str) -> bool:
    try:
        with open(path, "rb") as file:
            head = file.read(HEAD_BYTES)
    except OSError:
        return False
    return starts_as_records(head) and (bool(head.strip()) or path.endswith(".jsonl"))


class _Run:
    def __init__(
        self, books: Books, model: str | Path | None, jobs: int | None, fail: Warn
    ) -> None:
        self._books, self._model, self._jobs, self._fail = books, model, jobs, fail
        self.inbox = Inbox(books)
        self.bills: list[int] = []
        self.predicted_elsewhere: list[int] = []

    def add_records(self, records: Iterable[Record]) -> None:
        """Store records, and predict those that come straight from `ocr`."""
        sources: set[str] = set()

        def noted() -> Iterator[Record]:
            for record in records:
                sources.add(restore_name(record["source"]))
                yield record

        for is_bare, run in groupby(noted(), lambda one: not (failed(one) or "fields" in one)):
            through = self._predicted if is_bare else iter
            self.bills += (entered := self._books.enter_all(through(run)))
            self.predicted_elsewhere += () if is_bare else entered
        self.inbox.note_known(sources)

    def add_log(self, path: str) -> None:
        if path == STANDARD_INPUT:
            self.add_records(self._records_in(sys.stdin.buffer, ""))
        elif not os.path.isfile(path) or self.inbox.changed([path]):
            missing = len(self._books.without_document)
            with open(path, "rb") as file:
                self.add_records(self._records_in(file, f"{escape_name(path)}: "))
            if os.path.isfile(path) and missing == len(self._books.without_document):
                self.inbox.note([path], is_done=True)

    def add_documents(self, paths: list[str], progress: Progress) -> None:
        assert self._books.folder and self._books.documents
        found = [file for path in paths for file in _walk_around(self._books.folder, path)]
        if not (changed := self.inbox.changed(found)):
            return
        with self._books.lock("add"):  # Another run may be reading the same files.
            self._books.documents.remove_drafts()
            if unread := self.inbox.unread(self.inbox.changed(changed)):
                good = self._read(unread, progress)
                self.inbox.note((path for path in unread if good.get(path)), is_done=True)
                self.inbox.note((path for path in unread if not good.get(path)), is_done=False)

    def _read(self, paths: list[str], progress: Progress) -> dict[str, bool]:
        """Store each document's bills as they come. Return whether a file's were all good."""
        from receiptx.filters.ocr import ocr

        good: dict[str, bool] = {}
        progress(0, len(paths))
        skip = self.inbox.documents_read()
        read = ocr(paths, jobs=self._jobs, skip=skip, warn=self._books.warn)
        try:
            for records in by_document(self._predicted(read)):
                path = restore_name(records[0]["source"])
                good[path] = self._store(records) and good.get(path, True)
                progress(len(good), len(paths))
        finally:
            with suppress(ValueError):  # A thread of `predict` is within it, and ends by itself.
                read.close()
        return good

    def _store(self, records: list[Record]) -> bool:
        assert self._books.documents
        try:
            self._books.documents.keep(records[0])
        except DocumentError as error:
            if not all(map(failed, records)):
                self._fail(f"{name_of(records[0])} is not added: {error}")
                return False
        entered = self._books.enter_all(records)
        self.bills += entered
        for record in filter(failed, records if entered else ()):
            self._fail(f"{name_of(record)}: {record.get('error')}")
        return not any(map(failed, records))

    def _predicted(self, records: Iterable[Record]) -> Iterator[Record]:
        return predicted(self._books, records, self._model, self._jobs)

    def _records_in(self, file: BinaryIO, name: str) -> Iterator[Record]:
        try:
            yield from read_records(file, lambda message: self._fail(f"{name}{message}"))
        except ReceiptxError as error:
            raise ReceiptxError(f"{name}{error}") from None


def _walk_around(books: Path, path: str) -> Iterator[str]:
    """Walk a path, and pass over the books' own files where they lie within it."""
    top, folder = (os.path.join(os.path.realpath(each), "") for each in (path, books))
    if not folder.startswith(top):
        return walk([path])
    within = os.path.join(path, folder.removeprefix(top))
    own = within + DATABASE, within + os.path.join(DOCUMENTS, "")
    return (file for file in walk([path]) if not file.startswith(own))
