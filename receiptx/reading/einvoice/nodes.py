"""XML, parsed safely, and its values by path."""

import datetime
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from functools import cache

from lxml import etree

from receiptx import limits
from receiptx.errors import DocumentError

_DECIMAL = re.compile(r"[+-]?(?:[0-9]{1,15}(?:\.[0-9]{0,30})?|\.[0-9]{1,30})")
_DATE = re.compile(r"([0-9]{4})-?([0-9]{2})-?([0-9]{2})")


@dataclass(frozen=True)
class Node:
    element: etree._Element

    def all(self, path: str | None) -> Iterator["Node"]:
        for alternative in _in_any_namespace(path) if path else ():
            yield from map(Node, self.element.iterfind(alternative))

    def texts(self, path: str | None) -> Iterator[str]:
        texts = (" ".join("".join(node.element.itertext()).split()) for node in self.all(path))
        return filter(None, texts)

    def text(self, path: str | None = ".") -> str | None:
        return next(self.texts(path), None)

    def is_true(self, path: str | None) -> bool:
        return (self.text(path) or "").lower() in ("true", "1")

    def number(self, path: str | None = ".") -> Decimal | None:
        """Read an xs:decimal, which has one spelling, unlike a printed amount."""
        text = self.text(path)
        if text is not None and not _DECIMAL.fullmatch(text):
            raise DocumentError(f"the e-invoice has {text[:40]!r} in place of a number")
        return None if text is None else Decimal(text)

    def date(self, path: str | None = ".") -> datetime.date | None:
        if parts := _DATE.match(self.text(path) or ""):
            with suppress(ValueError):
                return datetime.date(*map(int, parts.groups()))
        return None


@cache
def _in_any_namespace(path: str) -> list[str]:
    return re.sub(r"(^|[/|\[])(?=[A-Z])", r"\1{*}", path).split("|")


def parse_xml(data: bytes) -> Node:
    limits.XML_BYTES.check(len(data))
    limits.XML_TAGS.check(data.count(b"<"))
    # huge_tree admits the Base64 attachments of over 10 MB that XRechnung allows.
    parser = etree.XMLParser(
        resolve_entities=False, no_network=True, load_dtd=False, huge_tree=True,
        remove_comments=True, remove_pis=True,
    )  # fmt: skip
    try:
        root = etree.fromstring(data.lstrip(), parser)
    except etree.XMLSyntaxError as error:
        raise DocumentError(f"truncated, damaged or not XML: {error.msg:.200}") from None
    if root.getroottree().docinfo.doctype:
        raise DocumentError("unsupported XML: an e-invoice has no DOCTYPE and no entities")
    return Node(root)
