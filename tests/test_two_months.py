"""Two months from the inbox to the tax adviser, through real processes and a real browser."""

import os
import signal
import zipfile
from functools import partial
from pathlib import Path
from typing import NamedTuple

import pytest

from tests.books import batch_rows, configure
from tests.browser import Keys, Tab
from tests.mails import mail
from tests.prints import pdf_of, receipt, saved, typeset
from tests.processes import records_in, started

CREDITORS = """name;account;expense
Kranich Papier GmbH;70002;4930
Gärtnerei Ulmenhof GmbH;70003;4900
Druckerei Falkenau GmbH;70004;4600
Tischlerei Holm GmbH;70005;4260
"""


class Paper(NamedTuple):
    creditorname: str
    invoicenumber: str
    documentdate: str
    grossamount: str
    netamount: str

    def rows(self, title="Rechnung", more=()):
        gross, net = (float(amount.replace(",", ".")) for amount in self[3:])
        return [
            (self.creditorname, ""),
            ("Hafenweg 4, 20457 Hamburg", ""),
            ("", ""),
            ("Nordlicht Software GmbH", ""),
            ("", ""),
            (f"{title} Nr. {self.invoicenumber}", ""),
            (f"Rechnungsdatum: {self.documentdate}", ""),
            ("Leistung laut Auftrag", self.netamount),
            ("Nettobetrag", self.netamount),
            ("Umsatzsteuer 19 %", f"{gross - net:.2f}".replace(".", ",")),
            ("Rechnungsbetrag EUR", self.grossamount),
            *more,
        ]

    def pdf(self, *printed):
        return pdf_of(partial(typeset, rows=self.rows(*printed)))


PAPER = Paper("Kranich Papier GmbH", "KP-3107", "02.06.2026", "47,60", "40,00")
PLANTS = Paper("Gärtnerei Ulmenhof GmbH", "U-26-418", "11.06.2026", "238,00", "200,00")
FLYERS = Paper("Druckerei Falkenau GmbH", "F-90552", "15.06.2026", "357,00", "300,00")
INSTALMENT = Paper("Tischlerei Holm GmbH", "H-2217", "18.06.2026", "714,00", "600,00")
LATE = Paper("Gärtnerei Ulmenhof GmbH", "U-26-455", "29.06.2026", "59,50", "50,00")
FINAL = Paper("Tischlerei Holm GmbH", "H-2260", "20.07.2026", "1190,00", "1000,00")
DEDUCTION = [("abzgl. Abschlagsrechnung H-2217", "-714,00"), ("Restbetrag", "476,00")]
MUSIC = [
    Paper("Fernlicht Musik GmbH", f"FM-3041{month}", f"04.0{month}.2026", "17,85", "15,00")
    for month in (6, 7)
]
PAPERS = {
    "1.eml > rechnung.pdf": PAPER,
    "stapel.tif, part 1": PLANTS,
    "stapel.tif, part 2": FLYERS,
    "zweitschrift.pdf": FLYERS,
    "abschlag.pdf": INSTALMENT,
    "2.eml > abo.pdf": MUSIC[0],
    "3.eml > abo.pdf": MUSIC[1],
    "schluss.pdf": FINAL,
    "spaet.pdf": LATE,
    "4.eml > kopie.pdf": PAPER,
}


def mailed(name, data):
    return bytes(mail(attached={name: data}))


def june():
    first, second = (receipt(one.rows(), size=28) for one in (PLANTS, FLYERS))
    return {
        "1.eml": mailed("rechnung.pdf", PAPER.pdf()),
        "2.eml": mailed("abo.pdf", MUSIC[0].pdf()),
        "abschlag.pdf": INSTALMENT.pdf("Abschlagsrechnung"),
        "stapel.tif": saved(first, "TIFF", append_images=[second], save_all=True),
        "zweitschrift.pdf": FLYERS.pdf(),
    }


def july():
    return {
        "3.eml": mailed("abo.pdf", MUSIC[1].pdf()),
        "4.eml": mailed("kopie.pdf", PAPER.pdf("Rechnung", [("Kopie", "")])),
        "schluss.pdf": FINAL.pdf("Schlussrechnung", DEDUCTION),
        "spaet.pdf": LATE.pdf(),
    }


def take(page, label):
    for button in page.all("#reasons button"):
        if button.text.startswith(label):
            button.click()
            page.settle()
            return True
    return False


def check(page):
    """Do with the open bill what a bookkeeper does, who has the paper at hand."""
    if page["#source"].text == "stapel.tif":  # The model took its two bills for one.
        page.control("k")
        page["#forth"].click()
        page.press(Keys.SPACE, Keys.ENTER)
        return
    paper = PAPERS[page["#source"].text]
    if not take(page, "Es ist eine Kopie") and page["#action"].text != "Weiter":
        for field, text in paper._asdict().items():
            if page.value(field) != text:
                page.retype(field, text, Keys.TAB)
        if paper is FINAL:
            assert take(page, "Den Rest von 476,00 buchen")
    page.control(Keys.ENTER)


def work_through_the_queue(address):
    with Tab(f"{address}&language=de") as page:
        for _ in range(len(PAPERS)):
            if page["#values"].is_displayed():
                check(page)
        assert page[".note"].text.startswith("Es ist nichts mehr zu prüfen")


def booked(folder):
    """Return the bookings of a handover, each of which has its document."""
    [batch], [package] = (list(Path(folder).glob(name)) for name in ("EXTF_Buch*", "*.zip"))
    rows = [list(row.values()) for row in batch_rows(batch.read_bytes())[1]]
    with zipfile.ZipFile(package) as documents:
        assert len(documents.namelist()) == len(rows) + len(["document.xml"])
    return sorted((row[10], *row[:2], *row[6:8]) for row in rows)


@pytest.mark.usefixtures("in_a_folder")
def test_each_bill_of_two_months_is_booked_once(run):
    def receiptx(line):
        done = run(*line.split())
        assert done.returncode == 0, done.stderr.decode()
        return done

    def arrive(files):
        """Cron adds what came, and the inbox is emptied."""
        for name, data in files.items():
            (inbox / name).write_bytes(data)
            os.utime(inbox / name, (0, 0))  # or cron waits for it to be written
        receiptx("add --jobs 1 inbox")
        for name in files:
            (inbox / name).unlink()

    configure(Path(), CREDITORS)
    (inbox := Path("inbox")).mkdir()
    arrive(june())
    with started("review") as review:
        address = review.stdout.readline().decode().strip()
        work_through_the_queue(address)
        with Tab(f"{address}&language=de&status=all&search=fernlicht") as page:
            page.retype("account", "70010", Keys.ENTER, "4940", Keys.CONTROL, Keys.ENTER)
        receiptx("handover 2026-06 --output june")

        arrive(july())
        work_through_the_queue(address)
        review.send_signal(signal.SIGINT)
        assert (review.communicate()[1], review.returncode) == (b"", 130)
    assert b"2026-06" in receiptx("handover 2026-07 --output july").stderr
    receiptx("handover 2026-06 --output supplement")

    assert booked("june") == [
        ("F-90552", "357,00", "S", "4600", "70004"),
        ("FM-30416", "17,85", "S", "4940", "70010"),
        ("H-2217", "714,00", "S", "4260", "70005"),
        ("KP-3107", "47,60", "S", "4930", "70002"),
        ("U-26-418", "238,00", "S", "4900", "70003"),
    ]
    assert booked("july") == [
        ("FM-30417", "17,85", "S", "4940", "70010"),  # with the accounts that it was given in June
        ("H-2260", "476,00", "S", "4260", "70005"),
    ]
    assert booked("supplement") == [("U-26-455", "59,50", "S", "4900", "70003")]
    unbooked = [one for one in records_in(receiptx("list").stdout) if not one["listed"]["handover"]]
    assert [one["status"] for one in unbooked] == ["duplicate"] * 2
