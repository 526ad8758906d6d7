"""`show`: one PNG a page."""

import hashlib
import os
from pathlib import Path

import pytest
from PIL import Image, ImageColor

from receiptx import show
from receiptx.layout import arrange
from receiptx.reading.files.names import escape_name
from receiptx.showing.colours import FIELD_COLOURS, ITEM_COLOUR
from tests.bills import bill, failure, lines_of

PAPER = (250, 240, 200)
BLANK_SPOT = (262, 85)


@pytest.fixture
def scanned(tmp_path):
    def scanned(name="a.png", pages=1):
        record = bill(escape_name(str(tmp_path / name)))
        image = Image.new("RGB", (record["pages"][0]["width"], record["pages"][0]["height"]), PAPER)
        image.save(tmp_path / name, append_images=[image] * (pages - 1), save_all=pages > 1)
        sha256 = hashlib.sha256((tmp_path / name).read_bytes()).hexdigest()
        return record | {"sha256": sha256, "pages": record["pages"] * pages}

    return scanned


@pytest.fixture
def drawn(tmp_path):
    def drawn(*records, **options):
        paths = []
        show(records, tmp_path / "out", on_written=paths.append, **options)
        return [Image.open(path).convert("RGB") for path in paths]

    return drawn


def has_colour(image, box, colour):
    return ImageColor.getrgb(colour) in {rgb for _, rgb in image.crop(box).getcolors(1 << 20)}


def test_each_field_is_boxed_in_its_colour_on_the_file_s_own_page(run, scanned, tmp_path):
    record = scanned(os.fsdecode(b"B\xe4cker.png"))
    done = run("show", stdin=lines_of(record), cwd=tmp_path)
    assert (done.returncode, done.stderr) == (0, b"")
    [name] = done.stdout.decode().splitlines()
    image = Image.open(tmp_path / name)
    assert image.getpixel(BLANK_SPOT) == PAPER
    for field in ("invoicenumber", "documentdate", "grossamount"):
        x0, y0, _, y1 = record["fields"][field]["box"]
        assert has_colour(image, (x0 - 3, y0, x0 + 1, y1), FIELD_COLOURS[field])


def test_a_field_is_drawn_only_on_its_page(scanned, drawn):
    record = scanned("a.tif", pages=2)
    field = record["fields"]["grossamount"]
    field["page"] = 1
    box, colour = (150, 115, 260, 148), FIELD_COLOURS["grossamount"]
    assert [has_colour(image, box, colour) for image in drawn(record)] == [False, True]


def test_items_and_line_classes_are_drawn_on_request(scanned, drawn):
    record = scanned()
    record["pages"] = [arrange(record["pages"][0])]
    record["pages"][0]["lines"][2]["predicted"] = "item"
    [plain] = drawn(record)
    [full] = drawn(record, lines=True, items=True)
    edge = (0, 90, 3, 112)
    assert [has_colour(image, edge, ITEM_COLOUR) for image in (plain, full)] == [False, True]
    assert plain.getpixel((5, 75)) == PAPER != full.getpixel((5, 75))


@pytest.mark.parametrize(
    ("spoil", "cause"), [(Path.unlink, b"not there"), (lambda p: p.write_text("new"), b"changed")]
)
def test_a_file_that_is_gone_or_changed_is_redrawn(run, scanned, tmp_path, spoil, cause):
    record = scanned()
    spoil(tmp_path / "a.png")
    done = run("show", "--output", tmp_path / "out", stdin=lines_of(record))
    assert done.returncode == 1
    assert cause in done.stderr
    [path] = (tmp_path / "out").iterdir()
    assert Image.open(path).crop((0, 90, 60, 112)).convert("L").getextrema() == (0, 255)


def test_a_document_without_pages_gets_a_picture_of_its_values(drawn):
    invoice, error = drawn(bill("a.xml") | {"pages": []}, failure("b.pdf"))
    assert has_colour(invoice, (0, 0, *invoice.size), FIELD_COLOURS["netamount"])
    assert error.height < invoice.height


def test_pictures_stay_in_their_folder_and_equal_names_stay_apart(drawn, tmp_path):
    drawn(bill("2025/a.png"), bill("2026/a.png"), bill("../../-a\n.png"), bill(".."))
    assert len(list((tmp_path / "out").glob("[a-z]*-1.png"))) == 4


def test_the_review_page_does_not_replace_a_file_of_another_kind(run, tmp_path):
    (tmp_path / "done.jsonl").write_text("a month of work")
    done = run("show", "--html", tmp_path / "done.jsonl", stdin=lines_of(failure()))
    assert done.returncode == 2
    assert (tmp_path / "done.jsonl").read_text() == "a month of work"


def test_a_folder_that_is_missing_is_named(run, tmp_path):
    done = run("show", "--html", tmp_path / "no" / "review.html", stdin=lines_of(failure()))
    assert done.returncode == 2
    assert b"cannot write" in done.stderr
