"""A stored e-invoice's XML, fetched again from its document."""

from contextlib import suppress

import pypdfium2 as pdfium

from receiptx.errors import DocumentError
from receiptx.reading.einvoice.values import parse_einvoice
from receiptx.reading.files.fetching import document_bytes
from receiptx.reading.pdf.opening import is_pdf, open_pdf
from receiptx.record import Record

_SAME_INVOICE = ("invoicenumber", "creditorname", "grossamount")


def with_whole_xml(record: Record) -> Record:
    """Add what an earlier version did not keep of the XML, if the document is still there."""
    with suppress(DocumentError):
        xml = data = document_bytes(record)
        if is_pdf(data):
            with open_pdf(data) as pdf:
                xml = attached_xml(pdf, record) or b""
        return record | {"einvoice": record["einvoice"] | parse_einvoice(xml)}
    return record


def attached_xml(pdf: pdfium.PdfDocument, record: Record) -> bytes | None:
    """Find a record's own e-invoice among the attachments of a PDF."""
    wanted = record.get("einvoice", {}).get("fields")
    for index in range(pdf.count_attachments() if wanted else 0):
        with suppress(DocumentError, pdfium.PdfiumError):
            xml = bytes(pdf.get_attachment(index).get_data())
            fields = parse_einvoice(xml)["fields"]
            if wanted and all(fields[key] == wanted.get(key) for key in _SAME_INVOICE):
                return xml
    return None
