"""The spelling in which `--search` compares words."""

import re
import unicodedata
from collections.abc import Iterable

_MARKS = re.compile(r"[^\w ]+|_+")
_UMLAUT = re.compile(r"(?<=[aou])e")


def searchable(texts: Iterable[str | None]) -> str:
    """Drop case, accents and punctuation, so that 119,00 finds 119.00, and Mueller Müller."""
    text = unicodedata.normalize("NFKD", " ".join(filter(None, texts)).casefold())
    return _UMLAUT.sub("", _MARKS.sub("", text))
