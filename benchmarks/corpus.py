"""The labelled documents that benchmarks run on, read once and cached."""

import hashlib
import os
import sys
from collections.abc import Callable, Iterable
from pathlib import Path

import receiptx
from receiptx.record import Record
from receiptx.stream import encode, read_records
from receiptx.values.compare import fold

ROOT = Path(__file__).parent.parent
DATA = Path(os.environ.get("RECEIPTX_DATA", ROOT.parent / "shared" / "data"))
CACHE = ROOT / ".cache"
MODELS = CACHE / "models"
SETS = ("de", "intl", "sroie", "travel")
FOLDS = 4
RECEIPTX = [sys.executable, "-m", "receiptx"]


def fold_of(record: Record) -> int | None:
    """Return the fold that holds a record's creditor out. Most invented ones are in none."""
    number = int(hashlib.sha256(fold(record["truth"]["creditor"]).encode()).hexdigest(), 16)
    if not record.get("generated"):
        return number % FOLDS
    written_out = not record["source"].startswith("generated/")
    return number % FOLDS if written_out and number // FOLDS % 5 == 0 else None


def cached(name: str, make: Callable[[], Iterable[Record]]) -> list[Record]:
    """Return records that take long to make. Delete the cache after a change to `ocr`."""
    path = CACHE / f"{name}.jsonl"
    if not path.exists():
        CACHE.mkdir(exist_ok=True)
        path.write_bytes(b"".join(map(encode, make())))
    with path.open("rb") as file:
        return list(read_records(file))


def records_of(folder: str) -> list[Record]:
    return cached(Path(folder).name, lambda: receiptx.ocr(DATA / folder))
