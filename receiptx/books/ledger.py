"""Which records of a log of many runs stand in the books, and which of them are duplicates.

What must be remembered of earlier documents is kept in a temporary database on disk.
"""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from decimal import Decimal

import orjson

from receiptx.errors import ReceiptxError
from receiptx.record import Record, failed, value_of
from receiptx.values.compare import canonical

_READS = """
    CREATE TABLE reads (at INTEGER PRIMARY KEY, source TEXT, sha256 TEXT, failed, record BLOB);
    CREATE INDEX by_hash ON reads (sha256, failed, source);
    CREATE INDEX by_name ON reads (source, failed);
"""
# The reads that wait, less the failures whose bytes were read or failed again. With each
# failure comes the next good read of its name. A missing file has no hash, only its name.
_WAITING = """
    SELECT at, record, CASE WHEN failed AND source != '-' THEN
        (SELECT min(at) FROM reads WHERE source = r.source AND failed = 0 AND at > r.at) END
    FROM reads r WHERE record IS NOT NULL AND NOT (failed AND CASE WHEN sha256 IS NULL
        THEN EXISTS (SELECT 1 FROM reads WHERE source = r.source AND failed = 1 AND at > r.at)
        ELSE EXISTS (SELECT 1 FROM reads WHERE sha256 = r.sha256 AND failed = 0)
          OR EXISTS (SELECT 1 FROM reads INDEXED BY by_hash
                     WHERE sha256 = r.sha256 AND failed = 1 AND source = r.source AND at > r.at)
    END) ORDER BY at
"""
_REPLACES = "an earlier file of this name could not be read"


def once_each(records: Iterable[Record]) -> Iterator[Record]:
    """Leave out the failures that a later run repeated or made good, and keep the order.

    Records pass at once up to the first failure. From there they wait for the end of the input.
    """
    with _database(_READS) as database:
        waiting = False
        for record in records:
            waiting = waiting or failed(record)
            read = record.get("source"), record.get("sha256"), failed(record)
            held = orjson.dumps(record) if waiting else None
            database.execute("INSERT INTO reads VALUES (NULL, ?, ?, ?, ?)", [*read, held])
            if not waiting:
                yield record
        replacing: set[int] = set()
        for at, held, read_later in database.execute(_WAITING):
            record = orjson.loads(held)
            if at in replacing:
                replacing.remove(at)
                record["reasons"] = [*record.get("reasons", []), _REPLACES]
            if read_later is None:
                yield record
            elif record.get("sha256"):
                # Other bytes under its name: the file was completed, or the name was used again.
                replacing.add(read_later)


def with_duplicates(records: Iterable[Record]) -> Iterator[tuple[Record, str | None]]:
    """Pair each record with the source of an earlier one that is the same bill, or None."""
    with _database("CREATE TABLE bills (bill PRIMARY KEY, source) WITHOUT ROWID") as database:
        for record in records:
            bill = _bill(record)
            first = database.execute("SELECT source FROM bills WHERE bill = ?", [bill]).fetchone()
            if bill and not first:
                source = record.get("source") or "-"
                database.execute("INSERT INTO bills VALUES (?, ?)", [bill, source])
            yield record, first[0] if first else None


def _bill(record: Record) -> str | None:
    """Return what identifies a bill. Many receipts print no number, so that may be absent."""
    if failed(record):
        return None
    fields = ("invoicenumber", "creditorname", "documentdate", "grossamount")
    values = [canonical(field, value_of(record, field)) for field in fields]
    if None in values[1:]:
        return record.get("sha256")
    return repr([float(value) if isinstance(value, Decimal) else value for value in values])


@contextmanager
def _database(schema: str) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect("")) as database:  # "" is a file that deletes itself
            database.executescript(schema)
            yield database
    except sqlite3.OperationalError as error:
        raise ReceiptxError(f"cannot use the folder for temporary files: {error}") from None
