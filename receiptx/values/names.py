"""When two spellings name one firm."""

import re
from functools import lru_cache

from receiptx.values.compare import fold

_LEGAL_FORM = re.compile(
    r"(?<=\w)[\s,]+(g?gmbh|mbh|ag|kg|kgaa|ohg|gbr|ug|se|e\.? ?[kv]|ltd|limited|llc|inc|plc"
    r"|corp|sdn|bhd|s\.?a\.?r\.?l|s\.?a\.?s|s\.?r\.?l|s\.?p\.?a|[bn]\.?v)\b.*",
    re.IGNORECASE,
)
_UMLAUT = re.compile(r"(?<=[aou])e")

NameWords = tuple[str, ...]
"""The words of a name, without case, accents, "and" or the legal form."""


@lru_cache(maxsize=1024)
def spelling_of(name: str) -> NameWords:
    words = map(fold, re.split(r"[\s-]+", _LEGAL_FORM.sub("", name)))
    return tuple(_UMLAUT.sub("", word) for word in words if word not in ("", "und", "and"))


def has_legal_form(name: str) -> bool:
    return bool(_LEGAL_FORM.search(name))


def forms_differ(one: str, other: str) -> bool:
    """Tell whether both names state a legal form, and not the same: Linde GmbH is not Linde AG."""
    forms = [_LEGAL_FORM.search(name) for name in (one, other)]
    return len({fold(form[1]).replace("limited", "ltd") for form in forms if form}) > 1


def are_same(one: str, other: str) -> bool:
    """Tell whether two names differ only in spelling, or in that one lacks the legal form."""
    letters = "".join(spelling_of(one))
    return bool(letters) and letters == "".join(spelling_of(other)) and not forms_differ(one, other)


def are_alike(one: str, other: str) -> bool:
    """Tell whether two names are the same, or one is a run of the other's words, as a logo is."""
    short, long = sorted((spelling_of(one), spelling_of(other)), key=len)
    runs = (long[start : start + len(short)] for start in range(len(long)))
    within = bool(short) and short in runs and not forms_differ(one, other)
    return within or fold(one) == fold(other) or are_same(one, other)
