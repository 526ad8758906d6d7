"""A month from the inbox to the tax adviser and the archive, through real processes."""

import os
import subprocess
from functools import partial

import openpyxl
import pypdfium2

from tests.books import LINDE_IBAN, batch_rows, cells_of, configure
from tests.einvoices import CII
from tests.mails import mail
from tests.prints import pdf_of, typeset
from tests.processes import IN_SHELL

CREDITORS = f"""name;account;expense;iban
Wendelin Eisenwaren GmbH;70001;4985;{LINDE_IBAN}
Kranich Papier GmbH;70002;4930;
Gärtnerei Ulmenhof GmbH;70003;4900;
Druckerei Falkenau GmbH;70004;4600;
"""
CRON = "receiptx ocr --jobs 1 --skip done.jsonl inbox/ | receiptx predict >> done.jsonl"
SHEET = "receiptx export --output bookings.xlsx < done.jsonl"
DATEV = "receiptx export --truth bookings.xlsx --month 2026-06 --format datev < done.jsonl"
FILE = (
    "receiptx file --truth bookings.xlsx --to 'archive/{year}/{date}_{creditor}_{number}' "
    "< done.jsonl > filed.jsonl"
)


def letter(seller, *rows):
    head = [
        (seller, ""),
        ("Hafenweg 4, 20457 Hamburg", ""),
        ("", ""),
        ("Nordlicht Software GmbH", ""),
    ]
    return partial(typeset, rows=[*head, ("", ""), *rows])


def bill(seller, number, day, net, tax, gross):
    return letter(
        seller,
        (f"Rechnung Nr. {number}", ""),
        (f"Rechnungsdatum: {day}.06.2026", ""),
        ("Lieferung laut Auftrag", net),
        ("Nettobetrag", net),
        ("Umsatzsteuer 19 %", tax),
        ("Rechnungsbetrag EUR", gross),
    )


PAPER = bill("Kranich Papier GmbH", "KP-3107", "02", "40,00", "7,60", "47,60")
PLANTS = bill("Gärtnerei Ulmenhof GmbH", "U-26-418", "11", "200,00", "38,00", "238,00")
FLYERS = bill("Druckerei Falkenau GmbH", "F-90552", "15", "300,00", "57,00", "357,00")
REMINDER = letter(
    "Kranich Papier GmbH",
    ("", "Datum: 29.06.2026"),
    ("Zahlungserinnerung", ""),
    ("Sehr geehrte Damen und Herren,", ""),
    ("unsere Rechnung Nr. KP-3107 vom 02.06.2026", ""),
    ("ist noch offen. Bitte überweisen Sie.", ""),
    ("Offener Betrag EUR", "47,60"),
)
EINVOICE = CII.replace("Kundin KG", "Nordlicht Software GmbH")
INBOX = {
    "1.eml": bytes(mail(attached={"rechnung.xml": EINVOICE.encode()})),
    "2.eml": bytes(mail(attached={"rechnung.pdf": pdf_of(PAPER)})),
    "stapel.pdf": pdf_of(PLANTS, FLYERS),
    "zweitschrift.pdf": pdf_of(FLYERS),
    "erinnerung.pdf": pdf_of(REMINDER),
}


def check(sheet):
    """Do what a bookkeeper does: tick what waits, and correct one bill of the batch."""
    book = openpyxl.load_workbook(sheet)
    for row in cells_of(book):
        if row["status"].value == "review":
            row["checked"].value = "x"
        if row["invoicenumber"].value == "F-90552" and row["status"].value != "duplicate":
            for column, value in (("checked", "x"), ("grossamount", 368.9), ("netamount", 310)):
                row[column].value = value
    book.save(sheet)


def test_every_bill_is_booked_and_filed_once_with_its_corrected_values(tmp_path):
    def shell(line):
        command = ["bash", "-o", "pipefail", "-c", line.replace("receiptx ", f"{IN_SHELL} ")]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, check=False)
        assert done.returncode == 0, done.stderr.decode()
        return done.stdout

    configure(tmp_path, CREDITORS)
    (tmp_path / "inbox").mkdir()
    for name, data in INBOX.items():
        (tmp_path / "inbox" / name).write_bytes(data)
        os.utime(tmp_path / "inbox" / name, (0, 0))  # or cron waits for it to be written

    for first_time in (True, False):
        shell(CRON)
        shell(SHEET)
        if first_time:
            check(tmp_path / "bookings.xlsx")
        booked = [list(row.values()) for row in batch_rows(shell(DATEV))[1]]
        assert sorted((row[10], row[0], *row[6:10]) for row in booked) == [
            ("F-90552", "368,90", "4600", "70004", "9", "1506"),
            ("KP-3107", "47,60", "4930", "70002", "9", "0206"),
            ("U-26-418", "238,00", "4900", "70003", "9", "1106"),
            ("W-0042", "122,57", "4985", "70001", "9", "0906"),
        ]
        shell(FILE)
        filed = sorted((tmp_path / "archive" / "2026").iterdir())
        assert [path.name for path in filed] == [
            "2026-06-02_Kranich-Papier-GmbH_KP-3107.pdf",
            "2026-06-09_Wendelin-Eisenwaren-GmbH_W-0042.xml",
            "2026-06-11_Gärtnerei-Ulmenhof-GmbH_U-26-418.pdf",
            "2026-06-15_Druckerei-Falkenau-GmbH_F-90552.pdf",
        ]

    [page] = pypdfium2.PdfDocument(filed[2])
    assert "U-26-418" in page.get_textpage().get_text_range()
    assert len((tmp_path / "done.jsonl").read_bytes().splitlines()) == 6
    shell("receiptx show --html review.html < filed.jsonl")
