"""How far a share can be trusted on new creditors, whose documents are right or wrong together."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from receiptx.scoring.counts import Share, wilson

_DRAWS = 10_000


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float
    creditors: int


def over_creditors(
    shares: Iterable[Share], level: float = 0.95, pooled: bool = False, seed: int = 0
) -> Estimate | None:
    """Return the mean of the creditors' shares, with a two-sided interval at `level`.

    With `pooled`, each document weighs the same instead of each creditor. The interval comes
    from drawing creditors with replacement. Drawing cannot show an error that never occurred,
    so it is widened to Wilson's interval where that reaches further.
    """
    alike = Counter(sorted((share.part, share.whole) for share in shares if share.whole))
    if not alike:
        return None
    right, documents = np.array(list(alike)).T
    counts = np.array(list(alike.values()))
    weights = documents if pooled else np.ones(len(alike))
    points = weights * right / documents
    value = float(counts @ points / (counts @ weights))
    draws = np.random.default_rng(seed).multinomial(alike.total(), counts / alike.total(), _DRAWS)
    low, high = np.quantile(draws @ points / (draws @ weights), [(1 - level) / 2, (1 + level) / 2])
    effective = float((counts @ weights) ** 2 / (counts @ (weights**2 / documents)))  # Kish's size
    floor, ceiling = wilson(value, effective, level)
    return Estimate(value, min(float(low), floor), max(float(high), ceiling), alike.total())
