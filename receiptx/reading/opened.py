"""A document that a worker has open. It is read in pieces: each sheet, and then the rest."""

import weakref
from collections.abc import Iterable
from functools import cache
from typing import TYPE_CHECKING

from receiptx import limits
from receiptx.reading.files.formats import is_mail
from receiptx.reading.options import ReadOptions
from receiptx.record import Page, Record
from receiptx.record.layout import arrange

if TYPE_CHECKING:
    from receiptx.reading.document import Reader

_XML_STARTS = (b"<", b"\xff\xfe<\0", b"\xfe\xff\0<")


class OpenedDocument:
    """Each kind of document imports only what it needs, since start-up is much of a short run."""

    def __init__(self, data: bytes, options: ReadOptions) -> None:
        self._options = options
        self._whole: Record | None = None
        self._pages: list[Page] = []
        if data[:1024].removeprefix(b"\xef\xbb\xbf").lstrip().startswith(_XML_STARTS):
            from receiptx.reading.einvoice.values import parse_einvoice

            self._whole = {"einvoice": parse_einvoice(data)}
        elif is_mail(data):
            from receiptx.reading.mail.body import body_pages

            self._whole = {"pages": _arranged(body_pages(data))}
        else:
            from receiptx.reading.document import open_sheets
            from receiptx.reading.pdf.attachments import invoice_attachments

            self._sheets = open_sheets(data)
            weakref.finalize(self, self._sheets.close)
            self._attached = invoice_attachments(self._sheets)

    def plan(self) -> tuple[int, bool]:
        """Return the number of sheets, and whether several workers may share them.

        An attached e-invoice is compared with all pages, so one worker must see them all.
        """
        return (0, False) if self._whole else (len(self._sheets), not self._attached)

    def sheet(self, number: int) -> Record:
        from receiptx.reading.pdf.attachments import speak_for_the_pages

        needs_ocr = not speak_for_the_pages(self._attached)
        pages = _arranged(_reader(self._options).sheet(self._sheets, number, needs_ocr))
        self._pages += pages
        return {"pages": pages}

    def rest(self) -> Record:
        """Return the keys that belong to no sheet."""
        if self._whole:
            return self._whole
        from receiptx.reading.pdf.attachments import einvoice_keys

        return einvoice_keys(self._attached, self._pages)


def joined(sheets: Iterable[Record], rest: Record) -> Record:
    """Return `pages`, and `einvoice` and `codes` where there are any."""
    pages = [page for sheet in sheets for page in sheet["pages"]]
    found: Record = {"pages": pages, **rest}
    if codes := [code for page in pages for code in page["codes"]]:
        found["codes"] = list(dict.fromkeys(codes))
    return found


def words_in(piece: Record) -> int:
    return sum(len(page["words"]) for page in piece.get("pages", ()))


@cache
def _reader(options: ReadOptions) -> "Reader":
    from receiptx.reading.document import Reader

    return Reader(options)


def _arranged(pages: list[Page]) -> list[Page]:
    limits.WORDS.check(words_in({"pages": pages}))
    limits.WORD_LENGTH.check(max((len(w["text"]) for p in pages for w in p["words"]), default=0))
    return [arrange(page) for page in pages]
