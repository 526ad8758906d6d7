"""Which records of a log of many runs stand in the books."""

from collections.abc import Iterable, Iterator

import orjson

from receiptx.books.scratch import database
from receiptx.record import Record, failed

_READS = """
    CREATE TABLE reads (at INTEGER PRIMARY KEY, name, sha256, part, failed, record BLOB);
    CREATE INDEX by_hash ON reads (sha256, failed, name);
    CREATE INDEX by_name ON reads (name, failed);
"""
# The reads that wait, less the failures whose bytes were read or failed again. A file that could
# not be opened has no hash, only its name. Part 0 is the whole document.
_WAITING = """
    SELECT record FROM reads r WHERE record IS NOT NULL AND NOT (failed AND CASE WHEN sha256 IS NULL
        THEN EXISTS (SELECT 1 FROM reads WHERE name = r.name AND at > r.at)
        ELSE EXISTS (SELECT 1 FROM reads WHERE sha256 = r.sha256 AND failed = 0
                     AND (part = r.part OR part * r.part = 0))
          OR EXISTS (SELECT 1 FROM reads INDEXED BY by_hash WHERE sha256 = r.sha256 AND failed = 1
                     AND name = r.name AND part = r.part AND at > r.at)
    END) ORDER BY at
"""


def once_each(records: Iterable[Record]) -> Iterator[Record]:
    """Leave out the failures that a later run repeated or made good, and keep the order.

    Bytes that were never read keep their record, whatever later took their name. Records pass at
    once up to the first failure. From there they wait on disk for the end of the input.
    """
    with database(_READS) as reads:
        waiting = False
        for record in records:
            waiting = waiting or failed(record)
            source = record.get("source", "-")
            # Nothing says that two documents from standard input are one.
            nameless = source == "-" and "sha256" not in record
            name = None if nameless else f"{source}\n{record.get('member', '')}"
            part = record.get("part", 1) if record.get("parts", 1) > 1 else 0
            held = orjson.dumps(record) if waiting else None
            read = name, record.get("sha256"), part, failed(record), held
            reads.execute("INSERT INTO reads VALUES (NULL, ?, ?, ?, ?, ?)", read)
            if container := record.get("container"):  # The mail or archive was read, too.
                whole = f"{source}\n", container["sha256"]
                reads.execute("INSERT INTO reads VALUES (NULL, ?, ?, 0, 0, NULL)", whole)
            if not waiting:
                yield record
        for (held,) in reads.execute(_WAITING):
            yield orjson.loads(held)
