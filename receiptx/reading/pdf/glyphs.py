"""The characters of a PDF page's own text, each with its place."""

import ctypes
import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from receiptx import limits
from receiptx.reading.pdf.calls import Handle, each, handle_of, outputs
from receiptx.reading.pdf.objects import Bounds

SLANTED = -1
_MOST_SLANT = math.radians(2)


@dataclass(slots=True)
class Glyph:
    """`left`, `right` and `baseline` are on a page turned so that it runs left to right."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    quarters: int
    """The quarter turns, clockwise, by which it runs off the horizontal, or SLANTED."""
    ink: Bounds
    """What it paints, on the page as it is stored."""
    owner: int
    """Its text object's place in the order of painting."""
    space: bool
    """Whether a space character precedes it."""
    guess: bool
    """Whether PDFium guesses at a space before it, as on some pages it does for every letter."""


def drop_restated_figures(texts: list[Handle]) -> None:
    """Remove each ActualText that holds a figure, which PDFium would give in place of the print.

    Others stay: browsers name a ligature, or a single digit's variant, only that way.
    """
    buffer, size = (raw.FPDF_WCHAR * 4096)(), ctypes.c_ulong()
    for handle, count in zip(texts, each("FPDFPageObj_CountMarks", texts), strict=True):
        for index in range(count):
            thing = ctypes.cast(handle, raw.FPDF_PAGEOBJECT)
            mark = raw.FPDFPageObj_GetMark(thing, index)
            if (
                raw.FPDFPageObjMark_GetParamStringValue(
                    mark, b"ActualText", buffer, ctypes.sizeof(buffer), size
                )
                and sum(chr(unit).isdigit() for unit in buffer[: size.value // 2]) > 1
            ):
                raw.FPDFPageObjMark_RemoveParam(thing, mark, b"ActualText")


def glyphs_of(text: pdfium.PdfTextPage, owners: dict[Handle, int]) -> Iterator[Glyph]:
    """Yield the characters of the text objects that `owners` numbers."""
    page, places = handle_of(text.raw), range(text.count_chars())
    limits.WORDS.check(max(len(text.get_text_range().split()), len(places) / 50))
    space = guess = False
    previous, size, quarters = None, 0.0, 0
    for character, generated, owner, font_size, (a, b, c, d, _, _), box, ink, origin in zip(
        map(_character, each("FPDFText_GetUnicode", page, places)),
        each("FPDFText_IsGenerated", page, places),
        map(owners.get, each("FPDFText_GetTextObject", page, places)),
        each("FPDFText_GetFontSize", page, places),
        outputs("FPDFText_GetMatrix", page, places).tolist(),
        outputs("FPDFText_GetLooseCharBox", page, places)[:, [0, 3, 2, 1]].tolist(),
        outputs("FPDFText_GetCharBox", page, places)[:, [0, 2, 1, 3]].tolist(),
        outputs("FPDFText_GetCharOrigin", page, places).tolist(),
        strict=True,
    ):
        if character.isspace():
            guess, space = guess or bool(generated), space or not generated
            continue
        if owner is None or not character:
            continue
        if owner != previous:
            quarters = _quarters(math.atan2(-b * font_size, a * font_size))
            previous, size = owner, abs(font_size) * math.hypot(c, d)
            tall = box[2] - box[0] if quarters in (1, 3) else box[3] - box[1]
            if tall > 5 * size:  # A Type 3 font may have any unit.
                size = tall
        if quarters > 0:
            box, origin = upright(box, quarters), _turn(origin[0], origin[1], quarters)
        yield Glyph(character, box[0], box[2], origin[1], size, quarters, ink, owner, space, guess)
        space = guess = False


@lru_cache
def _quarters(angle: float) -> int:
    quarters = round(angle / (math.pi / 2))
    return quarters % 4 if abs(angle - quarters * math.pi / 2) < _MOST_SLANT else SLANTED


@lru_cache(maxsize=1024)
def _character(code: int) -> str:
    if code in (2, 0xAD, 0xFFFE):  # PDFium marks a hyphen at the end of a line with 2
        return "-"
    if 0x200B <= code <= 0x200F or code in (0x2060, 0xFEFF):  # without width or shape
        return ""
    character = chr(min(code, 0x10FFFF))
    known = character.isprintable() or character.isspace()
    return character if known else "\ufffd"


def upright(bounds: Bounds, quarters: int) -> Bounds:
    x0, y0 = _turn(bounds[0], bounds[1], quarters)
    x1, y1 = _turn(bounds[2], bounds[3], quarters)
    return min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)


def _turn(x: float, y: float, quarters: int) -> tuple[float, float]:
    """Turn a point counter-clockwise about the origin."""
    return ((x, y), (-y, x), (-x, -y), (y, -x))[quarters]
