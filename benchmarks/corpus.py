"""The labelled documents that benchmarks run on, read once and cached."""

import hashlib
import os
import subprocess
import sys
from pathlib import Path

from receiptx.record import Record
from receiptx.stream import read_records

ROOT = Path(__file__).parent.parent
DATA = Path(os.environ.get("RECEIPTX_DATA", ROOT.parent / "shared" / "data"))
CACHE = ROOT / ".cache"
RECEIPTX = [sys.executable, "-m", "receiptx"]


def set_aside(record: Record) -> bool:
    """Tell the quarter of the creditors whose documents nobody reads while writing rules."""
    return hashlib.sha256(record["truth"]["creditor"].encode()).digest()[0] % 4 == 0


def records_of(folder: str) -> list[Record]:
    """Return the records of a data folder. Delete the cache after a change to `ocr`."""
    path = CACHE / f"{folder}.jsonl"
    if not path.exists():
        CACHE.mkdir(exist_ok=True)
        read = subprocess.run([*RECEIPTX, "ocr", DATA / folder], stdout=subprocess.PIPE, check=True)
        path.write_bytes(read.stdout)
    with path.open("rb") as file:
        return list(read_records(file))
