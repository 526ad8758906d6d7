"""A booking batch of the accepted and checked bills."""

import calendar
from collections import Counter
from collections.abc import Callable, Iterable
from datetime import date
from typing import BinaryIO

from receiptx.books.booking import BOOKED, OPEN, Booking
from receiptx.books.datev import extf
from receiptx.books.datev.charts import Chart
from receiptx.books.datev.postings import postings_of
from receiptx.books.datev.settings import DatevSettings
from receiptx.books.scratch import database
from receiptx.errors import DocumentError
from receiptx.reasons import Reason
from receiptx.truth.sheets import Warn


def write_batch(
    bookings: Iterable[Booking],
    file: BinaryIO,
    settings: DatevSettings,
    month: date | None,
    leave_out: Callable[[str, list[str]], None],
    warn: Warn,
) -> None:
    """Write a batch. A bill that it should hold and does not goes to `leave_out`, with reasons."""
    chart, years, sundry = Chart(settings), Counter[int](), Counter[int]()
    with database("CREATE TABLE bills (year, day, label, lines)") as bills:
        for booking in bookings:
            if booking.status in OPEN:
                leave_out(
                    booking.label, [Reason.WAITS()] * (booking.status == "review") + booking.reasons
                )
            elif booking.status not in BOOKED:
                warn(f"{booking.label} is not booked: {'; '.join(booking.reasons)}")
            else:
                try:
                    postings = postings_of(booking, settings, chart)
                except DocumentError as error:
                    leave_out(booking.label, [str(error)])
                    continue
                if not postings:
                    warn(f"{booking.label} is not booked: its amount is 0.00")
                    continue
                day = postings[0].day
                lines = b"".join(extf.line(one, settings.account_length) for one in postings)
                years[year := _fiscal_year(day, settings)] += 1
                sundry[year] += not (booking.creditor and booking.creditor.account)
                row = year, day.isoformat(), booking.label, lines
                bills.execute("INSERT INTO bills VALUES (?, ?, ?, ?)", row)

        # A line's date has no year, so a batch holds one fiscal year: that with the most bills.
        fallback = month or date.today()
        year = max(years, key=lambda y: (years[y], y), default=_fiscal_year(fallback, settings))
        for (label,) in bills.execute("SELECT label FROM bills WHERE year != ?", [year]):
            leave_out(label, [Reason.OTHER_YEAR()])
        span = bills.execute("SELECT min(day), max(day) FROM bills WHERE year = ?", [year])
        first, last = (date.fromisoformat(day) if day else fallback for day in span.fetchone())
        last = last.replace(day=calendar.monthrange(last.year, last.month)[1])
        year_start = date(year, settings.first_month, 1)
        file.write(extf.head(settings, year_start, first.replace(day=1), last))
        query = "SELECT lines FROM bills WHERE year = ? ORDER BY rowid"
        file.writelines(lines for (lines,) in bills.execute(query, [year]))
    if sundry[year]:
        warn(f"bills whose creditor has no account are booked to {chart.sundry}: {sundry[year]}")


def _fiscal_year(day: date, settings: DatevSettings) -> int:
    return max(day.year - (day.month < settings.first_month), date.min.year)
