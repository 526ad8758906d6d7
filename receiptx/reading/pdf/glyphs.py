"""The characters of a PDF page's own text, each with its place."""

import ctypes
import math
from collections.abc import Iterator
from dataclasses import dataclass

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from receiptx import limits

Bounds = tuple[float, float, float, float]
"""Left, bottom, right and top, in the page's units."""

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


def address_of(thing: pdfium.PdfObject) -> int:
    return ctypes.addressof(thing.raw.contents)


def drop_restated_figures(thing: pdfium.PdfObject) -> None:
    """Remove an ActualText that holds a figure, which PDFium would give in place of the print.

    Others stay: browsers name a ligature, or a single digit's variant, only that way.
    """
    buffer, size = (raw.FPDF_WCHAR * 4096)(), ctypes.c_ulong()
    for index in range(raw.FPDFPageObj_CountMarks(thing.raw)):
        mark = raw.FPDFPageObj_GetMark(thing.raw, index)
        if (
            raw.FPDFPageObjMark_GetParamStringValue(
                mark, b"ActualText", buffer, ctypes.sizeof(buffer), size
            )
            and sum(chr(unit).isdigit() for unit in buffer[: size.value // 2]) > 1
        ):
            raw.FPDFPageObjMark_RemoveParam(thing.raw, mark, b"ActualText")


def glyphs_of(text: pdfium.PdfTextPage, owners: dict[int, int]) -> Iterator[Glyph]:
    """Yield the characters of the text objects that `owners` numbers by their addresses."""
    handle, count = text.raw, text.count_chars()
    limits.WORDS.check(max(len(text.get_text_range().split()), count / 50))
    box, matrix = raw.FS_RECTF(), raw.FS_MATRIX()
    x, y, left, right, bottom, top = (ctypes.c_double() for _ in range(6))
    space = guess = False
    previous, size, quarters = None, 0.0, 0
    for k in range(count):
        character = _character(handle, k)
        if character.isspace():
            generated = bool(raw.FPDFText_IsGenerated(handle, k))
            guess, space = guess or generated, space or not generated
            continue
        thing = raw.FPDFText_GetTextObject(handle, k)
        owner = owners.get(ctypes.addressof(thing.contents)) if thing else None
        if owner is None or not character:
            continue
        raw.FPDFText_GetLooseCharBox(handle, k, box)
        if owner != previous:
            raw.FPDFText_GetMatrix(handle, k, matrix)
            size = raw.FPDFText_GetFontSize(handle, k)
            quarters = _quarters(math.atan2(-matrix.b * size, matrix.a * size))
            previous, size = owner, abs(size) * math.hypot(matrix.c, matrix.d)
            tall = box.right - box.left if quarters in (1, 3) else box.top - box.bottom
            if tall > 5 * size:  # A Type 3 font may have any unit.
                size = tall
        raw.FPDFText_GetCharBox(handle, k, left, right, bottom, top)
        raw.FPDFText_GetCharOrigin(handle, k, x, y)
        start, end, baseline = box.left, box.right, y.value
        if quarters > 0:
            start, _, end, _ = upright((box.left, box.bottom, box.right, box.top), quarters)
            baseline = _turn(x.value, y.value, quarters)[1]
        ink = left.value, bottom.value, right.value, top.value
        yield Glyph(character, start, end, baseline, size, quarters, ink, owner, space, guess)
        space = guess = False


def _quarters(angle: float) -> int:
    quarters = round(angle / (math.pi / 2))
    return quarters % 4 if abs(angle - quarters * math.pi / 2) < _MOST_SLANT else SLANTED


def _character(handle: object, k: int) -> str:
    code = raw.FPDFText_GetUnicode(handle, k)
    if 32 <= code < 127:
        return chr(code)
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
