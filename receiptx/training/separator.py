"""What the trees that separate bills learn from: pages whose bills are known."""

from collections.abc import Collection, Iterator, Sequence

from receiptx.document.lines import read_lines
from receiptx.document.separating.boundaries import NO_CUT
from receiptx.document.separating.features import BillSoFar, Features, features_of
from receiptx.document.separating.rolls import Roll
from receiptx.document.separating.summary import PageSummary
from receiptx.record import Page
from receiptx.training.boosting import Boosting, Choice

SETTINGS = {
    "pages": Boosting(rounds=300, depth=5, learning_rate=0.1, min_rows=15, l2=3),
    "strips": Boosting(rounds=200, depth=4, learning_rate=0.1, min_rows=15, l2=3),
    "gaps": Boosting(rounds=200, depth=5, learning_rate=0.08, min_rows=30, l2=3),
}
_SINGLE_GAPS = 4
"""How many gaps of a single receipt teach that there is no cut."""


def between_pages(
    before: BillSoFar | None, pages: Sequence[PageSummary], weight: float
) -> tuple[list[Choice], BillSoFar]:
    """Return the choice before each page of a bill, and the bill for the next to follow."""
    found = [_cut_or_not(features_of(before, pages[0]), True, weight)] if before else []
    run = BillSoFar(pages[0])
    for page in pages[1:]:
        found += [_cut_or_not(features_of(run, page), False, weight)] if page.lines else []
        run.add(page)
    return found, run


def within_page(page: Page, starts: Collection[int], weight: float) -> Iterator[tuple[str, Choice]]:
    """Yield a strip's choices by their forest. Its later receipts begin with the lines `starts`."""
    strip = Roll(read_lines([page]))
    gaps, lines = strip.gaps(), strip.lines
    right = {i: any(lines[i - 1].index < one <= lines[i].index for one in starts) for i in gaps}
    if any(right.values()):
        yield "gaps", Choice(list(gaps.values()), list(right.values()), weight)
    for place in [i for i in gaps if right[i]] if starts else list(gaps)[:_SINGLE_GAPS]:
        yield "strips", _cut_or_not(strip.halves(place), bool(starts), weight)


def _cut_or_not(features: Features, is_cut: bool, weight: float) -> Choice:
    return Choice([features, NO_CUT], [is_cut, not is_cut], weight)
