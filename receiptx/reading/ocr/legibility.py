"""Ask the recogniser about a few lines: to learn which way a page reads, and what shows through."""

from collections.abc import Callable
from dataclasses import replace

import cv2
import numpy as np

from receiptx.reading.ocr.runs import first_reading
from receiptx.reading.picture.arrays import Grey
from receiptx.reading.picture.strips import Cutout

PROBES = 5
FAINT = 0.5
"""The share of the contrast of a page's dark lines below which a line may be show-through."""


def legibility(cutouts: list[Cutout], flip: Callable[[Grey], Grey] | None = None) -> float:
    """Return how surely a few of the lines read, without the worst, which may be no text."""
    probes = cutouts[:: len(cutouts) // PROBES + 1]
    if flip:
        probes = [replace(cutout, pixels=flip(cutout.pixels)) for cutout in probes]
    scores = sorted(_score(cutout) for cutout in probes)
    return float(np.mean(scores[len(scores) // 3 :])) if scores else 0.0


def _score(cutout: Cutout) -> float:
    """The recogniser also reads a till's columns, taken for lines, since it knows vertical text.
    But their letters are few, or stand far apart."""
    transcript = first_reading(cutout).transcript
    steps = np.diff(transcript.centres)
    pitch = float(np.median(steps)) / cutout.height if len(steps) else 2
    return transcript.confidence - min(max(0, pitch - 0.95), 0.3) - 0.06 * max(0, 4 - len(steps))


def dark_and_faint(cutouts: list[Cutout]) -> tuple[list[Cutout], list[Cutout]]:
    """Part the lines that are long enough to tell anything by their contrast."""
    lines = [cutout for cutout in cutouts if cutout.strokes >= 9] or cutouts
    least = FAINT * np.percentile([cutout.contrast for cutout in lines] or [0], 85)
    return [c for c in lines if c.contrast >= least], [c for c in lines if c.contrast < least]


def without_show_through(page: Grey, faint: list[Cutout], glyph: float) -> Grey | None:
    """Fade the page until its faint lines are gone, if they are the back's: those read mirrored."""
    if len(faint) < 2:
        return None
    ahead = legibility(faint)
    if ahead > 0.85 or legibility(faint, np.fliplr) < ahead + 0.08:
        return None
    level = 1.4 * float(np.median([cutout.contrast for cutout in faint]))
    paper = cv2.morphologyEx(page, cv2.MORPH_CLOSE, np.ones((int(glyph) | 1,) * 2, np.uint8))
    return cv2.min(cv2.add(page, np.full_like(page, level)), paper)
