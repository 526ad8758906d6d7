"""Where one bill ends and the next begins."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from heapq import nlargest
from itertools import pairwise
from math import exp

from receiptx.document.lines import Line
from receiptx.document.separating.features import BillSoFar, Features, features_of
from receiptx.document.separating.numbers import Numbers
from receiptx.document.separating.rolls import Roll
from receiptx.document.separating.summary import PageSummary
from receiptx.record import EInvoice
from receiptx.record.reasons import Reason

SURELY_NOT, SURELY = 0.05, 0.9
"""Between these probabilities a boundary is doubtful."""
_SIDE_BY_SIDE, _ONE_XML = 2.0, -2.0
"""What it adds to the log odds of a cut that the reader found two pieces of paper on one sheet,
and that the file carries the XML of exactly one invoice."""
_MOST_ON_A_SHEET = 12
_RIVAL = 0.2
"""A second gap is judged too, from this share of the best one's odds."""
_NEARBY = 12
"""Gaps within this many lines are rivals for one boundary. Those further off can both be one."""
NO_CUT: Features = {"no cut": 1}
"""What each possible cut competes with."""

CutOdds = Callable[[Sequence[Features]], list[float]]
"""Gives the log odds of each cut against none."""


@dataclass(frozen=True)
class Separator:
    """How likely a new bill begins: with a page, and at a gap of a strip."""

    pages: CutOdds
    strips: CutOdds
    gaps: CutOdds
    """Ranks a strip's gaps, so that only the best need be judged."""


@dataclass
class Stretch:
    """A page's lines, or those of one receipt on it."""

    page: int
    sheet: int
    lines: Sequence[Line]

    @cached_property
    def summary(self) -> PageSummary:
        """Lines along a margin are left out, since they would pass for the page's foot."""
        return PageSummary([line for line in self.lines if not line.words[0].get("turn")])


@dataclass(eq=False)
class BillPages:
    """What was cut out as one bill."""

    stretches: list[Stretch]
    doubts: list[str] = field(default_factory=list)

    @cached_property
    def run(self) -> BillSoFar:
        run = BillSoFar(self.stretches[0].summary)
        for stretch in self.stretches[1:]:
            run.add(stretch.summary)
        return run

    def add(self, stretch: Stretch) -> None:
        self.run.add(stretch.summary)
        self.stretches.append(stretch)


def stated_pieces(pages: Sequence[Stretch], starts: Collection[int]) -> list[BillPages]:
    """Cut before the given sheets."""
    pieces: list[BillPages] = []
    for page in pages:
        if not pieces or (page.sheet in starts and page.sheet != pieces[-1].stretches[-1].sheet):
            pieces.append(BillPages([]))
        pieces[-1].stretches.append(page)
    return pieces


def found_pieces(
    pages: Sequence[Stretch], separator: Separator, einvoices: Sequence[EInvoice] = ()
) -> list[BillPages]:
    """Go through the pages, and hold each against the bill so far."""
    has_one_xml = len(einvoices) == 1
    numbers = Numbers(einvoices[0].get("fields", {}).get("invoicenumber") if has_one_xml else None)
    if has_one_xml and numbers.cover_one_xml([page.summary for page in pages]):
        return [BillPages(list(pages))]
    pieces: list[BillPages] = []
    for page in pages:
        chances = _gaps(page.lines, separator)
        cuts = [place for place, (chance, _) in chances.items() if chance >= 0.5]
        above = None
        for start, end in pairwise([0, *sorted(cuts), len(page.lines)]):
            stretch = Stretch(page.page, page.sheet, page.lines[start:end])
            if above is None and pieces and _is_same_invoice(pieces[-1], stretch, numbers):
                (piece := pieces[-1]).add(stretch)
            elif above is None:
                piece = _place(stretch, pieces, separator, _ONE_XML * has_one_xml)
            else:
                pieces.append(piece := BillPages([stretch]))
                if chances[start][1] < SURELY:
                    _doubt(Reason.UNSURE_CUT, page, above, piece)
            if any(start < place < end for place in chances):
                _doubt(Reason.MAYBE_TWO, page, piece)
            above = piece
    for piece in pieces if numbers.xml_number else ():
        _doubt_second_number(piece, numbers)
    return pieces


def _is_same_invoice(piece: BillPages, page: Stretch, numbers: Numbers) -> bool:
    return numbers.is_same_invoice(piece.run.front, page.summary)


def _doubt_second_number(piece: BillPages, numbers: Numbers) -> None:
    """Object where the XML's pages hold another bill, with its own number and total."""
    summaries = [stretch.summary for stretch in piece.stretches]
    others = [one for one in summaries if one.totalled and numbers.is_beside_xml(one)]
    if others and any(map(numbers.shows_xml, summaries)):
        second = numbers.of(others[0])[0]
        piece.doubts.append(Reason.TWO_NUMBERS(first=numbers.xml_number, second=second))


def _place(page: Stretch, pieces: list[BillPages], separator: Separator, bias: float) -> BillPages:
    """Add a page to its bill, or begin one. On a shared sheet, a slip can lie anywhere."""
    if not pieces:
        pieces.append(BillPages([page]))
        return pieces[0]
    beside = [one for one in pieces[-_MOST_ON_A_SHEET:] if one.stretches[-1].sheet == page.sheet]
    rivals = beside[::-1] or pieces[-1:]
    chance, nearest = 0.0, pieces[-1]
    if page.lines:
        logits = separator.pages([features_of(one.run, page.summary) for one in rivals])
        chance = _probability(min(logits) + bias + _SIDE_BY_SIDE * bool(beside))
        nearest = rivals[logits.index(min(logits))]
    if chance < 0.5:
        (piece := nearest).add(page)
    else:
        pieces.append(piece := BillPages([page]))
    if SURELY_NOT < chance < SURELY:
        _doubt(Reason.MAYBE_TWO if piece is nearest else Reason.UNSURE_CUT, page, nearest, piece)
    return piece


def _gaps(lines: Sequence[Line], separator: Separator) -> dict[int, tuple[float, float]]:
    """Return the gaps of a strip that may be boundaries.

    Each has the chance that there is a boundary at all, and that it is at this very gap.
    """
    found, spans = {}, [(0, len(lines))]
    while spans:
        start, end = spans.pop()
        strip = Roll(lines[start:end])
        if not (gaps := strip.gaps()):
            continue
        odds = dict(zip(gaps, map(exp, separator.gaps(list(gaps.values()))), strict=True))
        first, *others = nlargest(2, odds, key=odds.__getitem__)
        tried = [first, *(one for one in others if odds[one] > _RIVAL * odds[first])]
        chances = map(_probability, separator.strips([strip.halves(one) for one in tried]))
        chance_at = dict(zip(tried, chances, strict=True))
        best = max(tried, key=lambda one: odds[one] * chance_at[one])
        rivals = sum(one for place, one in odds.items() if abs(place - best) <= _NEARBY)
        chance, cut = chance_at[best], strip.lines[best].index - lines[0].index
        if chance > SURELY_NOT:
            found[cut] = chance, chance * odds[best] / rivals
        if chance >= 0.5:
            spans += [(start, cut), (cut, end)]
    return found


def _probability(logit: float) -> float:
    return 1 / (1 + exp(-logit))


def _doubt(reason: Reason, page: Stretch, *pieces: BillPages) -> None:
    sentence = reason(page=page.sheet + 1)
    for piece in pieces:
        if sentence not in piece.doubts:
            piece.doubts.append(sentence)
