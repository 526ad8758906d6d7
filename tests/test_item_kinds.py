import pytest

from receiptx.items.api import ItemModel, read_table, settle
from receiptx.layout import read_lines
from tests.pages import record_of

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


def table_of(text):
    return read_table(read_lines(record_of(text)["pages"]), ItemModel())


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        ("blank", " "),
        ("blank", ". 1"),
        ("letter", f"Sehr geehrte Frau Ott,\n{PROSE}\nMit freundlichen Grüßen"),
        ("letter", "Dear Ms Ott,\nfrom next month on your monthly fee will be 12.50 instead."),
        ("letter", "Zahlungserinnerung\nzur Rechnung 17\nOffener Saldo        80,00"),
        ("deliverynote", f"Lieferschein Nr. 88{GOODS}"),
        ("deliverynote", f"Packing slip{PRICED}"),
        ("other", f"Angebot Nr. 5{PRICED}"),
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
    assert table_of(text).kind == kind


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
    assert table_of(text).is_bill


def test_what_is_no_bill_has_no_items():
    settled = settle(table_of(f"Packing slip{PRICED}"), None, None)
    assert (settled.items, settled.adds_up) == ([], None)
