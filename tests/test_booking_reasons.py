"""Bills whose five values are right, and whose booking would be wrong."""

import io
from pathlib import Path

import pypdfium2 as pdfium
import pytest

from receiptx import add, predict
from receiptx.bill.check.booking import check_booking
from receiptx.bill.check.values import BillValues
from receiptx.document.analysis import Document
from receiptx.reading.einvoice.values import parse_einvoice
from receiptx.record import EXTRA_FIELDS, FIELDS
from tests.books import table, truth_file
from tests.pages import page_of
from tests.prints import pdf_of

LETTER = """
Holzbau Kranich GmbH · Am Anger 3 · 99084 Erfurt

Nordlicht Software AG
Deichweg 7
24103 Kiel

{title}
Nummer RE-2026-0042                                               Datum: 02.03.2026

{item:50}                                                                  1.000,00
                                        Nettobetrag                        1.000,00
                                        {tax:35}   190,00
                                        Gesamtbetrag                       1.190,00
{text}

Holzbau Kranich GmbH      USt-IdNr. DE136695976       IBAN DE89 3704 0044 0532 0130 00
"""
UBL = """<Invoice xmlns="urn:oasis:names:specification:ubl:schema:xsd:Invoice-2">
<CustomizationID>urn:cen.eu:en16931:2017</CustomizationID>
<ID>R-9</ID><IssueDate>2026-03-02</IssueDate><DueDate>2026-03-16</DueDate>
<InvoiceTypeCode>{code}</InvoiceTypeCode><DocumentCurrencyCode>EUR</DocumentCurrencyCode>{more}
<AccountingSupplierParty><Party><PartyName><Name>Kranich GmbH</Name></PartyName></Party>
</AccountingSupplierParty>
<AccountingCustomerParty><Party><PartyName><Name>Nordlicht AG</Name></PartyName></Party>
</AccountingCustomerParty>
<TaxTotal><TaxAmount>190</TaxAmount><TaxSubtotal><TaxableAmount>1000</TaxableAmount>
<TaxAmount>190</TaxAmount><TaxCategory><Percent>19</Percent><TaxScheme><ID>{tax}</ID></TaxScheme>
</TaxCategory></TaxSubtotal></TaxTotal>
<LegalMonetaryTotal><TaxExclusiveAmount>1000</TaxExclusiveAmount>
<TaxInclusiveAmount>1190</TaxInclusiveAmount><PrepaidAmount>{prepaid}</PrepaidAmount>
<PayableAmount>{due}</PayableAmount></LegalMonetaryTotal></Invoice>"""
CITES = "<BillingReference><InvoiceDocumentReference><ID>R-7</ID></InvoiceDocumentReference></BillingReference>"  # noqa: E501


def objections(
    text="", title="Rechnung", item="Regalwand", tax="USt. 19 %", kind="invoice", due=None
):
    """Check a letter given its right values, so that no model has a say."""
    document = Document([page_of(LETTER.format(text=text, title=title, item=item, tax=tax))])
    fields = dict.fromkeys((*FIELDS, *EXTRA_FIELDS))
    fields |= {"grossamount": "1190.00", "netamount": "1000.00", "documentdate": "2026-03-02"}
    fields["amountdue"] = due
    found = check_booking(BillValues(kind, fields, []), document, {})
    return {one.coded()["code"]: one.arguments for one in found}


def from_xml(code=380, more="", tax="VAT", prepaid=0, due=None, **options):
    due = 1190 - prepaid if due is None else due
    text = UBL.format(code=code, more=more, tax=tax, prepaid=prepaid, due=due)
    [record] = predict([{"source": "a.xml", "einvoice": parse_einvoice(text.encode())}], **options)
    return record


def codes(record):
    return [one["code"] for one in record["objections"]]


@pytest.mark.parametrize(
    ("title", "text"),
    [
        ("Rechnung", "abzgl. Abschlagsrechnung A-17        -714,00\nRestbetrag         476,00"),
        ("Schlussrechnung", "Erhaltene Anzahlung          714,00\nNoch zu zahlen       476,00"),
        ("Rechnung", "Anzahlung inkl. 114,00 MwSt.     -714,00\nZahlbetrag        476,00"),
        ("Jahresabrechnung", "Ihre Zahlungen        714,00\nNachzahlung        476,00"),
        ("Rechnung", "1. Abschlag      357,00\n2. Abschlag       357,00\nOffen         476,00"),
        (
            "Rechnung",
            "Bereits berechnet:\nA-1    300,00    57,00    357,00\nA-2    300,00    57,00    357,00"
            "\nRestforderung        476,00",
        ),
        ("Rechnung", "./. AR 1        357,00\n./. AR 2        357,00\nZahlbetrag      476,00"),
        ("Kostenrechnung", "abzüglich Vorschuss        714,00\nzu zahlen        476,00"),
        ("Rechnung", "Anzahlung          -714,00\nRestbetrag          476,00"),
        ("Rechnung", "Nach Ihrer Anzahlung (Rechnung 17) von 714,00 EUR verbleiben 476,00 EUR."),
        ("Invoice", "Less previously invoiced        -714.00\nBalance due         476.00"),
    ],
)
def test_a_final_invoice_names_what_its_instalments_leave(title, text):
    found = objections(text, title)
    assert found == {"final_remainder": {"prepaid": "714.00", "remainder": "476.00"}}


@pytest.mark.parametrize(
    ("deduction", "found"),
    [
        ("Hierauf angefordert", ["final_remainder"]),
        ("Neuer Abschlag ab April\nBereits gezahlt", ["final_remainder"]),
        ("Gutschein", []),
        ("Sicherheitseinbehalt", []),
        ("Anzahlung", []),
    ],
)
def test_a_deduction_is_an_instalment_unless_the_bill_calls_it_something_else(deduction, found):
    assert list(objections(f"{deduction}      500,00\nRest       690,00", due="690.00")) == found


@pytest.mark.parametrize("paid", ["Geleistete Abschläge", "Ihre Zahlungen", "Ihre Vorauszahlung"])
def test_a_yearly_settlement_can_leave_a_credit(paid):
    found = objections(f"{paid}       1.309,00\nIhr Guthaben        119,00")
    assert found["final_remainder"]["remainder"] == "-119.00"


@pytest.mark.parametrize(
    ("changes", "code"),
    [
        ({"text": "abzüglich Abschlagszahlungen       -500,00"}, "final_invoice"),
        ({"title": "Korrigierte Rechnung"}, "correction"),
        ({"title": "Rechnungskorrektur"}, "correction"),
        ({"title": "Revised Invoice"}, "correction"),
        ({"title": "Rechnungsänderung"}, "correction"),
        ({"title": "Rechnung (2. Fassung)"}, "correction"),
        ({"title": "Storno und Neuberechnung"}, "correction"),
        ({"text": "Korrektur zu RE-2026-0031"}, "correction"),
        ({"text": "Ersatz für RE-2026-0031"}, "correction"),
        ({"tax": "VSt. 19 %", "text": "Anker Sachversicherung VVaG"}, "insurance_tax"),
        ({"text": "Dieser Beleg tritt an die Stelle der Rechnung vom 02.02.2026."}, "correction"),
        ({"tax": "Versicherungsteuer 19 %"}, "insurance_tax"),
        ({"tax": "19 % Vers.-Steuer"}, "insurance_tax"),
        (
            {"tax": "Steuer 19 %", "text": "Der Beitrag enthält Versicherungssteuer."},
            "insurance_tax",
        ),
        ({"item": "Verauslagte Einfuhrumsatzsteuer"}, "import_vat"),
        ({"text": "Dieser Beleg berechtigt nicht zum Vorsteuerabzug."}, "no_input_tax"),
        ({"text": "Die ausgewiesene Steuer kann nicht als\nVorsteuer gelten."}, "no_input_tax"),
        ({"title": "Gutschrift", "item": "Provision Februar"}, "self_billed"),
        ({"title": "Gutschrift gemäß § 14 Abs. 2 UStG"}, "self_billed"),
        ({"title": "Gutschrift", "text": "Wir rechnen im Gutschriftsverfahren ab."}, "self_billed"),
        ({"title": "Self-Billing Invoice"}, "self_billed"),
        ({"title": "Abrechnung im Gutschriftverfahren"}, "self_billed"),
        ({"title": "Gutschrift", "text": "Abzüglich Stornoreserve"}, "self_billed"),
        ({"title": "Gutschrift", "item": "Programmierung März"}, "maybe_self_billed"),
        ({"title": "Schlussrechnung", "text": "./. Ihre Zahlungen    500,00"}, "final_invoice"),
        ({"text": "Unsere Rechnung R-17 vom 02.02.2026 ist damit hinfällig."}, "correction"),
        ({"text": "Hiermit korrigieren wir unsere Rechnung R-17."}, "correction"),
        ({"text": "Die alte Rechnung verliert ihre Gültigkeit."}, "correction"),
        ({"title": "2. korrigierte Rechnung"}, "correction"),
        ({"title": "Schlussrechnung", "text": "Abschlagszahlungen: siehe Anlage"}, "final_invoice"),
        ({"title": "Gutschrift", "item": "Bonus und Provision"}, "maybe_self_billed"),
        ({"title": "Abrechnung", "text": "Wir überweisen Ihnen den Betrag."}, "maybe_self_billed"),
        ({"text": "Please disregard invoice 17. This one cancels and replaces it."}, "correction"),
        (
            {"title": "Beitragsrechnung", "tax": "Steuer 19 %", "text": "Versicherungsschein 47"},
            "insurance_tax",
        ),
    ],
)
def test_a_bill_that_cannot_be_booked_as_it_is_says_why(changes, code):
    assert list(objections(**changes)) == [code]


def test_a_correction_names_the_invoice_that_it_replaces():
    found = objections("Diese Rechnung ersetzt unsere Rechnung Nr. RE-2026-0031 vom 02.02.2026.")
    assert found == {"correction": {"replaces": "RE-2026-0031"}}


@pytest.mark.parametrize(
    "changes",
    [
        {"text": "Anzahlung          -500,00\nRestbetrag          690,00"},
        {"text": "Bereits bezahlt       -1.190,00\nOffener Betrag         0,00"},
        {"text": "Bei Barzahlung 2 % Abschlag    23,80\nZahlbetrag  1.166,20"},
        {"title": "Abschlagsrechnung", "item": "1. Abschlag", "text": "Zu zahlen  1.190,00"},
        {"title": "2. Teilrechnung", "text": "Die Schlussrechnung folgt nach der Abnahme."},
        {"title": "Schlussrechnung"},
        {"title": "Schlussrechnung", "text": "Auftrag  3.000,00\nabzgl. Akonto  -2.000,00"},
        {"text": "Ihr monatlicher Abschlag beträgt künftig 95,00 EUR."},
        {"text": "1. Abschlag, fällig sofort      714,00\nRestbetrag bei Abnahme      476,00"},
        {"text": "Zahlbar in Teilbeträgen:\n15.03.2026      595,00\n15.04.2026      595,00"},
        {"item": "Korrektur der Druckdaten"},
        {"item": "Rechnungskorrektur, Gebühr"},
        {"text": "Für eine korrigierte Rechnung berechnen wir eine Gebühr."},
        {"text": "Der Lieferschein ersetzt die Rechnung nicht."},
        {"item": "Transportversicherung"},
        {"text": "Die Reiseversicherung enthält Versicherungsteuer."},
        {"text": "Zoll und Einfuhrumsatzsteuer trägt der Käufer."},
        {"text": "Auf Wunsch rechnen wir im Gutschriftsverfahren ab."},
        {"text": "Sollten Sie gezahlt haben, ist die Rechnung 17 gegenstandslos."},
        {"text": "Versicherungsschein 4711 bei der Nordstern Versicherung AG"},
        {"title": "Gutschrift", "kind": "creditnote", "text": "Rechnung RE-2026-0031"},
        {"item": "Provision Februar", "text": "Rücksendungen vergüten wir per Gutschrift."},
        {"title": "Rechnungskorrektur", "kind": "creditnote"},
        {"title": "Gutschrift", "kind": "creditnote", "item": "Retoure Ihrer Lieferung"},
        {"title": "Gutschrift", "kind": "creditnote", "text": "Keine Gutschrift nach § 14 UStG."},
    ],
)  # fmt: skip
def test_an_ordinary_bill_may_use_the_same_words(changes):
    assert objections(**changes) == {}


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({}, []),
        ({"code": 386}, []),
        ({"prepaid": 500}, []),
        ({"prepaid": 714}, ["final_remainder"]),
        ({"prepaid": 1300}, ["final_remainder"]),
        ({"code": 472}, ["correction"]),
        ({"code": 575}, ["insurance_tax"]),
        ({"more": CITES}, []),
        ({"prepaid": 500, "more": CITES}, ["final_remainder"]),
        ({"prepaid": 500, "more": "<Note>Schlussrechnung</Note>"}, ["final_remainder"]),
        ({"prepaid": 500, "code": 877}, ["final_remainder"]),
        ({"code": 384, "more": CITES}, ["correction"]),
        ({"more": "<Note>Ersetzt Rechnung R-7</Note>"}, ["correction"]),
        ({"code": 389}, ["self_billed"]),
        ({"tax": "INS"}, ["insurance_tax"]),
        ({"more": "<Note>Enthält 19 % Versicherungsteuer</Note>"}, ["insurance_tax"]),
        ({"due": 1200}, ["xml_due"]),
        ({"due": 1200, "more": "<PrepaidPayment><PaidAmount>10</PaidAmount></PrepaidPayment>"}, []),
    ],
)
def test_xml_meets_the_same_check(changes, expected):
    assert codes(from_xml(**changes)) == expected


def as_stored_by_0_2_0(code, name="a.xml"):
    """Write an e-invoice, and return its accepted record without what 0.3.0 keeps of the XML."""
    data = UBL.format(code=code, more="", tax="VAT", prepaid=0, due=1190).encode()
    Path(name).write_bytes(pdf_with(data) if name.endswith(".pdf") else data)
    [record] = predict([{"source": name, "einvoice": parse_einvoice(data)}])
    del record["einvoice"]["typecode"], record["einvoice"]["fields"]["payment"], record["check"]
    return record | {"status": "accept", "reasons": [], "objections": []}


def pdf_with(xml):
    pdf = pdfium.PdfDocument(pdf_of(lambda canvas: None))
    pdf.new_attachment("factur-x.xml").set_data(xml)
    pdf.save(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize("name", ["a.xml", "a.pdf"])
@pytest.mark.parametrize(("code", "status"), [(380, "accept"), (384, "review"), (389, "review")])
def test_a_stored_e_invoice_is_judged_by_the_type_code_in_its_file(in_a_folder, name, code, status):
    record = as_stored_by_0_2_0(code, name)
    assert table([record], "status") == [status]
    assert add(records=[record]).statuses == {status: 1}


def test_a_stored_e_invoice_whose_file_is_gone_waits_for_a_tick(in_a_folder):
    record = as_stored_by_0_2_0(384)
    Path("a.xml").unlink()
    [(status, reasons)] = table([record], "status", "reasons")
    assert (status, "corrected" in reasons) == ("review", True)
    ticked = truth_file(Path("t.jsonl"), (record, {"grossamount": "1190.00"}))
    assert table([record], "status", truth=ticked) == ["checked"]


@pytest.mark.parametrize(("listed", "status"), [("Kranich GmbH", "accept"), ("Dorn KG", "review")])
def test_a_bill_that_the_firm_wrote_for_a_known_supplier_is_its_expense(tmp_path, listed, status):
    (tmp_path / "creditors.csv").write_text(f"name;account\n{listed};70001\n")
    config = tmp_path / "receiptx.toml"
    config.write_text('creditors = "creditors.csv"\n[firm]\nname = "Nordlicht AG"\n')
    assert from_xml(389, config=config)["status"] == status


@pytest.mark.parametrize(
    ("means", "changes", "payment", "due"),
    [
        (58, {}, "transfer", "2026-03-16"),
        (59, {}, "debit", None),
        (48, {}, "paid", None),
        (58, {"prepaid": 1190}, "paid", None),
        (1, {"note": "Der Betrag wird per Lastschrift eingezogen"}, "debit", None),
    ],
)
def test_xml_says_how_it_is_paid(means, changes, payment, due):
    more = f"<PaymentMeans><PaymentMeansCode>{means}</PaymentMeansCode></PaymentMeans>"
    more += f"<Note>{changes.get('note', '')}</Note>"
    fields = from_xml(more=more, prepaid=changes.get("prepaid", 0))["fields"]
    assert (fields["payment"]["value"], fields["duedate"]["value"]) == (payment, due)
