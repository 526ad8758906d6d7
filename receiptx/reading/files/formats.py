"""Mails and archives, told by their content. This module is light, since every file passes it."""

import re
from codecs import BOM_UTF8

COMPRESSIONS = {b"\x1f\x8b\x08": "gzip", b"BZh": "bz2", b"\xfd7zXZ\0": "lzma"}
"""The standard library's module for each."""
_CLOSED = {
    b"7z\xbc\xaf\x27\x1c": "a 7z archive",
    b"Rar!\x1a\x07": "a RAR archive",
    b"\x28\xb5\x2f\xfd": "a Zstandard archive",
    b"\x78\x9f\x3e\x22": "Outlook's winmail.dat",
}
_CMS_KINDS = [
    bytes.fromhex(kind)  # The object identifiers of signed, enveloped and AuthEnveloped data.
    for kind in ("06092a864886f70d010702", "06092a864886f70d010703", "060b2a864886f70d0109100117")
]
_EMLX_COUNT = re.compile(rb"(\d{1,10}) *\r?\n")
"""Apple Mail writes the mail's length before it, and a property list after it."""
_ENVELOPE = re.compile(rb"\A(?:>?From .*\n)+")
_HEADER_BLOCK = re.compile(rb"(?:[A-Za-z][\w.-]*:.*\n(?:[ \t].*\n)*)+")
_TELLING_HEADERS = re.compile(
    rb"^(from|to|date|subject|received|message-id|mime-version|content-type):", re.I | re.M
)
_OUTLOOK_STREAM = "__substg1.0_".encode("utf-16-le")


def is_zip(data: bytes) -> bool:
    return data.startswith((b"PK\x03\x04", b"PK\x05\x06", b"PK\x07\x08"))


def is_tar(data: bytes) -> bool:
    """Tell by the first header's checksum, since the oldest format has no signature."""
    stated = re.match(rb" *[0-7]+", data[148:156])
    return bool(stated and int(stated[0], 8) == sum(data[:148] + b" " * 8 + data[156:512]))


def compression_of(data: bytes) -> str | None:
    return next((name for start, name in COMPRESSIONS.items() if data.startswith(start)), None)


def closed_format(data: bytes) -> str | None:
    """Name a container that is not opened. A PDF within must not pass for the whole file."""
    return next((name for start, name in _CLOSED.items() if data.startswith(start)), None)


def is_signed_or_encrypted(data: bytes) -> bool:
    """Tell S/MIME's container, a .p7m file."""
    return data.startswith(b"\x30") and any(kind in data[:20] for kind in _CMS_KINDS)


def is_mailbox(data: bytes) -> bool:
    return data[:1024].removeprefix(BOM_UTF8).lstrip().startswith(b"From ")


def bare_mail(data: bytes) -> bytes:
    """Return a mail without what a mail program stores around it."""
    data = data.removeprefix(BOM_UTF8).lstrip()
    if count := _EMLX_COUNT.match(data):
        data = data[count.end() : count.end() + int(count[1])]
    return _ENVELOPE.sub(b"", data, 1)


def is_mail(data: bytes) -> bool:
    block = _HEADER_BLOCK.match(bare_mail(data[:262_144]))
    return bool(block and len(set(_TELLING_HEADERS.findall(block[0].lower()))) >= 2)


def is_mime_entity(data: bytes) -> bool:
    """Tell a part of a mail, which may have no header but its type."""
    block = _HEADER_BLOCK.match(data[:262_144])
    return bool(block and b"content-type:" in block[0].lower())


def is_outlook_mail(data: bytes) -> bool:
    return data.startswith(b"\xd0\xcf\x11\xe0") and _OUTLOOK_STREAM in data
