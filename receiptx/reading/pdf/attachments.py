"""The e-invoice inside a hybrid PDF."""

from pypdfium2 import PdfiumError

from receiptx.errors import DocumentError
from receiptx.reading.pdf.opening import is_pdf, open_pdf
from receiptx.record import EInvoice

_STANDARD_NAMES = ("factur-x.xml", "zugferd-invoice.xml", "xrechnung.xml")


def attached_einvoice(data: bytes) -> EInvoice | None:
    """Return a PDF's e-invoice, only an `error` where that is unusable, or None without one."""
    if not is_pdf(data):
        return None
    with open_pdf(data) as pdf:
        attachments = [pdf.get_attachment(index) for index in range(pdf.count_attachments())]
        named = [(attachment.get_name().lower(), attachment) for attachment in attachments]
        standard = [attachment for name, attachment in named if name in _STANDARD_NAMES]
        problem: EInvoice | None = None
        # XML under another name may be the invoice, but it is no fault if it is something else.
        for attachment in standard or [a for name, a in named if name.endswith(".xml")]:
            from receiptx.reading.einvoice.values import parse_einvoice

            try:
                return parse_einvoice(bytes(attachment.get_data()))
            except (DocumentError, PdfiumError) as error:
                problem = {"error": str(error)}
        return problem if standard else None
