"""What a scorer is, and how the scores of several add up. A scorer only scores."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from receiptx.bill.candidates import Candidate
from receiptx.bill.proposals import Proposals

Logits = NDArray[np.float64]
ScoreFunction = Callable[[str, Sequence[Candidate]], Logits | None]
"""Gives a logit to each of a field's candidates, or None where it has no opinion."""
Weights = Mapping[str, Mapping[str, float]]
"""By scorer and field. One that is not listed is 1."""


def softmax(logits: Logits) -> Logits:
    shares = np.exp(logits - logits.max(-1, keepdims=True))
    probabilities: Logits = shares / shares.sum(-1, keepdims=True)
    return probabilities


class Scorer:
    name: str

    def suggest(self, proposals: Proposals) -> None:
        """Add the candidates that every scorer is to score."""

    def prepare(self, proposals: Proposals, earlier: "Scores") -> ScoreFunction:
        """Read a document with all its candidates. `earlier` are the scorers before this one."""
        raise NotImplementedError


class Scores:
    """All scorers' logits for one document, each worked out once."""

    def __init__(self, functions: dict[str, ScoreFunction], weights: Weights) -> None:
        self.functions, self.weights = functions, weights
        self._known: dict[tuple[str, Candidate, int], Logits | None] = {}

    def by_scorer(self, field: str, candidates: Sequence[Candidate]) -> dict[str, Logits]:
        """Return the logits of each scorer that has an opinion, before weighting."""
        found = {}
        for name, function in self.functions.items():
            if (key := (name, candidates[-1], len(candidates))) not in self._known:
                self._known[key] = function(field, candidates)
            if (logits := self._known[key]) is not None and self.weight(name, field):
                found[name] = logits
        return found

    def weight(self, scorer: str, field: str) -> float:
        return self.weights.get(scorer, {}).get(field, 1.0)

    def total(self, field: str, candidates: Sequence[Candidate]) -> Logits:
        each = self.by_scorer(field, candidates)
        return sum(
            (self.weight(name, field) * each[name] for name in each), np.zeros(len(candidates))
        )


def score(proposals: Proposals, scorers: Sequence[Scorer], weights: Weights) -> Scores:
    for scorer in scorers:
        scorer.suggest(proposals)
    scores = Scores({}, weights)
    for scorer in scorers:
        seen = {field: list(one) for field, one in proposals.candidates.items()}
        scores.functions[scorer.name] = _for_later_ones(scorer.prepare(proposals, scores), seen)
    return scores


def _for_later_ones(function: ScoreFunction, seen: Mapping[str, list[Candidate]]) -> ScoreFunction:
    """Give a candidate that a later scorer adds the lowest logit, if this one has none for it."""

    def logits(field: str, candidates: Sequence[Candidate]) -> Logits | None:
        found = function(field, candidates)
        if found is None or len(found) == len(candidates):
            return found
        own = dict(zip(seen[field], found, strict=True))
        return np.array([own.get(one, found.min()) for one in candidates])

    return logits
