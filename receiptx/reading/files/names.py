r"""File names as JSON text. A byte that is not UTF-8 is written as `\xe9`."""

import os
import re

_ESCAPE = re.compile(rb"\\x([89a-f][0-9a-f]|5c)")


def escape_name(path: str | os.PathLike[str]) -> str:
    """Return a path as valid Unicode. Ordinary names stay as they are."""
    # A name that already looks like an escape gets its backslash escaped.
    return _ESCAPE.sub(rb"\\x5cx\1", os.fsencode(path)).decode(errors="backslashreplace")


def restore_name(source: str) -> str:
    """Return the path that a record's `source` stands for."""
    return os.fsdecode(_ESCAPE.sub(lambda m: bytes.fromhex(m[1].decode()), source.encode()))
