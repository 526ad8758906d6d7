"""What a letterhead prints up or down a margin, or as a picture, is read."""

import pytest

from receiptx.layout import arrange
from receiptx.reading.document import Reader
from receiptx.reading.options import ReadOptions
from tests.prints import WORDS, pdf_of, texts, typeset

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
    (plain,) = read(pdf_of(typeset)).pages
    (page,) = read(pdf_of(lambda canvas: (margin(canvas, turn), typeset(canvas)))).pages
    assert texts(page) == WORDS + " ".join(LEGAL).split()
    assert arrange(page)["lines"][:-2] == arrange(plain)["lines"]
    for word in page["words"][len(WORDS) :]:
        x0, y0, x1, y1 = word["box"]
        assert word["turn"] == turn
        assert y1 - y0 > x1 - x0
        assert x1 < 0.07 * page["width"] if turn == 90 else x0 > 0.93 * page["width"]
