"""The one reader of figures. Beside the amounts that are plainly printed, it reads these:

| flaw | example |
| --- | --- |
| spaced | "12, 40" |
| grouped | "1 204,50", which may also be a count and a price |
| whole | "12 €" |
| glued | "12,402", where a tax group's digit sticks to the amount |
| smudged | "l2,4O" |
| pointless | "12 40", where a faint decimal mark was lost |

The last three are misreadings, so they are never assumed of a PDF's own text.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from receiptx.document.concepts import MONEY, NUMBER_KEYS, SUMS
from receiptx.locales.currencies import Currencies
from receiptx.values.amounts import Figure, find_amounts, find_mills

if TYPE_CHECKING:
    from receiptx.document.lines import Line

_GLUED = re.compile(r"(?<![\d.,])(-?\d{1,4})[.,](\d\d)(?:[1-4]|\d[A-Z])$")
_LETTERS_AS_DIGITS = str.maketrans("OoCUuDlISB", "0000001158")
_WITHOUT_MARKS = str.maketrans("", "", ".,' ")
_DIGITS = r"(?<![\d.,/:])-?(?:\d{1,3}(?:[.,' ]\d{3}){1,2}|\d{1,7})(?![.,:/]?\d)"
_NO_MONEY = NUMBER_KEYS | {"other_no", "phone", "tax_id", "bank", "staff", "card_slip", "count"}


class _Patterns(NamedTuple):
    smudged: re.Pattern[str]
    pointless: re.Pattern[str]
    signed: re.Pattern[str]
    alone: re.Pattern[str]


@cache
def _patterns(currencies: Currencies) -> _Patterns:
    sign = currencies.pattern
    tail = rf"(?: ?(?:{sign}|[A-Z]{{1,2}}|\*)| [\da-e])?$"
    return _Patterns(
        re.compile(rf"(?<![\w.,])(-?[\dOolISB]{{1,4}})[.,]([\dOoCUuDlISB]{{2}}){tail}"),
        re.compile(rf"[*€$£]?(?<![\d.,/:-])(-?\d{{1,5}})[ :;]{{0,2}}(\d\d){tail}"),
        re.compile(rf"({_DIGITS}) ?(?:{sign}|euros?\b)|{sign} ?({_DIGITS})"),
        re.compile(rf"(?:^|(?<= ))({_DIGITS})(?: ?{sign})?(?: [A-E]\w{{0,2}})?$"),
    )


def read_figures(line: "Line") -> list[Figure]:
    if not any(map(str.isdigit, line.text)):
        return []
    figures = [one for one in find_amounts(line.text, line.notation.currencies) if _fits(line, one)]
    if mark := line.notation.mills:
        return sorted(figures + find_mills(line.text, mark), key=lambda one: one.start)
    marked = bool(figures)
    ends_well = marked and figures[-1].end > line.last_cell
    if ends_well and not _GLUED.search(line.text, figures[-1].end):
        return figures
    whole = [] if marked else [one for one in _whole(line) if _fits(line, one)]
    sound = line.digital or (whole and line.notation.paid_whole)
    return figures + ([] if sound else list(_damaged(line))) + whole


def _fits(line: "Line", figure: Figure) -> bool:
    """An amount is no part of a date, and its spaces are narrow."""
    if figure.flaw and line.cell_at(figure.start) != line.cell_at(figure.end - 1):
        return False
    return not any(one.start < figure.end and figure.start < one.end for one in line.sure_dates)


def _damaged(line: "Line") -> Iterator[Figure]:
    text, start, patterns = line.text, line.last_cell, _patterns(line.notation.currencies)
    if match := _GLUED.search(text, start):
        yield Figure(int(match[1] + match[2]), match.start(), match.end(2), "glued")
    elif (match := patterns.smudged.search(text, start)) and sum(map(str.isdigit, match[0])) > 1:
        cents = int((match[1] + match[2]).translate(_LETTERS_AS_DIGITS))
        yield Figure(cents, match.start(), match.end(2), "smudged")
    elif not line.dates and line.concepts.isdisjoint(("number", "card_slip")):
        if line.concepts.isdisjoint(MONEY):
            match = patterns.pointless.fullmatch(text, start) if start else None
            match = match if match and len(match[1].lstrip("-")) <= 3 else None
        else:
            match = patterns.pointless.search(text, start)
        if match:
            yield Figure(int(match[1] + match[2]), match.start(1), match.end(2), "pointless")


def _whole(line: "Line") -> Iterator[Figure]:
    """Read the numbers beside a currency, and where decimals are unusual those that end a cell."""
    patterns = _patterns(line.notation.currencies)
    has_sign = line.notation.currencies.sign.search(line.text) or "euro" in line.text
    signed = patterns.signed.finditer(line.text) if has_sign else ()
    spans = {match.span(match.lastindex or 0) for match in signed}
    keyed = not line.concepts.isdisjoint(MONEY)
    typed = line.digital and line.concepts & SUMS and line.concepts.isdisjoint(_NO_MONEY)
    bare = line.notation.whole or typed or (keyed and line.notation.paid_whole)
    if bare and (keyed or (not line.dates and line.concepts.isdisjoint(_NO_MONEY))):
        for cell in line.cell_spans[0 if keyed else 1 :]:
            if match := patterns.alone.search(line.text, *cell):
                spans.add(match.span(1))
    for start, end in sorted(spans):
        cents = 100 * int(line.text[start:end].translate(_WITHOUT_MARKS))
        yield Figure(cents, start, end, "whole", "minus" if cents < 0 else None)
