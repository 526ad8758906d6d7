"""Find lines of text without a network, after Shin (2011).

The first three AC coefficients of 8 by 8 DCT blocks mark strong edges. Their sums along the rows
form a profile, whose modes are lines and whose valleys are the white strips between them.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

import cv2
import numpy as np

from receiptx.reading.picture.arrays import Floats, Grey
from receiptx.reading.picture.frames import resized
from receiptx.reading.picture.strips import Strip, runs
from receiptx.record import Box

BLOCK = 8
GLYPH = 28
"""The height in pixels to which a typical letter is scaled. All lengths here are at that scale."""
LINE = 1.75 * GLYPH
"""The tallest that one line of ordinary type gets, with the blur of the blocks."""
COSINES = np.array(
    [np.full(BLOCK, BLOCK**-0.5), np.cos((np.arange(BLOCK) + 0.5) * np.pi / BLOCK) / 2], np.float32
)
"""The first two rows of the DCT's matrix."""
STRETCH = 4
"""Each row of pixels counts as this many of a block's, or a block would be taller than the gap
between the lines of a receipt."""
FLOOR = 0.12
"""The share of the strength of a page's strong edges below which there is no print."""
MOST_PIXELS = 24_000_000
DEEP, SHALLOW = 0.35, 0.5
"""A valley's height, as a share of its lower neighbour's, that parts lines: anywhere, or where
the period of the lines calls for a gap."""


@dataclass
class Segments:
    lines: list[Strip] = field(default_factory=list)
    blocks: list[Strip] = field(default_factory=list)
    """What is too tall for ordinary type and has no white strip: headings, logos, codes."""


def segment(page: Grey, glyph: float) -> Segments:
    scale = 1 if 0.8 < GLYPH / glyph < 1.2 else min(GLYPH / glyph, 3)
    scale = min(scale, (MOST_PIXELS / page.size) ** 0.5)
    columns = max(1, round(page.shape[1] * scale / BLOCK))
    energy = block_energy(resized(page, columns * BLOCK, round(len(page) * scale)))
    period = period_of(energy.sum(axis=1), range(GLYPH - 4, 2 * GLYPH))
    zoom = page.shape[1] / columns, len(page) / len(energy)
    found = Segments()
    for box in _divide(energy, [0, 0, columns, len(energy)], period):
        strip = _strip_of(energy, box, zoom, page.shape[1])
        is_line = (strip.bottom - strip.top) / zoom[1] <= LINE
        (found.lines if is_line else found.blocks).append(strip)
    return found


def block_energy(page: Grey) -> Floats:
    """Return the edge strength, from 0 to 1, of blocks side by side that slide down by rows."""
    # A stroke in the very middle of a block leaves these coefficients at zero. So a second grid,
    # half a block to the side, is laid over the first.
    pixels = np.append(page, page[-1, -BLOCK // 2 :]).astype(np.float32)
    grids = pixels[: page.size].reshape(-1, BLOCK), pixels[BLOCK // 2 :].reshape(-1, BLOCK)
    flat = (grids[0] @ COSINES[0]).reshape(len(page), -1)
    slopes = [(grid @ COSINES[1]).reshape(len(page), -1) for grid in grids]
    slopes[1][:, -1] = 0

    def down(values: Floats, frequency: int) -> Floats:
        folded = COSINES[frequency].reshape(-1, STRETCH).sum(axis=1, keepdims=True)
        return np.abs(cv2.filter2D(values, -1, folded))

    level = down(flat, 1)
    rules = cv2.morphologyEx(
        (level > 60).view(np.uint8), cv2.MORPH_OPEN, np.ones((1, 13), np.uint8)
    )
    level *= rules == 0
    energy = np.maximum(*(down(sloped, 0) for sloped in slopes))
    # The other two peak along the top and foot of a line, where they would fill the valleys.
    energy += (down(slopes[0], 1) + level) / 16
    edges = (np.abs(slopes[0]) > 12) | (np.abs(slopes[1]) > 12)
    energy *= ~_upright_rules(edges.view(np.uint8), rules)
    quiet, usual = np.percentile(energy[::16], [15, 50])  # dense print covers over half the page
    noise = max(25, min(12 * float(quiet), 5 * float(usual)))
    marked = energy[::8][energy[::8] > noise]
    strong = np.percentile(marked, 75) if len(marked) else 1
    energy *= energy >= max(noise, FLOOR * strong)
    return np.minimum(energy / np.float32(strong), 1)


def _upright_rules(edges: Grey, level_rules: Grey) -> Grey:
    """Mark the paper's edges and the frames of tables, which would bridge every white strip."""
    edge = cv2.dilate(edges, np.ones((1, 2), np.uint8))
    # A frame runs on where a level rule crosses it.
    edge = cv2.max(edge, cv2.dilate(level_rules, np.ones((7, 3), np.uint8)))
    tall = cv2.morphologyEx(edge, cv2.MORPH_OPEN, np.ones((4 * GLYPH + 1, 1), np.uint8))
    wide = cv2.morphologyEx(tall, cv2.MORPH_OPEN, np.ones((1, 7), np.uint8))
    return tall > wide


def period_of(profile: Floats, lags: range, least: float = -1) -> int:
    """Return the distance from one line to the next, or 0 if its autocorrelation is too weak."""
    waves = profile - profile.mean()
    best = max(lags, key=lambda lag: waves[lag:] @ waves[:-lag])
    return best if waves[best:] @ waves[:-best] >= least * (waves @ waves) else 0


def modes_of(profile: Floats, reach: int = GLYPH // 3) -> list[int]:
    """Return the profile's maxima, found by mean shift from every third row."""
    offsets = np.arange(-reach, reach + 1)
    kernel = np.exp(-2 * (offsets / reach) ** 2)
    padded = np.pad(profile, reach)
    shift = np.correlate(padded, kernel * offsets) / (np.correlate(padded, kernel) + 1e-9)
    rows = np.arange(len(profile))
    points = rows[::3].astype(float)
    for _ in range(25):
        points += np.interp(points, rows, shift)
    groups = np.split(points, np.flatnonzero(np.diff(points) > reach) + 1)
    return [round(float(np.median(group))) for group in groups]


def white_strips(profile: Floats, period: int) -> list[int]:
    """Return the rows that part the lines in a band without a blank row."""

    def is_valley(row: int, depth: float) -> bool:
        above, below = profile[max(0, row - GLYPH // 2) : row + 1], profile[row : row + GLYPH // 2]
        return bool(profile[row] < depth * min(above.max(), below.max()))

    valleys = (a + int(profile[a:b].argmin()) for a, b in pairwise(modes_of(profile)))
    found = [row for row in valleys if is_valley(row, DEEP)]
    period = period_of(profile, range(GLYPH // 2 + 2, GLYPH - 4), 0.25) or period
    recovered = []
    for top, bottom in pairwise([0, *found, len(profile)]):
        count = round((bottom - top) / period)
        for k in range(1, count):
            start = top + (bottom - top) * k // count - period // 5
            row = start + int(profile[start : start + 2 * period // 5].argmin())
            if is_valley(row, SHALLOW):
                recovered.append(row)
    return [row for row in sorted(found + recovered) if GLYPH / 2 < row < len(profile) - GLYPH / 2]


def likeliest_gaps(profile: Floats, least: int, most: int) -> list[int]:
    """Return the chain of rows from end to end, a line's height apart, that crosses least ink."""
    around = np.convolve(np.pad(profile, least, "edge"), np.ones(2 * least + 1), "valid")
    toll = np.append(profile * (2 * least + 1) / (around + 1) - 0.8, 0)
    costs = np.full(len(toll), np.inf)
    costs[0], before = 0, {}
    for row in range(least, len(toll)):
        first = max(0, row - most)
        before[row] = first + int(costs[first : row - least + 1].argmin())
        costs[row] = costs[before[row]] + toll[row]
    rows = [len(profile)] if np.isfinite(costs[-1]) else []
    while rows and rows[-1]:
        rows.append(before[rows[-1]])
    return rows[::-1]


def _divide(energy: Floats, box: Box, period: int) -> Iterator[Box]:
    """Cut at blank rows, then at wide gaps, then at white strips, until nothing parts."""
    left, top, right, bottom = box
    part = energy[top:bottom, left:right]
    profile = part.sum(axis=1)
    rows = _bands(profile)
    if rows != [(0, bottom - top)]:
        parts = [[left, top + a, right, top + b] for a, b in rows]
    elif (spans := _spans(part)) != [(0, right - left)]:
        parts = [[left + a, top, left + b, bottom] for a, b in spans]
    elif bottom - top > 1.4 * GLYPH and (cuts := white_strips(profile, period)):
        parts = [[left, top + a, right, top + b] for a, b in pairwise([0, *cuts, bottom - top])]
    else:
        if part.sum() > 4:
            yield box
        return
    for inner in parts:
        yield from _divide(energy, inner, period)


def _bands(profile: Floats) -> list[tuple[int, int]]:
    """Return the runs of rows with print, without rules. A dead dot in the printer parts none."""
    bands: list[tuple[int, int]] = []
    for start, end in runs(profile > 0):
        joins = bands and start - bands[-1][1] <= 2 and end - bands[-1][0] < 1.2 * GLYPH
        bands.append((bands.pop()[0] if joins else start, end))
    return [(start, end) for start, end in bands if end - start > 0.35 * GLYPH]


def _spans(part: Floats) -> list[tuple[int, int]]:
    """Return the runs of columns between the gaps that are wider than a space."""
    gap = 1.3 * min(max(len(part), GLYPH), 2 * GLYPH) / BLOCK
    spans: list[tuple[int, int]] = []
    for start, end in runs(part.max(axis=0) > 0):
        joins = spans and start - spans[-1][1] < gap
        spans.append((spans.pop()[0] if joins else start, end))
    return spans


def _strip_of(energy: Floats, box: Box, zoom: tuple[float, float], most: int) -> Strip:
    left, top, right, bottom = box
    # OpenCV would take two columns of float32 for a list of points.
    moments = cv2.moments(energy[top:bottom, left:right].astype(float))
    slope = moments["mu11"] / moments["mu20"] if (right - left) * BLOCK > 8 * GLYPH else 0
    drop = slope * (right - left)
    spread = (moments["mu02"] - slope * moments["mu11"]) / moments["m00"]
    if spread > (0.36 * GLYPH) ** 2 or not 0.2 * GLYPH < abs(drop) < bottom - top - 0.6 * GLYPH:
        slope = drop = 0
    return Strip(
        left=max(0, int((left - 2) * zoom[0])),
        top=int((top - min(drop, 0)) * zoom[1]),
        right=min(most, int((right + 2) * zoom[0])),
        bottom=int((bottom - max(drop, 0)) * zoom[1]) + 1,
        slope=slope * zoom[1] / zoom[0],
    )
