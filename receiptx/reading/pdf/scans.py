"""The pixels of a scanned PDF page."""

import math

import cv2
import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw

from receiptx.reading.pdf.calls import each
from receiptx.reading.pdf.objects import PICTURE, PageObject
from receiptx.reading.pdf.opening import render
from receiptx.reading.picture.arrays import Grey

_SLACK = 3
"""By how many pixels a scan and its page may differ, from rounding."""


def grey_pixels(page: pdfium.PdfPage, objects: list[PageObject], scale: float) -> Grey:
    """Draw a page. One that is just a JPEG is only decoded, which is five times as fast."""
    width, height = (math.ceil(side * scale) for side in page.get_size())
    picture = _only_jpeg(page, objects)
    if not (picture and _fills(picture, page, scale)):
        return np.asarray(render(page, scale, "L"))
    pixels = np.asarray(picture.get_bitmap().to_pil().convert("L"))
    return cv2.resize(pixels, (width, height))


def _only_jpeg(page: pdfium.PdfPage, objects: list[PageObject]) -> pdfium.PdfImage | None:
    """Return the JPEG that is all that a page shows. A scanner's invisible text may lie on it."""
    modes = each("FPDFTextObj_GetTextRenderMode", [one.handle for one in objects])
    invisible = raw.FPDF_TEXTRENDERMODE_INVISIBLE
    shown = [one for one, mode in zip(objects, modes, strict=True) if mode != invisible]
    if [one.kind for one in shown] != [PICTURE]:
        return None
    picture = shown[0].on(page)
    is_altered = (
        page.get_rotation()
        or raw.FPDFPage_GetAnnotCount(page)
        or raw.FPDFPageObj_HasTransparency(picture)
        or raw.FPDFClipPath_CountPaths(raw.FPDFPageObj_GetClipPath(picture)) > 0
        or page.pdf.may_mask_pictures
    )
    return picture if "DCTDecode" in picture.get_filters() and not is_altered else None


def _fills(picture: pdfium.PdfImage, page: pdfium.PdfPage, scale: float) -> bool:
    """Tell a picture that covers the page upright, with a pixel for each of the page's."""
    left, bottom, right, top = page.get_bbox()
    wide, tall = right - left, top - bottom
    own = [*picture.get_matrix().get(), *(side / scale for side in picture.get_px_size())]
    return np.allclose(own, [wide, 0, 0, tall, left, bottom, wide, tall], 0, _SLACK / scale)
