"""When two spellings name one firm."""

import re
from functools import lru_cache

from receiptx.locales.languages import any_of, small_words
from receiptx.values.compare import fold

_LEGAL_FORM = re.compile(rf"(?<=\w)[\s,]+({any_of('legal_suffix')})\b.*", re.IGNORECASE)
_UMLAUT = re.compile(r"(?<=[aou])e")

NameWords = tuple[str, ...]
"""The words of a name, without case, accents, "and" or the legal form."""


@lru_cache(maxsize=1024)
def spelling_of(name: str) -> NameWords:
    words = map(fold, re.split(r"[\s-]+", _LEGAL_FORM.sub("", name)))
    return tuple(without_umlauts(w) for w in words if w and w not in small_words("and"))


def without_umlauts(folded: str) -> str:
    """Spell "mueller" as "Müller" is folded."""
    return _UMLAUT.sub("", folded)


def name_key(name: str) -> str:
    """Return what the spellings of one firm's name have in common."""
    return "".join(spelling_of(name))


def has_legal_form(name: str) -> bool:
    return bool(_LEGAL_FORM.search(name))


def forms_differ(one: str, other: str) -> bool:
    """Tell whether both names state a legal form, and not the same: Linde GmbH is not Linde AG."""
    forms = [_LEGAL_FORM.search(name) for name in (one, other)]
    return len({fold(form[1]).replace("limited", "ltd") for form in forms if form}) > 1


def are_same(one: str, other: str) -> bool:
    """Tell whether two names differ only in spelling, or in that one lacks the legal form."""
    return bool(name_key(one)) and name_key(one) == name_key(other) and not forms_differ(one, other)


def are_alike(one: str, other: str) -> bool:
    """Tell whether two names are the same, or one is a run of the other's words, as a logo is."""
    short, long = sorted((spelling_of(one), spelling_of(other)), key=len)
    runs = (long[start : start + len(short)] for start in range(len(long)))
    within = bool(short) and short in runs and not forms_differ(one, other)
    return within or fold(one) == fold(other) or are_same(one, other)
