"""The one rule from values to word labels, which `match`, `predict` and `score` all follow.

A value labels one of its occurrences: the first after a key word of its field, else the first
below one, else the first. A null and a net that is not printed label nothing. Of several accepted
values, the first that is printed exactly counts, else the first that is printed nearly.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from enum import IntEnum, StrEnum
from itertools import accumulate
from typing import NamedTuple

from receiptx.document.lines import Line
from receiptx.matching import MAX_DISTANCE
from receiptx.matching.spans import CHARACTERS_AN_EDIT, Fit, Occurrence, Spelled
from receiptx.record import Truth
from receiptx.values.compare import accepted_values, canonical

KEY_CONCEPTS = {
    "grossamount": {"total", "payable", "gross"},
    "netamount": {"net"},
    "invoicenumber": {"invoice_no", "invoice", "receipt_no", "voucher_no", "number"},
    "documentdate": {"issue_date", "date"},
    "creditorname": set(),
}
"""The key words of each field. A word has one class, and fields choose in this order."""


class Cause(StrEnum):
    NO_WORDS = "no words"
    NOT_FOUND = "not found"
    NOT_DERIVED = "neither found nor derived"


@dataclass(frozen=True)
class Labelling:
    classes: dict[tuple[int, int], str]
    """The field of each word that has one, by page and index."""
    missing: dict[str, Cause]
    """The fields whose value should be among the words, and is not."""


class _Key(IntEnum):
    BEFORE = 0
    NEARBY = 1
    NONE = 2


class _Rank(NamedTuple):
    edits: int
    key: _Key
    fit: Fit
    start: int


class _Document:
    """The words of all lines in one sequence, which spans refer to."""

    def __init__(self, lines: Sequence[Line], max_distance: int) -> None:
        self.lines, self.max_distance = lines, max_distance
        self.places = [(line, place) for line in lines for place in range(len(line.words))]
        self.firsts = [0, *accumulate(len(line.words) for line in lines)]
        self.texts = [word["text"] for line in lines for word in line.words]

    def occurrences(self, field: str, values: Sequence[object]) -> list[Occurrence]:
        """Return where the first of the values that is printed stands."""
        texts = [str(value) for value in values if value is not None]
        searches: list[Iterator[Occurrence]]
        if field in CHARACTERS_AN_EDIT:
            spelled = Spelled(self.texts, field)
            searches = [spelled.exact(text) for text in texts]
            searches += [spelled.near(text, self.max_distance) for text in texts]
        elif field == "documentdate":
            searches = [self._dates(text, swap) for text in texts for swap in (False, True)]
        else:
            amounts = _decimals(field, values)
            # A credit note prints its refund without a sign.
            searches = [self._amounts(one) for amount in amounts for one in (amount, abs(amount))]
        return next(filter(None, map(list, searches)), [])

    def rank(self, field: str, span: Occurrence) -> _Rank:
        line, place = self.places[span.words.start]
        concepts, key = KEY_CONCEPTS[field], _Key.NONE
        if concepts:
            end = line.span_of(range(place, place + 1))[1]
            above = self.lines[max(line.index - 1, 0)]
            if any(hit.concept in concepts and hit.start < end for hit in line.keys):
                key = _Key.BEFORE
            elif concepts & (line.concepts | above.concepts):
                key = _Key.NEARBY
        return _Rank(span.edits, key, span.fit, span.words.start)

    def derives(self, net: Decimal, grosses: Sequence[Decimal], taxes: Sequence[object]) -> bool:
        """Tell whether a net is a sum of printed amounts, or the gross less such a sum.

        A sum has one or two terms, or is a column of the true taxes. Any three would fit by chance.
        """
        printed = {abs(found.value) for line in self.lines for found in line.amounts} | {Decimal(0)}
        targets = [abs(net), *(abs(gross - net) for gross in grosses)]
        for column in ("net", "tax"):
            cells = [row.get(column) for row in taxes if isinstance(row, dict)]
            terms = [abs(term) for term in _decimals(column, cells)]
            if terms and printed.issuperset(terms) and sum(terms) in targets:
                return True
        return any(target - amount in printed for target in targets for amount in printed)

    def _span(self, line: Line, start: int, end: int) -> Occurrence:
        places, first = line.words_in(start, end), self.firsts[line.index]
        return Occurrence(range(first + places.start, first + places.stop), Fit.WHOLE)

    def _amounts(self, amount: Decimal) -> Iterator[Occurrence]:
        for line in self.lines:
            for found in line.amounts:
                if found.value == amount:
                    yield self._span(line, found.start, found.end)

    def _dates(self, iso: str, any_order: bool) -> Iterator[Occurrence]:
        for line in self.lines:
            # "03.04.2024" is the third of April everywhere, and only "03/04/2024" has two readings.
            for found in line.dates:
                days = found.readings.values() if any_order and not found.dotted else [found.value]
                if iso in map(str, days):
                    yield self._span(line, found.start, found.end)


def _decimals(field: str, values: Sequence[object]) -> list[Decimal]:
    parsed = (canonical(field, value) for value in values)
    return [value for value in parsed if isinstance(value, Decimal)]


def label_words(
    lines: Sequence[Line], values: Truth, max_distance: int = MAX_DISTANCE
) -> Labelling:
    """Label the words of `read_lines(pages)`, given true or predicted values by field."""
    document = _Document(lines, max_distance)
    grosses = _decimals("grossamount", accepted_values(values, "grossamount"))
    nets = _decimals("netamount", accepted_values(values, "netamount"))
    taken: dict[int, str] = {}
    missing: dict[str, Cause] = {}
    for field in KEY_CONCEPTS:
        accepted = accepted_values(values, field)
        spans = document.occurrences(field, accepted)
        free = [span for span in spans if taken.keys().isdisjoint(span.words)]
        if field == "netamount" and set(nets) & set(grosses):
            # Without tax, a second print of the total is a payment unless it is called the net.
            free = [span for span in free if document.rank(field, span).key is not _Key.NONE]
        if free:
            best = min(free, key=lambda span: document.rank(field, span))
            taken |= dict.fromkeys(best.words, field)
        elif spans or not accepted or None in accepted:
            continue
        elif not lines:
            missing[field] = Cause.NO_WORDS
        elif field != "netamount":
            missing[field] = Cause.NOT_FOUND
        elif not any(
            document.derives(net, grosses, accepted_values(values, "taxes")) for net in nets
        ):
            missing[field] = Cause.NOT_DERIVED
    classes = {}
    for word, field in taken.items():
        line, place = document.places[word]
        classes[line.page, line.word_ids[place]] = field
    return Labelling(classes, missing)
