"""Read the print of a photo that the detector passed over: mostly tight columns of prices."""

from collections.abc import Iterator

import cv2
import numpy as np

from receiptx.reading.ocr.runs import Run, read_quickly
from receiptx.reading.ocr.segmenting import slices_of
from receiptx.reading.ocr.upright import Sheet
from receiptx.reading.picture.frames import scaled
from receiptx.reading.picture.soft_strips import cut_softly
from receiptx.reading.picture.strips import Strip
from receiptx.reading.picture.survey import blobs
from receiptx.record import Box
from receiptx.record.geometry import union

GLYPH = 12
"""The height of a letter in the copy that is searched. Lengths here are at that scale."""
SURE = 0.85
MOST_PLACES = 20


def with_leftovers(sheet: Sheet, runs: list[Run]) -> list[Run]:
    """Return the runs from top to bottom, with those found between them and without the miscut."""
    sound = [run for run in runs if not _spans_rows(run, sheet.glyph)]
    legible = [run for run in sound if run.transcript.confidence > SURE]
    if len(legible) < 3:
        return runs
    found: list[Run] = []
    for box in _places(sheet, [run.cutout.box for run in sound], legible):
        strips = slices_of(sheet, box) if box[3] - box[1] > 1.7 * sheet.glyph else [Strip(*box)]
        found += _legible(sheet, strips)
    # What spans rows may be large type, which no slice of it reads better.
    tall = [run for run in runs if run not in sound]
    for run in tall:
        inside = [one for one in found if _is_within(one.cutout.box, run.cutout.box)]
        if sum(one.worth for one in inside) <= 1.5 * run.worth:
            found = [*(one for one in found if one not in inside), run]
    return sorted(sound + found, key=lambda run: run.cutout.box[1])


def _spans_rows(run: Run, glyph: float) -> bool:
    return run.cutout.height > 1.7 * glyph and run.transcript.confidence < 0.95


def _is_within(inner: Box, outer: Box) -> bool:
    x, y = (inner[0] + inner[2]) / 2, (inner[1] + inner[3]) / 2
    return outer[0] <= x <= outer[2] and outer[1] <= y <= outer[3]


def _legible(sheet: Sheet, strips: list[Strip]) -> Iterator[Run]:
    """Read slices until two in a row are no text, as those of a barcode or an emblem are."""
    misses = 0
    for strip in strips:
        pad = (strip.bottom - strip.top) // 8
        padded = Strip(strip.left, strip.top - pad, strip.right, strip.bottom + pad)
        runs = [
            run
            for run in read_quickly(cut_softly(sheet.pixels, padded, sheet.glyph))
            if run.transcript.confidence > SURE and sum(map(str.isalnum, run.transcript.text)) > 1
        ]
        yield from runs
        misses = 0 if runs else misses + 1
        if misses > 1:
            return


def _places(sheet: Sheet, read: list[Box], legible: list[Run]) -> list[Box]:
    """Return the boxes of the ink that lies among the legible lines and was not read."""
    scale = GLYPH / sheet.glyph
    small = scaled(sheet.pixels, scale)
    darkness = cv2.morphologyEx(small, cv2.MORPH_BLACKHAT, np.ones((7, 7), np.uint8))
    ink = (darkness > 0.3 * np.median([run.cutout.contrast for run in legible])).view(np.uint8)
    for box in read:
        left, top, right, bottom = (round(side * scale) for side in box)
        ink[max(0, top - 1) : bottom + 1, max(0, left - 3) : right + 3] = 0
    joined = cv2.morphologyEx(ink, cv2.MORPH_CLOSE, np.ones((3, 2 * GLYPH - 3), np.uint8))
    solid = cv2.morphologyEx(joined, cv2.MORPH_OPEN, np.ones((GLYPH // 2 + 1, GLYPH + 1), np.uint8))
    # A thin first or last digit is not solid, and an amount without it would be wrong.
    solid = cv2.bitwise_and(cv2.dilate(solid, np.ones((1, 4 * GLYPH + 1), np.uint8)), joined)
    left, top, right, bottom = union(run.cutout.box for run in legible)
    among = [left, top, right + round(5 * sheet.glyph), bottom]
    places = [
        [max(0, round(side / scale)) for side in (x - 5, y - 1, x + width + 5, y + height + 1)]
        for x, y, width, height in blobs(solid).tolist()
    ]
    return [box for box in places if _is_within(box, among)][:MOST_PLACES]
