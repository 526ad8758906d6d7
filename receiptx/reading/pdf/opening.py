"""Open PDFs, and draw their pages."""

import math
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cached_property

import pypdfium2 as pdfium
import pypdfium2.raw as raw
from PIL import Image

from receiptx import limits
from receiptx.errors import DocumentError
from receiptx.reading.pdf import keys
from receiptx.reading.pdf.annotations import mend_appearances
from receiptx.reading.pdf.objects import PICTURE, PageObject

USUAL_SCALE = 300 / 72
"""Pixels a point."""
FINEST_SCALE = 420 / 72
MOST_PIXELS = 40_000_000
LOCKED = (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
FULL_PAGE = 400_000
"""In square points, a little less than A4. A smaller page may count in larger units."""


class ViewedPage(pdfium.PdfPage):  # type: ignore[misc]
    number: int

    @cached_property
    def unit(self) -> float:
        """The points in one of the page's units (UserUnit), which PDFium takes for one."""
        if self.get_width() * self.get_height() > FULL_PAGE:
            return 1
        with copy_of(self) as copy:
            return keys.user_unit(copy)


class ViewedDocument(pdfium.PdfDocument):  # type: ignore[misc]
    """A PDF whose pages are drawn as a viewer shows them, with their forms filled."""

    def __init__(self, data: bytes) -> None:
        super().__init__(data)
        self.init_forms()
        self._data = data

    @cached_property
    def may_mask_pictures(self) -> bool:
        """PDFium does not tell of a mask. But a picture's dictionary is never compressed."""
        return b"/SMask" in self._data or b"/Mask" in self._data

    def get_formtype(self) -> int:
        """Always claim a form. Merging PDFs often drops it, and viewers still show its fields."""
        return int(raw.FORMTYPE_ACRO_FORM)

    def get_page(self, index: int) -> ViewedPage:
        page: ViewedPage = super().get_page(index)
        if mend_appearances(page, lambda: self._fields_are_stale):
            page.close()
            page = super().get_page(index)
        page.__class__, page.number = ViewedPage, index  # pypdfium2 has no hook for a subclass
        return page

    @cached_property
    def _fields_are_stale(self) -> bool:
        return keys.needs_appearances(self)


def is_pdf(data: bytes) -> bool:
    return b"%PDF-" in data[:1024]


@contextmanager
def open_pdf(data: bytes) -> Iterator[pdfium.PdfDocument]:
    """Open a PDF. What PDFium refuses, now or within the block, becomes a DocumentError."""
    with naming_damage(), closing(load_pdf(data)) as document:
        yield document


def load_pdf(data: bytes) -> ViewedDocument:
    with naming_damage():
        document = ViewedDocument(data)
    limits.PAGES.check(len(document))
    return document


@contextmanager
def naming_damage() -> Iterator[None]:
    """Turn what PDFium refuses into a DocumentError."""
    try:
        yield
    except pdfium.PdfiumError as error:
        if error.err_code in LOCKED:
            raise DocumentError("encrypted PDF: save a copy without its password") from None
        raise DocumentError("truncated or damaged PDF") from None


@contextmanager
def copy_of(page: pdfium.PdfPage) -> Iterator[pdfium.PdfDocument]:
    """Yield a document of this page alone."""
    with closing(pdfium.PdfDocument.new()) as copy:
        copy.import_pages(page.pdf, [page.number])
        yield copy


def usual_scale(page: pdfium.PdfPage) -> float:
    """Return 300 dpi, or less for a page the size of a poster."""
    area = max(page.get_width() * page.get_height(), 1)
    return round(min(USUAL_SCALE * page.unit, math.sqrt(MOST_PIXELS / 2 / area)), 4)


def scan_scale(page: pdfium.PdfPage, objects: list[PageObject]) -> float:
    """Return the scale at which to read a page as a picture: that of its scan, where it is one."""
    area = max(page.get_width() * page.get_height(), 1)
    scale = usual_scale(page)
    for picture in objects:
        if picture.kind == PICTURE:
            pixels = math.prod(picture.on(page).get_px_size())
            limits.PIXELS.check(pixels)
            if picture.area > 0.5 * area:
                own, finest = math.sqrt(pixels / picture.area), FINEST_SCALE * page.unit
                scale = max(own / math.ceil(own / finest or 1), 1000 / math.sqrt(area))
    return round(min(scale, math.sqrt(MOST_PIXELS / area)), 4)


def render(page: pdfium.PdfPage, scale: float, mode: str) -> Image.Image:
    """Draw a page in mode "L" or "RGB"."""
    picture: Image.Image = page.render(scale=scale, grayscale=mode == "L").to_pil()
    return picture.convert(mode)
