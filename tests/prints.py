"""Small receipts as pictures and PDFs, for the tests of reading."""

import io
from pathlib import Path

import pillow_heif
import reportlab
from PIL import Image, ImageDraw, ImageFont
from reportlab.pdfgen.canvas import Canvas

FONT = Path(reportlab.__file__).parent / "fonts" / "Vera.ttf"
ROWS = [
    ("Bäckerei Morgenrot GmbH", ""),
    ("Rechnung Nr. 40817", ""),
    ("Datum 09.06.2026", ""),
    ("Roggenbrot geschnitten", "4,30"),
    ("Café crème", "2,95"),
    ("Summe EUR", "7,25"),
]
WORDS = [word for row in ROWS for word in " ".join(row).split()]


def receipt(rows=ROWS, size=36, pitch=1.5):
    width, step = 20 * size, round(size * pitch)
    picture = Image.new("L", (width, step * len(rows) + 2 * size), 255)
    draw, font = ImageDraw.Draw(picture), ImageFont.truetype(FONT, size)
    for k, (left, right) in enumerate(rows):
        draw.text((size, size + k * step), left, 0, font)
        draw.text((width - size, size + k * step), right, 0, font, anchor="ra")
    return picture


def saved(picture, kind="PNG", **options):
    file = io.BytesIO()
    if kind == "HEIF":  # Not as Pillow's plug-in, which would also take over the decoding.
        pillow_heif.from_pillow(picture).save(file, **options)
    else:
        picture.save(file, kind, **options)
    return file.getvalue()


def pdf_of(*painters, size=(300, 400), **options):
    """Return a PDF with a page for each function, which draws on a reportlab canvas."""
    file = io.BytesIO()
    canvas = Canvas(file, size, **options)
    for paint in painters:
        paint(canvas)
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def typeset(canvas, rows=ROWS):
    for k, (left, right) in enumerate(rows):
        canvas.drawString(20, 280 - 18 * k, left)
        canvas.drawRightString(280, 280 - 18 * k, right)


def texts(page):
    """Return a page's words in reading order."""
    from receiptx.document.lines import read_lines
    from receiptx.record.layout import arrange

    return [word for line in read_lines([arrange(page)]) for word in line.text.split()]
