"""`export --output`: replacing a file without losing what it held."""

import os
import shutil
from itertools import count, islice, zip_longest
from pathlib import Path
from typing import BinaryIO

from receiptx.errors import ReceiptxError
from receiptx.system.replacing import replacing
from receiptx.truth.sheets import Warn


class Output:
    """A path to write, as it stood when the export began."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path)
        self._state = self._look()

    @property
    def is_filled(self) -> bool:
        return bool(self._state and self._state[0])

    def is_at(self, other: str | os.PathLike[str]) -> bool:
        return os.path.realpath(other) == os.path.realpath(self.path)

    def starts_with(self, start: bytes) -> bool:
        with self.path.open("rb") as file:
            return file.read(len(start)) == start

    def differs(self, new: BinaryIO, from_line: int) -> bool:
        """Tell whether the file holds something, and not what `new` does."""
        if not self.is_filled:
            return False
        new.seek(0)
        with self.path.open("rb") as old:
            return any(a != b for a, b in islice(zip_longest(old, new), from_line - 1, None))

    def replace(self, new: BinaryIO, keep_old: bool, warn: Warn) -> None:
        """Take over what `new` holds. The old file can stay as NAME.old-1.xlsx, and so on."""
        if self._look() != self._state:
            raise ReceiptxError(f"{self.path} was saved meanwhile; run the export again")
        try:
            if keep_old:
                names = (self.path.with_stem(f"{self.path.stem}.old-{n}") for n in count(1))
                copy = next(name for name in names if not os.path.lexists(name))
                shutil.copy2(self.path, copy)
                warn(f"the earlier {self.path.name} is kept as {copy}")
            new.seek(0)
            with replacing(self.path) as file:
                shutil.copyfileobj(new, file)
        except BrokenPipeError:
            raise
        except OSError as error:
            raise ReceiptxError(f"cannot write {self.path}: {error.strerror or error}") from None

    def _look(self) -> tuple[int, int] | None:
        facts = self.path.stat() if self.path.is_file() else None
        return (facts.st_size, facts.st_mtime_ns) if facts else None
