"""Values that can be read in more than one way, through the embedded model."""

import pytest

from receiptx.record import value_of
from tests.test_predict import FOOT, HEAD, INVOICE, ITEMS, RECEIPT, TAX, read, values

SELLER_ABROAD = """
{seller}

Bill to
{buyer}

Invoice number: 5012                                          Invoice date: 05/06/2026
Description                                    Qty            Price             Amount
Support plan                                     1           200.00             200.00
                                                              Total          {money}200.00
"""
AMERICAN = "Tidewater Tools Inc.\n80 Dock Street\nNorfolk, VA 23510\nUnited States"
BRITISH = "Fellside Tools Ltd\n4 Kiln Lane\nKendal LA9 4RT\nUnited Kingdom"


@pytest.mark.parametrize(
    ("seller", "buyer", "money", "day"),
    [(AMERICAN, BRITISH, "£", "2026-05-06"), (BRITISH, AMERICAN, "$", "2026-06-05")],
)
def test_the_order_of_a_date_follows_the_seller_and_not_the_buyer(seller, buyer, money, day):
    text = SELLER_ABROAD.format(seller=seller, buyer=buyer, money=money)
    assert value_of(read(text), "documentdate") == day


def test_another_date_tells_the_order_where_no_country_does():
    record = read("Harbor Tools\nDate: 03/04/2026\nTotal 14.50\nReturn by 04/28/2026")
    assert value_of(record, "documentdate") == "2026-03-04"
    assert not any("day or the month" in reason for reason in record["reasons"])


def test_an_article_code_does_not_swap_day_and_month():
    text = RECEIPT.replace("Roggenbrot     ", "Mehl 12-25-18  ").replace("09.06.2026", "09/06/2026")
    assert value_of(read(text), "documentdate") == "2026-06-09"


def test_a_date_in_the_future_is_not_accepted():
    record = read(RECEIPT.replace("2026", "2056"))
    assert record["status"] == "review"


def test_a_credit_note_has_its_own_date_and_number():
    cited = "Gutschrift\nzur Rechnung RE-2026-0017 vom 12.01.2026\n"
    text = INVOICE.replace("Rechnung\n", "").replace("Rechnungsnummer: ", "Gutschrift-Nr.:  ")
    text = text.replace("Rechnungsdatum:", "Datum:         ").replace(
        "24103 Kiel\n", f"24103 Kiel\n\n{cited}"
    )
    assert values(read(text))[:2] == ["RE-2026-0042", "2026-03-02"]


@pytest.mark.parametrize("number", ["RE 731904", "AT-40417", "RG 2026 / 00 77"])
def test_a_number_keeps_its_prefix_and_its_parts(number):
    assert value_of(read(INVOICE.replace("RE-2026-0042", number)), "invoicenumber") == number


@pytest.mark.parametrize(
    ("net", "tax", "gross"),
    [
        ("2 000 000,00", "380 000,00", "2 380 000,00"),
        ("2'000'000.00", "380'000.00", "2'380'000.00"),
        ("20,00,000.00", "3,80,000.00", "23,80,000.00"),
    ],
)
def test_large_amounts_in_any_grouping(net, tax, gross):
    rows = f"Nettobetrag {net:>60}\nUSt. 19 % {tax:>62}\nGesamtbetrag {gross:>59}\n"
    text = INVOICE[: INVOICE.index("Pos ")] + rows
    assert values(read(text))[3:] == ["2380000.00", "2000000.00"]


def test_a_tip_inside_the_printed_total_is_left_out():
    rows = "Trinkgeld                   1,60\nGesamt                     14,00\n"
    rows += "Karte                      14,00\n"
    assert values(read(HEAD + ITEMS + rows + TAX + FOOT))[3:] == ["12.40", "11.59"]


def test_a_total_converted_to_a_second_currency_is_not_the_total():
    record = read(RECEIPT.replace(TAX, "entspricht CHF             11,65\nKurs 0,9395\n" + TAX))
    assert values(record, ("grossamount", "currency")) == ["12.40", "EUR"]


def test_a_bill_whose_last_page_is_missing_is_not_accepted():
    record = read(INVOICE + "Seite 1 von 2")
    assert "page 2 of 2 is missing" in record["reasons"]


def test_the_buyers_vat_id_is_not_the_sellers():
    text = SELLER_ABROAD.format(seller=AMERICAN, buyer=f"{BRITISH}\nVAT DE136695976", money="$")
    assert value_of(read(text), "vatid") is None
