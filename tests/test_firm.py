"""receiptx.toml, the list of creditors, and what the books make of them."""

import openpyxl
import pytest

from receiptx.books.config import load_config
from receiptx.errors import ReceiptxError
from receiptx.values.firm import Creditor, Firm
from tests.bills import lines_of
from tests.books import (
    DATEV,
    LINDE_IBAN,
    LINDE_VATID,
    OTHER_IBAN,
    configure,
    invoice,
    rows_of,
    table,
    truth_file,
)  # fmt: skip

NAME = "Linde Bürobedarf GmbH"
LIST = f"name,account,expense,vatid,iban\n{NAME},70001,4930,{LINDE_VATID},{LINDE_IBAN}\n"
FIRM = Firm(
    "Nordlicht Software GmbH",
    "DE123475223",
    (
        Creditor(NAME, "70001", vatids=(LINDE_VATID,), ibans=(LINDE_IBAN,)),
        Creditor("Eiche AG", "70002", ibans=(OTHER_IBAN,)),
        Creditor("Ulme KG", "70003", ibans=(OTHER_IBAN,)),
    ),
)


@pytest.mark.parametrize(
    ("clues", "account"),
    [
        ({"name": "LINDE BUEROBEDARF"}, "70001"),
        ({"name": "Logo", "vatid": "de 136 695 976"}, "70001"),
        ({"name": "Logo", "iban": "DE89 3704 0044 0532 0130 00"}, "70001"),
        ({"name": "Ulme", "iban": LINDE_IBAN}, "70003"),
        ({"name": "Logo", "iban": OTHER_IBAN}, None),
        ({"name": "Eiche GmbH"}, None),
        ({"name": "Linde"}, None),
    ],
)
def test_a_creditor_is_recognised_only_where_the_list_is_clear(clues, account):
    assert getattr(FIRM.recognise(**clues), "account", None) == account


def test_one_creditors_name_with_anothers_vat_id_is_doubted():
    assert FIRM.doubts("Eiche AG", LINDE_VATID, None) == [
        f"vatid: the list gives it to {NAME}, but the name is that of Eiche AG"
    ]


def fields_of(path):
    return [vars(creditor) for creditor in load_config(path, pytest.fail).firm.creditors]


@pytest.mark.parametrize(
    "text",
    [
        LIST,
        "\ufeffKreditoren 2026;;\r\n\r\nFirma;Konto;Aufwandskonto;USt-IdNr.;IBAN\r\n"
        f" {NAME} ;70.001;4930,00;DE 136 695 976;de89 3704 0044 0532 0130 00\r\n;;;;\r\n",
        f"Name\tAccount\tExpense\tVAT ID\tIBAN\n{NAME}\t70001\t4930\t{LINDE_VATID}\n"
        f"{NAME}\t70001\t\t\t{LINDE_IBAN}",
    ],
    ids=range(3),
)
def test_the_list_is_read_as_people_save_it(tmp_path, text):
    expected = Creditor(NAME, "70001", "4930", None, (LINDE_VATID,), (LINDE_IBAN,))
    assert fields_of(configure(tmp_path, text)) == [vars(expected)]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "mac-roman", "cp850"])
def test_the_list_is_read_as_excel_saves_it_and_never_with_other_letters(tmp_path, encoding):
    config = configure(tmp_path, LIST)
    (tmp_path / "creditors.csv").write_bytes("name;Konto\nBäckerei Müller;70001".encode(encoding))
    if encoding in ("cp1252", "utf-16"):
        assert fields_of(config)[0]["name"] == "Bäckerei Müller"
    else:
        with pytest.raises(ReceiptxError, match="not UTF-8"):
            load_config(config)


def test_a_workbook_with_several_ibans_in_a_cell(tmp_path):
    book = openpyxl.Workbook()
    for row in (
        ["name", "account", "iban"],
        ["Linde, Eiche & Co", 70001, f"{LINDE_IBAN} {OTHER_IBAN}"],
    ):
        book.active.append(row)
    book.save(tmp_path / "list.xlsx")
    (tmp_path / "r.toml").write_text('creditors = "list.xlsx"')
    [found] = fields_of(tmp_path / "r.toml")
    assert (found["account"], found["ibans"]) == ("70001", (LINDE_IBAN, OTHER_IBAN))


@pytest.mark.parametrize(
    ("creditors", "more", "message"),
    [
        ("name,account\nLinde,7000I", "", "creditors.csv: row 2: account: '7000I'"),
        ("name,account\nLinde, Inc.,70001", "", "row 2: .*a name with a comma in quotes"),
        ("who,account\nLinde,70001", "", "a column named name"),
        ("name,taxkey\nLinde,9\nLinde,94", "", "row 3: .*another taxkey"),
        (None, DATEV.replace("skr03", "skr07"), "datev.chart: .*skr03 or skr04"),
        (None, DATEV.replace("client", "klient"), "datev: unknown key klient"),
        (None, 'creditors = "c.csv"', "above the first"),
        (None, "[datev", "not TOML"),
    ],
)
def test_a_broken_configuration_names_the_place_and_the_cause(tmp_path, creditors, more, message):
    with pytest.raises(ReceiptxError, match=message):
        load_config(configure(tmp_path, creditors, more))


def test_the_list_serves_records_that_were_predicted_without_it(run, tmp_path):
    configure(tmp_path, LIST)
    records = [
        invoice("a.pdf", creditorname="Lnde Büro", vatid=LINDE_VATID),
        invoice("fraud.pdf", iban=OTHER_IBAN),
        invoice("own.pdf", creditorname="Nordlicht Software"),
        invoice("buyer.pdf", creditorname="Eiche AG", vatid="DE123475223"),
    ]
    rows = rows_of(run("export", stdin=lines_of(*records), cwd=tmp_path).stdout)
    assert [(row["status"], row["creditorname"], row["account"]) for row in rows] == [
        ("accept", NAME, "70001"),
        ("review", NAME, "70001"),
        ("review", "Nordlicht Software", ""),
        ("accept", "Eiche AG", ""),
    ]
    assert rows[1]["reasons"].startswith(f"iban: {OTHER_IBAN} is not on the list")


def test_a_checked_name_outranks_the_numbers_that_were_read(tmp_path):
    record = invoice(vatid=LINDE_VATID, iban=LINDE_IBAN)
    truth = truth_file(tmp_path / "t", (record, {"creditorname": "Eiche AG"}))
    found = table(
        [record], "creditorname", "account", truth=truth, config=configure(tmp_path, LIST)
    )
    assert found == [("Eiche AG", "")]


def test_a_draft_is_a_list_and_takes_on_no_second_iban(run, tmp_path):
    records = [
        invoice(
            "b.pdf", creditorname="LINDE Bürobedarf", documentdate="2026-12-01", iban=OTHER_IBAN
        ),
        invoice("a.pdf", vatid=LINDE_VATID, iban=LINDE_IBAN),
        invoice("own.pdf", creditorname="Nordlicht Software GmbH"),
        invoice("c.pdf", creditorname="Eiche AG", status="review"),
    ]
    config = configure(tmp_path, LIST)
    (tmp_path / "creditors.csv").unlink()
    command = "export", "--creditors-found", "--locale", "de", "--output", "creditors.csv"
    assert run(*command, stdin=lines_of(*records), cwd=tmp_path).returncode == 0
    assert [(c["name"], c["vatids"], c["ibans"]) for c in fields_of(config)] == [
        ("Eiche AG", (), ()),
        (NAME, (LINDE_VATID,), (LINDE_IBAN,)),
    ]
    assert run(*command, stdin=lines_of(*records), cwd=tmp_path).returncode == 2


@pytest.mark.parametrize(
    ("cell", "ids"),
    [
        ("151/115/80412", ["15111580412"]),
        ("151 / 115 / 80412", ["15111580412"]),
        (f"{LINDE_VATID} / 151/115/80412", [LINDE_VATID, "15111580412"]),
        (f"151/115/80412/{LINDE_VATID}/ATU13585627", ["15111580412", LINDE_VATID, "ATU13585627"]),
    ],
)
def test_a_tax_number_keeps_together_at_its_slashes(tmp_path, cell, ids):
    [creditor] = fields_of(configure(tmp_path, f"name,vatid\n{NAME},{cell}\n"))
    assert list(creditor["vatids"]) == ids


@pytest.mark.parametrize(
    ("row", "count"),
    [("Summe:,,", 2), ("Total,,", 2), ("Total,140003,", 2), ("Total,2,0", 2), ("Total,70003,", 3)],
)
def test_a_row_of_totals_is_no_creditor_but_a_petrol_station_is(tmp_path, row, count):
    text = f"name,account,iban\nEiche AG,70001,\nUlme KG,70002,\n{row}\n"
    assert len(fields_of(configure(tmp_path, text))) == count


def test_an_iban_alone_does_not_give_another_sellers_bill_to_a_creditor(tmp_path):
    bill = invoice(creditorname="Zahnlabor Kern", iban=LINDE_IBAN)
    columns, config = ("creditorname", "account", "status"), configure(tmp_path, LIST)
    assert table([bill], *columns, config=config) == [("Zahnlabor Kern", "", "review")]
    truth = [truth_file(tmp_path / "t", (bill, {"creditorname": "Zahnlabor Kern"}))]
    checked = table([bill], *columns, config=config, truth=truth)
    assert checked == [("Zahnlabor Kern", "", "checked")]
