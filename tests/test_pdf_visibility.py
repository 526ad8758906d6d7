"""A PDF's words are those that a viewer shows."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageFont

from receiptx.reading.document import Reader, page_pictures
from receiptx.reading.options import ReadOptions
from tests.pdfs import FONTS, LETTER, form, pdf, stream, text
from tests.prints import FONT, texts

read = Reader(ReadOptions()).read
OLD, NEW = text("122,57"), text("595,00")
BOX = " 15 194 80 20 re "
WHITE = f" q 1 g {BOX} f Q "
PLACE = "/Rect[15 194 95 214]"
APPEARANCE = form("1 g 0 0 80 20 re f 0 g" + text("595,00", 5, 6), box="0 0 80 20")
DRAWN = "/AP<</N 7 0 R>>"


def notes(*each):
    return {"annotations": [f"/Subtype/FreeText{PLACE}{keys}" for keys in each], "x": APPEARANCE}


def field(keys="", form_keys="", kind="Tx", grey=0):
    widget = f"/Subtype/Widget/FT/{kind}/T(sum)/V(595,00)/DA(/F 12 Tf {grey} g){PLACE}{keys}"
    catalog = f"/AcroForm<</Fields[8 0 R]/DR<<{FONTS}>>{form_keys}>>"
    return {"annotations": widget, "catalog": catalog, "x": APPEARANCE}


def shown(data, ocr=False):
    """Return the words below the letterhead."""
    (page,) = read(data, ocr=ocr)
    assert (page["origin"], texts(page)[: len(LETTER)]) == ("pdf", LETTER)
    return " ".join(texts(page)[len(LETTER) :])


def image(picture, keys=""):
    keys += f"/Subtype/Image/Width {picture.width}/Height {picture.height}/BitsPerComponent 8"
    return stream(picture.tobytes().hex(), f"{keys}/ColorSpace/DeviceGray/Filter/ASCIIHexDecode")


PICTURE = " q 80 0 0 20 15 194 cm /X Do Q "
HIDDEN = {
    "white box": (OLD + WHITE, {}),
    "black box": (f"{OLD} q 0 g {BOX} f Q", {}),
    "coloured box": (f"{OLD} q .9 .2 .2 rg {BOX} f Q", {}),
    "thick line": (f"{OLD} q 1 G 16 w 15 204 m 95 204 l S Q", {}),
    "box in a form": (f"{OLD} /X Do", {"x": form(WHITE)}),
    "picture": (OLD + PICTURE, {"x": image(Image.new("L", (8, 2), 230))}),
    "square": (OLD, {"annotations": f"/Subtype/Square/IC[1 1 1]/C[1 1 1]{PLACE}"}),
    "stamp": (
        OLD,
        {
            "annotations": f"/Subtype/Stamp/AP<</N 7 0 R>>{PLACE}",
            "x": form(WHITE, box="15 194 95 214"),
        },
    ),
    "white": (text("122,57", state="1 g"), {}),
    "white ink": (text("122,57", state="0 0 0 0 k"), {}),
    "nearly white": (text("122,57", state=".97 g"), {}),
    "black on black": (f"q 0 g {BOX} f Q {OLD}", {}),
    "blue on blue": (f"q 0 0 .8 rg {BOX} f {OLD} Q", {}),
    "invisible": (text("122,57", state="3 Tr"), {}),
    "only a clip": (text("122,57", state="7 Tr"), {}),
    "white outline": (text("122,57", state="1 G 1 Tr"), {}),
    "clear": (text("122,57", state="/Clear gs"), {}),
    "nearly clear": (text("122,57", state="/Faint gs"), {}),
    "clear form": ("q /Clear gs /X Do Q", {"x": form(OLD, "/Group<</S/Transparency>>")}),
    "speck": (text("122,57", state="/F .5 Tf"), {}),
    "layer": (f"/OC /Off BDC {OLD} EMC", {}),
    "form on a layer": ("/X Do", {"x": form(OLD, "/OC 6 0 R")}),
    "clipped": (f"q 0 0 10 10 re W n {OLD} Q", {}),
    "outside its form": ("/X Do", {"x": form(OLD, box="0 0 10 10")}),
    "off the page": (text("122,57", x=-100) + text("122,57", y=420), {}),
    "cropped": (OLD, {"page": "/CropBox[0 250 300 400]"}),
    "hidden note": ("", notes(f"{DRAWN}/F 2")),
    "note for print": ("", notes(f"{DRAWN}/F 36")),
    "note on a layer": ("", notes(f"{DRAWN}/OC 6 0 R")),
    "hidden field": ("", field("/F 6")),
    "white field": ("", field(grey=1)),
    "closed note": ("", {"annotations": f"/Subtype/Text/Contents(122,57){PLACE}"}),
}


@pytest.mark.parametrize(("content", "options"), HIDDEN.values(), ids=HIDDEN)
def test_hidden_text_is_not_read(content, options):
    assert shown(pdf(content, **options)) == ""


SHOWN = {
    "on a box": (f"q .8 g {BOX} f Q {OLD}", {}),
    "white on black": (f"q 0 g {BOX} f 1 g {OLD} Q", {}),
    "red on green": (f"q 0 .5 0 rg {BOX} f 1 0 0 rg {OLD} Q", {}),
    "light grey": (text("122,57", state=".85 g"), {}),
    "outline": (text("122,57", state="/Clear gs 1 Tr .3 w"), {}),
    "under a veil": (f"{OLD} q /Half gs {WHITE} Q", {}),
    "under a marker": (f"{OLD} q /Multiply gs 1 1 0 rg {BOX} f Q", {}),
    "highlighted": (OLD, {"annotations": f"/Subtype/Highlight/C[1 1 0]{PLACE}"}),
    "in a frame": (f"{OLD} {BOX} S", {}),
    "cut into": (f"{OLD} q 1 g 53.5 194 20 20 re f Q", {}),
    "layer": (f"/OC /On BDC {OLD} EMC", {}),
    "under a hidden layer": (f"{OLD} /OC /Off BDC {WHITE} {NEW} EMC", {}),
    "in a form": ("q 2 0 0 2 0 0 cm /X Do Q", {"x": form(text("122,57", 10, 100, "/F 6 Tf"))}),
    "struck twice": (OLD + text("122,57", x=20.4), {}),
    "restated": (f"/Span<</ActualText(595,00)>>BDC {OLD} EMC", {}),
    "named digit": (text("122,5") + f"/Span<</ActualText(7)>>BDC {text('T', 50)} EMC", {}),
    "drawn anew": (OLD + WHITE + OLD, {}),
    "under a watermark": (
        f"{OLD} BT /F 60 Tf .9 g /Half gs .7 .7 -.7 .7 30 150 Tm (KOPIE) Tj ET",
        {},
    ),
}


@pytest.mark.parametrize(("content", "options"), SHOWN.values(), ids=SHOWN)
def test_text_that_shows_is_read_once(content, options):
    assert shown(pdf(content, **options)) == "122,57"


CORRECTED = {
    "box": (OLD + WHITE + NEW, {}),
    "layers": (f"/OC /Off BDC {OLD} EMC {NEW}", {}),
    "form": (f"{OLD} /X Do", {"x": form(WHITE + NEW)}),
    "note": (OLD, notes(DRAWN)),
    "note after a stray clip": ("2 0 0 2 0 0 cm 0 0 1 1 re W n q q", notes(DRAWN)),
    "bare note": (OLD, notes("/Contents(595,00)/C[1 1 1]/DA(/Helv 12 Tf)")),
    "notes on layers": ("", notes("/Contents(595,00)/OC 5 0 R", "/Contents(122,57)/OC 6 0 R")),
    "two notes": ("", notes("/Contents(122,57)", "/Contents(595,00)/C[1 1 1]")),
    "field": (OLD, field(DRAWN)),
    "field without its form": ("", field(DRAWN) | {"catalog": ""}),
    "bare field": ("", field()),
    "white field on black": (f"0 g {BOX} f", field(grey=1)),
    "bare choice": ("", field("/Ff 131072/Opt[(1)(595,00)]", kind="Ch")),
    "field of boxes": ("", field("/Ff 16777216/MaxLen 6")),
    "stale field": (
        "",
        field(DRAWN, "/NeedAppearances true") | {"x": APPEARANCE.replace("595,00", "122,57")},
    ),
}


@pytest.mark.parametrize("rotate", [0, 90, 180, 270])
@pytest.mark.parametrize(("content", "options"), CORRECTED.values(), ids=CORRECTED)
def test_what_is_filled_in_or_corrected_is_read_and_drawn(content, options, rotate):
    data = pdf(content, **options, page=f"/Rotate {rotate}/CropBox[5 30 290 390]")
    assert shown(data) == "595,00"
    (page,) = read(data, ocr=False)
    (picture,) = page_pictures(data, [page])
    (box,) = (word["box"] for word in page["words"] if word["text"] == "595,00")
    assert (np.asarray(picture.crop(box).convert("L")) < 128).mean() > 0.1


@pytest.mark.parametrize("patch", ["9", "92,5"])
def test_a_word_that_is_corrected_in_part_stays_one(patch):
    wide = 6.672 * len(patch.replace(",", "")) + 3.336 * patch.count(",")
    cover = f"q 1 g 26.672 194 {wide} 20 re f Q"
    data = pdf(OLD + text("EUR", x=200) + cover + text(patch, x=26.672))
    assert shown(data) == "192,57 EUR"


@settings(max_examples=25)
@given(st.lists(st.booleans(), min_size=5, max_size=5), st.floats(5, 12), st.floats(0, 1))
def test_just_the_covered_words_of_a_line_are_missing(covered, size, shift):
    step = (5 * 0.556 + 0.278) * size
    numbers = [f"{k}1740" for k in range(5)]
    content = text(" ".join(numbers), 20 + shift, 200 + shift, f"/F {size:.3f} Tf") + "1 g"
    for k in np.flatnonzero(covered):
        content += f" {19.5 + shift + k * step:.2f} 195 {step:.2f} 20 re f"
    assert shown(pdf(content)).split() == [n for k, n in enumerate(numbers) if not covered[k]]


def test_a_picture_pasted_over_text_is_read_by_ocr_and_marked_so():
    patch = Image.new("L", (320, 80), 255)
    ImageDraw.Draw(patch).text((20, 10), "595,00", 0, ImageFont.truetype(FONT, 48))
    data = pdf(OLD + PICTURE, x=image(patch))
    assert shown(data, ocr=True) == "595,00"
    words = read(data)[0]["words"]
    assert [word["text"] for word in words if word["confidence"] < 1] == ["595,00"]


def test_a_filled_field_on_a_scan_is_read_from_its_pixels():
    data = pdf("300 0 0 400 0 0 cm /X Do", **field() | {"x": image(Image.new("L", (30, 40), 250))})
    (page,) = read(data)
    assert (page["origin"], texts(page)) == ("ocr", ["595,00"])


def test_a_heap_of_corrections_is_read_from_its_pixels():
    (page,) = read(pdf("".join(text(f"{k}22,57") + WHITE for k in range(20)) + NEW))
    assert texts(page) == [*LETTER, "595,00"]


@pytest.mark.parametrize("unit", [2, 10, 72])
def test_a_page_in_larger_units_reads_the_same(unit):
    (plain,), (page,) = (read(pdf(OLD, unit=one)) for one in (1, unit))
    assert (page["origin"], texts(page)) == ("pdf", texts(plain))
    boxes = [[word["box"] for word in one["words"]] for one in (plain, page)]
    assert np.abs(np.subtract(*boxes)).max() <= 1


LINE = "Gesamtbetrag 19 % 1.951,60 €"


@settings(max_examples=25)
@given(st.floats(0, 1))
def test_letter_spacing_splits_no_word(spacing):
    assert shown(pdf(text(LINE, 5, state=f"/F 6 Tf {6 * spacing:.2f} Tc"))) == LINE


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (text("R E C H N U N G   2 0 2 6 - 0 5 1"), "RECHNUNG 2026-051"),
        (text("Ihre R E C H N U N G vom Mai"), "Ihre RECHNUNG vom Mai"),
        (text("S U M M E :  1 2 2 , 5 7"), "SUMME: 122,57"),
        ("".join(text(c, 20 + 14 * k) for k, c in enumerate("4081 7730") if c != " "), "4081 7730"),
        (text("SUMME", state="4 Tc") + text("19", 200, 180, "4 Tc"), "SUMME 19"),
        (text("Wasser 6 x 1 l à 2 €"), "Wasser 6 x 1 l à 2 €"),
        (text("Pos 1 2 5 Stück"), "Pos 1 2 5 Stück"),
        ("".join(text(c, 20 + 30 * k) for k, c in enumerate("12345")), "1 2 3 4 5"),
    ],
    ids=["typed", "among words", "amount", "placed", "short", "sizes", "counts", "cells"],
)
def test_spaced_letters_are_joined_and_single_figures_are_not(content, words):
    assert shown(pdf(content)) == words


@pytest.mark.parametrize("rotate", [0, 90, 180, 270])
@pytest.mark.parametrize("order", [iter, reversed])
def test_characters_that_are_painted_singly_make_words(order, rotate):
    places = [20, 26.672, 33.344, 40.016, 43.352, 50.024]
    content = "".join(text(c, x) for c, x in order(list(zip("122,57", places, strict=True))))
    assert shown(pdf(content + text("EUR", 60), page=f"/Rotate {rotate}")) == "122,57 EUR"


def test_a_page_typeset_at_a_slant_is_read_from_its_pixels():
    data = pdf(OLD).replace(b"1.0 0 0 1.0 0 0 cm", b"1 .1 -.1 1 50 0 cm")
    (page,) = read(data)
    assert (page["origin"], texts(page)) == ("ocr", [*LETTER, "122,57"])
