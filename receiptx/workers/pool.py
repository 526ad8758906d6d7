"""The pool of workers that `ocr` and `predict` both use.

One thread drives each worker, so a worker that hangs or dies costs one task.
"""

import atexit
import math
import os
import threading
from collections import OrderedDict
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from receiptx.errors import ReceiptxError
from receiptx.workers.process import Worker

R = TypeVar("R")


def usable_cores() -> int:
    """Count the cores that this process may use, within a container's quota."""
    has_affinity = hasattr(os, "sched_getaffinity")
    cores = len(os.sched_getaffinity(0)) if has_affinity else os.cpu_count() or 1
    with suppress(OSError, ValueError):
        quota, period = map(int, Path("/sys/fs/cgroup/cpu.max").read_text().split())
        return min(cores, math.ceil(quota / period))
    return cores


class Pool:
    """Gives each task to a worker, in order. No worker outlives `close`.

    Args:
        new_worker: Makes a worker.
        wanted: From the weight of the unfinished tasks to the number of workers to start.
        prepare: Readies a worker before it takes a task, and again after it has died.
    """

    def __init__(
        self,
        new_worker: Callable[[], Worker],
        wanted: Callable[[float], int],
        prepare: Callable[[Worker], object] | None = None,
    ) -> None:
        self._new_worker, self._wanted, self._prepare = new_worker, wanted, prepare
        self._workers: list[Worker] = []
        self._waiting: OrderedDict[Future[Any], Callable[[Worker], object]] = OrderedDict()
        self._unfinished = 0.0
        self._changed = threading.Condition()
        self._is_closed = False
        # Later in the exit the threads are frozen, perhaps with a lock that `close` needs.
        atexit.register(self.close)

    def submit(self, task: Callable[[Worker], R], weight: float = 1) -> Future[R]:
        """Queue a task. It can be cancelled until a worker takes it."""
        future = Future[R]()
        future.add_done_callback(partial(self._finish, weight))
        with self._changed:
            if self._is_closed:
                raise ReceiptxError("the run has ended")
            self._waiting[future] = task
            self._unfinished += weight
            while len(self._workers) < self._wanted(self._unfinished):
                self._workers.append(worker := self._new_worker())
                threading.Thread(target=self._drive, args=(worker,), daemon=True).start()
            self._changed.notify()
        return future

    def close(self) -> None:
        if self._is_closed:
            return
        with self._changed:
            self._is_closed = True
            self._changed.notify_all()
            waiting = list(self._waiting)
        for future in waiting:
            future.cancel()
        for worker in self._workers:
            worker.kill()
        atexit.unregister(self.close)

    def _finish(self, weight: float, future: Future[Any]) -> None:
        with self._changed:
            self._unfinished -= weight
            self._waiting.pop(future, None)

    def _drive(self, worker: Worker) -> None:
        with closing(worker), suppress(Exception):  # One that cannot be readied takes no task.
            while not self._is_closed:
                if self._prepare and not worker.is_running:
                    self._prepare(worker)
                self._do_next(worker)

    def _do_next(self, worker: Worker) -> None:
        with self._changed:
            self._changed.wait_for(lambda: self._waiting or self._is_closed)
            if self._is_closed:
                return
            future, task = self._waiting.popitem(last=False)
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(task(worker))
            except Exception as error:
                future.set_exception(error)
