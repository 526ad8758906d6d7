"""Each bill's status, worked out once and stored until something that it depends on changes.

A bill is judged on its own, and then beside the bills that it shares a clue with. So a decision
or a new bill costs a few rows, however large the books are.
"""

import math
from collections import Counter
from collections.abc import Iterable, Iterator

import orjson

from receiptx.bill.check import judging
from receiptx.bill.check.values import is_partly_kept
from receiptx.books import entering
from receiptx.books.booking import BOOKED, OPEN, Booking, booking_of
from receiptx.books.choosing import Choice, searchable
from receiptx.books.config import Config
from receiptx.books.datev.postings import Posting, postings_of
from receiptx.books.decisions import HANDED_AS, Correction, Link, decisions_on, summed_up
from receiptx.books.documents import Documents
from receiptx.books.duplicates.copies import clues_of
from receiptx.books.duplicates.linking import SCHEMA, Duplicates
from receiptx.books.sellers import sellers_of, told
from receiptx.books.store import Store, scratch_database
from receiptx.errors import DocumentError
from receiptx.record import Record
from receiptx.record.reasons import Reason
from receiptx.truth.columns import Status
from receiptx.values.compare import fold
from receiptx.values.names import name_key

LAST_HANDED = """
    h.id = (SELECT max(id) FROM handed WHERE bill = bills.id) AND h.status IS NOT NULL
"""
"""Joins a bill to the row `h` of the table `handed` by which the tax adviser has it."""
NOT_HANDED = f"""NOT EXISTS (
    SELECT 1 FROM handed h WHERE {LAST_HANDED}
    AND NOT EXISTS (SELECT 1 FROM decisions d WHERE d.bill = bills.id AND d.id > h.decision)
)"""
_HANDOVER = """
    SELECT status, decision, month, number FROM handed JOIN handovers ON handovers.id = handover
    WHERE bill = ? ORDER BY handed.id DESC LIMIT 1
"""


class Verdicts:
    def __init__(self, store: Store, config: Config, documents: Documents | None) -> None:
        self._store, self._config, self._documents = store, config, documents

    def booking(self, bill: int) -> Booking:
        """Return a bill with its stored link. Call `refresh` first."""
        booking = self._alone(bill)
        if link := self._store.value("SELECT link FROM verdicts WHERE bill = ?", bill):
            _apply(Link(*orjson.loads(link)), booking)
        if booking.status in BOOKED:
            self._inherit(booking)
        booking.record = self._with_kept(booking.record)
        return booking

    def postings(self, booking: Booking) -> tuple[list[Posting], list[str]]:
        """Return a bill's lines for DATEV, or else what would keep it out even if it is checked."""
        is_meant = booking.is_bill and booking.status in (*BOOKED, *OPEN)
        if not (self._config.datev and is_meant) or booking.gross is None:
            return [], []
        try:
            return postings_of(booking, self._config.datev), []
        except DocumentError as error:
            return [], [] if booking.correction.handed_as else [error.args[0]]

    def refresh(self, condition: str = "0", *values: object) -> None:
        """Judge the bills that were touched, and those of a condition if the settings changed."""
        self.renew_records()
        query = f"""
            SELECT bill FROM verdicts WHERE settings IS NULL UNION
            SELECT id FROM {Choice.TABLES} WHERE ({condition}) AND settings != ? AND {NOT_HANDED}
        """
        if self._store.value(f"{query} LIMIT 1", *values, self._config.fingerprint):
            with self._store.transaction():
                self._judge(self._store.column(query, *values, self._config.fingerprint))

    def statuses(self, bills: Iterable[int]) -> Counter[Status]:
        self.refresh()
        query = "SELECT status FROM verdicts WHERE bill = ? AND status IS NOT NULL"
        return Counter(status for bill in bills for status in self._store.column(query, bill))

    def renew_records(self) -> None:
        """Have today's check read the records that an earlier version predicted."""
        query = f"SELECT id FROM bills WHERE check_version < ? AND retired IS NULL AND {NOT_HANDED}"
        for bill in self._store.column(query, judging.VERSION):
            from receiptx.books.einvoices import with_whole_xml
            from receiptx.predictor import renewed

            record = self._record(bill)
            if is_partly_kept(record.get("einvoice", {})):
                record = with_whole_xml(self._with_kept(record))
            record = renewed(record, self._config.firm)
            with self._store.transaction():
                if self._store.value(f"{query} AND id = ?", judging.VERSION, bill):
                    entering.replace_record(self._store, bill, record)

    def _record(self, bill: int) -> Record:
        return entering.record_of(self._store, bill) or {}

    def _with_kept(self, record: Record) -> Record:
        path = self._documents and self._documents.find(record.get("sha256"))
        return record | {"kept": path} if path else record

    def _alone(self, bill: int) -> Booking:
        decisions = decisions_on(self._store, bill)
        said, handover = summed_up(decisions), None
        as_of = decisions[-1].id if said.get("checked") else math.inf
        for status, decision, month, number in self._store.rows(_HANDOVER, bill):
            handover = (month, number) if status else None
            if status and not any(one.id > decision for one in decisions):
                said[HANDED_AS], as_of = status, min(as_of, decision)
        record, firm = self._record(bill), self._config.firm
        known = [one.creditor(as_of) for one in sellers_of(self._store, record, said, firm)]
        booking = booking_of(record, Correction.of(said), firm.knowing(known))
        said |= told(known, said)
        booking.id, booking.handover, booking.decided = bill, handover, said
        if booking.correction.link:
            _apply(booking.correction.link, booking)
        return booking

    def _inherit(self, booking: Booking) -> None:
        """Let an account or a tip count, whichever copy of the bill it was typed for."""
        query = "SELECT bill FROM verdicts WHERE original = ? AND status = 'duplicate'"
        for copy in self._store.column(query, booking.id):
            theirs = Correction.of(summed_up(decisions_on(self._store, copy))).instructions
            theirs.pop("book", None)
            booking.correction.instructions = theirs | booking.correction.instructions

    def _judge(self, bills: list[int]) -> None:
        store = self._store
        with scratch_database(SCHEMA) as scratch:
            copies = Duplicates(scratch)
            # Temporary books are judged once and whole, so they need no clues.
            judged = self._with_neighbours(bills) if store.folder else self._standing(bills)
            for booking in judged:
                self._note(booking)
                if not booking.correction.link:
                    copies.add(booking)
            query = """
                UPDATE verdicts SET link = ?1, status = coalesce(?2, status), original = ?3,
                                    refused = refused AND ?2 IS NULL WHERE bill = ?4
            """
            originals = []
            for bill, link in copies.links():
                store.run(query, orjson.dumps(tuple(link)), link.status, link.bill, bill)
                if store.folder and link.bill and link.status == "duplicate":
                    originals.append(link.bill)
        for original in originals:  # What it inherits may change its refusal.
            refused = self._is_refused(self.booking(original))
            store.run("UPDATE verdicts SET refused = ? WHERE bill = ?", refused, original)

    def _standing(self, bills: Iterable[int]) -> Iterator[Booking]:
        """Yield those of these bills that are not retired."""
        for bill in bills:
            if self._store.value("SELECT retired FROM bills WHERE id = ?", bill):
                self._store.run("REPLACE INTO verdicts (bill, settings) VALUES (?, '')", bill)
            else:
                yield self._alone(bill)

    def _with_neighbours(self, bills: list[int]) -> Iterator[Booking]:
        """Yield these bills, and all that they bore or now bear on. Store their clues."""
        store = self._store
        is_all = len(bills) == store.value("SELECT count(*) FROM verdicts")
        met, followed = set(() if is_all else bills), set[tuple[str, bool]]()

        def follow(clues: Iterable[tuple[str, bool]]) -> None:
            for clue in set(clues) - followed:
                followed.add(clue)
                query = "SELECT bill FROM clues WHERE clue = ? AND strong >= NOT ?"
                bills.extend(new := set(store.column(query, *clue)) - met)
                met.update(new)

        for bill in bills:  # It grows meanwhile.
            before = store.rows("SELECT clue, strong FROM clues WHERE bill = ?", bill)
            clues = set[tuple[str, bool]]()
            for booking in self._standing([bill]):
                yield booking
                clues = set(clues_of(booking))
            if clues != set(before):
                store.run("DELETE FROM clues WHERE bill = ?", bill)
                store.run_each("INSERT INTO clues VALUES (?, ?, ?)", [(*c, bill) for c in clues])
            follow(() if is_all else [*before, *clues])

    def _note(self, booking: Booking) -> None:
        day = booking.day
        creditor, words = _found_by(booking) if self._store.folder else ("", "")
        is_zero = booking.status in BOOKED and booking.gross == 0 and not booking.instruction("tip")
        self._store.run(
            "REPLACE INTO verdicts VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, NULL, NULL)",
            *(booking.id, self._config.fingerprint, booking.status, self._is_refused(booking)),
            *(day and day.isoformat(), creditor, booking.account, words, is_zero),
        )

    def _is_refused(self, booking: Booking) -> bool:
        is_due = booking.status in BOOKED and not booking.correction.handed_as
        return bool(self._store.folder and is_due and self.postings(booking)[1])


def _found_by(booking: Booking) -> tuple[str, str]:
    """Return the texts in which `--creditor` and `--search` look."""
    name, day = booking.values["creditorname"] or "", booking.day
    words = [*booking.values.values(), booking.label, f"{day:%d.%m.%Y}" if day else None]
    words += map(str, booking.correction.instructions.values())
    return f"{name_key(name)} {fold(name)}", searchable(words)


def _apply(link: Link, booking: Booking) -> None:
    booking.link, booking.status = link, link.status or booking.status
    if link.reason:
        reason = Reason[link.reason](original=link.label)
        booking.reasons.insert(0 if link.status else len(booking.reasons), reason)
