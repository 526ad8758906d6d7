"""Measure a page before it is read: where its print is, how large, and which way it runs."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from receiptx.reading.picture.arrays import Floats, Grey
from receiptx.reading.picture.frames import cropped, scaled
from receiptx.record import Box

FAINTEST = 14
"""Grey levels between paper and the faintest print that counts."""
MOST_SKEW = 15.0


@dataclass(frozen=True)
class Survey:
    glyphs: Grey
    """The x, y, width and height of each blob that could be a letter or a word."""
    sideways: bool

    @property
    def glyph(self) -> float:
        """The height of a typical letter, in pixels."""
        return _typical(self.glyphs[:, 2 if self.sideways else 3])

    def turns(self) -> Iterator[tuple[float, float]]:
        """Yield the turn that makes the lines level, and the letters' height; then the less
        likely pair, for lines that run the other way. Either may leave the page upside down."""
        x, y = (self.glyphs[:, :2] + self.glyphs[:, 2:] / 2).T
        for sideways in (self.sideways, not self.sideways):
            height = _typical(self.glyphs[:, 2 if sideways else 3])
            yield 90 + _skew(y, -x, height) if sideways else _skew(x, y, height), height


def content_box(page: Grey) -> Box | None:
    """Return the box around all print, or None for a blank page."""
    scale = _halving_to(page.size, 400_000)
    boxes = blobs(edges_of(scaled(page, scale)))
    boxes = boxes[(boxes[:, 2:].min(axis=1) >= 4) & (boxes[:, 2:].max(axis=1) >= 7)]
    if not len(boxes):
        return None
    low = (boxes[:, :2].min(axis=0) - 6) / scale
    high = ((boxes[:, :2] + boxes[:, 2:]).max(axis=0) + 6) / scale
    return [int(v) for v in (*np.maximum(low, 0), *np.minimum(high, page.shape[::-1]))]


def edges_of(page: Grey) -> Grey:
    """Return a mask of the pixels that differ from their neighbours by more than noise does."""
    edges = cv2.morphologyEx(page, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    floor = min(max(3 * float(np.median(edges[::8, ::8])), FAINTEST), 100)
    return (edges > floor).view(np.uint8)


def survey(page: Grey, box: Box) -> Survey | None:
    """Measure the print within the box. Return None where nothing looks like letters."""
    content = cropped(page, box)
    scale = min(_halving_to(content.size, 10_000_000), 0.5 if content.size > 1_500_000 else 1)
    glyphs, ink = _glyphs(scaled(content, scale))
    if not len(glyphs):
        return None
    size = _typical(glyphs[:, 2:].min(axis=1))
    sideways = _joined(ink, (size, 1)) < 0.8 * _joined(ink, (1, size))
    return Survey(glyphs / scale, sideways)


def _halving_to(pixels: int, most: int) -> float:
    return 0.5 ** max(0, math.ceil(math.log(pixels / most, 4)))


def blobs(mask: Grey) -> Grey:
    """Return x, y, width and height of each connected part."""
    # With its statistics, this algorithm is three times as fast as the default one.
    found = cv2.connectedComponentsWithStatsWithAlgorithm(mask, 8, cv2.CV_32S, cv2.CCL_BBDT)
    return found[2][1:, :4]


def _glyphs(page: Grey) -> tuple[Grey, Grey]:
    """Return the boxes of the blobs that could be letters or words, and the mask of all ink."""
    if np.median(page[::4, ::4]) < 100 and np.mean(page[::4, ::4] > 128) < 0.15:
        page = _lighter_side(page)
    darkness = cv2.morphologyEx(page, cv2.MORPH_BLACKHAT, np.ones((15, 15), np.uint8))
    otsu, _ = cv2.threshold(darkness[::2, ::2], 0, 1, cv2.THRESH_OTSU)
    ink = (darkness > max(FAINTEST, 0.7 * otsu)).view(np.uint8)
    boxes = blobs(ink)
    short, long = boxes[:, 2:].min(axis=1), boxes[:, 2:].max(axis=1)
    return boxes[(short >= 2) & (long >= 4) & (long <= 10 * short) & (short <= 120)], ink


def _lighter_side(page: Grey) -> Grey:
    """Invert a dark page if its print is light, and not if it is light paper on a dark ground."""
    kernel = np.ones((15, 15), np.uint8)
    paper = cv2.morphologyEx(page, cv2.MORPH_OPEN, kernel)
    return page if paper.max() > 0.6 * page.max() else ~page


def _typical(sizes: Grey) -> int:
    """Return the size of capitals and digits: above the median, with specks counting little."""
    ordered = np.sort(sizes)
    weights = np.cumsum(np.minimum(ordered, 3 * np.median(ordered)))
    return int(ordered[np.searchsorted(weights, 0.68 * weights[-1])])


def _joined(ink: Grey, kernel: tuple[int, int]) -> int:
    """Count the blobs left after smearing. Letters join sooner along their line than across."""
    smear = np.ones([max(1, round(0.6 * side)) for side in kernel], np.uint8)
    return int(cv2.connectedComponents(cv2.dilate(ink, smear))[0])


def _skew(x: Floats, y: Floats, height: float) -> float:
    """Return the angle at which the letters' centres fall into the sharpest rows."""

    def sharpness(angle: float) -> float:
        across = y * math.cos(math.radians(angle)) - x * math.sin(math.radians(angle))
        rows = np.bincount(((across - across.min()) * 8 / height).astype(np.intp))
        smooth = np.convolve(rows, [1, 2, 3, 2, 1])
        return float(smooth @ smooth)

    rough = max(np.arange(-MOST_SKEW, MOST_SKEW + 0.1, 0.5), key=sharpness)
    best = max(rough + np.arange(-0.4, 0.41, 0.1), key=sharpness)
    return round(float(best), 1) if len(x) >= 20 and sharpness(best) > 1.02 * sharpness(0) else 0.0
