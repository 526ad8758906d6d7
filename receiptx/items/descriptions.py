"""The description of each item: on its line or next to it, and perhaps wrapped."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from receiptx.items.headings import Headings
from receiptx.items.products import Number
from receiptx.items.rows import Figure, Row

_MOST_WRAPS = 6
_AROUND = (-1, 1, -2, -3, -4)
_WORD = re.compile(r"[^\W\d_]{2,}")
_LEAD = re.compile(r"(?:[*#|+@€$£]+ ?|[xX×] |\d{5,} |\d\d?[./]\d\d?[./]\d{2,4} |\d\d?% )+")
_TRAIL = re.compile(r"(?: (?:[€$£@à|]|EUR|Euro|RM|\*+)| ?\d{7,}.{0,6}| \d\d?(?:[.,]\d+)? ?%)+$")
_OPEN_END = ("-", ",", "&", "/", "+")


@dataclass(frozen=True)
class Describable:
    line: int
    figure: Figure
    numbers: list[Number]
    """Its quantity, unit price and discount, which are no part of the description."""


@dataclass(frozen=True)
class _Text:
    line: int
    text: str
    left: int
    right: int


def describe(
    rows: Sequence[Row],
    items: Sequence[Describable],
    headings: Sequence[Headings | None],
    item_chances: Sequence[float],
) -> Iterator[tuple[str | None, set[int]]]:
    """Yield each item's description, with the lines that it stands on."""
    taken = {item.line for item in items}
    firsts = [_first(rows, item, headings[item.line], item_chances, taken) for item in items]
    taken |= {number.line for item in items for number in item.numbers}
    for item, first in zip(items, firsts, strict=True):
        if not first:
            yield None, set()
            continue
        parts = _wrapped(rows, item, first, headings[item.line], taken)
        text = parts[0].text
        for part in parts[1:]:
            hyphenated = text.endswith("-") and text[-2:-1].isalpha()
            if hyphenated and part.text[0].islower():
                text = text[:-1]
            text += part.text if hyphenated else " " + part.text
        yield text, {part.line for part in parts}


def _first(
    rows: Sequence[Row],
    item: Describable,
    headings: Headings | None,
    chances: Sequence[float],
    taken: set[int],
) -> _Text | None:
    """Find where a description begins: on the amount's line, else on the likeliest free one."""
    own = _text(rows[item.line], item, headings)
    if own and _letters(own.text) > 2:
        return own
    found = []
    for step in _AROUND:
        j = item.line + step
        passed = range(j, item.line) if step < 0 else [j]
        if (
            0 <= j < len(rows)
            and taken.isdisjoint(passed)
            and not (headings and j <= headings.line)
        ):
            text = _text(rows[j], item, headings)
            if text and _letters(text.text) > 2 and not (rows[j].closing and rows[j].last):
                found.append((chances[j] / abs(step) ** 0.5, text))
    if own or not found:
        return own
    best = max(found, key=lambda entry: entry[0])[1]
    taken.add(best.line)
    return best


def _letters(text: str) -> int:
    return sum(map(len, _WORD.findall(text)))


def _text(row: Row, item: Describable, headings: Headings | None) -> _Text | None:
    """Return the run of a line's words that has most letters, once the numbers are cut out."""
    line = row.line
    cuts = [(n.start, n.end) for n in item.numbers if n.line == line.index]
    units = {key.start: key.end for key in line.keys if key.concept == "item_unit"}
    cuts += [(end, units[at]) for _, end in cuts for at in (end, end + 1) if at in units]
    if line.index == item.line:
        cuts.append(
            (
                item.figure.start,
                len(line.text)
                if row.letters > 2 and _letters(line.text[: item.figure.start])
                else item.figure.end,
            )
        )
    spans = []
    for cell in line.cells:
        start, end = line.span_of(cell)
        for cut_start, cut_end in sorted(cuts):
            if cut_start < end and start < cut_end:
                spans.append((start, cut_start))
                start = cut_end
        spans.append((start, end))
    texts = []
    for start, end in spans:
        start += len(line.text[start:end]) - len(line.text[start:end].lstrip(" ."))
        if lead := _LEAD.match(line.text, start, max(start, end)):
            start = lead.end()
        text = _TRAIL.sub("", line.text[start:end].rstrip()).strip()
        if _WORD.search(text) and units.get(start, 0) < start + len(text.rstrip(".")):
            box = line.box_of(start, start + len(text))
            column = headings.over(box) if headings else None
            rank = _letters(text) + 20 * (column == "description") - 20 * (column == "position")
            texts.append((rank, _Text(line.index, text, box[0], box[2])))
    return max(texts, key=lambda entry: entry[0])[1] if texts else None


def _wrapped(
    rows: Sequence[Row], item: Describable, first: _Text, headings: Headings | None, taken: set[int]
) -> list[_Text]:
    """Follow a description down its column."""
    parts = [first]
    for row in rows[first.line + 1 : first.line + 1 + _MOST_WRAPS]:
        line, above = row.line, rows[parts[-1].line].line
        if line.index != item.line and (line.index in taken or row.last or len(line.cells) > 1):
            break
        close = line.page == above.page and line.box[1] - above.box[3] < 0.8 * line.height
        text = _text(row, item, headings)
        if not (close and text and _continues(rows[above.index], parts[-1], text, headings)):
            break
        parts.append(text)
    return parts


def _continues(above: Row, last: _Text, text: _Text, headings: Headings | None) -> bool:
    """On a till roll, most lines below an item are its ingredients and not its name."""
    flush = abs(text.left - last.left) < above.line.height
    joiners = [key for key in above.line.keys if key.concept == "item_joiner"]
    final = last.text.rsplit(" ", 1)[-1]
    if last.text.endswith(_OPEN_END) or any(
        above.line.text[k.start : k.end] == final for k in joiners
    ):
        return text.left > last.left - above.line.height
    in_table = headings is not None and len(headings.columns) > 3
    return flush and (in_table or text.text[0].islower())
