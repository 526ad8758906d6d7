"""`ocr`: from files to records."""

import hashlib
import os
from collections.abc import Callable, Generator, Iterable
from contextlib import closing
from functools import partial
from pathlib import Path

from receiptx import limits
from receiptx.errors import DocumentError, ReceiptxError
from receiptx.reading.files.names import escape_name
from receiptx.reading.files.reruns import Rerun
from receiptx.reading.files.walking import STANDARD_INPUT, PathName, read_bytes, walk
from receiptx.reading.options import ReadOptions
from receiptx.reading.workers.pool import Pool, Worker, usable_cores
from receiptx.record import VERSION, Record, failed, with_error
from receiptx.truth.files import truth_beside


def ocr(
    paths: PathName | Iterable[PathName],
    options: ReadOptions | None = None,
    *,
    jobs: int | None = None,
    skip: PathName | None = None,
    timeout: float | None = None,
    warn: Callable[[str], None] = lambda message: None,
    on_file: Callable[[], None] = lambda: None,
) -> Generator[Record, None, None]:
    """Yield one record a document, in the order of `paths`. One that fails gets an error record.

    Args:
        paths: Files, folders, or "-" for standard input. A background thread iterates over them.
        options: The engine and its settings.
        jobs: How many worker processes to use. By default one a core, or one for EasyOCR.
        skip: A file of records. Documents with a good record in it are left out, and so are
            files still being written.
        timeout: The seconds that one page may take.
        warn: Receives a message for each broken line of `skip`.
        on_file: Called as each file is done or left out.
    """
    options = options or ReadOptions()
    heavy = options.engine == "easyocr"  # It takes gigabytes a process, and there is one GPU.
    cores = usable_cores()
    jobs = jobs if jobs is not None else 1 if heavy else cores
    seconds = timeout if timeout is not None else limits.SECONDS_A_PAGE * (10 if heavy else 1)
    if jobs < 1 or not seconds > 0:
        raise ReceiptxError("jobs and timeout must be above zero")
    pool = Pool(
        partial(_record_of, rerun=None if skip is None else Rerun(skip, warn), seconds=seconds),
        partial(Worker, options, seconds, threads=max(1, cores // jobs) if heavy else 1),
        jobs,
    )
    files = walk([paths] if isinstance(paths, str | os.PathLike) else paths)
    with closing(pool.run(files)) as records:
        for record in records:
            on_file()
            if record is not None:
                yield record


def _record_of(path: str, worker: Worker, rerun: Rerun | None, seconds: float) -> Record | None:
    record: Record = {"version": VERSION, "source": escape_name(path)}
    try:
        data = read_bytes(path, seconds)
        record["sha256"] = hashlib.sha256(data).hexdigest()
        if rerun and (record["sha256"] in rerun.hashes or rerun.is_being_written(path, data)):
            return None
        if not data:
            raise DocumentError("the file is empty")
        record.update(worker.read(data))
    except DocumentError as error:
        record = with_error(record, str(error))
    # A failed document gets its truth too, since it counts in the score.
    return record if path == STANDARD_INPUT else _with_truth(record, Path(path))


def _with_truth(record: Record, path: Path) -> Record:
    try:
        truth = truth_beside(path)
    except DocumentError as error:
        return record if failed(record) else with_error(record, escape_name(str(error)))
    return {**record, "truth": truth} if truth else record
