"""A trace is the centre line of a run of text, at any angle and with any bend."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from receiptx.reading.picture.arrays import Floats

ACROSS = math.radians(40)
"""A trace that turns further than this from the page's direction is no part of its rows."""


@dataclass(frozen=True, eq=False)
class Trace:
    points: Floats
    """x and y, from one end to the other."""
    thickness: float
    length: float

    @property
    def angle(self) -> float:
        x, y = self.points[-1] - self.points[0]
        return math.atan2(y, x)

    def through(self, matrix: Floats) -> "Trace":
        """Return the trace turned or scaled, running from left to right."""
        points = self.points @ matrix.T
        zoom = math.sqrt(abs(matrix[0, 0] * matrix[1, 1] - matrix[0, 1] * matrix[1, 0]))
        step = 1 if points[0, 0] <= points[-1, 0] else -1
        return Trace(points[::step], self.thickness * zoom, self.length * zoom)


def traces_of(chances: Floats) -> list[Trace]:
    """Follow each blob in a map of the chance that a pixel is the core of a line."""
    count, labels, boxes, _ = cv2.connectedComponentsWithStats(
        (chances > 0.4).view(np.uint8), connectivity=4
    )
    traces = []
    for label in range(1, count):
        left, top, width, height, area = boxes[label].tolist()
        window = np.s_[top : top + height, left : left + width]
        rows, columns = (labels[window] == label).nonzero()
        weights = chances[window][rows, columns]
        if area >= 8 and weights.mean() > 0.6:
            traces.append(_trace(np.column_stack((columns + left, rows + top)) + 0.5, weights))
    return traces


def _trace(pixels: Floats, weights: Floats) -> Trace:
    centre = weights @ pixels / weights.sum()
    x, y = (pixels - centre).T
    angle = math.atan2(2 * weights @ (x * y), weights @ (x * x - y * y)) / 2
    cos, sin = math.cos(angle), math.sin(angle)
    along, across = x * cos + y * sin, y * cos - x * sin
    low, length = along.min() - 0.5, float(np.ptp(along)) + 1
    thickness = len(pixels) / length
    count = max(2, round(length / (5 * thickness)))
    cells = ((along - low) * count / length).astype(np.intp)
    mass = np.bincount(cells, weights) + 1e-9
    along, across = (np.bincount(cells, weights * values) / mass for values in (along, across))
    points = centre + np.column_stack((along * cos - across * sin, along * sin + across * cos))
    return Trace(points, thickness, length)


def direction_of(traces: list[Trace]) -> float:
    """Return the angle along which most of the text runs, in radians from -π/2 to π/2."""
    doubled = np.exp(2j * np.array([trace.angle for trace in traces]))
    weights = np.array([min(trace.length / trace.thickness - 1, 25) for trace in traces])
    mean = weights @ doubled
    near = (doubled * mean.conjugate()).real >= 0.5 * abs(mean)
    return float(np.angle(weights[near] @ doubled[near] if near.any() else mean)) / 2


def thickness_of(traces: list[Trace]) -> float:
    """Return the thickness of the typical trace, with short ones counting little."""
    ordered = sorted(traces, key=lambda trace: trace.thickness)
    weights = np.cumsum([trace.length / trace.thickness for trace in ordered])
    return ordered[int(np.searchsorted(weights, 0.45 * weights[-1]))].thickness


def rotation(angle: float) -> Floats:
    """Return the matrix that makes lines level which run at this angle."""
    return np.array([[math.cos(angle), math.sin(angle)], [-math.sin(angle), math.cos(angle)]])
