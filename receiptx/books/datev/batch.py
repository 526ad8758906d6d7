"""A booking batch of the accepted and checked bills."""

from collections import Counter
from collections.abc import Callable, Iterable
from datetime import date
from typing import BinaryIO

from receiptx.books.booking import BOOKED, Booking
from receiptx.books.datev import extf
from receiptx.books.datev.charts import Chart
from receiptx.books.datev.postings import postings_of
from receiptx.books.datev.settings import DatevSettings
from receiptx.books.store import scratch_database
from receiptx.errors import DocumentError
from receiptx.record.reasons import Reason
from receiptx.truth.sheets import Warn


def lines_of(booking: Booking, settings: DatevSettings, guid: str = "") -> bytes:
    """Return a bill's lines, linked to a document if its GUID is given. A duplicate has none.

    Raises DocumentError with the reasons if the bill waits for a person, or DATEV would refuse it.
    """
    if booking.obstacles:
        raise DocumentError(*booking.obstacles)
    postings = postings_of(booking, settings) if booking.status in BOOKED else []
    return b"".join(extf.line(one, settings.account_length, guid) for one in postings)


def write_batch(
    bookings: Iterable[Booking],
    file: BinaryIO,
    settings: DatevSettings,
    month: date | None,
    leave_out: Callable[[str, list[str]], None],
    warn: Warn,
) -> None:
    """Write a batch. A bill that it should hold and does not goes to `leave_out`, with reasons."""
    years, sundry = Counter[int](), Counter[int]()
    fallback = month or date.today()
    with scratch_database("CREATE TABLE bills (year, day, label, lines)") as bills:
        for booking in bookings:
            try:
                lines = lines_of(booking, settings)
            except DocumentError as error:
                leave_out(booking.label, list(error.args))
                continue
            if not lines:
                why = ["its amount is 0.00"] if booking.status in BOOKED else booking.reasons
                warn(f"{booking.label} is not booked: {'; '.join(why)}")
                continue
            day = booking.day or fallback
            years[year := settings.year_start(day).year] += 1
            sundry[year] += not booking.account
            row = year, day.isoformat(), booking.label, lines
            bills.execute("INSERT INTO bills VALUES (?, ?, ?, ?)", row)

        # A line's date has no year, so a batch holds one fiscal year: that with the most bills.
        year = max(years, key=lambda y: (years[y], y), default=fallback.year)
        for (label,) in bills.execute("SELECT label FROM bills WHERE year != ?", [year]):
            leave_out(label, [Reason.OTHER_YEAR()])
        span = bills.execute("SELECT min(day), max(day) FROM bills WHERE year = ?", [year])
        first, last = (date.fromisoformat(day) if day else fallback for day in span.fetchone())
        file.write(extf.head(settings, first, last))
        query = "SELECT lines FROM bills WHERE year = ? ORDER BY rowid"
        file.writelines(lines for (lines,) in bills.execute(query, [year]))
    name_sundry(sundry[year], settings, warn)


def name_sundry(count: int, settings: DatevSettings, warn: Warn) -> None:
    if count:
        warn(f"bills whose creditor has no account are booked to {Chart(settings).sundry}: {count}")
