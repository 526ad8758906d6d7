"""Photos give the rows of the flat page, and a picture of several receipts gives a page each."""

import cv2
import numpy as np
import pytest
import zxingcpp
from PIL import Image, ImageDraw, ImageFont

from benchmarks.scenes import photographed, side_by_side
from receiptx.errors import DocumentError
from receiptx.reading.document import Reader, page_pictures
from receiptx.reading.ocr.detection import strips_of
from receiptx.reading.options import ReadOptions
from receiptx.reading.picture.frames import Frame, cropped, turned, under, warped
from receiptx.record.layout import arrange
from receiptx.record.validation import checked
from tests.prints import FONT, receipt, saved

read = Reader(ReadOptions()).read
GOODS = ["Roggenbrot", "Butter", "Tomaten", "Kaffee", "Nudeln", "Bananen", "Senf", "Tee", "Honig"]


def bill(number):
    goods = [(name, f"{number}{k},{number}5") for k, name in enumerate(GOODS[: 10 - number])]
    return [
        ("Markthalle am Hafen, Filiale Nord", ""),
        (f"Rechnung 4081{number} vom 0{number}.06.2026", ""),
        *goods,
        ("Summe", f"{number}94,25"),
        ("Vielen Dank und auf Wiedersehen", ""),
    ]


def scan(number):
    return np.asarray(receipt(bill(number), size=30, pitch=1.3 + number / 10))


def pages_of(pixels, kind="PNG"):
    data = saved(Image.fromarray(pixels), kind)
    return data, read(data)


def rows(page):
    lines = arrange(page)["lines"]
    texts = ("".join(page["words"][k]["text"] for k in line["words"]) for line in lines)
    return [text.replace(",", ".") for text in texts]  # a blurred comma loses its tail


def printed(number):
    return ["".join(row).replace(" ", "").replace(",", ".") for row in bill(number)]


def assert_drawn_in_place(data, pages):
    """On the page as it is drawn again, each box holds print and has paper right below it."""
    for page, picture in zip(pages, page_pictures(data, pages), strict=True):
        assert picture.size == (page["width"], page["height"])
        grey = np.asarray(picture.convert("L"))
        for word in page["words"]:
            x0, y0, x1, y1 = word["box"]
            inside, below = grey[y0:y1, x0:x1], grey[y1 + 2 : y1 + 4, x0:x1]
            strokes = [np.abs(np.diff(part.astype(int))).mean() for part in (inside, below)]
            assert strokes[0] > 2 * strokes[1], word


@pytest.mark.parametrize(("seed", "angle"), list(enumerate([0, 8, -25, 45, 90, 160, 235])))
def test_a_curled_photo_keeps_each_amount_in_its_row(seed, angle):
    data, (page,) = pages_of(photographed(scan(1), seed, angle=angle, bend=1.3))
    assert rows(page) == printed(1)
    (stored,) = checked({"pages": [page]})["pages"]
    assert_drawn_in_place(data, [stored])


def test_a_small_photo():
    _, (page,) = pages_of(photographed(scan(1), 3, width=300), "JPEG")
    assert rows(page) == printed(1)


def test_a_price_that_the_detector_passes_over_is_still_read(monkeypatch):
    def blind_on_the_right(chances, shape, sloped):
        return [one for one in strips_of(chances, shape, sloped) if one.left < 0.7 * shape[1]]

    monkeypatch.setattr("receiptx.reading.ocr.segmenting.strips_of", blind_on_the_right)
    tight = np.asarray(receipt(bill(1), size=30, pitch=1))
    _, (page,) = pages_of(photographed(tight, 2, bend=0.3))
    assert rows(page) == printed(1)


def test_a_photo_in_a_pdf_is_drawn_in_place():
    data, pages = pages_of(photographed(scan(1), 1, width=1100), "PDF")
    assert [rows(page) for page in pages] == [printed(1)]
    assert_drawn_in_place(data, pages)


def test_a_receipt_far_from_the_camera():
    table = np.tile(np.linspace(90, 170, 4000).astype(np.uint8), (3000, 1))
    near = photographed(scan(1), 1, width=500)
    table[900:, 1500:][: len(near), : near.shape[1]] = near
    assert [rows(page) for page in pages_of(table, "JPEG")[1]] == [printed(1)]


@pytest.mark.parametrize("mesh", [[], [[[0, 0], [9, 0]]], [[[0, 0], [9, 0]], [[0, 9], [9]]]])
def test_a_broken_mesh_is_named(mesh):
    with pytest.raises(DocumentError, match="mesh"):
        list(page_pictures(saved(receipt()), [{"width": 9, "height": 9, "mesh": mesh}]))


def test_a_slanted_page_in_even_light():
    flat = np.pad(scan(1), 60, constant_values=255)
    slant = np.array([[1, 0, 0], [0, 1, 0], [2.2e-4, 0, 1]])
    _, (page,) = pages_of(cv2.warpPerspective(flat, slant, flat.shape[::-1], borderValue=255))
    assert rows(page) == printed(1)


@pytest.mark.parametrize("ink", [255, 0])
def test_a_total_on_a_dark_bar(ink):
    picture = receipt([*bill(1), ("", ""), ("", "")], size=30)
    draw, font = ImageDraw.Draw(picture), ImageFont.truetype(FONT, 30)
    top = picture.height - 100
    draw.rectangle((250, top, 570, top + 56), 70)
    draw.text((270, top + 10), "TOTAL", 255, font)
    draw.text((430, top + 10), "194,25", ink, font)
    _, (page,) = pages_of(photographed(np.asarray(picture), 0, bend=0.3))
    assert rows(page)[-1] == "TOTAL194.25"


def test_a_photo_of_a_bare_table_has_no_words():
    _, (page,) = pages_of(photographed(np.full((500, 400), 255, np.uint8), 0))
    assert page["words"] == []


@pytest.mark.parametrize("angle", [30, -44, 125])
def test_a_scan_at_any_angle(angle):
    data, (page,) = pages_of(side_by_side([scan(1)], [angle], 255))
    assert rows(page) == printed(1)
    assert "mesh" not in page
    assert_drawn_in_place(data, [page])


@pytest.mark.parametrize("ground", [255, 25, 150])
@pytest.mark.parametrize("angles", [(0, 0, 0), (4, -6, 1), (-35, 90, 172)])
def test_each_receipt_on_a_sheet_is_a_page(ground, angles):
    data, pages = pages_of(side_by_side([scan(1), scan(2), scan(3)], angles, ground))
    assert [rows(page) for page in pages] == [printed(1), printed(2), printed(3)]
    assert [page["sheet"] for page in pages] == [0, 0, 0]
    assert_drawn_in_place(data, pages[1:])


def test_two_receipts_in_a_photo():
    table = side_by_side([scan(1), scan(2)], (7, -12), 110, gap=90)
    data, pages = pages_of(photographed(table, 1, width=1400, bend=0.2))
    assert [rows(page) for page in pages] == [printed(1), printed(2)]
    assert_drawn_in_place(data, pages)


def test_a_faint_receipt_is_not_lost_beside_dark_ones():
    _, pages = pages_of(side_by_side([scan(1), scan(2) // 4 + 192, scan(3)], (3, 0, -3), 255))
    assert [rows(page) for page in pages] == [printed(1), printed(2), printed(3)]


def test_a_code_stays_with_its_receipt():
    code = zxingcpp.create_barcode("second", zxingcpp.BarcodeFormat.QRCode).to_image(scale=6)
    second = np.pad(scan(2), ((0, 220), (0, 0)), constant_values=255)
    second[-200:, 200:][: code.shape[0], : code.shape[1]] = np.asarray(code)
    pages = read(saved(Image.fromarray(side_by_side([scan(1), second], (5, -5), 255))))
    assert [page["codes"] for page in pages] == [[], ["second"]]


def test_columns_that_share_their_rows_are_one_page():
    columns = [np.asarray(receipt(bill(number)[:9], size=30)) for number in (1, 2)]
    _, pages = pages_of(np.hstack([np.pad(one, 90, constant_values=255) for one in columns]))
    assert len(pages) == 1


def test_white_patches_on_grey_paper_are_no_receipts():
    page = (np.pad(scan(1), 40, constant_values=255) * 0.8).astype(np.uint8)
    for top, bottom in ((60, 200), (440, 600)):
        page[top:bottom, 60:-60] = np.pad(scan(1), 40, constant_values=255)[top:bottom, 60:-60]
    assert len(pages_of(page)[1]) == 1


def test_a_side_column_and_a_far_footer_stay_on_their_page():
    page = Image.new("L", (1700, 2300), 255)
    aside = receipt([("Telefon und Anschrift der Filiale", "")] * 12, size=24, pitch=1.37)
    page.paste(Image.fromarray(scan(1)), (60, 100))
    page.paste(aside, (1100, 130))
    page.paste(aside, (60, 1800))
    assert len(pages_of(np.asarray(page))[1]) == 1


@pytest.mark.parametrize("seed", range(8))
def test_the_frame_of_a_part_leads_there_from_the_whole(seed):
    random = np.random.default_rng(seed)
    whole = np.zeros((400, 600), np.uint8)
    left, top = random.integers(0, 200, 2).tolist()
    box = [left, top, left + 300, top + 160]
    whole[top + 50 : top + 55, left + 90 : left + 95] = 255
    frame = Frame(turn=random.uniform(0, 360))
    part = turned(cropped(whole, box), frame.turn)
    again = frame.within(box, (600, 400)).apply(whole, *part.shape[::-1])
    assert np.argwhere(again > 99).mean(0) == pytest.approx(np.argwhere(part > 99).mean(0), abs=1.5)


@pytest.mark.parametrize("seed", range(4))
def test_a_mesh_maps_points_as_it_maps_pixels(seed):
    mesh = np.random.default_rng(seed).uniform(5, 95, (4, 3, 2))
    ramp = np.tile(np.arange(100, dtype=np.float32) + 0.5, (100, 1))
    shares = (np.dstack(np.indices((20, 30))[::-1]) + 0.5) / (30, 20)
    assert warped(ramp, mesh, 30, 20) == pytest.approx(under(mesh, shares)[..., 0], abs=0.05)
