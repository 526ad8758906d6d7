"""From a file's bytes to its pages of words and its QR codes."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from importlib.util import find_spec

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
        found = self._pdf_pages(data, pick, ocr) if is_pdf(data) else self._pictures(data, pick)
        return (Reading([page], codes) for page, codes in found)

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
    """Yield the upright pages again, in colour, each as large as its record says."""
    for page, (picture, scale) in zip(pages, _colour_pages(data, pages), strict=False):
        frame = Frame(page.get("scale", scale) / scale, page.get("turn", 0), page.get("crop"))
        pixels = frame.apply(np.asarray(picture))
        yield Image.fromarray(resized(pixels, int(page["width"]), int(page["height"])))


def _colour_pages(data: bytes, pages: Sequence[Page]) -> Iterator[tuple[Image.Image, float]]:
    if not is_pdf(data):
        yield from ((picture, 1) for picture in picture_pages(data, "RGB"))
        return
    with open_pdf(data) as document:
        for page, source in zip(pages, document, strict=False):
            with closing(source):
                scale = min(
                    page.get("scale", math.inf), scan_scale(source, list(source.get_objects()))
                )
                yield render(source, scale, "RGB"), scale
