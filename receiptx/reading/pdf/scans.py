"""The pixels of a scanned PDF page."""

import math

import cv2
import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw

from receiptx.reading.pdf.opening import render
from receiptx.reading.picture.arrays import Grey

_SLACK = 3
"""By how many pixels a scan and its page may differ, from rounding."""


def grey_pixels(page: pdfium.PdfPage, objects: list[pdfium.PdfObject], scale: float) -> Grey:
    """Draw a page. One that is just a JPEG is only decoded, which is five times as fast."""
    width, height = (math.ceil(side * scale) for side in page.get_size())
    picture = _only_jpeg(page, objects)
    if not (picture and _fills(picture, page, scale)):
        return np.asarray(render(page, scale, "L"))
    pixels = np.asarray(picture.get_bitmap().to_pil().convert("L"))
    return cv2.resize(pixels, (width, height))


def _only_jpeg(page: pdfium.PdfPage, objects: list[pdfium.PdfObject]) -> pdfium.PdfImage | None:
    """Return the JPEG that is all that a page shows. A scanner's invisible text may lie on it."""
    shown = [thing for thing in objects if not _is_invisible_text(thing)]
    if len(shown) != 1 or not isinstance(picture := shown[0], pdfium.PdfImage):
        return None
    is_altered = (
        page.get_rotation()
        or raw.FPDFPage_GetAnnotCount(page)
        or raw.FPDFPageObj_HasTransparency(picture)
        or raw.FPDFClipPath_CountPaths(raw.FPDFPageObj_GetClipPath(picture)) > 0
        or page.pdf.may_mask_pictures
    )
    return picture if "DCTDecode" in picture.get_filters() and not is_altered else None


def _is_invisible_text(thing: pdfium.PdfObject) -> bool:
    is_text = thing.type == raw.FPDF_PAGEOBJ_TEXT
    invisible = raw.FPDF_TEXTRENDERMODE_INVISIBLE
    return bool(is_text and raw.FPDFTextObj_GetTextRenderMode(thing) == invisible)


def _fills(picture: pdfium.PdfImage, page: pdfium.PdfPage, scale: float) -> bool:
    """Tell a picture that covers the page upright, with a pixel for each of the page's."""
    left, bottom, right, top = page.get_bbox()
    wide, tall = right - left, top - bottom
    own = [*picture.get_matrix().get(), *(side / scale for side in picture.get_px_size())]
    return np.allclose(own, [wide, 0, 0, tall, left, bottom, wide, tall], 0, _SLACK / scale)
