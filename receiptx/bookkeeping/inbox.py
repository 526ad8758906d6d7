"""Which files `add` must open. One that is as an earlier run left it is passed over unread."""

import hashlib
import os
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property

from receiptx import limits
from receiptx.books import entering
from receiptx.books.ledger import Books
from receiptx.errors import DocumentError
from receiptx.reading.files.formats import is_tar, is_zip
from receiptx.reading.files.names import escape_name
from receiptx.reading.files.reruns import Rerun
from receiptx.reading.files.walking import read_bytes
from receiptx.record import Record

_RETRIES = 2
"""How often a file that failed is tried again, since the cause may have passed."""
_READ = f"""
    SELECT sha256, part, parts FROM bills WHERE retired IS NULL AND sha256 IS NOT NULL
    AND (rank > {entering.FAILED} OR EXISTS (SELECT 1 FROM decisions WHERE bill = bills.id))
"""


class Inbox:
    def __init__(self, books: Books) -> None:
        self._books = books
        self._folder = os.getcwd()
        self._states: dict[str, str | None] = {}
        self.waiting: list[str] = []
        """The files that are still being written."""

    def changed(self, paths: Iterable[str]) -> list[str]:
        query = "SELECT path, state FROM files WHERE tries_left = 0"
        known = dict(self._books.store.rows(query))
        found = []
        for path in paths:
            state = _state(path)
            if state is None or state != known.get(self._key(path)):
                self._states[path] = state
                found.append(path)
        return found

    def unread(self, paths: Iterable[str]) -> list[str]:
        """Return the files that are whole, and whose bytes the books do not know."""
        unread, known = list[str](), list[str]()
        for path in paths:
            data = b""
            with suppress(DocumentError):  # Reading it again gives the error record.
                data = read_bytes(path, limits.SECONDS_A_PAGE)
            if self._is_known(path, data):
                known.append(path)
            else:
                (self.waiting if self._rerun.must_wait(path, data) else unread).append(path)
        self.note(known, is_done=True)
        return unread

    def note_known(self, paths: Iterable[str]) -> None:
        """Spare the next run the files that have come as records."""
        known = []
        for path in self.changed(path for path in paths if path != "-" and os.path.isfile(path)):
            with suppress(DocumentError):
                if self._is_known(path, read_bytes(path, limits.SECONDS_A_PAGE)):
                    known.append(path)
        self.note(known, is_done=True)

    def note(self, paths: Iterable[str], is_done: bool) -> None:
        query = """
            INSERT INTO files VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET state = ?2,
            tries_left = CASE WHEN ?3 AND state = ?2 THEN max(tries_left - 1, 0) ELSE ?3 END
        """
        tries = 0 if is_done else _RETRIES
        if rows := [(self._key(path), self._states[path], tries) for path in paths]:
            with self._books.store.transaction():
                self._books.store.run_each(query, rows)

    def documents_read(self) -> list[Record]:
        """Return what `ocr` needs of earlier records to leave out the known members of a mail."""
        return [
            {"source": "-", "sha256": sha256, "part": part, "parts": parts}
            for sha256, part, parts in self._books.store.rows(_READ)
        ]

    def _is_known(self, path: str, data: bytes) -> bool:
        sha256 = hashlib.sha256(data).hexdigest()
        rows = self._books.store.rows(f"{_READ} AND sha256 = ?", sha256)
        if not rows or len({part for _, part, _ in rows}) < max(parts for *_, parts in rows):
            return False
        with suppress(DocumentError):  # Its record may have come without it.
            assert self._books.documents
            self._books.documents.keep({"source": escape_name(path), "sha256": sha256})
        # Version 0.1.0 wrote a good record for an archive of which it had read one PDF.
        return not (is_zip(data) or is_tar(data))

    @cached_property
    def _rerun(self) -> Rerun:
        return Rerun([], self._books.warn)

    def _key(self, path: str) -> bytes:
        return os.fsencode(path if path.startswith("/") else f"{self._folder}/{path}")


def _state(path: str) -> str | None:
    try:
        facts = os.stat(path)
    except OSError:
        return None
    return f"{facts.st_size} {facts.st_mtime_ns} {facts.st_ctime_ns}"
