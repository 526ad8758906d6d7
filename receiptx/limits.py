"""The sizes past which input is refused. docs/limits.md says what each leaves room for."""

from dataclasses import dataclass

from receiptx.errors import DocumentError


@dataclass(frozen=True)
class Limit:
    most: int
    unit: str

    def check(self, count: float) -> None:
        if count > self.most:
            raise DocumentError(f"too large: past the limit of {self.most:,} {self.unit}")


BYTES = Limit(250_000_000, "bytes in a file")
XML_BYTES = Limit(50_000_000, "bytes of XML")
XML_TAGS = Limit(1_000_000, "XML tags")
PIXELS = Limit(150_000_000, "pixels on a page")
MEMBERS = Limit(10_000, "members of a mail or archive")
UNPACKED_BYTES = Limit(500_000_000, "unpacked bytes")
NESTING = Limit(8, "mails or archives within each other")
MAIL_TEXT = Limit(10_000_000, "characters in a mail's text")
PAGES = Limit(500, "pages")
WORDS = Limit(150_000, "words")
WORD_LENGTH = Limit(5_000, "characters in a word")
LINE_BYTES = Limit(32_000_000, "bytes in a line of JSON")
COORDINATE = Limit(10_000_000, "for a box's coordinates")

SECONDS_A_PAGE = 60.0
"""How long one page may take before its worker counts as hung. EasyOCR gets ten times this."""
