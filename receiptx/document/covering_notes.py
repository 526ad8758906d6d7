"""Which of a mail's texts and pictures are documents, judged by what was read in them."""

from collections.abc import Iterable
from functools import cached_property

from receiptx.document.lines import Line, read_lines
from receiptx.document.separating.summary import PageSummary
from receiptx.reading.files.unpacking import BODY
from receiptx.record import Record, failed
from receiptx.values.amounts import cents_of, parse_amount
from receiptx.values.compare import digits_of

_FEWEST_WORDS, _SLOGAN_WORDS = 8, 50
_MOST_PAGES = 10
"""A bill shows its total within so many pages."""
_TAIL = 6
"""How many characters may follow the amount that ends a row: a currency, a tax letter."""
_LONGEST_ROW = 9
"""In words. A longer cell that ends in an amount is a sentence."""


class _Contents:
    """The amounts and numbers of a mail's text, or of an attachment."""

    def __init__(self, record: Record) -> None:
        self._pages = record.get("pages", [])[:_MOST_PAGES]
        self._summary = PageSummary(read_lines(self._pages))
        invoices = record.get("einvoices") or [record.get("einvoice", {})]
        self._xml = [one["fields"] for one in invoices if "fields" in one]
        stated = (
            parse_amount(fields.get(name) or "")
            for fields in self._xml
            for name in ("grossamount", "amountdue")
        )
        self.amounts = self._summary.values.amounts | {abs(cents_of(a)) for a in stated if a}
        self.is_scan = any(page.get("origin") == "ocr" for page in self._pages)
        self.numbers = self._summary.values.own_numbers
        self.rows = [line for line in self._summary.lines if _ends_in_amount(line)]
        self.totals = self._summary.values.totals

    @cached_property
    def is_bill(self) -> bool:
        """Tell a bill from terms and price lists, which name amounts too."""
        lines = self._summary.lines
        if self._xml:
            return True
        if any("statement" in line.concepts and len(line.words) < 5 for line in lines[:4]):
            return False
        is_totalled = any(lines[place] in self.rows for place in self._summary.totalled)
        return bool(self.rows) and (is_totalled or self.is_scan or bool(self.numbers))

    def shows(self, number: str) -> bool:
        texts = [word["text"] for page in self._pages for word in page["words"]]
        texts += [value or "" for fields in self._xml for value in fields.values()]
        return number in digits_of("".join(texts))


def _ends_in_amount(line: Line) -> bool:
    """Tell a row of a bill from a sentence."""
    ends = any(one.cents and len(line.text) - one.end <= _TAIL for one in line.amounts)
    return ends and len(line.cells[-1]) <= _LONGEST_ROW and not line.text.endswith(".")


def is_decoration(record: Record) -> bool:
    """Tell a logo, a banner or a signature from a small picture or text of a bill."""
    if failed(record):
        return False
    words = sum(len(page["words"]) for page in record.get("pages", ()))
    return words < _SLOGAN_WORDS and (words < _FEWEST_WORDS or not _Contents(record).amounts)


def is_covering_note(body: Record, attached: Iterable[Record]) -> bool:
    """Tell a mail's text that only goes with an attached bill, and is no other bill itself."""
    if failed(body):
        return False
    text = _Contents(body)
    return any(_goes_with(text, record) for record in attached)


def _goes_with(text: _Contents, record: Record) -> bool:
    if failed(record):
        return not text.amounts
    attachment = _Contents(record)
    if not text.amounts:
        return attachment.is_bill or record.get("member", "").endswith(BODY)
    if not attachment.is_bill:
        return False
    is_another = bool(text.numbers) and not any(map(attachment.shows, text.numbers))
    listed = {abs(one.cents) for line in text.rows for one in line.amounts}
    if max(text.totals or listed or text.amounts) in attachment.amounts:
        return not is_another or attachment.is_scan  # OCR may have misread the number.
    # What is left may be a footer's share capital, or an advertisement.
    return not is_another and not text.totals and len(text.rows) < 2
