"""Tables and coloured text on standard output."""

import io
from typing import Any, BinaryIO

from rich.console import Console, RenderableType


class Screen(Console):
    """Writes to a binary file. Rich's own writing would end a closed pipe with exit status 1."""

    def __init__(self, output: BinaryIO, **options: Any) -> None:
        options.setdefault("force_terminal", output.isatty() or None)
        super().__init__(file=io.StringIO(), highlight=False, **options)
        self._output = output

    def write(self, *things: RenderableType, soft_wrap: bool = False) -> None:
        with self.capture() as capture:
            for thing in things:
                self.print(thing, soft_wrap=soft_wrap)
        rows = (row.rstrip(" ") for row in capture.get().split("\n"))
        self._output.write("\n".join(rows).encode())
        self._output.flush()
