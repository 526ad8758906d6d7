"""`ocr`: from files to records.

A background thread opens the files and hands their documents to the workers. The caller's
thread takes the results in order, and settles which of them become records.
"""

import io
import os
import sys
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from functools import cache, partial
from itertools import chain, islice

from receiptx import limits
from receiptx.errors import NEEDS_WSL, DocumentError, ReceiptxError
from receiptx.reading.files.documents import DocumentFile, File, OpenedMail, Opener
from receiptx.reading.files.names import escape_name
from receiptx.reading.files.reruns import Rerun
from receiptx.reading.files.walking import STANDARD_INPUT, PathName, walk
from receiptx.reading.options import ReadOptions
from receiptx.reading.parallel import Readers
from receiptx.record import Record, Truth, failed, with_error
from receiptx.truth.files import json_beside, truths_beside, truths_in
from receiptx.workers.ahead import ahead
from receiptx.workers.pool import usable_cores
from receiptx.workers.process import Worker

_LEAD = 256
"""How far each worker may run ahead of a slow document, which bounds the memory. A document
counts one, and so do the start and the end of a file."""


def ocr(
    paths: PathName | bytes | Iterable[PathName | bytes],
    options: ReadOptions | None = None,
    *,
    jobs: int | None = None,
    skip: PathName | Iterable[Record] | None = None,
    timeout: float | None = None,
    warn: Callable[[str], None] = lambda message: None,
    on_file: Callable[[], None] = lambda: None,
) -> Generator[Record, None, None]:
    """Yield one record a document, in the order of `paths`. One that fails gets an error record.

    A mail or an archive gives a record for each document in it.

    Args:
        paths: Files, folders, "-" for standard input, or a file's content as bytes, whose
            `source` is "-" too. A background thread iterates over them.
        options: The engine and its settings.
        jobs: How many worker processes to use. By default one a core, or one for EasyOCR.
        skip: Records, or a file of them. Documents that are done in them are left out, and so
            are errors that they hold already, and files still being written.
        timeout: The seconds that one page may take.
        warn: Receives a message for each broken line of `skip`, and for truth that is not used.
        on_file: Called as each file is done or left out.
    """
    if sys.platform == "win32":
        raise ReceiptxError(NEEDS_WSL)
    options = options or ReadOptions()
    heavy = options.engine == "easyocr"  # It takes gigabytes a process, and there is one GPU.
    cores = usable_cores()
    jobs = jobs if jobs is not None else 1 if heavy else cores
    seconds = timeout if timeout is not None else limits.SECONDS_A_PAGE * (10 if heavy else 1)
    if jobs < 1 or not seconds > 0:
        raise ReceiptxError("jobs and timeout must be above zero")
    rerun = None if skip is None else Rerun(skip, warn)
    threads = max(1, cores // jobs) if heavy else 1
    readers = Readers(partial(Worker, seconds, threads), jobs, options)
    if isinstance(paths, io.IOBase):  # Its lines would pass for documents.
        raise ReceiptxError("ocr takes paths or bytes: give it file.read()")
    files = _files([paths] if isinstance(paths, str | os.PathLike | bytes) else paths)
    opened = chain.from_iterable(map(Opener(readers, rerun, seconds).open, files))
    with closing(readers), closing(ahead(opened, lambda: _LEAD * jobs)) as events:
        for file in events:
            assert isinstance(file, File)
            yield from _records(file, _without_notes(_until_end(events)), rerun, warn)
            on_file()


def _files(given: Iterable[PathName | bytes]) -> Iterator[str | bytes]:
    for one in given:
        if not isinstance(one, str | os.PathLike | bytes):
            raise ReceiptxError(f"ocr takes paths or bytes, not {type(one).__name__}")
        yield from [one] if isinstance(one, bytes) else walk([one])


def _until_end(events: Iterator[object]) -> Iterator[DocumentFile | OpenedMail]:
    while isinstance(event := next(events), DocumentFile | OpenedMail):
        yield event


def _without_notes(nodes: Iterable[DocumentFile | OpenedMail]) -> Iterator[DocumentFile]:
    """Yield the documents, without the logos and the covering notes of mails."""
    for node in nodes:
        if isinstance(node, DocumentFile):
            yield node
            continue
        from receiptx.document.covering_notes import is_covering_note, is_decoration

        attached = [
            each
            for each in _without_notes(node.attached)
            if not (each.incidental and is_decoration(each.record))
        ]
        yield from attached
        unread_last = sorted(attached, key=lambda each: each.is_done)
        records = (each.record for each in unread_last)
        if node.body.is_done or not is_covering_note(node.body.record, records):
            yield node.body


def _records(
    file: File, documents: Iterator[DocumentFile], rerun: Rerun | None, warn: Callable[[str], None]
) -> Iterator[Record]:
    """Yield a file's records. The last says what a mail or an archive holds."""
    first_two = list(islice(documents, 2))
    truths = cache(partial(_truths, file.path, len(first_two) == 1, warn))
    hashes: list[str] = []
    held: Record | None = None
    for document in chain(first_two, documents):
        hashes.append(document.name.get("sha256", ""))
        if document.is_done:
            continue
        record = _with_truth(document, truths)
        if rerun and rerun.repeats(record):
            continue
        if rerun and not failed(record) and (done := rerun.done_parts(record["sha256"])):
            record["done_parts"] = done
        if held:
            yield held
        held = record
    if held and "member" in held and all(hashes):
        held["container"] = {"sha256": file.sha256, "documents": hashes}
    if held:
        yield held


def _truths(path: str, is_only: bool, warn: Callable[[str], None]) -> Callable[[str], Truth | None]:
    """Return what gives each member its truth from the JSON file beside `path`."""
    truths = {} if path == STANDARD_INPUT else truths_beside(path)
    if "" in truths and not is_only:
        warn(f"{escape_name(path)} holds several documents, so its truth must name a 'member'")
    return lambda member: truths.get(member, truths.get("") if is_only else None)


def _with_truth(
    document: DocumentFile, truths: Callable[[], Callable[[str], Truth | None]]
) -> Record:
    """Return a document's record. One that failed gets its truth too, since it counts in DIP."""
    record, member = document.record, document.name.get("member", "")
    try:
        truth = truths()(member)
        if not truth and document.truth_file:
            truth = truths_in(document.truth_file, json_beside(member)).get("")
    except DocumentError as error:
        return record if failed(record) else with_error(record, escape_name(str(error)))
    return {**record, "truth": truth} if truth else record
