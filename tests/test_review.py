"""`show --html`, used in headless Chromium as a person would."""

import json
import os
import shutil

import pytest
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

from receiptx import show
from receiptx.truth.keys import normalise
from receiptx.truth.table import attach_truth
from tests.bills import bill, failure, lines_of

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

    def open(self, *records):
        if records:
            show(records, html=self.path)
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
    sheet = page[".sheet"]
    beside_the_cake = round(sheet.rect["width"] * 0.25), round(sheet.rect["height"] * 0.17)
    ActionChains(page.browser).move_to_element_with_offset(
        sheet, *beside_the_cake
    ).click().perform()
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
    assert (len(page.all("img")), len(page.all("#fields input"))) == (1, 5)
    assert page.browser.execute_script("return performance.getEntriesByType('resource')") == []


def test_a_page_without_documents_says_so(page, run):
    page.path.write_bytes(run("show", "--html", "-").stdout)
    page.open()
    assert page["#count"].text == "There are no documents."
