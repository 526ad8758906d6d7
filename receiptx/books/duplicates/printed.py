"""Whether two receipts without a number are one, judged by all else that they print."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import pairwise

from jellyfish import hamming_distance

from receiptx.record import Record
from receiptx.values.compare import fold

_TIME = re.compile(r"(?<![\d:])([01]?\d|2[0-3]) ?(?::|h|\.(?=\d\d ?Uhr)) ?([0-5]\d)(?!\d)")
_LEGIBLE = 0.9
"""A word that OCR was less sure of proves no difference."""
_MOST_WORDS = 600


@dataclass(frozen=True)
class Printed:
    words: Mapping[str, str]
    """Each with the word before it."""
    legible: frozenset[str]
    text: str
    """All its letters and digits, so that it does not matter where OCR saw spaces."""
    times: frozenset[str]
    codes: frozenset[str]
    is_exact: bool
    """Whether it comes from a file's own text, and not from OCR."""

    @classmethod
    def of(cls, record: Record) -> "Printed":
        pages = record.get("pages", [])
        words = [word for page in pages for word in page["words"]][:_MOST_WORDS]
        legible = (word["text"] for word in words if word.get("confidence", 1) >= _LEGIBLE)
        text = " ".join(word["text"] for word in words)
        return cls(
            {
                word: before
                for before, word in pairwise(["", *filter(None, map(fold, text.split()))])
            },
            frozenset(filter(None, map(fold, legible))),
            fold(text),
            frozenset(f"{hour:0>2}{minute}" for hour, minute in _TIME.findall(text)),
            frozenset(record.get("codes", ())),
            all(page.get("origin", "ocr") != "ocr" for page in pages),
        )


def are_one(one: Printed, other: Printed) -> bool | None:
    """Tell one receipt from two, or return None where only a person can."""
    exact = one.is_exact and other.is_exact
    if one.codes and other.codes and one.codes.isdisjoint(other.codes):
        return False
    if one.times and other.times and one.times.isdisjoint(other.times):
        slip = any(hamming_distance(a, b) == 1 for a in one.times for b in other.times)
        return None if slip and not exact else False
    if one.times - other.times and other.times - one.times:
        return None  # Two rides from one start, or one receipt that was printed twice.
    own = [_own_words(a, b, exact) for a, b in ((one, other), (other, one))]
    if all(own) or _are_swapped(one, other):
        return False if exact else None
    # One says more: a stamp on a copy, or a better scan. Or the other's time was not read.
    extra = "".join(own[0] + own[1])
    is_harmless = not exact and (one.times & other.times or not any(map(str.isdigit, extra)))
    return True if is_harmless or one.text == other.text or not (one.text and other.text) else None


def _are_swapped(one: Printed, other: Printed) -> bool:
    """Tell two words that have changed places, as on the rides there and back."""
    moves = {(before, other.words.get(word)) for word, before in one.words.items()}
    return any(old != new and (new, old) in moves for old, new in moves)


def _own_words(one: Printed, other: Printed, exact: bool) -> list[str]:
    """Return the words that the other lacks, but for what may be a misread letter or a speck."""
    lacking = one.legible - other.words.keys() if one.text != other.text else ()
    return [word for word in lacking if exact or not _may_be_misread(word, other)]


def _may_be_misread(word: str, other: Printed) -> bool:
    if word.isdigit():
        is_glued = any(each.startswith(word) or each.endswith(word) for each in other.words)
        is_split = len(word) > 4 and word in other.text
        return len(word) == 1 or is_glued or is_split
    return len(word) < 3 or word in other.text or bool(get_close_matches(word, other.words, 1, 0.7))
