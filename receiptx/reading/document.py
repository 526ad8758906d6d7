"""From a file's bytes to its pages of words and its QR codes."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cached_property
from importlib.util import find_spec
from itertools import groupby
from typing import TYPE_CHECKING

import cv2
import numpy as np
import pypdfium2 as pdfium
from PIL import Image

from receiptx.errors import DocumentError, MissingExtraError
from receiptx.reading.options import ReadOptions
from receiptx.reading.pdf.digital import complete, digital_page
from receiptx.reading.pdf.objects import objects_of
from receiptx.reading.pdf.opening import (
    ViewedDocument,
    is_pdf,
    load_pdf,
    naming_damage,
    open_pdf,
    render,
    scan_scale,
)
from receiptx.reading.pdf.scans import grey_pixels
from receiptx.reading.picture.arrays import Floats
from receiptx.reading.picture.decoding import PictureFile
from receiptx.reading.picture.frames import Frame
from receiptx.record import Page

if TYPE_CHECKING:
    from receiptx.reading.ocr.scanning import Scanner


@dataclass(frozen=True)
class Reading:
    pages: list[Page]
    codes: list[str]


def open_sheets(data: bytes) -> ViewedDocument | PictureFile:
    return load_pdf(data) if is_pdf(data) else PictureFile(data)


class Reader:
    """Reads one document at a time on one thread. Networks load when a page first needs them."""

    def __init__(self, options: ReadOptions) -> None:
        if options.engine == "easyocr" and not find_spec("easyocr"):
            raise MissingExtraError("--engine easyocr", "easyocr")
        cv2.setNumThreads(1)
        self._options = options

    @cached_property
    def scanner(self) -> "Scanner":
        from receiptx.reading.ocr.scanning import Scanner  # Digital PDFs start sooner without.

        return Scanner(self._options)

    def read(self, data: bytes, ocr: bool = True) -> Reading:
        """Read a PDF or a picture. With `ocr` off, a PDF's pages hold only their own text."""
        with closing(open_sheets(data)) as file:
            sheets = [self.sheet(file, number, ocr) for number in range(len(file))]
        codes = dict.fromkeys(code for sheet in sheets for code in sheet.codes)
        return Reading([page for sheet in sheets for page in sheet.pages], list(codes))

    def sheet(self, file: ViewedDocument | PictureFile, number: int, ocr: bool = True) -> Reading:
        """Several processes share a file's sheets, so no reading may depend on another sheet's."""
        if isinstance(file, PictureFile):
            pages = self.scanner.pages(np.asarray(file.sheet(number, "L")), 1)
        else:
            with naming_damage(), closing(file[number]) as source:
                pages = self._pdf_sheet(source, number == 0, ocr)
        codes = [code for page in pages for code in page["codes"]]
        return Reading([{**page, "sheet": number} for page in pages], codes)

    def _pdf_sheet(self, source: pdfium.PdfPage, first: bool, ocr: bool) -> list[Page]:
        objects = objects_of(source)
        scale = scan_scale(source, objects)
        digital = digital_page(source, objects)
        if not ocr:
            return [{**digital.page, "codes": []}]
        if digital.page["words"] and (codes := complete(digital, first)) is not None:
            return [{**digital.page, "codes": codes}]
        return self.scanner.pages(grey_pixels(source, objects, scale), scale)


def page_pictures(data: bytes, pages: Sequence[Page]) -> Iterator[Image.Image]:
    """Yield any of a file's upright pages again, in colour, each as large as its record says.

    They end at the first page whose sheet the file does not have.
    """
    with _drawing(data) as draw:
        for sheet, group in groupby(enumerate(pages), lambda pair: pair[1].get("sheet", pair[0])):
            on_sheet = [page for _, page in group]
            if not (drawn := draw(sheet, max(page.get("scale", math.inf) for page in on_sheet))):
                return
            pixels, scale = np.asarray(drawn[0]), drawn[1]
            for page in on_sheet:
                own = page.get("scale", scale) / scale
                frame = Frame(own, page.get("turn", 0), page.get("crop"), _mesh_of(page))
                yield Image.fromarray(frame.apply(pixels, int(page["width"]), int(page["height"])))


def _mesh_of(page: Page) -> Floats | None:
    if (rows := page.get("mesh")) is None:
        return None
    is_grid = len(rows) > 1 and all(len(row) == len(rows[0]) > 1 for row in rows)
    if not is_grid or any(len(point) != 2 for row in rows for point in row):
        raise DocumentError("the page's mesh is no grid of points")
    return np.array(rows)


@contextmanager
def _drawing(data: bytes) -> Iterator[Callable[[int, float], tuple[Image.Image, float] | None]]:
    """Give what draws a sheet in colour, no finer than wanted, and tells the scale that it took."""

    def picture(sheet: int, wanted: float) -> tuple[Image.Image, float] | None:
        file = PictureFile(data)
        return (file.sheet(sheet, "RGB"), 1) if 0 <= sheet < len(file) else None

    def pdf_page(sheet: int, wanted: float) -> tuple[Image.Image, float] | None:
        if not 0 <= sheet < len(document):
            return None
        with closing(document[sheet]) as source:
            scale = min(wanted, scan_scale(source, objects_of(source)))
            return render(source, scale, "RGB"), scale

    if is_pdf(data):
        with open_pdf(data) as document:
            yield pdf_page
    else:
        yield picture
