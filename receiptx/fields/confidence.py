"""How likely a chosen value is to be right: a logistic model over its margin and its support."""

from collections.abc import Mapping, Sequence
from math import exp, log

import numpy as np

from receiptx.fields.candidate import Features
from receiptx.fields.decode import Ranking
from receiptx.fields.document import Document
from receiptx.models.forest import matrix
from receiptx.values.compare import fold

Weights = Mapping[str, float]

UNCALIBRATED: Weights = {"margin": 0.7, "misread": -3.0}
_FLAGS = (
    "absent", "derived", "legal_form", "is_domain", "mended", "mendable", "own_key_off_slip",
    "key:invoice_no", "tax_stated", "item_sum", "qr", "strict", "printed_on_one_line",
    "absent_with:tax", "absent_with:net", "absent_with:receipt_no", "absent_with:invoice_no",
    "no_key", "key_from_above", "holds_logo", "in_domain", "starts_legal_name",
)  # fmt: skip
_PULL = 2.5
"""How firmly calibration holds on to the weights that it starts from."""


def _logit(probability: float) -> float:
    clipped = min(max(probability, 0.002), 0.998)
    return log(clipped / (1 - clipped))


def evidence_for(ranking: Ranking, document: Document) -> Features:
    chosen = ranking[0]
    features, spans = chosen.candidate.features, chosen.candidate.spans
    # A seller has several right names, so a rival that shares the chosen one's words is none.
    key = fold(chosen.value or "")
    kin = sum(
        option.probability
        for option in ranking[1:]
        if "lines" in features
        and (other := fold(option.value or ""))
        and (key in other or other in key)
    )
    repeated = (
        max(features.get(name, 0) for name in ("printed", "mentions")) > 1
        or features.get("repeats", 0) > 0
    )
    misread = 1 - features.get("confidence", 1.0) if spans else 0.0
    return {
        "bias": 1.0,
        "margin": _logit(chosen.probability),
        "margin_with_kin": _logit(chosen.probability + kin),
        # Countries differ in their print, and their labels in which names they allow.
        f"bias:{document.currency}": 1.0,
        f"margin:{document.currency}": _logit(chosen.probability) / 2,
        "repeated": float(repeated),
        "misread": misread**0.5,
        "misread_and_single": 0.0 if repeated else misread**0.5,
        "poor_print": document.poor_print,
        "tax_support": min(features.get("tax_support", 0.0), 4.0) / 2,
        "lines": features.get("lines", 1) - 1,
        **{flag: 1.0 for flag in _FLAGS if features.get(flag)},
    }


def confidence(evidence: Features, weights: Weights) -> float:
    return 1 / (1 + exp(-sum(weights.get(name, 0.0) * value for name, value in evidence.items())))


def calibrate(
    evidence: Sequence[Features], right: Sequence[bool], shares: Sequence[float], start: Weights
) -> dict[str, float]:
    """Fit the weights by Newton's method, to choices made on creditors that were held out."""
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
