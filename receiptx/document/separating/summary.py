"""What a stretch of lines prints, reduced to what tells one bill from another."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from itertools import chain
from statistics import median

from receiptx.document.concepts import NUMBER_KEYS, OWN_NUMBER_KEYS, names_total
from receiptx.document.lines import Line
from receiptx.document.paging import paging_of
from receiptx.locales.vocabulary import Key
from receiptx.values.compare import digits_of

HEAD, TAIL = 7, 5
"""How many lines count as the heading, and as the end."""
_WORD = re.compile(r"[^\W\d_]{4,}")
_FIGURE = re.compile(r"(?<![\d.,:])\d{3,}(?:[-/]\d+)*(?![.,:]?\d)")
_NUMBER = re.compile(r"(?<![\w.,])[\w/-]*\d[\w/-]*(?![\w/-]|[.,:]\d| ?%)")
_TIME = re.compile(r"(?<![\d:])([01]?\d|2[0-3]):([0-5]\d)(?!\d)")
_KEY_REACH = 24


@dataclass
class PageValues:
    """The values that recur on the pages of one bill, and differ on another."""

    words: set[str] = field(default_factory=set)
    figures: set[str] = field(default_factory=set)
    """Runs of digits that are no amounts: numbers, postcodes, accounts."""
    amounts: set[int] = field(default_factory=set)
    totals: set[int] = field(default_factory=set)
    dates: set[date] = field(default_factory=set)
    minutes: set[int] = field(default_factory=set)
    numbers: set[tuple[str, str]] = field(default_factory=set)
    """The digits of each number that a key word introduces, after the key word's concept."""

    def absorb(self, other: "PageValues") -> None:
        for name, values in vars(other).items():
            getattr(self, name).update(values)

    @property
    def own_numbers(self) -> set[str]:
        return {digits for concept, digits in self.numbers if concept in OWN_NUMBER_KEYS}


class PageSummary:
    """A page, or the part of a page on one side of a gap. Amounts are in cents, without sign."""

    def __init__(self, lines: Sequence[Line]) -> None:
        self.lines = lines
        self.text = "\n".join(line.text for line in lines).casefold()
        self.concepts = Counter(chain.from_iterable(line.concepts for line in lines))
        self.priced = [place for place, line in enumerate(lines) if line.amounts]
        dated = [line.sure_dates for line in lines]
        self.dated = [place for place, found in enumerate(dated) if found]
        self.first_date = set(dated[self.dated[0]][0].readings.values()) if self.dated else set()
        totals = dict(totals_in(lines))
        self.totalled = list(totals)
        self.values = PageValues(
            set(_WORD.findall(self.text)),
            {_digits(one) for one in _FIGURE.findall(self.text)},
            {abs(one.cents) for place in self.priced for one in lines[place].amounts} - {0},
            set(totals.values()) - {0},
            {day for found in dated for one in found for day in one.readings.values()},
            {60 * int(hour) + int(minute) for hour, minute in _TIME.findall(self.text)},
            set(_numbers(lines)),
        )

    @cached_property
    def head_words(self) -> set[str]:
        return words_of(self.lines[:HEAD])

    @cached_property
    def tail_words(self) -> set[str]:
        return words_of(self.lines[-TAIL:])

    @cached_property
    def type_height(self) -> float:
        return max(median([line.height for line in self.lines] or [1]), 1)

    @cached_property
    def columns(self) -> float:
        return columns_of(self.lines, self.type_height)

    @cached_property
    def paging(self) -> tuple[int, int]:
        """The 2 and the 3 of "page 2 of 3", or 0 for what is not printed."""
        return paging_of(self.lines)[:2]


def columns_of(lines: Sequence[Line], type_height: float) -> float:
    """Return the text's width in type heights: about 20 on a till roll, 50 on a letter."""
    left = min((line.box[0] for line in lines), default=0)
    return (max((line.box[2] for line in lines), default=0) - left) / type_height


def totals_in(lines: Sequence[Line]) -> Iterator[tuple[int, int]]:
    """Yield the place and the amount of each total, which stands beside or below its key word."""
    for place, line in enumerate(lines):
        if line.amounts:
            above = lines[place - 1] if place and not line.concepts else line
            if names_total(line.concepts if above.amounts else above.concepts):
                yield place, max(abs(one.cents) for one in line.amounts)


def words_of(lines: Sequence[Line]) -> set[str]:
    return set(_WORD.findall(" ".join(line.text for line in lines).casefold()))


def _digits(text: str) -> str:
    return digits_of(text).lstrip("0")


def _numbers(lines: Sequence[Line]) -> Iterator[tuple[str, str]]:
    for place, line in enumerate(lines):
        for key in () if line.concepts.isdisjoint(NUMBER_KEYS) else line.keys:
            if key.concept in NUMBER_KEYS:
                digits = _digits(number_after(lines, place, key))
                yield from [(key.concept, digits)] if digits else ()


def number_after(lines: Sequence[Line], place: int, key: Key) -> str:
    """Return the number beside or below a key word of a line, or nothing."""
    return _beside(lines[place], key.end) or _below(lines, place, key.start, key.end)


def _beside(line: Line, end: int) -> str:
    match = _NUMBER.search(line.text, end)
    if not match or match.start() > end + _KEY_REACH:
        return ""
    return "" if any(one.start <= match.start() < one.end for one in line.dates) else match[0]


def _below(lines: Sequence[Line], place: int, start: int, end: int) -> str:
    if place + 1 == len(lines) or lines[place + 1].amounts:
        return ""
    left, _, right, _ = lines[place].box_of(start, end)
    under = (w for w in lines[place + 1].words if w["box"][0] < right and left < w["box"][2])
    return next((word["text"] for word in under if _NUMBER.fullmatch(word["text"])), "")
