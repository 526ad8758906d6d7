"""A handover's files, which appear in their folder only once the books have recorded them."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, Self

from receiptx.books.documents import sync, writing_to
from receiptx.errors import ReceiptxError


class Delivery:
    """Write hidden drafts, record the handover, and then `publish` them."""

    def __init__(self, folder: Path, month: str, number: int) -> None:
        name = f"{month}_{number}" if number > 1 else month
        self.folder = folder
        self.documents = folder / f"Belege_{name}.zip"
        self.creditors = folder / f"EXTF_Kreditoren_{name}.csv"
        self.batch = folder / f"EXTF_Buchungsstapel_{name}.csv"
        self._paths = self.documents, self.creditors, self.batch

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for path in self._paths:
            self.drop(path)

    def holds(self, batch: bytes) -> bool:
        """Tell whether this batch has been published here. It is the last file to appear."""
        with suppress(OSError):
            return self.batch.read_bytes() == batch
        return False

    def check_is_free(self, *paths: Path) -> None:
        for path in filter(os.path.lexists, paths or self._paths):
            raise ReceiptxError(
                f"{path} is there already, and is not replaced; name another folder"
            )

    @contextmanager
    def drafting(self, path: Path) -> Iterator[BinaryIO]:
        make_folder(self.folder)
        with writing_to(self.folder), _draft_of(path).open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())

    def draft(self, path: Path, data: bytes) -> None:
        if data:
            with self.drafting(path) as file:
                file.write(data)

    def drop(self, path: Path) -> None:
        with suppress(OSError):
            _draft_of(path).unlink()

    def publish(self) -> list[Path]:
        with writing_to(self.folder):
            paths = [path for path in self._paths if _draft_of(path).exists()]
            for path in paths:
                _draft_of(path).replace(path)
            sync(self.folder)
        return paths[::-1]


def make_folder(folder: Path) -> None:
    with writing_to(folder):
        folder.mkdir(parents=True, exist_ok=True)


def _draft_of(path: Path) -> Path:
    return path.with_name(f".{path.name}.draft")
