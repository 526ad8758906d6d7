"""Running an iterator ahead of its consumer."""

import queue
import threading
from collections.abc import Callable, Generator, Iterable
from typing import TypeVar

T = TypeVar("T")

_AT_ONCE = 0.01
"""In seconds."""


def ahead(
    things: Iterable[T], lead: int, meanwhile: Callable[[], object] | None = None
) -> Generator[T, None, None]:
    """Yield `things`, which a background thread draws at most `lead` in advance.

    `meanwhile` is called if the first thing is not there at once.
    """
    drawn: queue.SimpleQueue[tuple[T] | Exception | None] = queue.SimpleQueue()
    room = threading.Semaphore(lead)
    begun, ended = threading.Event(), threading.Event()

    def draw() -> None:
        try:
            for thing in things:
                drawn.put((thing,))
                begun.set()
                room.acquire()
                if ended.is_set():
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
            room.release()
    finally:
        ended.set()
        room.release()
