"""Fit Forests with LightGBM."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from receiptx.bill.scores import softmax
from receiptx.scorers.trees.forest import Features, Forest, matrix

Floats = NDArray[np.float64]
_Loss = Callable[[Floats], tuple[Floats, Floats]]


@dataclass(frozen=True)
class Boosting:
    rounds: int = 200
    depth: int = 5
    learning_rate: float = 0.1
    min_rows: int = 10
    """The fewest rows in a leaf."""
    feature_share: float = 0.3
    l2: float = 1.0
    random_splits: bool = False
    seed: int = 0


@dataclass(frozen=True)
class Choice:
    """Rows that compete, of which at least one is right."""

    rows: Sequence[Features]
    right: Sequence[bool]
    weight: float = 1.0
    start: Floats | None = None
    """The scores that the new trees add to."""


def fit_ranker(choices: Sequence[Choice], settings: Boosting, base: Forest | None = None) -> Forest:
    """Fit scores whose softmax over each choice puts its weight on the right rows."""
    if not choices:
        return _forest([], list(base.features) if base else [], [], settings.depth, base)
    sizes = [len(choice.rows) for choice in choices]
    starts = np.cumsum([0, *sizes[:-1]])
    right = np.fromiter(chain.from_iterable(choice.right for choice in choices), bool)
    weight = np.repeat([choice.weight for choice in choices], sizes)

    given_scores = [np.zeros(len(one.rows)) if one.start is None else one.start for one in choices]
    start = np.concatenate(given_scores)

    def shares(scores: Floats) -> Floats:
        raised = np.exp(scores - np.repeat(np.maximum.reduceat(scores, starts), sizes))
        sums: Floats = np.repeat(np.add.reduceat(raised, starts), sizes)
        return np.asarray(raised / sums)

    def loss(scores: Floats) -> tuple[Floats, Floats]:
        scores = scores + start
        given = shares(scores)
        # Halved, so that every right row is taught and not only the easiest.
        wanted = shares(np.where(right, scores / 2, -np.inf))
        return weight * (given - wanted), weight * (given * (1 - given) + 1e-6)

    return _fit([row for choice in choices for row in choice.rows], loss, [], settings, base)


def fit_classifier(
    rows: Sequence[Features],
    labels: Sequence[str],
    classes: Sequence[str],
    settings: Boosting,
    start: Floats | None = None,
    weights: Sequence[float] | None = None,
) -> Forest:
    """Fit a logit per class, to be added to `start`. A round adds one tree for each class."""
    wanted = np.array(labels)[:, None] == np.array(list(classes))
    weight = np.ones((len(rows), 1)) if weights is None else np.array(weights)[:, None]

    def loss(scores: Floats) -> tuple[Floats, Floats]:
        given = softmax(scores if start is None else scores + start)
        return weight * (given - wanted), weight * (2 * given * (1 - given) + 1e-6)

    return _fit(rows, loss, list(classes), settings, None)


def _fit(
    rows: Sequence[Features],
    loss: _Loss,
    classes: list[str],
    settings: Boosting,
    base: Forest | None,
) -> Forest:
    import lightgbm

    counts = Counter(chain.from_iterable(rows))
    names = list(base.features) if base else []
    names += sorted({name for name, n in counts.items() if n >= settings.min_rows} - set(names))
    table = matrix(rows, {name: place for place, name in enumerate(names)})
    table[:, -1] = 0
    start = base.scores(rows) if base else 0.0
    parameters = {
        "objective": "none",
        "num_class": max(len(classes), 1),
        "max_depth": settings.depth,
        "num_leaves": 2**settings.depth,
        "learning_rate": settings.learning_rate,
        "min_data_in_leaf": settings.min_rows,
        "min_sum_hessian_in_leaf": 0.05,
        "feature_fraction": settings.feature_share,
        "lambda_l2": settings.l2,
        "extra_trees": settings.random_splits,
        "max_bin": 63,
        "use_missing": False,
        "seed": settings.seed,
        "deterministic": True,
        "force_col_wise": True,
        "num_threads": 1,
        "verbosity": -1,
    }
    data = lightgbm.Dataset(table, np.zeros(len(rows)), params=parameters).construct()
    trees = []
    # LightGBM fails where no feature can split the rows.
    if any(data.feature_num_bin(column) > 1 for column in range(len(names))):
        booster = lightgbm.Booster(parameters, data)
        for _ in range(settings.rounds):
            booster.update(fobj=lambda scores, _: loss(scores + start))
        trees = [tree["tree_structure"] for tree in booster.dump_model()["tree_info"]]
    return _forest(trees, names, classes, settings.depth, base)


def _forest(
    trees: list[Any], names: list[str], classes: list[str], depth: int, base: Forest | None
) -> Forest:
    """Pad LightGBM's trees to complete ones, and put them after those of the base."""
    if base:
        depth = max(depth, base.feature.shape[1].bit_length())
    kept = len(base.leaf) if base else 0
    inner = 2**depth - 1
    feature = np.zeros((kept + len(trees), inner), np.int32)
    threshold = np.full(feature.shape, np.inf, np.float32)
    leaf = np.zeros((len(feature), inner + 1), np.float32)
    if base:
        size = base.feature.shape[1]
        feature[:kept, :size], threshold[:kept, :size] = base.feature, base.threshold
        leaf[:kept] = np.repeat(base.leaf, (inner + 1) // (size + 1), 1)

    def place(tree: int, at: int, node: Any) -> None:
        if at >= inner:
            leaf[tree, at - inner] = node["leaf_value"]
        elif "leaf_value" in node:
            place(tree, 2 * at + 1, node)
        else:
            feature[tree, at], threshold[tree, at] = node["split_feature"], node["threshold"]
            place(tree, 2 * at + 1, node["left_child"])
            place(tree, 2 * at + 2, node["right_child"])

    for number, root in enumerate(trees, kept):
        place(number, 0, root)
    return Forest(names, feature, threshold, leaf, classes)
