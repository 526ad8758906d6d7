"""Read documents on a pool of workers, which share a document's sheets when they are idle."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial

from receiptx import limits
from receiptx.reading.opened import OpenedDocument, joined, words_in
from receiptx.reading.options import ReadOptions
from receiptx.record import Record
from receiptx.workers.pool import Pool
from receiptx.workers.process import Worker


class Readers:
    """Up to `jobs` workers that read. None outlives `close`."""

    def __init__(self, new_worker: Callable[[], Worker], jobs: int, options: ReadOptions) -> None:
        self._pool = Pool(new_worker, lambda tasks: min(int(tasks), jobs))
        self._jobs, self._options = jobs, options
        self._room = threading.Semaphore(2 * jobs)

    def start(self, data: bytes) -> Callable[[], Record]:
        """Start on a document, and return what waits for its keys or raises DocumentError.

        This waits while other documents queue, which bounds the bytes in memory.
        """
        self._room.acquire()
        sheets = _Sheets()
        rest = self._pool.submit(partial(self._read, data, sheets))
        rest.add_done_callback(lambda _: self._room.release())
        return partial(sheets.joined, rest)

    def close(self) -> None:
        self._pool.close()

    def _read(self, data: bytes, sheets: "_Sheets", worker: Worker) -> Record:
        worker.hold(OpenedDocument, data, self._options)
        sheets.count, can_share = worker.call(OpenedDocument.plan)
        for _ in range(min(sheets.count, self._jobs) - 1 if can_share else 0):
            self._pool.submit(partial(self._help, data, sheets))
        return worker.call(OpenedDocument.rest) if sheets.read(worker) else {}

    def _help(self, data: bytes, sheets: "_Sheets", worker: Worker) -> None:
        """Read sheets if any are left. No document waits for a helper that comes too late."""
        if sheets.are_left():
            worker.hold(OpenedDocument, data, self._options)
            sheets.read(worker)


class _Sheets:
    """A document's sheets, which workers claim one by one."""

    def __init__(self) -> None:
        self.count = self._words = 0
        self._claimed: list[Future[Record]] = []
        self._has_failed = False
        self._lock = threading.Lock()

    def are_left(self) -> bool:
        return len(self._claimed) < self.count and not self._has_failed

    def read(self, worker: Worker) -> bool:
        """Read until none is left, and tell whether all went well."""
        while True:
            with self._lock:
                if not self.are_left():
                    return not self._has_failed
                number = len(self._claimed)
                self._claimed.append(sheet := Future[Record]())
            try:
                piece = worker.call(OpenedDocument.sheet, number)
                with self._lock:
                    self._words += words_in(piece)
                    limits.WORDS.check(self._words)
                sheet.set_result(piece)
            except Exception as error:
                self._has_failed = True
                sheet.set_exception(error)

    def joined(self, rest: Future[Record]) -> Record:
        """Wait for the whole document. The first bad sheet gives its error."""
        last = rest.result()
        return joined((sheet.result() for sheet in self._claimed), last)
