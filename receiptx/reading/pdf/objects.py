"""The texts, paths and pictures that a PDF page paints."""

import ctypes
from collections.abc import Iterator
from typing import NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from receiptx.reading.pdf.calls import Handle, each, handle_of, outputs

Bounds = tuple[float, float, float, float]
"""Left, bottom, right and top, in the page's units."""

TEXT, PICTURE = raw.FPDF_PAGEOBJ_TEXT, raw.FPDF_PAGEOBJ_IMAGE
_DEEPEST_FORM = 14


class PageObject(NamedTuple):
    handle: Handle
    kind: int
    bounds: Bounds
    """On the page, even from within a form."""

    @property
    def area(self) -> float:
        left, bottom, right, top = self.bounds
        return (right - left) * (top - bottom)

    def on(self, page: pdfium.PdfPage) -> pdfium.PdfObject:
        """Return it as pypdfium2's object, which is too slow to make for each."""
        return pdfium.PdfObject(ctypes.cast(self.handle, raw.FPDF_PAGEOBJECT), page)


def objects_of(page: pdfium.PdfPage) -> list[PageObject]:
    """Return them in the order of painting, with the contents of a form in its place."""
    places = range(raw.FPDFPage_CountObjects(page))
    return list(_listed(each("FPDFPage_GetObject", handle_of(page.raw), places), 0))


def _listed(handles: list[Handle], depth: int) -> Iterator[PageObject]:
    if None in handles:
        raise pdfium.PdfiumError("an object is missing")
    kinds = each("FPDFPageObj_GetType", handles)
    for one in map(PageObject, handles, kinds, outputs("FPDFPageObj_GetBounds", handles).tolist()):
        if one.kind != raw.FPDF_PAGEOBJ_FORM:
            yield one
        elif depth < _DEEPEST_FORM:
            (count,) = each("FPDFFormObj_CountObjects", [one.handle])
            (matrix,) = outputs("FPDFPageObj_GetMatrix", [one.handle]).tolist()
            placed = pdfium.PdfMatrix(*matrix).on_rect
            contents = each("FPDFFormObj_GetObject", one.handle, range(count))
            for inner in _listed(contents, depth + 1):
                yield inner._replace(bounds=placed(*inner.bounds))
