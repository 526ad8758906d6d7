"""Read a digital PDF's page: its own text, checked against its pixels, and its logos by OCR."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import jellyfish
import numpy as np
import pypdfium2 as pdfium

from receiptx.reading.ocr.letterheads import moved, picture_words, printed_margins, turned_words
from receiptx.reading.ocr.recognition import QUICK, SMALL, Effort, recognize
from receiptx.reading.pdf.objects import PageObject
from receiptx.reading.pdf.opening import usual_scale
from receiptx.reading.pdf.textlayer import read_text_layer
from receiptx.reading.picture.arrays import Grey
from receiptx.reading.picture.codes import erased, find_codes
from receiptx.reading.picture.frames import cropped
from receiptx.reading.picture.strips import Cutout, Strip, cut, row_sums
from receiptx.reading.picture.survey import blobs, edges_of
from receiptx.record import Box, Page, Word
from receiptx.record.geometry import height, level_box, lies_in

PROOF = 0.4
"""The size, as a share of the page's, of the proof on which text is checked and pictures found."""
SMALL_PRINT = 20
"""The height in pixels of the letters along a margin."""
SUREST_OCR = 0.999
"""Only the PDF's own text has a confidence of 1."""
RULE = 81
"""The least length of a ruled line, on the proof."""
CODE_SIDE = 110
"""A centimetre, the least that a QR code measures."""


@dataclass(frozen=True)
class DigitalPage:
    source: pdfium.PdfPage
    page: Page
    covered: list[Box]

    def draw(self, box: Box, zoom: float) -> Grey:
        """Draw a part of the upright page."""
        scale, page = self.page["scale"], self.page
        margins = box[0], page["height"] - box[3], page["width"] - box[2], box[1]
        bitmap = self.source.render(
            scale=scale * zoom,
            rotation=round(-page["turn"]) % 360,
            crop=[max(margin, 0) / scale for margin in margins],
            grayscale=True,
        )
        return np.array(bitmap.to_numpy()).squeeze()


def digital_page(source: pdfium.PdfPage, objects: list[PageObject]) -> DigitalPage:
    """Return a page with the words of its own text that are shown, of which a scan has none."""
    scale = usual_scale(source)
    layer = read_text_layer(source, objects, scale)
    size = [math.ceil(side * scale) for side in source.get_size()]
    wide, tall = size[::-1] if layer.turn % 180 else size
    page = Page(width=wide, height=tall, words=layer.words, origin="pdf")
    page["scale"], page["turn"] = scale, layer.turn
    return DigitalPage(source, page, layer.covered)


def complete(digital: DigitalPage, first: bool) -> list[str] | None:
    """Add the words of the page's pictures to it, and return its QR codes.

    Return None where the text is not what the page shows, or is only a stamp on a scan.
    """
    words = digital.page["words"]
    proof = digital.draw([0, 0, digital.page["width"], digital.page["height"]], PROOF)
    edges = edges_of(proof)
    drawn = cv2.countNonZero(edges)
    for word in words:
        pad = 1 + height(level_box(word)) // 8
        x0, y0, x1, y1 = (round(v * PROOF) for v in word["box"])
        edges[max(0, y0 - pad) : y1 + pad, max(0, x0 - pad) : x1 + pad] = 0
    graphics = _without_rules(edges)
    share = cv2.countNonZero(graphics) / max(drawn, 1)
    level = [word for word in words if "turn" not in word]
    if (share > 0.7 and len(words) < 50) or not _agrees(proof, level):
        return None
    for box in printed_margins(proof, [word["box"] for word in words], PROOF) if first else ():
        _add(words, turned_words(digital.draw(box, 1), SMALL_PRINT), box)
    codes = []
    for box in _regions(graphics):
        patch = any(lies_in(covered, box, 0.3) for covered in digital.covered)
        if share <= 0.5 and not patch and sum(lies_in(word["box"], box, 0.9) for word in words) > 3:
            continue  # a pattern behind the text
        wide, tall = box[2] - box[0], box[3] - box[1]
        square = wide < 1.5 * tall and min(wide, tall) > CODE_SIDE
        letterhead = first and _is_in_letterhead(box, digital.page)
        if not (letterhead or patch or share > 0.5 or min(wide, tall) > CODE_SIDE):
            continue
        pixels = digital.draw(box, 1)
        found = find_codes(pixels, retries=0) if min(wide, tall) > CODE_SIDE else []
        codes += [code.text for code in found]
        busy = cropped(graphics, [round(v * PROOF) for v in box]).mean() > 0.45
        if share > 0.5 or ((letterhead or patch) and not (square and (found or busy))):
            glyph = min(max(len(pixels) / 6, 16), 28)
            _add(words, list(picture_words(erased(pixels, found), glyph)), box)
    return codes


def _is_in_letterhead(box: Box, page: Page) -> bool:
    """Tell a place at the head, at the foot, or in a column at the right."""
    left, top, right, bottom = (side / page["height"] for side in box)
    is_footer = top > 0.85 or (bottom > 0.87 and bottom - top < 0.1)
    is_aside = box[0] > 0.7 * page["width"] and right - left > (bottom - top) / 3
    return top < 0.25 or is_footer or is_aside


def _agrees(proof: Grey, words: list[Word]) -> bool:
    """Read a few words from the pixels, since a broken font can map to any characters."""
    plain = [w for w in words if 4 <= len(w["text"]) <= 14 and w["text"].isascii()]
    sample = sorted(plain, key=lambda word: -min(height(word["box"]), 32))[: len(plain) // 2 + 1]
    disagreeing = 0
    for word in sample[:: len(sample) // 5 + 1]:
        x0, y0, x1, y1 = (max(0, round(v * PROOF)) for v in word["box"])
        cutouts = cut(proof, Strip(max(0, x0 - 2), y0, x1 + 2, y1 + 1), y1 - y0)
        agrees = any(_reads_as(word["text"], cutouts, effort) for effort in (SMALL, QUICK))
        disagreeing += -1 if agrees else 1
        if disagreeing <= -2:
            break
    return disagreeing <= 0


def _reads_as(text: str, cutouts: list[Cutout], effort: Effort) -> bool:
    seen = "".join(recognize(cutout, effort).text for cutout in cutouts)
    return jellyfish.levenshtein_distance(seen.lower(), text.lower()) <= len(text) / 2


def _without_rules(edges: Grey) -> Grey:
    down = cv2.transpose(_level_rules(cv2.transpose(edges)))
    return cv2.subtract(edges, cv2.max(_level_rules(edges), down))


def _level_rules(edges: Grey) -> Grey:
    rules, rows = np.zeros_like(edges), row_sums(edges) > RULE // 2
    if rows.any():  # Few rows can hold one, and the search is slow.
        rules[rows] = cv2.morphologyEx(edges[rows], cv2.MORPH_OPEN, np.ones((1, RULE), np.uint8))
    return rules


def _regions(graphics: Grey) -> Iterator[Box]:
    """Yield the boxes of what is drawn but is no text, leaving out bullets and bits of frames."""
    joined = cv2.dilate(graphics, np.ones((9, 25), np.uint8))[::4, ::4]
    for x, y, wide, tall in (blobs(joined) * 4).tolist():
        part = cropped(graphics, [x, y, x + wide, y + tall])
        inked = np.count_nonzero(part.sum(axis=1) > 8), np.count_nonzero(part.sum(axis=0) > 4)
        if inked[0] >= 7 and inked[1] >= 20:
            yield [round(v / PROOF) for v in (x, y, x + wide, y + tall)]


def _add(words: list[Word], seen: list[Word], box: Box) -> None:
    """Add the words that OCR saw in a part of the page, where the page has none of its own."""
    words += [
        {**word, "confidence": min(word["confidence"], SUREST_OCR)}
        for word in moved(seen, *box[:2])
        if not _overlaps(word, words)
    ]


def _overlaps(word: Word, others: list[Word]) -> bool:
    return any(lies_in(word["box"], other["box"], 0.3) for other in others)
