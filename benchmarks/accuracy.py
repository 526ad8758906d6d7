"""DIP on creditors that the model has never seen, through the real commands.

    python -m benchmarks.accuracy [--generated N] [--only folds|own|latest|intl|corrections]

Every model is trained with --from-scratch. OCR is cached in .cache/, and so are the models
and predictions of the last run, for the other benchmarks.
"""

import argparse
import io
import os
import subprocess
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from rich.console import Console
from rich.table import Table

import receiptx
from benchmarks.corpus import CACHE, RECEIPTX, records_of, set_aside
from fixtures.generator import generate_records
from fixtures.typed import typed_records
from receiptx.record import FIELDS, Record
from receiptx.scorers.model import Model
from receiptx.stream import encode, read_records
from receiptx.training.fitting import fit_model

FOLDS = 5
GENERATED = 700
"""How many generated documents join the training side, here and in the embedded model."""
MODELS = CACHE / "models"
Rows = Iterator[tuple[str, list[Record]]]


def invented(generated: int) -> list[Record]:
    return [*generate_records(generated, 0), *typed_records()] if generated else []


def run(records: Iterable[Record], *arguments: object) -> list[Record]:
    command = [*RECEIPTX, *map(str, arguments)]
    done = subprocess.run(command, input=b"".join(map(encode, records)), capture_output=True)
    if done.returncode:
        raise SystemExit(done.stderr.decode())
    return list(read_records(io.BytesIO(done.stdout)))


def trial(name: str, records: Sequence[Record], generated: int) -> list[Record]:
    """Train on the training side from nothing, and return the predictions for the test side."""
    MODELS.mkdir(parents=True, exist_ok=True)
    options = "--arch", "trees", "--from-scratch", "--overwrite", "--output", MODELS / name
    test = run([*records, *invented(generated)], "train", *options)
    predicted = run(test, "predict", "--model", MODELS / name)
    (MODELS / f"{name}.jsonl").write_bytes(b"".join(map(encode, predicted)))
    return predicted


def cross_validate(name: str, records: list[Record], generated: int) -> list[Record]:
    def one(fold: int) -> list[Record]:
        sides = run(records, "split", "--scenario", "s2", "--folds", FOLDS, "--fold", fold)
        return trial(f"{name}{fold}", sides, generated)

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return [record for part in pool.map(one, range(FOLDS)) for record in part]


def all_records() -> list[Record]:
    return [record for folder in ("de", "intl", "sroie") for record in records_of(folder)]


@cache
def out_of_fold() -> list[tuple[Path, list[Record]]]:
    """Return each fold's model and its predictions for the creditors that it has not seen."""
    if not (MODELS / f"fold{FOLDS - 1}.jsonl").exists():
        cross_validate("fold", all_records(), GENERATED)
    folders = [MODELS / f"fold{fold}" for fold in range(FOLDS)]
    return [
        (folder, list(read_records(io.BytesIO(folder.with_suffix(".jsonl").read_bytes()))))
        for folder in folders
    ]


def within(folder: str, records: Iterable[Record]) -> list[Record]:
    return [record for record in records if Path(record["source"]).parent.name == folder]


def by_date(records: Iterable[Record]) -> list[list[Record]]:
    """Return each creditor's documents, the oldest first."""
    creditors = defaultdict(list)
    for record in sorted(records, key=lambda record: str(record["truth"].get("documentdate"))):
        creditors[record["truth"]["creditor"]].append(record)
    return list(creditors.values())


def folds(generated: int) -> Rows:
    predicted = cross_validate("fold", all_records(), generated)
    yield "de, new creditors", within("de", predicted)
    yield "sroie, new creditors", within("sroie", predicted)


def own(generated: int) -> Rows:
    for folder in ("de", "sroie"):
        yield f"{folder}, trained on it alone", cross_validate(folder, records_of(folder), 0)


def latest(generated: int) -> Rows:
    test = {
        record["sha256"]
        for documents in by_date(records_of("de"))
        for record in documents[len(documents) - (len(documents) + 2) // 4 :]
    }
    records = [{**one, "split": "test"} if one["sha256"] in test else one for one in all_records()]
    yield "de, latest quarter", trial("latest", records, generated)


def intl(generated: int) -> Rows:
    test = [{**record, "split": "test"} for record in records_of("intl")]
    records = [*records_of("de"), *records_of("sroie"), *test]
    yield "intl, left out", trial("intl", records, generated)


def corrections(generated: int) -> Rows:
    """Build on each fold's model, as `train` builds on the embedded one."""
    rows = defaultdict(list)

    def taught(base: Path, lessons: list[Record], test: list[Record]) -> list[Record]:
        with TemporaryDirectory() as folder:
            fit_model(lessons, Model.load(base), 0).save(Path(folder))
            return list(receiptx.predict(test, folder))

    for base, predicted in out_of_fold():
        creditors = by_date(within("de", predicted))
        frequent = [documents for documents in creditors if len(documents) > 3]
        later = [record for documents in frequent for record in documents[3:]]
        rows["frequent creditors, untaught"] += later
        for count in (2, 3):
            first = [record for documents in frequent for record in documents[:count]]
            rows[f"after {count} documents each"] += taught(base, first, later)
        Random(0).shuffle(creditors)
        twenty = [record for documents in creditors[::2] for record in documents[:4]][:20]
        others = [record for documents in creditors[1::2] for record in documents]
        rows["other creditors, untaught"] += others
        rows["after 20 documents not theirs"] += taught(base, twenty, others)
    yield from rows.items()


def main() -> None:
    parts = {part.__name__: part for part in (folds, own, latest, intl, corrections)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--generated", type=int, default=GENERATED)
    parser.add_argument("--only", choices=parts, action="append")
    options = parser.parse_args()
    headings = "n", "number", "date", "name", "gross", "net", "dip", "accepted", "their dip"
    table = Table("documents", *headings, "item F1", "all items", box=None)
    keys = *FIELDS, "dip", "accepted", "dip_accepted", "item_amount_f1", "all_item_amounts"
    for name in options.only or parts:
        for title, records in parts[name](options.generated):
            aside = [record for record in records if set_aside(record)]
            for label, some in ((title, records), ("  those set aside", aside)):
                if some:
                    figures = receiptx.score(some).as_json()
                    figures |= {field: one["accuracy"] for field, one in figures["fields"].items()}
                    cells = (
                        "–" if figures.get(key) is None else f"{figures[key]:.3f}" for key in keys
                    )
                    table.add_row(label, str(len(some)), *cells)
    Console(width=140).print(table)


if __name__ == "__main__":
    main()
