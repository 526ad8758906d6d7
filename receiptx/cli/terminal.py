"""Progress and messages on a terminal that the stages of a pipeline share.

One stage at a time draws its bar, and holds a lock on the terminal to say so. The bar is one
line with the cursor left at its start, so whoever prints next erases it and takes its place.
"""

import fcntl
import io
import os
import sys
import threading
from contextlib import suppress
from typing import TYPE_CHECKING, ClassVar, Self

from receiptx.record.stream import without_controls

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer

_ERASE = b"\x1b[K"
_STANDARD_ERROR = 2
_REFRESH_SECONDS = 0.1
_drawing = threading.RLock()


class Bar:
    """A progress bar on standard error, which shows only on a terminal. A process has one."""

    _shown: ClassVar["Bar | None"] = None

    def __init__(self, description: str, total: int | None = None) -> None:
        self._description, self._total = description, total
        self.done = 0
        self._ended = threading.Event()
        self._holds_terminal = False

    def __enter__(self) -> Self:
        if Bar._shown is None and os.isatty(_STANDARD_ERROR) and os.getenv("TERM") != "dumb":
            Bar._shown = self
            threading.Thread(target=self._refresh, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        with _drawing:
            self._ended.set()
            if self._holds_terminal:
                self._holds_terminal = False
                with suppress(OSError):
                    os.write(_STANDARD_ERROR, b"\r" + _ERASE)
                    fcntl.lockf(_STANDARD_ERROR, fcntl.LOCK_UN)
            if Bar._shown is self:
                Bar._shown = None

    def advance(self) -> None:
        self.done += 1

    @classmethod
    def end_shown(cls) -> None:
        if cls._shown:
            cls._shown.__exit__()

    def _refresh(self) -> None:
        from rich import progress
        from rich.console import Console

        console = Console(file=io.StringIO(), force_terminal=True)
        counted = self._total is not None
        display = progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.MofNCompleteColumn() if counted else progress.TextColumn("{task.completed}"),
            progress.TimeRemainingColumn() if counted else progress.TimeElapsedColumn(),
            console=console,
        )
        task = display.add_task(self._description, total=self._total)
        with suppress(OSError):  # The terminal can go away.
            while not self._ended.is_set():
                display.update(task, completed=self.done)
                console.width = (os.get_terminal_size(_STANDARD_ERROR).columns or 80) - 1
                with console.capture() as capture:
                    console.print(display.get_renderable(), no_wrap=True)
                self._draw(capture.get().partition("\n")[0])
                self._ended.wait(_REFRESH_SECONDS)

    def _draw(self, line: str) -> None:
        with _drawing:
            if self._ended.is_set() or _in_background():
                return
            self._holds_terminal = self._holds_terminal or _lock(_STANDARD_ERROR)
            if self._holds_terminal:
                text = line.encode(sys.stderr.encoding, errors="replace")
                os.write(_STANDARD_ERROR, b"\r" + text + _ERASE + b"\r")


def _in_background() -> bool:
    with suppress(OSError):
        return os.tcgetpgrp(_STANDARD_ERROR) != os.getpgrp()
    return False


def _lock(descriptor: int) -> bool:
    """Take the terminal, unless another stage has it."""
    try:
        fcntl.lockf(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:  # Where terminals cannot be locked, each stage draws.
        return not isinstance(error, BlockingIOError | PermissionError)
    return True


def _has_bar(descriptor: int) -> bool:
    if (Bar._shown and Bar._shown._holds_terminal) or not _lock(descriptor):
        return True
    with suppress(OSError):
        fcntl.lockf(descriptor, fcntl.LOCK_UN)
    return False


class Terminal(io.FileIO):
    """A terminal to write to, which erases a bar that is in the way, and shows C1 as escapes."""

    def write(self, data: "ReadableBuffer") -> int:
        text = without_controls(bytes(data))
        with _drawing:
            rest = _ERASE + text if _has_bar(self.fileno()) else text
            while rest:
                rest = rest[os.write(self.fileno(), rest) :]
        return memoryview(data).nbytes
