"""Every form of a picture gives the words of the clean one."""

import struct
import zlib

import numpy as np
import pytest
import zxingcpp
from PIL import Image, ImageChops, ImageOps

from receiptx.errors import DocumentError
from receiptx.reading.document import Reader, page_pictures
from receiptx.reading.options import ReadOptions
from receiptx.reading.picture.codes import find_codes
from tests.prints import ROWS, WORDS, receipt, saved, texts

read = Reader(ReadOptions()).read


def only_page(data):
    (page,) = read(data)
    return page


def assert_boxes_hold_the_ink(data, page):
    (picture,) = page_pictures(data, [page])
    assert picture.size == (page["width"], page["height"])
    for word in page["words"]:
        x0, y0, x1, y1 = word["box"]
        ink = np.asarray(picture.convert("L").crop((x0 - 3, y0, x1 + 3, y1))) < 128
        assert ink[:, 3:8].any() and ink[:, -8:-3].any(), word
        assert not ink[:, [0, -1]].any(), word


def test_boxes_are_pixels_of_a_clean_picture():
    data = saved(receipt())
    page = only_page(data)
    assert texts(page) == WORDS
    assert (page["width"], page["height"]) == receipt().size
    assert all(0.5 < word["confidence"] <= 1 for word in page["words"])
    assert_boxes_hold_the_ink(data, page)


def transparent(picture):
    return Image.merge("LA", (Image.new("L", picture.size), ImageOps.invert(picture)))


@pytest.mark.parametrize(
    ("kind", "change"),
    [
        ("JPEG", lambda picture: picture.convert("RGB")),
        ("JPEG", lambda picture: picture.convert("CMYK")),
        ("WEBP", lambda picture: picture),
        ("HEIF", lambda picture: picture.convert("RGB")),
        ("PNG", transparent),
        ("PNG", lambda picture: transparent(picture).convert("RGBA").quantize()),
        ("PNG", ImageOps.invert),
        ("PNG", lambda picture: picture.point(lambda grey: 190 + grey // 5)),
        ("TIFF", lambda picture: picture.convert("1", dither=Image.Dither.NONE)),
        ("TIFF", lambda picture: Image.fromarray(np.asarray(picture, np.uint16) * 200 + 9000)),
    ],
    ids=[
        "jpeg",
        "cmyk",
        "webp",
        "heic",
        "alpha",
        "palette",
        "negative",
        "faded",
        "1-bit",
        "16-bit",
    ],
)
def test_formats_and_colours(kind, change):
    assert texts(only_page(saved(change(receipt()), kind))) == WORDS


@pytest.mark.parametrize("angle", [90, 180, 270, 10, -10, 3, 97, 186])
def test_a_turned_page_is_set_upright(angle):
    data = saved(receipt().rotate(angle, Image.Resampling.BICUBIC, expand=True, fillcolor=255))
    page = only_page(data)
    assert texts(page) == WORDS
    assert (page["turn"] + angle + 180) % 360 == pytest.approx(180, abs=0.7)
    assert_boxes_hold_the_ink(data, page)


@pytest.mark.parametrize("kind", ["JPEG", "TIFF"])
def test_exif_says_which_way_is_up(kind):
    exif = Image.Exif()
    exif[0x0112] = 5  # mirrored as well, so only the tag can set it right
    page = only_page(saved(receipt().transpose(Image.Transpose.TRANSPOSE), kind, exif=exif))
    assert texts(page) == WORDS


def test_a_small_receipt_on_a_large_dark_scan():
    scan = Image.fromarray(np.random.default_rng(0).integers(15, 40, (3500, 2480), np.uint8))
    scan.paste(receipt(), (1300, 2100))
    data = saved(scan, "JPEG")
    page = only_page(data)
    assert texts(page) == WORDS
    assert page["width"] < 1000
    assert_boxes_hold_the_ink(data, page)


def test_a_48_megapixel_photo():
    photo = Image.new("L", (8000, 6000), 110)
    photo.paste(receipt(size=300), (1000, 1200))
    data = saved(photo, "JPEG")
    page = only_page(data)
    assert texts(page) == WORDS
    assert_boxes_hold_the_ink(data, page)


def test_a_receipt_a_metre_long():
    rows = [("Ware", f"{k},{k % 90 + 10}") for k in range(110)]
    page = only_page(saved(receipt(rows, pitch=3)))
    assert page["height"] > 11_800
    assert texts(page) == [word for row in rows for word in row]


def test_each_page_of_a_tiff_is_read_and_backs_are_empty():
    back = ImageOps.mirror(receipt()).point(lambda grey: 200 + grey // 5)
    others = [back, Image.new("L", (300, 200), 255), receipt(ROWS[:3])]
    data = saved(receipt(), "TIFF", save_all=True, append_images=others)
    pages = read(data)
    assert [texts(page) for page in pages] == [WORDS, [], [], WORDS[:8]]


@pytest.mark.parametrize("kind", ["TIFF", "PDF"])
def test_any_of_the_pages_can_be_drawn_again(kind):
    first, *others = (receipt(ROWS[:count]) for count in (2, 3, 4))
    data = saved(first, kind, save_all=True, append_images=others)
    pages = read(data)
    assert [page["sheet"] for page in pages] == [0, 1, 2]
    drawn = list(page_pictures(data, pages))
    assert list(page_pictures(data, [pages[2], pages[0]])) == [drawn[2], drawn[0]]
    assert list(page_pictures(data, [pages[1], {**pages[0], "sheet": 3}])) == [drawn[1]]


def test_the_back_showing_through_is_not_read():
    back = receipt([("Vielen Dank für Ihren Einkauf", "")] * 12, pitch=1.3)
    page = ImageOps.mirror(back).point(lambda grey: 205 + grey * 50 // 255)
    front = Image.new("L", page.size, 255)
    front.paste(receipt())
    assert texts(only_page(saved(ImageChops.multiply(page, front)))) == WORDS


@pytest.mark.parametrize("angle", [0, 90])
def test_columns_of_digits_are_not_taken_for_lines(angle):
    rows = [(f"{4711 * k:07} {k}{k}0", "") for k in range(1, 10)]
    page = only_page(saved(receipt(rows, pitch=0.9).rotate(angle, expand=True)))
    assert texts(page) == [word for row, _ in rows for word in row.split()]


@pytest.mark.parametrize("size", [(1, 1), (3, 2000), (2000, 3), (40, 40)])
def test_noise_of_any_shape_is_a_page_without_words(size):
    noise = np.random.default_rng(0).integers(0, 256, size, np.uint8)
    assert only_page(saved(Image.fromarray(noise)))["words"] == []


def test_a_qr_code_is_kept_and_gives_no_words():
    text = "BCD\n002\n1\nSCT\n\nMorgenrot GmbH\nDE02120300000000202051\nEUR7.25"
    code = zxingcpp.create_barcode(text, zxingcpp.BarcodeFormat.QRCode).to_image(scale=6)
    page = Image.new("L", (720, 750), 255)
    page.paste(receipt())
    page.paste(Image.fromarray(np.asarray(code)), (200, 420))
    pages = read(saved(page))
    assert pages[0]["codes"] == [text]
    assert texts(pages[0]) == WORDS


@pytest.mark.parametrize(
    ("line", "encoding", "payee"),
    [
        (1, "utf-8", "Müller & Söhne"),
        (1, "iso8859-1", "Müller & Söhne"),
        (2, "iso8859-1", "Großbäckerei ÄÖÜ"),
        (2, "utf-8", "Müller & Söhne"),
        (3, "iso8859-2", "Łódź Dvořák"),
        (4, "iso8859-4", "Bērziņš"),
        (5, "iso8859-5", "Пекарна Зора"),
        (6, "iso8859-7", "Αρτοποιείο"),
        (7, "iso8859-10", "Þórður Ŋ"),
        (8, "iso8859-15", "Bœuf à 5 €"),
    ],
)
def test_a_girocode_is_read_in_the_character_set_that_it_names(line, encoding, payee):
    text = f"BCD\r\n002\r\n{line}\r\nSCT\r\n\r\n{payee}\r\nDE02120300000000202051"
    code = zxingcpp.create_barcode(text.encode(encoding), zxingcpp.BarcodeFormat.QRCode, eci=0)
    assert [found.text for found in find_codes(np.asarray(code.to_image(scale=4)))] == [text]


def png_claiming(width, height):
    data = saved(Image.new("1", (8, 8)))
    header = b"IHDR" + struct.pack(">II", width, height) + data[24:29]
    return data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:]


DOT = Image.new("1", (1, 1))


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"PK\x03\x04 a spreadsheet", "unsupported format"),
        (b"RIFF\0\0\0\0WAVEfmt ", "unsupported format"),
        (saved(receipt())[:900], "truncated or damaged PNG"),
        (saved(receipt(), "JPEG")[:5000], "truncated or damaged JPEG"),
        (saved(receipt(), "TIFF")[:5000], "truncated or damaged TIFF"),
        (saved(receipt(), "WEBP")[:900], "truncated or damaged WEBP"),
        (b"\0\0\0\x18ftypheic" + bytes(40), "truncated or damaged HEIF"),
        (png_claiming(13_000, 13_000), "pixels"),
        (png_claiming(90_000, 90_000), "pixels"),
        (saved(DOT, "TIFF", save_all=True, append_images=[DOT] * 500), "500 pages"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_with_its_cause(data, cause):
    with pytest.raises(DocumentError, match=cause):
        read(data)
