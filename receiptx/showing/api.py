"""`show`: records drawn on their pages."""

import hashlib
import os
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import BinaryIO

from receiptx.books.ledger import bookings
from receiptx.errors import ReceiptxError
from receiptx.record import Record
from receiptx.shapes import checked
from receiptx.showing.pictures import Picture, pictures_of
from receiptx.showing.png import draw_page
from receiptx.showing.review import write_review

_Path = str | os.PathLike[str]


def show(
    records: Iterable[Record],
    output: _Path = "shown",
    *,
    html: _Path | BinaryIO | None = None,
    lines: bool = False,
    items: bool = False,
    on_written: Callable[[Path], None] = lambda _: None,
    warn: Callable[[str], None] = lambda _: None,
) -> None:
    """Write one PNG a page into the folder `output`, or else the review page `html`.

    A document whose file is gone or has changed is redrawn from its words, and goes to `warn`.
    """

    def pictures(record: Record) -> Iterator[Picture]:
        cause = ""
        for picture in pictures_of(record):
            cause = picture.redrawn
            yield picture
        if cause and record.get("source") != "-":
            warn(f"{record.get('source')}: redrawn from its words: {cause}")

    bills = bookings(map(checked, records))
    documents = ((bill.record, bill.duplicate, pictures(bill.record)) for bill in bills)
    try:
        if html is None:
            Path(output).mkdir(parents=True, exist_ok=True)
            for record, _, pages in documents:
                for number, picture in enumerate(pages if record.get("pages") else [None]):
                    path = Path(output, f"{_stem(record)}-{number + 1}.png")
                    image = draw_page(record, number, picture, lines=lines, items=items)
                    image.save(path, compress_level=2)
                    on_written(path)
        elif isinstance(html, str | os.PathLike):
            _replace(Path(html), lambda file: write_review(documents, file))
            on_written(Path(html))
        else:
            write_review(documents, html)
            html.flush()
    except BrokenPipeError:
        raise
    except OSError as error:
        raise ReceiptxError(f"cannot write {html or output}: {error.strerror or error}") from None


def _stem(record: Record) -> str:
    """Name a document's pictures after its file. The hash keeps equal names apart."""
    source = record.get("source", "")
    name = re.sub(r"[^\w-]+", "_", Path(source).stem).strip("_-")[:48] or "document"
    identity = f"{source}\n{record.get('sha256') or record.get('pages')}"
    return f"{name}-{hashlib.sha256(identity.encode()).hexdigest()[:8]}"


def _replace(path: Path, write: Callable[[BinaryIO], None]) -> None:
    """Write a file so that the old one stays until the new one is whole."""
    if path.exists() and not path.is_file():  # a pipe or a device
        with path.open("wb") as file:
            write(file)
        return
    path = path.resolve()
    if path.suffix.lower() not in (".html", ".htm") and path.exists() and path.stat().st_size:
        raise ReceiptxError(f"{path.name} is not replaced: --html names the page to be written")
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        with draft.open("wb") as file:
            write(file)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
