"""Mails in the internet's format: .eml files and mailboxes."""

import base64
import html
import mailbox
import re
from collections.abc import Iterator
from contextlib import closing
from email import message_from_bytes
from email.message import EmailMessage
from email.policy import EmailPolicy, default
from email.utils import parsedate_to_datetime
from tempfile import NamedTemporaryFile
from typing import cast

from receiptx import limits
from receiptx.errors import DocumentError
from receiptx.reading.files import formats
from receiptx.reading.mail.letters import Enclosure, Letter, decoded
from receiptx.reading.mail.signed import signed_entity

_LONGEST_HEADER = 2000
_LEFT_OUTSIDE = "Apple Mail keeps this attachment in another file: save the mail as .eml"
_CONTENT_IDS = re.compile(r"""cid:([^"'\s>)]+)""")


class _Policy(EmailPolicy):
    def header_fetch_parse(self, name: str, value: str) -> str:
        """Give a header as plain text. The full parser is slow, and runs at each look."""
        return value[:_LONGEST_HEADER].replace("\r", "").replace("\n", "")


def split_mailbox(data: bytes) -> list[bytes]:
    """Return the mails of an mbox. Any other file is one mail."""
    if not formats.is_mailbox(data):
        return [data]
    limits.MEMBERS.check(data.count(b"\nFrom "))
    mails: list[list[bytes]] = []
    with NamedTemporaryFile() as file:  # `mailbox` opens only paths.
        file.write(data[data.index(b"From ") :])
        file.flush()
        with closing(mailbox.mbox(file.name, create=False)) as box:
            for key in box.iterkeys():
                piece = box.get_bytes(key, from_=True)
                if formats.is_mail(piece) or not mails:
                    mails.append([piece])
                else:  # A line of text that begins with "From", and was not escaped.
                    mails[-1].append(piece)
    return [b"\n".join(pieces) for pieces in mails]


def parse(data: bytes) -> Letter:
    return _letter(_message(formats.bare_mail(data)))


def _message(data: bytes, depth: int = 0) -> EmailMessage:
    """Parse a mail, with the content of each opaque signature in that signature's place."""
    limits.NESTING.check(depth)
    limits.MEMBERS.check(data.count(b"\n--") / 2)  # before the parts are built
    message = cast(EmailMessage, message_from_bytes(data, policy=_Policy()))
    for part in [part for part in message.walk() if _may_be_signed(part)]:
        if entity := signed_entity(_bytes(part)):
            del part["Content-Type"], part["Content-Disposition"], part["Content-Transfer-Encoding"]
            part["Content-Type"] = "multipart/mixed"
            part.set_payload([_message(entity, depth + 1)])
    return message


def _may_be_signed(part: EmailMessage) -> bool:
    name = (part.get_filename() or "").lower()
    return part.get_content_subtype().endswith("pkcs7-mime") or name.endswith(".p7m")


def _letter(message: EmailMessage) -> Letter:
    texts = _texts(message)
    is_html = any(part.get_content_subtype() == "html" for part in texts)
    text = "\n".join(_text(part, is_html) for part in texts)
    return Letter(
        _header(message, "From"),
        _day(message),
        _header(message, "Subject"),
        text,
        is_html,
        _attachments(message, set(_CONTENT_IDS.findall(text))),
    )


def _day(message: EmailMessage) -> str:
    try:
        return parsedate_to_datetime(message.get("Date", "")).date().isoformat()
    except (ValueError, OverflowError):
        return _header(message, "X-Sent-On")


def _header(message: EmailMessage, name: str) -> str:
    return _spelled_out(message.get(name, "")).strip()


def _spelled_out(text: str) -> str:
    """Decode the encoded words and the raw bytes that a header may hold."""
    if "=?" in text:
        text = str(default.header_factory("Subject", text))
    return text.encode(errors="surrogateescape").decode(errors="replace")


def _is_attached(part: EmailMessage) -> bool:
    return part.get_content_disposition() == "attachment"


def _is_text(part: EmailMessage) -> bool:
    named = _is_attached(part) or part.get_filename()
    return part.get_content_type() in ("text/plain", "text/html") and not named


def _texts(part: EmailMessage) -> list[EmailMessage]:
    """Return the parts that a mail program shows. Some split the text around attachments."""
    if part.get_content_maintype() != "multipart":
        return [part] if _is_text(part) else []
    each = [texts for inner in _parts(part) if (texts := _texts(inner))]
    if part.get_content_subtype() == "alternative":
        each = [texts for texts in each if any(_bytes(text).strip() for text in texts)][-1:]
    return [text for texts in each for text in texts]


def _parts(part: EmailMessage) -> list[EmailMessage]:
    if not part.is_multipart():
        raise DocumentError("truncated or damaged mail: its parts cannot be found")
    return cast(list[EmailMessage], part.get_payload())


def _bytes(part: EmailMessage) -> bytes:
    return cast(bytes | None, part.get_payload(decode=True)) or b""


def _text(part: EmailMessage, as_html: bool) -> str:
    text = decoded(_bytes(part), part.get_content_charset())
    if as_html and part.get_content_subtype() != "html":
        return f"<pre>{html.escape(text)}</pre>"
    return text


def _attachments(part: EmailMessage, shown: set[str]) -> Iterator[Enclosure]:
    kind = part.get_content_type()
    if kind.startswith("multipart/"):
        for inner in _parts(part):
            yield from _attachments(inner, shown)
        return
    name = _spelled_out(part.get_filename() or "")
    if kind in ("message/rfc822", "message/global"):
        yield Enclosure(name or "forwarded.eml", _forwarded(part))
    elif not _is_text(part):
        embedded = not _is_attached(part) or _header(part, "Content-ID").strip("<> ") in shown
        content = _bytes(part)
        error = _LEFT_OUTSIDE if "X-Apple-Content-Length" in part and not content.strip() else ""
        yield Enclosure(name, content, kind, part.get_content_charset(), embedded, error)


def _forwarded(part: EmailMessage) -> Letter | bytes:
    inner = _parts(part)[0]
    if _header(part, "Content-Transfer-Encoding").lower() == "base64" and not inner.keys():
        return base64.b64decode(_bytes(inner))  # against the standard, but mailers do it
    return _letter(inner)
