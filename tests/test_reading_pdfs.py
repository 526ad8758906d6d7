"""A PDF's own text is used where it is what the page shows, and only there."""

import io
import re

import numpy as np
import pypdfium2 as pdfium
import pytest
import zxingcpp
from PIL import Image
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase import pdfmetrics, ttfonts

from receiptx.errors import DocumentError
from receiptx.reading.document import Reader, page_pictures
from receiptx.reading.options import ReadOptions
from receiptx.reading.pdf.objects import objects_of
from receiptx.reading.pdf.opening import open_pdf, render
from receiptx.reading.pdf.scans import grey_pixels
from tests.prints import FONT, WORDS, pdf_of, receipt, saved, texts, typeset

read = Reader(ReadOptions()).read
POOR_OCR = [("Backerel Morgenr0t", ""), ("Surnme EUR", "1,25")]


def scan(canvas):
    page = Image.new("L", (900, 1200), 255)
    page.paste(receipt(), (60, 200))
    canvas.drawImage(ImageReader(page), 0, 0, 300, 400)


def test_each_page_takes_its_own_source():
    pages = read(pdf_of(typeset, scan))
    assert [(page["origin"], texts(page)) for page in pages] == [("pdf", WORDS), ("ocr", WORDS)]


def invisible_text(canvas):
    scan(canvas)
    text = canvas.beginText(20, 280)
    text.setTextRenderMode(3)
    text.textLines([" ".join(row) for row in POOR_OCR])
    canvas.drawText(text)


def covered_text(canvas):
    typeset(canvas, POOR_OCR)
    scan(canvas)


@pytest.mark.parametrize("paint", [invisible_text, covered_text])
def test_a_scanners_hidden_text_is_ignored(paint):
    (page,) = read(pdf_of(paint))
    assert (page["origin"], texts(page)) == ("ocr", WORDS)


def test_a_stamp_does_not_make_a_scan_digital():
    (page,) = read(pdf_of(lambda canvas: (scan(canvas), canvas.drawString(20, 30, "Bezahlt"))))
    assert texts(page) == [*WORDS, "Bezahlt"]


@pytest.mark.parametrize("shift", [3, 0xE000])
def test_text_with_a_broken_font_encoding_is_read_from_its_pixels(shift):
    pdfmetrics.registerFont(ttfonts.TTFont("Vera", FONT))
    data = pdf_of(lambda canvas: (canvas.setFont("Vera", 12), typeset(canvas)), pageCompression=0)
    broken = re.sub(
        rb"(<\w\w> <)(\w{4})>", lambda m: b"%b%04X>" % (m[1], int(m[2], 16) + shift), data
    )
    assert read(data)[0]["origin"] == "pdf"
    (page,) = read(broken)
    assert (page["origin"], texts(page)) == ("ocr", WORDS)


def test_a_logo_and_a_qr_code_on_a_digital_page_are_read():
    code = zxingcpp.create_barcode("BCD 7,25", zxingcpp.BarcodeFormat.QRCode).to_image(scale=8)

    def paint(canvas):
        canvas.drawImage(ImageReader(receipt([("SONNENKORN", "")], 60)), 20, 330, 280, 50)
        canvas.drawImage(ImageReader(Image.fromarray(np.asarray(code))), 20, 90, 60, 60)
        typeset(canvas)

    pages = read(pdf_of(paint))
    assert pages[0]["origin"] == "pdf"
    assert texts(pages[0]) == ["SONNENKORN", *WORDS]
    assert pages[0]["codes"] == ["BCD 7,25"]


@pytest.mark.parametrize(("drawn", "shown"), [(0, 0), (0, 90), (90, 90), (180, 0), (270, 180)])
def test_boxes_lie_on_the_upright_page_however_it_is_stored(drawn, shown):
    def paint(canvas):
        canvas.translate(250, 300)
        canvas.rotate(drawn)
        canvas.translate(-150, -200)
        typeset(canvas)

    document, file = pdfium.PdfDocument(pdf_of(paint, size=(500, 600))), io.BytesIO()
    document[0].set_rotation(shown)
    document[0].set_cropbox(30, 50, 480, 590)
    document.save(file)
    (page,) = read(file.getvalue())
    assert (page["origin"], texts(page)) == ("pdf", WORDS)
    (picture,) = page_pictures(file.getvalue(), [page])
    for word in page["words"]:
        x0, y0, x1, y1 = word["box"]
        assert picture.crop(word["box"]).convert("L").getextrema()[0] < 50
        picture.paste("white", (x0 - 2, y0 - 6, x1 + 2, y1 + 8))
    assert picture.convert("L").getextrema()[0] > 200


def test_without_ocr_a_scan_has_a_size_but_no_words():
    digital, scanned = read(pdf_of(typeset, scan), ocr=False)
    assert texts(digital) == WORDS
    assert (scanned["words"], scanned["width"]) == ([], digital["width"])


def crowded(canvas):
    for k in range(800):
        canvas.drawString(0, k * 20, "a b " * 100)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: pdf_of(typeset, encrypt="secret"), "encrypted"),
        (lambda: pdf_of(typeset)[:700], "truncated or damaged PDF"),
        (lambda: pdf_of(*[lambda canvas: None] * 501), "500 pages"),
        (lambda: pdf_of(crowded), "words"),
        (
            lambda: re.sub(rb"/(Width|Height) \d+", rb"/\1 60000", pdf_of(scan)),
            "pixels",
        ),
    ],
)
def test_a_bad_pdf_is_refused_with_its_cause(make, cause):
    with pytest.raises(DocumentError, match=cause):
        read(make())


def stamped(canvas):
    canvas.freeTextAnnotation("Bezahlt", "/Helv 30 Tf", Rect=(20, 20, 200, 60))


def upside_down(canvas):
    canvas.translate(300, 400)
    canvas.rotate(180)


def half_clipped(canvas):
    (path := canvas.beginPath()).rect(0, 0, 100, 400)
    canvas.clipPath(path, stroke=0)


@pytest.mark.parametrize("mode", ["L", "RGB"])
@pytest.mark.parametrize("before", [lambda canvas: None, stamped, upside_down, half_clipped])
def test_a_jpeg_page_gives_the_pixels_that_a_viewer_shows(mode, before):
    jpeg = ImageReader(io.BytesIO(saved(receipt().resize((900, 1200)).convert(mode), "JPEG")))
    data = pdf_of(lambda canvas: (before(canvas), canvas.drawImage(jpeg, 0, 0, 300, 400)))
    with open_pdf(data) as document:
        page = document[0]
        pixels = grey_pixels(page, objects_of(page), 3)
        assert np.abs(pixels - np.asarray(render(page, 3, "L"), int)).max() < 30
