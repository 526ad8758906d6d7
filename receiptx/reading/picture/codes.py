"""Find QR codes."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

import cv2
import numpy as np
import zxingcpp

from receiptx.reading.picture.arrays import Grey
from receiptx.reading.picture.frames import cropped, scaled
from receiptx.reading.picture.survey import blobs, edges_of
from receiptx.record import Box

QR = zxingcpp.BarcodeFormats(zxingcpp.BarcodeFormat.QRCode)
LARGEST = 1000
GIROCODE = re.compile(rb"\s*BCD\s+00[12]\s+([2-8])\s")
ISO_8859_PARTS = {b"2": 1, b"3": 2, b"4": 4, b"5": 5, b"6": 7, b"7": 10, b"8": 15}
"""By a GiroCode's third line, where 1 stands for UTF-8."""


@dataclass(frozen=True)
class Code:
    text: str
    corners: Grey


def find_codes(page: Grey, retries: int = 4) -> list[Code]:
    """Decode the page, and then once more, smoothed, each square that looks like a code.

    The smoothing closes the ragged modules of thermal print.
    """
    codes = _decode(page)
    for box in islice(_squares(erased(page, codes)), retries):
        smooth = cv2.GaussianBlur(scaled(cropped(page, box), 2), (0, 0), 1.8)
        found = _decode(smooth) or _decode(cv2.erode(smooth, np.ones((3, 3), np.uint8)))
        codes += [Code(code.text, code.corners // 2 + box[:2]) for code in found]
    return codes


def erased(page: Grey, codes: list[Code]) -> Grey:
    """Return the page with paper in place of the codes, which would otherwise be read as text."""
    page = page.copy() if codes else page
    for code in codes:
        corners = code.corners.astype(np.int32)
        paper = float(np.percentile(page[::16, ::16], 90))
        cv2.fillConvexPoly(page, corners, paper)
        cv2.polylines(page, [corners], isClosed=True, color=paper, thickness=9)
    return page


def _decode(pixels: Grey) -> list[Code]:
    codes = []
    for found in zxingcpp.read_barcodes(
        pixels, QR, try_invert=False, text_mode=zxingcpp.TextMode.Plain
    ):
        place = found.position
        corners = place.top_left, place.top_right, place.bottom_right, place.bottom_left
        codes.append(Code(_text(found), np.array([(point.x, point.y) for point in corners])))
    return codes


def _text(found: zxingcpp.Barcode) -> str:
    """Return a code's text: in the character set that a GiroCode names, else as ZXing guesses."""
    if not (header := GIROCODE.match(found.bytes)):
        return str(found.text)
    with suppress(UnicodeDecodeError):  # Some writers use UTF-8 whatever they declare.
        return str(found.bytes, "utf-8")
    return str(found.bytes, f"iso8859-{ISO_8859_PARTS[header[1]]}", "replace")


def _squares(page: Grey) -> Iterator[Box]:
    """Yield the squares that are full of edges and about half dark, which text never is."""
    small = scaled(page, 0.25)
    busy = cv2.morphologyEx(edges_of(small), cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))
    solid = cv2.morphologyEx(busy, cv2.MORPH_OPEN, np.ones((35, 35), np.uint8))
    for x, y, width, height in (4 * blobs(solid)).tolist() if solid.any() else ():
        if 0.75 < width / height < 1.33 and width < LARGEST:
            square = cropped(page, [x, y, x + width, y + height])
            if 0.3 < cv2.threshold(square, 0, 1, cv2.THRESH_OTSU)[1].mean() < 0.7:
                yield [max(0, x - 30), max(0, y - 30), x + width + 30, y + height + 30]
