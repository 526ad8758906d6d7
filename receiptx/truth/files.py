"""The truth file beside a document: a/b.json for a/b.png."""

import os
from pathlib import Path

from receiptx import limits
from receiptx.errors import DocumentError
from receiptx.record import Truth
from receiptx.truth.keys import JUDGED_KEYS, normalise
from receiptx.truth.objects import decode, json_values
from receiptx.truth.typed import UnreadableError


def truth_beside(path: str | os.PathLike[str]) -> Truth | None:
    """Return a document's truth, or None where no JSON file beside it holds a known field."""
    file = Path(os.path.splitext(path)[0] + ".json")
    if not os.path.isfile(file):
        return None
    try:
        limits.LINE_BYTES.check(file.stat().st_size)
        found = [
            each
            for _, value in json_values(decode(file.read_bytes()))
            for each in (value if isinstance(value, list) else [value])
            if isinstance(each, dict) and any(key in each for key in JUDGED_KEYS)
        ]
        if len(found) > 1:
            raise UnreadableError("it holds several documents; give such a file to --truth")
        return normalise(found[0]) if found else None
    except (OSError, UnreadableError, DocumentError) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        name = file.name.encode(errors="replace").decode()
        raise DocumentError(f"truth file {name}: {cause}") from None
