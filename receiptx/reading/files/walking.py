"""Which files to read, and their bytes."""

import io
import os
import select
import stat
from collections.abc import Iterable, Iterator
from functools import partial

from receiptx import limits
from receiptx.errors import DocumentError, ReceiptxError

PathName = str | os.PathLike[str]

STANDARD_INPUT = "-"
_TRUTH_AND_RECORDS = (".json", ".jsonl")
_HIDDEN_ON_WINDOWS = ("thumbs.db", "desktop.ini")
_LONGEST_PATH = 65_536
_WRITER_SECONDS = 0.5


def walk(paths: Iterable[PathName]) -> Iterator[str]:
    """Yield each path as given, and in place of a folder the documents under it, by name."""
    for path in (os.fspath(given) for given in paths):
        if path != STANDARD_INPUT and os.path.isdir(path):
            yield from _walk_folder(path)
        else:
            yield path


def _walk_folder(top: str) -> Iterator[str]:
    visited: set[str] = set()
    waiting = [top]
    while waiting:
        path = waiting.pop()
        if not os.path.isdir(path):
            if not path.lower().endswith(_TRUTH_AND_RECORDS) and not _links_to_itself(path):
                yield path
        elif (real := os.path.realpath(path)) not in visited and not _leads_above(real, top):
            visited.add(real)
            try:
                names = sorted(filter(_is_visible, os.listdir(path)), key=os.fsencode, reverse=True)
            except OSError:
                yield path  # Reading it fails in the same way, which makes the error record.
            else:
                waiting += (os.path.join(path, name) for name in names)


def _is_visible(name: str) -> bool:
    return not name.startswith(".") and name.lower() not in _HIDDEN_ON_WINDOWS


def is_document_name(path: str) -> bool:
    """Tell whether a walk would come to this path within an archive."""
    steps = (step for step in path.split("/") if step not in (".", ".."))
    return all(map(_is_visible, steps)) and not path.lower().endswith(_TRUTH_AND_RECORDS)


def _links_to_itself(path: str) -> bool:
    return os.path.islink(path) and os.path.islink(os.path.realpath(path))


def _leads_above(real: str, top: str) -> bool:
    """Tell a link to a folder that holds `top`: a loop, and one that leaves the folder."""
    real_top = os.path.realpath(top)
    return real != real_top and os.path.commonpath([real, real_top]) == real


def listed_names(file: io.RawIOBase, separator: bytes) -> Iterator[str]:
    """Yield the names in a list from `find`, each as soon as it is complete."""
    rest = b""
    for chunk in iter(partial(file.read, 65_536), b""):
        *names, rest = (rest + (chunk or b"")).split(separator)
        if len(rest) > _LONGEST_PATH:
            raise ReceiptxError("the list holds no file names; one from find -print0 needs -0")
        yield from _decoded(names, separator)
    yield from _decoded([rest], separator)


def _decoded(names: list[bytes], separator: bytes) -> Iterator[str]:
    for name in names:
        if b"\0" in name:
            raise ReceiptxError("the list of files holds NUL bytes: add -0")
        if bare := name.removesuffix(b"\r") if separator == b"\n" else name:
            yield os.fsdecode(bare)


def read_bytes(path: str, seconds: float) -> bytes:
    """Return what a file holds. A named pipe may stay silent for `seconds`."""
    try:
        if path == STANDARD_INPUT:
            with open(0, "rb", buffering=0, closefd=False) as file:
                return _read_stream(file, None)
        with open(path, "rb", buffering=0, opener=_open_without_waiting) as file:
            facts = os.fstat(file.fileno())
            if stat.S_ISREG(facts.st_mode):
                limits.BYTES.check(facts.st_size)
                return file.readall()
            select.select([file], [], [], _WRITER_SECONDS)  # Without a writer, a pipe is empty.
            return _read_stream(file, seconds)
    except OSError as error:
        raise DocumentError(f"cannot be read: {(error.strerror or str(error)).lower()}") from None


def _open_without_waiting(path: str, flags: int) -> int:
    return os.open(path, flags | os.O_NONBLOCK | os.O_NOCTTY)


def _read_stream(file: io.FileIO, seconds: float | None) -> bytes:
    data = io.BytesIO()
    while (chunk := file.read(1 << 20)) != b"":
        if chunk is not None:
            data.write(chunk)
            limits.BYTES.check(data.tell())
        elif not select.select([file], [], [], seconds)[0]:
            raise DocumentError(f"timed out: the pipe was silent for {seconds:g} s")
    return data.getvalue()
