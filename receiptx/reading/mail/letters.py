"""A mail, whichever format it was saved in."""

import codecs
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

_STATED_CHARSET = re.compile(rb"""<meta[^>]{0,200}charset=["']?([\w-]+)""", re.IGNORECASE)


@dataclass(frozen=True)
class Enclosure:
    name: str
    content: "bytes | Letter"
    media_type: str = ""
    charset: str | None = None
    embedded: bool = False
    """Shown within the text, as logos and pasted pictures are."""
    error: str = ""
    """Why its content is missing."""

    @property
    def is_html(self) -> bool:
        return self.name.lower().endswith((".htm", ".html")) or self.media_type == "text/html"


@dataclass(frozen=True)
class Letter:
    sender: str
    day: str
    """When it was sent, as an ISO date, or empty."""
    subject: str
    text: str
    is_html: bool
    attachments: Iterable[Enclosure] = ()

    def as_eml(self) -> bytes:
        """Return the text alone as a mail. Its hash identifies it, so its spelling is fixed."""
        headers = {
            "MIME-Version": "1.0",
            "From": self.sender,
            "X-Sent-On": self.day,
            "Subject": self.subject,
            "Content-Type": f"text/{'html' if self.is_html else 'plain'}; charset=utf-8",
            "Content-Transfer-Encoding": "8bit",
        }
        lines = (f"{name}: {' '.join(value.split())}\n" for name, value in headers.items())
        return "".join([*lines, "\n", self.text.replace("\r\n", "\n")]).encode(errors="replace")

    def with_text_of(self, attachment: Enclosure, content: bytes) -> "Letter":
        return replace(self, text=decoded(content, attachment.charset), is_html=attachment.is_html)


def decoded(data: bytes, charset: str | None) -> str:
    """Decode by the stated character set. ASCII, which mailers state blindly, counts as UTF-8."""
    if not charset and (stated := _STATED_CHARSET.search(data, 0, 4096)):
        charset = stated[1].decode()
    try:
        name = codecs.lookup(charset or "ascii").name
        # As in browsers, Latin-1 stands for Windows-1252, which has the euro sign.
        return data.decode({"ascii": "utf-8-sig", "iso8859-1": "cp1252"}.get(name, name), "replace")
    except (LookupError, ValueError):
        return data.decode(errors="replace")
