import pytest

from receiptx import predict
from receiptx.record import BILLS, value_of
from tests.pages import record_of
from tests.test_predict import FOOT, HEAD, INVOICE, ITEMS, RECEIPT, TAX, TOTAL

PROSE = "wir danken Ihnen für Ihr Schreiben und melden uns in den nächsten Tagen wieder."
GOODS = """
Pos   Bezeichnung                                  Menge
1     Dachlatte                                    40 Stk
2     Schraube                                    200 Stk
"""
PRICED = """
Pos   Bezeichnung                        Menge      Preis      Betrag
1     Dachlatte                             40       2,00       80,00
      Summe                                                     80,00
"""


def read(text):
    return next(predict([record_of(text)]))


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        ("blank", " "),
        ("blank", ". 1"),
        ("letter", f"Sehr geehrte Frau Ott,\n{PROSE}\nMit freundlichen Grüßen"),
        ("letter", "Dear Ms Ott,\nfrom next month on your monthly fee will be 12.50 instead."),
        ("reminder", "Zahlungserinnerung\nzur Rechnung 17\nOffener Saldo        80,00"),
        ("deliverynote", f"Lieferschein Nr. 88{GOODS}"),
        ("deliverynote", f"Packing slip{PRICED}"),
        ("quote", f"Angebot Nr. 5{PRICED}"),
        ("other", f"Hausordnung\n{PROSE}"),
        ("invoice", f"Rechnung Nr. 17\nLieferschein Nr. 88{PRICED}"),
        ("invoice", f"Lieferschein / Rechnung{PRICED}"),
        (
            "invoice",
            "Rechnung\nSehr geehrte Frau Ott,\nfür die Beratung im Mai berechne ich Ihnen 80,00 €.",
        ),
        ("creditnote", f"Gutschrift Nr. 3{PRICED}"),
        ("receipt", "Brot      3,10\nSumme     3,10"),
        ("ticket", "Einzelkarte\nPreisstufe 2\n3,30 EUR"),
        ("cardslip", "Kundenbeleg\nTerminal-ID 123\nBetrag     12,00 EUR"),
    ],
)
def test_the_kind_follows_from_titles_and_money(kind, text):
    assert read(text)["kind"] == kind


@pytest.mark.parametrize(
    "text",
    [
        pytest.param("Milch      1,20\nButter     2,49", id="cropped"),
        pytest.param(
            "Dear Ms Ott,\nplease accept this letter as my invoice no. 4 for £650, without VAT.",
            id="in prose",
        ),
        pytest.param("Chleb      4,20\nRAZEM      4,20", id="Polish"),
        pytest.param("おにぎり      ¥150\n合計        ¥150", id="no decimals"),
    ],
)
def test_a_cropped_or_foreign_bill_is_still_a_bill(text):
    assert read(text)["kind"] in BILLS


@pytest.mark.parametrize(
    ("title", "kind"),
    [
        ("Auftragsbestätigung", "order"),
        ("Bestellung", "order"),
        ("Angebot", "quote"),
        ("Proforma-Rechnung", "proforma"),
        ("Lieferschein", "deliverynote"),
        ("1. Mahnung", "reminder"),
    ],
)
def test_what_only_looks_like_an_invoice_keeps_its_values_and_is_never_accepted(title, kind):
    text = INVOICE.replace("Rechnung\n", f"{title}\n").replace("Rechnungsdatum", "Datum")
    [record] = predict(
        [record_of(text.replace("Rechnungsnummer", "Belegnummer"))], min_confidence=0
    )
    assert (record["kind"], record["status"]) == (kind, "review")
    assert value_of(record, "grossamount") == "1204.50"


def test_a_slip_that_says_it_is_no_invoice_is_not_accepted():
    record = read(HEAD + "     Dies ist keine Rechnung\n" + ITEMS + TOTAL + TAX + FOOT)
    assert record["status"] == "review"
    assert {one["code"] for one in record["objections"]} & {"proforma", "maybe_no_bill"}


def test_a_letter_has_no_values_and_no_items():
    record = read(f"Sehr geehrte Frau Ott,\n{PROSE}\nMit freundlichen Grüßen")
    assert (record["items"], value_of(record, "creditorname")) == ([], None)


@pytest.mark.parametrize(
    "text",
    [
        RECEIPT + "Gutschrift bei Rückgabe nur mit Bon",
        RECEIPT.replace("EUR                  12,40", "EUR                  12,40 -"),
    ],
    ids=["the word in a sentence", "a stray dash"],
)
def test_what_makes_no_bill_negative(text):
    assert value_of(read(text), "grossamount") == "12.40"


def test_amounts_in_parentheses_are_a_refund():
    rows = "Rake  ($20.00)", "Subtotal  ($20.00)", "Tax  ($1.50)", "Total  ($21.50)"
    record = read("\n".join(["Oakum Supply Inc.", "Dover, NH 03820", "05/21/2026", *rows]))
    assert (record["kind"], value_of(record, "grossamount")) == ("creditnote", "-21.50")
