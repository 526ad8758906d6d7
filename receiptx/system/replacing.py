"""Replacing a file so that the old one stays until the new one is whole."""

import os
import secrets
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """Give a file to write, which takes the place of `path` when the block ends without error.

    The old file's mode is kept, and so are its owner and group where that is allowed. A symbolic
    link is followed, and a pipe or a device is written to directly. Raises OSError.
    """
    try:
        old = os.stat(path)
    except FileNotFoundError:
        old = None
    if old and not stat.S_ISREG(old.st_mode):
        with open(path, "wb") as file:
            yield file
        return
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".receiptx-{secrets.token_hex(8)}")
    mode = 0o600 if old else 0o666  # A private file's draft is never open to others.
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            yield file
            file.flush()
            if old:
                _take_over(file.fileno(), old)
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _take_over(descriptor: int, old: os.stat_result) -> None:
    for owner, group in ((-1, old.st_gid), (old.st_uid, -1)):
        with suppress(PermissionError):
            os.fchown(descriptor, owner, group)
    with suppress(PermissionError):  # A share that has no modes refuses to set one.
        os.fchmod(descriptor, stat.S_IMODE(old.st_mode))
