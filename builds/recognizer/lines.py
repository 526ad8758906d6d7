"""Lines to learn from: those of real scans, labelled by PP-OCR, and printed ones."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from fixtures.generator.dice import Dice
from receiptx.reading.document import Reader
from receiptx.reading.ocr.ppocr import PpOcr
from receiptx.reading.ocr.recognition import QUICK, SECOND, recognize, shown
from receiptx.reading.ocr.recutting import recut
from receiptx.reading.ocr.runs import Run
from receiptx.reading.ocr.spacing import words_of
from receiptx.reading.ocr.upright import Sheet
from receiptx.reading.options import ReadOptions
from receiptx.reading.picture.arrays import Grey
from receiptx.reading.picture.soft_strips import cut_softly
from receiptx.reading.picture.strips import PAPER, Cutout, Lines, Strip
from receiptx.record import Word

LEGIBLE = 0.75
"""A line that the teacher is less sure of is taught as no text, and so is left to the teacher."""


class Line(NamedTuple):
    pixels: Grey
    text: str


def line_of(cutout: Cutout, text: str) -> Line:
    return Line(shown(cutout, QUICK).copy(), text)


def photographed(pixels: Grey, ink: int, text: str, dice: Dice) -> Iterator[Line]:
    """Yield a line whose ink is `ink` rows tall as a poor camera would have given it."""
    page = np.pad(pixels, ink, constant_values=PAPER)
    zoom = dice.uniform(8, 20) / ink
    small = cv2.resize(page, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    small = cv2.GaussianBlur(small, (0, 0), dice.uniform(0.015, 0.07) * zoom * ink)
    grain = np.random.default_rng(dice.getrandbits(32)).normal(0, dice.uniform(0, 3), small.shape)
    small = (small * dice.uniform(0.4, 0.9) + dice.uniform(0, 25) + grain).clip(0, 255)
    quality = cv2.IMWRITE_JPEG_QUALITY, dice.randint(45, 95)
    small = cv2.imdecode(cv2.imencode(".jpg", small.astype(np.uint8), quality)[1], 0)
    glyph = dice.uniform(20, 28)
    page = cv2.resize(small, None, fx=glyph / zoom / ink, fy=glyph / zoom / ink)
    pad, middle = round(glyph / 2), len(page) / 2
    strip = Strip(
        pad, round(middle - 0.7 * glyph), page.shape[1] - pad, round(middle + 0.7 * glyph)
    )
    yield from (line_of(cutout, text) for cutout in cut_softly(page, strip, glyph)[:1])


class _Teacher(PpOcr):
    """Keeps the page's lines with their best reading, in place of giving words."""

    def __init__(self, dice: Dice) -> None:
        super().__init__(ReadOptions())
        self.dice, self.lines = dice, list[Line]()

    def read(self, sheet: Sheet, lines: Lines) -> list[Word]:
        runs = [Run(cutout, recognize(cutout, SECOND)) for cutout in lines.cutouts]
        mended = recut(sheet, runs, lines.blocks) if sheet.chances is None else []
        known = {run.cutout: run.transcript for run in runs}
        for cutout in dict.fromkeys(run.cutout for run in (*runs, *mended)):
            transcript = known.get(cutout) or recognize(cutout, SECOND)
            text = " ".join(word["text"] for word in words_of(cutout, transcript))
            self.lines.append(line_of(cutout, text * (transcript.confidence > LEGIBLE)))
            if transcript.confidence > 0.95 and not cutout.soft:
                self.lines += photographed(cutout.pixels, cutout.height, text, self.dice)
        return []


def scanned_lines(path: Path) -> list[Line]:
    reader = Reader(ReadOptions())
    reader.scanner.ppocr = teacher = _Teacher(Dice(path.name))
    reader.read(path.read_bytes())
    return teacher.lines
