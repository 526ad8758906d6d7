"""Adjust the embedded model's weights and confidences to a fine-tuned encoder.

The creditors held out are often few, so each adjustment goes only as far as they prove it.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from receiptx.record import FIELDS, Record, value_of
from receiptx.scorers.model import Model
from receiptx.training.calibration import fit_weights
from receiptx.training.examples import each_example, judged_values, weights_of
from receiptx.training.fitting import trials_of
from receiptx.values.compare import is_right

_HALFWAY = 40
"""With so many documents, a weight moves half of the way to the one that fits them best."""
_PULL = 2.0
"""How firmly a shift is held at 0, as the inverse of its variance."""
_SURE = 1.645
"""The standard deviations of a one-sided bound at 95 %."""
_SHIFTS = np.linspace(-6, 6, 1201)


def encoder_weights(model: Model, held: Sequence[Record]) -> dict[str, float]:
    """Return the weight of the model's encoder in each field."""
    others = {name: one for name, one in model.weights.items() if name != "encoder"}
    trials = trials_of(each_example(held, model.readers), model.readers, others)
    weights = dict(model.weights.get("encoder", {}))
    for field, fitted in fit_weights(trials, ["encoder"])["encoder"].items():
        documents = sum(one.example.weight for one in trials if field in one.example.wanted)
        old = weights.get(field, 1.0)
        weights[field] = round(old + (fitted - old) * documents / (documents + _HALFWAY), 3)
    return weights


def confidence_shifts(
    before: Sequence[Record], after: Sequence[Record], unseen: bool
) -> dict[str, dict[str, float]]:
    """Return what to add to the calibration, from the same documents as two models read them.

    Unless the documents are `unseen` by the second model, its right values prove nothing.
    """
    weights, shifts = np.array(weights_of(after)), {}
    for field in FIELDS:
        old, new = _logits(before, field), _logits(after, field)
        right = np.array([is_right(field, value_of(one, field), one["truth"]) for one in after])
        judged = np.array([field in judged_values(one["truth"]) for one in after]) & unseen
        rise = float(np.average(new - old, weights=weights))
        shifts[field] = {"bias": cautious_shift(new, right, weights * judged, rise)}
    return shifts


def cautious_shift(
    logits: NDArray[np.float64], right: NDArray[np.bool_], weights: NDArray[np.float64], rise: float
) -> float:
    """Return what to add to confidences' logits, which training has raised by `rise` on average.

    Wrong values lower them at once. They stay above the old ones only as far as that is proven.
    """
    shifted = logits + _SHIFTS[:, None]
    losses = np.logaddexp(0, np.where(right, -shifted, shifted)) @ weights
    likeliest = float(_SHIFTS[(losses + _PULL * _SHIFTS**2 / 2).argmin()])
    chances = 1 / (1 + np.exp(-logits - likeliest))
    proven = likeliest - _SURE / float(np.sqrt(weights @ (chances * (1 - chances)) + _PULL))
    return round(min(likeliest, max(proven, -max(rise, 0.0))), 3)


def _logits(records: Sequence[Record], field: str) -> NDArray[np.float64]:
    chances = np.array([one["fields"][field]["confidence"] for one in records]).clip(1e-3, 1 - 1e-3)
    return np.asarray(np.log(chances / (1 - chances)))
