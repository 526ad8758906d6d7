"""The books' own copy of each document, in a file that is named by its hash."""

import hashlib
import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from receiptx.errors import ReceiptxError
from receiptx.reading.files.fetching import document_bytes
from receiptx.reading.files.names import escape_name, restore_name
from receiptx.record import Record
from receiptx.system.replacing import replacing

DOCUMENTS = "documents"
SUFFIX = re.compile(r"\.(pdf|png|jpe?g|tiff?|webp|hei[cf]|avif|bmp|gif|xml|eml|html?|txt)\Z", re.I)
_ABANDONED_SECONDS = 3600
_HASH = re.compile(r"[0-9a-f]{64}")


def own_name(record: Record) -> str:
    return record.get("member") or restore_name(record.get("source", "-"))


def mode_of(record: Record) -> int:
    """Return the mode for a copy of a document, which is as private as the original."""
    return os.stat(restore_name(record.get("kept") or record["source"])).st_mode & 0o666 | 0o600


def sync(folder: Path) -> None:
    """Have the disk hold a folder's new names."""
    descriptor = os.open(folder, os.O_RDONLY)
    with suppress(OSError):  # Some file systems cannot, and need not.
        os.fsync(descriptor)
    os.close(descriptor)


@contextmanager
def writing_to(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ReceiptxError(f"cannot write to {folder}: {error.strerror}") from None


class Documents:
    def __init__(self, books: Path) -> None:
        self._folder = books.absolute() / DOCUMENTS

    def find(self, sha256: str | None) -> str | None:
        """Return the path of a document's copy, spelled as in a record."""
        if not (sha256 and _HASH.fullmatch(sha256)):
            return None
        with suppress(OSError):
            for name in os.listdir(folder := f"{self._folder}/{sha256[:2]}"):
                if name.startswith(sha256):
                    return escape_name(f"{folder}/{name}")
        return None

    def keep(self, record: Record) -> str:
        """Copy a record's document, and return its hash. Raises DocumentError if it is gone."""
        if self.find(record.get("sha256")):
            return record["sha256"]
        data = document_bytes(record)
        sha256 = hashlib.sha256(data).hexdigest()
        named = SUFFIX.search(own_name(record))
        path = self._folder / sha256[:2] / (sha256 + (named[0].lower() if named else ""))
        with writing_to(self._folder):
            if not path.parent.exists():
                path.parent.mkdir(parents=True, exist_ok=True)
                sync(self._folder)
            with replacing(path) as file:
                os.fchmod(file.fileno(), mode_of(record))
                file.write(data)
            sync(path.parent)
        return sha256

    def remove_drafts(self) -> None:
        """Clear away what a killed run was writing."""
        for draft in self._folder.glob("*/.receiptx-*"):
            with suppress(OSError):
                if time.time() - draft.stat().st_mtime > _ABANDONED_SECONDS:
                    draft.unlink()
