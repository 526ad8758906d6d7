"""`show --html`, used in headless Chromium as a person would."""

import csv
import io
import json
import os
import shutil

import pytest
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

from receiptx import export, show
from receiptx.truth.keys import normalise
from receiptx.truth.table import attach_truth
from tests.bills import TEXT, bill, failure, hash_of, lines_of
from tests.pages import page_of

MARKUP = "</script></template><img src=x onerror=\"document.title='run'\"><!--<b>$script"
FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --window-size=1300,900"
)


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    driver = shutil.which("chromedriver")
    if not (chromium and driver):
        pytest.skip("needs chromium and chromedriver")
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    as_root = hasattr(os, "geteuid") and os.geteuid() == 0
    for flag in FLAGS.split() + ["--no-sandbox"] * as_root:
        options.add_argument(flag)
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as browser:
        yield browser


class Review:
    def __init__(self, browser, folder):
        self.browser = browser
        self.path, self.saved = folder / "review.html", folder / "truth.jsonl"
        downloads = {"behavior": "allow", "downloadPath": str(folder)}
        browser.execute_cdp_cmd("Browser.setDownloadBehavior", downloads)

    def open(self, *records, **options):
        if records:
            self.records = records
            show(records, html=self.path, **options)
        self.browser.get(self.path.as_uri())

    def all(self, selector):
        return self.browser.find_elements(By.CSS_SELECTOR, selector)

    def __getitem__(self, selector):
        return self.browser.find_element(By.CSS_SELECTOR, selector)

    def press(self, *keys):
        self.browser.switch_to.active_element.send_keys(*keys)

    def retype(self, field, text):
        self[f"#{field}"].send_keys(Keys.CONTROL, "a", Keys.NULL, Keys.DELETE, text)

    def wait_for_truth(self):
        WebDriverWait(self.browser, 30, 0.05).until(
            lambda _: self.saved.exists() and self.saved.stat().st_size
        )
        return [json.loads(line) for line in self.saved.read_bytes().splitlines()]

    def value(self, field):
        return self[f"#{field}"].get_property("value")

    def confirm(self):
        self.press(Keys.CONTROL, Keys.ENTER)

    def click_the_cake(self):
        sheet = self[".sheet"]
        price = round(sheet.rect["width"] * 0.25), round(sheet.rect["height"] * 0.17)
        ActionChains(self.browser).move_to_element_with_offset(sheet, *price).click().perform()

    def save(self):
        self.saved.unlink(missing_ok=True)
        self.press(Keys.CONTROL, "s")
        return self.wait_for_truth()

    def exported(self):
        """Save, and return the rows of `export --truth` with the saved file."""
        self.save()
        export(self.records, table := io.BytesIO(), truth=self.saved)
        return list(csv.DictReader(io.StringIO(table.getvalue().decode())))


def to_review(*names):
    """Bills that are no copies of one another."""
    return [
        bill(name, "review", invoicenumber=name, documentdate=f"2026-06-{day:02}")
        for day, name in enumerate(names, 1)
    ]


@pytest.fixture
def page(browser, tmp_path):
    yield Review(browser, tmp_path)
    browser.execute_script("localStorage.clear()")
    assert [entry for entry in browser.get_log("browser") if entry["level"] == "SEVERE"] == []


def test_documents_to_review_come_first_beside_their_reasons(page, run):
    records = bill("a"), bill("copy"), failure("b"), bill("c", "review", invoicenumber="7")
    run("show", "--html", page.path, stdin=lines_of(*records))
    page.open()
    order = [entry.get_attribute("title") for entry in page.all("#list button")]
    assert order == ["c", "b", "copy", "a"]
    assert page["#reasons"].text == "net and tax do not add up"
    assert page["#pages img"].get_property("naturalWidth") > 0
    page.press(Keys.ALT, Keys.DOWN)
    assert page["#reasons"].text == "the file is cut short"


def test_the_box_of_the_focused_field_is_lit(page):
    page.open(bill())
    assert [box.get_attribute("data-key") for box in page.all(".lit")] == ["creditorname"]
    page.press(Keys.TAB)
    assert [box.get_attribute("data-key") for box in page.all(".lit")] == ["invoicenumber"]
    sheet, box = page[".sheet"].rect, page[".lit"].rect
    assert (box["x"] - sheet["x"]) / sheet["width"] == pytest.approx(48 / 264, abs=0.01)


def test_corrections_by_keyboard_are_saved_as_truth_for_checked_documents_only(page):
    records = [bill(name, "review", invoicenumber=name) for name in "abc"]
    page.open(*records)
    page.press(Keys.ENTER, "007", Keys.ENTER, "1.2.26", Keys.ENTER, "1.000,5", Keys.ENTER)
    page.press(Keys.DELETE, Keys.ENTER)
    page.press(Keys.CONTROL, Keys.ENTER)
    assert page["#source"].text == "c"
    page.press(Keys.CONTROL, "s")
    page.wait_for_truth()
    corrected, confirmed, unseen = attach_truth(records, page.saved, pytest.fail)
    assert corrected["truth"] == {
        "creditorname": "Bäckerei Lindenhof", "invoicenumber": "007", "documentdate": "2026-02-01",
        "grossamount": "1000.50", "netamount": None,
    }  # fmt: skip
    assert confirmed["truth"]["invoicenumber"] == "b"
    assert "truth" not in unseen


def test_nothing_is_saved_unchecked_or_ambiguous(page):
    page.open(bill())
    page["#save"].click()
    assert "no document is checked" in page["#message"].text
    page.retype("grossamount", "1.234")
    page["#save"].click()
    assert "Not saved" in page["#message"].text
    assert page["#grossamount"].get_attribute("aria-invalid") == "true"
    page.press(Keys.ESCAPE)
    assert page["#grossamount"].get_property("value") == "1234.50"
    assert not page["#checked"].is_selected()
    assert not page.saved.exists()


def test_the_page_reads_what_is_typed_as_a_truth_file_would(page):
    page.open(bill())
    typed = {
        "grossamount": ["4,7", "-1.234,56 €", "1,234.56", "1 234,50", "12,-", "3,50-", "007"],
        "documentdate": ["9.6.26", "2026-6-9", "25/06/2026", "6/25/2026", "29.02.2024"],
    }
    refused = {
        "grossamount": ["1.234", "12 50", "1,2,3", "x", "-"],
        "documentdate": ["6/9/2026", "29.02.2026", "9.6.", "13.13.2026"],
    }

    def read(name, texts):
        script = "return arguments[1].map((text) => readField(arguments[0], text).value)"
        return page.browser.execute_script(script, name, texts)

    for name, texts in typed.items():
        assert read(name, texts) == [normalise({name: text})[name] for text in texts]
        assert set(read(name, refused[name])) == {None}


def test_a_click_on_a_word_fills_the_focused_field(page):
    page.open(bill())
    page["#netamount"].click()
    page.click_the_cake()
    assert page["#netamount"].get_property("value") == "1232.10"


def test_work_survives_a_reload(page):
    page.open(bill())
    page.retype("invoicenumber", "77")
    page.open()
    assert page["#invoicenumber"].get_property("value") == "77"
    assert page["#checked"].is_selected()


def test_markup_in_names_and_text_stays_text(page):
    record = bill(MARKUP, "review", creditorname=MARKUP) | {"reasons": [MARKUP], "kind": MARKUP}
    record["pages"][0]["words"][0]["text"] = record["items"][0]["description"] = MARKUP
    page.open(record)
    assert [page[s].text for s in ("#source", "#reasons", "#details td")] == [MARKUP] * 3
    assert (page.browser.title, len(page.all("img")), page.all("b")) == ("receiptx review", 1, [])
    page["#checked"].click()
    page["#save"].click()
    [saved] = page.wait_for_truth()
    assert saved["source"] == saved["creditorname"] == MARKUP


def test_of_500_documents_only_the_open_one_is_laid_out_and_nothing_is_fetched(page):
    page.open(*(bill(f"{n}.png", invoicenumber=str(n)) for n in range(500)))
    page["#search"].send_keys("499.png")
    page["#list button:not([hidden])"].click()
    assert page["#invoicenumber"].get_property("value") == "499"
    assert (len(page.all("img")), len(page.all("#fields input"))) == (1, 6)
    assert page.browser.execute_script("return performance.getEntriesByType('resource')") == []


def test_a_page_without_documents_says_so(page, run):
    page.path.write_bytes(run("show", "--html", "-").stdout)
    page.open()
    assert page["#count"].text == "There are no documents."


def test_a_duplicate_under_review_is_marked_and_booked_once(page):
    page.open(bill("scan", "review"), bill("photo", "review"))
    page.confirm()
    assert page["#source"].text == "photo"
    assert (page["#status"].text, page["#action"].text) == ("Duplicate", "Set aside, next")
    assert page["#copies"].text == "Compare with scan"
    page.confirm()
    assert [row["status"] for row in page.exported()] == ["checked", "excluded"]


def test_a_false_duplicate_can_be_booked_but_not_in_passing(page):
    page.open(bill("monday"), bill("again"))
    page["#aside"].click()
    page.confirm()
    assert page["#warnings"].text == "It seems to be the same bill as monday."
    assert page["#action"].text == "Confirm anyway"
    page.confirm()
    assert sorted(row["status"] for row in page.exported()) == ["accept", "checked"]


def test_a_file_that_was_read_twice_cannot_set_itself_aside(page):
    page.open(bill(), bill())
    assert (len(page.all("#list button")), page["#status"].text) == (1, "Accepted")


def test_a_broken_file_is_set_aside_and_its_new_scan_is_not(page):
    page.open(failure("a.png", sha256=hash_of("torn")), failure("b.png"))
    page.confirm()
    page.confirm()
    assert page["#count"].text.startswith("0 left")
    assert page.save() == [{"source": "a.png", "sha256": hash_of("torn"), "book": False}]
    page.records += (bill("a.png"), bill("b.png", invoicenumber="7", grossamount="9999.00"))
    assert [row["status"] for row in page.exported()] == ["excluded", "accept", "accept"]


def test_a_broken_file_is_booked_with_the_values_typed_from_the_paper(page):
    page.open(failure(sha256=hash_of("torn")))
    page.press("Kiosk", Keys.ENTER, Keys.ENTER, "1.2.26", Keys.ENTER, Keys.ENTER, Keys.ENTER)
    assert page["#grossamount"].get_attribute("aria-invalid") == "true"
    page.press("4,50", Keys.ENTER, Keys.ENTER)
    [row] = page.exported()
    assert (row["status"], row["creditorname"], row["grossamount"]) == ("checked", "Kiosk", "4.50")


def test_a_quote_is_offered_for_setting_aside_and_any_bill_can_be(page):
    quote, private = to_review("a", "b")
    page.open(quote | {"kind": "quote"}, private)
    page.confirm()
    page.press(Keys.CONTROL, "d")
    assert [row["status"] for row in page.exported()] == ["excluded", "excluded"]


def test_a_double_click_confirms_one_document(page):
    page.open(*to_review("a", "b", "c"))
    ActionChains(page.browser).double_click(page["#confirm"]).perform()
    assert (page["#source"].text, len(page.all("#list .checked"))) == ("b", 1)


def test_a_correction_in_one_tab_survives_confirming_in_another(page):
    page.open(*to_review("a", "b"))
    first = page.browser.current_window_handle
    page.browser.switch_to.new_window("tab")
    page.open()
    page.retype("creditorname", "Lindenhof KG")
    page.browser.close()
    page.browser.switch_to.window(first)
    WebDriverWait(page.browser, 30, 0.05).until(lambda _: "KG" in page.value("creditorname"))
    page.confirm()
    assert [row["creditorname"] for row in page.save()] == ["Lindenhof KG"]


def test_undo_takes_back_a_click_typing_and_a_confirmation(page):
    page.open(*to_review("a", "b"))
    page.click_the_cake()
    page.press(Keys.CONTROL, "z")
    assert page.value("creditorname") == "Bäckerei Lindenhof"
    assert not page["#checked"].is_selected()
    page.press("Kiosk", Keys.CONTROL, Keys.ENTER)
    page.press(Keys.CONTROL, "z")
    assert (page["#source"].text, page.value("creditorname")) == ("a", "Kiosk")
    page.press(Keys.CONTROL, "z", "s")
    assert "no document is checked" in page["#message"].text
    page.press(Keys.CONTROL, "y")
    assert page.value("creditorname") == "Kiosk"


def test_the_last_search_hit_gives_the_true_count(page):
    page.open(*to_review("x.png", "y.png", "z.png"))
    page["#search"].send_keys("y.png", Keys.ENTER)
    page.confirm()
    assert "2 documents are left" in page["#message"].text


def test_a_gross_below_the_net_is_saved_only_after_the_warning(page):
    page.open(bill())
    page.retype("grossamount", "123,45")
    page.press(Keys.CONTROL, "s")
    assert page["#warnings"].text == "The gross is below the net."
    assert "Not saved" in page["#message"].text
    page.confirm()
    assert page.save()[0]["grossamount"] == "123.45"


def test_clicked_words_keep_their_box_over_a_reload(page):
    page.open(bill())
    read = page[".lit"].rect
    page.click_the_cake()
    clicked = page[".lit"].rect
    page.open()
    assert page[".lit"].rect == clicked != read


def test_search_finds_amounts_and_dates_as_they_are_printed(page):
    page.open(bill("a", grossamount="1055.90", documentdate="2019-06-08"), bill("b"))
    for query in ("55,90", "1.055,90 €", "08.06.2019", "8.6.19", "06.2019", "lindenhof 1055.9"):
        page.retype("search", query)
        hits = [entry.get_attribute("title") for entry in page.all("#list button:not([hidden])")]
        assert hits == ["a"], query


def test_a_day_that_does_not_exist_is_called_so(page):
    page.open(bill())
    page.retype("documentdate", "31.2.26" + Keys.TAB)
    assert "There is no such day: February 2026 has 28 days." in page["#fields"].text


def test_an_invoice_of_several_pages_is_scrolled_and_zoomed_by_keyboard(page):
    invoice, other = to_review("a", "b")
    invoice["pages"] = [page_of(TEXT * 5)] * 3
    invoice["fields"]["grossamount"]["page"] = 2
    page.open(invoice, other)

    def wait_for(text):
        WebDriverWait(page.browser, 30, 0.05).until(lambda _: page["#page-number"].text == text)

    wait_for("Page 1 of 3")
    assert page["#status"].text == "To review · 3 pages"
    page.press(Keys.DOWN)
    assert page["#pages"].get_property("scrollTop") > 0
    page.press(Keys.PAGE_DOWN * 2)
    wait_for("Page 2 of 3")
    page["#grossamount"].click()
    wait_for("Page 3 of 3")
    width = page[".sheet"].rect["width"]
    page.press(Keys.CONTROL, "+")
    assert page[".sheet"].rect["width"] == pytest.approx(1.25 * width, abs=1)
    page.press(Keys.CONTROL, "0")
    assert page[".sheet"].rect["width"] == width
    page.press(Keys.PAGE_DOWN * 5)
    assert (page["#source"].text, page["#pager"].is_displayed()) == ("b", False)


def test_reasons_use_the_labels_of_the_form(page):
    page.open(bill(status="review") | {"reasons": ["documentdate: not found"]})
    assert page["#reasons"].text == "Date: not found"


def test_currency_and_tax_rows_reach_the_export(page):
    record = bill(grossamount="226.00", netamount="200.00")
    page.open(record | {"taxes": [{"rate": "19", "net": "100.00", "tax": "19.00"}]})
    page.retype("currency", "chf")
    page.retype("rate-1", "7" + Keys.ENTER + "90" + Keys.ENTER + "6,3" + Keys.TAB)
    assert page["#warnings"].text == "The tax rows add up to 215.30, not to the gross."
    page.retype("net-1", "100" + Keys.ENTER + "7" + Keys.TAB)
    [row] = page.exported()
    wanted = {"currency": "CHF", "net_19": "100.00", "net_7": "100.00", "tax_7": "7.00"}
    assert {key: row[key] for key in wanted} == wanted


def test_parts_and_members_are_corrected_each_on_its_own(page):
    shared = {"source": "post.eml", "member": "scan.pdf", "sha256": hash_of("scan"), "parts": 2}
    page.open(*(each | shared | {"part": n} for n, each in enumerate(to_review("a", "b"), 1)))
    page.press(Keys.ALT, Keys.DOWN)
    assert page["#source"].text == "post.eml > scan.pdf, part 2"
    page.retype("invoicenumber", "77")
    page.open()
    rows = [(row["invoicenumber"], row["status"]) for row in page.exported()]
    assert rows == [("a", "review"), ("77", "checked")]


def test_earlier_corrections_are_shown_and_all_saved_again(page, tmp_path):
    earlier = [
        {"source": "a", "sha256": hash_of("a"), "invoicenumber": "41", "expense": "4930"},
        {"source": "b", "sha256": hash_of("b"), "book": False},
        {"source": "last month", "sha256": hash_of("elsewhere"), "grossamount": "5.00"},
    ]
    (path := tmp_path / "earlier.jsonl").write_bytes(lines_of(*earlier))
    page.open(*to_review("a", "b", "c"), truth=path)
    assert page["#count"].text == "1 left to review · 2 of 3 checked"
    page.confirm()
    assert page.save()[1:] == earlier
    page["#list [title=a]"].click()
    assert page.value("invoicenumber") == "41"


def test_a_newer_truth_file_outranks_saved_work_but_not_unsaved_work(page, tmp_path):
    records = to_review("a", "b")
    page.open(*records)
    page.retype("creditorname", "saved")
    page.save()
    page.press(Keys.ALT, Keys.DOWN)
    page.retype("creditorname", "unsaved")
    (sheet := tmp_path / "sheet.csv").write_text("source,creditorname\na,sheet\nb,sheet\n")
    page.open(*records, truth=sheet)
    assert [row["creditorname"] for row in page.exported()] == ["sheet", "unsaved"]


def test_copies_of_one_file_never_disagree_in_the_saved_file(page, tmp_path):
    records = [bill(name) | {"sha256": hash_of("same")} for name in "abc"]
    row = {"source": "a", "sha256": hash_of("same"), "invoicenumber": "41"}
    (path := tmp_path / "earlier.jsonl").write_bytes(lines_of(row))
    page.open(*records, truth=path)
    page["#list [title=a]"].click()
    page.retype("invoicenumber", "0042")
    rows = [(row["invoicenumber"], row["status"]) for row in page.exported()]
    assert rows == [("0042", "checked"), ("0042", "duplicate"), ("0042", "duplicate")]
