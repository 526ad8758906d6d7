import pytest
from hypothesis import given
from hypothesis import strategies as st

from receiptx.filters.predict import predict
from receiptx.record import FIELDS, value_of
from tests.pages import page_of, record_of

HEAD = """
       Bäckerei Lindwurm GmbH
          Mühlenweg 12
         35037 Marburg
        Tel. 06421 55012
"""
ITEMS = """
Roggenbrot                  4,90
Butterkuchen                7,50
"""
TOTAL = "Summe EUR                  12,40\n"
TAX = """
MwSt     Netto    Steuer  Brutto
7%       11,59      0,81   12,40
"""
FOOT = "Bon-Nr. 4711    09.06.2026 08:15\n"
RECEIPT = HEAD + ITEMS + TOTAL + TAX + FOOT
SLIP = """
         Kundenbeleg
Terminal-ID             61234567
Beleg-Nr.                   0815
Trace-Nr.                 123456
Betrag EUR                 12,40
Genehmigungs-Nr.          A1B2C3
       Zahlung erfolgt
"""
INVOICE = """
Holzbau Kranich GmbH · Am Anger 3 · 99084 Erfurt

Nordlicht Software AG
Herrn Ole Beispiel
Deichweg 7
24103 Kiel
                                                    Rechnungsnummer:   RE-2026-0042
                                                    Rechnungsdatum:    02.03.2026
                                                    Lieferdatum:       27.02.2026
                                                    Kundennummer:      K-1877
                                                    Bestellnummer:     B-55120
Rechnung

Pos  Bezeichnung                        Menge      Einzelpreis           Betrag
1    Regalwand Eiche                        1         1.000,00         1.000,00
     Versandkosten                                                        12,18

                                        Nettobetrag                    1.012,18
                                        USt. 19 %                        192,32
                                        Gesamtbetrag                   1.204,50

Zahlbar bis 16.03.2026 ohne Abzug.

Holzbau Kranich GmbH      USt-IdNr. DE136695976       IBAN DE89 3704 0044 0532 0130 00
"""


def read(*pages, **keys):
    return next(predict([record_of(*pages, **keys)]))


def values(record, fields=FIELDS):
    return [value_of(record, field) for field in fields]


def test_a_clean_receipt_is_accepted_with_its_values_and_their_places():
    record = read(RECEIPT, mine="kept")
    assert values(record) == ["4711", "2026-06-09", "Bäckerei Lindwurm GmbH", "12.40", "11.59"]
    assert (record["status"], record["reasons"], record["mine"]) == ("accept", [], "kept")
    assert record["taxes"] == [{"rate": "7", "net": "11.59", "tax": "0.81"}]
    [word] = [word for word in record["pages"][0]["words"] if word["predicted"] == "grossamount"]
    assert record["fields"]["grossamount"]["box"] == word["box"]


def test_an_invoice_gives_the_seller_and_the_further_fields():
    record = read(INVOICE)
    assert values(record) == [
        "RE-2026-0042",
        "2026-03-02",
        "Holzbau Kranich GmbH",
        "1204.50",
        "1012.18",
    ]
    further = "ordernumber", "customernumber", "freight", "duedate", "currency", "vatid", "iban"
    assert values(record, further) == [
        "B-55120", "K-1877", "12.18", "2026-03-16", "EUR", "DE136695976", "DE89370400440532013000",
    ]  # fmt: skip


def test_wrong_check_digits_give_no_vat_id_and_no_iban():
    record = read(INVOICE.replace("DE136695976", "DE136695977").replace("DE89", "DE88"))
    assert values(record, ("vatid", "iban")) == [None, None]


def test_truth_labels_and_file_name_do_not_matter():
    told = read(RECEIPT, truth={"grossamount": "4.90"}, source="Rechnung 99 Meier GmbH.pdf")
    assert told["fields"] == read(RECEIPT)["fields"]


@pytest.mark.parametrize("line", ["Rechnung Nr./Datum 4711/09.06.2026", "Rechnung 4711 / 09.06.26"])
def test_a_number_and_a_date_joined_by_a_slash_come_apart(line):
    assert values(read(RECEIPT.replace(FOOT, line)))[:2] == ["4711", "2026-06-09"]


@pytest.mark.parametrize("line", ["Kasse/Bon: 01/4711", "Bon/Kasse 4711/1", "K.2 Bel.4711"])
def test_the_number_is_told_from_the_tills(line):
    assert value_of(read(RECEIPT.replace("Bon-Nr. 4711", line)), "invoicenumber") == "4711"


@pytest.mark.parametrize("printed", ["2026-06-09", "09.06.26", "09/06/2026", "9. Juni 2026"])
def test_a_german_date_in_any_spelling(printed):
    assert value_of(read(RECEIPT.replace("09.06.2026", printed)), "documentdate") == "2026-06-09"


@pytest.mark.parametrize(
    ("address", "money", "day"),
    [("Portland, OR 97205", "$", "2026-03-04"), ("Leeds LS1 4AP", "£", "2026-04-03")],
)
def test_the_country_decides_between_day_and_month(address, money, day):
    text = f"Harbor Tools Ltd\n12 Main Street\n{address}\nDate: 03/04/2026\nTotal {money}1,204.50"
    assert values(read(text), ("documentdate", "grossamount")) == [day, "1204.50"]


def test_a_date_whose_order_is_open_goes_to_review():
    record = read("Harbor Tools Ltd\nReceipt 17\nDate: 03/04/2026\nTotal 14.50\nCash 14.50")
    assert any("day or the month" in reason for reason in record["reasons"])


@pytest.mark.parametrize("printed", ["12,40-", "12,40 CR", "-12,40"])
def test_a_refund_is_negative(printed):
    text = f"{HEAD}Rückgabe Torte      {printed}\nSumme EUR       {printed}\n{FOOT}"
    assert value_of(read(text), "grossamount") == "-12.40"


def test_a_credit_note_is_negative_though_it_prints_no_sign():
    record = read(INVOICE.replace("Rechnung\n", "Gutschrift\n"))
    assert (record["kind"], *values(record)[3:]) == ("creditnote", "-1204.50", "-1012.18")


@pytest.mark.parametrize(
    "totals",
    [
        "Zwischensumme  12,40\nRabatt  -1,40\nSumme  11,00\n",
        "Rabatt  -1,40\nSumme  11,00\nBar  50,00\nRückgeld  39,00\n",
        "Rabatt  -1,40\nSumme  11,00\nTrinkgeld  2,00\nKarte  13,00\n",
        "Rabatt-1,40\nSummeEUR11,00\n",
    ],
    ids=["subtotal", "cash tendered", "tip", "spaces dropped"],
)
def test_the_total_is_told_from_its_neighbours(totals):
    assert value_of(read(HEAD + ITEMS + totals + FOOT), "grossamount") == "11.00"


@pytest.mark.parametrize("rest", ["", "inkl. 7% MwSt    0,81\n"])
def test_a_lost_decimal_mark_never_gives_a_hundred_times_the_amount(rest):
    record = read(HEAD + ITEMS + TOTAL.replace(",", "") + rest + FOOT)
    assert value_of(record, "grossamount") == "12.40"


@pytest.mark.parametrize("items", [ITEMS, ITEMS + "Sahnetorte                 24,00\n"])
def test_a_receipt_cropped_above_its_total_has_none(items):
    record = read(HEAD + FOOT + items)
    assert (value_of(record, "grossamount"), record["status"]) == (None, "review")


def test_the_card_slips_number_is_not_the_receipts():
    assert value_of(read(HEAD + ITEMS + TOTAL + SLIP + TAX + FOOT), "invoicenumber") == "4711"
    assert value_of(read(HEAD + ITEMS + TOTAL + SLIP + TAX + "09.06.2026"), "invoicenumber") is None


def test_a_net_that_is_not_printed_is_derived_from_the_taxes():
    taxes = "enth. MwSt 7%               0,32\nenth. MwSt 19%              1,20\n"
    net = read(HEAD + ITEMS + TOTAL + taxes + FOOT)["fields"]["netamount"]
    assert (net["value"], net["origin"]) == ("10.88", "derived")


def test_with_no_tax_stated_there_is_no_net():
    assert value_of(read(HEAD + ITEMS + TOTAL + FOOT), "netamount") is None


def test_a_till_code_stands_in_for_an_unreadable_total():
    code = (
        "V0;K1;Kassenbeleg-V1;Beleg^0.00_12.40_0.00_0.00_0.00^12.40:Bar;7;15;"
        "2026-06-09T06:15:00.000Z;2026-06-09T06:15:09.000Z;ecdsa-plain-SHA384;unixTime;c2ln;a2V5"
    )
    record = read(HEAD + ITEMS + "Summe EUR   l2,4?\nBon-Nr. 4711", codes=[code])
    assert values(record, ("documentdate", "grossamount")) == ["2026-06-09", "12.40"]
    assert record["fields"]["grossamount"]["origin"] == "qr"


@pytest.mark.parametrize(
    ("heading", "name"),
    [
        (
            "  Lindwurm Back- und\n    Konditorwaren GmbH & Co. KG",
            "Lindwurm Back- und Konditorwaren GmbH & Co. KG",
        ),
        ("       L I N D W U R M", "LINDWURM"),
        ("       Mühlenb1ick GmbH", "Mühlenblick GmbH"),
    ],
)
def test_wrapped_spaced_and_misread_names_are_mended(heading, name):
    record = read(RECEIPT.replace("       Bäckerei Lindwurm GmbH", heading))
    assert value_of(record, "creditorname") == name


OTHER = (
    RECEIPT.replace("4,90", "2,50")
    .replace("12,40", "10,00")
    .replace("11,59", " 9,35")
    .replace("0,81", "0,65")
    .replace("4711", "4790")
)


@pytest.mark.parametrize(
    ("pages", "reason"),
    [
        (
            [
                RECEIPT.replace("11,59", "10,20")
                .replace("0,81", "0,71")
                .replace("0,71   12,40", "0,71")
            ],
            "do not add up",
        ),
        ([HEAD + ITEMS.replace(" 7,50", "19,99") + TOTAL + FOOT], "items"),
        ([RECEIPT, OTHER], "more than one bill"),
        ([RECEIPT + OTHER], "more than one bill"),
        ([RECEIPT, RECEIPT.replace("4711", "4790")], "more than one bill"),
        (
            ["Sehr geehrte Frau Beispiel,\nwir ziehen am 01.07.2026 um.\nMit freundlichen Grüßen"],
            "not a bill",
        ),
    ],
)
def test_what_is_never_accepted(pages, reason):
    [record] = predict([record_of(*pages)], min_confidence=0, separate=False)
    assert record["status"] == "review"
    assert any(reason in one for one in record["reasons"]), record["reasons"]


def test_min_confidence_moves_the_line_and_the_reason_names_the_field():
    [record] = predict([record_of(RECEIPT)], min_confidence=1)
    assert record["status"] == "review"
    assert {reason.split(":")[0] for reason in record["reasons"]} >= set(FIELDS)


def test_unusable_xml_sends_a_readable_bill_to_review():
    record = read(RECEIPT, einvoice={"error": "it is cut short"})
    assert (value_of(record, "grossamount"), record["status"]) == ("12.40", "review")


WORDS = (RECEIPT + SLIP + INVOICE).split() + ["0,00", "0%", "-", "(", "GmbH", "\n", "\n", "   "] * 8


@given(st.lists(st.sampled_from(WORDS) | st.text(min_size=1, max_size=5), max_size=80))
def test_any_words_give_a_confidence(words):
    assert 0 <= read(" ".join(words))["confidence"] <= 1


def test_a_number_that_was_hard_to_read_goes_to_review_whatever_the_confidence():
    page = page_of(RECEIPT)
    next(word for word in page["words"] if word["text"] == "4711")["confidence"] = 0.6
    [record] = predict([{"source": "a.png", "pages": [page]}], min_confidence=0)
    assert [one["code"] for one in record["objections"]] == ["hard_to_read"]
