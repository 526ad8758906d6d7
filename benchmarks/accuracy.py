"""DIP on creditors that the model has never seen, through the real `predict`.

    python -m benchmarks.accuracy [--only blind|builds|folds|scorers|verdict|corrections]

The folds' models are those that `builds.model` left in .cache/.
"""

import argparse
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache
from itertools import product
from pathlib import Path
from random import Random
from statistics import fmean

from rich.console import Console
from rich.table import Table

import receiptx
from builds.corpus import BLIND, BLIND_SETS, FOLDS, MODELS, SETS, fold_of, records_of, run
from builds.lessons import Lessons
from receiptx.bill.proposals import CHOICES
from receiptx.predictor import Predictor
from receiptx.record import BILLS, FIELDS, Record, value_of
from receiptx.scorers.model import assemble, load_model
from receiptx.scoring.counts import Share
from receiptx.scoring.resampling import over_creditors
from receiptx.training.fitting import fit_model
from receiptx.truth.creditors import creditor_groups
from receiptx.values.compare import is_right

THRESHOLDS = (0.6, 0.7, 0.8, 0.85, 0.9, 0.95)
Rows = Iterator[tuple[str, list[Record]]]


def predicted(records: list[Record], model: Path) -> list[Record]:
    """Predict documents that hold one bill each. One that is cut into parts counts as wrong."""
    firsts = (one for one in run(records, "predict", "--model", model) if one.get("part", 1) == 1)
    cut = {"fields": {}, "status": "review", "confidence": 0.0}
    return [
        one | {"truth": given["truth"]} | (cut | {"parts": 1} if one.get("parts", 1) > 1 else {})
        for one, given in zip(firsts, records, strict=True)
    ]


def model_of(fold: int) -> Path:
    if not (folder := MODELS / f"fold{fold}").exists():
        raise SystemExit("the folds have no models yet: run python -m builds.model")
    return folder


@cache
def out_of_fold() -> list[tuple[Path, list[Record]]]:
    """Return each fold's model and its predictions for the creditors that it has not seen."""
    lessons = Lessons(SETS)
    records = [*lessons.real, *lessons.damaged, *lessons.some_pages]
    return [
        (model_of(k), predicted([one for one in records if fold_of(one) == k], model_of(k)))
        for k in range(FOLDS)
    ]


def within(folder: str, records: Iterable[Record]) -> list[Record]:
    return [record for record in records if Path(record["source"]).parent.name == folder]


def held_out(folder: str) -> list[Record]:
    return within(folder, (record for _, records in out_of_fold() for record in records))


def all_right(record: Record) -> bool:
    return all(is_right(field, value_of(record, field), record["truth"]) for field in FIELDS)


def by_date(records: Iterable[Record]) -> list[list[Record]]:
    """Return each creditor's documents, the oldest first."""
    creditors = defaultdict(list)
    for record in sorted(records, key=lambda record: str(record["truth"].get("documentdate"))):
        creditors[record["truth"]["creditor"]].append(record)
    return list(creditors.values())


def folds() -> Rows:
    yield from ((name, held_out(name)) for name in SETS)
    yield "layouts", [one for one in held_out("pages") if one["truth"]["kind"] in BILLS]
    yield "damaged, and right before", damaged()


def damaged() -> list[Record]:
    right = {one["sha256"] for name in SETS for one in held_out(name) if all_right(one)}
    return [record for record in held_out("damaged") if record["truth"]["damaged"] in right]


def blind() -> Rows:
    for name in (*BLIND_SETS, "../photos/receipts"):
        yield name.removeprefix("../"), predicted(records_of(name), model_of(BLIND))


def builds() -> Rows:
    """No fold's model has seen the blind sets, so they show how far builds differ by chance."""
    for name, fold in product(BLIND_SETS, range(FOLDS)):
        yield f"{name}, fold {fold}", predicted(records_of(name), model_of(fold))


def scorers() -> Rows:
    """Let each reader choose alone. The verdict is fitted for both, so it says little here."""
    model = load_model(model_of(BLIND))
    trees, _ = model.readers
    alone = {
        "trees": replace(model, readers=[trees], weights={}),
        # The encoder cannot tell rival readings of the same words apart, so trees break its ties.
        "encoder": replace(model, weights={"trees": dict.fromkeys(CHOICES, 0.01)}),
    }
    for name, (reader, own) in product(BLIND_SETS, alone.items()):
        yield f"{name}, {reader}", list(map(Predictor(own), records_of(name)))


def corrections() -> Rows:
    """Build on each fold's model, as `train` builds on the embedded one."""
    rows = defaultdict(list)

    def taught(folder: Path, lessons: list[Record], test: list[Record]) -> list[Record]:
        base = load_model(folder)
        return list(map(Predictor(assemble(fit_model(lessons, base, 0), base)), test))

    for base, tested in out_of_fold():
        creditors = by_date(within("de", tested))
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


def figures(rows: Rows) -> Table:
    headings = "n", "number", "date", "name", "gross", "net", "dip", "accepted", "their dip"
    table = Table("documents", *headings, "by creditor", "buyer", box=None)
    for title, records in rows:
        found = receiptx.score(records).as_json()
        found |= {field: one["accuracy"] for field, one in found["fields"].items()}
        keys = *FIELDS, "dip", "accepted", "dip_accepted"
        cells = ("–" if found.get(key) is None else f"{found[key]:.3f}" for key in keys)
        mean = over_creditors(by_creditor(records))
        spread = f"{mean.value:.2f} ({mean.low:.2f} to {mean.high:.2f})"
        buyers = [
            is_right("buyername", value_of(one, "buyername"), one["truth"])
            for one in records
            if "buyername" in one["truth"]
        ]
        buyer = f"{fmean(buyers):.3f}" if buyers else "–"
        table.add_row(title, str(len(records)), *cells, spread, buyer)
    return table


def by_creditor(records: list[Record]) -> Iterable[Share]:
    shares: dict[str, Share] = defaultdict(Share)
    for record, creditor in zip(records, creditor_groups(records), strict=True):
        shares[creditor].add(all_right(record))
    return shares.values()


def verdict() -> Table:
    """For each threshold, what is accepted. The bound is one-sided, at 95 %, over creditors."""
    headings = "de: accepted", "their dip", "de, intl, travel: accepted", "their dip", "at least"
    table = Table("threshold", *headings, "damaged: accepted and wrong", box=None)
    german = held_out("de")
    western = [*german, *held_out("intl"), *held_out("travel")]
    for threshold in THRESHOLDS:
        cells = []
        for records in (german, western):
            taken = [record for record in records if record.get("confidence", 0) >= threshold]
            right = over_creditors(by_creditor(taken), level=0.9, pooled=True)
            cells += [len(taken) / len(records), right.value]
        harmed = damaged()
        slipped = sum(
            one.get("confidence", 0) >= threshold and not all_right(one) for one in harmed
        )
        table.add_row(
            str(threshold), *(f"{n:.3f}" for n in (*cells, right.low, slipped / len(harmed)))
        )
    return table


def main() -> None:
    parts = {
        "folds": lambda: figures(folds()),
        "verdict": verdict,
        "corrections": lambda: figures(corrections()),
        "blind": lambda: figures(blind()),
        "builds": lambda: figures(builds()),
        "scorers": lambda: figures(scorers()),
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts, action="append")
    options = parser.parse_args()
    for name in options.only or parts:
        Console(width=140).print(parts[name](), "")


if __name__ == "__main__":
    main()
