"""Annotations and form fields: give them the appearance that viewers do, and reach their text."""

import ctypes
import re
import textwrap
from collections.abc import Callable, Iterator

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from receiptx import limits
from receiptx.reading.pdf import keys

Annotation = object
"""PDFium's handle."""

_WITHOUT_TEXT = (raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP, raw.FPDF_ANNOT_TEXT)
_TYPED_FIELDS = (raw.FPDF_FORMFIELD_TEXTFIELD, raw.FPDF_FORMFIELD_COMBOBOX)
_NORMAL = raw.FPDF_ANNOT_APPEARANCEMODE_NORMAL
_FONT_SIZE = re.compile(r"(?<![\d.])([1-9]\d{0,2}(?:\.\d+)?) ?(?:Tf|pt)")


def annotations_of(page: pdfium.PdfPage) -> Iterator[tuple[Annotation, int]]:
    """Yield each annotation with its subtype."""
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        if annotation := raw.FPDFPage_GetAnnot(page, index):
            try:
                yield annotation, raw.FPDFAnnot_GetSubtype(annotation)
            finally:
                raw.FPDFPage_CloseAnnot(annotation)


def may_hold_text(page: pdfium.PdfPage) -> bool:
    return any(subtype not in _WITHOUT_TEXT for _, subtype in annotations_of(page))


def mend_appearances(page: pdfium.PdfPage, fields_are_stale: Callable[[], bool]) -> bool:
    """Do what viewers do and PDFium does not. Return whether the page must be loaded again."""
    changed = _hide_layers_that_are_off(page)
    for annotation, subtype in annotations_of(page):
        if subtype == raw.FPDF_ANNOT_FREETEXT and not raw.FPDFAnnot_HasKey(annotation, b"AP"):
            changed |= bool(raw.FPDFAnnot_SetAP(annotation, _NORMAL, _wide(_typeset(annotation))))
        elif (
            subtype == raw.FPDF_ANNOT_WIDGET
            and raw.FPDFAnnot_GetFormFieldType(page.formenv, annotation) in _TYPED_FIELDS
            and fields_are_stale()
        ):  # PDFium draws a field anew from its value only where it has no appearance.
            changed |= bool(raw.FPDFAnnot_SetAP(annotation, _NORMAL, None))
    return changed


def _hide_layers_that_are_off(page: pdfium.PdfPage) -> bool:
    marked = [
        raw.FPDFAnnot_SetStringValue(annotation, keys.MARK, _wide(str(index)))
        for index, (annotation, _) in enumerate(annotations_of(page))
        if raw.FPDFAnnot_HasKey(annotation, b"OC")
    ]
    hidden = keys.marks_on_hidden_layers(page.pdf) if marked else set()
    for annotation, _ in annotations_of(page) if marked else ():
        if _string(annotation, keys.MARK) in hidden:
            raw.FPDFAnnot_SetFlags(annotation, raw.FPDF_ANNOT_FLAG_HIDDEN)
        raw.FPDFAnnot_SetStringValue(annotation, keys.MARK, _wide(""))
    return bool(hidden)


def _typeset(note: Annotation) -> str:
    """Return a content stream for a free text annotation: its ground, and its text in Helvetica."""
    box, colour = raw.FS_RECTF(), [ctypes.c_uint() for _ in "rgba"]
    raw.FPDFAnnot_GetRect(note, box)
    left, right = sorted((box.left, box.right))
    bottom, top = sorted((box.bottom, box.top))
    stream = []
    if raw.FPDFAnnot_HasKey(note, b"C"):
        raw.FPDFAnnot_GetColor(note, raw.FPDFANNOT_COLORTYPE_Color, *colour)
        ground = " ".join(f"{part.value / 255:.3f}" for part in colour[:3])
        if any(part.value for part in colour[:3]):  # An empty array, for none, reads as black.
            stream.append(f"{ground} rg {left} {bottom} {right - left} {top - bottom} re f")
    stated = _FONT_SIZE.search(f"{_string(note, b'DA')} {_string(note, b'DS')}")
    size = min(float(stated[1]) if stated else 10, max(top - bottom, 1))
    stream.append(f"BT 0 g /Helv {size} Tf {1.15 * size} TL {left + 1} {top - 0.85 * size} Td")
    contents, width = _string(note, b"Contents"), max(int((right - left) / size / 0.5), 1)
    limits.WORDS.check(len(contents.split()))
    for paragraph in contents.splitlines():
        for line in textwrap.wrap(paragraph, width, break_long_words=False, break_on_hyphens=False):
            stream.append(f"<{line.encode('cp1252', 'replace').hex()}> Tj T*")
    return "\n".join([*stream, "ET"])


def _string(annotation: Annotation, key: bytes) -> str:
    size = raw.FPDFAnnot_GetStringValue(annotation, key, None, 0)
    buffer = (raw.FPDF_WCHAR * (size // 2))()
    raw.FPDFAnnot_GetStringValue(annotation, key, buffer, size)
    return bytes(buffer).decode("utf-16-le", "replace").rstrip("\0")


def _wide(text: str) -> object:
    return (raw.FPDF_WCHAR * (len(text) + 1))(*map(ord, text))


def flatten(copy: pdfium.PdfDocument, page: pdfium.PdfPage, scale: float) -> pdfium.PdfPage:
    """Turn the copy of a page into its shown annotations as content, over a picture of the rest."""
    draft = copy[0]
    for annotation, _ in annotations_of(draft):
        if raw.FPDFAnnot_GetFlags(annotation) & raw.FPDF_ANNOT_FLAG_NOVIEW:
            raw.FPDFAnnot_SetFlags(annotation, raw.FPDF_ANNOT_FLAG_HIDDEN)
    # A clip or a matrix that the content leaves behind would apply to the annotations.
    for thing in list(draft.get_objects(max_depth=1)):
        draft.remove_obj(thing)
        thing.close()
    ground, turn = pdfium.PdfImage.new(copy), -page.get_rotation() % 360
    ground.set_bitmap(page.render(scale, turn, draw_annots=False, may_draw_forms=False))
    left, bottom, right, top = page.get_bbox()
    ground.set_matrix(pdfium.PdfMatrix(right - left, 0, 0, top - bottom, left, bottom))
    draft.insert_obj(ground)
    draft.gen_content()
    raw.FPDFPage_Flatten(draft, raw.FLAT_NORMALDISPLAY)
    return copy[0]
