"""From a file's bytes to its pages of words and its QR codes."""

import math
from collections.abc import Iterator, Sequence
from contextlib import closing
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

    def read(self, data: bytes, ocr: bool = True) -> list[Page]:
        """Read a PDF or a picture. With `ocr` off, a PDF's pages hold only their own text."""
        with closing(open_sheets(data)) as file:
            return [page for number in range(len(file)) for page in self.sheet(file, number, ocr)]

    def sheet(self, file: ViewedDocument | PictureFile, number: int, ocr: bool) -> list[Page]:
        """Several processes share a file's sheets, so no reading may depend on another sheet's."""
        if isinstance(file, PictureFile):
            pages = self.scanner.pages(np.asarray(file.sheet(number, "L")), 1)
        else:
            with naming_damage(), closing(file[number]) as source:
                pages = self._pdf_sheet(source, number == 0, ocr)
        return [{**page, "sheet": number} for page in pages]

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
    with naming_damage(), closing(open_sheets(data)) as file:
        for sheet, group in groupby(enumerate(pages), lambda pair: pair[1].get("sheet", pair[0])):
            if not 0 <= sheet < len(file):
                return
            on_sheet = [page for _, page in group]
            if isinstance(file, PictureFile):  # Opened anew, since it gives its sheets in order.
                scale, drawn = 1.0, PictureFile(data).sheet(sheet, "RGB")
            else:
                with closing(file[sheet]) as source:
                    wanted = max(page.get("scale", math.inf) for page in on_sheet)
                    scale = min(wanted, scan_scale(source, objects_of(source)))
                    drawn = render(source, scale, "RGB")
            pixels = np.asarray(drawn)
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
