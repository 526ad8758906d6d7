"""Three keys that viewers obey, and that PDFium neither obeys nor tells.

They are looked up in the file as PDFium saves it, where dictionaries are uncompressed and sorted.
"""

import io
import re

import pypdfium2 as pdfium
import pypdfium2.raw as raw

MARK = b"OCMark"
"""A key that sorts right after OC, by which an annotation is found again."""

_NEEDS_APPEARANCES = re.compile(rb"/NeedAppearances\s*true")
_USER_UNIT = re.compile(rb"/UserUnit\s*(\d{1,5}(?:\.\d+)?)")
_LAYERS_OFF = re.compile(rb"/D\s*<<(?:[^<>]|<<[^<>]*>>){0,9999}?/OFF\s*\[([\d\sR]*)\]")
_MARKED = re.compile(rb"/OC\s*(\d+) 0 R\s*/" + MARK + rb"\s*\((\w+)\)")


def needs_appearances(document: pdfium.PdfDocument) -> bool:
    """Tell whether form fields are to be drawn anew from their values."""
    return bool(_NEEDS_APPEARANCES.search(_saved(document)))


def user_unit(one_page: pdfium.PdfDocument) -> float:
    """Return the points in one of the page's units, if they are larger than points."""
    stated = _USER_UNIT.search(_saved(one_page))
    return max(float(stated[1]), 1) if stated else 1


def marks_on_hidden_layers(document: pdfium.PdfDocument) -> set[str]:
    """Return the MARK of each annotation whose layer is off when the document opens."""
    data = _saved(document)
    off = set(re.findall(rb"(\d+) 0 R", listed[1])) if (listed := _LAYERS_OFF.search(data)) else ()
    return {mark.decode() for layer, mark in _MARKED.findall(data) if layer in off}


def _saved(document: pdfium.PdfDocument) -> bytes:
    file = io.BytesIO()
    document.save(file, flags=raw.FPDF_NO_INCREMENTAL | raw.FPDF_REMOVE_SECURITY)
    return file.getvalue()
