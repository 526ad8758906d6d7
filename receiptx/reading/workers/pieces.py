"""A document is read in pieces: the keys that each sheet gives, then those of the whole file."""

from collections.abc import Iterable

from receiptx.record import Page, Record


def joined(pieces: Iterable[Record]) -> Record:
    """Return `pages`, and `einvoice` and `codes` where there are any."""
    found: Record = {"pages": []}
    pages: list[Page] = []
    codes: list[str] = []
    for piece in pieces:
        found.update(piece)
        pages += piece.get("pages", ())
        codes += found.pop("codes", ())
    found["pages"] = pages
    if codes:
        found["codes"] = list(dict.fromkeys(codes))
    return found


def words_in(piece: Record) -> int:
    return sum(len(page["words"]) for page in piece.get("pages", ()))
