"""The database of the books: its tables, its format version, and its transactions."""

import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from receiptx.errors import ReceiptxError

FORMAT = 1
DATABASE = "books.sqlite"
DEFAULT_FOLDER = "books"

_APPLICATION = int.from_bytes(b"RcpX")
_PATIENCE_SECONDS = 600
"""How long to wait for another run's transaction."""

_TABLES = """
    -- A bill is never deleted. One that a new cut or a good reading has replaced is `retired`.
    CREATE TABLE bills (id INTEGER PRIMARY KEY, added TEXT, retired TEXT, sha256 TEXT, region TEXT,
                        part INTEGER, parts INTEGER, source TEXT, member TEXT, rank INTEGER,
                        check_version INTEGER);
    CREATE INDEX bills_by_check ON bills (check_version);
    CREATE INDEX bills_by_hash ON bills (sha256, region);
    CREATE INDEX failures_by_hash ON bills (sha256, rank) WHERE rank = 0;
    CREATE INDEX bills_without_hash ON bills (source) WHERE sha256 IS NULL;
    CREATE TABLE records (bill INTEGER PRIMARY KEY, record BLOB);

    -- These are only ever appended to.
    CREATE TABLE decisions (id INTEGER PRIMARY KEY, at TEXT, bill INTEGER, origin TEXT,
                            changes BLOB, undone BLOB);
    CREATE INDEX decisions_by_bill ON decisions (bill);
    CREATE TABLE handovers (id INTEGER PRIMARY KEY, at TEXT, month TEXT, number INTEGER,
                            folder BLOB, batch BLOB, creditors BLOB);
    CREATE TABLE deliveries (handover INTEGER, at TEXT, folder BLOB);
    CREATE TABLE handed (id INTEGER PRIMARY KEY, handover INTEGER, bill INTEGER, status TEXT,
                         decision INTEGER, lines BLOB, account TEXT, document TEXT);
    CREATE INDEX handed_by_bill ON handed (bill);
    CREATE INDEX handed_by_document ON handed (document);
    CREATE INDEX handed_by_handover ON handed (handover);

    -- What each bill taught at its last decision, the sum by seller, and the bills to predict anew.
    CREATE TABLE lessons (bill INTEGER PRIMARY KEY, decision INTEGER, read_as TEXT, seller TEXT,
                          facts BLOB, lesson BLOB);
    CREATE INDEX lessons_by_bill ON lessons (bill, decision);
    CREATE INDEX lessons_by_seller ON lessons (seller, decision);
    CREATE TABLE sellers (seller TEXT PRIMARY KEY, spelling TEXT, vatid TEXT, decision INTEGER,
                          facts BLOB, memory BLOB);
    CREATE INDEX sellers_by_spelling ON sellers (spelling);
    CREATE INDEX sellers_by_vatid ON sellers (vatid);
    CREATE TABLE outdated (bill INTEGER PRIMARY KEY);
"""
_DERIVED_TABLES = """
    -- These only save time, and follow from the tables above and from the settings.
    CREATE TABLE files (path BLOB PRIMARY KEY, state TEXT, tries_left INTEGER) WITHOUT ROWID;
    CREATE TABLE verdicts (bill INTEGER PRIMARY KEY, settings TEXT, status TEXT, refused INTEGER,
                           day TEXT, creditor TEXT, account TEXT, words TEXT, is_zero INTEGER,
                           link BLOB, original INTEGER);
    CREATE INDEX verdicts_by_settings ON verdicts (settings);
    CREATE INDEX verdicts_by_day ON verdicts (day);
    CREATE INDEX verdicts_by_original ON verdicts (original) WHERE original IS NOT NULL;
    CREATE TABLE clues (clue TEXT, strong INTEGER, bill INTEGER,
                        PRIMARY KEY (clue, strong, bill)) WITHOUT ROWID;
    CREATE INDEX clues_by_bill ON clues (bill);
    CREATE TABLE texts (bill INTEGER PRIMARY KEY, text TEXT);
"""


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


class Store:
    """One thread's connection. Without a folder, the database is a file that deletes itself.

    It has SQLite's rollback journal, so between transactions the one file holds everything. A
    query's rows are fetched at once, since an open cursor would keep other runs from writing.
    """

    def __init__(self, folder: Path | None, create: bool = False) -> None:
        self.folder, self._is_read_only = folder, False
        if folder and create:
            _make(folder)
        elif folder and not (folder / DATABASE).exists():
            raise ReceiptxError(
                f"there are no books in {folder}/: make them with receiptx add, or give --books DIR"
            )
        try:
            path = folder / DATABASE if folder else ""
            self._connection = sqlite3.connect(path, _PATIENCE_SECONDS, isolation_level=None)
        except sqlite3.DatabaseError as error:
            raise self._unusable(error) from None
        try:
            self._prepare()
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._connection.close()

    def rows(self, query: str, *values: object) -> list[Any]:
        try:
            return self._connection.execute(query, values).fetchall()
        except sqlite3.DatabaseError as error:
            raise self._unusable(error) from None

    def column(self, query: str, *values: object) -> list[Any]:
        return [row[0] for row in self.rows(query, *values)]

    def value(self, query: str, *values: object) -> Any:
        """Return the first cell of a query's result, or None."""
        rows = self.rows(query, *values)
        return rows[0][0] if rows else None

    def run(self, statement: str, *values: object) -> int:
        """Change something. After an INSERT, return the new row's id."""
        try:
            return self._connection.execute(statement, values).lastrowid or 0
        except sqlite3.DatabaseError as error:
            raise self._unusable(error) from None

    def run_each(self, statement: str, rows: Sequence[Sequence[object]]) -> None:
        for values in rows:
            self.run(statement, *values)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Keep other writers out, and store all of a block or nothing. It can be nested."""
        if self._connection.in_transaction:
            yield
            return
        self.run("BEGIN" if self._is_read_only else "BEGIN IMMEDIATE")
        try:
            yield
            self.run("COMMIT")
        finally:
            self._connection.rollback()

    def _prepare(self) -> None:
        if not self.value("PRAGMA schema_version"):
            with self.transaction():
                if not self.value("PRAGMA schema_version"):  # Another run may have been first.
                    self._create_tables()
        if self.value("PRAGMA application_id") != _APPLICATION:
            raise ReceiptxError(f"{self.folder}/{DATABASE} is another program's database")
        if (found := self.value("PRAGMA user_version")) != FORMAT:
            raise ReceiptxError(
                f"the books in {self.folder} have format {found}, and this receiptx reads "
                f"format {FORMAT}: upgrade receiptx"
            )
        if self.folder and not all(os.access(self.folder / n, os.W_OK) for n in ("", DATABASE)):
            self._shadow_verdicts()

    def _shadow_verdicts(self) -> None:
        """Let a backup that cannot be written be judged by other settings, in temporary tables."""
        self._is_read_only = True
        for statement in _DERIVED_TABLES.split(";"):
            if "verdicts" in statement or "clues" in statement:
                self.run(statement.replace("CREATE TABLE", "CREATE TEMP TABLE"))
        for table in ("verdicts", "clues"):
            self.run(f"INSERT INTO temp.{table} SELECT * FROM main.{table}")

    def _create_tables(self) -> None:
        # `executescript` would end the transaction.
        for statement in (_TABLES + _DERIVED_TABLES).split(";"):
            self.run(statement)
        self.run(f"PRAGMA application_id = {_APPLICATION}")
        self.run(f"PRAGMA user_version = {FORMAT}")

    def _unusable(self, error: sqlite3.DatabaseError) -> ReceiptxError:
        place = f"books in {self.folder}" if self.folder else "folder for temporary files"
        return ReceiptxError(f"cannot use the {place}: {error}")


@contextmanager
def scratch_database(schema: str) -> Iterator[sqlite3.Connection]:
    """Give a temporary database, which keeps memory flat however many bills there are."""
    try:
        with closing(sqlite3.connect("")) as connection:
            connection.executescript(schema)
            yield connection
    except sqlite3.OperationalError as error:
        raise ReceiptxError(f"cannot use the folder for temporary files: {error}") from None


def _make(folder: Path) -> None:
    """Make the folder, for its owner only. One that is there keeps its mode."""
    try:
        os.makedirs(folder, 0o700, exist_ok=True)
    except OSError as error:
        cause = "it is a file" if isinstance(error, FileExistsError) else error.strerror
        raise ReceiptxError(f"cannot make the books in {folder}: {cause}") from None
