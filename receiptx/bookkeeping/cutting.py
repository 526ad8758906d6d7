"""Cutting one bill into several, and joining several into one."""

from collections.abc import Collection, Sequence
from itertools import pairwise
from typing import cast

from receiptx.books.ledger import Books
from receiptx.errors import ReceiptxError
from receiptx.learning.api import predicted
from receiptx.record import Page, Record
from receiptx.values.compare import fold

_OF_THE_DOCUMENT = ("version", "source", "member", "sha256", "container", "kept")
_FRAME = ("sheet", "crop", "mesh", "turn")

Start = int | tuple[int, int]
"""A page of the bill, from 0, or that with the height on it, in its pixels."""


def cut(books: Books, bill: int, starts: Collection[Start]) -> list[int]:
    """Let further bills begin at these places. Return the new bills, which are predicted anew."""
    record = _record(books, bill)
    pages = record["pages"]
    places = {(start, 0) if isinstance(start, int) else start for start in starts} - {(0, 0)}
    if not places or not all(0 <= page < len(pages) and top >= 0 for page, top in places):
        raise ReceiptxError(f"name a place after the start, within its {len(pages)} pages")
    pieces = [
        _piece(record, _between(pages, start, end))
        for start, end in pairwise([(0, 0), *sorted(places), (len(pages), 0)])
    ]
    if not all(piece["pages"] for piece in pieces):
        raise ReceiptxError("that would leave a bill without any text")
    if einvoice := record.get("einvoice"):
        number = fold(einvoice.get("fields", {}).get("invoicenumber") or "")
        next((one for one in pieces if number in _text(one)), pieces[0])["einvoice"] = einvoice
    return _replace(books, [bill], pieces)


def join(books: Books, bills: Collection[int]) -> int:
    """Make one bill of several of one document, and return it."""
    siblings = books.siblings(min(bills)) if bills else []
    if len(set(bills)) < 2 or not set(bills) <= set(siblings):
        raise ReceiptxError("only two or more bills of one document can be joined")
    records = [_record(books, bill, needs_pages=False) for bill in siblings if bill in bills]
    pages: list[Page] = []
    for page in sorted((p for one in records for p in one["pages"]), key=lambda p: p["sheet"]):
        if pages and all(page.get(key) == pages[-1].get(key) for key in _FRAME):
            page = _with_words(page, pages.pop()["words"] + page["words"])
        pages.append(page)
    whole = _piece(records[0], pages)
    einvoices = [one["einvoice"] for one in records if "fields" in one.get("einvoice", {})]
    if len(einvoices) > 1:
        raise ReceiptxError("each of these bills has an e-invoice of its own, so they stay apart")
    [bill] = _replace(books, bills, [whole | {"einvoice": einvoices[0]} if einvoices else whole])
    return bill


def _record(books: Books, bill: int, needs_pages: bool = True) -> Record:
    booking = books.bill(bill)
    record = booking.record
    if needs_pages and not record.get("pages"):
        raise ReceiptxError(f"{booking.label} has no pages")
    if record.pop("filed_from", {}).get("parts", 1) > 1:
        raise ReceiptxError(f"{booking.label} was cut out of a scan that the books do not have")
    pages = enumerate(record.get("pages", []))
    return record | {"pages": [{"sheet": number, **page} for number, page in pages]}


def _between(pages: list[Page], start: tuple[int, int], end: tuple[int, int]) -> list[Page]:
    found = []
    for number, page in enumerate(pages):
        if start <= (number, 0) and (number + 1, 0) <= end:
            found.append(page)
            continue
        middles = ((w, (number, max(w["box"][1] + w["box"][3], 0) // 2)) for w in page["words"])
        if words := [word for word, place in middles if start <= place < end]:
            found.append(_with_words(page, words))
    return found


def _with_words(page: Page, words: Sequence[object]) -> Page:
    rest = {k: v for k, v in page.items() if k not in ("lines", "paragraphs", "codes")}
    return cast(Page, rest | {"words": words})


def _piece(record: Record, pages: list[Page]) -> Record:
    shared = cast(Record, {key: value for key, value in record.items() if key in _OF_THE_DOCUMENT})
    codes = [code for page in pages for code in page.get("codes", ())]
    return shared | {"pages": pages, "codes": codes} if codes else shared | {"pages": pages}


def _text(record: Record) -> str:
    return fold(" ".join(word["text"] for page in record["pages"] for word in page["words"]))


def _replace(books: Books, old: Collection[int], pieces: list[Record]) -> list[int]:
    new = list(predicted(books, pieces, separate=False))
    with books.store.transaction():
        siblings = books.siblings(min(old))
        first = min(map(siblings.index, old))
        others = [_record(books, bill, False) for bill in siblings if bill not in old]
        records = [*others[:first], *new, *others[first:]]
        for number, record in enumerate(records if len(records) > 1 else (), 1):
            record.update({"part": number, "parts": len(records)})
        entered = books.enter(records, may_cut_back=True)
        return [bill for bill in entered if bill not in siblings]
