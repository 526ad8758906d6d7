"""Weigh the scorers and calibrate the confidences, on documents that they have not seen."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from receiptx.bill.confidence import (
    ALL,
    AS_PRODUCT,
    DOUBTS,
    UNCALIBRATED,
    Evidence,
    evidence_for,
    evidence_for_all,
    logistic,
)
from receiptx.bill.decode import choose
from receiptx.bill.proposals import CHOICES
from receiptx.bill.scores import Scores, Weights, softmax
from receiptx.scorers.trees.forest import matrix
from receiptx.training.examples import Example

_PULL = 1.5
"""How firmly calibration holds on to the weights that it starts from."""
_STEPS = (0.0, 0.1, 0.2, 0.3, 0.45, 0.6, 0.8, 1.0)
_WORTH = 1.0
"""The gain in log-likelihood that a further scorer must bring."""


@dataclass(frozen=True)
class Trial:
    """An example, with the scores of a model that has not seen its creditor."""

    example: Example
    scores: Scores


def fit_weights(trials: Sequence[Trial], scorers: Sequence[str]) -> dict[str, dict[str, float]]:
    """Find the weights of some scorers under which the right values are likeliest.

    The last scorer gets none unless it helps, and the others of the trials keep theirs.
    """
    weights: dict[str, dict[str, float]] = {name: {} for name in scorers}
    for field in CHOICES:
        grid = np.array(list(product(_STEPS, repeat=len(scorers))))
        likelihood = -_WORTH * (grid[:, -1] > 0)
        for trial in (one for one in trials if field in one.example.wanted):
            example, scores = trial.example, trial.scores
            each = scores.by_scorer(field, example.candidates[field])
            zero = np.zeros(len(example.candidates[field]))
            fixed = sum((scores.weight(n, field) * each[n] for n in each if n not in scorers), zero)
            logits = fixed + grid @ np.array([each.get(name, zero) for name in scorers])
            wanted = example.wanted[field]
            if field == "kind":  # It matters only how the document is booked.
                wanted = [example.is_right(field, one) for one in example.candidates[field]]
            right = softmax(logits)[:, wanted].sum(1)
            likelihood = likelihood + example.weight * np.log(right + 0.002)
        for name, weight in zip(scorers, grid[likelihood.argmax()].tolist(), strict=True):
            weights[name][field] = weight
    return weights


def fit_calibration(trials: Sequence[Trial], weights: Weights) -> dict[str, dict[str, float]]:
    """Fit each field's confidence, and then that of all together."""
    judged = [(trial.example, dict(_judged(trial, weights))) for trial in trials]
    fitted = {
        field: _fit_with_doubts(
            [(*own[field], one.weight**0.5) for one, own in judged if field in own], UNCALIBRATED
        )
        for field in CHOICES
    }
    rows = []
    for example, own in ((one, own) for one, own in judged if len(own) > 1):
        confidences = [logistic(evidence, fitted[field]) for field, (evidence, _) in own.items()]
        evidence = evidence_for_all(confidences, example.proposals.document)
        rows.append((evidence, all(right for _, right in own.values()), example.weight**0.5))
    return fitted | {ALL: _fit_with_doubts(rows, AS_PRODUCT)}


def _judged(trial: Trial, weights: Weights) -> Iterator[tuple[str, tuple[Evidence, bool]]]:
    """Yield each field with the evidence for its choice, and whether that is right."""
    example, trial.scores.weights = trial.example, weights
    for field, ranking in choose(example.proposals, trial.scores).items():
        if field in example.right:
            evidence = evidence_for(ranking, example.proposals.document)
            yield field, (evidence, example.is_right(field, ranking[0].candidate))


def _fit_with_doubts(
    rows: Sequence[tuple[Evidence, bool, float]], start: Mapping[str, float]
) -> dict[str, float]:
    """Fit again without each doubt that came out as speaking for a value."""
    weights = fit_logistic(rows, start)
    while wrong := {
        n for n in weights if weights[n] > 0 and n.removeprefix("absent_and_") in DOUBTS
    }:
        rows = [({n: one[n] for n in one.keys() - wrong}, ok, w) for one, ok, w in rows]
        weights = fit_logistic(rows, start)
    return weights


def fit_logistic(
    rows: Sequence[tuple[Evidence, bool, float]], start: Mapping[str, float] = UNCALIBRATED
) -> dict[str, float]:
    """Fit weights by Newton's method, to rows of evidence, whether it was right, and a weight."""
    if not rows:
        return dict(start)
    evidence, right, shares = zip(*rows, strict=True)
    names = sorted({name for row in evidence for name in row} | set(start))
    table = matrix(evidence, {name: i for i, name in enumerate(names)})[:, :-1].astype(float)
    first = np.array([start.get(name, 0.0) for name in names])
    weights, share = first.copy(), np.array(shares)
    for _ in range(40):
        given = 1 / (1 + np.exp(-table @ weights))
        slope = table.T @ (share * (given - np.array(right))) + _PULL * (weights - first)
        curve = (table.T * share * given * (1 - given)) @ table + _PULL * np.eye(len(names))
        step = np.linalg.solve(curve, slope)
        weights -= step / max(1.0, np.abs(step).max())
    return dict(zip(names, weights.round(4).tolist(), strict=True))
