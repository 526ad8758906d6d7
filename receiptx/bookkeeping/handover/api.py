"""`handover`: a month's new bills for the tax adviser, each exactly once."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from receiptx.bookkeeping.handover import outstanding
from receiptx.bookkeeping.handover.delivery import Delivery, make_folder
from receiptx.bookkeeping.handover.outstanding import Change
from receiptx.bookkeeping.handover.package import Package, document_of, guid_of
from receiptx.books.booking import Booking
from receiptx.books.choosing import Choice, first_day_of
from receiptx.books.datev import extf
from receiptx.books.datev.batch import lines_of, name_sundry
from receiptx.books.datev.creditors import creditors_file
from receiptx.books.datev.settings import DatevSettings
from receiptx.books.entering import touch
from receiptx.books.ledger import Books
from receiptx.books.sheets.truth_files import PathName
from receiptx.books.store import DEFAULT_FOLDER, now
from receiptx.errors import DocumentError, ReceiptxError
from receiptx.record.reasons import Reason
from receiptx.truth.sheets import Warn
from receiptx.values.firm import Creditor


@dataclass
class Handover:
    files: list[Path] = field(default_factory=list)
    """Empty if there was nothing new."""
    booked: int = 0
    reversed: int = 0
    left_out: list[str] = field(default_factory=list)
    """The month's bills that could not go, each with the reason."""
    other_months: Counter[str] = field(default_factory=Counter)
    """Earlier months with bills left, and any with a correction that has not gone."""
    knows_firm: bool = True
    """Without the firm's name, an invoice that is made out to someone else passes the check."""


def handover(
    month: str,
    output: PathName,
    books: PathName = DEFAULT_FOLDER,
    *,
    again: bool = False,
    number: int | None = None,
    config: PathName | None = None,
    warn: Warn = lambda _: None,
) -> Handover:
    """Write the batch, the documents and the new creditors of a month into the folder `output`.

    Only what has not gone before goes. A bill that was changed since is reversed and booked anew.
    `again` repeats the month's last handover instead, or that of this `number`.
    """
    name = f"{first_day_of(month):%Y-%m}"
    if number is not None and not again:
        raise ReceiptxError("--number says which handover --again repeats")
    with Books(books, config, warn=warn) as opened, opened.lock("handover"):
        run = _Run(opened, opened.config.datev_for("a handover"), Path(output))
        if again:
            run.repeat(name, number)
        else:
            run.finish_interrupted()
            run.hand_over(name)
        run.name_other_months(name)
    return run.result


class _Line(NamedTuple):
    """A row of the table `handed`. Without a status, the bill is only reversed."""

    bill: int
    status: str | None
    lines: bytes
    account: str | None = None
    """Set if the creditor's master data went with it."""
    document: str | None = None
    """The GUID, if the document went with it."""


class _Run:
    def __init__(self, books: Books, settings: DatevSettings, folder: Path) -> None:
        self._books, self._store, self._settings = books, books.store, settings
        self._folder = folder
        self.result = Handover(knows_firm=bool(books.config.firm.name))
        # A decision that is made during this run counts as later than the handover.
        self._decision = self._store.value("SELECT coalesce(max(id), 0) FROM decisions")
        books.verdicts.refresh()

    def hand_over(self, month: str) -> None:
        make_folder(self._folder)
        reversals: dict[str, list[Change]] = {}
        for change in outstanding.changes(self._books, self._settings):
            if change.status:
                line = _Line(change.bill, change.status, change.sent.lines)
                self._record_lines(change.sent.handover, [line])
            elif month in change.months and change.obstacles:
                self._leave_out(f"the change to {change.label}", change.obstacles)
            elif month in change.months:
                reversals.setdefault(change.sent.month, []).append(change)
        # A line's date has no year, so a reversal goes into the month that its booking went into.
        for other in sorted(reversals.keys() - {month}):
            self._make(other, reversals[other], [])
        own = reversals.get(month, [])
        unsent = outstanding.unsent(self._books, Choice.of(month))
        self._make(month, own, [*self._booked_anew(own, month), *unsent])

    def finish_interrupted(self) -> None:
        """Write what a run recorded, if it ended before its files were in place."""
        query = """
            SELECT id, month, number, batch, folder FROM handovers
            WHERE id NOT IN (SELECT handover FROM deliveries)
        """
        for handover, month, number, batch, folder in self._store.rows(query):
            if Delivery(Path(os.fsdecode(folder)), month, number).holds(batch):
                self._delivered(handover, Path(os.fsdecode(folder)))
            else:
                self._books.warn(f"a handover of {month} was interrupted, and is written now")
                self._write_again(handover)

    def repeat(self, month: str, number: int | None) -> None:
        query = "SELECT number, id FROM handovers WHERE month = ?"
        if not (made := dict(self._store.rows(query, month))):
            raise ReceiptxError(f"{month} has not been handed over, so there is nothing to repeat")
        if (number := number or max(made)) not in made:
            raise ReceiptxError(f"{month} has no handover {number}; the last is {max(made)}")
        self._write_again(made[number])
        if len(made) > 1:
            self._books.warn(f"this is handover {number} of {len(made)}; --number repeats another")

    def name_other_months(self, month: str) -> None:
        left = outstanding.unsent_before(self._books, month)
        for change in outstanding.changes(self._books, self._settings):
            if change.sent.month != month and not change.status:
                left[change.sent.month] += 1
        self.result.other_months = left
        for other, count in sorted(left.items()):
            bills = "1 bill" if count == 1 else f"{count} bills"
            self._books.warn(f"{other} has {bills} left; run receiptx handover {other}")

    def _booked_anew(self, reversals: list[Change], month: str) -> list[int]:
        standing = set(self._books.ids(Choice.of(month, "accept,checked"))) if reversals else ()
        return [change.bill for change in reversals if change.bill in standing]

    def _make(self, month: str, reversals: list[Change], bills: list[int]) -> None:
        if not (reversals or bills):
            return
        first = first_day_of(month)
        number = 1 + self._store.value("SELECT count(*) FROM handovers WHERE month = ?", month)
        with Delivery(self._folder, month, number) as delivery:
            delivery.check_is_free()
            undone = [_Line(one.bill, None, extf.reversal(one.sent.lines)) for one in reversals]
            booked, new_creditors = self._book(bills, month, delivery)
            if not (lines := undone + booked):
                return
            head = extf.head(self._settings, first, number=number)
            batch = head + b"".join(line.lines for line in lines)
            creditors = creditors_file(new_creditors, self._settings, first)
            delivery.draft(delivery.batch, batch)
            delivery.draft(delivery.creditors, creditors)
            with self._store.transaction():
                query = "INSERT INTO handovers VALUES (NULL, ?, ?, ?, ?, ?, ?)"
                folder = os.fsencode(self._folder.absolute())
                handover = self._store.run(query, now(), month, number, folder, batch, creditors)
                self._record_lines(handover, lines)
                for line in booked:  # A better copy may have been added meanwhile.
                    if self._store.value("SELECT link FROM verdicts WHERE bill = ?", line.bill):
                        touch(self._store, line.bill)
            self._publish(handover, delivery)

    def _book(
        self, bills: list[int], month: str, delivery: Delivery
    ) -> tuple[list[_Line], list[Creditor]]:
        known = {None, *self._store.column("SELECT DISTINCT account FROM handed")}
        lines, creditors, sundry = list[_Line](), list[Creditor](), 0
        with delivery.drafting(delivery.documents) as file, Package(file) as package:
            for booking in map(self._books.verdicts.booking, bills):
                try:
                    line = self._line_of(booking, month, package)
                except DocumentError as error:
                    self._leave_out(booking.label, error.args)
                    continue
                if not line:
                    continue
                creditor, is_new = booking.owed_to, booking.account not in known
                if creditor and is_new and booking.account == creditor.account:
                    known.add(creditor.account)
                    creditors.append(creditor)
                    line = line._replace(account=creditor.account)
                sundry += not booking.account
                lines.append(line)
        if not len(package):
            delivery.drop(delivery.documents)
        name_sundry(sundry, self._settings, self._books.warn)
        return lines, creditors

    def _line_of(self, booking: Booking, month: str, package: Package) -> _Line | None:
        """Add a bill's document to the package, and return its lines. Raises DocumentError."""
        lines = lines_of(booking, self._settings, guid := guid_of(booking, self._settings))
        if not lines or booking.month != month:
            return None
        if self._store.value("SELECT 1 FROM handed WHERE document = ?", guid):
            return _Line(booking.id, booking.status, lines)  # DATEV refuses a GUID that it has.
        try:
            document = document_of(booking, self._settings)
        except DocumentError as error:
            self._books.warn(f"{booking.label} is booked without its document: {error}")
            return _Line(booking.id, booking.status, lines_of(booking, self._settings))
        if not package.add(document):
            raise DocumentError(Reason.PACKAGE_FULL())
        return _Line(booking.id, booking.status, lines, document=guid)

    def _leave_out(self, label: str, reasons: Sequence[str]) -> None:
        self.result.left_out.append(f"{label} is left out: {'; '.join(reasons)}")
        self._books.warn(self.result.left_out[-1])

    def _record_lines(self, handover: int, lines: list[_Line]) -> None:
        columns = ", ".join(["handover", "decision", *_Line._fields])
        query = f"INSERT INTO handed ({columns}) VALUES (?, ?, ?, ?, ?, ?, ?)"
        self._store.run_each(query, [(handover, self._decision, *line) for line in lines])

    def _write_again(self, handover: int) -> None:
        query = "SELECT month, number, batch, creditors FROM handovers WHERE id = ?"
        [(month, number, batch, creditors)] = self._store.rows(query, handover)
        query = "SELECT bill, document FROM handed WHERE handover = ? AND document IS NOT NULL"
        with Delivery(self._folder, month, number) as delivery:
            if not delivery.holds(batch):
                delivery.check_is_free(delivery.batch)
            if documents := self._store.rows(f"{query} ORDER BY id", handover):
                with delivery.drafting(delivery.documents) as file, Package(file) as package:
                    for bill, guid in documents:
                        self._pack_again(self._books.verdicts.booking(bill), guid, package)
            delivery.draft(delivery.batch, batch)
            delivery.draft(delivery.creditors, creditors)
            self._publish(handover, delivery)

    def _pack_again(self, booking: Booking, guid: str, package: Package) -> None:
        try:
            package.add(replace(document_of(booking, self._settings), guid=guid))
        except DocumentError as error:
            self._leave_out(f"the document of {booking.label}", [str(error)])

    def _publish(self, handover: int, delivery: Delivery) -> None:
        self.result.files += delivery.publish()
        self._delivered(handover, self._folder.absolute())
        query = "SELECT count(DISTINCT bill) FROM handed WHERE handover = ? AND status IS"
        self.result.booked += self._store.value(f"{query} NOT NULL", handover)
        self.result.reversed += self._store.value(f"{query} NULL", handover)

    def _delivered(self, handover: int, folder: Path) -> None:
        query = "INSERT INTO deliveries VALUES (?, ?, ?)"
        self._store.run(query, handover, now(), os.fsencode(folder))
