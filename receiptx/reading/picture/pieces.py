"""Find the pieces of paper in a picture: by their outlines on a dark ground, else by print."""

import math
from dataclasses import dataclass
from itertools import combinations

import cv2
import numpy as np

from receiptx.reading.picture.arrays import Floats, Grey
from receiptx.reading.picture.clusters import (
    SMALLEST_SIDE,
    Cluster,
    bend_of,
    clusters_of,
    points_by,
)
from receiptx.reading.picture.frames import cropped, resized
from receiptx.reading.picture.lighting import Thumbnail
from receiptx.reading.picture.survey import FAINTEST
from receiptx.reading.picture.traces import rotation
from receiptx.record import Box

SCAN_BEND, PHOTO_BEND = 0.8, 10
"""The degrees by which the lines of one piece may differ."""
BENT = 2.2
FULL = 0.14
"""The share of a till receipt that the cores of its lines cover, at least."""
MOST_PIECES = 24
RIM = 10
"""The thumbnail's pixels of paper that are kept around the print, where no outline shows."""


@dataclass(frozen=True, eq=False)
class Piece:
    outline: Floats
    """Convex, in the picture's pixels."""
    angle: float
    """That of its lines, in degrees clockwise from 0 to 180."""
    ink: Cluster | None
    has_edges: bool = False
    """Whether the outline is the paper's own."""

    @property
    def is_bent(self) -> bool:
        """Whether its lines curve or fan out, though it is lit as evenly as a scan."""
        return bool(self.ink and bend_of(self.ink.points, self.ink.angle) > BENT)

    @property
    def area(self) -> float:
        return cv2.contourArea(self.outline.astype(np.float32))

    def distance(self, point: Floats) -> float:
        """Return how far a point lies outside the piece. Within, that is negative."""
        return -cv2.pointPolygonTest(self.outline.astype(np.float32), point.tolist(), True)


def scanned_pieces(thumbnail: Thumbnail) -> list[Piece]:
    ink, rules = _ink(thumbnail)
    pieces = []

    def are_ruled(a: Cluster, b: Cluster) -> bool:
        return any(_runs_into(rule, a) and _runs_into(rule, b) for rule in rules)

    for outline in _papers(thumbnail):
        mask = cv2.fillConvexPoly(np.zeros_like(ink), outline, 1)
        clusters = clusters_of(
            ink & cv2.erode(mask, np.ones((5, 5), np.uint8)), SCAN_BEND, are_ruled
        )
        if len(clusters) > 1:  # papers that touch
            pieces += _pieces(clusters, 1 / thumbnail.scale)
        else:
            only = clusters[0] if clusters else None
            angle = only.angle if only else cv2.minAreaRect(outline)[2] % 180
            pieces.append(Piece((outline + 0.5) / thumbnail.scale, angle, only, has_edges=True))
    return _in_order(pieces or _pieces(clusters_of(ink, SCAN_BEND, are_ruled), 1 / thumbnail.scale))


def photographed_pieces(picture: Grey, chances: Floats) -> list[Piece]:
    """Go by the detector's lines, since shadows and a table's grain pass for paper and ink."""
    small = resized(picture, *chances.shape[::-1])

    def on_one_paper(a: Cluster, b: Cluster) -> bool:
        are_full = all(len(one.points) > FULL * one.area and one.rows >= 10 for one in (a, b))
        return not (are_full or _has_ground_between(small, a, b))

    clusters = clusters_of((chances > 0.4).view(np.uint8), PHOTO_BEND, on_one_paper)
    return _in_order(_pieces(clusters, np.array(picture.shape[::-1]) / chances.shape[::-1]))


def _runs_into(rule: Floats, cluster: Cluster) -> bool:
    low, high = cluster.box_at(cluster.angle)
    level = rule @ rotation(math.radians(cluster.angle)).T
    inside = level[((level > low + 4) & (level < high - 4)).all(axis=1), 0]
    return len(inside) > 0 and bool(np.ptp(inside) > 0.3 * (high - low)[0])


def _has_ground_between(picture: Grey, a: Cluster, b: Cluster) -> bool:
    """Tell whether nearly every way from one to the other leads through something darker."""
    paper = cv2.dilate(picture, np.ones((7, 7), np.uint8))
    starts, ends = (
        one.points[np.linspace(0, len(one.points) - 1, 15, dtype=int)] for one in (a, b)
    )
    x, y = np.linspace(starts, ends, 100).astype(int).T
    ways = paper[y, x]
    return bool(np.mean(ways.min(axis=1) < 0.8 * ways[:, [0, -1]].min(axis=1)) > 0.85)


def lie_askew(pieces: list[Piece]) -> bool:
    """Tell whether two pieces lie at angles that the parts of one page do not, even at a slant."""

    def are_askew(a: Piece, b: Piece) -> bool:
        way = b.outline.mean(axis=0) - a.outline.mean(axis=0)
        beside, below = np.abs(rotation(math.radians(a.angle)) @ way)
        return bool(abs((a.angle - b.angle + 45) % 90 - 45) > (2.5 if beside > below else 12))

    return any(are_askew(*pair) for pair in combinations(pieces, 2))


def cut_out(picture: Grey, piece: Piece, pieces: list[Piece]) -> tuple[Grey, Box]:
    """Return the box around a piece, and its pixels with blank paper in place of all else."""
    low = np.maximum(piece.outline.min(axis=0), 0).astype(int)
    high = np.minimum(piece.outline.max(axis=0), picture.shape[::-1]).astype(int)
    box = [*low.tolist(), *high.tolist()]
    pixels, step = cropped(picture, box), max(1, round((picture.size / 1e6) ** 0.5))

    def inside(one: Piece) -> Grey:
        blank = np.zeros(np.array(pixels.shape) // step + 1, np.uint8)
        return cv2.fillConvexPoly(blank, ((one.outline - low) / step).astype(np.int32), 1)

    def depth(mask: Grey) -> Floats:
        return np.asarray(cv2.distanceTransform(mask, cv2.DIST_L2, 3), np.float32)

    own = inside(piece)
    deep = depth(np.pad(own, 1))[1:-1, 1:-1]
    own = deep > (1 + 4 / step if piece.has_edges else 0)
    for other in pieces:
        if other is not piece and (mask := inside(other)).any():
            own &= deep >= depth(mask)
    kept = resized(own.view(np.uint8), *pixels.shape[::-1])
    sample = pixels[::8, ::8][kept[::8, ::8] > 0]
    blank = np.full_like(pixels, np.percentile(sample, 60) if len(sample) else 255)
    return cv2.copyTo(pixels, kept, blank), box


def _ink(thumbnail: Thumbnail) -> tuple[Grey, list[Floats]]:
    """Return the mask of the print, and apart from it the hairlines: a paper's edge is one."""
    darkness = thumbnail.darkness
    darkest: Grey = cv2.dilate(darkness, np.ones((15, 15), np.uint8))
    ink = ((darkness > cv2.max(darkest >> 2, FAINTEST)) & (thumbnail.paper > 128)).view(np.uint8)
    _, labels, sizes, _ = cv2.connectedComponentsWithStats(ink)
    span = np.hypot(sizes[:, 2], sizes[:, 3])
    is_line = (span > SMALLEST_SIDE) & (sizes[:, 4] < np.where(span > 150, 4, 2.5) * span)
    is_line[0] = False
    lines = is_line.view(np.uint8).take(np.asarray(labels, np.int32))
    return ink - lines, points_by(labels, lines)


def _papers(thumbnail: Thumbnail) -> list[Grey]:
    """Return the outlines of the light shapes, if a darker ground lies around them."""
    paper = thumbnail.paper
    white = float(paper.max())
    rim = np.concatenate((paper[0], paper[-1], paper[:, 0], paper[:, -1]))
    ground = float(np.percentile(rim, 60))
    if ground > white - 25:
        return []
    light: Grey = (paper > (white + ground) / 2).view(np.uint8)
    printed = thumbnail.darkness > 40
    if np.count_nonzero(printed & (light == 0)) > 0.1 * np.count_nonzero(printed):
        return []  # What has print on it is grey paper, and no ground.
    light = cv2.morphologyEx(light, cv2.MORPH_OPEN, np.ones((5, 5), np.uint8))
    contours, _ = cv2.findContours(light, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    hulls = [cv2.convexHull(contour).reshape(-1, 2) for contour in contours]
    large = [hull for hull in hulls if min(cv2.minAreaRect(hull)[1]) >= SMALLEST_SIDE]
    return large if len(large) <= MOST_PIECES else []


def _pieces(clusters: list[Cluster], zoom: Floats | float) -> list[Piece]:
    pieces = []
    for cluster in clusters:
        turn = rotation(math.radians(cluster.angle))
        (left, top), (right, bottom) = cluster.box_at(cluster.angle) + np.array([[-RIM], [RIM]])
        corners = np.array([[left, top], [right, top], [right, bottom], [left, bottom]]) @ turn
        pieces.append(Piece((corners + 0.5) * zoom, cluster.angle, cluster))
    return pieces


def _in_order(pieces: list[Piece]) -> list[Piece]:
    """Sort into rows from the top, and each row from the left."""
    rows: list[list[Piece]] = []
    for piece in sorted(pieces, key=lambda piece: piece.outline[:, 1].min()):
        top, bottom = piece.outline[:, 1].min(), piece.outline[:, 1].max()
        if rows and top + 0.2 * (bottom - top) < max(one.outline[:, 1].max() for one in rows[-1]):
            rows[-1].append(piece)
        else:
            rows.append([piece])
    return [
        piece for row in rows for piece in sorted(row, key=lambda one: one.outline[:, 0].mean())
    ]
