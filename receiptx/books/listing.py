"""`list`: the chosen bills as records."""

from collections.abc import Collection, Iterator

from receiptx.books.booking import Booking
from receiptx.books.choosing import Choice
from receiptx.books.ledger import Books
from receiptx.books.listed import listed
from receiptx.books.store import DEFAULT_FOLDER
from receiptx.books.truth_files import PathName
from receiptx.record import Record
from receiptx.truth.sheets import Warn


def list_bills(
    books: PathName = DEFAULT_FOLDER,
    *,
    month: str | None = None,
    status: str | Collection[str] = (),
    creditor: str | None = None,
    search: str | None = None,
    config: PathName | None = None,
    warn: Warn = lambda _: None,
) -> Iterator[Record]:
    """Yield a record for each bill, with a person's values and the status that follows.

    `month` is spelled "2026-11", and `creditor` is a part of a name, or an account. Each word of
    `search` must stand in a bill's values, its file's name or its text.
    """
    return map(listed, chosen(books, Choice.of(month, status, creditor, search), config, warn))


def chosen(
    books: PathName, choice: Choice, config: PathName | None, warn: Warn
) -> Iterator[Booking]:
    with Books(books, config, warn=warn) as opened:
        yield from opened.bills(choice)
