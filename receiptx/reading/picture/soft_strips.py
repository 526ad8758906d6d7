"""Cut strips out of a photo, whose letters may be blurred into each other, shaded or dim.

A scan's strips are freed of rules and ornaments by their shapes. Here that would take words.
"""

from dataclasses import replace

import cv2
import numpy as np

from receiptx.reading.picture import strips
from receiptx.reading.picture.arrays import Grey
from receiptx.reading.picture.strips import Cutout, Strip

INK = 0.35
"""The share of the darkness of a strip's strong strokes from which a pixel is ink."""
FAINTEST = 3
DIM = 10
"""Grey levels below which print on a dark bar cannot be told from the camera's noise."""


def cut_softly(page: Grey, strip: Strip, glyph: float) -> list[Cutout]:
    """Cut a strip out of its page, as several where the detector took a column for a line."""
    spare = _spare(strip)
    pixels = strips.levelled(page, strip, spare)
    if pixels.shape[1] < 4 or strip.bottom - strip.top < 6:
        return []
    if not _is_light_print(pixels[spare:-spare]):
        return _cutouts(pixels, strip, glyph)
    return [replace(cutout, light=True) for cutout in _cutouts(~pixels, strip, glyph)]


def rest_of_bar(page: Grey, label: Cutout, glyph: float) -> list[Cutout]:
    """Cut out dark print on the dark bar to the right of a light label. The detector misses it."""
    size, left = label.height, label.box[2] + label.height // 4
    top = round(label.top + label.slope * left)
    rest = Strip(left, top, min(left + 12 * size, page.shape[1]), top + size, label.slope)
    if rest.right - left < 2 * size:
        return []
    ground = np.median(strips.levelled(page, rest, 0), axis=0)
    is_paper = ground > np.median(ground[:size]) + 0.4 * label.contrast
    rest = replace(rest, right=left + int(is_paper.argmax()) - size // 4)
    if rest.right - left < 1.5 * size:
        return []
    smooth = cv2.GaussianBlur(strips.levelled(page, rest, _spare(rest)), (0, 0), glyph / 30)
    return [cutout for cutout in _cutouts(smooth, rest, glyph) if cutout.contrast > DIM]


def _spare(strip: Strip) -> int:
    return (strip.bottom - strip.top) // 3 + 1


def _is_light_print(pixels: Grey) -> bool:
    """Print covers less than its ground does, so it makes the longer tail of the grey levels."""
    values = pixels.astype(np.float32)
    values -= cv2.blur(values.mean(axis=0, keepdims=True), (len(values) | 1, 1))
    squares = values * values
    return bool((squares * values).mean() > 0.25 * squares.mean() ** 1.5)


def _cutouts(pixels: Grey, strip: Strip, glyph: float) -> list[Cutout]:
    height, spare = strip.bottom - strip.top, _spare(strip)
    around = np.ones((round(min(0.6 * height, 2 * glyph)) | 1,) * 2, np.uint8)
    paper = cv2.morphologyEx(cv2.blur(pixels, (3, 3)), cv2.MORPH_CLOSE, around)
    ink = 1 - (pixels + np.float32(1)) / (paper + np.float32(1))
    middle = np.sort(ink[spare + height // 4 : -spare - height // 4 : 2, ::2], axis=None)
    strong = float(middle[int(0.94 * len(middle))])
    if (contrast := strong * cv2.mean(paper)[0]) < FAINTEST:
        return []
    ink /= strong
    mask = (ink > INK).view(np.uint8)
    sharp = cv2.addWeighted(ink, 1.5, cv2.GaussianBlur(ink, (0, 0), glyph / 12), -0.5, 0)
    pixels = (strips.PAPER - 1.1 * strips.CONTRAST * sharp).clip(0, 255).astype(np.uint8)
    # An upright rule, or the end of a bar, would join the letters to what is above and below.
    rules = mask[spare:-spare].mean(axis=0) > 0.85
    if rules.mean() < 0.2:
        mask[:, cv2.dilate(rules.view(np.uint8), np.ones((5, 1), np.uint8)).ravel() > 0] = 0
    profile = strips.row_sums(mask)
    stacked = strips.stacked_lines(profile, spare, glyph) if height > 2.5 * glyph else []
    origin = replace(strip, top=strip.top - spare)
    return [
        replace(strips.cutout_of(pixels, mask, top, bottom, origin, contrast), soft=True)
        for top, bottom in stacked or [strips.ink_rows(profile, spare)]
        if bottom - top >= 5
    ]
