"""Work that is done in the caller's process until enough of it waits to be worth workers.

Run as a module, this is such a worker. It is sent a function, and then things to apply it to.
"""

import gc
import pickle
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future
from contextlib import closing, suppress
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from receiptx.reading.workers.ahead import ahead
from receiptx.reading.workers.parent import connect
from receiptx.reading.workers.process import Child

T = TypeVar("T")
R = TypeVar("R")

_MOST_AHEAD = 4096


@dataclass(eq=False)
class _Task(Generic[T, R]):
    thing: T
    weight: float
    results: Future[list[R] | None] = field(default_factory=Future)
    """None where its worker failed, which leaves it to the caller."""


class Backlog(Generic[T, R]):
    """Applies `work` to things, with up to `jobs()` workers.

    `work` is pickled for each worker, which tries it on `sample` before it takes any thing.
    `weigh` gives a thing's cost, in units of what it costs to start a worker.
    """

    def __init__(
        self,
        work: Callable[[T], Iterable[R]],
        weigh: Callable[[T], float],
        sample: T,
        jobs: Callable[[], int],
    ) -> None:
        self._work, self._weigh, self._sample, self._jobs = work, weigh, sample, jobs
        self._workers: list[Child] = []
        self._waiting: deque[_Task[T, R]] = deque()
        self._waiting_weight = self._held_weight = 0.0
        self._lock = threading.Lock()
        self._some, self._room = threading.Condition(self._lock), threading.Condition(self._lock)
        self._closed = False

    def results(
        self, things: Iterable[T], meanwhile: Callable[[], object]
    ) -> Generator[R, None, None]:
        """Yield the results in order, each when it is done. No worker outlives the generator."""
        with closing(self), closing(ahead(map(self._add, things), _MOST_AHEAD, meanwhile)) as tasks:
            for task in tasks:
                with self._lock:
                    is_mine = bool(self._waiting) and self._waiting[0] is task and self._take()
                done = None if is_mine else task.results.result()
                yield from self._work(task.thing) if done is None else done
                with self._lock:
                    self._held_weight -= task.weight
                    self._room.notify()

    def close(self) -> None:
        with self._lock:
            self._closed = True
            self._some.notify_all()
            self._room.notify_all()
        for worker in self._workers:
            worker.retire()

    def _add(self, thing: T) -> _Task[T, R]:
        """Queue a thing. This waits while too much is held, which bounds the memory."""
        task = _Task[T, R](thing, min(self._weigh(thing), 1))
        with self._lock:
            self._room.wait_for(lambda: self._held_weight < self._jobs() + 1 or self._closed)
            self._waiting.append(task)
            self._waiting_weight += task.weight
            self._held_weight += task.weight
            self._some.notify()
            wanted = min(int(self._waiting_weight), self._jobs())
            # The caller's process rests while workers keep up, so a single one would gain nothing.
            while wanted > max(len(self._workers), 1) and not self._closed:
                self._workers.append(worker := Child(__name__))
                threading.Thread(target=self._drive, args=(worker,), daemon=True).start()
        return task

    def _take(self) -> _Task[T, R]:
        task = self._waiting.popleft()
        self._waiting_weight -= task.weight
        return task

    def _next(self) -> _Task[T, R] | None:
        with self._lock:
            self._some.wait_for(lambda: self._waiting or self._closed)
            return None if self._closed else self._take()

    def _drive(self, worker: Child) -> None:
        """Feed a worker until it fails. The caller then meets any fault of the work for itself."""
        with closing(worker), suppress(Exception):
            worker.ask(self._work, self._sample)
            while task := self._next():
                results = None
                try:
                    results = worker.ask(task.thing)
                finally:
                    task.results.set_result(results)


def serve() -> None:
    gc.set_threshold(50_000)
    receive, send = connect()
    work = receive()
    while True:
        send(pickle.dumps(list(work(receive()))))


if __name__ == "__main__":
    serve()
