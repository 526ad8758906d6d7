"""Workers that read documents in parallel, and share a document's sheets when they are idle.

One thread drives each worker, so one that hangs or dies costs one document.
"""

import math
import os
import sys
import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from receiptx import limits
from receiptx.errors import DocumentError, ReceiptxError
from receiptx.reading.workers.pieces import joined, words_in
from receiptx.reading.workers.process import Worker
from receiptx.record import Record


def usable_cores() -> int:
    """Count the cores that this process may use, within a container's quota."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    with suppress(OSError, ValueError):
        quota, period = map(int, Path("/sys/fs/cgroup/cpu.max").read_text().split())
        return min(cores, math.ceil(quota / period))
    return cores


@dataclass(eq=False)
class _Job:
    data: bytes
    result: Future[Record] = field(default_factory=Future)
    sheets: int = 0
    claimed: int = 0
    helpers_wanted: int = 0
    readers: int = 1
    """The worker that took the job, and the helpers that have claimed a sheet."""
    words: int = 0
    pieces: list[tuple[int, Record]] = field(default_factory=list)
    errors: list[tuple[int, Exception]] = field(default_factory=list)

    def has_sheets_left(self) -> bool:
        return self.claimed < self.sheets and not self.errors

    def finish(self) -> None:
        if self.errors:
            self.result.set_exception(min(self.errors, key=lambda each: each[0])[1])
        else:
            in_order = sorted(self.pieces, key=lambda each: each[0])
            self.result.set_result(joined(piece for _, piece in in_order))


class Pool:
    """Up to `jobs` workers. None outlives `close`."""

    def __init__(self, new_worker: Callable[[], Worker], jobs: int) -> None:
        self._new_worker, self._jobs = new_worker, jobs
        self._workers: list[Worker] = []
        self._waiting: deque[_Job] = deque()
        self._shared: list[_Job] = []
        self._lock = threading.Lock()
        self._work, self._room = threading.Condition(self._lock), threading.Condition(self._lock)
        self._closed = False

    def submit(self, data: bytes) -> Future[Record]:
        """Start on a document. This waits while others queue, which bounds the bytes in memory."""
        with self._lock:
            self._room.wait_for(lambda: len(self._waiting) < self._jobs or self._closed)
            if self._closed:
                raise ReceiptxError("the run has ended")
            self._waiting.append(job := _Job(data))
            self._call(1)
        return job.result

    def close(self) -> None:
        with self._lock:
            self._closed = True
            self._work.notify_all()
            self._room.notify_all()
        for worker in self._workers:
            worker.retire()

    def _call(self, hands: int) -> None:
        for _ in range(0 if self._closed else min(hands, self._jobs - len(self._workers))):
            self._workers.append(worker := self._new_worker())
            threading.Thread(target=self._drive, args=(worker,), daemon=True).start()
        self._work.notify(hands)

    def _drive(self, worker: Worker) -> None:
        while task := self._next():
            self._read(worker, *task)
            del task  # An idle worker keeps no document in memory.
        worker.close()

    def _next(self) -> tuple[_Job, bool] | None:
        """Wait for a new document, or else one to help with. Tell which it is."""
        with self._lock:
            while not self._closed:
                self._shared = [j for j in self._shared if j.helpers_wanted and j.has_sheets_left()]
                if self._waiting:
                    self._room.notify()
                    return self._waiting.popleft(), True
                if self._shared:
                    self._shared[0].helpers_wanted -= 1
                    return self._shared[0], False
                self._work.wait()
        return None

    def _read(self, worker: Worker, job: _Job, is_reader: bool) -> None:
        """Read sheets while any are left. No job waits for a helper that comes too late."""
        sheet = -1

        def claim(sheets: int, shared: bool) -> int | None:
            nonlocal sheet, is_reader
            with self._lock:
                if not job.sheets and shared and sheets > 1:
                    job.helpers_wanted = sheets - 1
                    self._shared.append(job)
                    self._call(sheets - 1)
                job.sheets = sheets
                if not job.has_sheets_left():
                    return None
                job.readers += not is_reader
                sheet, is_reader = job.claimed, True
                job.claimed += 1
                return sheet

        try:
            for piece in worker.read(job.data, claim):
                if is_reader:
                    self._add(job, sheet, piece)
        except Exception as error:
            if is_reader:
                job.errors.append((sheet, error))
        with self._lock:
            job.readers -= is_reader
            is_last = is_reader and not job.readers
        if is_last:
            job.finish()

    def _add(self, job: _Job, sheet: int, piece: Record) -> None:
        with self._lock:
            job.pieces.append((sheet, piece))
            job.words += words_in(piece)
            try:
                limits.WORDS.check(job.words)
            except DocumentError as error:
                job.errors.append((sheet, error))
