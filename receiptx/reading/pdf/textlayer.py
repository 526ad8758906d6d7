"""The words that a digital PDF shows, from its own text."""

import ctypes
import math
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from receiptx import limits
from receiptx.reading.pdf.opening import area_of
from receiptx.record import Word

UNSEEN = (raw.FPDF_TEXTRENDERMODE_INVISIBLE, raw.FPDF_TEXTRENDERMODE_CLIP)
LETTER_GAP, GUESSED_GAP = 0.25, 0.12
"""The gap in font sizes that parts words: by itself, and where PDFium sees a space."""
ASCENT, DESCENT = 0.75, 0.12
"""A word's box in font sizes from the baseline: about what OCR measures on the same print."""


@dataclass
class Run:
    """Characters without a gap, in points, on a page turned so that they run left to right."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    quarters: int
    """The quarter turns, clockwise, by which the text runs off the horizontal."""


@dataclass(frozen=True)
class TextLayer:
    words: list[Word]
    turn: int
    """Degrees counter-clockwise from the page as shown to the page upright."""
    broken: bool
    """Whether its fonts fail to say which characters they draw."""


def shown_text(page: pdfium.PdfPage, objects: list[pdfium.PdfObject]) -> list[pdfium.PdfObject]:
    """Return the text objects, but for those that are invisible or lie under a scan."""
    area = page.get_width() * page.get_height()
    shown: list[pdfium.PdfObject] = []
    for thing in objects:
        if thing.type == raw.FPDF_PAGEOBJ_TEXT:
            alpha = ctypes.c_uint(255)
            raw.FPDFPageObj_GetFillColor(thing, *(ctypes.c_uint() for _ in "rgb"), alpha)
            if alpha.value and raw.FPDFTextObj_GetTextRenderMode(thing) not in UNSEEN:
                shown.append(thing)
        elif thing.type == raw.FPDF_PAGEOBJ_IMAGE and area_of(thing) > 0.85 * area:
            shown.clear()
    return shown


def read_text_layer(page: pdfium.PdfPage, shown: list[pdfium.PdfObject], scale: float) -> TextLayer:
    """Return the words of these text objects that run the way most do, in pixels at `scale`."""
    runs = list(_runs(page.get_textpage(), {ctypes.addressof(t.raw.contents) for t in shown}))
    directions: Counter[int] = Counter()
    for run in runs:
        directions[run.quarters] += len(run.text)
    quarters = max(directions, key=directions.__getitem__, default=0)
    x0, y0, x1, y1 = page.get_bbox()
    left, bottom, right, top = _upright(raw.FS_RECTF(x0, y1, x1, y0), quarters)
    words = []
    for run in runs:
        if left <= run.left <= right and bottom <= run.baseline <= top and run.quarters == quarters:
            y = top - run.baseline
            box = run.left - left, y - ASCENT * run.size, run.right - left, y + DESCENT * run.size
            text = unicodedata.normalize("NFC", run.text)
            words.append(Word(text=text, box=[round(v * scale) for v in box], confidence=1.0))
    lost = sum(run.text.count("\ufffd") for run in runs)
    turn = (90 * quarters + page.get_rotation()) % 360
    return TextLayer(words, turn, broken=lost > 0.1 * directions.total())


def _runs(text: pdfium.PdfTextPage, shown: set[int]) -> Iterator[Run]:
    handle, count = text.raw, text.count_chars()
    limits.WORDS.check(max(len(text.get_text_range().split()), count / 50))
    box, matrix = raw.FS_RECTF(), raw.FS_MATRIX()
    x, y = ctypes.c_double(), ctypes.c_double()
    run, reach = None, LETTER_GAP
    for k in range(count):
        character = _character(handle, k)
        if character.isspace() and raw.FPDFText_IsGenerated(handle, k):
            reach = GUESSED_GAP  # PDFium's guess, and on some pages it guesses after every letter
            continue
        owner = raw.FPDFText_GetTextObject(handle, k)
        if character.isspace() or not owner or ctypes.addressof(owner.contents) not in shown:
            if run:
                yield run
            run = None
            continue
        raw.FPDFText_GetLooseCharBox(handle, k, box)
        gap, reach = reach, LETTER_GAP
        if run:
            left, bottom, right, top = _upright(box, run.quarters)
            if (
                run.left <= left < run.right + gap * run.size
                and bottom <= run.baseline + 0.3 * run.size <= top
            ):
                run.text += character
                run.right = max(run.right, right)
                continue
            yield run
        raw.FPDFText_GetMatrix(handle, k, matrix)
        raw.FPDFText_GetCharOrigin(handle, k, x, y)
        size = raw.FPDFText_GetFontSize(handle, k)
        quarters = round(math.atan2(-matrix.b * size, matrix.a * size) / (math.pi / 2)) % 4
        size = abs(size) * math.hypot(matrix.c, matrix.d)
        baseline = _turn(x.value, y.value, quarters)[1]
        run = Run(character, *_upright(box, quarters)[::2], baseline, size, quarters)
    if run:
        yield run


def _character(handle: object, k: int) -> str:
    code = raw.FPDFText_GetUnicode(handle, k)
    if 32 <= code < 127:
        return chr(code)
    if code in (2, 0xAD, 0xFFFE):  # PDFium marks a hyphen at the end of a line with 2
        return "-"
    character = chr(min(code, 0x10FFFF))
    known = character.isprintable() or character.isspace()
    return character if known else "\ufffd"


def _upright(box: raw.FS_RECTF, quarters: int) -> tuple[float, float, float, float]:
    """Return a box's left, bottom, right and top after turning."""
    x0, y0 = _turn(box.left, box.bottom, quarters)
    x1, y1 = _turn(box.right, box.top, quarters)
    return min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)


def _turn(x: float, y: float, quarters: int) -> tuple[float, float]:
    """Turn a point counter-clockwise about the origin."""
    return ((x, y), (-y, x), (-x, -y), (y, -x))[quarters]
