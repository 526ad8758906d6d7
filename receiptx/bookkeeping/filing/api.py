"""`file`: each accepted or checked bill into the archive."""

import hashlib
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import cast

from receiptx.bookkeeping.filing.archive import Archive, create, locked, mark_of
from receiptx.bookkeeping.filing.cutting import cut_out, is_numbered, look_alike, mark_for, pages_in
from receiptx.bookkeeping.filing.moving import Originals
from receiptx.bookkeeping.filing.naming import Template, suffix_of
from receiptx.bookkeeping.listing import listed
from receiptx.books.booking import BOOKED, OPEN
from receiptx.books.choosing import Choice
from receiptx.books.config import load_config
from receiptx.books.documents import mode_of
from receiptx.books.ledger import Books, temporary_books
from receiptx.books.sheets.truth_files import PathName, read_corrections
from receiptx.errors import DocumentError
from receiptx.reading.files.fetching import document_bytes
from receiptx.reading.files.names import escape_name, restore_name
from receiptx.record import Origin, Record, bill_key
from receiptx.record.validation import checked
from receiptx.truth.joining import origin_of
from receiptx.truth.sheets import Warn


def _raise(message: str) -> None:
    raise DocumentError(message)


def file(
    records: Iterable[Record],
    to: PathName,
    *,
    truth: PathName | Iterable[PathName] = (),
    config: PathName | None = None,
    move: bool = False,
    dry_run: bool = False,
    on_filed: Callable[[str, Path], None] = lambda *_: None,
    warn: Warn = lambda _: None,
    fail: Warn = _raise,
) -> Iterator[Record]:
    """Copy the bills to the paths that the template `to` gives, and yield every record.

    Like the other stages it is lazy: it files as its result is consumed, and `move` removes the
    originals after the last record. A filed bill's record points to its copy, unless this is a
    `dry_run`. `on_filed` gets each new file. A bill that cannot be filed goes to `fail`.
    """
    template = Template(os.fspath(to))
    settings, corrections = load_config(config, warn), read_corrections(truth, warn)

    def filed() -> Iterator[Record]:
        with temporary_books(map(checked, records), settings, warn) as books:
            books.take_in(corrections)
            with nullcontext() if dry_run else locked(template.root):
                yield from each_filed(books)
            if waiting := books.counts(Choice.of(status=OPEN)).total():
                warn(f"documents that wait for review are not filed: {waiting}")

    def each_filed(books: Books) -> Iterator[Record]:
        archive, originals = Archive(template.pattern), Originals()
        for booking in books.bills():
            was_listed = any(one.origin == "list" for one in books.history(booking.id))
            given = listed(booking) if was_listed or "kept" in booking.record else booking.record
            try:
                if booking.status in BOOKED:
                    record = given if "sha256" in given else _with_hash(given)
                    stem = template.stem_for(booking)
                    if not (path := _find(record, stem, archive, move)):
                        path = _add(record, stem, archive, dry_run)
                        on_filed(booking.label, path)
                    originals.note(record, path)
                    given = given if dry_run else _pointing_to(path, record, archive)
            except DocumentError as error:
                fail(f"{booking.label} is not filed: {error}")
            except OSError as error:
                fail(f"{booking.label} is not filed: {error.filename}: {error.strerror}")
            yield given
        if move:
            originals.remove(dry_run, warn, fail)

    return filed()


def _with_hash(record: Record) -> Record:
    return record | {"sha256": hashlib.sha256(document_bytes(record)).hexdigest()}


def _is_part(record: Record) -> bool:
    return record.get("parts", 1) > 1


def _find(record: Record, stem: Path, archive: Archive, move: bool) -> Path | None:
    """Return the file that holds this bill already."""
    if _is_part(record):
        return archive.marked(mark_for(record)) or _find_by_number(record, stem, archive)
    if path := archive.named(stem, record["sha256"]):
        return path
    size = None
    with suppress(DocumentError):
        size = len(document_bytes(record))
    # An original that lies in the archive is no copy of itself. A filed bill is moved on request.
    own = (
        None
        if "filed_from" in record and not move
        else os.path.realpath(restore_name(record["source"]))
    )
    copies = archive.copies(record["sha256"], size)
    return next((path for path in copies if os.path.realpath(path) != own), None)


def _find_by_number(record: Record, stem: Path, archive: Archive) -> Path | None:
    """Find a PDF that version 0.2.0 marked with its part's number, if it shows the same pages."""
    numbered = archive.marked(str(bill_key(record)))
    namesakes = (p for p in archive.under(stem) if is_numbered(mark_of(p), record["sha256"]))
    if not (paths := [*filter(None, [numbered]), *namesakes]):
        return None
    try:
        own = cut_out(document_bytes(record), record)
    except DocumentError:  # The scan has been moved, so it cannot have been cut anew.
        return numbered
    return next((path for path in paths if look_alike(own, path.read_bytes())), None)


def _add(record: Record, stem: Path, archive: Archive, dry_run: bool) -> Path:
    data = document_bytes(record)
    if _is_part(record):
        data = cut_out(data, record)
    path = archive.free_path(stem, suffix_of(record, data))
    if not dry_run:
        create(path, data, mode_of(record))
    return path


def _pointing_to(path: Path, record: Record, archive: Archive) -> Record:
    origin = origin_of(record)
    gone = ("member", "part", "parts", "kept")
    rest = cast(Record, {key: value for key, value in record.items() if key not in gone})
    filed: Record = {
        **rest,
        "source": escape_name(path),
        "sha256": archive.hash_of(path) if _is_part(record) else record["sha256"],
        "filed_from": record.get(
            "filed_from", cast(Origin, {k: v for k, v in origin.items() if v})
        ),
    }
    if _is_part(record) and (mark := mark_of(path)):
        filed["pages"] = pages_in(mark, record["pages"])
    return filed
