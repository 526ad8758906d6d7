"""From a file's bytes to its pages of words and its QR codes."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cached_property
from importlib.util import find_spec
from itertools import groupby

import cv2
import numpy as np
import pypdfium2 as pdfium
from PIL import Image

from receiptx.errors import MissingExtraError
from receiptx.reading.ocr.easy import EasyOcr
from receiptx.reading.ocr.ppocr import PpOcr
from receiptx.reading.ocr.upright import upright
from receiptx.reading.options import ReadOptions
from receiptx.reading.pdf.digital import complete, digital_page
from receiptx.reading.pdf.opening import is_pdf, open_pdf, render, scan_scale
from receiptx.reading.picture.codes import erased, find_codes
from receiptx.reading.picture.decoding import Pick, picture_pages
from receiptx.reading.picture.frames import Frame, resized
from receiptx.record import Page


@dataclass(frozen=True)
class Reading:
    pages: list[Page]
    codes: list[str]


class Reader:
    """Reads one document at a time on one thread. Networks load when a page first needs them."""

    def __init__(self, options: ReadOptions) -> None:
        if options.engine == "easyocr" and not find_spec("easyocr"):
            raise MissingExtraError("--engine easyocr", "easyocr")
        cv2.setNumThreads(1)
        self.options = options
        self.ppocr = PpOcr(options)

    @cached_property
    def engine(self) -> PpOcr | EasyOcr:
        return EasyOcr(self.options) if self.options.engine == "easyocr" else self.ppocr

    def read(
        self, data: bytes, on_page: Callable[[], None] = lambda: None, ocr: bool = True
    ) -> Reading:
        """Read a PDF or a picture. With `ocr` off, a PDF's pages hold only their own text."""
        pages, codes = [], []
        for reading in self.sheets(data, range, ocr):
            pages += reading.pages
            codes += reading.codes
            on_page()
        return Reading(pages, list(dict.fromkeys(codes)))

    def sheets(self, data: bytes, pick: Pick, ocr: bool = True) -> Iterator[Reading]:
        """Yield one reading for each sheet picked, before the next is picked.

        Several processes share a file's sheets, so no reading may depend on another sheet's.
        """
        sheet = 0

        def noting(count: int) -> Iterator[int]:
            nonlocal sheet
            for sheet in pick(count):  # noqa: UP028
                yield sheet

        found = self._pdf_pages(data, noting, ocr) if is_pdf(data) else self._pictures(data, noting)
        for page, codes in found:
            yield Reading([{**page, "sheet": sheet, "codes": codes}], codes)

    def _pictures(self, data: bytes, pick: Pick) -> Iterator[tuple[Page, list[str]]]:
        return (self._scan(picture, 1) for picture in picture_pages(data, "L", pick))

    def _pdf_pages(self, data: bytes, pick: Pick, ocr: bool) -> Iterator[tuple[Page, list[str]]]:
        with open_pdf(data) as document:
            for number in pick(len(document)):
                with closing(document[number]) as source:
                    yield self._pdf_page(source, number == 0, ocr)

    def _pdf_page(self, source: pdfium.PdfPage, first: bool, ocr: bool) -> tuple[Page, list[str]]:
        objects = list(source.get_objects())
        scale = scan_scale(source, objects)
        digital = digital_page(source, objects)
        if not ocr:
            return digital.page, []
        if digital.page["words"] and (codes := complete(digital, first)) is not None:
            return digital.page, codes
        return self._scan(render(source, scale, "L"), scale)

    def _scan(self, picture: Image.Image, scale: float) -> tuple[Page, list[str]]:
        """Read a picture that has `scale` pixels for each of the file's units."""
        engine = self.engine
        pixels = np.asarray(picture)
        codes = find_codes(pixels)
        texts = [code.text for code in codes]
        found = upright(erased(pixels, codes), self.ppocr.segment)
        if found is None:
            return _page(picture.size, Frame(scale)), texts
        sheet, lines = found
        frame = Frame(scale * sheet.frame.scale, sheet.frame.turn, sheet.frame.crop)
        page = _page(sheet.pixels.shape[::-1], frame)
        page["words"] = engine.read(sheet, lines)
        for word in page["words"]:
            limits = (page["width"], page["height"]) * 2
            word["box"] = [
                min(max(v, 0), most) for v, most in zip(word["box"], limits, strict=True)
            ]
        return page, texts


def _page(size: Sequence[int], frame: Frame) -> Page:
    page = Page(width=size[0], height=size[1], words=[], origin="ocr")
    page["scale"], page["turn"] = frame.scale, frame.turn
    if frame.crop:
        page["crop"] = frame.crop
    return page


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
                framed = Frame(own, page.get("turn", 0), page.get("crop")).apply(pixels)
                yield Image.fromarray(resized(framed, int(page["width"]), int(page["height"])))


@contextmanager
def _drawing(data: bytes) -> Iterator[Callable[[int, float], tuple[Image.Image, float] | None]]:
    """Give what draws a sheet in colour, no finer than wanted, and tells the scale that it took."""

    def picture(sheet: int, wanted: float) -> tuple[Image.Image, float] | None:
        found = list(picture_pages(data, "RGB", lambda count: [sheet] * (0 <= sheet < count)))
        return (found[0], 1) if found else None

    def pdf_page(sheet: int, wanted: float) -> tuple[Image.Image, float] | None:
        if not 0 <= sheet < len(document):
            return None
        with closing(document[sheet]) as source:
            scale = min(wanted, scan_scale(source, list(source.get_objects())))
            return render(source, scale, "RGB"), scale

    if is_pdf(data):
        with open_pdf(data) as document:
            yield pdf_page
    else:
        yield picture
