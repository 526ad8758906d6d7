"""Which documents are the same bill, which copy is booked, and what replaces or recalls a bill."""

import pickle
import sqlite3
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from receiptx.books.booking import Booking
from receiptx.books.decisions import Link
from receiptx.books.duplicates.copies import Copy, copy_of
from receiptx.books.duplicates.printed import are_one
from receiptx.record.reasons import Reason
from receiptx.truth.regions import are_same_region
from receiptx.values.compare import fold
from receiptx.values.names import are_alike

SCHEMA = f"""
    CREATE TABLE copies (at INTEGER PRIMARY KEY, {", ".join(Copy._fields[1:])});
    CREATE TABLE firsts (at INTEGER, as_read, sha256, creditor, vatid, number, day, gross, folded);
    CREATE INDEX by_creditor ON firsts (folded, number, day);
    CREATE INDEX by_copy ON firsts (at);
    CREATE INDEX by_hash ON firsts (sha256);
    CREATE INDEX by_number ON firsts (number, day, gross);
    CREATE INDEX by_total ON firsts (gross, day);
    CREATE TABLE links (at INTEGER PRIMARY KEY, first INTEGER, certain);
    CREATE INDEX by_first ON links (first);
    CREATE TABLE replaced (at INTEGER PRIMARY KEY, correction INTEGER);
"""
_FIRSTS = """
    SELECT f.at, role, as_read, f.creditor, f.vatid FROM firsts f JOIN copies USING (at)
    WHERE """
_SOON_AGAIN = "f.number = ? AND abs(julianday(f.day) - julianday(?)) < 120"
_COMPARED = 20
"""With more bills than this of one number, day and amount, the name must be the same."""
_TELLING = 5
"""A shorter number may be a till's, which starts again each day."""
_CHECKED = ("amended", "corrected", "checked")
_NO_BILLS = ("lookalike", "reminder")


class _Match(NamedTuple):
    first: int
    role: str
    certain: bool


class Duplicates:
    """Give it each booking by `add`. Then `links` says how they bear on each other."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._run = database.execute

    def add(self, booking: Booking) -> None:
        if booking.status == "error":
            return
        self._run(
            f"INSERT INTO copies VALUES ({', '.join('?' * len(Copy._fields))})", copy_of(booking)
        )

    def links(self) -> Iterator[tuple[int, Link]]:
        in_turn = self._run("SELECT * FROM copies ORDER BY turn, quality, day, at")
        for copy in map(Copy._make, in_turn):
            self._settle(copy)
        for copy in map(Copy._make, self._run("SELECT * FROM copies WHERE replaces IS NOT NULL")):
            self._replace_earlier(copy)
        query = """
            SELECT at, first, certain, correction FROM copies
            LEFT JOIN links USING (at) LEFT JOIN replaced USING (at)
            WHERE first IS NOT NULL OR correction IS NOT NULL OR role = 'reminder' OR prepaid
        """
        for at, first, certain, correction in self._run(query):
            if correction is not None:
                label = self._copy(correction).label
                yield at, Link("excluded", Reason.REPLACED.name, label, correction)
            elif first is not None:
                yield at, _link(self._copy(at), self._copy(first), certain)
            elif (copy := self._copy(at)).role == "reminder":
                yield at, Link(None, Reason.INVOICE_MISSING.name)
            elif instalment := self._instalment_of(copy):
                yield at, Link("review", Reason.FINAL_INVOICE.name, None, instalment)

    def _settle(self, copy: Copy) -> None:
        match = self._same_bytes(copy) or self._named(copy) or self._similar(copy)
        if match and match.certain and self._outranks(copy, match):
            self._run("UPDATE links SET first = ? WHERE first = ?", [copy.at, match.first])
            self._run("UPDATE firsts SET at = ? WHERE at = ?", [copy.at, match.first])
            self._run("INSERT INTO links VALUES (?, ?, 1)", [match.first, copy.at])
            match = None
        if match and copy.role == "forced" and not _has_bytes_of(copy, self._copy(match.first)):
            match = None
        if match:
            self._run("INSERT INTO links VALUES (?, ?, ?)", [copy.at, match.first, match.certain])
        if not match or not match.certain:
            now = copy.creditor, copy.vatid, copy.number, copy.day, copy.gross
            read = copy.read_creditor, copy.vatid, copy.read_number, copy.read_day, copy.read_gross
            for values in dict.fromkeys([now, read]):
                row = [copy.at, values != now, copy.sha256, *values, fold(values[0] or "")]
                self._run("INSERT INTO firsts VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", row)

    def _same_bytes(self, copy: Copy) -> _Match | None:
        query = "SELECT at, role, region FROM firsts f JOIN copies USING (at) WHERE f.sha256 = ?"
        for at, role, region in self._run(query, [copy.sha256]):
            if are_same_region(region, copy.region):
                return _Match(at, role, True)
        return None

    def _named(self, copy: Copy) -> _Match | None:
        """Follow a person's word. Of two that are called each other's copy, one stays."""
        if copy.role != "copy":
            return None
        query = """
            SELECT at, role FROM copies WHERE at != ?1
            AND at = coalesce((SELECT first FROM links WHERE at = ?2 AND certain), ?2)
        """
        found = self._run(query, [copy.at, copy.copy_of]).fetchone()
        return _Match(found[0], found[1], True) if found else None

    def _similar(self, copy: Copy) -> _Match | None:
        if copy.role == "reminder":
            return next(self._alike(copy, "f.number = ?", [copy.number]), None)
        if copy.role in ("lookalike", "handed", "distinct") or copy.replaces is not None:
            return None
        number, day, gross = copy.number, copy.day, copy.gross
        same = self._alike(
            copy, "f.number IS ? AND f.day = ? AND f.gross = ?", [number, day, gross]
        )
        matches = sorted(self._by_print(copy, same), key=lambda match: not match.certain)
        if matches or copy.role in _CHECKED:
            return matches[0] if matches else None
        # One of the two may be misread: a number is missing, or the amount or the date is
        # another, as on a reminder or a corrected invoice that was taken for a new one.
        unnumbered = "f.number IS NULL" if number else "f.number IS NOT NULL"
        telling = number if len(number or "") >= _TELLING else None
        for condition, values in (
            (f"{unnumbered} AND f.day = ? AND f.gross = ?", [day, gross]),
            ("f.number = ? AND f.day = ? AND f.gross * ? > 0", [number, day, gross]),
            (f"{_SOON_AGAIN} AND f.gross = ?", [telling, day, gross]),
            (
                f"{_SOON_AGAIN} AND folded = ? AND f.gross * ? > 0",
                [telling, day, fold(copy.creditor or ""), gross],
            ),
        ):
            for match in self._alike(copy, condition, values):
                return match._replace(certain=False)
        return None

    def _by_print(self, copy: Copy, matches: Iterator[_Match]) -> Iterator[_Match]:
        """Sort out the receipts without a number whose print shows them to be others."""
        for match in matches:
            theirs = None if copy.number else self._copy(match.first).printed
            one: bool | None = True
            if theirs and copy.printed:
                one = are_one(pickle.loads(copy.printed), pickle.loads(theirs))
            if one:
                yield match
            elif one is None and copy.role not in _CHECKED:
                yield match._replace(certain=False)

    def _alike(self, copy: Copy, condition: str, values: Sequence[object]) -> Iterator[_Match]:
        """Yield the originals of the same creditor that meet a condition.

        A copy that nobody has corrected also counts where it says what the original said before
        its correction, since one bill tends to be misread in one way.
        """
        names = {copy.creditor, None if copy.role in _CHECKED else copy.read_creditor} - {None}
        firsts = self._run(f"{_FIRSTS} {condition} LIMIT {_COMPARED}", values).fetchall()
        if len(firsts) == _COMPARED:
            namesakes = f"{_FIRSTS} {condition} AND folded = ? LIMIT {_COMPARED}"
            firsts += self._run(namesakes, [*values, fold(copy.creditor or "")])
        for at, role, as_read, creditor, vatid in firsts:
            if role in _NO_BILLS or (as_read and copy.role in ("corrected", "amended")):
                continue
            if (vatid and vatid == copy.vatid) or any(
                creditor and are_alike(creditor, str(name)) for name in names
            ):
                yield _Match(at, role, not (as_read and self._was_renumbered(at)))

    def _was_renumbered(self, at: int) -> bool:
        """Tell whether a correction may have shown a bill to be another than it seemed."""
        copy = self._copy(at)
        return copy.number is None or copy.number != copy.read_number

    def _outranks(self, copy: Copy, match: _Match) -> bool:
        """Tell a copy that is better than the checked one, and is asked for or says the same."""
        if copy.role not in ("forced", "accept", "checked"):
            return False
        if match.role not in ("corrected", "checked"):
            return False
        first = self._copy(match.first)
        if copy.role == "forced":
            return (copy.quality, copy.at) < (first.quality, first.at)
        return copy.booked == first.booked and copy.quality // 10 < first.quality // 10

    def _replace_earlier(self, correction: Copy) -> None:
        """Let a corrected invoice take the place of the one that it cites, or of its namesake."""
        if self._run("SELECT 1 FROM links WHERE at = ?", [correction.at]).fetchone():
            return
        cited = [correction.number, *(correction.replaces or "").split()[:_COMPARED]]
        condition = f"f.number IN ({', '.join('?' * len(cited))}) AND f.gross * ? > 0"
        for match in self._alike(correction, condition, [*cited, correction.gross]):
            earlier = self._copy(match.first)
            # A `yes` keeps it, unless that only let it correct a still earlier one.
            is_older = (earlier.day or "", earlier.at) < (correction.day or "", correction.at)
            if is_older if earlier.replaces is not None else not earlier.book:
                self._run("REPLACE INTO replaced VALUES (?, ?)", [earlier.at, correction.at])

    def _instalment_of(self, final: Copy) -> int | None:
        """Find an earlier bill over just the amount that another deducts as a mere deposit."""
        earlier = self._alike(final, "f.gross = ? AND f.day <= ?", [final.prepaid, final.day])
        return next((one.first for one in earlier if one.role != "excluded"), None)

    def _copy(self, at: int) -> Copy:
        return Copy._make(self._run("SELECT * FROM copies WHERE at = ?", [at]).fetchone())


def _link(copy: Copy, first: Copy, certain: bool) -> Link:
    if copy.book is not None and not copy.book:
        return Link(None, None, first.label, first.at)
    if first.role == "excluded" and copy.role not in (*_NO_BILLS, "copy"):
        return Link("review", Reason.COPY_OF_EXCLUDED.name, first.label, first.at)
    if not certain:
        return Link("review", Reason.MAYBE_SAME.name, first.label, first.at)
    reminds = copy.role == "reminder" and first.role not in _NO_BILLS
    reason = Reason.REMINDS_OF if reminds else Reason.SAME_BILL
    return Link("duplicate", reason.name, first.label, first.at)


def _has_bytes_of(copy: Copy, other: Copy) -> bool:
    same_file = copy.sha256 is not None and copy.sha256 == other.sha256
    return same_file and are_same_region(copy.region, other.region)
