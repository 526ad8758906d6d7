"""Gather the ink of a thumbnail into clusters, each of which could be a receipt of its own.

Lengths are the thumbnail's pixels, in which a letter is about 4 to 8 tall.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import cv2
import numpy as np

from receiptx.reading.picture.arrays import Floats, Grey
from receiptx.reading.picture.strips import runs
from receiptx.reading.picture.traces import rotation

MOST_BLOCKS = 40
LEAST_BLOCK = 200
"""The pixels of ink from which a block's lines can tell their angle."""
SMALLEST_SHARE, SMALLEST_SIDE = 0.04, 45
"""A receipt's least share of the ink, and its least width and height."""
FEWEST_ROWS = 6
NEAR = 45
_OFFSETS = np.arange(-12, 13)
_NARROW, _WIDE = (np.exp(-((_OFFSETS / width) ** 2)) for width in (1.8, 6))
LINE = _NARROW / _NARROW.sum() - _WIDE / _WIDE.sum()
"""A filter that answers to a line of text in a profile of the ink."""


@dataclass(frozen=True, eq=False)
class Cluster:
    points: Floats
    angle: float
    """That of its lines, in degrees clockwise from 0 to 180."""
    doubt: float
    """How many degrees that may be off."""
    hull: Floats

    def with_points(self, points: Floats, hull: Floats) -> "Cluster":
        both = _hull(np.concatenate((self.hull, hull)))
        return Cluster(np.concatenate((self.points, points)), self.angle, self.doubt, both)

    def box_at(self, angle: float) -> Floats:
        """Return the low and the high corner, with x along lines at this angle."""
        level = self.hull @ rotation(math.radians(angle)).T
        return np.array([level.min(axis=0), level.max(axis=0)])

    @cached_property
    def area(self) -> float:
        return cv2.contourArea(self.hull)

    @cached_property
    def rows(self) -> int:
        down = self.points @ rotation(math.radians(self.angle))[1]
        lines = np.convolve(np.bincount((down - down.min()).astype(np.intp)), LINE)
        return len(runs(lines > 0.15 * lines.max()))


Test = Callable[[Cluster, Cluster], bool]


def bend_of(points: Floats, angle: float) -> float:
    """Return the degrees by which lines at about this angle differ, from top to foot or across."""
    some = points[np.random.default_rng(0).integers(0, len(points), 6000)]
    level = (some - some.mean(axis=0)) @ rotation(math.radians(angle)).T.astype(np.float32)
    angles, bends = np.arange(-8, 8.1, 0.4), [0.0]
    for axis in (0, 1):
        ordered = level[np.argsort(level[:, axis])]
        thirds = [_sharpness(part - part.mean(axis=0), angles) for part in np.split(ordered, 3)]
        first, middle, last = (float(angles[sharpness.argmax()]) for sharpness in thirds)
        is_clear = all(sharpness.max() > 2 * np.median(sharpness) for sharpness in thirds[::2])
        # Paper bends by degrees. A jump is a pattern or a stamp on a flat page.
        if is_clear and min(first, last) < middle < max(first, last):
            bends.append(abs(first - last))
    return max(bends)


def clusters_of(ink: Grey, bend: float, are_tied: Test) -> list[Cluster]:
    """Return the clusters. The lines of one differ by no more than `bend` degrees.

    `are_tied` tells whether something other than their ink makes two clusters one page.
    """
    blocks = _blocks(ink)
    measured = [_measured(points) for points in blocks[:MOST_BLOCKS]]
    rest = [points for points, one in zip(blocks, measured, strict=False) if not one]
    rest += blocks[MOST_BLOCKS:]
    in_one_column = partial(_in_one_column, bend=bend)
    clusters = _merged([cluster for cluster in measured if cluster], in_one_column)
    if len(clusters) < 2:
        return clusters
    least = SMALLEST_SHARE * sum(len(cluster.points) for cluster in clusters)
    large = [one for one in clusters if _is_large(one, least) and one.rows >= FEWEST_ROWS]
    if len(large) < 2:
        return large
    rest += [cluster.points for cluster in clusters if cluster not in large]
    large, strays = _with_nearest(large, rest)
    # Print without clear lines, such as handwriting, must not get lost between the others.
    unlined = _merged([Cluster(points, 0, 90, _hull(points)) for points in strays], in_one_column)
    large += [_measured(one.points) or one for one in unlined if _is_large(one, LEAST_BLOCK)]
    return _merged(
        large, lambda a, b: in_one_column(a, b) or are_tied(a, b) or _share_rows(a, b, bend)
    )


def _is_large(cluster: Cluster, least: float) -> bool:
    sides = np.ptp(cluster.box_at(cluster.angle), axis=0)
    return len(cluster.points) >= least and bool(sides.min() >= SMALLEST_SIDE)


def _hull(points: Floats) -> Floats:
    return np.asarray(cv2.convexHull(points), np.float32).reshape(-1, 2)


def _ends(points: Floats) -> Floats:
    """Return the points that can be corners of the hull, given row by row from the top."""
    jumps = np.flatnonzero(np.diff(points[:, 1]))
    return points[np.concatenate(([0, -1], jumps, jumps + 1))]


def _blocks(ink: Grey) -> list[Floats]:
    """Return the ink of each paragraph or so, largest first."""
    labels = cv2.connectedComponents(cv2.dilate(ink, np.ones((7, 7), np.uint8)))[1]
    return sorted((one for one in points_by(labels, ink) if len(one) > 12), key=len, reverse=True)


def points_by(labels: Grey, mask: Grey) -> list[Floats]:
    """Return the x and y of a mask's pixels, label by label."""
    if (found := cv2.findNonZero(mask)) is None:
        return []
    points: Grey = found.reshape(-1, 2)
    owners = labels[points[:, 1], points[:, 0]]
    order = np.argsort(owners, kind="stable")
    return np.split(points[order].astype(np.float32), np.flatnonzero(np.diff(owners[order])) + 1)


def _measured(points: Floats) -> Cluster | None:
    """Find the angle at which the ink falls into the sharpest rows, if there is a clear one."""
    if len(points) < LEAST_BLOCK:
        return None
    some = points[np.random.default_rng(0).integers(0, len(points), min(len(points), 3000))]
    some = some - some.mean(axis=0)
    angles = np.arange(0, 180, 2.0)
    rough = _sharpness(some[: max(500, len(points) // 12)], angles)
    if rough.max() < 2.5 * np.median(rough):
        return None
    angles = angles[rough.argmax()] + np.arange(-1.5, 1.6, 0.25)
    angle = float(angles[_sharpness(some, angles).argmax()])
    length = np.ptp(some @ rotation(math.radians(angle))[0])
    return (
        Cluster(points, angle % 180, 100 / length, _hull(_ends(points))) if length >= 30 else None
    )


def _sharpness(points: Floats, angles: Floats) -> Floats:
    radians = np.radians(angles, dtype=np.float32)
    across = np.column_stack((-np.sin(radians), np.cos(radians))) @ points.T
    reach = int(np.abs(across).max()) + len(LINE)
    rows = (across + reach).astype(np.intp) + 2 * reach * np.arange(len(angles))[:, None]
    profiles = np.bincount(rows.ravel(), minlength=2 * reach * len(angles)).astype(np.float32)
    lines = cv2.filter2D(profiles.reshape(len(angles), -1), -1, LINE[None])
    sharpness: Floats = (lines**2).sum(axis=1)
    return sharpness


def _merged(clusters: list[Cluster], are_one: Test) -> list[Cluster]:
    """Merge until no two are one. The test is given the larger first."""
    done: list[Cluster] = []
    waiting = sorted(clusters, key=lambda cluster: cluster.area)
    while waiting:
        cluster = waiting.pop()
        for other in done:
            large, small = (other, cluster) if other.area >= cluster.area else (cluster, other)
            if are_one(large, small):
                done.remove(other)
                waiting.append(large.with_points(small.points, small.hull))
                break
        else:
            done.append(cluster)
    return done


def _relation(large: Cluster, small: Cluster) -> tuple[float, float, float]:
    """Return the shares of width and height that two have in common, and the turn between them."""
    boxes = np.array([large.box_at(large.angle), small.box_at(large.angle)])
    shared = boxes[:, 1].min(axis=0) - boxes[:, 0].max(axis=0)
    across, down = shared / ((boxes[:, 1] - boxes[:, 0]).min(axis=0) + 1)
    # Barcodes and large type may seem to run across the lines that they stand among.
    period = 90 if small.area < 0.3 * large.area else 180
    turn = abs((large.angle - small.angle + period / 2) % period - period / 2)
    return across, down, turn - max(large.doubt, small.doubt)


def _in_one_column(large: Cluster, small: Cluster, bend: float) -> bool:
    across, down, turn = _relation(large, small)
    if across > 0.25 and turn < bend * (3 if across > 0.8 else 1):
        return True
    touch = min(across, down) > 0
    return touch and cv2.intersectConvexConvex(large.hull, small.hull)[0] > 0.25 * small.area


def _share_rows(a: Cluster, b: Cluster, bend: float) -> bool:
    _, beside, turn = _relation(a, b)
    if beside < 0.5 or turn > bend:
        return False
    downs = [one.points @ rotation(math.radians(a.angle))[1] for one in (a, b)]
    low, high = max(down.min() for down in downs), min(down.max() for down in downs)
    if high - low < SMALLEST_SIDE:
        return False
    left, right = (
        np.convolve(np.histogram(down, int(high - low), (low, high))[0], LINE) for down in downs
    )
    return bool(left @ right > 0.55 * math.sqrt((left @ left) * (right @ right)))


def _with_nearest(
    clusters: list[Cluster], blocks: list[Floats]
) -> tuple[list[Cluster], list[Floats]]:
    """Give each block to the cluster that it is in or next to, and return the others too."""
    centres = np.array([block.mean(axis=0) for block in blocks]).reshape(-1, 2)
    distances = []
    for cluster in clusters:
        low, high = cluster.box_at(cluster.angle)
        level = centres @ rotation(math.radians(cluster.angle)).T
        # A receipt goes on above and below, more than to its sides.
        distances.append(np.maximum(np.maximum(low - level, level - high), 0) @ (1, 0.25))
    owners = np.where(np.min(distances, axis=0) < NEAR, np.argmin(distances, axis=0), -1)
    grown = []
    for place, cluster in enumerate(clusters):
        points = np.concatenate(
            [cluster.hull, *(blocks[k] for k in (owners == place).nonzero()[0])]
        )
        grown.append(cluster.with_points(points, points))
    return grown, [blocks[k] for k in (owners < 0).nonzero()[0][:MOST_BLOCKS]]
