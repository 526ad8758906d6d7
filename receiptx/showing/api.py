"""`show`: records drawn on their pages, printed as text, or put on a page to read and send."""

import hashlib
import io
import os
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import BinaryIO, TextIO

from receiptx.books.booking import Booking
from receiptx.books.config import load_config
from receiptx.books.ledger import bookings
from receiptx.books.sheets.truth_files import PathName, read_corrections
from receiptx.errors import ReceiptxError
from receiptx.record import Record, failed
from receiptx.record.validation import checked
from receiptx.showing.page.writing import write_page
from receiptx.showing.pictures import Picture, Pictures
from receiptx.showing.png import draw_page
from receiptx.showing.text import write_text
from receiptx.system.replacing import replacing
from receiptx.truth.sheets import Warn
from receiptx.values.firm import Firm

_Documents = Iterator[tuple[Booking, Iterator[Picture]]]


def show(
    records: Iterable[Record],
    output: PathName = "shown",
    *,
    html: PathName | BinaryIO | None = None,
    text: TextIO | None = None,
    lines: bool = False,
    items: bool = False,
    truth: PathName | Iterable[PathName] = (),
    config: PathName | None = None,
    on_written: Callable[[Path], None] = lambda _: None,
    warn: Warn = lambda _: None,
    note: Warn = lambda _: None,
) -> None:
    """Write one PNG a page into the folder `output`, the page `html`, or lines to `text`.

    `truth` and `config` are those of `export`, and remarks on their rows go to `note`. A document
    whose file is gone or has changed is redrawn from its words, and goes to `warn`.
    """
    if html is not None and text is not None:
        raise ReceiptxError("html and text do not go together")
    joins, firm = read_corrections(truth, note), load_config(config, note).firm
    records = map(checked, records)
    bills = bookings(records, joins, firm) if joins or html is not None else _singly(records, firm)
    if text is not None:
        for bill in bills:
            write_text(bill, text, lines=lines, items=items)
        return
    pictures = Pictures()
    documents = ((bill, _reported(bill, pictures, warn)) for bill in bills)
    try:
        if html is None:
            for path in _draw(documents, Path(output), lines=lines, items=items):
                on_written(path)
        elif isinstance(html, str | os.PathLike):
            _replace_page(documents, Path(html))
            on_written(Path(html))
        else:
            write_page(documents, html)
            html.flush()
    except BrokenPipeError:
        raise
    except OSError as error:
        raise ReceiptxError(f"cannot write {html or output}: {error.strerror or error}") from None


def _singly(records: Iterator[Record], firm: Firm) -> Iterator[Booking]:
    """Yield each bill at once, without a search for duplicates, which would wait for the end.

    From the first failure on they do wait, since a later run in the same log may make it good.
    """
    for record in records:
        yield from bookings(chain([record], records if failed(record) else ()), firm=firm)


def _reported(bill: Booking, pictures: Pictures, warn: Warn) -> Iterator[Picture]:
    cause = ""
    for picture in pictures.of(bill.record):
        cause = picture.redrawn
        yield picture
    if cause and bill.record.get("source") != "-":
        warn(f"{bill.label}: redrawn from its words: {cause}")


def _draw(documents: _Documents, folder: Path, *, lines: bool, items: bool) -> Iterator[Path]:
    folder.mkdir(parents=True, exist_ok=True)
    for bill, pages in documents:
        for number, picture in enumerate(pages if bill.record.get("pages") else [None]):
            path = folder / f"{_stem(bill.record)}-{number + 1}.png"
            image = draw_page(bill, number, picture, lines=lines, items=items)
            with replacing(path) as file:
                image.save(file, "PNG", compress_level=2)
            yield path


def _stem(record: Record) -> str:
    """Name a bill's pictures after its file. The hash keeps equal names apart."""
    names = [record.get("source", ""), *([record["member"]] if "member" in record else [])]
    stems = (re.sub(r"[^\w-]+", "_", Path(name).stem).strip("_-") for name in names)
    name = "-".join(stem[: 48 // len(names)] or "document" for stem in stems)
    identity = "\n".join([*names, str(record.get("sha256") or record.get("pages"))])
    part = f"-part{record.get('part', 1)}" if record.get("parts", 1) > 1 else ""
    return f"{name}-{hashlib.sha256(identity.encode()).hexdigest()[:8]}{part}"


def _replace_page(documents: _Documents, path: Path) -> None:
    holds_something = path.is_file() and path.stat().st_size > 0
    if holds_something and path.resolve().suffix.lower() not in (".html", ".htm"):
        raise ReceiptxError(f"{path.name} is not replaced: --html names the page to be written")
    first = list(islice(documents, 1))
    if holds_something and not first:
        write_page((), empty := io.BytesIO())
        if path.stat().st_size != empty.tell() or path.read_bytes() != empty.getvalue():
            raise ReceiptxError(f"{path.name} is not replaced: the input holds no record")
    with replacing(path) as file:
        write_page(chain(first, documents), file)
