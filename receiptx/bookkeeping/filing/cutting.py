"""One bill of a document that holds several, as a PDF of its own."""

import hashlib
import io
import re
from contextlib import closing
from dataclasses import dataclass
from typing import cast

import pypdfium2 as pdfium

from receiptx.books.einvoices import attached_xml
from receiptx.errors import DocumentError
from receiptx.reading.pdf.opening import is_pdf, open_pdf
from receiptx.record import Page, Record
from receiptx.truth.regions import region_of

_DPI = 300
_UPRIGHT = ("width", "height", "words", "lines", "paragraphs", "origin", "codes")
"""The keys of a page that do not depend on where it lay in its file."""
_MARK = re.compile(rb"%receiptx (\S+) (copied|drawn)\r?\n")
MARK_WITHIN = 400
"""How far from the end of a file its mark can be."""


@dataclass(frozen=True)
class Mark:
    """A comment at the end of a PDF of ours. No two PDFs that a library writes are the same."""

    bill: str
    drawn: bool
    """Whether it holds the upright pages of a picture, and not a PDF's own."""


def mark_in(tail: bytes) -> Mark | None:
    match = _MARK.search(tail[-MARK_WITHIN:])
    return Mark(match[1].decode("latin-1"), match[2] == b"drawn") if match else None


def mark_for(record: Record) -> str:
    """Name a bill by its document and its pages, which no other cut of that document shares."""
    return f"{record['sha256']}@{hashlib.sha256(region_of(record).encode()).hexdigest()[:16]}"


def is_numbered(mark: Mark | None, sha256: str) -> bool:
    """Tell a mark of version 0.2.0 for some part of a document."""
    return bool(mark and mark.bill.startswith(f"{sha256}#"))


def look_alike(one: bytes, other: bytes) -> bool:
    """Tell whether two PDFs show exactly the same pages."""

    def pixels(data: bytes) -> list[bytes]:
        with open_pdf(data) as pdf:
            sizes = ((page, 600 / max(*page.get_size(), 1)) for page in pdf)
            return [page.render(scale, grayscale=True).to_pil().tobytes() for page, scale in sizes]

    return pixels(one) == pixels(other)


def cut_out(data: bytes, record: Record) -> bytes:
    """Return a PDF of a record's pages, marked as that bill."""
    if not record.get("pages"):
        raise DocumentError("the record does not say which pages are this bill's")
    pdf = _copied(data, record) if is_pdf(data) else _drawn(data, record["pages"])
    body, keyword, offset = pdf.rpartition(b"startxref")
    comment = f"%receiptx {mark_for(record)} {'copied' if is_pdf(data) else 'drawn'}\n"
    return body + comment.encode() + keyword + offset


def pages_in(mark: Mark, pages: list[Page]) -> list[Page]:
    """Return a record's pages as they lie in its own PDF."""
    if mark.drawn:
        upright = (cast(Page, {k: v for k, v in page.items() if k in _UPRIGHT}) for page in pages)
        return [page | {"scale": _DPI / 72, "sheet": at} for at, page in enumerate(upright)]
    sheets = sheets_of(pages)
    return [page | {"sheet": sheets.index(page.get("sheet", at))} for at, page in enumerate(pages)]


def sheets_of(pages: list[Page]) -> list[int]:
    return list(dict.fromkeys(page.get("sheet", at) for at, page in enumerate(pages)))


def is_made_of(data: bytes, sheets: set[int]) -> bool:
    """Tell whether a document is a PDF that holds nothing but these sheets."""
    if not is_pdf(data):
        return False
    with open_pdf(data) as pdf:
        return sheets.issuperset(range(len(pdf))) and not pdf.count_attachments()


def _copied(data: bytes, record: Record) -> bytes:
    sheets = sheets_of(record["pages"])
    with open_pdf(data) as whole, closing(pdfium.PdfDocument.new()) as own:
        if not all(0 <= sheet < len(whole) for sheet in sheets):
            raise DocumentError("the file has fewer pages than the record")
        own.import_pages(whole, sheets)
        if xml := attached_xml(whole, record):  # It is the bill itself, and must stay with it.
            own.new_attachment("factur-x.xml").set_data(xml)
        own.save(file := io.BytesIO())
    return file.getvalue()


def _drawn(data: bytes, pages: list[Page]) -> bytes:
    from receiptx.reading.document import page_pictures

    pictures = list(page_pictures(data, pages))
    if len(pictures) < len(pages):
        raise DocumentError("the file has fewer pages than the record")
    first, *rest = pictures
    file = io.BytesIO()
    first.save(file, "PDF", save_all=True, append_images=rest, resolution=_DPI, quality=92)
    return file.getvalue()
