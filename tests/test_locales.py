import pytest

from receiptx.document.analysis import Document
from receiptx.locales.countries import all_countries
from receiptx.locales.languages import INTERNATIONAL, all_languages, words_of
from tests.pages import page_of
from tests.test_predict import RECEIPT, read, values

ABROAD = {
    "PL": (
        """
Pod Lipą Sp. z o.o.
ul. Długa 4, 80-831 Gdańsk
NIP 583-000-11-22
2026-05-06   nr wydr. 4711
PARAGON FISKALNY
Pierogi      108,00 B
Sprzedaż opodatk. B   108,00
PTU B 8,00%     8,00
SUMA PTU       8,00
SUMA PLN     108,00
""",
        ["108.00", "100.00", "PLN"],
    ),
    "CZ": (
        """
U Lípy s.r.o.
Dlouhá 4, 110 00 Praha
IČO 12345678
Účtenka č. 4711
Datum 6. 5. 2026
Guláš        112,00
Celkem       112 Kč
Sazba   Základ     DPH
12%     100,00   12,00
""",
        ["112.00", "100.00", "CZK"],
    ),
    "SE": (
        """
Linden Mat AB
Storgatan 4, 111 51 Stockholm
Org.nr 556000-1234
Kvitto 4711
2026-05-06 12:10
Soppa        112,00
Att betala   112,00 kr
Moms%    Moms    Netto
12,00   12,00   100,00
""",
        ["112.00", "100.00", "SEK"],
    ),
    "DK": (
        """
Linden Café ApS
Nørregade 4, 8000 Aarhus
CVR 12345678
Kvittering nr. 4711
Dato 06-05-2026
Suppe        125,00
I alt        125,00
Heraf moms 25%   25,00
Tak for besøget
""",
        ["125.00", "100.00", "DKK"],
    ),
    "NO": (
        """
Linden Kafé AS
Storgata 4, 0155 Oslo
Org.nr 987 654 321 MVA
Salgskvittering 4711
06.05.2026
Suppe        125,00
Totalt       125,00
Herav mva 25%    25,00
Takk for besøket
""",
        ["125.00", "100.00", "NOK"],
    ),
    "HU": (
        """
Hársfa Étterem Kft.
1051 Budapest, Fő utca 4.
Adószám: 12345678-2-41
NYUGTA
Leves        2 540 C00
ÖSSZESEN:    2 540 Ft
Nyugtaszám: 4711
2026.05.06. 12:10
""",
        ["2540.00", None, "HUF"],
    ),
    "HR": (
        """
Lipa d.o.o.
Ilica 4, 10000 Zagreb
OIB 12345678901
Račun broj: 4711
Datum 06.05.2026.
Juha          12,50
Ukupno        12,50
Stopa   Osnovica    PDV
25%        10,00   2,50
""",
        ["12.50", "10.00", "EUR"],
    ),
    "PT": (
        """
Tília Restauração Lda
Rua Nova 4, 1100-148 Lisboa
Contribuinte 501234567
Fatura simplificada 4711
Data 06/05/2026
Sopa          11,30
Total         11,30
Taxa   Incidência    IVA
13%         10,00   1,30
Obrigado
""",
        ["11.30", "10.00", "EUR"],
    ),
}


@pytest.mark.parametrize("country", ABROAD)
def test_a_travel_receipt_is_read_in_its_own_language(country):
    text, expected = ABROAD[country]
    assert Document([page_of(text)]).origin.country.code == country
    fields = "invoicenumber", "documentdate", "grossamount", "netamount", "currency"
    assert values(read(text), fields) == ["4711", "2026-05-06", *expected]


def test_a_german_receipt_is_read_with_no_other_languages_words():
    document = Document([page_of(RECEIPT + "Razem Kvitto")])
    assert document.notation.languages == ("de", "en")
    assert not document.lines[-1].keys


@pytest.mark.parametrize("language", all_languages())
def test_a_language_uses_only_concepts_that_german_or_english_have(language):
    known = {concept for one in ("de", "en", INTERNATIONAL) for concept in words_of(one)}
    assert set(words_of(language)) - known <= {"withheld"}


@pytest.mark.parametrize("country", all_countries().values(), ids=all_countries())
def test_babel_knows_each_country(country):
    assert country.orders[0] in ("dmy", "mdy", "ymd")
    assert country.currency in country.currency_signs.values()
    assert len(country.patterns) == len(country.marks + country.hints)
