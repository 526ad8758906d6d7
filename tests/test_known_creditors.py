"""`predict` with the firm and its list of creditors."""

import pytest

from receiptx import predict
from receiptx.record import value_of
from tests.pages import record_of
from tests.test_check import STATED, TAXES
from tests.test_predict import INVOICE

VATID, IBAN = "DE136695976", "DE89370400440532013000"
OTHER_VATID, OTHER_IBAN = "DE811907980", "DE02120300000000202051"
PRINTED = "Holzbau Kranich GmbH"


@pytest.fixture
def read(tmp_path):
    def read(*rows, text=INVOICE, firm='name = "Nordlicht Software AG"', record=None, **keys):
        (tmp_path / "list.csv").write_text("\n".join(["name;vatid;iban", *rows]))
        (tmp_path / "firm.toml").write_text(f'creditors = "list.csv"\n[firm]\n{firm}')
        record = record or record_of(text, **keys)
        [found] = predict([record], config=tmp_path / "firm.toml", min_confidence=0)
        return found

    return read


def name(record):
    return value_of(record, "creditorname")


def about(record, field):
    return [reason for reason in record["reasons"] if reason.startswith(f"{field}:")]


@pytest.mark.parametrize(
    "row",
    [f"Schreiner;{VATID};", f"Schreiner;;{IBAN}", "HOLZBAU-KRANICH;;", f"K. AG;{VATID};{IBAN}"],
)
def test_a_creditor_is_recognised_and_spelt_as_on_the_list(read, row):
    record = read("Anderer KG;;", row)
    assert (name(record), record["reasons"]) == (row.partition(";")[0], [])
    assert "box" in record["fields"]["creditorname"]


@pytest.mark.parametrize("number", ["12-3456789", "DE123456789"])
def test_a_listed_tax_number_needs_no_check_digit(read, number):
    assert name(read(f"Schreiner;{number};", text=INVOICE.replace(VATID, number))) == "Schreiner"


def test_a_misread_letter_does_not_hide_a_creditor(read):
    record = record_of(INVOICE.replace("Kranich", "Kranlch"))
    for word in record["pages"][0]["words"]:
        word["confidence"] = 0.9 if word["text"] == "Kranlch" else 0.99
    assert name(read(f"{PRINTED};;", record=record)) == PRINTED
    assert name(read(f"{PRINTED};;", text=INVOICE.replace("Kranich", "Kranach"))) != PRINTED


@pytest.mark.parametrize(
    ("row", "line"),
    [
        ("Paketflink GmbH;;", "Versand durch Paketflink GmbH"),
        ("Aubank AG;;", "Aubank AG"),
        ("Zahlfix GmbH;;", "Zahlung über: Zahlfix GmbH"),
        (f"Basar AG;{OTHER_VATID};", f"Bestellt über Basar AG, USt-IdNr. {OTHER_VATID}"),
        (f"Kunde KG;{OTHER_VATID};", f"Ihre USt-IdNr. {OTHER_VATID}"),
        ("Kranich GmbH;;", ""),
        ("Holzbau Kranich AG;;", ""),
    ],
)
def test_a_listed_firm_that_is_only_mentioned_is_not_the_creditor(read, row, line):
    record = read(row, text=f"{INVOICE}\n\n\n{line}")
    assert (name(record), value_of(record, "vatid"), record["reasons"]) == (PRINTED, VATID, [])


@pytest.mark.parametrize(
    ("row", "line"),
    [
        (f"Dachdecker;;{IBAN}", "Die Forderung ist an die Factoring AG abgetreten."),
        (f"Dachdecker;{OTHER_VATID};{IBAN}", ""),
        (f"Dach Specht GmbH;;{IBAN}", ""),
    ],
)
def test_an_iban_that_may_be_shared_goes_to_review(read, row, line):
    [reason] = about(read(row, text=f"{INVOICE}\n{line}"), "iban")
    assert PRINTED in reason


def test_creditors_that_share_an_iban_are_told_apart_by_name(read):
    record = read(f"Dachdecker;;{IBAN}", f"Holzbau Kranich;;{IBAN}")
    assert (name(record), record["reasons"]) == ("Holzbau Kranich", [])


@pytest.mark.parametrize(
    "keys",
    [
        {"text": INVOICE.replace("DE89 3704 0044 0532 0130 00", OTHER_IBAN)},
        {"text": INVOICE.replace("DE89 3704 0044 0532 0130 00", OTHER_IBAN.replace("51", "57"))},
        {"text": INVOICE.replace("ohne Abzug.", f"auf {OTHER_IBAN}.")},
        {"text": f"{INVOICE}Neue Bankverbindung: {OTHER_IBAN}"},
        {"codes": [f"BCD\n002\n1\nSCT\n\nKranich\n{OTHER_IBAN}\nEUR1204.50"]},
        {"einvoice": {"fields": STATED | {"vatid": VATID, "iban": OTHER_IBAN}, "taxes": TAXES}},
    ],
)
def test_a_known_creditor_with_another_iban_goes_to_review(read, keys):
    record = read(f"{PRINTED};{VATID};{IBAN}", **keys)
    assert (name(record), record["status"], len(about(record, "iban"))) == (PRINTED, "review", 1)


def test_of_two_banks_in_a_footer_the_listed_one_is_paid(read):
    record = read(f"{PRINTED};;{OTHER_IBAN}", text=f"{INVOICE}{'':54}IBAN {OTHER_IBAN}")
    assert (value_of(record, "iban"), record["reasons"]) == (OTHER_IBAN, [])


@pytest.mark.parametrize("firm", [f'name = "{PRINTED}"', f'name = "Kranichs"\nvatid = "{VATID}"'])
def test_an_outgoing_invoice_goes_to_review_though_the_customer_is_listed(read, firm):
    record = read("Nordlicht Software AG;;", firm=firm)
    assert "outgoing" in about(record, "creditorname")[0]


@pytest.mark.parametrize(
    ("row", "vatid"), [("Anderer KG;;", f'vatid = "{OTHER_VATID}"'), (f"Schreiner;;{IBAN}", "")]
)
def test_anothers_vat_id_or_a_creditors_iban_shows_a_bill_to_be_incoming(read, row, vatid):
    record = record_of(INVOICE)
    record["pages"][0]["origin"] = "pdf"
    assert "outgoing" not in str(read(row, record=record, firm=f'name = "{PRINTED}"\n{vatid}'))


def test_an_invoice_under_the_firms_brand_is_outgoing_by_its_imprint(read):
    imprint = "Seestern Handels GmbH · Amtsgericht Jena HRB 4711"
    record = read(text=f"{INVOICE}\n{imprint}", firm='name = "Seestern Handels GmbH"')
    assert "outgoing" in about(record, "creditorname")[0]


def test_the_own_firm_is_neither_creditor_nor_owner_of_the_vat_id(read):
    text = INVOICE.split("\n", 2)[2].replace(VATID, OTHER_VATID)
    record = read(text=text, firm=f'name = "Nordlicht Software AG"\nvatid = "{OTHER_VATID}"')
    assert (name(record), value_of(record, "vatid")) == (PRINTED, None)


@pytest.mark.parametrize(
    ("stated", "expected", "status"),
    [
        ({"vatid": VATID}, "Schreiner", "accept"),
        ({"iban": IBAN}, "Schreiner", "accept"),
        ({"iban": IBAN, "vatid": OTHER_VATID}, "Kranich", "review"),
        ({"creditorname": "Nordlicht Software AG"}, "Nordlicht Software AG", "review"),
        ({}, "Kranich", "accept"),
    ],
)
def test_the_list_holds_for_e_invoices(read, stated, expected, status):
    einvoice = {"fields": STATED | stated, "taxes": TAXES}
    record = read(f"Schreiner;{VATID};{IBAN}", record={"source": "a.xml", "einvoice": einvoice})
    assert (name(record), record["status"]) == (expected, status)
    assert record["einvoice"] == einvoice
