"""The default engine: find a page's lines, read them cheaply, and read the doubtful ones again."""

import re
from dataclasses import replace

from receiptx.reading.detection import detect
from receiptx.reading.frames import cropped
from receiptx.reading.options import ReadOptions
from receiptx.reading.recognition import Transcript, read_carefully, read_quickly
from receiptx.reading.spacing import words_of
from receiptx.reading.strips import Cutout, cut
from receiptx.reading.upright import Sheet
from receiptx.record import Box, Word

DOUBT = 0.9
NOISE = 0.6
"""A line read with less confidence than this is no text."""
HEAD_LINES = 6
SIGNATURE = re.compile(r"(?=(.*?[a-z][A-Z0-9]){4})(?=(.*?\d[a-zA-Z]){2})[\w+/=]{28,}|[0-9A-F]{36,}")


class PpOcr:
    def __init__(self, options: ReadOptions) -> None:
        self.options = options

    def segment(self, sheet: Sheet) -> list[Cutout]:
        return self._detect(sheet, sheet.content)

    def read(self, sheet: Sheet, cutouts: list[Cutout]) -> list[Word]:
        words = []
        signature = None
        for number, cutout in enumerate(cutouts):
            if self.options.careful:
                transcript = read_carefully(cutout)
            elif signature and _continues(signature, cutout):
                signature = cutout
                continue
            else:
                transcript = read_quickly(cutout)
                signature = cutout if SIGNATURE.fullmatch(transcript.text) else None
                if not signature and _is_doubtful(transcript, number < HEAD_LINES):
                    transcript = _surer(transcript, read_carefully(cutout))
            if transcript.confidence >= NOISE:
                words += words_of(cutout, transcript)
        return words

    def _detect(self, sheet: Sheet, box: Box) -> list[Cutout]:
        strips = detect(cropped(sheet.pixels, box), sheet.glyph, self.options.careful)
        moved = (strip.moved(box[0], box[1]) for strip in strips)
        return [cutout for strip in moved for cutout in cut(sheet.pixels, strip, sheet.glyph)]


def _continues(signature: Cutout, cutout: Cutout) -> bool:
    """Tell the next row of a signature: right below, as wide, and without a space."""
    above, below = signature.box, cutout.box
    aligned = max(abs(above[0] - below[0]), abs(above[2] - below[2])) < 0.4 * signature.height
    return (
        aligned
        and below[1] - above[3] < signature.height
        and cutout.widest_gap < 0.55 * signature.height
    )


def _is_doubtful(transcript: Transcript, heads_page: bool) -> bool:
    text = transcript.text
    if heads_page:
        return bool(text) and transcript.chances.min() < DOUBT
    return transcript.confidence >= NOISE and any(
        chance < DOUBT and any(c.isdigit() for c in text[max(0, k - 1) : k + 2])
        for k, chance in enumerate(transcript.chances.tolist())
    )


def _surer(first: Transcript, second: Transcript) -> Transcript:
    return max(second, first, key=lambda transcript: transcript.confidence)
