import base64
import os
from datetime import UTC, datetime

import compressed_rtf
import msgforge
import pytest
from asn1crypto.cms import ContentInfo
from hypothesis import given
from hypothesis import strategies as st
from msgforge._builder import _OleWriter

import receiptx
from receiptx.errors import DocumentError
from receiptx.reading.files.fetching import document_bytes
from receiptx.reading.files.unpacking import members_of, unpack
from receiptx.reading.mail.body import body_pages
from receiptx.reading.mail.letters import Letter
from receiptx.record import value_of
from receiptx.record.layout import arrange
from receiptx.record.validation import checked
from tests.einvoices import UBL, pdf_with
from tests.mails import (
    NOTE,
    RECEIPT,
    TERMS,
    clear_signed,
    cms,
    emlx,
    entity,
    invoice,
    logo,
    mail,
    smime,
    zipped,
)
from tests.prints import receipt, saved

BILL = invoice("K-1")
QUOTING = "Ihre Rechnung K-1\n\nNetto: 103,00 EUR\nBetrag: 122,57 EUR"
SHORT = "Wolkig Hosting GmbH\nRechnung Nr. W-2207 vom 01.07.2026\nRechnungsbetrag: 23,80 €"
FEES = pdf_with({}, ["Bedingungen", "Jede Mahnung kostet 2,50 €", "Je Rücklastschrift 6,00 €"])
PRICES = pdf_with({}, ["Preisliste", "Paket S, Gesamtpreis 11,90 €", "Paket M, gesamt 23,80 €"])


def with_pictures(message, *pictures):
    for number, picture in enumerate(pictures):
        message.add_related(picture, "image", "png", cid=f"<{number}>", disposition="inline")
    return message


def outlook(attached=(), **parts):
    message = msgforge.Message("Beleg", sent=datetime(2026, 3, 5, 23, 30, tzinfo=UTC), **parts)
    for name, content in dict(attached).items():
        message.attach_bytes(name, content)
    return message.as_bytes()


def outlook_forwarding(rtf):
    """Return a .msg that holds a mail with only RTF, to which a bill is attached."""
    ole = _OleWriter()
    slot = ole.add_storage(ole.root, "__attach_version1.0_#00000000")
    inner = ole.add_storage(slot, "__substg1.0_3701000D")
    ole.add_stream(inner, "__substg1.0_10090102", compressed_rtf.compress(rtf))
    file = ole.add_storage(inner, "__attach_version1.0_#00000000")
    ole.add_stream(file, "__substg1.0_3707001E", "Büro.pdf".encode("cp1252"))
    ole.add_stream(file, "__substg1.0_37010102", BILL)
    return ole.build()


LOGOS = logo((90, 30)), logo((900, 240))
CASES = {
    "a note and two bills": (
        mail(NOTE, {"ü.pdf": BILL, "x.xml": UBL.encode()}),
        ["ü.pdf", "x.xml"],
    ),
    "a note that quotes the bill": (mail(QUOTING, {"a.pdf": BILL}), ["a.pdf"]),
    "a note that quotes the XML": (
        mail("Netto: 103,00 EUR\nBetrag: 122,57 EUR", {"x.xml": UBL.encode()}),
        ["x.xml"],
    ),
    "an amount in the footer": (mail("Kapital: 25.000,00 €", {"a.pdf": BILL}), ["a.pdf"]),
    "the bill itself": (mail(RECEIPT), ["body.eml"]),
    "the bill itself and terms": (mail(RECEIPT, {"agb.pdf": TERMS}), ["agb.pdf", "body.eml"]),
    "the bill itself and another": (mail(RECEIPT, {"a.pdf": BILL}), ["a.pdf", "body.eml"]),
    "a short bill and terms with a fee": (mail(SHORT, {"agb.pdf": FEES}), ["agb.pdf", "body.eml"]),
    "a bill in a sentence and terms": (
        mail("Wir buchen 2,50 € für Ihr Abo ab.", {"agb.pdf": FEES}),
        ["agb.pdf", "body.eml"],
    ),
    "a short bill and its price list": (mail(SHORT, {"p.pdf": PRICES}), ["p.pdf", "body.eml"]),
    "a short bill and another": (mail(SHORT, {"a.pdf": BILL}), ["a.pdf", "body.eml"]),
    "a short bill and last month's": (
        mail(SHORT, {"a.pdf": invoice("W-2206", "23,80")}),
        ["a.pdf", "body.eml"],
    ),
    "a link to the bill and terms": (
        mail("Ihre Rechnung liegt im Portal.", {"agb.pdf": FEES}),
        ["agb.pdf", "body.eml"],
    ),
    "no bill": (mail(NOTE, {"date.ics": b"BEGIN:VCALENDAR"}), ["body.eml"]),
    "logos": (with_pictures(mail("<img src=cid:0>Hallo", None, "html"), *LOGOS), ["body.eml"]),
    "a pasted receipt": (
        with_pictures(mail("<img src=cid:0>Hallo", None, "html"), saved(receipt()), LOGOS[0]),
        ["attachment-1"],
    ),
    "a bill in a text file": (mail(NOTE, {"b.txt": RECEIPT, "ATT1.txt": "Gruß"}), ["b.txt"]),
    "a format that is not read": (mail(NOTE, {"a.doc": b"words"}), ["a.doc"]),
    "a forwarded bill": (mail(NOTE, {"f.eml": mail(RECEIPT)}), ["f.eml/body.eml"]),
    "a forwarded archive": (
        mail(NOTE, {"f.eml": bytes(mail(NOTE, {"a.zip": zipped({"a.pdf": BILL})}))}),
        ["f.eml/a.zip/a.pdf"],
    ),
    "a forward in base64": (
        b"From: a@b.example\nContent-Type: message/rfc822\nContent-Transfer-Encoding: base64\n\n"
        + base64.encodebytes(bytes(mail(NOTE, {"a.pdf": BILL}))),
        ["forwarded.eml/a.pdf"],
    ),
    "saved on Windows": (
        b"\xef\xbb\xbf" + bytes(mail(NOTE, {"a.pdf": BILL})).replace(b"\n", b"\r\n"),
        ["a.pdf"],
    ),
    "a mailbox": (
        b"".join(mail(text).as_bytes(unixfrom=True) + b"\n" for text in (RECEIPT, NOTE)),
        ["1.eml/body.eml", "2.eml/body.eml"],
    ),
    "Thunderbird's mailbox": (
        b"".join(
            separator + bytes(mail(NOTE + "\nFrom now on by mail.", {"a.pdf": invoice(number)}))
            for number, separator in enumerate(
                [b"From \n", b"\nFrom - \r\n", b"From - x\n>From - x\n"]
            )
        ),
        ["1.eml/a.pdf", "2.eml/a.pdf", "3.eml/a.pdf"],
    ),
    "Apple Mail": (emlx(bytes(mail(NOTE, {"a.pdf": BILL}))), ["a.pdf"]),
    "Apple Mail, the bill itself": (emlx(bytes(mail(RECEIPT))), ["body.eml"]),
    "signed opaquely": (smime(cms(entity(NOTE, {"a.pdf": BILL}))), ["a.pdf"]),
    "signed opaquely, the bill itself": (smime(cms(entity(RECEIPT))), ["body.eml"]),
    "a signed PDF": (mail(NOTE, {"a.pdf.p7m": cms(BILL)}), ["a.pdf.p7m/a.pdf"]),
    "Outlook, clear-signed": (
        outlook({"smime.p7m": clear_signed(entity(NOTE, {"a.pdf": BILL}))}),
        ["a.pdf"],
    ),
    "Outlook, signed opaquely": (outlook({"smime.p7m": cms(entity(RECEIPT))}), ["body.eml"]),
    "Outlook": (outlook({"Büro.pdf": BILL}, text_body=NOTE), ["Büro.pdf"]),
    "Outlook, the bill itself": (outlook(html_body=f"<pre>{RECEIPT}</pre>"), ["body.eml"]),
    "Outlook, forwarded": (
        outlook_forwarding(rb"{\rtf1 Tee 3,00\par Summe 3,00 \'80}"),
        ["forwarded.msg/Büro.pdf", "forwarded.msg/body.eml"],
    ),
}


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    inbox = tmp_path_factory.mktemp("inbox")
    for name, (message, _) in CASES.items():
        (inbox / name).write_bytes(bytes(message))
    records = list(receiptx.ocr(inbox, jobs=1))
    return lambda name: [record for record in records if record["source"] == str(inbox / name)]


@pytest.mark.parametrize("name", CASES)
def test_a_mail_gives_its_documents_and_nothing_else(read, name):
    assert [record["member"] for record in read(name)] == CASES[name][1]
    for record in read(name):
        assert ("error" in record) == (name == "a format that is not read")
        assert document_bytes(record)


@pytest.mark.parametrize(
    "name",
    [
        "the bill itself", "a forwarded bill", "a bill in a text file", "Outlook, the bill itself",
        "Apple Mail, the bill itself", "signed opaquely, the bill itself",
        "Outlook, signed opaquely",
    ],
)  # fmt: skip
def test_a_bill_in_the_text_is_predicted(read, name):
    (bill,) = receiptx.predict(read(name))
    fields = ("invoicenumber", "documentdate", "grossamount")
    assert [value_of(bill, field) for field in fields] == ["FM-30417", "2026-03-04", "17.85"]


def test_a_mail_without_a_bill_is_not_accepted(read):
    assert [bill["status"] for bill in receiptx.predict(read("no bill"))] == ["review"]


def test_next_months_bill_is_read_though_its_terms_are_known(tmp_path):
    (tmp_path / "july.eml").write_bytes(bytes(mail(SHORT, {"agb.pdf": FEES})))
    done = list(receiptx.ocr(tmp_path, jobs=1))
    august = tmp_path / "august.eml"
    august.write_bytes(bytes(mail(SHORT.replace("07", "08"), {"agb.pdf": FEES})))
    for path in tmp_path.iterdir():
        os.utime(path, (0, 0))  # A new file may still be being written.
    new = receiptx.ocr(tmp_path, jobs=1, skip=done)
    assert [(record["source"], record["member"]) for record in new] == [(str(august), "body.eml")]


LEFT_OUTSIDE = b"To: a\nSubject: b\nContent-Type: application/pdf\nX-Apple-Content-Length: 9\n\n"


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (smime(ContentInfo({"content_type": "enveloped_data"}).dump()), "encrypted"),
        (smime(cms(entity(RECEIPT))[:-40]), "damaged signed file"),
        (emlx(LEFT_OUTSIDE), "save the mail as .eml"),
    ],
)
def test_what_cannot_be_opened_is_refused_with_its_cause(data, cause):
    assert cause in next(members_of(unpack(data, "mail"))).error


def rows(data):
    body = list(members_of(unpack(bytes(data), "mail")))[-1]
    pages = map(arrange, body_pages(body.data))
    return [
        " ".join(page["words"][i]["text"] for i in line["words"])
        for page in pages
        for line in page["lines"]
    ]


def test_html_is_read_as_it_is_shown_and_keeps_an_amount_with_its_label():
    html = f"""<html><head><title>Titel</title><style>p {{}}</style></head><body>
        <div style="display: none !important">Vorschau 1,00</div>
        <img src="logo.png" alt="Fernlicht">
        <table><tr><td>Abo {"sehr " * 30}<td><s>20,00</s> 15,00&nbsp;€<tr><td>Ge&shy;samt<td>17,85
        </table></body></html><p>Danke"""
    name, item, _, *rest = rows(mail(html, subtype="html"))
    assert (name, item[:8], item[-12:]) == ("Fernlicht", "Abo sehr", "sehr 15,00 €")
    assert rest == [
        "Gesamt 17,85", "Danke",
        "From: Jördis Kasse <kasse@shop.example>", "Subject: Ihre Unterlagen", "Date: 2026-03-05",
    ]  # fmt: skip


def test_a_forward_within_the_text_loses_the_forwarders_note_and_date():
    text = """Bitte buchen. Gruß, Planbüro Ost GmbH

> Von: Fernlicht <abo@fernlicht.example>
> Gesendet: Mittwoch, 4. März 2026 08:00
> An: Jördis
> Betreff: Beleg
>
> Gesamt 17,85 €
"""
    assert rows(mail(text)) == [
        "Gesamt 17,85 €", "From: Fernlicht <abo@fernlicht.example>", "Subject: Beleg",
        "Date: Mittwoch, 4. März 2026 08:00",
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("charset", "text"),
    [
        ("iso-8859-1", "Müsli 3,00 €".encode("cp1252")),
        ("iso-8859-15", "Müsli 3,00 €".encode("latin9")),
        ("us-ascii", "Müsli 3,00 €".encode()),
        ("nonsense", "Müsli 3,00 €".encode()),
    ],
)
def test_the_text_is_decoded_as_mail_programs_do(charset, text):
    head = f"From: a@b.example\nContent-Type: text/plain; charset={charset}\n\n"
    assert rows(head.encode() + text)[0] == "Müsli 3,00 €"


@pytest.mark.parametrize(
    "parameter",
    [
        'filename="Büro März.pdf"',
        'filename="=?iso-8859-1?Q?B=FCro_?=\r\n =?utf-8?B?TcOkcnoucGRm?="',
        "filename*0*=utf-8''B%C3%BCro%20;\r\n filename*1*=M%C3%A4rz.pdf",
    ],
)
def test_an_attachments_name_is_decoded(parameter):
    data = f"From: a@b.example\r\nTo: c\r\nContent-Disposition: ATTACHMENT; {parameter}\r\n\r\nx"
    assert next(members_of(unpack(data.encode(), "mail"))).path == "Büro März.pdf"


def test_unclosed_tags_lose_no_text_in_silence():
    assert "Summe 4,00" in rows(mail("<font>" * 300 + "Summe 4,00", subtype="html"))
    with pytest.raises(DocumentError, match="nested too deeply"):
        rows(mail("<font>" * 3000 + "Summe 4,00", subtype="html"))


def test_outlook_gives_the_german_day_and_a_cut_file_is_an_error():
    whole = outlook({"a.pdf": BILL * 9}, text_body="Hallo")
    assert rows(whole)[-1] == "Date: 2026-03-06"
    assert [each.error != "" for each in members_of(unpack(whole[:-3000], "a"))] == [True]


PIECES = ["<table>", "<tr>", "<td>", "</table>", "<s>", "</html>", "\n", "  ", "Von: ", "x" * 99]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=5)), st.booleans())
def test_any_text_gives_sound_pages(pieces, is_html):
    pages = body_pages(Letter("a", "", "b", "".join(pieces), is_html).as_eml())
    assert checked({"pages": pages})["pages"] == pages
    assert all(word["box"][2] < page["width"] for page in pages for word in page["words"])
