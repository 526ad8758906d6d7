"""A temporary database, which keeps memory flat however long the log is."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager

from receiptx.errors import ReceiptxError


@contextmanager
def database(schema: str) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect("")) as connection:  # "" is a file that deletes itself
            connection.executescript(schema)
            yield connection
    except sqlite3.OperationalError as error:
        raise ReceiptxError(f"cannot use the folder for temporary files: {error}") from None
