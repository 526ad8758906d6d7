"""Work that is done in the caller's process until enough of it waits to be worth workers."""

from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future
from contextlib import closing
from dataclasses import dataclass
from typing import Generic, TypeVar

from receiptx.workers.ahead import ahead
from receiptx.workers.pool import Pool
from receiptx.workers.process import Worker

T = TypeVar("T")
R = TypeVar("R")


@dataclass
class Backlog(Generic[T, R]):
    """Applies `work` to things, with up to `jobs()` workers.

    `work` is pickled for each worker, which tries it on `sample` before it takes any thing.
    `weigh` gives a thing's cost, in units of what it costs to start a worker.
    """

    work: Callable[[T], Iterable[R]]
    weigh: Callable[[T], float]
    sample: T
    jobs: Callable[[], int]

    def results(
        self, things: Iterable[T], meanwhile: Callable[[], object]
    ) -> Generator[R, None, None]:
        """Yield the results in order, each when it is done. No worker outlives the generator."""

        def submit(thing: T) -> tuple[T, float, Future[list[R]]]:
            weight = min(self.weigh(thing), 1)
            return thing, weight, pool.submit(lambda worker: worker.call(_apply, thing), weight)

        pool = Pool(Worker, self._wanted, self._prepare)
        tasks = ahead(map(submit, things), self._lead, meanwhile, weigh=lambda task: task[1])
        with closing(pool), closing(tasks):
            for thing, _, future in tasks:
                # Where a worker failed, the caller meets any fault of the work for itself.
                is_mine = future.cancel() or future.exception()
                yield from self.work(thing) if is_mine else future.result()

    def _lead(self) -> int:
        return self.jobs() + 1

    def _wanted(self, weight: float) -> int:
        """The caller's process rests while workers keep up, so a single one would gain nothing."""
        wanted = min(int(weight), self.jobs())
        return wanted if wanted > 1 else 0

    def _prepare(self, worker: Worker) -> None:
        worker.hold(_tried, self.work, self.sample)


def _tried(work: Callable[[T], Iterable[R]], sample: T) -> Callable[[T], Iterable[R]]:
    _apply(work, sample)
    return work


def _apply(work: Callable[[T], Iterable[R]], thing: T) -> list[R]:
    return list(work(thing))
