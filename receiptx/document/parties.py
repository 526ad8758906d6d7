"""Who a document is from and to: the buyer's address, and the VAT ids of both."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from stdnum import vatin
from stdnum.eu.vat import MEMBER_STATES

from receiptx.document.blocks import Blocks, Cell
from receiptx.document.lines import Span
from receiptx.document.text import Text

CONTACT = frozenset(("phone", "tax_id", "register", "bank"))
_BUYERS = frozenset(("your", "customer", "customer_no"))
_ADDRESS_LINES = 7
_HEAD_LINES = 40
_WINDOW = 0.07, 0.42
"""Between these shares of a letter's height, the envelope's window shows the addressee."""
_VAT_COUNTRIES = {code.upper() for code in MEMBER_STATES} | {"EL", "EU", "CH", "GB", "NO"}
_VAT_ID = re.compile(r"(?=((?:AT ?U|CHE-?|[A-Z]{2}) ?[A-Z]{0,2} ?\d(?:[ .-]?[A-Z\d]){6,13}))")


@dataclass(frozen=True)
class VatId:
    number: str
    span: Span
    buyers: bool

    @property
    def country(self) -> str:
        return self.number[:2]


def buyer_block(document: Text, blocks: Blocks) -> list[Cell]:
    """Return the cells of the buyer's address: under its key word, or else in the window."""
    if document.is_roll:
        return []
    lines = document.page_lines.get(document.front, [])[:_HEAD_LINES]
    cells = [cell for line in lines if not line.amounts for cell in blocks.cells(line)]
    for cell in cells:
        heads = {key.concept for key in cell.keys if key.start == cell.span.start}
        if "customer" in heads or ("customer_no" in heads and cell.span.text.strip(":").isalpha()):
            below = blocks.column(cell, 1, _ADDRESS_LINES)
            if any(one.town or one.street for one in (cell, *below)):
                return [*_lines_above(blocks, cell), cell, *_address(below)]
    height = max(document.pages[document.front]["height"], 1) if lines else 1
    for cell in cells:
        if cell.town and not cell.street and _WINDOW[0] < cell.box[1] / height < _WINDOW[1]:
            above, below = _lines_above(blocks, cell), blocks.column(cell, 1, 2)
            own = any(one.concepts & (CONTACT - {"tax_id"} | {"seller"}) for one in above + below)
            if above and above[0].span.line.index and not (own or above[0].street):
                return [*above, cell, *_address(below)]
    return []


def _lines_above(blocks: Blocks, cell: Cell) -> list[Cell]:
    """Return the start of an address, from the top. A sender's line or a gap comes before it."""
    found: list[Cell] = []
    for above in blocks.column(cell, -1, 4):
        gap = (found[0] if found else cell).box[1] - above.box[3]
        if above.town or gap > 1.2 * cell.span.line.height:
            break
        found.insert(0, above)
    return found


def _address(cells: list[Cell]) -> Iterator[Cell]:
    """Yield cells down to the first that belongs to something else."""
    for cell in cells:
        if cell.span.line.amounts or cell.concepts & {"seller", "invoice", "invoice_no", "date"}:
            return
        yield cell


def identifiers(pattern: re.Pattern[str], text: str) -> Iterator[tuple[str, int, int]]:
    """Yield what a pattern finds, and each shorter reading that ends with a word."""
    for match in pattern.finditer(text):
        for end in range(match.end(1), match.start(1) + 8, -1):
            if text[end - 1].isalnum() and not text[end : end + 1].isdigit():
                yield re.sub(r"\W", "", text[match.start(1) : end]), match.start(1), end


def vat_ids(document: Text, buyer: list[Cell]) -> Iterator[VatId]:
    """Yield the VAT ids whose check digits are right."""
    for line in document.lines:
        taken = 0
        for number, start, end in identifiers(_VAT_ID, line.text):
            if start >= taken and number[:2] in _VAT_COUNTRIES and vatin.is_valid(number):
                before = {
                    key.concept for key in line.keys if max(start - 40, taken) <= key.start < start
                }
                addressed = any(
                    cell.span.line is line and cell.span.start <= start < cell.span.end
                    for cell in buyer
                )
                yield VatId(number, Span(line, start, end), addressed or bool(before & _BUYERS))
                taken = end
