"""One confirmation in the books settles a seller."""

import hashlib

import pytest

import receiptx
from receiptx.books.ledger import Books
from receiptx.learning.api import decide
from receiptx.record import value_of
from receiptx.record.reasons import Reason
from tests.books import LINDE_IBAN, LINDE_VATID, OTHER_IBAN, configure, exported, invoice, postings
from tests.pages import record_of
from tests.test_predict import INVOICE

LETTER = """
Musikschule Wendelin Rabe
Orgelgasse 4, 99084 Erfurt
Telefon 0361 5550912

Nordlicht Software GmbH
Deichweg 7
24103 Kiel

Schüler          Kurs            Zeichen         Beginn          Stand
{pupil}            K-12            {number:16}01.0{month}.2026      2{month}.0{month}.2026

Rechnung

Gitarrenunterricht für die Belegschaft, vier Stunden                    {month}40,00

                                             Gesamtbetrag               {month}40,00 EUR

Steuernummer 151/115/80412       IBAN {iban}
"""
NAME = "Rabe Musik"


def letter(month, text=LETTER, digital=True, **values):
    values = {"pupil": f"5531{month}", "number": f"7701{month}", "iban": LINDE_IBAN} | values
    text = text.format(month=month, **values)
    record = record_of(
        text, source=f"{month}.pdf", sha256=hashlib.sha256(text.encode()).hexdigest()
    )
    record["pages"][0]["origin"] = "pdf" if digital else "ocr"
    return record


def right(month):
    return {
        "creditorname": NAME,
        "invoicenumber": f"7701{month}",
        "documentdate": f"2026-0{month}-2{month}",
        "grossamount": f"{month}40.00",
        "netamount": None,
    }


@pytest.fixture
def books(in_a_folder):
    receiptx.add(records=[invoice("other.pdf", creditorname="Eiche AG")])
    with Books() as opened:
        yield opened


def add(books, record):
    [bill] = receiptx.add(records=[record]).bills
    return books.bill(bill)


def confirm(books, record, **typed):
    return decide(books, add(books, record).id, {**typed, "checked": True})


def five(booking):
    return {name: booking.values[name] for name in right(1)}


def codes(booking):
    return [(one.reason.name, one.field) for one in booking.reasons]


def test_one_confirmation_settles_the_waiting_and_the_later_bills(books):
    waiting = add(books, letter(2))
    assert (waiting.status, five(waiting) == right(2)) == ("review", False)
    confirm(books, letter(1), **right(1), account="70012", expense="4945", taxkey="0")
    for month, bill in ((2, books.bill(waiting.id)), (3, add(books, letter(3)))):
        assert (five(bill), bill.status) == (right(month), "accept")
        assert (bill.account, bill.creditor.expense, bill.creditor.taxkey) == ("70012", "4945", "0")


def test_a_confirmation_that_is_taken_back_is_forgotten(books):
    before = add(books, letter(2))
    first = confirm(books, letter(1), **right(1), account="70012")
    decide(books, first.id, {"checked": False})
    after = books.bill(before.id)
    assert (five(after), after.status, after.account) == (five(before), "review", None)


def test_a_later_confirmation_that_differs_counts_from_then_on(books):
    confirm(books, letter(1), **right(1), expense="4945")
    second = confirm(books, letter(2))
    confirm(books, letter(3), expense="4900")
    assert books.bill(second.id).creditor.expense == "4945"
    confirm(books, letter(4), creditorname="Klangwerk", invoicenumber="55314", expense="4900")
    last = add(books, letter(5))
    assert (last.values["creditorname"], last.values["invoicenumber"]) == (
        "Klangwerk",
        "55315",
    )
    assert (last.status, last.creditor.expense) == ("accept", "4900")


def test_that_a_seller_has_no_number_holds_until_one_is_printed(books):
    confirm(books, letter(1), **right(1) | {"invoicenumber": None})
    later = add(books, letter(2))
    assert (later.values["invoicenumber"], later.status) == (None, "accept")
    numbered = add(books, letter(3, LETTER.replace("\nRechnung\n", "\nRechnung Nr. 2026-17\n")))
    assert (numbered.values["invoicenumber"], numbered.status) == ("2026-17", "review")


def test_that_a_seller_states_no_tax_holds_until_it_does(books):
    confirm(books, letter(1), **right(1))
    taxed = LETTER.replace("EUR\n", f"EUR\n{'':45}enthaltene MwSt. 19 %       38,32\n")
    assert add(books, letter(2, taxed)).values["netamount"] == "201.68"


def test_a_number_that_no_rule_proposes_is_found_by_its_shape(books):
    text = LETTER.replace("für die Belegschaft", "{number} für uns")
    text = text.replace("{number:16}", " " * 16)
    confirm(books, letter(1, text, number="26 / 101"), **right(1) | {"invoicenumber": "26 / 101"})
    later = add(books, letter(2, text, number="26 / 187"))
    assert (later.values["invoicenumber"], later.status) == ("26 / 187", "accept")


def test_the_order_of_day_and_month_is_learned(books):
    text = LETTER.replace("2{month}.0{month}.2026", "0{month}/08/2026").replace(
        "01.0{month}.2026", " " * 10
    )
    confirm(books, letter(1, text), **right(1) | {"documentdate": "2026-01-08"})
    later = add(books, letter(2, text))
    assert (later.values["documentdate"], later.status) == ("2026-02-08", "accept")


def test_a_changed_layout_goes_to_review(books):
    confirm(books, letter(1), **right(1))
    head, _, _, *rest = LETTER.split("\n\n")
    block = "Rechnungsnummer: {number}\nRechnungsdatum: 2{month}.0{month}.2026"
    later = add(books, letter(2, "\n\n".join([head, block, *rest])))
    assert five(later) == right(2)
    assert codes(later) == [("OTHER_LAYOUT", "invoicenumber"), ("OTHER_LAYOUT", "documentdate")]


@pytest.mark.parametrize(("read", "confidence"), [("7702", 0.99), ("77082", 0.5)])
def test_a_damaged_number_goes_to_review(books, read, confidence):
    confirm(books, letter(1, digital=False), **right(1))
    damaged = letter(2, digital=False, number=read)
    for word in damaged["pages"][0]["words"]:
        word["confidence"] = confidence if word["text"] == read else 0.99
    assert add(books, damaged).status == "review"
    assert add(books, letter(3, digital=False)).status == "accept"


@pytest.mark.parametrize(
    "changed",
    [
        letter(2, iban=OTHER_IBAN),
        letter(
            2, LETTER.replace("\nRechnung\n", f"\nRechnung\nNeue Bankverbindung: {OTHER_IBAN}\n")
        ),
    ],
)
def test_another_iban_goes_to_review_until_it_is_confirmed(books, changed):
    confirm(books, letter(1), **right(1))
    second, third = add(books, changed), add(books, letter(3, iban=OTHER_IBAN))
    assert codes(second) == codes(third) == [("OTHER_IBAN", "iban")]
    decide(books, second.id, {"checked": True})
    assert books.bill(third.id).status == "accept"


def test_an_accepted_bill_is_held_back_once_its_sellers_iban_is_known(books):
    forged = add(books, invoice("b.xml", read="xml", iban=OTHER_IBAN))
    confirm(books, invoice("a.xml", read="xml", iban=LINDE_IBAN))
    assert (forged.status, codes(books.bill(forged.id))) == ("accept", [("OTHER_IBAN", "iban")])


def test_an_e_invoices_seller_keeps_the_name_that_a_person_gave_it(books):
    def stated(name):
        record = invoice(name, read="xml", vatid=LINDE_VATID)
        return record | {"einvoice": {"fields": {k: value_of(record, k) for k in record["fields"]}}}

    confirm(books, stated("a.xml"), creditorname="Papierladen", account="70001")
    later = add(books, stated("b.xml"))
    assert (later.values["creditorname"], later.account) == ("Papierladen", "70001")


def test_another_seller_with_the_same_form_is_a_stranger(books):
    confirm(books, letter(1), **right(1), account="70012")
    text = LETTER.replace("Musikschule Wendelin Rabe", "Tanzstudio Elster GmbH")
    text = text.replace("5550912", "7781200").replace("80412", "20977").replace("Orgel", "Salz")
    other = add(books, letter(2, text, iban=OTHER_IBAN))
    assert (other.values["creditorname"], other.account) == ("Tanzstudio Elster GmbH", None)


def test_what_holds_for_one_bill_is_not_learned(in_a_folder, tmp_path):
    configure(tmp_path)
    private = invoice("b.pdf", text="an Frau Ida Specht " * 3, buyername="Ida Specht")
    del private["status"]
    bills = receiptx.add(records=[invoice("a.pdf"), private, invoice("c.pdf"), invoice("d.pdf")])
    with Books() as books:
        cash, private, claimed, later = bills.bills
        decide(books, cash, {"account": "1000", "checked": True})
        decide(books, private, {"taxkey": "0", "checked": True})
        decide(books, claimed, {"paidby": "Ole", "account": "70900", "checked": True})
        assert (books.bill(later).account, books.bill(later).creditor.taxkey) == (None, None)


@pytest.mark.parametrize("reason", [Reason.IMPORT_VAT(), Reason.NO_INPUT_TAX()])
def test_one_bill_without_input_tax_does_not_cost_the_next_its_own(in_a_folder, reason):
    held = invoice("a.pdf", status="review") | {"reasons": [str(reason)]}
    first, later = receiptx.add(records=[held, invoice("b.pdf")]).bills
    with Books() as books:
        assert decide(books, first, {"taxkey": "0", "checked": True}).status == "checked"
        assert books.bill(later).creditor.taxkey is None


def test_the_remainder_of_a_final_invoice_is_not_learned_as_the_total(books):
    head = "Holzbau Kranich GmbH\nTel. 0361 5550912\nUSt-IdNr. DE136695976\nRechnung Nr. {}\n"
    sums = "Datum 03.11.2026\nNetto   1.000,00\nUSt 19 %   190,00\nGesamtbetrag   1.190,00\n{}"
    deducted = "{}      -714,00\nZu zahlen      476,00"
    final, later = (
        record_of((head + sums).format(number, deducted.format(what)), source=f"{number}.pdf")
        for number, what in ((4101, "abzgl. Abschlagsrechnung 4007"), (4188, "Gutschein"))
    )
    confirm(books, final, grossamount="476.00", netamount="400.00")
    assert add(books, later).values["grossamount"] == "1190.00"


def test_the_list_outranks_what_was_learned_and_listed_bills_keep_both(in_a_folder, tmp_path):
    configure(tmp_path, "name,account\nLinde Bürobedarf GmbH,70001\n")
    first, _ = receiptx.add(records=[invoice("a.pdf"), invoice("b.pdf")]).bills
    with Books() as books:
        decide(books, first, {"account": "70002", "expense": "4930", "checked": True})
    batch = exported(receiptx.list_bills(), format="datev")
    assert postings(batch) == ["119,00 S 4930 70002 9", "119,00 S 4930 70001 9"]
    assert b"70001" in exported(receiptx.list_bills(), creditors_found=True)


def test_a_ticked_sheet_teaches_too_and_so_do_records_that_were_predicted_before(books, tmp_path):
    first = add(books, letter(1))
    (tmp_path / "t.csv").write_text(
        f"source,{','.join(right(1))}\n1.pdf,{NAME},77011,21.01.2026,140,\n"
    )
    receiptx.add(truth=tmp_path / "t.csv")
    assert books.bill(first.id).status == "checked"
    [predicted] = receiptx.predict([letter(2)])
    later = add(books, predicted)
    assert (five(later), later.status) == (right(2), "accept")


def test_a_remembered_firm_is_not_the_creditor_where_it_has_another_role(books):
    confirm(books, letter(1), **right(1) | {"creditorname": "Musikschule Wendelin Rabe"})
    known, phone = "Musikschule Wendelin Rabe\nOrgelgasse 4, 99084 Erfurt", "Telefon 0361 5550912"
    roles = [
        INVOICE.replace("Nordlicht Software AG\nHerrn Ole Beispiel", f"{known}\n{phone}"),
        INVOICE.replace("Zahlbar", f"Lieferanschrift:\n{known}\n{phone}\n\nZahlbar"),
        INVOICE.replace("Zahlbar", f"Hersteller: {known}\n{phone}\n\nZahlbar"),
        f"{INVOICE}\nVersand durch {known}\n{phone}   Steuernummer 151/115/80412",
    ]
    for month, text in enumerate(roles, 2):
        bill = add(books, letter(month, text))
        assert (bill.values["creditorname"], bill.record["reasons"]) == ("Holzbau Kranich GmbH", [])


def test_a_copy_of_a_bill_that_was_handed_over_is_known_under_a_new_name(in_a_folder, tmp_path):
    configure(tmp_path)
    text = INVOICE.replace("Software AG", "Software GmbH").replace("0042", "004{month}")
    receiptx.add(records=[letter(1, text)])
    assert not receiptx.handover("2026-03", "march").left_out
    with Books() as books:
        confirm(books, letter(2, text), creditorname="Schreiner")
        copy = add(books, letter(1, f"{text}\nKopie") | {"source": "again.pdf"})
        assert (copy.values["creditorname"], copy.duplicate) == ("Schreiner", "1.pdf")


def test_a_supplier_that_is_listed_checked_and_trained_is_accepted(in_a_folder, tmp_path):
    configure(tmp_path, f"name,account,iban\n{NAME},70012,{LINDE_IBAN}\n")
    receiptx.train([letter(1) | {"truth": right(1)}], "model", arch="trees")
    [record] = receiptx.predict([letter(2)], "model")
    assert ({name: value_of(record, name) for name in right(2)}, record["reasons"]) == (
        right(2),
        [],
    )
