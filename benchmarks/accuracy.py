"""DIP on creditors that the model has never seen, through the real `predict`.

    python -m benchmarks.accuracy [--only folds|verdict|corrections|blind] [--model DIR]

The folds' models are those that `builds.model` left in .cache/. `blind` needs a `--model` that
was built `--without travel`.
"""

import argparse
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from random import Random

from rich.console import Console
from rich.table import Table

import receiptx
from builds.corpus import FOLDS, MODELS, SETS, fold_of, records_of, run
from builds.damage import damaged_records
from fixtures.typed import typed_records
from receiptx.creditors import creditor_groups
from receiptx.predictor import Predictor
from receiptx.record import BILLS, FIELDS, Record, value_of
from receiptx.scorers.model import assemble, load_model
from receiptx.scoring.counts import Share
from receiptx.scoring.resampling import over_creditors
from receiptx.training.fitting import fit_model
from receiptx.values.compare import is_right

THRESHOLDS = (0.5, 0.6, 0.7, 0.75, 0.8, 0.85, 0.9)
Rows = Iterator[tuple[str, list[Record]]]


def predicted(records: list[Record], model: Path) -> list[Record]:
    """Predict documents that hold one bill each. One that is cut into parts counts as wrong."""
    firsts = (one for one in run(records, "predict", "--model", model) if one.get("part", 1) == 1)
    cut = {"fields": {}, "status": "review", "confidence": 0.0}
    return [
        one | {"truth": given["truth"]} | (cut | {"parts": 1} if one.get("parts", 1) > 1 else {})
        for one, given in zip(firsts, records, strict=True)
    ]


@cache
def out_of_fold() -> list[tuple[Path, list[Record]]]:
    """Return each fold's model and its predictions for the creditors that it has not seen."""
    folders = [MODELS / f"fold{fold}" for fold in range(FOLDS)]
    if not folders[-1].exists():
        raise SystemExit("the folds have no models yet: run python -m builds.model")
    records = [record for name in SETS for record in records_of(name)]
    records += [*damaged_records(), *typed_records()]
    return [
        (folder, predicted([one for one in records if fold_of(one) == k], folder))
        for k, folder in enumerate(folders)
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
    yield "invented", [one for one in held_out("") if one["truth"].get("kind", "invoice") in BILLS]
    yield "damaged, and right before", damaged()


def damaged() -> list[Record]:
    right = {one["sha256"] for name in SETS for one in held_out(name) if all_right(one)}
    return [record for record in held_out("damaged") if record["truth"]["damaged"] in right]


def blind(model: Path) -> Rows:
    sets = {name: records_of(name) for name in ("travel", "../photos/receipts")}
    found = {name: predicted(sets[name], model) for name in sets}
    everything = [record for records in found.values() for record in records]
    if any(record.get("trained_on") for record in everything):
        raise SystemExit("the model has seen the blind set: build one --without travel")
    yield from found.items()
    yield "blind set", everything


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
    table = Table("documents", *headings, "by creditor", box=None)
    for title, records in rows:
        found = receiptx.score(records).as_json()
        found |= {field: one["accuracy"] for field, one in found["fields"].items()}
        keys = *FIELDS, "dip", "accepted", "dip_accepted"
        cells = ("–" if found.get(key) is None else f"{found[key]:.3f}" for key in keys)
        mean = over_creditors(by_creditor(records))
        spread = f"{mean.value:.2f} ({mean.low:.2f} to {mean.high:.2f})"
        table.add_row(title, str(len(records)), *cells, spread)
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
        "blind": lambda: figures(blind(options.model)),
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts, action="append")
    parser.add_argument("--model", type=Path)
    options = parser.parse_args()
    for name in options.only or [name for name in parts if name != "blind" or options.model]:
        Console(width=140).print(parts[name](), "")


if __name__ == "__main__":
    main()
