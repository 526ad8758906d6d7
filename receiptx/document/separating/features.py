"""What speaks for and against a new bill beginning with a page.

The paper's size is left out: a batch scanner gives all pages the same.
"""

from collections.abc import Collection, Iterator, Set
from functools import lru_cache
from itertools import islice

from jellyfish import levenshtein_distance

from receiptx.document.blocks import address_in
from receiptx.document.concepts import OWN_NUMBER_KEYS
from receiptx.document.lines import Line
from receiptx.document.separating.summary import HEAD, TAIL, PageSummary, PageValues, words_of

Features = dict[str, float]

NONE = -1.0
"""The value of a comparison for which one side prints nothing."""
_MOST_COMPARED = 12
_LONGEST_NUMBER = 30


class BillSoFar:
    """The pages of a bill so far."""

    def __init__(self, first: PageSummary) -> None:
        self.values, self.pages = PageValues(), 0
        self.front = self.last = first
        """The first page with a total or a date, and the latest with words."""
        self.add(first)

    def add(self, page: PageSummary) -> None:
        if not (self.values.totals or self.values.dates):
            self.front = page
        if page.values.words:
            self.last = page
        self.values.absorb(page.values)
        self.pages += 1


def features_of(run: BillSoFar, page: PageSummary) -> Features:
    return {
        **_described(page, "new"),
        **_described(run.last, "last"),
        **_compared(run, page),
        "pages": run.pages,
        "totals": len(run.values.totals),
        "amounts": len(run.values.amounts),
        "dates": len(run.values.dates),
        "numbers": len(run.values.own_numbers),
        "front is last": run.front is run.last,
        "front card_slip": run.front.concepts["card_slip"],
        "front tax": run.front.concepts["tax"],
    }


def address_of(line: Line) -> float:
    """Say how much a line looks like a seller's address, from 0 to 2."""
    return sum(address_in(line.text, set(line.concepts), line.notation.vocabulary))


@lru_cache(maxsize=4)
def _described(page: PageSummary, side: str) -> Features:
    lines, values, size = page.lines, page.values, max(len(page.lines), 1)
    words = max(sum(len(line.words) for line in lines), 1)
    own = {
        "lines": len(lines),
        "words": len(values.words),
        "legible": len(values.words) / words,
        "words a line": words / size,
        "columns": page.columns,
        "priced": len(page.priced),
        "totals": len(values.totals),
        "dates": len(page.dated),
        "times": len(values.minutes),
        "numbers": len(values.own_numbers),
        "figures": len(values.figures),
        "page": page.paging[0],
        "pages left": page.paging[1] - page.paging[0] if page.paging[1] else NONE,
        "head size": max((line.height for line in lines[:HEAD]), default=0) / page.type_height,
        "head address": sum(map(address_of, lines[:HEAD])),
    }
    for name, places in ("amount", page.priced), ("total", page.totalled), ("date", page.dated):
        own[f"before {name}"] = places[0] if places else NONE
        own[f"after {name}"] = size - places[-1] if places else NONE
    own["amounts before total"] = page.priced.index(page.totalled[0]) if page.totalled else NONE
    own |= {f"has {concept}": count for concept, count in page.concepts.items()}
    own |= {f"head {concept}": 1 for line in lines[:HEAD] for concept in line.concepts}
    own |= {f"tail {concept}": 1 for line in lines[-TAIL:] for concept in line.concepts}
    return {f"{side} {name}": value for name, value in own.items()}


def _compared(run: BillSoFar, page: PageSummary) -> Features:
    old, new, front = run.values, page.values, run.front
    old_total, new_total = max(old.totals, default=0), max(new.totals, default=0)
    found = {
        "head words": _overlap(page.head_words, front.head_words),
        "tail words": _overlap(page.tail_words, run.last.tail_words),
        "head seen": _share(page.head_words, old.words),
        "head again": _share(front.head_words, new.words),
        "same words": _overlap(new.words, front.values.words),
        "same total": old_total == new_total if old_total and new_total else NONE,
        "total ratio": new_total / old_total if old_total and new_total else NONE,
        "total seen": new_total in old.amounts if new_total else NONE,
        "total again": old_total in new.amounts if old_total else NONE,
        "largest again": max(old.amounts, default=0) in new.amounts if old.amounts else NONE,
        "first date seen": _share(page.first_date, old.dates),
        "first date again": _share(front.first_date, new.dates),
        "days apart": _apart(*({day.toordinal() for day in one.dates} for one in (old, new))),
        "minutes apart": _apart(old.minutes, new.minutes),
        "number seen": _share(new.own_numbers, old.figures, old.own_numbers),
        "number again": _share(front.values.own_numbers, new.figures, new.own_numbers),
        "unseen figures": len(new.figures - old.figures),
        "lost figures": len(front.values.figures - new.figures),
        "page step": page.paging[0] - run.last.paging[0] if page.paging[0] else -9,
        "next page": page.paging == (run.last.paging[0] + 1, run.last.paging[1]) != (1, 0),
        "same first line": words_of(page.lines[:1]) == words_of(front.lines[:1]),
        "columns ratio": page.columns / max(front.columns, 1),
    }
    for name in ("words", "figures", "amounts", "totals", "dates", "minutes"):
        found[f"{name} seen"] = _share(getattr(new, name), getattr(old, name))
        found[f"{name} again"] = _share(getattr(front.values, name), getattr(new, name))
    edits = dict(_edits(front.values, new))
    found |= {f"edits {concept}": 1 + count for concept, count in edits.items()}
    own = [count for concept, count in edits.items() if concept in OWN_NUMBER_KEYS]
    found["own edits"] = max(own, default=NONE)
    found["fewest own edits"] = min(own, default=NONE)
    found["any edits"] = max(edits.values(), default=NONE)
    return found


def _share(some: Set[object], *others: Set[object]) -> float:
    if not some or not any(others):
        return NONE
    return sum(any(one in other for other in others) for one in some) / len(some)


def _overlap(a: Set[str], b: Set[str]) -> float:
    return len(a & b) / len(a | b) if a and b else NONE


def _apart(old: Collection[int], new: Collection[int]) -> float:
    nearest = (abs(a - b) for b in islice(sorted(new), _MOST_COMPARED) for a in old)
    return min(nearest, default=NONE)


def _edits(old: PageValues, new: PageValues) -> Iterator[tuple[str, int]]:
    """Yield each kind of number that both print, with the fewest edits between the two."""
    for concept in {one for one, _ in old.numbers} & {one for one, _ in new.numbers}:
        a, b = (
            sorted(text[:_LONGEST_NUMBER] for one, text in values.numbers if one == concept)
            for values in (old, new)
        )
        pairs = ((x, y) for x in a[:_MOST_COMPARED] for y in b[:_MOST_COMPARED])
        yield concept, min(levenshtein_distance(*pair) for pair in pairs)
