"""Boosted trees, stored as plain arrays and evaluated in numpy."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, pairwise, repeat
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Features = dict[str, float]
"""The features of one example, by name. A feature that is left out is 0."""

_BATCH = 256


def matrix(rows: Sequence[Features], columns: Mapping[str, int]) -> NDArray[np.float32]:
    """Lay rows out by `columns`. One more column takes the features that have none."""
    sizes = [len(row) for row in rows]
    places = map(columns.get, chain.from_iterable(rows), repeat(len(columns)))
    values = chain.from_iterable(row.values() for row in rows)
    table = np.zeros((len(rows), len(columns) + 1), np.float32)
    table[np.repeat(np.arange(len(rows)), sizes), np.fromiter(places, np.intp, sum(sizes))] = (
        np.fromiter(values, np.float32, sum(sizes))
    )
    return table


@dataclass(frozen=True)
class Forest:
    """Complete binary trees of one depth, a row of each array per tree, nodes in heap order."""

    features: list[str]
    feature: NDArray[np.int32]
    threshold: NDArray[np.float32]
    """A value above a node's threshold goes right."""
    leaf: NDArray[np.float32]
    classes: list[str] = field(default_factory=list)
    """Empty for a ranker. Otherwise tree i adds to the score of class i modulo their number."""

    @cached_property
    def _columns(self) -> dict[str, int]:
        return {name: place for place, name in enumerate(self.features)}

    def scores(self, rows: Sequence[Features]) -> NDArray[np.float64]:
        """Return a logit for each row, or for each row and class."""
        width = max(len(self.classes), 1)
        scores, trees = np.zeros((len(rows), width)), len(self.leaf) // width
        for start in range(0, len(rows), _BATCH):
            leaves = self._leaves(matrix(rows[start : start + _BATCH], self._columns))
            scores[start : start + _BATCH] = leaves.reshape(len(leaves), trees, width).sum(1)
        return scores if self.classes else scores[:, 0]

    @cached_property
    def _levels(self) -> list[tuple[NDArray[np.intp], NDArray[np.float32]]]:
        """The nodes of all trees by depth, so that node i has the children 2i and 2i + 1."""
        starts = (2**depth - 1 for depth in range(self.feature.shape[1].bit_length() + 1))
        return [
            (self.feature[:, a:b].astype(np.intp).ravel(), self.threshold[:, a:b].ravel())
            for a, b in pairwise(starts)
        ]

    def _leaves(self, table: NDArray[np.float32]) -> NDArray[np.float32]:
        starts = np.arange(len(table))[:, None] * table.shape[1]
        node = np.arange(len(self.leaf))
        for feature, threshold in self._levels:
            node = 2 * node + (table.take(starts + feature.take(node)) > threshold.take(node))
        return self.leaf.take(node)

    def after(self, trees: int) -> "Forest":
        """Return the forest without its first trees."""
        arrays = self.feature[trees:], self.threshold[trees:], self.leaf[trees:]
        return Forest(self.features, *arrays, self.classes)

    def save(self, path: Path) -> None:
        np.savez_compressed(
            path,
            features=np.array(self.features, str),
            classes=np.array(self.classes, str),
            feature=self.feature,
            threshold=self.threshold,
            leaf=self.leaf,
        )

    @classmethod
    def load(cls, path: Path) -> "Forest":
        with np.load(path, allow_pickle=False) as file:
            arrays = file["feature"], file["threshold"], file["leaf"]
            return cls(file["features"].tolist(), *arrays, file["classes"].tolist())
