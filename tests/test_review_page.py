"""The review page, used in headless Chromium as a person would."""

from contextlib import contextmanager

import pytest
from selenium.webdriver import ActionChains

from receiptx import add, handover, list_bills, predict
from receiptx.record.reasons import Reason
from receiptx.review.api import serving
from receiptx.review.opening import Opener
from tests.bills import bill, hash_of
from tests.books import MIXED, configure, invoice, listed
from tests.browser import MARKUP, Keys, Tab
from tests.pages import page_of

pytestmark = pytest.mark.usefixtures("in_a_folder")
CAKE = 0.75, 0.67
"""Where the price of 1.232,10 stands on the page of `bill`."""


@contextmanager
def reviewing(*records, query=""):
    add(records=records)
    with serving(Opener("books", warn=pytest.fail)) as address, Tab(address + query) as page:
        yield page


def to_review(*names):
    """Bills that are no copies of one another, from sellers that teach nothing about another."""
    return [
        bill(
            name,
            "review",
            creditorname=f"{name * 5} KG",
            documentdate=f"2026-06-{day:02}",
            invoicenumber=name,
        )
        for day, name in enumerate(names, 1)
    ]


def values(name):
    return [record["fields"][name]["value"] for record in list_bills()]


def test_bills_are_corrected_and_confirmed_by_keyboard_alone():
    first, second = to_review("a", "b")
    second["reasons"] = [Reason.RIVAL("invoicenumber", value="b", rival="0042", confidence=0.5)]
    with reviewing(first, second) as page:
        page.press(Keys.ENTER, "007", Keys.ENTER, "1.2.26", Keys.ENTER, "1.000,5", Keys.ENTER)
        assert (page.value("documentdate"), page.value("grossamount")) == ("2026-02-01", "1000.50")
        page.press(Keys.DELETE, Keys.ENTER)
        assert (page["#source"].text, page.focused) == ("b", "invoicenumber")
        page.control("1")
        assert page[".lit"].get_attribute("data-key") == "invoicenumber"
        page.control(Keys.ENTER)
        assert page[".note"].text.startswith("Nothing is left")
        page.wait_for(lambda: page["#left"].text == "0 left")
    assert listed("status") == ["checked"] * 2
    assert (values("invoicenumber"), values("netamount")) == (["007", "0042"], [None, "1153.74"])


def test_typing_is_saved_without_leaving_the_field_and_what_is_unclear_holds_the_bill():
    with reviewing(*to_review("a", "b")) as page:
        page.retype("invoicenumber", "77")
        page.wait_for(lambda: values("invoicenumber") == ["77", "b"])
        page.retype("grossamount", "1.234", Keys.CONTROL, Keys.ENTER)
        assert (page["#source"].text, "That is no amount" in page["#five"].text) == ("a", True)
        page.press(Keys.ESCAPE)
        assert (page.value("grossamount"), "no amount" in page["#five"].text) == ("1234.50", False)
        page.browser.refresh()
        page.settle()
        assert page.value("invoicenumber") == "77"


def test_a_stray_click_or_space_checks_nothing_and_a_double_click_checks_one_bill():
    with reviewing(*to_review("a", "b", "c")) as page:
        page["#netamount"].click()
        page.click_at(*CAKE)
        assert page.value("netamount") == "1232.10"
        page["#documentdate"].click()
        page.click_at(*CAKE)
        assert page.value("documentdate") == "2026-06-01"
        page.press(Keys.ALT, Keys.DOWN)
        ActionChains(page.browser).double_click(page["#confirm"]).perform()
        page.settle()
        page.press(Keys.SPACE, Keys.TAB)
    assert listed("status") == ["review", "checked", "review"]


def test_undo_takes_back_setting_aside_a_confirmation_and_typing():
    with reviewing(*to_review("a", "b")) as page:
        page.press("Kiosk", Keys.CONTROL, Keys.ENTER)
        page.control("d")
        assert listed("status") == ["checked", "excluded"]
        page.control("zz")
        assert (listed("status"), page.value("creditorname")) == (["review"] * 2, "Kiosk")
        page.control("z")
        assert values("creditorname")[0] == "aaaaa KG"
        page.control("yy")
    assert (listed("status")[0], values("creditorname")[0]) == ("checked", "Kiosk")


def test_tax_rows_are_added_and_removed_in_german():
    with reviewing(invoice(status="review", **MIXED), query="&language=de") as page:
        page.retype("rate-0", Keys.ENTER, Keys.DELETE, Keys.ENTER, Keys.DELETE, Keys.ENTER)
        page.retype("rate-2", "5,5", Keys.ENTER, "112,8", Keys.ENTER, "6,2")
        page.retype("netamount", "162,8", Keys.TAB)
        assert [page.value(f"net-{row}") for row in range(3)] == ["50,00", "112,80", ""]
        assert page["#outcome"].text == "7 % auf 50,00 + 5,5 % auf 112,80"


def test_markup_in_names_and_text_stays_text():
    record = bill("a<b>.png", "review", creditorname=MARKUP)
    record["reasons"] = [Reason.RIVAL("creditorname", value="x", rival=MARKUP, confidence=0.5)]
    record["items"][0]["description"] = MARKUP
    with reviewing(record) as page:
        page.wait_for(lambda: page.all(".entry"))
        for selector in ("#reasons span", "#reasons button", "#items td", ".entry span"):
            assert MARKUP in page[selector].get_property("textContent")
        assert (page.browser.title, len(page.all("img"))) == ("receiptx", 1)
        assert page["#source"].text == "a<b>.png"


def test_two_receipts_on_one_page_are_cut_apart_and_joined_again():
    text = "\n".join(f"Kiosk am Markt\nBon {n}  0{n}.11.2026\nSumme EUR  {n},50" for n in (1, 2))
    record = {"source": "scan.pdf", "sha256": hash_of("scan"), "pages": [page_of(text)]}
    with reviewing(*predict([record], separate=False), query="&status=all") as page:
        page.control("k")
        page.click_at(0.5, 0.47)
        page.press(Keys.ENTER)
        assert (page["#source"].text, values("grossamount")) == (
            "scan.pdf, part 1",
            ["1.50", "2.50"],
        )
        page["#join-next"].click()
        page.browser.switch_to.alert.accept()
        page.wait_for(lambda: page["#source"].text == "scan.pdf")
    assert len(values("grossamount")) == 1


def test_a_bill_that_was_handed_over_is_found_and_changed_only_on_purpose(tmp_path):
    configure(tmp_path)
    add(records=[invoice()])
    handover("2026-11", "out")
    with reviewing() as page:
        page.control("f")
        page.press("linde", Keys.ENTER)
        page.press("x", Keys.CONTROL, "d")
        assert (page["#source"].text, listed("status")) == ("a.pdf", ["accept"])
        page.control("1")
        page.retype("expense", "4930", Keys.TAB)
    assert handover("2026-11", "more").reversed == 1


def test_a_confirmed_name_reaches_the_seller_s_bill_that_is_open_next():
    text = "Kiosk am Markt\nMarktplatz 3, 20457 Hamburg\nTel. 040 123456\nBon {0}  0{0}.11.2026\n"
    pages = [page_of(text.format(n) + f"Summe EUR  {n},50") for n in (1, 2)]
    scans = [{"source": f"{n}.png", "sha256": hash_of(str(n)), "pages": [pages[n]]} for n in (0, 1)]
    with reviewing(*predict(scans, min_confidence=1)) as page:
        page.retype("creditorname", "Kiosk Özdemir", Keys.CONTROL, Keys.ENTER)
        assert (page["#source"].text, page.value("creditorname")) == ("1.png", "Kiosk Özdemir")
