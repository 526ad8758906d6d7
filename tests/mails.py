"""Mails and archives, built in memory."""

import base64
import io
import tarfile
import warnings
import zipfile
from email.message import EmailMessage

from asn1crypto.cms import ContentInfo
from PIL import Image, ImageDraw, ImageFont

from tests.einvoices import pdf_with

RECEIPT = """Fernlicht Musik GmbH
Beleg Nr. FM-30417
Datum: 04.03.2026

Abo Familie März    15,00 €
MwSt 19 %            2,85 €
Gesamt              17,85 €
"""
NOTE = "Guten Tag,\n\nanbei die Unterlagen.\n\nViele Grüße"
TERMS = pdf_with({}, ["Allgemeine Bedingungen", "Ab 50,00 EUR liefern wir frei Haus an Sie."])


def invoice(number, total="122,57"):
    return pdf_with({}, ["Kranich Papier GmbH", f"Rechnung Nr. {number}", f"Summe {total} EUR"])


def mail(text=NOTE, attached=None, subtype="plain"):
    message = EmailMessage()
    message["From"] = "Jördis Kasse <kasse@shop.example>"
    message["Subject"] = "Ihre Unterlagen"
    message["Date"] = "Thu, 05 Mar 2026 23:30:00 -0500"
    message.set_content(text, subtype=subtype)
    for name, content in (attached or {}).items():
        if isinstance(content, bytes):
            message.add_attachment(content, "application", "octet-stream", filename=name)
        else:
            message.add_attachment(content, filename=name)
    return message


def entity(*parts):
    """Return a mail's text and attachments without its headers, as a signature covers them."""
    message = mail(*parts)
    for header in ("From", "Subject", "Date", "MIME-Version"):
        del message[header]
    return bytes(message)


def cms(content):
    wrapped = {"content_type": "data", "content": content}
    signed = {
        "version": 1,
        "digest_algorithms": [],
        "encap_content_info": wrapped,
        "signer_infos": [],
    }
    return ContentInfo({"content_type": "signed_data", "content": signed}).dump()


def smime(p7m):
    return (
        b"From: kasse@shop.example\nContent-Type: application/pkcs7-mime; name=smime.p7m\n"
        b"Content-Transfer-Encoding: base64\n\n" + base64.encodebytes(p7m)
    )


def clear_signed(content):
    return (
        b"Content-Type: multipart/signed; boundary=s\n\n--s\n%b\n"
        b"--s\nContent-Type: application/pkcs7-signature\n\nAAAA\n--s--\n" % content
    )


def emlx(data):
    return b"%-10d\n%b<?xml version='1.0'?><plist><real>9,99</real></plist>" % (len(data), data)


def logo(size):
    picture = Image.new("RGB", size, "white")
    ImageDraw.Draw(picture).text((10, 10), "Kranich", "navy", ImageFont.load_default(size[1] // 3))
    picture.save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def zipped(files, method=zipfile.ZIP_DEFLATED):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", method) as archive, warnings.catch_warnings(action="ignore"):
        for name, content in files.items() if isinstance(files, dict) else files:
            archive.writestr(name, content)
    return file.getvalue()


def tarred(files, compression=""):
    with tarfile.open(fileobj=(file := io.BytesIO()), mode=f"w:{compression}") as archive:
        for name, content in files.items():
            info = tarfile.TarInfo(name)
            info.size = len(content)
            archive.addfile(info, io.BytesIO(content))
    return file.getvalue()
