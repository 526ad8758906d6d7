"""The value that a clicked word is part of, and the place where a typed value is printed."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from receiptx.record import DATE_FIELDS, Box, Page, Word
from receiptx.record.geometry import union
from receiptx.record.layout import arrange
from receiptx.truth.columns import is_money
from receiptx.values.amounts import find_amounts, format_amount
from receiptx.values.compare import fold
from receiptx.values.dates import find_dates

_WIDE_GAP = 0.8
"""In heights of a word. Beyond it, "2  100,00" is a quantity and a price."""
_MOST_WORDS = 10
_LABEL = re.compile(r".*[:#](?=.)")
_RATE = re.compile(r"\d+([.,]\d+)?")


@dataclass(frozen=True)
class PrintedValue:
    text: str
    """As a person would type it."""
    words: list[Word]

    @property
    def box(self) -> Box:
        return union(word["box"] for word in self.words)


def clicked(name: str, page: Page, word: Word) -> PrintedValue:
    """Return what a click on a word means for a field, such as all of "30 Aug 2019"."""
    for line in _lines(page):
        found = [one for one in _figures(name, line) if word in one.words] if word in line else []
        if found:
            return max(found, key=lambda one: len(one.words))
    text = word["text"]
    if name in ("rate", "discountpercent") and (rate := _RATE.search(text)):
        return PrintedValue(rate[0], [word])
    return PrintedValue(text if name.endswith("name") else _LABEL.sub("", text), [word])


def place_of(name: str, value: str, pages: list[Page]) -> tuple[int, Box] | None:
    """Return the first page and box that show a value."""
    for number, page in enumerate(pages):
        for line in _lines(page):
            for one in _figures(name, line) if _is_figure(name) else _phrases(value, line):
                if one.text == value:
                    return number, one.box
    return None


def _is_figure(name: str) -> bool:
    return name in (*DATE_FIELDS, "net", "tax") or is_money(name)


def _lines(page: Page) -> Iterator[list[Word]]:
    page = arrange(page)
    return ([page["words"][at] for at in line["words"]] for line in page["lines"])


def _phrases(value: str, line: list[Word]) -> Iterator[PrintedValue]:
    wanted, folded = fold(value), [fold(_LABEL.sub("", word["text"])) for word in line]
    for start in (at for at, word in enumerate(folded) if word and wanted.startswith(word)):
        for end in range(start + 1, min(start + _MOST_WORDS, len(line)) + 1):
            if "".join(folded[start:end]) == wanted:
                yield PrintedValue(value, line[start:end])


def _figures(name: str, line: list[Word]) -> Iterator[PrintedValue]:
    """Yield a line's dates for a field that takes a date, and its amounts for one of money."""
    text, spans = "", []
    for before, word in zip([None, *line], line, strict=False):
        x0, y0, _, y1 = word["box"]
        if before:
            is_apart = x0 - before["box"][2] > _WIDE_GAP * (y1 - y0) and name not in DATE_FIELDS
            text += " | " if is_apart else " "
        spans.append((len(text), len(text := text + word["text"]), word))

    def within(start: int, end: int) -> list[Word]:
        return [word for first, last, word in spans if first < end and start < last]

    if name in DATE_FIELDS:
        for day in find_dates(text):
            is_open = not day.dotted and day.read(True) != day.read(False)
            spelled = text[day.start : day.end] if is_open else day.value.isoformat()
            yield PrintedValue(spelled, within(day.start, day.end))
    elif _is_figure(name):
        for amount in find_amounts(text):
            yield PrintedValue(format_amount(amount.value), within(amount.start, amount.end))
