"""The key words that introduce a value: to its left, or above it."""

import re
from dataclasses import dataclass

from receiptx.document.concepts import naming
from receiptx.document.lines import Line, Span
from receiptx.document.text import Text
from receiptx.locales.vocabulary import Key
from receiptx.record.geometry import overlap_x
from receiptx.values.compare import fold

_WORD = re.compile(r"[^\W\d_]{3,}")
_UP_TO_LAST_NUMBER = re.compile(r".*(?:\d\d|(?<![^\W\d_])\d|\d(?![^\W\d_]))")
_UP_TO_LAST_AMOUNT = re.compile(r".*\d[.,]\d\d(?!\d| ?%)")
_VAGUE = frozenset(("number", "linking", "your"))
_REACH = 70
"""A label is at most this many characters long."""


@dataclass(slots=True)
class Context:
    label: str
    """The text between the previous value and this one."""
    left: set[str]
    """The concepts in the label."""
    beside: set[str]
    """The concepts of the key word that the value follows directly."""
    above: set[str]
    """The concepts of the heading over the value."""
    heading: str
    prefixed: bool
    """A word stands before the value within its cell."""

    @property
    def keyed(self) -> set[str]:
        """The concepts that name the value."""
        return self.beside or (set() if self.prefixed else self.above)

    @property
    def wording(self) -> str:
        """The label in a form that recurs on one creditor's documents."""
        return fold(self.label)[-16:] or f"^{fold(self.heading)[-16:]}"


def context_of(document: Text, span: Span, amount: bool = False) -> Context:
    """Read a value's context. The label of an amount reaches back over rates and counts."""
    line = span.line
    reach = max(span.start - _REACH, 0)
    up_to_value = _UP_TO_LAST_AMOUNT if amount else _UP_TO_LAST_NUMBER
    previous = up_to_value.match(line.text, reach, span.start)
    start = previous.end() if previous else reach
    keys = naming([key for key in line.keys if start <= key.start and key.end <= span.start])
    telling = [key for key in keys if key.concept not in _VAGUE]
    beside = set()
    for nearest in (telling, keys):
        if nearest and _adjoins(line, nearest[-1], keys, span.start):
            beside = {key.concept for key in nearest if key.end == nearest[-1].end}
            break
    heading, above = _heading(document, span, amount)
    label = line.text[start : span.start]
    if line.amounts and not amount and "date" in above:
        above = set()  # It heads a column of the item table.
    prefix_start = start if amount else max(start, line.cell_at(span.start)[0])
    prefixed = bool(_WORD.search(line.text, prefix_start, span.start))
    return Context(label, {key.concept for key in keys}, beside, above, heading, prefixed)


def _adjoins(line: Line, key: Key, keys: list[Key], position: int) -> bool:
    end = max([key.end, *(other.end for other in keys if other.concept == "number")])
    signs = line.notation.currencies.codes
    return all(word in signs for word in _WORD.findall(line.text, end, position))


def _heading(document: Text, span: Span, amount: bool) -> tuple[str, set[str]]:
    """Find the key word over a value. That of an amount may stand over other rows of amounts."""
    box = None
    for step in range(1, 6 if amount else 4):
        line = document.neighbour(span.line, -step)
        if line is None:
            break
        if amount and line.amounts:
            continue
        keys = [key for key in naming(line.keys) if key.concept not in ("linking", "your")]
        is_lone = len(line.cells) == 1 and document.is_roll
        if is_lone and not keys and line.box[0] <= span.line.box[0]:
            break
        box = box or span.box
        gap, cell = min((-overlap_x(one, box), i) for i, one in enumerate(line.cell_boxes))
        start, end = line.cell_spans[cell]
        if gap > line.height and not (is_lone and span.start == 0):
            continue
        keys = [key for key in keys if start <= key.start < end]
        if not keys or not (amount or _heads(line, keys, end, span)):
            break
        key = min(keys, key=lambda key: -overlap_x(line.box_of(key.start, key.end), box))
        if not amount and not document.is_roll:  # On a letter, a cell holds one heading.
            near = {other.concept for other in keys}
        else:
            near = {other.concept for other in keys if key.start - 3 <= other.end <= key.end}
        return line.text[key.start : key.end], near - _VAGUE or near
    return "", set()


def _heads(line: Line, keys: list[Key], end: int, span: Span) -> bool:
    """Tell a heading from a key word with a value of its own, and from a sentence."""
    taken = re.search(r"\d", line.text[keys[0].end : end]) or (
        len(line.cells) == 2 and re.match(r"\W*\d", line.text[end:])
    )
    several = len({key.end for key in keys}) > 1
    return not taken and end - keys[0].start < 45 and (several or _begins_cell(span))


def _begins_cell(span: Span) -> bool:
    start = span.line.cell_at(span.start)[0]
    return not any(map(str.isalnum, span.line.text[start : span.start]))
