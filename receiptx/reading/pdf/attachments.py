"""The e-invoices inside a hybrid PDF, told from the other bills that it may enclose."""

import ctypes
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from receiptx.errors import DocumentError
from receiptx.reading.pdf.opening import naming_damage
from receiptx.record import FIELDS, EInvoice, Page, Record
from receiptx.record.reasons import Reason

_STANDARD_NAME = re.compile(
    r"(?:\d+\W)?(?:factur-x|zugferd-invoice|xrechnung)(?:[\W_]*\d\d?\)?)?\.xml", re.IGNORECASE
)
"""With the count that a program adds when it merges PDFs."""
_AMOUNT = re.compile(r"\d[.,]\d\d(?![.,]?\d)")


@dataclass(frozen=True)
class Attachment:
    name: str
    declared: bool
    """Whether its name or its AFRelationship says that it is the PDF's own invoice."""
    invoice: EInvoice


def invoice_attachments(file: object) -> list[Attachment]:
    """Return a PDF's e-invoices, each once. Where it declares its own, the rest are enclosures."""
    if not isinstance(file, pdfium.PdfDocument):
        return []
    with naming_damage():
        found = list(_attachments(file))
    distinct: dict[object, Attachment] = {}
    for one in [one for one in found if one.declared] or found:
        distinct.setdefault(tuple(map(one.invoice.get("fields", {}).get, FIELDS)), one)
    return list(distinct.values())


def speak_for_the_pages(attachments: list[Attachment]) -> bool:
    """Tell whether the XML is beyond question the PDF's one bill, so that no OCR is needed."""
    return [one.declared and "fields" in one.invoice for one in attachments] == [True]


def einvoice_keys(attachments: list[Attachment], pages: list[Page]) -> Record:
    """Return a record's `einvoice` or `einvoices`, or neither."""
    usable = [one for one in attachments if "fields" in one.invoice]
    broken = [one for one in attachments if "error" in one.invoice]
    if not usable:
        return {"einvoice": broken[0].invoice} if broken else {}
    own = [one for one in usable if one.declared] or _not_contradicted(usable, pages)
    if not own:
        return {"einvoice": {"error": f"{usable[0].name} is another bill than the pages show"}}
    doubts = [Reason.XML_BESIDE(name=one.name, error=one.invoice["error"]) for one in broken]
    invoices = [_with_doubts(one, doubts) for one in own]
    return {"einvoice": invoices[0]} if len(invoices) == 1 else {"einvoices": invoices}


def _attachments(pdf: pdfium.PdfDocument) -> Iterator[Attachment]:
    for index in range(pdf.count_attachments()):
        attachment = pdf.get_attachment(index)
        name, relationship = attachment.get_name(), _relationship(attachment)
        if not name.lower().endswith(".xml"):
            continue
        from receiptx.reading.einvoice.values import parse_einvoice

        standard = bool(_STANDARD_NAME.fullmatch(name)) and relationship != "Supplement"
        try:
            invoice = parse_einvoice(bytes(attachment.get_data()))
        except (DocumentError, pdfium.PdfiumError) as error:
            invoice = {"error": str(error)}
        # XML under another name may be the invoice, but it is no fault if it is something else.
        if standard or "fields" in invoice:
            yield Attachment(name[:80], standard or relationship == "Alternative", invoice)


def _relationship(attachment: pdfium.PdfAttachment) -> str:
    buffer = (raw.FPDF_WCHAR * 32)()
    raw.FPDFAttachment_GetAFRelationship(attachment, buffer, ctypes.sizeof(buffer))
    return bytes(buffer).decode("utf-16-le", "replace").rstrip("\0")


def _not_contradicted(attachments: list[Attachment], pages: list[Page]) -> list[Attachment]:
    """Return those whose number the pages show, or all under a letter that names no amount."""
    words = [word["text"] for page in pages for word in page["words"]]
    if not any(map(_AMOUNT.search, words)):
        return attachments
    text = _squeezed("".join(words))
    return [a for a in attachments if _squeezed(a.invoice["fields"]["invoicenumber"] or "") in text]


def _squeezed(text: str) -> str:
    return re.sub(r"\W", "", text).casefold()


def _with_doubts(attachment: Attachment, doubts: Sequence[str]) -> EInvoice:
    if not attachment.declared:
        doubts = [Reason.XML_UNDECLARED(name=attachment.name), *doubts]
    doubts = [*attachment.invoice.get("doubts", []), *doubts]
    return {**attachment.invoice, "doubts": doubts} if doubts else attachment.invoice
