"""The words that a digital PDF shows, from its own text and that of its annotations."""

import unicodedata
from collections import Counter
from dataclasses import dataclass, field

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from receiptx.reading.pdf.annotations import flatten, may_hold_text
from receiptx.reading.pdf.calls import each, outputs
from receiptx.reading.pdf.glyphs import SLANTED, Glyph, upright
from receiptx.reading.pdf.objects import PICTURE, TEXT, PageObject, objects_of
from receiptx.reading.pdf.opening import copy_of
from receiptx.reading.pdf.runs import runs_of
from receiptx.reading.pdf.visibility import Sight, TangledTextError, look_at
from receiptx.record import Box, Word
from receiptx.record.geometry import DOWN, UP

FILLED = raw.FPDF_TEXTRENDERMODE_FILL
UNSEEN = (raw.FPDF_TEXTRENDERMODE_INVISIBLE, raw.FPDF_TEXTRENDERMODE_CLIP)
ASCENT, DESCENT = 0.75, 0.12
"""A word's box in font sizes from the baseline: about what OCR measures on the same print."""
GLANCE = 0.3
"""The size, as a share of the page's, of the proofs that tell what is shown."""
SMALLEST = 5
"""The font size in pixels, about one point, below which text is a speck."""


@dataclass(frozen=True)
class TextLayer:
    words: list[Word] = field(default_factory=list)
    """Empty where the text cannot be relied on, so that the pixels must be read."""
    turn: int = 0
    """Degrees counter-clockwise from the page as shown to the page upright."""
    covered: list[Box] = field(default_factory=list)
    """Where words are covered, perhaps by a picture of others."""


def read_text_layer(page: pdfium.PdfPage, objects: list[PageObject], scale: float) -> TextLayer:
    """Return the shown words in pixels at `scale`, on the page turned so that most are level."""
    try:
        sight = _sight_of(page, objects, scale * GLANCE)
    except TangledTextError:
        return TextLayer()
    directions = Counter(glyph.quarters for glyph in sight.seen)
    quarters = max(directions, key=directions.__getitem__, default=SLANTED)
    lost = sum(glyph.text == "\ufffd" for glyph in sight.seen)
    if quarters == SLANTED or lost > 0.1 * directions.total():
        return TextLayer()
    rotation = page.get_rotation()
    turn = (90 * quarters + rotation) % 360
    if turn == 180:  # PDFium orders the pieces of a line as they are shown, so here backwards.
        page.set_rotation((rotation + 180) % 360)
        sight = _sight_of(page, objects, scale * GLANCE)
        page.set_rotation(rotation)
    words = _words(sight.seen, page, scale, quarters)
    for own in (UP, DOWN):
        words += _words(sight.seen, page, scale, quarters, own)
    covered = _words(sight.covered, page, scale, quarters)
    return TextLayer(words, turn, [word["box"] for word in covered])


def _words(
    glyphs: list[Glyph], page: pdfium.PdfPage, scale: float, quarters: int, turn: int = 0
) -> list[Word]:
    """Return the words that have this `turn` on the page, which `quarters` set upright."""
    own = (quarters - turn // 90) % 4
    left, _, _, top = upright(page.get_bbox(), quarters)
    words = []
    for run in runs_of([g for g in glyphs if g.quarters == own and g.size * scale > SMALLEST]):
        low, high = run.baseline - DESCENT * run.size, run.baseline + ASCENT * run.size
        x0, y0, x1, y1 = upright((run.left, low, run.right, high), turn // 90)
        box = [round(v * scale) for v in (x0 - left, top - y1, x1 - left, top - y0)]
        word = Word(text=unicodedata.normalize("NFC", run.text), box=box, confidence=1.0)
        words.append({**word, "turn": turn} if turn else word)
    return words


def _sight_of(page: pdfium.PdfPage, objects: list[PageObject], scale: float) -> Sight:
    texts = _painted_text(page, objects)
    if not texts:
        return Sight()
    sight = look_at(page, objects, texts, scale)
    if may_hold_text(page):
        # PDFium places characters only in a page's content, and flattening spoils the page.
        with copy_of(page) as copy:
            flat = flatten(copy, page, scale)
            objects = objects_of(flat)
            if texts := _painted_text(flat, objects):
                sight.seen += look_at(flat, objects, texts, scale).seen
    return sight


def _painted_text(page: pdfium.PdfPage, objects: list[PageObject]) -> list[PageObject]:
    """Return the text objects, without a scanner's own OCR, which needs no closer look."""
    area, handles = page.get_width() * page.get_height(), [one.handle for one in objects]
    modes = each("FPDFTextObj_GetTextRenderMode", handles)
    alphas = outputs("FPDFPageObj_GetFillColor", handles, unset=255)[:, 3].tolist()
    painted: list[PageObject] = []
    for one, mode, alpha in zip(objects, modes, alphas, strict=True):
        if one.kind == PICTURE and one.area > 0.85 * area:
            painted.clear()
        elif one.kind == TEXT and mode not in UNSEEN and (alpha or mode != FILLED):
            painted.append(one)
    return painted
