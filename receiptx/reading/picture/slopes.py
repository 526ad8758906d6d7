"""How the rows of a bent page slope at each place, learned from its own lines of text.

The slope is a plane, which is what perspective gives, plus smooth bumps for curls and folds.
Each piece of a line says how far the rows drop between its ends. Once the slope is known well
enough to tell which word continues which across a gap, that pair says so too.
"""

import numpy as np

from receiptx.reading.picture.arrays import Floats, Indexes
from receiptx.reading.picture.traces import Trace

PLANE, BUMP = 0.15, 0.04
"""The usual size of each kind of term, as a slope."""
BUMP_SPACING = 9
"""The least distance between bumps, in letters' heights."""
MOST_BUMPS = 8, 14
JITTER = 0.06
"""How far a trace strays from the middle of its line, in letters' heights."""
LINK_ROUNDS = 4
ALONG = np.array([0.1, 0.3, 0.5, 0.7, 0.9])


class Slopes:
    """A Bayesian linear model of dy/dx, for traces that run roughly from left to right."""

    def __init__(self, traces: list[Trace], glyph: float) -> None:
        points = np.concatenate([trace.points for trace in traces])
        low, high = points.min(axis=0) - glyph, points.max(axis=0) + glyph
        counts = np.clip(np.ceil((high - low) / (BUMP_SPACING * glyph)), 1, MOST_BUMPS).astype(int)
        self._knots = [np.linspace(*ends) for ends in zip(low, high, counts + 1, strict=True)]
        self._centre, self._size = (low + high) / 2, (high - low).max()
        self._glyph = glyph
        self._prior = np.diag(np.repeat([PLANE**-2, BUMP**-2], [3, np.prod(counts + 1)]))
        starts = np.concatenate([trace.points[:-1] for trace in traces])
        ends = np.concatenate([trace.points[1:] for trace in traces])
        # The blob of a short word takes its tilt from its letters' shapes more than from its line.
        noise = np.concatenate(
            [[_noise(trace, glyph)] * (len(trace.points) - 1) for trace in traces]
        )
        terms, drops = self._chords(starts, ends)
        self._fit(terms, drops, noise)
        lefts, rights = _neighbours(traces, glyph)
        for _ in range(LINK_ROUNDS):
            link_terms, link_drops = self._links(traces, lefts, rights)
            self._fit(
                np.concatenate((terms, link_terms)),
                np.concatenate((drops, link_drops)),
                np.concatenate((noise, np.full(len(link_drops), 2 * JITTER * glyph))),
            )

    def at(self, points: Floats) -> Floats:
        slopes: Floats = self._terms(points) @ self._weights
        return slopes

    def _terms(self, points: Floats) -> Floats:
        across, down = (
            np.exp(-(((points[:, [axis]] - knots) / (knots[1] - knots[0])) ** 2))
            for axis, knots in enumerate(self._knots)
        )
        bumps = (across[:, :, None] * down[:, None]).reshape(len(points), -1)
        return np.column_stack((np.ones(len(points)), (points - self._centre) / self._size, bumps))

    def _chords(self, starts: Floats, ends: Floats) -> tuple[Floats, Floats]:
        """Return what each term adds to the drop from start to end, and the drop that is seen."""
        if not len(starts):
            return np.empty((0, len(self._prior))), np.empty(0)
        spans = ends - starts
        terms = np.mean([self._terms(starts + share * spans) for share in ALONG], axis=0)
        return terms * spans[:, [0]], spans[:, 1]

    def _fit(self, terms: Floats, drops: Floats, noise: Floats) -> None:
        """Fit by least squares, again and again with less trust in what does not fit."""
        trust = noise**-2 / 4
        for _ in range(4):
            self._precision = self._prior + (terms.T * trust) @ terms
            self._weights = np.linalg.solve(self._precision, terms.T @ (trust * drops))
            trust = 1 / (noise**2 + (terms @ self._weights - drops) ** 2 / 3)

    def _links(self, traces: list[Trace], lefts: Indexes, rights: Indexes) -> tuple[Floats, Floats]:
        """Return the chords from each trace to the next in its row, where no other row could be."""
        starts = np.array([trace.points[-1] for trace in traces])[lefts]
        ends = np.array([trace.points[0] for trace in traces])[rights]
        terms, drops = self._chords(starts, ends)
        misses = np.abs(terms @ self._weights - drops) / self._glyph
        near = np.flatnonzero(misses < 0.8)
        spread = np.sqrt(((terms[near] @ np.linalg.inv(self._precision)) * terms[near]).sum(axis=1))
        spread /= self._glyph
        sure = near[(spread < 0.45) & (misses[near] < 0.2 + 2 * spread)]
        sure = sure[np.argsort((ends - starts)[sure, 0] / self._glyph + 8 * misses[sure])]
        for side in (lefts, rights):
            sure = sure[np.sort(np.unique(side[sure], return_index=True)[1])]
        return terms[sure], drops[sure]


def _noise(trace: Trace, glyph: float) -> float:
    stout = max(1, trace.thickness / (0.6 * glyph)) ** 2
    return JITTER * glyph * stout * (1 + 3 * glyph / trace.length)


def _neighbours(traces: list[Trace], glyph: float, most: int = 12) -> tuple[Indexes, Indexes]:
    """Pair each trace with the few on its right that lie most nearly in its direction."""
    ends = np.array([trace.points[-1] for trace in traces])
    starts = np.array([trace.points[0] for trace in traces])
    gaps, drops = (starts[:, axis] - ends[:, [axis]] for axis in (0, 1))
    costs = np.where(gaps > glyph, np.abs(drops) + 0.05 * gaps, np.inf)
    rights = np.argsort(costs, axis=1)[:, :most]
    lefts = np.broadcast_to(np.arange(len(traces))[:, None], rights.shape)
    possible = np.isfinite(costs[lefts, rights])
    return lefts[possible], rights[possible]
