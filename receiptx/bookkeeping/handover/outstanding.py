"""What the tax adviser lacks: bills that never went, and changes to those that did."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from receiptx.books.booking import Booking
from receiptx.books.choosing import Choice
from receiptx.books.datev import extf
from receiptx.books.datev.batch import lines_of
from receiptx.books.datev.settings import DatevSettings
from receiptx.books.ledger import Books
from receiptx.books.verdicts import LAST_HANDED
from receiptx.errors import DocumentError

_NOT_THERE = f"NOT EXISTS (SELECT 1 FROM handed h WHERE {LAST_HANDED})"
_TO_GO = "status IN ('accept', 'checked', 'review', 'error') AND NOT is_zero"
_MAYBE_CHANGED = f"""
    SELECT bills.id, retired, handover, month, lines
    FROM {Choice.TABLES} JOIN handed h ON {LAST_HANDED} JOIN handovers ON handovers.id = handover
    WHERE verdicts.status IS NOT h.status OR bills.id IN (
        SELECT coalesce(copy.original, d.bill) FROM decisions d
        LEFT JOIN verdicts copy ON copy.bill = d.bill AND copy.status = 'duplicate'
        JOIN handed last ON last.bill = coalesce(copy.original, d.bill)
        GROUP BY last.bill HAVING max(d.id) > max(last.decision)
    )
    ORDER BY bills.id
"""


class Sent(NamedTuple):
    """A bill as the tax adviser has it."""

    handover: int
    month: str
    lines: bytes


@dataclass(frozen=True)
class Change:
    """A bill that was handed over, and has been touched since."""

    bill: int
    label: str
    sent: Sent
    months: frozenset[str]
    """The months that it concerns: where it went, and where it or its replacement now belongs."""
    status: str | None = None
    """Set if its booking is still the same."""
    obstacles: tuple[str, ...] = ()
    """Why it cannot be booked anew yet. Until then, the old booking stands."""


def changes(books: Books, settings: DatevSettings) -> Iterator[Change]:
    """Yield what people have changed. New settings alone change nothing that has gone."""
    for bill, retired, *went in books.store.rows(_MAYBE_CHANGED):
        sent = Sent(*went)
        booking = books.verdicts.booking(bill) if retired else books.bill(bill)
        months = {sent.month, booking.month}
        if booking.link and booking.link.bill:
            months.add(books.verdicts.booking(booking.link.bill).month)
        change = Change(bill, booking.label, sent, frozenset(months))
        yield change if retired else _compared(change, booking, settings)


def _compared(change: Change, booking: Booking, settings: DatevSettings) -> Change:
    try:
        lines = lines_of(booking, settings)
    except DocumentError as error:
        return replace(change, obstacles=error.args)
    # A line's date has no year.
    is_same = booking.month == change.sent.month and extf.same_booking(lines, change.sent.lines)
    return replace(change, status=booking.status) if is_same else change


def unsent(books: Books, choice: Choice) -> list[int]:
    """Return the chosen bills that are to be booked or looked at, and are not with the adviser."""
    books.verdicts.refresh(*choice.in_time())
    condition, *values = choice.condition()
    query = f"SELECT id FROM {Choice.TABLES} WHERE {condition} AND {_TO_GO} AND {_NOT_THERE}"
    return books.store.column(f"{query} ORDER BY day, id", *values)


def unsent_before(books: Books, month: str) -> Counter[str]:
    """Count the same in each earlier month."""
    query = f"""
        SELECT substr(day, 1, 7), count(*) FROM {Choice.TABLES}
        WHERE day < ? AND retired IS NULL AND {_TO_GO} AND {_NOT_THERE} GROUP BY 1
    """
    return Counter(dict(books.store.rows(query, month)))
