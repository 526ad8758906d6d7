"""Score candidates by a network's word probabilities, so that it feeds the one decoder."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from receiptx.fields.candidate import Candidate
from receiptx.record import FIELDS

_ABSENT = {"invoicenumber": -1.0, "netamount": -1.0}
_RARELY_ABSENT = -12.0
_UNPRINTED = -6.0
_ARITHMETIC = 1.5
"""The logit that a point of support from the tax table adds to an amount."""


class WordScorer:
    def __init__(self, probabilities: Sequence[NDArray[np.floating]]) -> None:
        """Take an array a page, with a row a word and the columns None and then FIELDS."""
        clipped = [np.clip(page.astype(float), 1e-4, 1 - 1e-4) for page in probabilities]
        self._logits = [np.log(page / (1 - page)) for page in clipped]

    def __call__(self, field: str, candidates: Sequence[Candidate]) -> NDArray[np.float64]:
        return np.array([self._score(field, candidate) for candidate in candidates])

    def _score(self, field: str, candidate: Candidate) -> float:
        """Return the log odds that exactly this candidate's words have the field's class."""
        if candidate.value is None:
            return _ABSENT.get(field, _RARELY_ABSENT)
        column = 1 + FIELDS.index(field)
        odds = [
            float(
                self._logits[span.line.page][
                    [span.line.word_ids[i] for i in span.places], column
                ].sum()
            )
            for span in candidate.spans
        ]
        features = candidate.features
        if field == "creditorname":
            return sum(odds) + 0.1 * features.get("mended", 0)
        score = max(odds, default=_UNPRINTED)
        if field == "netamount" and features.get("tax_stated"):
            # A net that is derived has no words, so the network cannot speak for it.
            score = max(score, -1.0)
        elif field == "netamount":
            return max(score, -0.5) if features.get("less_all_taxes") else score
        return score + _ARITHMETIC * features.get("tax_support", 0)
