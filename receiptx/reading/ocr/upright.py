"""Bring a picture of a page upright, level and down to its print."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import cv2
import numpy as np

from receiptx.reading.ocr.legibility import dark_and_faint, legibility, without_show_through
from receiptx.reading.picture.arrays import Floats, Grey
from receiptx.reading.picture.frames import Frame, cropped, scaled, turned
from receiptx.reading.picture.strips import Lines
from receiptx.reading.picture.survey import MOST_SKEW, content_box, survey
from receiptx.record import Box

LARGE_PAGE = 12_000_000
ENOUGH_GLYPH = 32
"""Letters taller than this, in pixels, read no better."""
LONGEST_SIDE = 30_000
"""OpenCV cannot turn a picture with a side of 32,768 pixels."""
GRAINY = 8
"""Grey levels from one pixel of paper to the next past which a page is smoothed."""
LEGIBLE, PLAIN = 0.75, 0.92
"""The recogniser's confidence on text that it can make out, and on text that leaves no doubt."""


@dataclass(frozen=True)
class Sheet:
    """A level page."""

    pixels: Grey
    frame: Frame
    glyph: float
    content: Box
    chances: Floats | None = None
    """Where the detector saw lines, on a photo, which it has seen already."""


def upright(
    picture: Grey, segment: Callable[[Sheet], Lines], angle: float = 0, crop: bool = False
) -> tuple[Sheet, Lines] | None:
    """Return the page in the turn in which it reads best, with its lines.

    `angle` is about that of the lines, clockwise. With `crop`, the page is cut down to its print.
    Return None for a blank page, and for a back that only shows its front mirrored.
    """
    slant = round((angle + 45) % 90 - 45, 1)
    slant = slant if abs(slant) > MOST_SKEW - 2 else 0
    crop = crop or slant != 0
    attempts: list[tuple[float, Sheet, Lines | None]] = []
    mirrored = 0.0
    for sheet in _level_sheets(picture, slant, crop):
        lines = segment(sheet)
        dark, _ = dark_and_faint(lines.cutouts)
        ahead = legibility(dark)
        # Most pages are the right way up, so another turn must read clearly better.
        bonus = 0.05 if abs(sheet.frame.turn - 180) > 135 else 0
        attempts.append((ahead + bonus, sheet, lines))
        if ahead >= PLAIN:
            break
        attempts.append((overturned := legibility(dark, np.flip), sheet, None))
        if overturned >= PLAIN:
            break
        mirrored = max(mirrored, legibility(dark, np.fliplr))
        if mirrored >= PLAIN > ahead + 0.1:
            break
    if not attempts:
        return None
    best, sheet, found = max(attempts, key=lambda attempt: attempt[0])
    if mirrored > max(best + 0.05, LEGIBLE):
        return None
    if found is None:
        sheet = _sheet(
            picture, replace(sheet.frame, turn=sheet.frame.turn + 180), sheet.glyph, crop
        )
        found = segment(sheet)
    clean = without_show_through(sheet.pixels, dark_and_faint(found.cutouts)[1], sheet.glyph)
    if clean is None:
        return sheet, found
    sheet = replace(sheet, pixels=clean)
    return sheet, segment(sheet)


def _level_sheets(picture: Grey, slant: float, crop: bool) -> Iterator[Sheet]:
    """Yield the page with its lines level, and then, in case they were columns, across that."""
    level = turned(picture, slant if max(picture.shape) <= LONGEST_SIDE else 0)
    box = content_box(level)
    found = box and survey(level, box)
    if not found:
        return
    scale = min(1, LONGEST_SIDE / max(picture.shape))
    if picture.size > LARGE_PAGE:
        scale = min(scale, ENOUGH_GLYPH / found.glyph)
    for turn, glyph in found.turns():
        yield _sheet(picture, Frame(round(scale, 4), slant + turn), glyph * scale, crop)


def _sheet(picture: Grey, frame: Frame, glyph: float, crop: bool) -> Sheet:
    """Unless told to, crop only a page on a larger ground: where print stands says much."""
    pixels = turned(scaled(picture, frame.scale), frame.turn)
    if _grain(pixels) > GRAINY:
        pixels = cv2.GaussianBlur(pixels, (0, 0), glyph / 20)
    height, width = pixels.shape
    box = content_box(pixels) or [0, 0, width, height]
    frame = Frame(frame.scale, round(frame.turn % 360, 1))
    if box[2] - box[0] > 0.6 * width and not crop:
        return Sheet(pixels, frame, glyph, box)
    pixels = cropped(pixels, box)
    return Sheet(pixels, replace(frame, crop=box), glyph, [0, 0, *pixels.shape[::-1]])


def _grain(pixels: Grey) -> float:
    """Return the usual step from one pixel to the next: near 0 on paper, large if dithered."""
    return float(np.median(cv2.absdiff(pixels[::16, 1::4], pixels[::16, :-1:4])))
