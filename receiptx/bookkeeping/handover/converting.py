"""A bill's document in a type and a size that DATEV takes."""

import ctypes
import io
from collections.abc import Iterator
from contextlib import closing

import pypdfium2 as pdfium
import pypdfium2.raw as raw
from PIL import Image

from receiptx.bookkeeping.filing.cutting import cut_out
from receiptx.books.datev.extf import western
from receiptx.errors import DocumentError
from receiptx.reading.files.formats import is_mail
from receiptx.reading.pdf.opening import is_pdf, open_pdf, render
from receiptx.reading.picture.decoding import SIGNATURES, PictureFile
from receiptx.record import Page, Record
from receiptx.record.reasons import Reason

_MOST_BYTES = 20_000_000
_SUFFIXES = {"PNG": ".png", "JPEG": ".jpg", "TIFF": ".tif"}
_FINENESSES = ((9_000_000, 85), (3_000_000, 60))
"""A page's pixels and its JPEG quality: A4 at 300 dpi, and at 175 dpi for a long document."""
_PAGE_WIDTH = 595
"""That of A4, in points."""
_COURIER_WIDTH = 0.6
"""Of each letter, as a part of the font's size."""


def admitted(data: bytes, record: Record) -> tuple[bytes, str]:
    """Return a record's document and its suffix, unchanged where DATEV takes it as it is."""
    pages = record.get("pages", [])
    if pages and pages[0].get("origin") == "mail":
        data = _typed(pages, data)
    elif record.get("parts", 1) > 1:
        data = cut_out(data, record)
    if (suffix := _suffix_of(data, record)) and len(data) <= _MOST_BYTES:
        return data, suffix
    # Pictures of an e-invoice's pages would lack its XML, which is the bill itself.
    for pixels, quality in () if "einvoice" in record else _FINENESSES:
        if len(pdf := _photographed(_sheets(data, pixels), quality)) <= _MOST_BYTES:
            return pdf, ".pdf"
    raise DocumentError(Reason.DOCUMENT_TOO_LARGE())


def _suffix_of(data: bytes, record: Record) -> str | None:
    if is_pdf(data):
        return ".pdf"
    pictures = (suffix for kind, suffix in _SUFFIXES.items() if data.startswith(SIGNATURES[kind]))
    return next(pictures, ".xml" if "einvoice" in record else None)


def _sheets(data: bytes, pixels: int) -> Iterator[Image.Image]:
    """Yield a PDF's or a picture's sheets, with at most so many pixels each."""
    if is_pdf(data):
        with open_pdf(data) as pdf:
            for page in pdf:
                with closing(page):
                    area = max(page.get_width() * page.get_height(), 1)
                    yield render(page, (pixels / area) ** 0.5, "RGB")
        return
    with closing(PictureFile(data)) as file:
        for number in range(len(file)):
            sheet = file.sheet(number, "RGB")
            scale = min((pixels / (sheet.width * sheet.height)) ** 0.5, 1)
            yield sheet.resize(
                (max(int(sheet.width * scale), 1), max(int(sheet.height * scale), 1))
            )


def _photographed(sheets: Iterator[Image.Image], quality: int) -> bytes:
    with closing(pdfium.PdfDocument.new()) as pdf:
        for sheet in sheets:
            sheet.save(jpeg := io.BytesIO(), "JPEG", quality=quality)
            picture = pdfium.PdfImage.new(pdf)
            picture.load_jpeg(jpeg, inline=True)
            size = _PAGE_WIDTH, _PAGE_WIDTH * sheet.height / sheet.width
            picture.set_matrix(pdfium.PdfMatrix().scale(*size))
            page = pdf.new_page(*size)
            page.insert_obj(picture)
            page.gen_content()
        pdf.save(file := io.BytesIO())
    return file.getvalue()


def _typed(pages: list[Page], original: bytes) -> bytes:
    """Set a mail's words where they were read, and attach the mail, which is the original."""
    with closing(pdfium.PdfDocument.new()) as pdf:
        for source in pages:
            scale = _PAGE_WIDTH / source["width"]
            page = pdf.new_page(_PAGE_WIDTH, source["height"] * scale)
            for word in source["words"]:
                left, _, right, bottom = word["box"]
                size = (right - left) * scale / max(len(word["text"]), 1) / _COURIER_WIDTH
                text = raw.FPDFPageObj_NewTextObj(pdf, b"Courier", size)
                spelled = western(word["text"]) + "\0"  # PDF's own fonts have no other letters.
                letters = ctypes.create_string_buffer(spelled.encode("utf-16-le"))
                raw.FPDFText_SetText(text, ctypes.cast(letters, raw.FPDF_WIDESTRING))
                place = left * scale, (source["height"] - bottom) * scale
                raw.FPDFPageObj_Transform(text, 1, 0, 0, 1, *place)
                raw.FPDFPage_InsertObject(page, text)
            page.gen_content()
        pdf.new_attachment("mail.eml" if is_mail(original) else "text.txt").set_data(original)
        pdf.save(file := io.BytesIO())
    return file.getvalue()
