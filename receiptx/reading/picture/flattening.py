"""Lay a mesh over the print of a photo, with its rows along the lines and its columns upright."""

import math

import numpy as np

from receiptx.reading.picture.arrays import Floats
from receiptx.reading.picture.slopes import Slopes
from receiptx.reading.picture.traces import ACROSS, Trace, rotation

MOST_CELLS = 16, 40
STEPS = 14
MOST_SLANT, SLANT_STEP = 0.6, 0.01


def mesh_over(
    traces: list[Trace], angle: float, glyph: float, margin: float
) -> tuple[Floats, Floats]:
    """Return the mesh, as rows of points in the picture, and the flat page's width and height."""
    turn = rotation(angle)
    level = [trace.through(turn) for trace in traces]
    rows = [trace for trace in level if abs(trace.angle) < ACROSS] or level
    slopes = Slopes(rows, glyph)
    points = np.concatenate([_with_ends(trace) for trace in level])
    centre = (points.min(axis=0) + points.max(axis=0)) / 2
    reach = np.ptp(points, axis=0) / 2 + margin * glyph
    slant, fan = _columns(rows, centre, glyph)
    fan = np.clip(fan, -0.35 / reach[1], 0.35 / reach[1])

    def follow(x: Floats, y: Floats, to: Floats) -> Floats:
        """Go along the rows from these points to those values of x, and return y there."""
        step = (to - x) / STEPS
        for k in range(STEPS):
            y = y + step * slopes.at(np.column_stack((x + (k + 0.5) * step, y)))
        return y

    # A place is named by where its column crosses the middle, and its row the middle column.
    x, y = (points - centre).T
    across = (x - slant * y) / (1 + fan * y)
    down = follow(points[:, 0], points[:, 1], centre[0] + slant * y) - centre[1]
    down = down / np.maximum(1 + fan * down, 0.5)
    low = np.array([across.min(), down.min()]) - margin * glyph
    high = np.array([across.max(), down.max()]) + margin * glyph
    cells = np.clip(np.ceil((high - low) / (2.5 * glyph)), 1, MOST_CELLS).astype(int)
    across, down = np.meshgrid(*map(np.linspace, low, high, cells + 1))
    across, down = across.ravel(), (down / np.maximum(1 - fan * down, 0.5)).ravel()
    x, y = centre[0] + slant * down, centre[1] + down
    for _ in range(2):
        to = centre[0] + across + (slant + fan * across) * (y - centre[1])
        x, y = to, follow(x, y, to)
    return np.column_stack((x, y)).reshape(*cells[::-1] + 1, 2) @ turn, high - low


def _with_ends(trace: Trace) -> Floats:
    half = np.array([math.cos(trace.angle), math.sin(trace.angle)]) * trace.length / 2
    middle = (trace.points[0] + trace.points[-1]) / 2
    return np.array([middle - half, middle + half])


def _columns(traces: list[Trace], centre: Floats, glyph: float) -> tuple[float, float]:
    """Return the columns' dx/dy in the middle, and how it grows with x.

    Lines begin and end below one another, so each pair of starts or ends votes for its slant.
    """
    ends = np.array([_with_ends(trace) for trace in traces[:: len(traces) // 150 + 1]]) - centre
    spans = ends[:, None] - ends
    pairs = (spans[..., 1] > 2 * glyph) & (spans[..., 1] < 30 * glyph)
    pairs &= np.abs(spans[..., 0]) < MOST_SLANT * spans[..., 1]
    slants = spans[pairs][:, 0] / spans[pairs][:, 1]
    reach = max(np.abs(ends[..., 0]).max(), 10 * glyph)
    places = np.broadcast_to(ends[..., 0], pairs.shape)[pairs] / reach
    steps = np.arange(-round(MOST_SLANT / SLANT_STEP), round(MOST_SLANT / SLANT_STEP) + 1)
    narrow, wide = (np.exp(-((steps / width) ** 2)) for width in (2.5, 12))
    peak = narrow / narrow.sum() - wide / wide.sum()
    # On a long receipt a slight fan would change the width a great deal.
    taper = max(1, np.abs(ends[..., 1]).max() / reach)
    best, found = 0.3, (0.0, 0.0)
    for spread in np.linspace(-0.3, 0.3, 31) / taper:
        votes = np.rint((slants - spread * places + MOST_SLANT) / SLANT_STEP).astype(np.intp)
        counts = np.bincount(votes[(votes >= 0) & (votes < len(steps))], minlength=len(steps))
        scores = np.convolve(counts, peak, "same") / (
            1 + 14 * (taper * spread) ** 2 + 3 * (steps * SLANT_STEP) ** 2
        )
        if scores.max() > best:
            best, found = scores.max(), (steps[scores.argmax()] * SLANT_STEP, spread / reach)
    return found
