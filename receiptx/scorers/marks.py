"""What identifies the seller on a document. It is kept as hashes, so a model holds no text."""

import hashlib
import re
from collections.abc import Iterator

from receiptx.bill.candidates import Name
from receiptx.bill.extras.accounts import is_buyers
from receiptx.bill.proposals import Proposals
from receiptx.document.analysis import Document
from receiptx.values.compare import fold

_IDENTIFIER = re.compile(r"\d(?:[ /.()-]{0,2}\d){6,}")
_HEADING_LINES = 6
_IDENTIFYING = ("tax_id", "phone", "bank", "register")


def digest(text: str) -> str:
    return hashlib.blake2s(text.encode(errors="replace"), digest_size=5).hexdigest()


def marks_of(document: Document) -> dict[str, int]:
    return {digest(text): weight for text, weight in printed_marks(document).items()}


def printed_marks(document: Document) -> dict[str, int]:
    """Return the seller's web addresses, heading lines and numbers. A number weighs double."""
    addressed = {cell.span.line.index for cell in document.buyer}
    marks = dict.fromkeys(document.domains, 1)
    for line in document.page_lines.get(document.front, [])[:_HEADING_LINES]:
        text = fold(line.text)
        if len(text) > 2 and not (line.dates or line.amounts or line.index in addressed):
            marks[text] = 1
    return marks | dict.fromkeys(map(_digits, _sellers_numbers(document)), 2)


def _sellers_numbers(document: Document) -> Iterator[str]:
    """Yield the tax, phone, bank and register numbers that are not the buyer's."""
    buyers = {_digits(one.number) for one in document.vat_ids if one.buyers}
    for line in document.lines:
        if line.concepts.isdisjoint(_IDENTIFYING) or line.page in document.backs:
            continue
        if "your" not in line.concepts and not (
            "bank" in line.concepts and is_buyers(document, line)
        ):
            yield from (one for one in _IDENTIFIER.findall(line.text) if _digits(one) not in buyers)


def _digits(text: str) -> str:
    return re.sub(r"\D", "", text)


def name_digest(name: object) -> str:
    """OCR takes l for I and I for l, so both give one hash."""
    return digest(f"creditorname {fold(str(name or '')).replace('l', 'i')}")


def legal_names(proposals: Proposals) -> set[str]:
    names = proposals.candidates["creditorname"]
    return {name_digest(one.value) for one in names if isinstance(one, Name) and one.legal_form}
