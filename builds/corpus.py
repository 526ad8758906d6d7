"""The labelled documents that benchmarks run on, read once and cached."""

import hashlib
import io
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from pathlib import Path

import receiptx
from receiptx.record import Record
from receiptx.record.stream import encode, read_records
from receiptx.values.compare import fold

ROOT = Path(__file__).parent.parent
DATA = Path(os.environ.get("RECEIPTX_DATA", ROOT.parent / "shared" / "data"))
CACHE = ROOT / ".cache"
MODELS = CACHE / "models"
SETS = ("de", "intl", "sroie", "travel")
BLIND_SETS = ("invoices", "abroad")
FOLDS = 4
BLIND, WHOLE = FOLDS, FOLDS + 1
"""A model has the number of the fold that it holds out. The blind sets are a fold of their own,
which only the whole model learns from."""
RECEIPTX = [sys.executable, "-m", "receiptx"]
_STARTED = time.monotonic()


def say(message: str) -> None:
    print(f"{(time.monotonic() - _STARTED) / 60:5.1f} min  {message}", flush=True)


def command(*arguments: object, stdin: bytes = b"") -> bytes:
    """Run receiptx as a process, and return its output. A document that fails is in that."""
    done = subprocess.run([*RECEIPTX, *map(str, arguments)], input=stdin, capture_output=True)
    if done.returncode > 1:
        raise SystemExit(done.stderr.decode())
    return done.stdout


def run(records: Iterable[Record], *arguments: object) -> list[Record]:
    """Pipe records through a command."""
    output = command(*arguments, stdin=b"".join(map(encode, records)))
    return list(read_records(io.BytesIO(output)))


def fold_of(record: Record) -> int | None:
    """Return the fold that holds a record's creditor out. Most invented ones are in none."""
    if Path(record["source"]).parent.name in BLIND_SETS:
        return BLIND
    number = int(hashlib.sha256(fold(record["truth"]["creditor"]).encode()).hexdigest(), 16)
    if not record.get("generated"):
        return number % FOLDS
    written_out = not record["source"].startswith("generated/")
    return number % FOLDS if written_out and number // FOLDS % 5 == 0 else None


def may_learn(model: int, fold: int | None) -> bool:
    return model == WHOLE or fold not in (model, BLIND)


def teaches_reading(record: Record) -> bool:
    """Tell a real document that the small recogniser learns from."""
    folder = Path(record["source"]).parent.name
    return folder != "travel" and (folder, fold_of(record)) != ("de", 0)


def photo_sets() -> dict[str, list[Path]]:
    """Return the photos of each folder, without their truth."""
    return {
        folder.name: sorted(path for path in folder.iterdir() if path.suffix != ".json")
        for folder in sorted((DATA.parent / "photos").glob("*/"))
    }


def digest(paths: Iterable[Path]) -> str:
    """Return a key for the names and the content of some files."""
    whole = hashlib.sha256()
    for path in sorted(paths):
        if path.is_file() and "__pycache__" not in path.parts:
            whole.update(path.name.encode() + hashlib.sha256(path.read_bytes()).digest())
    return whole.hexdigest()[:12]


def key_of(*folders: Path, code: Iterable[Path] = ()) -> str:
    """Return a key for what `ocr`, and some further code, make of the files in some folders."""
    for folder in folders:
        if not folder.is_dir():
            raise SystemExit(f"{folder} is missing: set RECEIPTX_DATA to the labelled documents")
    files = (path for folder in (*folders, ROOT / "receiptx/reading") for path in folder.rglob("*"))
    return digest([*files, *code, ROOT / "builds/versions.txt"])


def is_cached(name: str) -> bool:
    return (CACHE / f"{name}.jsonl").exists()


def cached(name: str, make: Callable[[], Iterable[Record]]) -> list[Record]:
    """Return records that take long to make. The name holds a key for all that they depend on."""
    path = CACHE / f"{name}.jsonl"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_suffix(".partial")
        draft.write_bytes(b"".join(map(encode, make())))
        draft.replace(path)
    with path.open("rb") as file:
        return list(read_records(file))


def records_of(folder: str) -> list[Record]:
    path = DATA / folder
    return cached(f"{path.name}-{key_of(path)}", lambda: receiptx.ocr(path))
