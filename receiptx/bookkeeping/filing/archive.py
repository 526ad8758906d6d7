"""The files in the archive: finding a bill among them, and adding one without overwriting any."""

import fcntl
import hashlib
import os
import re
import secrets
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from glob import iglob
from pathlib import Path

from receiptx.bookkeeping.filing.cutting import MARK_WITHIN, Mark, mark_in
from receiptx.books.documents import SUFFIX

_COUNT = re.compile(r"_[0-9]+\Z")


class Archive:
    """What the archive held when the run began. No file is read before it must be, or twice."""

    def __init__(self, pattern: str) -> None:
        self._by_stem: dict[str, list[Path]] = defaultdict(list)
        self._by_size: dict[int, list[Path]] = defaultdict(list)
        self._hashes: dict[Path, str] = {}
        self._by_hash: dict[str, list[Path]] = defaultdict(list)
        self._marked: dict[str, Path] | None = None
        self._given_out: Counter[tuple[Path, str]] = Counter()
        for path in sorted(filter(Path.is_file, map(Path, iglob(pattern)))):
            stem = SUFFIX.sub("", str(path))
            for spelling in {stem, _COUNT.sub("", stem)}:
                self._by_stem[spelling].append(path)
            self._by_size[path.stat().st_size].append(path)

    def named(self, stem: Path, sha256: str) -> Path | None:
        """Find a document under the name that it would get."""
        return next((path for path in self.under(stem) if self.hash_of(path) == sha256), None)

    def under(self, stem: Path) -> list[Path]:
        return self._by_stem.get(str(stem), [])

    def copies(self, sha256: str, size: int | None) -> list[Path]:
        """Find a document under any name, since a correction may have changed that."""
        for each in list(self._by_size) if size is None else [size]:
            for path in self._by_size.pop(each, ()):
                self._by_hash[self.hash_of(path)].append(path)
        return self._by_hash.get(sha256, [])

    def marked(self, bill: str) -> Path | None:
        """Find the PDF that was cut out for a bill."""
        if self._marked is None:
            paths = {path for paths in self._by_stem.values() for path in paths}
            marks = ((mark_of(path), path) for path in sorted(paths) if path.suffix == ".pdf")
            self._marked = {mark.bill: path for mark, path in marks if mark}
        return self._marked.get(bill)

    def hash_of(self, path: Path) -> str:
        if path not in self._hashes:
            self._hashes[path] = ""
            with suppress(OSError), path.open("rb") as file:
                self._hashes[path] = hashlib.file_digest(file, "sha256").hexdigest()
        return self._hashes[path]

    def free_path(self, stem: Path, suffix: str) -> Path:
        """Return a name that is not taken or given out: the stem, or that with _2, _3 and so on."""
        while True:
            self._given_out[stem, suffix] += 1
            count = self._given_out[stem, suffix]
            path = Path(f"{stem}_{count}{suffix}" if count > 1 else f"{stem}{suffix}")
            if not os.path.lexists(path):
                return path


def mark_of(path: Path) -> Mark | None:
    with suppress(OSError), path.open("rb") as file:
        file.seek(max(path.stat().st_size - MARK_WITHIN, 0))
        return mark_in(file.read())
    return None


def create(path: Path, data: bytes, mode: int) -> None:
    """Write a new file whole and to the disk, or raise OSError. It never replaces another."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".receiptx-{secrets.token_hex(8)}")
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        path.touch(exist_ok=False)  # claims the name, also on shares that have no hard links
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Wait until no other run files into a folder, so that each sees what the other has filed."""
    with ExitStack() as stack:
        with suppress(OSError):  # Each bill will fail with the cause.
            folder.mkdir(parents=True, exist_ok=True)
            stack.callback(os.close, descriptor := os.open(folder, os.O_RDONLY))
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX)
            except OSError:  # A network share locks only what is open for writing.
                fcntl.flock(
                    stack.enter_context((folder / ".receiptx-lock").open("a")), fcntl.LOCK_EX
                )
        yield
