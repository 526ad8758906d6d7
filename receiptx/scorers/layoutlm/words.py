"""Score candidates by a network's word probabilities, so that it feeds the one decoder."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from receiptx.bill.candidates import Amount, Candidate, Day, Name, Number
from receiptx.bill.proposals import Proposals
from receiptx.bill.scores import Logits, ScoreFunction, Scorer, Scores
from receiptx.record import FIELDS, Page
from receiptx.scorers.layoutlm import CLASSES

_ABSENT = {"invoicenumber": -1.0, "netamount": -1.0}
_RARELY_ABSENT = -12.0
_UNPRINTED = -6.0
_ARITHMETIC = 1.5
"""The logit that a point of support from the tax table adds to an amount."""


@dataclass(frozen=True)
class WordScorer(Scorer):
    probabilities: Callable[[list[Page]], Sequence[NDArray[np.floating]]]
    """Gives an array a page, with a row a word and a column for each of CLASSES."""
    name: str = "layoutlm"

    def prepare(self, proposals: Proposals, earlier: Scores) -> ScoreFunction:
        pages = self.probabilities(proposals.document.pages)
        clipped = [np.clip(page.astype(float), 1e-4, 1 - 1e-4) for page in pages]
        odds = [np.log(page / (1 - page)) for page in clipped]
        usual = proposals.document.origin.orders or {"dmy"}

        def logits(field: str, candidates: Sequence[Candidate]) -> Logits | None:
            if field not in FIELDS:
                return None
            return np.array([_score(odds, field, one) + _reading(one, usual) for one in candidates])

        return logits


def _reading(candidate: Candidate, usual: Collection[str]) -> float:
    """Break the tie between rival readings of the same words."""
    if isinstance(candidate, Day):
        fits = any(not one.ambiguous or one.order in usual for one in candidate.mentions)
        return fits + 2 * max(min(candidate.order_lead, 1), -1) - 1
    return 0.1 * (isinstance(candidate, Name | Number) and candidate.spelling != "printed")


def _score(odds: list[Logits], field: str, candidate: Candidate) -> float:
    """Return the log odds that exactly this candidate's words have the field's class."""
    if candidate.value is None:
        return _ABSENT.get(field, _RARELY_ABSENT)
    column = CLASSES.index(field)
    each = [
        float(odds[span.line.page][[span.line.word_ids[i] for i in span.places], column].sum())
        for span in candidate.spans
    ]
    score = sum(each) if field == "creditorname" else max(each, default=_UNPRINTED)
    if not isinstance(candidate, Amount):
        return score
    if field == "netamount" and candidate.solution and candidate.solution.stated:
        # A net that is derived has no words, so the network cannot speak for it.
        score = max(score, -1.0)
    elif field == "netamount":
        return max(score, -0.5) if "less_all_taxes" in candidate.sums else score
    return score + _ARITHMETIC * candidate.support
