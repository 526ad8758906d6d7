"""The description of each item: on its line or next to it, and perhaps wrapped."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from receiptx.document.headings import Headings, is_heading
from receiptx.document.products import Factor
from receiptx.document.rows import TableRow
from receiptx.locales.currencies import Currencies
from receiptx.values.amounts import Figure

_MOST_WRAPS = 6
_AROUND = (-1, 1, -2, -3, -4)
"""Where a description may stand, in lines from its amount."""
_LEAD = re.compile(
    r"""(?:
        [ .*#|+@€$£]+
      | \d{0,2}\ ?[xX×*]\s                      # a count
      | (?=(?:[A-Z./-]*\d){5})[\dA-Z./-]{5,20}\s     # an article number or a date
      | \d\d?%\s                                # a tax rate
    )*""",
    re.VERBOSE,
)
_UNIT = re.compile(r" ?/?([^\W\d]+)\.?")
_ARTICLE_NUMBER = re.compile(r"\d{1,4}[a-z]?[.)]? (?![^\W\d]{1,2}\b)(?=[^\W\d])")
_TAX_GROUP = re.compile(r" (?:[A-E]|\d\d?(?:[.,]\d+)? ?%)$")
_NAME = re.compile(r"(?<![^\s(/-])[^\W\d_]{3,}(?![^\s.,)/:;'-])")
_REMARK = re.compile(r"[^\W\d]\.? ?:|^\d{5} [A-Z][a-z]\S+$|www\.")
"""A key with its value, a town or a web address."""
_KEYED_OR_CODED = re.compile(r"^[^:]{,30}:|\d{5}")
_OPEN_END = ("-", ",", "&", "/", "+")


@dataclass(frozen=True)
class ItemLine:
    line: int
    figure: Figure
    numbers: list[Factor]
    """Its quantity, unit price and discount, which are no part of the description."""
    headings: Headings | None


@dataclass(frozen=True)
class _Text:
    line: int
    text: str
    left: int
    column: str | None


@cache
def _trail(currencies: Currencies) -> re.Pattern[str]:
    return re.compile(rf"(?: (?:{currencies.pattern}|[@à|]|\*+)| ?\d{{7,}}.{{0,6}}| ?\(|:)$")


def describe(
    rows: Sequence[TableRow], items: Sequence[ItemLine], item_chances: Sequence[float]
) -> Iterator[tuple[str | None, set[int]]]:
    """Yield each item's description, with the lines that it stands on."""
    firsts = _beginnings(rows, items, item_chances)
    taken = {item.line for item in items} | {first.line for first in firsts if first}
    taken |= {number.line for item in items for number in item.numbers}
    # What nearly every row begins or ends with is a column of its own.
    texts = [first.text for first in firsts if first]
    numbered = 3 * sum(bool(_ARTICLE_NUMBER.match(text)) for text in texts) > max(len(texts), 3)
    grouped = 3 * sum(bool(_TAX_GROUP.search(text)) for text in texts) > max(len(texts), 3)
    for item, first in zip(items, firsts, strict=True):
        if not first:
            yield None, set()
            continue
        text = _TAX_GROUP.sub("", first.text) if grouped else first.text
        if (number := _ARTICLE_NUMBER.match(text)) and (numbered or text[0] == "0"):
            text = text[number.end() :]
        if item.numbers and all(number.line != first.line for number in item.numbers):
            text = text.removeprefix(f"{item.numbers[0].value} ")
        rest = list(_wrapped(rows, item, first, taken))
        for part in rest:
            text = _joined(rows[item.line], text, part.text)
        yield text, {first.line, *(part.line for part in rest)}


def _joined(row: TableRow, text: str, rest: str) -> str:
    if not (text.endswith("-") and text[-2:-1].isalpha()):
        return f"{text} {rest}"
    if row.is_word("joiner", rest.split()[0]):
        return f"{text} {rest}"
    return text[:-1] + rest if rest[0].islower() else text + rest


def _beginnings(
    rows: Sequence[TableRow], items: Sequence[ItemLine], chances: Sequence[float]
) -> list[_Text | None]:
    """Find where each description begins: on its amount's line, else on a free one near it.

    A table puts all its descriptions on the same side, so each item has a vote on that.
    """
    taken = {item.line for item in items}
    firsts = [_counted_above(rows, item) or _text(rows[item.line], item) for item in items]
    nearby = {
        place: dict(_nearby(rows, item, chances, taken))
        for place, (item, own) in enumerate(zip(items, firsts, strict=True))
        if not own or not _is_own_name(rows[own.line], own)
    }
    votes = {True: 0.0, False: 0.0}
    for found in nearby.values():
        for above in (True, False):
            votes[above] += max((f for s, (f, _) in found.items() if (s < 0) == above), default=-1)
    for place, found in nearby.items():
        own = firsts[place]
        ranked = [
            (fit + votes[step < 0] / len(nearby), text)
            for step, (fit, text) in found.items()
            if text.line not in taken and (not own or fit > 0.6)
        ]
        if ranked:
            firsts[place] = best = max(ranked, key=lambda entry: entry[0])[1]
            taken.add(best.line)
    return firsts


def _counted_above(rows: Sequence[TableRow], item: ItemLine) -> _Text | None:
    """Return the name that follows an item's count on the line above its amount."""
    above = [number for number in item.numbers if number.line == item.line - 1]
    text = _text(rows[item.line - 1], item) if len(above) == 1 and above[0].start <= 2 else None
    return text if text and _is_name(rows[item.line], text.text) and not above[0].decimals else None


def _nearby(
    rows: Sequence[TableRow], item: ItemLine, chances: Sequence[float], taken: set[int]
) -> Iterator[tuple[int, tuple[float, _Text]]]:
    for step in _AROUND:
        j = item.line + step
        passed = range(j, item.line) if step < 0 else [j]
        if not (0 <= j < len(rows) and taken.isdisjoint(passed)):
            continue
        row = rows[j]
        if step < -1 and "other_number" in rows[j + 1].roles:
            return  # Above a telephone number is the letterhead.
        if (row.closing and row.figures) or is_heading(row) or not (text := _text(row, item)):
            continue
        if not (item.headings and j <= item.headings.line):
            letters = sum(map(len, _NAME.findall(text.text)))
            name = 0.8 * min(letters / 4, 1) + 0.2 * letters / len(text.text)
            remark = row.closing or bool(row.last) or "other_number" in row.roles
            remark = remark or bool(_REMARK.search(row.line.text))
            yield step, (0.5 * chances[j] + name - 0.7 * remark - 0.15 * abs(step), text)


def _is_name(row: TableRow, text: str) -> bool:
    return row.count_letters(text) > 2 and bool(re.search(r"[^\W\d_]{3}", text))


def _is_own_name(row: TableRow, own: _Text) -> bool:
    """Tell a name from a code. Two letters are a name only if nothing but a count precedes them."""
    if own.column == "position" and own.text.isupper():
        return False
    short = own.text.isalpha() and re.match(rf"(?:\d\d? ?[xX×]? )?{own.text}\b", row.line.text)
    return _is_name(row, own.text) or bool(short)


def _text(row: TableRow, item: ItemLine) -> _Text | None:
    """Return the run of a line's words that has most letters, once the numbers are cut out."""
    line, texts = row.line, []
    for start, end in _spans(row, item):
        lead = _LEAD.match(line.text, start, end)
        start = lead.end() if lead else start
        text = line.text[start:end].rstrip()
        trailer = _trail(line.notation.currencies)
        while trail := trailer.search(text, max(len(text) - 30, 0)):
            text = text[: trail.start()].rstrip()
        if letters := row.count_letters(text):
            box = line.box_of(start, start + len(text))
            column = item.headings.over(box) if item.headings else None
            rank = letters + 20 * (column == "description") - 20 * (column == "position")
            texts.append((rank, _Text(line.index, text, box[0], column)))
    return max(texts, key=lambda entry: entry[0])[1] if texts else None


def _spans(row: TableRow, item: ItemLine) -> Iterator[tuple[int, int]]:
    """Yield the parts of a line's cells that are left between the item's numbers."""
    line, cuts = row.line, []
    for number in item.numbers:
        if number.line == line.index:
            unit = _UNIT.match(line.text, number.end)
            known = unit and row.is_word("unit", unit[1])
            cuts.append((number.start, unit.end() if unit and known else number.end))
    if line.index == item.line:
        leads = not row.count_letters(line.text[: item.figure.start])
        cuts.append((item.figure.start, item.figure.end if leads else len(line.text)))
    for start, end in _phrases(row):
        for cut_start, cut_end in sorted(cuts):
            if cut_start < end and start < cut_end:
                yield start, max(cut_start, start)
                start = cut_end
        if start < end:
            yield start, end


def _phrases(row: TableRow) -> list[tuple[int, int]]:
    """Return the spans of the cells, joining two of words that a mere double space parts."""
    line = row.line
    spans = line.cell_spans[:1]
    for cell, (start, end) in zip(line.cells[1:], line.cell_spans[1:], strict=True):
        left, right = line.words[cell.start - 1], line.words[cell.start]
        character = (right["box"][2] - right["box"][0]) / max(len(right["text"]), 1)
        near = right["box"][0] - left["box"][2] < 2.5 * character
        if near and row.count_letters(left["text"]) and row.count_letters(right["text"]):
            start = spans.pop()[0]
        spans.append((start, end))
    return spans


def _wrapped(
    rows: Sequence[TableRow], item: ItemLine, first: _Text, taken: set[int]
) -> Iterator[_Text]:
    """Follow a description down its column."""
    last = first
    for row in rows[first.line + 1 : first.line + 1 + _MOST_WRAPS]:
        line, above = row.line, rows[last.line].line
        if line.index != item.line and (line.index in taken or row.last):
            return
        close = line.page == above.page and line.box[1] - above.box[3] < 0.9 * line.height
        text = _text(row, item)
        begun = line.index == item.line and text and _is_name(row, text.text)
        if not (close and text and (begun or _continues(last, text, row, item.headings))):
            return
        yield (last := text)


def _continues(last: _Text, text: _Text, row: TableRow, headings: Headings | None) -> bool:
    """On a till roll, most lines below an item are its ingredients and not its name."""
    shift = (text.left - last.left) / row.line.height
    if last.text.endswith(_OPEN_END) or row.is_word("joiner", last.text.rsplit(" ", 1)[-1]):
        return shift > -1
    remark = row.line.dates or _KEYED_OR_CODED.search(row.line.text)
    if abs(shift) > 0.7 or remark or not _NAME.search(text.text):
        return False
    in_table = headings is not None and len(headings.columns) > 2 and not is_heading(row)
    return (in_table and not re.match(r"\d ", text.text)) or text.text[0].islower()
