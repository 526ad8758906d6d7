"""Which documents are the same bill, which copy is booked, and what a reminder is about."""

import sqlite3
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from receiptx.books.booking import Booking
from receiptx.reasons import Reason
from receiptx.record import value_of
from receiptx.truth.joining import names_of
from receiptx.values.compare import fold
from receiptx.values.names import are_alike
from receiptx.values.shares import decimal_of

SCHEMA = """
    CREATE TABLE copies (at INTEGER PRIMARY KEY, label, role, turn, quality, bytes, creditor, vatid,
                         number, day, gross, read_creditor, read_number, read_day, read_gross,
                         booked);
    CREATE TABLE firsts (at INTEGER, as_read, bytes, creditor, vatid, number, day, gross, folded);
    CREATE INDEX by_creditor ON firsts (folded, number, day);
    CREATE INDEX by_copy ON firsts (at);
    CREATE INDEX by_bytes ON firsts (bytes);
    CREATE INDEX by_number ON firsts (number, day, gross);
    CREATE INDEX by_total ON firsts (day, gross);
    CREATE TABLE links (at INTEGER PRIMARY KEY, first INTEGER, certain);
    CREATE INDEX by_first ON links (first);
"""
_FIRSTS = """
    SELECT f.at, role, as_read, f.creditor, f.vatid FROM firsts f JOIN copies USING (at)
    WHERE """
_SOON_AGAIN = "f.number = ? AND f.gross = ? AND abs(julianday(f.day) - julianday(?)) < 120"
_COMPARED = 20
"""With more bills than this of one number, day and amount, the name must be the same."""
_TELLING = 5
"""A shorter number may be a till's, which starts again each day."""
_TURNS = {"corrected": 1, "checked": 2, "lookalike": 4, "reminder": 5}
"""Which copies become the original first. The others have turn 3. In a turn, quality decides."""
_CHECKED = ("corrected", "checked")
_IDENTIFYING = ("invoicenumber", "documentdate", "grossamount")
_NO_BILLS = ("lookalike", "reminder")


class _Copy(NamedTuple):
    at: int
    label: str
    role: str
    turn: int
    quality: int
    bytes: str | None
    creditor: str | None
    vatid: str | None
    number: str | None
    day: str | None
    gross: float | None
    read_creditor: str | None
    read_number: str | None
    read_day: str | None
    read_gross: float | None
    booked: str
    """All that its booking consists of."""


class _Link(NamedTuple):
    first: int
    role: str
    certain: bool


class Duplicates:
    """Give it every booking by `add`, let it `settle`, and then have it `mark` each."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._run = database.execute

    def add(self, at: int, booking: Booking) -> None:
        if booking.status == "error":
            return
        role, origin = _role(booking), names_of(booking.record)[-1]
        self._run(
            f"INSERT INTO copies VALUES ({', '.join('?' * len(_Copy._fields))})",
            [
                *(at, booking.label, role, _TURNS.get(role, 3), _quality(booking)),
                f"{origin.sha256}#{origin.part}" if origin.sha256 else None,
                *(booking.values["creditorname"], booking.vatid),
                *_comparable(*(booking.values[key] for key in _IDENTIFYING)),
                value_of(booking.record, "creditorname"),
                *_comparable(*(value_of(booking.record, key) for key in _IDENTIFYING)),
                repr(
                    [
                        *_comparable(*(booking.values[key] for key in _IDENTIFYING)),
                        [(float(share.rate), float(share.gross)) for share in booking.shares],
                        sorted(booking.correction.instructions.items()),
                    ]
                ),
            ],
        )

    def settle(self) -> None:
        for copy in map(
            _Copy._make, self._run("SELECT * FROM copies ORDER BY turn, quality, day, at")
        ):
            link = self._find(copy)
            if link and link.certain and self._outranks(copy, link):
                self._run("UPDATE links SET first = ? WHERE first = ?", [copy.at, link.first])
                self._run("UPDATE firsts SET at = ? WHERE at = ?", [copy.at, link.first])
                self._run("INSERT INTO links VALUES (?, ?, 1)", [link.first, copy.at])
                link = None
            if link and copy.role == "forced" and self._copy(link.first).bytes != copy.bytes:
                link = None
            if link:
                self._run("INSERT INTO links VALUES (?, ?, ?)", [copy.at, link.first, link.certain])
            if not link or not link.certain:
                self._register(copy)

    def mark(self, at: int, booking: Booking) -> None:
        query = (
            "SELECT label, role, certain FROM links l JOIN copies c ON c.at = first WHERE l.at = ?"
        )
        link = self._run(query, [at]).fetchone()
        if link is None:
            if booking.kind == "reminder" and not booking.is_bill:
                booking.reasons.append(Reason.INVOICE_MISSING())
            return
        booking.duplicate, role, certain = link
        if booking.instruction("book") is False:
            return
        if role == "excluded" and booking.is_bill:
            booking.status, reason = "review", Reason.COPY_OF_EXCLUDED
        elif not certain:
            booking.status, reason = "review", Reason.MAYBE_SAME
        else:
            reminds = _role(booking) == "reminder" and role not in _NO_BILLS
            booking.status = "duplicate"
            reason = Reason.REMINDS_OF if reminds else Reason.SAME_BILL
        booking.reasons.insert(0, reason(original=booking.duplicate))

    def _register(self, copy: _Copy) -> None:
        now = copy.creditor, copy.vatid, copy.number, copy.day, copy.gross
        read = copy.read_creditor, copy.vatid, copy.read_number, copy.read_day, copy.read_gross
        for values in dict.fromkeys([now, read]):
            row = [copy.at, values != now, copy.bytes, *values, fold(values[0] or "")]
            self._run("INSERT INTO firsts VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", row)

    def _find(self, copy: _Copy) -> _Link | None:
        for at, role, *_ in self._run(f"{_FIRSTS} f.bytes = ?", [copy.bytes]):
            return _Link(at, role, True)
        if copy.role == "reminder":
            return next(self._alike(copy, "f.number = ?", [copy.number]), None)
        if copy.role == "lookalike":
            return None
        number, day, gross = copy.number, copy.day, copy.gross
        same = "f.number IS ? AND f.day = ? AND f.gross = ?"
        links = sorted(self._alike(copy, same, [number, day, gross]), key=lambda o: not o.certain)
        if links or copy.role in _CHECKED:
            return links[0] if links else None
        # One of the two may be misread: a number is missing, or the amount or the date is
        # another, as on a reminder that was taken for an invoice.
        unnumbered = "f.number IS NULL" if number else "f.number IS NOT NULL"
        for condition, values in (
            (f"{unnumbered} AND f.day = ? AND f.gross = ?", [day, gross]),
            ("f.number = ? AND f.day = ? AND f.gross * ? > 0", [number, day, gross]),
            (_SOON_AGAIN, [number if len(number or "") >= _TELLING else None, gross, day]),
        ):
            for link in self._alike(copy, condition, values):
                return link._replace(certain=False)
        return None

    def _alike(self, copy: _Copy, condition: str, values: Sequence[object]) -> Iterator[_Link]:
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
            if role in _NO_BILLS or (as_read and copy.role == "corrected"):
                continue
            if (vatid and vatid == copy.vatid) or any(
                creditor and are_alike(creditor, str(name)) for name in names
            ):
                yield _Link(at, role, not (as_read and self._was_renumbered(at)))

    def _was_renumbered(self, at: int) -> bool:
        """Tell whether a correction may have shown a bill to be another than it seemed."""
        copy = self._copy(at)
        return copy.number is None or copy.number != copy.read_number

    def _outranks(self, copy: _Copy, link: _Link) -> bool:
        """Tell a copy that is better than the checked one, and is asked for or says the same."""
        if copy.role not in ("forced", "accept", "checked") or link.role not in _CHECKED:
            return False
        first = self._copy(link.first)
        if copy.role == "forced":
            return (copy.quality, copy.at) < (first.quality, first.at)
        return copy.booked == first.booked and copy.quality // 10 < first.quality // 10

    def _copy(self, at: int) -> _Copy:
        return _Copy._make(self._run("SELECT * FROM copies WHERE at = ?", [at]).fetchone())


def _comparable(
    number: str | None, day: str | None, gross: str | None
) -> tuple[str | None, str | None, float | None]:
    amount = decimal_of(gross)
    return fold(number or "") or None, day, None if amount is None else float(amount)


def _role(booking: Booking) -> str:
    if not booking.is_bill:
        return "reminder" if booking.kind == "reminder" else "lookalike"
    if booking.status == "excluded":
        return "excluded"
    if booking.instruction("book"):
        return "forced"  # It is a bill of its own, whatever it looks like a copy of.
    if booking.status == "checked" and any(map(booking.corrects, _IDENTIFYING)):
        return "corrected"
    return booking.status


def _quality(booking: Booking) -> int:
    """Rank a copy, the best lowest: by tens XML, a PDF's text and a picture."""
    record = booking.record
    gross = record.get("fields", {}).get("grossamount")
    origins = {page.get("origin") for page in record.get("pages", [])}
    source = 0 if gross and gross["origin"] == "xml" else 2 if origins & {"ocr", None} else 1
    return 10 * source + 2 * (record.get("status") != "accept") + ("filed_from" not in record)
