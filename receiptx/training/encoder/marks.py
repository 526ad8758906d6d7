"""Find where a document prints its right values: these runs of tokens are what is taught."""

from collections.abc import Iterator
from decimal import Decimal
from typing import Any, NamedTuple

from jellyfish import levenshtein_distance

from receiptx.document.concepts import NUMBER_KEYS
from receiptx.record import Truth
from receiptx.scorers.encoder.view import View
from receiptx.values.amounts import cents_of
from receiptx.values.compare import accepted_values, canonical, fold

_SLIPS = 0.2
"""Up to this share of wrong characters, a text is a misread print of the value."""
_TELLING = 4
"""A shorter number could be a count or a house's, unless a key word is near."""


class Mark(NamedTuple):
    first: int
    tokens: int
    slips: int = 0


def right_values(truth: Truth, field: str) -> list[Any]:
    """Return the right values of a marked field. Empty means not judged, and None absent."""
    if field not in ("tax", "item"):
        return accepted_values(truth, field)
    rows, column = (truth.get("taxes"), "tax") if field == "tax" else (truth.get("items"), "amount")
    return [row.get(column) for row in rows] or [None] if isinstance(rows, list) else []


def marks_of(view: View, field: str, values: list[Any]) -> list[Mark]:
    values = [one for one in values if one is not None]
    if field.endswith(("name", "number")):
        return _of_texts(view, {fold(str(one)) for one in values} - {""}, field.endswith("name"))
    if field.endswith("date"):
        found = (not {str(day) for day in one.days}.isdisjoint(values) for one in view.tokens)
    else:
        amounts = (canonical("amount", one) for one in values)
        cents = {abs(cents_of(one)) for one in amounts if isinstance(one, Decimal)}
        found = (any(abs(f.cents) in cents for f in token.figures) for token in view.tokens)
    return [Mark(at, 1) for at, right in enumerate(found) if right]


def _of_texts(view: View, texts: set[str], is_name: bool) -> list[Mark]:
    found = [(len(text), mark) for text in texts for mark in _prints(view, text)]
    marks: list[Mark] = []
    taken: set[int] = set()
    # A legal name hides the trading name within it.
    for _, mark in sorted(found, key=lambda one: (-one[0], one[1].slips, one[1].tokens)):
        if taken.isdisjoint(run := range(mark.first, mark.first + mark.tokens)):
            marks.append(mark)
            taken.update(run)
    if is_name or not texts:
        return marks
    if not marks:
        parts = ({*map(fold, one.text.replace("-", "/").split("/"))} for one in view.tokens)
        marks = [Mark(at, 1) for at, own in enumerate(parts) if own & texts]
    if min(map(len, texts)) < _TELLING:
        return [mark for mark in marks if _is_keyed(view, mark)] or marks
    return marks


def _prints(view: View, text: str) -> Iterator[Mark]:
    tokens = view.tokens
    for first, reach in enumerate(view.reach.tolist()):
        printed, slips = "", int(len(text) * _SLIPS) * (not tokens[first].span.line.digital)
        for count in range(1, reach + 1) if tokens[first].folded else ():
            printed += (last := tokens[first + count - 1].folded)
            if len(printed) > len(text) + slips or not (slips or text.startswith(printed)):
                break
            if last and len(printed) >= len(text) - slips:
                wrong = levenshtein_distance(printed, text)
                yield from [Mark(first, count, wrong)] if wrong <= slips else ()


def _is_keyed(view: View, mark: Mark) -> bool:
    index = view.tokens[mark.first].span.line.index
    return any(line.concepts & NUMBER_KEYS for line in view.document.lines[index - 1 : index + 1])
