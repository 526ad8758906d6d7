"""What goes to the tax adviser beside a batch: documents, master data and reversals."""

import hashlib
import io
import re
import zipfile
from datetime import date

import numpy as np
import pypdfium2 as pdfium
import pytest
from lxml import etree
from PIL import Image

from receiptx.bookkeeping.handover import converting, package
from receiptx.bookkeeping.handover.package import LinkedFile, Package, document_of, guid_of
from receiptx.books.booking import booking_of
from receiptx.books.datev import extf
from receiptx.books.datev.batch import lines_of
from receiptx.books.datev.creditors import creditors_file
from receiptx.books.datev.settings import DatevSettings
from receiptx.books.decisions import Correction
from receiptx.errors import DocumentError
from receiptx.reading.mail.body import body_pages
from receiptx.record.reasons import Reason
from receiptx.values.firm import Creditor, Firm
from tests import einvoices
from tests.books import LINDE_IBAN, LINDE_VATID, MIXED, OTHER_IBAN, batch_rows, invoice, postings
from tests.prints import saved

SETTINGS = DatevSettings(1001, 456, "skr03")
NOVEMBER = date(2026, 11, 1)
MAIL = "From: bill@linde.example\nSubject: Rechnung\nContent-Type: text/plain; charset=utf-8\n\n"


def booking(record):
    return booking_of(record, Correction(), Firm())


def picture(kind, *more, **options):
    noise = np.random.default_rng(0).integers(0, 255, (300, 200, 3), dtype=np.uint8)
    Image.fromarray(noise).save(file := io.BytesIO(), kind, append_images=more, **options)
    return file.getvalue()


@pytest.fixture
def document(tmp_path):
    def document(data, **keys):
        (path := tmp_path / "bill").write_bytes(data)
        record = invoice(str(path), sha256=hashlib.sha256(data).hexdigest())
        return document_of(booking(record | keys), SETTINGS)

    return document


def test_a_guid_depends_on_the_client_and_the_bill_alone():
    guid = guid_of(booking(invoice()), SETTINGS)
    assert re.fullmatch(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", guid)
    assert guid == guid_of(booking(invoice(**MIXED) | {"source": "moved.pdf"}), SETTINGS)
    assert guid != guid_of(booking(invoice("b.pdf")), SETTINGS)
    assert guid != guid_of(booking(invoice()), DatevSettings(1001, 457, "skr03"))


def test_each_line_of_a_bill_links_to_its_document():
    lines = lines_of(booking(invoice(**MIXED)), SETTINGS, "abc").splitlines()
    assert [line.split(b";")[19] for line in lines] == [b'"BEDI ""abc"""'] * 2


def test_a_reversal_has_the_same_lines_on_the_other_side():
    bill = invoice(creditorname='Café "Süd" ' + "x" * 60, duedate="2026-12-01", **MIXED)
    lines = lines_of(booking(bill), SETTINGS, "abc")
    data = extf.head(SETTINGS, NOVEMBER, number=2) + lines + extf.reversal(lines)
    head, (first, _, undone, _) = batch_rows(data)
    assert head[14:17] == ["20261101", "20261130", "Belege 11/2026 Nachtrag 1"]
    assert postings(data)[2:] == ["119,00 H 4900 99999 9", "53,50 H 4900 99999 8"]
    assert undone == first | {
        "Soll/Haben-Kennzeichen": "H",
        "Buchungstext": f"Storno {first['Buchungstext']}"[:60],
        "Fälligkeit": "",
    }


def test_only_another_booking_needs_a_reversal():
    lines = lines_of(booking(invoice()), SETTINGS)
    assert extf.same_booking(lines, lines_of(booking(invoice(duedate="2026-12-01")), SETTINGS, "a"))
    assert not extf.same_booking(lines, lines_of(booking(invoice(invoicenumber="7")), SETTINGS))


@pytest.mark.parametrize(
    ("kind", "suffix"), [("PDF", ".pdf"), ("PNG", ".png"), ("JPEG", ".jpg"), ("TIFF", ".tif")]
)
def test_what_datev_takes_goes_unchanged_and_is_named_by_its_content(document, kind, suffix):
    sent = document(data := picture(kind))
    assert (sent.name, sent.data) == (f"2026-11-03_{sent.guid}{suffix}", data)


def test_an_xml_invoice_goes_unchanged(document):
    sent = document(einvoices.UBL.encode(), einvoice={}, pages=[])
    assert (sent.name[-4:], sent.data) == (".xml", einvoices.UBL.encode())


@pytest.mark.parametrize("kind", ["WEBP", "HEIF"])
def test_another_picture_becomes_a_pdf(document, kind):
    sent = document(saved(Image.new("RGB", (200, 300), "white"), kind))
    [page] = pdfium.PdfDocument(sent.data)
    [shown] = page.get_objects()
    assert (sent.name[-4:], shown.get_px_size()) == (".pdf", (200, 300))


def test_a_mail_becomes_a_pdf_with_its_text_and_the_mail_attached(document):
    mail = f"{MAIL}Bürobedarf Łódź\nSumme 119,00 €\n".encode()
    pdf = pdfium.PdfDocument(document(mail, pages=body_pages(mail)).data)
    text = pdf[0].get_textpage().get_text_range()
    assert text.splitlines()[:2] == ["Bürobedarf Lódz", "Summe 119,00 €"]
    assert bytes(pdf.get_attachment(0).get_data()) == mail


def test_a_bill_of_a_batch_scan_gets_only_its_own_pages(document):
    scan = picture("PDF", Image.new("RGB", (100, 100)), save_all=True)
    sent = document(scan, part=2, parts=2, pages=[invoice()["pages"][0] | {"sheet": 1}])
    assert [page.get_size() for page in pdfium.PdfDocument(sent.data)] == [(100, 100)]


def test_a_document_that_is_too_large_is_compressed_or_refused(document, monkeypatch):
    monkeypatch.setattr(converting, "_MOST_BYTES", 40_000)
    assert len(document(picture("TIFF")).data) <= 40_000
    monkeypatch.setattr(converting, "_MOST_BYTES", 1000)
    with pytest.raises(DocumentError) as refusal:
        document(picture("PDF"))
    assert refusal.value.args[0].reason is Reason.DOCUMENT_TOO_LARGE


def test_a_package_is_flat_and_lists_each_document_once():
    with Package(file := io.BytesIO()) as sent:
        assert all(sent.add(LinkedFile(guid, f"{guid}.pdf", b"%PDF-")) for guid in "aba")
    archive = zipfile.ZipFile(file)
    assert archive.namelist() == ["a.pdf", "b.pdf", "document.xml"]
    root = etree.fromstring(archive.read("document.xml"))
    assert root.tag == "{http://xml.datev.de/bedi/tps/document/v06.0}archive"
    assert re.fullmatch(r"[\d-]{10}T[\d:]{8}", root.findtext("{*}header/{*}date"))
    first, _ = root.findall("{*}content/{*}document")
    assert first.attrib == {"guid": "a", "type": "1", "processID": "1"}
    assert first[0].attrib == {"name": "a.pdf", f"{{{root.nsmap['xsi']}}}type": "File"}


@pytest.mark.parametrize("limit", ["_MOST_DOCUMENTS", "_MOST_BYTES"])
def test_a_full_package_takes_no_more(monkeypatch, limit):
    monkeypatch.setattr(package, limit, 2)
    with Package(io.BytesIO()) as sent:
        assert [sent.add(LinkedFile(guid, guid, b"x")) for guid in "abc"] == [True, True, False]
    assert len(sent) == 2


def test_master_data_has_each_creditors_own_account_once():
    ibans = ("DE00123", LINDE_IBAN, OTHER_IBAN)
    linde = Creditor("Linde Büro; Bedarf", "70001", vatids=("1234567", LINDE_VATID), ibans=ibans)
    others = [Creditor("Kiosk"), Creditor("Bäcker", "1000"), Creditor("Diverse", "99999")]
    head, [row] = batch_rows(creditors_file([linde, *others, linde], SETTINGS, NOVEMBER))
    assert (len(head), head[2:5], head[14:22]) == (
        31,
        ["16", "Debitoren/Kreditoren", "5"],
        [""] * 8,
    )
    assert len(row) == 254
    cells = [list(row.values())[column - 1] for column in (1, 2, 7, 9, 10, 45, 56)]
    assert cells == ["70001", "Linde Büro, Bedarf", "2", "DE", "136695976", LINDE_IBAN, OTHER_IBAN]
    assert creditors_file(others, SETTINGS, NOVEMBER) == b""
