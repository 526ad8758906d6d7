"""Read what a letterhead prints apart from a page's rows: a logo, or lines along a margin."""

from collections.abc import Iterator

import cv2
import numpy as np

from receiptx.reading.ocr.detection import detect
from receiptx.reading.ocr.recognition import QUICK, SECOND, SMALL, Transcript, recognize
from receiptx.reading.ocr.spacing import words_of
from receiptx.reading.picture.arrays import Grey
from receiptx.reading.picture.frames import cropped
from receiptx.reading.picture.strips import Cutout, cut
from receiptx.record import Box, Word
from receiptx.record.geometry import DOWN, UP, height, union

LEGIBLE, SURE = 0.8, 0.95
FEWEST_STROKES = 25
"""How many strokes a line of text has, at the least."""
INK = 50
"""Grey levels between the paper and such a stroke."""


def picture_words(pixels: Grey, glyph: float) -> Iterator[Word]:
    """Yield the legible words of a small picture, whose letters are about `glyph` pixels tall."""
    for strip in detect(pixels, 9 / glyph):
        for cutout in cut(pixels, strip, glyph):
            transcript = _read(cutout)
            if transcript.confidence >= LEGIBLE:
                yield from words_of(cutout, transcript)


def _read(cutout: Cutout) -> Transcript:
    """A short line may be a logo, whose type the small recogniser has not seen."""
    if cutout.strokes > FEWEST_STROKES:
        transcript = recognize(cutout, SMALL)
        if len(transcript.text) > cutout.strokes / 4 and transcript.chances.min() > LEGIBLE:
            return transcript
    transcript = recognize(cutout, QUICK)
    return recognize(cutout, SECOND) if 0.6 < transcript.confidence < SURE else transcript


def printed_margins(page: Grey, sound: list[Box], scale: float = 1) -> Iterator[Box]:
    """Yield the places left and right of the level words where lines seem to run up or down.

    The page is drawn at `scale` times the size at which their boxes, `sound`, are measured.
    """
    if not sound:
        return
    left, _, right, _ = (round(side * scale) for side in union(sound))
    pad = round(scale * float(np.median([height(box) for box in sound])))
    for start, end in (0, left), (right, page.shape[1]):
        if end - start < pad:
            continue
        band = page[:, start:end]
        ink = (band < np.median(band[::16, ::4]) - INK).view(np.uint8)
        strokes = cv2.reduce(cv2.subtract(ink[1:], ink[:-1]), 0, cv2.REDUCE_SUM, dtype=cv2.CV_32S)
        if len(columns := start + np.flatnonzero(strokes >= FEWEST_STROKES)):
            box = max(start, columns[0] - pad), 0, min(end, columns[-1] + pad), len(page)
            yield [round(side / scale) for side in box]


def turned_words(pixels: Grey, glyph: float) -> list[Word]:
    """Return the words that run up a margin or down it, whichever way reads better."""
    ink = cv2.boundingRect((pixels < np.median(pixels[::8]) - INK).view(np.uint8))
    top, bottom = max(0, ink[1] - round(glyph)), ink[1] + ink[3] + round(glyph)
    part = cropped(pixels, [0, top, pixels.shape[1], bottom])
    best: list[Word] = []
    for turn, rotation in (UP, cv2.ROTATE_90_CLOCKWISE), (DOWN, cv2.ROTATE_90_COUNTERCLOCKWISE):
        words = list(picture_words(cv2.rotate(part, rotation), glyph))
        if _sure_characters(words) > max(_sure_characters(best), 10):
            tall, wide = part.shape
            for word in words:
                x0, y0, x1, y1 = word["box"]
                up, down = [y0, tall - x1, y1, tall - x0], [wide - y1, x0, wide - y0, x1]
                word["box"], word["turn"] = up if turn == UP else down, turn
            best = moved(words, 0, top)
    return best


def _sure_characters(words: list[Word]) -> int:
    return sum(len(w["text"]) for w in words if len(w["text"]) > 2 and w["confidence"] > LEGIBLE)


def moved(words: list[Word], x: int, y: int) -> list[Word]:
    return [
        {**word, "box": [side + (x, y)[k % 2] for k, side in enumerate(word["box"])]}
        for word in words
    ]
