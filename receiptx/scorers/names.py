"""The names on a document: how likely the readers find each, and which are not the seller's."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from math import log

import numpy as np
from jellyfish import levenshtein_distance

from receiptx.bill.candidates import Candidate, KnownName, Name
from receiptx.bill.extras.buyer import buyer_names
from receiptx.bill.proposals import Proposals
from receiptx.bill.scores import Scores, softmax
from receiptx.document.analysis import Document
from receiptx.document.lines import Span
from receiptx.values.compare import fold
from receiptx.values.names import are_alike, are_same

FIELD = "creditorname"
POSSIBLE, LIKELY = 0.15, 0.6
_NEVER_SURE = 0.03
"""The readers are taken to err at least this often."""
_MARKED = log(0.3)
_MENTIONS = frozenset(("marketplace", "third_party", "provider", "freight"))


class Names:
    """A document's names, with the probability that the earlier scorers give each."""

    def __init__(self, proposals: Proposals, earlier: Scores) -> None:
        self._candidates, self._earlier = proposals.candidates[FIELD], earlier
        self.all = [one for one in self._candidates if isinstance(one, Name)]

    @cached_property
    def probability(self) -> dict[Candidate, float]:
        logits = self._earlier.total(FIELD, self._candidates)
        shares = dict(zip(self._candidates, softmax(logits), strict=True))
        for known in (one for one in self._candidates if isinstance(one, KnownName)):
            if printed := next((one for one in self.all if one.spans == known.spans), None):
                shares[printed] += shares[known]
        return shares

    def is_marked(self, name: Name) -> bool:
        """Tell whether the encoder takes a name for one of the seller's, be it not the best."""
        logits = self._earlier.by_scorer(FIELD, self._candidates).get("encoder")
        return logits is not None and bool(logits[self._candidates.index(name)] > _MARKED)

    def put_first(self, known: KnownName, logit: Callable[[Candidate], float]) -> float:
        """Add a name, and return the logit with which it leads the others by its evidence.

        `logit` is what the same scorer gives the others.
        """
        own = np.array([logit(one) for one in self._candidates])
        self._candidates.insert(0, known)
        before = self._earlier.total(FIELD, self._candidates)
        lead = max(sum(known.evidence.values()), 1.0)
        return float(np.logaddexp.reduce(before[1:] + own) + lead - before[0])

    def prints_of(self, name: str) -> list[Name]:
        return [one for one in self.all if is_print_of(name, one)]

    def share(self, names: Iterable[Name]) -> float:
        return sum(self.probability[one] for one in names)

    def best(self, names: Iterable[Name]) -> Name | None:
        return max(names, key=self.probability.__getitem__, default=None)

    def like(self, names: Sequence[Name]) -> list[Name]:
        texts = {str(one.value) for one in names}
        return [one for one in self.all if any(are_alike(str(one.value), text) for text in texts)]

    def with_logos(self, prints: Sequence[Name]) -> list[Name]:
        """Add the parts of a printed name that stand alone, unless another firm has them too."""
        texts = {str(one.value) for one in prints}
        longest = max(texts, key=len, default="")
        firms = {str(one.value) for one in self.all if one.legal_form} - texts
        firms = {one for one in firms if not are_alike(one, longest)}
        return [
            one
            for one in self.all
            if (text := str(one.value)) in texts
            or (
                len(text) < len(longest)
                and are_alike(text, longest)
                and not any(are_alike(text, other) for other in firms)
            )
        ]


def buyer_spans(document: Document, seller: Candidate) -> list[Span]:
    found = next(buyer_names(document, seller), Candidate(None))
    return [*(cell.span for cell in document.buyer), *found.spans]


def stands_in(name: Name, spans: list[Span]) -> bool:
    first = name.spans[0]
    return any(one.line is first.line and one.start <= first.start < one.end for one in spans)


def is_mentioned(name: Name) -> bool:
    """Tell a name that follows words such as "Versand mit" or "bestellt über"."""
    span = name.spans[0]
    return any(key.concept in _MENTIONS and key.end <= span.start for key in name.cells[0].keys)


def is_print_of(name: str, candidate: Candidate) -> bool:
    """Allow for a missing legal form, and for as many slips as OCR makes, but not in a figure."""
    if are_same(name, str(candidate.value or "")):
        return True
    wanted, printed = fold(name), fold(str(candidate.value or ""))
    slips = len(wanted) // 10 * (re.findall(r"\d+", printed) == re.findall(r"\d+", wanted))
    return (
        abs(len(printed) - len(wanted)) <= slips and levenshtein_distance(printed, wanted) <= slips
    )


def log_odds(share: float) -> float:
    clipped = min(max(share, _NEVER_SURE), 1 - _NEVER_SURE)
    return log(clipped / (1 - clipped))
