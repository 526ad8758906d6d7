"""Choose what finds a page's lines: DCT blocks, the detector, or each where it does better."""

from itertools import pairwise

import cv2
import numpy as np

from receiptx.reading.ocr import dct
from receiptx.reading.ocr.detection import detect, strips_of
from receiptx.reading.ocr.upright import Sheet
from receiptx.reading.options import ReadOptions
from receiptx.reading.picture.frames import cropped
from receiptx.reading.picture.soft_strips import cut_softly, rest_of_bar
from receiptx.reading.picture.strips import Cutout, Lines, Strip, cut
from receiptx.record import Box
from receiptx.record.geometry import height, lies_in, overlap_x, overlap_y, union

QUICK_GLYPH, FINE_GLYPH, CAREFUL_GLYPH = 9, 12, 18
"""The height in pixels at which the detector sees a typical letter."""
TALLEST_STACK = 20
"""The height, in letters, up to which a block may be lines that touch."""
UNCLEAN = 0.75
"""The share of a page's print in blocks without white strips past which DCT has failed on it."""


def find_lines(sheet: Sheet, options: ReadOptions) -> Lines:
    """Return the page's runs of text, from top to bottom."""
    if sheet.chances is not None and options.segmenter != "dct" and not options.careful:
        return Lines(_photographed(sheet, strips_of(sheet.chances, sheet.pixels.shape, sloped=3)))
    if options.segmenter == "neural" or (options.careful and options.segmenter == "auto"):
        glyph = CAREFUL_GLYPH if options.careful else QUICK_GLYPH
        return Lines(_detected(sheet, sheet.content, glyph, options.careful))
    found = dct.segment(cropped(sheet.pixels, sheet.content), sheet.glyph)
    lines = [strip.moved(*sheet.content[:2]) for strip in found.lines]
    blocks = [strip.moved(*sheet.content[:2]) for strip in found.blocks]
    if options.segmenter == "dct":
        return Lines(_cut(sheet, lines + blocks))
    cutouts, boxes = _cut(sheet, lines), [[b.left, b.top, b.right, b.bottom] for b in blocks]
    if _area(blocks) < UNCLEAN * _area(lines + blocks):
        return Lines(cutouts, boxes)
    # The detector takes a tight column of prices for vertical text, so DCT fills what it leaves.
    detected = _detected(sheet, sheet.content, QUICK_GLYPH)
    left = [cutout for cutout in cutouts if _is_left(cutout.box, detected)]
    return Lines(detected + left, [box for box in boxes if _is_left(box, detected, 0.4)])


def _photographed(sheet: Sheet, strips: list[Strip]) -> list[Cutout]:
    cutouts = _without_twins(sheet, strips)
    for label in [cutout for cutout in cutouts if cutout.light and cutout.strokes > 4]:
        rest = rest_of_bar(sheet.pixels, label, sheet.glyph)
        cutouts += [cutout for cutout in rest if _is_left(cutout.box, cutouts, 0.05)]
    return sorted(cutouts, key=lambda cutout: cutout.box[1])


def _is_left(box: Box, cutouts: list[Cutout], share: float = 0.2) -> bool:
    """Tell whether the cut-outs cover less than a share of the box."""
    shared = sum(max(0, overlap_x(box, c.box)) * max(0, overlap_y(box, c.box)) for c in cutouts)
    return shared < share * height(box) * (box[2] - box[0])


def sliced(sheet: Sheet, box: Box) -> list[Cutout]:
    strips = slices_of(sheet, box)
    return [c for strip in strips for c in cut(sheet.pixels, strip, sheet.glyph, exact=True)]


def slices_of(sheet: Sheet, box: Box) -> list[Strip]:
    """Part a block as if it were lines that touch, at the rows that fewest strokes cross."""
    left, top, right, _ = box
    block = cropped(sheet.pixels, box)
    if right - left < 1.5 * sheet.glyph or not 1 < len(block) / sheet.glyph < TALLEST_STACK:
        return []
    ink = cv2.threshold(block, 0, 1, cv2.THRESH_OTSU | cv2.THRESH_BINARY_INV)[1]
    upright = cv2.erode(ink, np.ones((1 + int(sheet.glyph / 7), 1), np.uint8))
    profile = ink.mean(axis=1) + 2 * upright.mean(axis=1)
    rows = dct.likeliest_gaps(100 * profile, round(0.62 * sheet.glyph), round(1.45 * sheet.glyph))
    return [Strip(left, top + a, right, top + b) for a, b in pairwise(rows)]


def whole(sheet: Sheet, box: Box) -> list[Cutout]:
    """Take a block for one line of large type, if it has the shape."""
    return _cut(sheet, [Strip(*box)] if box[2] - box[0] > 1.2 * height(box) else [])


def look_closer(sheet: Sheet, box: Box) -> list[Cutout]:
    """Ask the detector about a place. It sees the surroundings too: a logo may reach beyond."""
    pad = round(min(max(sheet.glyph, 0.6 * height(box)), 3 * sheet.glyph))
    around = [max(0, box[0] - pad), max(0, box[1] - pad), box[2] + pad, box[3] + pad]
    glyph = FINE_GLYPH if height(box) < 4 * sheet.glyph else QUICK_GLYPH
    return [cutout for cutout in _detected(sheet, around, glyph) if lies_in(cutout.box, box, 0.4)]


def _detected(sheet: Sheet, box: Box, glyph: float, careful: bool = False) -> list[Cutout]:
    strips = detect(cropped(sheet.pixels, box), glyph / sheet.glyph, careful)
    return _without_twins(sheet, [strip.moved(*box[:2]) for strip in strips])


def _without_twins(sheet: Sheet, strips: list[Strip]) -> list[Cutout]:
    kept: list[Cutout] = []
    for cutout in _cut(sheet, strips):
        # Among tight lines the detector marks some print twice, in pieces that overlap.
        twins = [other for other in kept if _share_print(cutout.box, other.box)]
        if twins:
            kept = [other for other in kept if other not in twins]
            longest = max([cutout, *twins], key=lambda one: one.strokes)
            left, _, right, _ = union(one.box for one in (cutout, *twins))
            top, pad = round(longest.top + longest.slope * left), longest.height // 3
            strip = Strip(max(0, left - pad), top, right + pad, top + longest.height, longest.slope)
            kept += _cut(sheet, [strip]) or [longest]
        else:
            kept.append(cutout)
    return kept


def _share_print(a: Box, b: Box) -> bool:
    low, tall = sorted((height(a), height(b)))
    return overlap_x(a, b) > 0.3 * low and overlap_y(a, b) > 0.8 * low and tall < 2.2 * low


def _cut(sheet: Sheet, strips: list[Strip]) -> list[Cutout]:
    how = cut if sheet.chances is None else cut_softly
    cutouts = (cutout for strip in strips for cutout in how(sheet.pixels, strip, sheet.glyph))
    return sorted(cutouts, key=lambda cutout: cutout.box[1])


def _area(strips: list[Strip]) -> int:
    return sum((strip.right - strip.left) * (strip.bottom - strip.top) for strip in strips)
