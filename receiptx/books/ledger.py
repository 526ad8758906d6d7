"""The books: bills, what people decided about them, and the status that follows.

A stream of records is books too, which live in a temporary file.
"""

import fcntl
import hashlib
import os
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Self

import orjson

from receiptx.books import entering
from receiptx.books.booking import Booking
from receiptx.books.choosing import Choice
from receiptx.books.config import Config, load_config
from receiptx.books.decisions import (
    UNTAKEN,
    StoredDecision,
    append,
    changes_typed,
    decisions_on,
    summed_up,
)
from receiptx.books.documents import Documents
from receiptx.books.sheets.truth_files import PathName, TruthFiles
from receiptx.books.store import DEFAULT_FOLDER, Store
from receiptx.books.verdicts import Verdicts
from receiptx.errors import DocumentError, ReceiptxError
from receiptx.record import FIELDS, Record, failed
from receiptx.record.reasons import Reason
from receiptx.truth.columns import Status
from receiptx.truth.joining import Join
from receiptx.truth.listed import unlisted
from receiptx.truth.sheets import Warn
from receiptx.values.firm import Firm

_EVERY_BILL = Choice()
_AT_ONCE = 100
"""How many records of a stream are stored in one transaction."""


class Books:
    """Open books, for one thread at a time. Other threads and processes open their own.

    `config` is the path of the settings, or the settings themselves. By default they are those of
    the working folder. Without a `folder`, the books are temporary and keep no documents.
    """

    def __init__(
        self,
        folder: PathName | None = DEFAULT_FOLDER,
        config: Config | PathName | None = None,
        *,
        create: bool = False,
        warn: Warn = lambda _: None,
    ) -> None:
        self.folder = None if folder is None else Path(folder)
        self.store = Store(self.folder, create)
        self.documents = Documents(self.folder) if self.folder else None
        self.warn = warn
        self.without_document: list[tuple[int | None, str]] = []
        """Each record whose document could not be kept: its bill if that is news, and the cause."""
        self._config = config

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.store.close()

    @cached_property
    def config(self) -> Config:
        given = self._config
        return given if isinstance(given, Config) else load_config(given, self.warn)

    @cached_property
    def verdicts(self) -> Verdicts:
        return Verdicts(self.store, self.config, self.documents)

    def ids(self, choice: Choice = _EVERY_BILL) -> list[int]:
        """Return the chosen bills, in the order in which they were added."""
        return self.store.column(*self._chosen("id", choice, "ORDER BY id"))

    def counts(self, choice: Choice = _EVERY_BILL) -> Counter[Status]:
        query = self._chosen("status, count(*)", choice, "GROUP BY status")
        return Counter(dict(self.store.rows(*query)))

    def months(self) -> list[str]:
        """Return the months that have bills, as in "2026-11"."""
        query = self._chosen("DISTINCT substr(day, 1, 7)", _EVERY_BILL, "AND day > '' ORDER BY 1")
        return self.store.column(*query)

    def bills(self, choice: Choice = _EVERY_BILL) -> Iterator[Booking]:
        return map(self.verdicts.booking, self.ids(choice))

    def bill(self, bill: int) -> Booking:
        """Return a bill as it stands, or raise ReceiptxError if it is not there."""
        self._check_is_there(bill)
        self.verdicts.refresh("id = ?", bill)
        return self.verdicts.booking(bill)

    def siblings(self, bill: int) -> list[int]:
        """Return the bills of a bill's document, itself among them, in the document's order."""
        self._check_is_there(bill)
        query = """
            SELECT b.id FROM bills a JOIN bills b USING (sha256, source, member)
            WHERE a.id = ? AND b.retired IS NULL ORDER BY b.part, b.id
        """
        return self.store.column(query, bill) or [bill]

    def history(self, bill: int) -> list[StoredDecision]:
        return decisions_on(self.store, bill)

    def decide(
        self,
        bill: int,
        typed: Mapping[str, object],
        undo: Collection[str] = (),
        origin: str = "review",
    ) -> Booking:
        """Append a decision, and return the bill as it then stands.

        `typed` has keys of truth and of `decisions.SETTINGS`, "checked", and "duplicate" with
        another bill's id or False. `undo` names keys that go back to what was read.
        """
        changes, emptied = changes_typed(typed)
        with self.store.transaction():
            before, said = self.bill(bill), summed_up(self.history(bill))
            if original := changes.get("duplicate"):
                self._check_is_there(original)
            undone = {*undo, *emptied}
            if changes.get("checked"):  # The tick vouches for the values that were on show.
                read = {} if failed(before.record) else before.record.get("fields", {})
                for name in FIELDS:
                    if name not in said or name in undone:
                        changes.setdefault(name, read[name]["value"] if name in read else None)
                undone.add(UNTAKEN)
            undone = undone.intersection(said).difference(changes)
            changes = {key: v for key, v in changes.items() if (key, v) not in said.items()}
            if changes or undone:
                append(self.store, bill, origin, changes, undone)
            return self.bill(bill)

    def enter(self, records: Sequence[Record], may_cut_back: bool = False) -> list[int]:
        """Store the checked records of one document, and return the bills that are new or changed.

        The document is kept first, so the database never names one that is not there.
        """
        read, decided = zip(*map(unlisted, records), strict=True)
        stored, causes = zip(*map(self._with_document, read), strict=True)
        with self.store.transaction():
            entered = entering.enter(self.store, stored, may_cut_back)
            for bill, said in zip(entered.bills, decided, strict=True):
                if bill and said and not self.history(bill):
                    append(self.store, bill, "list", said)
                elif bill in entered.new and entered.outdates_decisions and not may_cut_back:
                    append(self.store, bill, "add", {UNTAKEN: [[Reason.OTHER_CUT.name, None]]})
        self.without_document += [one for one in zip(entered.bills, causes, strict=True) if one[1]]
        if entered.outdates_decisions and not may_cut_back:
            self.warn(f"{stored[0]['source']} is cut in another way now, so check its bills again")
        return [bill for bill in entered.bills if bill]

    def enter_all(self, records: Iterable[Record]) -> list[int]:
        """Store a stream of checked records. Of two cuts of a document, the later counts."""
        bills: list[int] = []
        waiting: list[list[Record]] = []
        for group in entering.by_document(records):
            waiting.append(group)
            if len(waiting) >= (_AT_ONCE if self.folder else 1):
                bills += self._enter_waiting(waiting)
        return bills + self._enter_waiting(waiting)

    def take_in(self, files: Sequence[Join]) -> TruthFiles:
        """Append what truth files say."""
        if files:
            self.verdicts.renew_records()
        truth = TruthFiles(files, self.store, self.config.firm, self.warn)
        with self.store.transaction():
            truth.take_in()
        return truth

    @contextmanager
    def lock(self, name: str) -> Iterator[None]:
        """Wait until no other run does the job of this name. A killed run's lock is gone."""
        assert self.folder
        descriptor = os.open(self.folder / f".{name}.lock", os.O_RDWR | os.O_CREAT, 0o666)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX)
            yield
        finally:
            os.close(descriptor)

    def _enter_waiting(self, waiting: list[list[Record]]) -> list[int]:
        bills = []
        with self.store.transaction():
            for group in waiting:
                try:
                    bills += self.enter(group)
                except entering.OtherCutError as error:
                    self.warn(f"{group[0]['source']}: {error}")
        waiting.clear()
        return bills

    def _with_document(self, record: Record) -> tuple[Record, str]:
        """Return a record with its hash, and why its document is lost, if it is."""
        if not self.documents:
            return record, ""
        try:
            return record | {"sha256": self.documents.keep(record)}, ""
        except DocumentError as error:
            if failed(record):
                return record, ""
            # Without a hash, the same record would be a new bill each time.
            stand_in = hashlib.sha256(orjson.dumps(record)).hexdigest()
            return {"sha256": stand_in, **record}, str(error)

    def _chosen(self, columns: str, choice: Choice, rest: str) -> tuple[str, *tuple[object, ...]]:
        self.verdicts.refresh(*choice.in_time())
        condition, *values = choice.condition()
        return f"SELECT {columns} FROM {Choice.TABLES} WHERE {condition} {rest}", *values

    def _check_is_there(self, bill: int) -> None:
        query = "SELECT 1 FROM bills WHERE id = ? AND retired IS NULL"
        if not (0 < bill < 2**63 and self.store.value(query, bill)):
            raise ReceiptxError(f"there is no bill {bill}; its document may have been cut anew")


@contextmanager
def temporary_books(records: Iterable[Record], config: Config, warn: Warn) -> Iterator[Books]:
    """Give books that hold a stream of checked records."""
    with Books(None, config, warn=warn) as books:
        with books.store.transaction():
            books.enter_all(records)
        yield books


def bookings(
    records: Iterable[Record],
    corrections: Sequence[Join] = (),
    firm: Firm | None = None,
    warn: Warn = lambda _: None,
) -> Iterator[Booking]:
    """Yield a booking for each bill of a stream of checked records, in their order.

    `corrections` are what `read_corrections` gives. The best copy of a bill can come last, so
    nothing is yielded before the input ends.
    """
    with temporary_books(records, Config(firm or Firm()), warn) as books:
        books.take_in(corrections)
        yield from books.bills()
