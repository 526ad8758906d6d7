"""Running an iterator ahead of its consumer."""

import queue
import threading
from collections.abc import Callable, Generator, Iterable
from typing import TypeVar

T = TypeVar("T")

_AT_ONCE = 0.01
"""In seconds."""


def ahead(
    things: Iterable[T],
    lead: Callable[[], float],
    meanwhile: Callable[[], object] | None = None,
    weigh: Callable[[T], float] = lambda _: 1,
) -> Generator[T, None, None]:
    """Yield `things`, which a background thread draws until they weigh more than `lead()`.

    `meanwhile` is called if the first thing is not there at once.
    """
    # Simple queues need no lock to be put into, which a thread frozen at exit could be holding.
    drawn: queue.SimpleQueue[tuple[T] | Exception | None] = queue.SimpleQueue()
    used: queue.SimpleQueue[float] = queue.SimpleQueue()
    begun, has_ended = threading.Event(), False

    def draw() -> None:
        held = 0.0
        try:
            for thing in things:
                drawn.put((thing,))
                begun.set()
                held += weigh(thing)
                while not has_ended and (held > lead() or not used.empty()):
                    held -= used.get()
                if has_ended:
                    return
        except Exception as error:
            drawn.put(error)
        finally:
            drawn.put(None)
            begun.set()

    try:
        # A daemon, because it can be stuck on a pipe or a dead file server at exit.
        threading.Thread(target=draw, daemon=True).start()
        if meanwhile and not begun.wait(_AT_ONCE):
            meanwhile()
        while (next_one := drawn.get()) is not None:
            if isinstance(next_one, Exception):
                raise next_one
            yield next_one[0]
            used.put(weigh(next_one[0]))
    finally:
        has_ended = True
        used.put(0)
