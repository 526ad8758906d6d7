"""What a letterhead prints up or down a margin, or as a picture, is read."""

import pypdfium2 as pdfium
import pytest
from reportlab.lib.utils import ImageReader

from receiptx.reading.document import Reader
from receiptx.reading.options import ReadOptions
from receiptx.record.layout import arrange
from tests.prints import WORDS, pdf_of, saved, texts, typeset

read = Reader(ReadOptions()).read
LEGAL = ["Morgenrot Backwaren GmbH", "Amtsgericht Kassel HRB 4711"]


def margin(canvas, turn):
    canvas.saveState()
    canvas.translate(*((9, 120) if turn == 90 else (292, 300)))
    canvas.rotate(turn)
    canvas.setFontSize(6)
    for k, line in enumerate(LEGAL):
        canvas.drawString(0, -7 * k, line)
    canvas.restoreState()


@pytest.mark.parametrize("turn", [90, 270])
def test_text_along_a_margin_follows_the_rows_and_leaves_them_alone(turn):
    (plain,) = read(pdf_of(typeset))
    (page,) = read(pdf_of(lambda canvas: (margin(canvas, turn), typeset(canvas))))
    assert texts(page) == WORDS + " ".join(LEGAL).split()
    assert arrange(page)["lines"][:-2] == arrange(plain)["lines"]
    for word in page["words"][len(WORDS) :]:
        x0, y0, x1, y1 = word["box"]
        assert word["turn"] == turn
        assert y1 - y0 > x1 - x0
        assert x1 < 0.07 * page["width"] if turn == 90 else x0 > 0.93 * page["width"]


A4 = (595, 842)
BODY = [(f"Position {k} Roggenbrot geschnitten", f"{k},30") for k in range(1, 13)]
HEAD = "MORGENROT"
SIDE = ["Morgenrot Backwaren", "Lindenallee 12", "34117 Kassel", "Telefon 0561 4711"]
FOOT = ["Morgenrot Backwaren GmbH, Sitz Kassel", "USt-IdNr. DE136695976", "Kasseler Bank eG"]


def body(canvas):
    canvas.setFont("Helvetica", 10)
    for k, (left, right) in enumerate(BODY):
        canvas.drawString(70, 560 - 16 * k, left)
        canvas.drawRightString(440, 560 - 16 * k, right)


def letterhead(canvas, turn=90):
    canvas.setFont("Helvetica-Bold", 26)
    canvas.drawString(330, 770, HEAD)
    canvas.setFont("Helvetica", 7)
    for k, line in enumerate(SIDE):
        canvas.drawString(470, 580 - 9 * k, line)
    for k, line in enumerate(FOOT):
        canvas.drawString(70, 122 - 9 * k, line)
    canvas.saveState()
    canvas.translate(*((24, 300) if turn == 90 else (575, 700)))
    canvas.rotate(turn)
    for k, line in enumerate(LEGAL):
        canvas.drawString(0, -9 * k, line)
    canvas.restoreState()


def drawn(*painters):
    data = pdf_of(lambda canvas: [paint(canvas) for paint in painters], size=A4)
    return pdfium.PdfDocument(data)[0].render(300 / 72, grayscale=True).to_pil()


def test_a_letterhead_that_is_one_picture_behind_the_text_is_read():
    def page(canvas):
        canvas.drawImage(ImageReader(drawn(letterhead)), 0, 0, *A4)
        body(canvas)

    (page,) = read(pdf_of(page, size=A4))
    assert page["origin"] == "pdf"
    for line in [HEAD, *SIDE[:2], *FOOT, *LEGAL]:
        assert line in " ".join(texts(page))


@pytest.mark.parametrize("turn", [90, 270])
def test_a_scans_margin_is_read_too(turn):
    scan = drawn(body, lambda canvas: letterhead(canvas, turn)).rotate(0.8, fillcolor=255)
    (page,) = read(saved(scan))
    legal = " ".join(LEGAL).split()
    assert texts(page)[-len(legal) :] == legal
    assert [word.get("turn") for word in page["words"]].count(turn) == len(legal)
    assert min(map(len, [text for text in texts(page) if not text.isdigit()])) > 1
