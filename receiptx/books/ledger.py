"""From a log of records to the bookings that stand in the books."""

import pickle
from collections.abc import Iterable, Iterator

import orjson

from receiptx.books import duplicates
from receiptx.books.booking import Booking, booking_of
from receiptx.books.corrections import Corrections
from receiptx.books.reruns import once_each
from receiptx.books.scratch import database
from receiptx.firm import Firm
from receiptx.record import Record
from receiptx.truth.joining import Join

_SCHEMA = """
    CREATE TABLE records (at INTEGER PRIMARY KEY, record BLOB);
    CREATE TABLE bookings (at INTEGER PRIMARY KEY, booking BLOB);
"""


def bookings(
    records: Iterable[Record], corrections: Iterable[Join] = (), firm: Firm | None = None
) -> Iterator[Booking]:
    """Yield a booking for each bill, in the order of the records, which must be `checked`.

    `corrections` are what `read_corrections` gives. The best copy of a bill can come last, so
    nothing is yielded before the input ends; until then the records wait on disk.
    """
    said, firm = Corrections(corrections), firm or Firm()
    with database(_SCHEMA + duplicates.SCHEMA) as ledger:
        for record in once_each(records):
            said.meet(record)
            ledger.execute("INSERT INTO records VALUES (NULL, ?)", [orjson.dumps(record)])

        copies = duplicates.Duplicates(ledger)
        for at, held in ledger.execute("SELECT * FROM records"):
            record = orjson.loads(held)
            booking = booking_of(record, said.of(record), firm)
            copies.add(at, booking)
            booking.record = {}
            ledger.execute("INSERT INTO bookings VALUES (?, ?)", [at, pickle.dumps(booking)])
        copies.settle()
        said.report_unmatched()

        for at, held, judged in ledger.execute("SELECT * FROM records JOIN bookings USING (at)"):
            booking = pickle.loads(judged)
            booking.record = orjson.loads(held)
            copies.mark(at, booking)
            yield booking
