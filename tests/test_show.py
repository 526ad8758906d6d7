"""`show`: one PNG a page, the text view, the page to send, and the files that it replaces."""

import hashlib
import io
import os
import zipfile
from pathlib import Path

import pytest
from PIL import Image, ImageColor

from receiptx import show
from receiptx.reading.files.names import escape_name
from receiptx.record.layout import arrange
from receiptx.showing.colours import FIELD_COLOURS, ITEM_COLOUR
from tests.bills import TEXT, bill, failure, lines_of
from tests.browser import MARKUP, Keys, Tab
from tests.pages import page_of
from tests.processes import IN_SHELL, on_terminal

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


def test_the_page_does_not_replace_a_file_of_another_kind(run, tmp_path):
    (tmp_path / "done.jsonl").write_text("a month of work")
    done = run("show", "--html", tmp_path / "done.jsonl", stdin=lines_of(failure()))
    assert done.returncode == 2
    assert (tmp_path / "done.jsonl").read_text() == "a month of work"


def test_a_folder_that_is_missing_is_named(run, tmp_path):
    done = run("show", "--html", tmp_path / "no" / "review.html", stdin=lines_of(failure()))
    assert done.returncode == 2
    assert b"cannot write" in done.stderr


def test_empty_input_does_not_replace_a_full_page(run, tmp_path):
    page = tmp_path / "review.html"
    show([], html=page)
    show([], html=page)
    show([bill()], html=page)
    full = page.read_bytes()
    done = run("show", "--html", page)
    assert (done.returncode, page.read_bytes()) == (2, full)
    assert b"no record" in done.stderr


@pytest.mark.parametrize("option", ["html", "output"])
def test_a_rewritten_page_or_picture_keeps_its_mode(tmp_path, option):
    paths, target = [], {option: tmp_path / "out.html"}
    show([bill()], on_written=paths.append, **target)
    paths[0].chmod(0o600)
    show([bill(invoicenumber="7")], **target)
    assert paths[0].stat().st_mode & 0o777 == 0o600


def test_each_part_of_a_member_is_drawn_on_its_own_sheet(drawn, tmp_path):
    record, colours = bill(str(tmp_path / "post.zip")), [PAPER, (200, 220, 250)]
    [page] = record["pages"]
    first, second = (Image.new("RGB", (page["width"], page["height"]), c) for c in colours)
    first.save(scan := io.BytesIO(), "TIFF", append_images=[second], save_all=True)
    with zipfile.ZipFile(record["source"], "w") as archive:
        archive.writestr("scan.tif", scan.getvalue())
    record |= {"member": "scan.tif", "sha256": hashlib.sha256(scan.getvalue()).hexdigest()}
    parts = [record | {"part": n + 1, "parts": 2, "pages": [page | {"sheet": n}]} for n in (0, 1)]
    assert [image.getpixel(BLANK_SPOT) for image in drawn(*parts)] == colours
    assert len(list((tmp_path / "out").glob("post-scan-*-part[12]-1.png"))) == 2


def text_of(*records, **options):
    show(records, text=(text := io.StringIO()), **options)
    return text.getvalue().splitlines()


def test_the_text_marks_the_chosen_values_in_their_lines():
    lines = text_of(bill(status="review"), items=True)
    assert lines[:3] == ["a.png", "REVIEW", "  net and tax do not add up"]
    assert "netamount       0.99  1153.74 (derived)" in lines
    assert "item                  2 × Brezel at 1.20: 2.40" in lines
    assert "   2  Bon [0042]   [09.06.2026]  <- invoicenumber, documentdate" in lines
    assert "   4  Torte   1.232,10" in lines


def test_the_text_shows_corrections_failures_and_what_is_not_yet_predicted(tmp_path):
    (truth := tmp_path / "truth.csv").write_text("source,invoicenumber\na.png,43\n")
    assert "invoicenumber   0.99  43 (read as 0042)" in text_of(bill(), truth=truth)
    assert text_of(failure())[1:3] == ["ERROR", "  the file is cut short"]
    assert "   5  Summe   1.234,50" in text_of({"source": "a", "pages": bill()["pages"]})


def test_a_document_s_text_cannot_drive_the_terminal(tmp_path):
    controls = "\x1b[2J\x9b2J\u202e"
    record = bill(controls, "review", creditorname=controls) | {"reasons": [controls]}
    record["pages"][0]["words"][0]["text"] = controls
    (tmp_path / "in.jsonl").write_bytes(lines_of(record))
    status, shown = on_terminal(f"{IN_SHELL} show --text in.jsonl", cwd=tmp_path)
    assert (status, shown.count("�[2J�2J�")) == (0, 4)
    assert "\x1b[2J" not in shown


def test_a_mail_s_own_text_is_drawn_without_a_complaint(drawn):
    record = bill("post.eml") | {"member": "body.eml"}
    record["pages"][0]["origin"] = "mail"
    [image] = drawn(record, warn=pytest.fail)
    assert image.crop((0, 90, 60, 112)).convert("L").getextrema() == (0, 255)


def opened(path, *records):
    show(records, html=path)
    return Tab(path.as_uri())


def test_the_page_lists_bills_to_review_first_and_fetches_and_changes_nothing(tmp_path):
    marked = bill(MARKUP, "review", creditorname=MARKUP, invoicenumber="7") | {"reasons": [MARKUP]}
    other = bill("z", invoicenumber="8", grossamount="1055.90", netamount=None)
    with opened(tmp_path / "p.html", bill("a"), bill("copy"), failure("b"), marked, other) as page:
        order = [entry.get_attribute("title") for entry in page.all(".entry")]
        assert order == [MARKUP, "b", "copy", "a", "z"]
        assert [page["#reasons"].text, page.value("creditorname")] == [MARKUP] * 2
        assert (page.browser.title, len(page.all("img"))) == ("receiptx", 1)
        page["#grossamount"].send_keys("9")
        assert page.value("grossamount") == "1234.50"
        page.press(Keys.ALT, Keys.DOWN)
        assert page["#reasons"].text == "the file is cut short"
        page["#search"].send_keys("lindenhof 55,90", Keys.ENTER)
        assert page["#source"].text == "z"
        assert page.browser.execute_script("return performance.getEntriesByType('resource')") == []
    with opened(tmp_path / "empty.html") as page:
        assert page[".note"].text == "There are no bills."


def test_an_invoice_of_several_pages_is_scrolled_and_zoomed_by_keyboard(tmp_path):
    invoice = bill("a", "review") | {"pages": [page_of(TEXT * 5)] * 3}
    invoice["fields"]["grossamount"]["page"] = 2
    with opened(tmp_path / "p.html", invoice, bill("b", invoicenumber="7")) as page:
        assert (page["#status"].text, page["#page-number"].text) == (
            "To review · 3 pages",
            "Page 1 of 3",
        )
        page["#grossamount"].click()
        page.wait_for(lambda: page["#page-number"].text == "Page 3 of 3")
        sheet, box = page[".sheet"].rect, page[".lit"].rect
        share = 156 / invoice["pages"][2]["width"]
        assert (box["x"] - sheet["x"]) / sheet["width"] == pytest.approx(share, abs=0.01)
        page.control("+")
        assert page[".sheet"].rect["width"] == pytest.approx(1.25 * sheet["width"], abs=1)
        page.press(Keys.PAGE_DOWN * 5)
        assert (page["#source"].text, page["#pager"].is_displayed()) == ("b", False)
