"""Bring a picture of a page upright, level and down to its print."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from receiptx.reading.arrays import Grey
from receiptx.reading.frames import Frame, cropped, scaled, turned
from receiptx.reading.recognition import QUICK, recognize
from receiptx.reading.strips import Cutout, Lines
from receiptx.reading.survey import content_box, survey
from receiptx.record import Box

LARGE_PAGE = 12_000_000
ENOUGH_GLYPH = 32
"""Letters taller than this, in pixels, read no better."""
LONGEST_SIDE = 30_000
PROBES = 4
LEGIBLE, PLAIN = 0.72, 0.93
"""The recogniser's confidence on text that it can make out, and on text that leaves no doubt."""


@dataclass(frozen=True)
class Sheet:
    """A level page."""

    pixels: Grey
    frame: Frame
    glyph: float
    content: Box


def upright(picture: Grey, segment: Callable[[Sheet], Lines]) -> tuple[Sheet, Lines] | None:
    """Return the page in the turn in which it reads best, with its lines.

    Return None for a blank page, and for a back that only shows its front mirrored.
    """
    tried = []
    for sheet in _level_sheets(picture):
        lines = segment(sheet)
        cutouts = lines.cutouts
        ahead = _legibility(cutouts, np.asarray)
        if ahead >= PLAIN:
            return sheet, lines
        # Most pages are the right way up, so another turn must read clearly better.
        bonus = 0 if tried else 0.05
        tried.append((ahead + bonus, sheet, lines))
        overturned = _legibility(cutouts, np.flip)
        if _legibility(cutouts, np.fliplr) > max(ahead + 0.1, overturned + 0.1, LEGIBLE):
            return None
        if overturned > max(ahead + 0.05, LEGIBLE):
            sheet = _sheet(picture, replace(sheet.frame, turn=sheet.frame.turn + 180), sheet.glyph)
            return sheet, segment(sheet)
        if ahead > max(overturned + 0.15, LEGIBLE):
            break
    return max(tried, key=lambda attempt: attempt[0])[1:] if tried else None


def _level_sheets(picture: Grey) -> Iterator[Sheet]:
    """Yield the page with its lines level, and then, in case they were columns, across that."""
    box = content_box(picture)
    found = box and survey(picture, box)
    if not found:
        return
    scale = min(1, LONGEST_SIDE / max(picture.shape))
    if picture.size > LARGE_PAGE:
        scale = min(scale, ENOUGH_GLYPH / found.glyph)
    for turn, glyph in found.turns():
        yield _sheet(picture, Frame(round(scale, 4), turn), glyph * scale)


def _sheet(picture: Grey, frame: Frame, glyph: float) -> Sheet:
    """Crop only a page that lies on a larger ground: where print stands on a page says much."""
    pixels = turned(scaled(picture, frame.scale), frame.turn)
    height, width = pixels.shape
    box = content_box(pixels) or [0, 0, width, height]
    frame = Frame(frame.scale, round(frame.turn % 360, 1))
    if box[2] - box[0] > 0.6 * width:
        return Sheet(pixels, frame, glyph, box)
    pixels = cropped(pixels, box)
    return Sheet(pixels, replace(frame, crop=box), glyph, [0, 0, *pixels.shape[::-1]])


def _legibility(cutouts: list[Cutout], flip: Callable[[Grey], Grey]) -> float:
    """Return how surely the starts of a few lines read. Rules and codes read badly either way."""
    lines = [c for c in cutouts if c.strokes >= 10] or cutouts
    scores = []
    for cutout in lines[:: len(lines) // PROBES + 1]:
        width = min(cutout.pixels.shape[1], 9 * cutout.height)
        strokes = cutout.strokes * width / cutout.pixels.shape[1]
        start = replace(cutout, pixels=flip(cutout.pixels[:, :width]), strokes=strokes)
        scores.append(recognize(start, QUICK).confidence)
    return float(np.mean(sorted(scores)[len(scores) // 3 :])) if scores else 0.0
