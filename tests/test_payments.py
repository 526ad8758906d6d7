"""What to pay, by when, and to whom a bill is made out, from its text."""

import pytest

from receiptx.bill.candidates import Candidate, spelled
from receiptx.bill.extras import further_fields
from receiptx.document.analysis import Document
from receiptx.scorers.model import embedded_model
from tests.pages import page_of

LETTER = """
Holzbau Kranich GmbH · Am Anger 3 · 99084 Erfurt

{address}
Deichweg 7
24103 Kiel

Rechnung RE-2026-0042                                             Datum: 02.03.2026

Regalwand Eiche                 5 Tage            200,00                   1.000,00
                                        Nettobetrag                        1.000,00
                                        USt. 19 %                            190,00
                                        Gesamtbetrag                       1.190,00

{text}

Holzbau Kranich GmbH      USt-IdNr. DE136695976       IBAN DE89 3704 0044 0532 0130 00
"""
GIRO = "BCD\n002\n1\nSCT\n\nHolzbau Kranich GmbH\nDE89370400440532013000\nEUR690.00"


def further(text="", address="Nordlicht Software AG", codes=()):
    """Return the further fields, given the right five, so that no model has a say."""
    document = Document([page_of(LETTER.format(text=text, address=address))], codes)
    proposals = embedded_model().propose(document)
    right = {
        "creditorname": "Holzbau Kranich GmbH",
        "documentdate": "2026-03-02",
        "grossamount": "1190.00",
    }
    chosen = {
        name: next(one for one in proposals.candidates[name] if spelled(one.value) == value)
        for name, value in right.items()
    }
    found: dict[str, Candidate] = further_fields(proposals, chosen)
    return {name: spelled(one.value) for name, one in found.items()}


@pytest.mark.parametrize(
    ("text", "due", "percent", "until"),
    [
        ("", None, None, None),
        ("Zahlungsbedingungen:      30 Tage netto", "04-01", None, None),
        ("Zahlungsziel\n14 Tage", "03-16", None, None),
        ("14 Tage 2 %, 30 Tage netto", "04-01", "2", "03-16"),
        ("Zahlbar sofort ohne Abzug.", "03-02", None, None),
        ("Zahlbar innerhalb von zehn Tagen.", "03-12", None, None),
        ("Bei Zahlung bis zum 09.03.2026 gewähren wir 2,5 % Skonto.", None, "2.5", "03-09"),
        ("Bis 09.03.2026 mit 3 % Skonto, bis zum 01.04.2026 ohne Abzug.", "04-01", "3", "03-09"),
        (
            "Bitte überweisen Sie den Betrag unter Angabe der Nummer innerhalb von\n14 Tagen.",
            "03-16", None, None,
        ),
        ("Terms: 2/10 net 30", "04-01", "2", "03-12"),
        ("Fällig am 20.03.2026\nZahlbar in 30 Tagen.", "03-20", None, None),
        ("Umtausch innerhalb von 14 Tagen.", None, None, None),
        ("Zahlbar 30 Tage nach Monatsende.", None, None, None),
    ],
)  # fmt: skip
def test_terms_give_the_due_date_and_the_skonto(text, due, percent, until):
    found = further(text)
    assert [found[name] for name in ("duedate", "discountpercent", "discountdate")] == [
        due and f"2026-{due}",
        percent,
        until and f"2026-{until}",
    ]


@pytest.mark.parametrize(
    ("text", "due"),
    [
        ("", "1190.00"),
        ("Anzahlung           -500,00\nRestbetrag           690,00", "690.00"),
        ("Geleistete Abschläge      1.200,00\nIhr Guthaben         10,00", "-10.00"),
        ("Kreditkarte       -1.190,00\nOffener Saldo          0,00", "0.00"),
        ("Betrag dankend erhalten.", "0.00"),
        ("Die Ware bleibt unser Eigentum, bis sie bezahlt ist.", "1190.00"),
        ("Falls Sie schon bezahlt haben, danken wir Ihnen.", "1190.00"),
        ("Zahlung per Überweisung       1.190,00", "1190.00"),
        ("Zahlbetrag mit 2 % Skonto     1.166,20", "1190.00"),
        ("Anzahlung            500,00", None),
    ],
)
def test_the_amount_due_is_what_is_left_before_any_skonto(text, due):
    assert further(text)["amountdue"] == due


def test_a_girocode_says_what_is_left_to_pay():
    assert further(codes=[GIRO])["amountdue"] == "690.00"


@pytest.mark.parametrize(
    ("text", "day"),
    [
        ("Lieferdatum: 27.02.2026", "02-27"),
        ("Liefer-/Leistungsdatum    27.02.2026", "02-27"),
        ("Leistungszeitraum: 01.02.2026 bis 20.02.2026", "02-20"),
        ("Leistungszeitraum 01.02. - 20.02.2026", "02-20"),
        ("Leistungszeitraum: Februar 2026", "02-28"),
        ("Bestelldatum      Lieferdatum\n20.02.2026        27.02.2026", "02-27"),
        ("Das Leistungsdatum entspricht dem Rechnungsdatum.", "03-02"),
        ("Bestelldatum: 20.02.2026", None),
    ],
)
def test_the_service_date_is_the_delivery_or_the_end_of_the_period(text, day):
    assert further(text)["servicedate"] == (day and f"2026-{day}")


@pytest.mark.parametrize(
    ("address", "name"),
    [
        ("Nordlicht Software AG", "Nordlicht Software AG"),
        ("Herrn Ole Beispiel\nNordlicht Software AG", "Nordlicht Software AG"),
        ("Firma\nGasthof Nordlicht", "Gasthof Nordlicht"),
        ("Herrn\nOle Beispiel", "Ole Beispiel"),
        ("Rechnungsempfänger:\nKunden AG", "Kunden AG"),
        ("Holzbau Kranich GmbH", None),
    ],
)
def test_the_buyer_is_the_firm_in_the_address(address, name):
    assert further(address=address)["buyername"] == name


@pytest.mark.parametrize(
    "text",
    [
        "Ihre USt-IdNr.: DE811907980",
        "Wir buchen den Betrag von Ihrem Konto DE02 1203 0000 0000 2020 51 ab.",
        "Zahlung per Lastschrift\nIBAN DE02 1203 0000 0000 2020 51",
    ],
)
def test_the_buyers_numbers_are_not_the_sellers(text):
    found = further(text)
    assert (found["vatid"], found["iban"]) == ("DE136695976", "DE89370400440532013000")


@pytest.mark.parametrize(
    ("text", "payment"),
    [
        ("", "transfer"),
        ("Bitte überweisen Sie den Betrag innerhalb von 14 Tagen.", "transfer"),
        ("Der Betrag wird am 16.03.2026 von Ihrem Konto abgebucht.", "debit"),
        ("Den Rechnungsbetrag ziehen wir am 16.03.2026 ein. Bitte nicht überweisen.", "debit"),
        ("Zahlungsart: SEPA-Lastschrift", "debit"),
        ("Fällig am 16.03.2026     Mandatsreferenz M-17", "debit"),
        ("The amount will be collected by direct debit on 16 March 2026.", "debit"),
        ("Zahlungsart: PayPal", "paid"),
        ("Zahlungsweise\nKreditkarte", "paid"),
        ("Der Betrag wird von Ihrer Kreditkarte abgebucht.", "paid"),
        ("Betrag dankend erhalten.", "paid"),
        ("Sie können auch per Lastschrift zahlen. Zahlbar in 14 Tagen.", "transfer"),
        ("Sofern uns ein Mandat vorliegt, wird der Betrag abgebucht.", "transfer"),
        ("Zahlung per Überweisung oder PayPal.", "transfer"),
        ("Wir akzeptieren die Zahlung mit Visa.", "transfer"),
        ("Für eine Rücklastschrift berechnen wir eine Gebühr.", "transfer"),
        ("Wir ziehen um!", "transfer"),
        ("Barzahlung", "paid"),
        ("Betrag per EC-Karte erhalten.", "paid"),
        ("Visa **** 8146", "paid"),
        ("Der Betrag wurde bereits beglichen. Bitte überweisen Sie nichts.", "paid"),
        ("Ihre Lastschrift wurde zurückgegeben. Bitte überweisen Sie.", "transfer"),
        ("Ihre letzte Rechnung ist bezahlt, besten Dank.", "transfer"),
        ("Bezahlt: ________", "transfer"),
        ("Die Gebühr des Amts haben wir für Sie bezahlt.", "transfer"),
        ("Haben Sie inzwischen bezahlt, so danken wir Ihnen.", "transfer"),
        ("Die Kaution von 3.000,00 EUR bleibt unverändert.", "transfer"),
        ("Umbuchung auf Debitor       -1.190,00\nBitte überweisen Sie.", "transfer"),
        ("Anzahlung, bezahlt mit Karte       -500,00\nRestbetrag        690,00", "transfer"),
    ],
)
def test_only_a_bill_to_transfer_is_due(text, payment):
    found = further(text)
    assert found["payment"] == payment
    assert payment == "transfer" or found["duedate"] is None
    assert (found["amountdue"] == "0.00") == (payment == "paid")
