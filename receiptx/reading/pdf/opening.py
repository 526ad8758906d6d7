"""Open PDFs, and draw their pages."""

import math
from collections.abc import Iterator
from contextlib import closing, contextmanager

import pypdfium2 as pdfium
import pypdfium2.raw as raw
from PIL import Image

from receiptx import limits
from receiptx.errors import DocumentError

USUAL_SCALE = 300 / 72
"""Pixels a point."""
FINEST_SCALE = 420 / 72
MOST_PIXELS = 40_000_000
LOCKED = (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)


def is_pdf(data: bytes) -> bool:
    return b"%PDF-" in data[:1024]


@contextmanager
def open_pdf(data: bytes) -> Iterator[pdfium.PdfDocument]:
    """Open a PDF. What PDFium refuses, now or within the block, becomes a DocumentError."""
    try:
        with closing(pdfium.PdfDocument(data)) as document:
            limits.PAGES.check(len(document))
            yield document
    except pdfium.PdfiumError as error:
        if error.err_code in LOCKED:
            raise DocumentError("encrypted PDF: save a copy without its password") from None
        raise DocumentError("truncated or damaged PDF") from None


def usual_scale(page: pdfium.PdfPage) -> float:
    """Return 300 dpi, or less for a page the size of a poster."""
    area = max(page.get_width() * page.get_height(), 1)
    return round(min(USUAL_SCALE, math.sqrt(MOST_PIXELS / 2 / area)), 4)


def scan_scale(page: pdfium.PdfPage, objects: list[pdfium.PdfObject]) -> float:
    """Return the scale at which to read a page as a picture: that of its scan, where it is one."""
    area = max(page.get_width() * page.get_height(), 1)
    scale = usual_scale(page)
    for picture in objects:
        if isinstance(picture, pdfium.PdfImage):
            pixels = math.prod(picture.get_px_size())
            limits.PIXELS.check(pixels)
            if (covered := area_of(picture)) > 0.5 * area:
                own = math.sqrt(pixels / covered)
                scale = max(own / math.ceil(own / FINEST_SCALE or 1), 1000 / math.sqrt(area))
    return round(min(scale, math.sqrt(MOST_PIXELS / area)), 4)


def area_of(thing: pdfium.PdfObject) -> float:
    left, bottom, right, top = bounds_of(thing)
    return (right - left) * (top - bottom)


def bounds_of(thing: pdfium.PdfObject) -> tuple[float, float, float, float]:
    """Return an object's left, bottom, right and top on the page, even from within a form."""
    bounds: tuple[float, float, float, float] = thing.get_bounds()
    while (thing := thing.container) is not None:
        bounds = thing.get_matrix().on_rect(*bounds)
    return bounds


def render(page: pdfium.PdfPage, scale: float, mode: str) -> Image.Image:
    """Draw a page in mode "L" or "RGB"."""
    picture: Image.Image = page.render(scale=scale, grayscale=mode == "L").to_pil()
    return picture.convert(mode)
