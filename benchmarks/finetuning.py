"""What `train` gains on documents of a kind that the model has never seen: those of `sroie`.

    python -m benchmarks.finetuning [--base DIR] [--encoder DIR] [--fold N]

The base is a model that `builds.model --without sroie --output DIR` has built. Without --base, it
is a quick one: the encoder of the first stage, which has seen no real document, and trees that
have learned from `de` and `intl`. Each third of sroie's companies is tested in turn.
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from rich.console import Console
from rich.table import Table

import receiptx
from builds.corpus import fold_of, records_of, say
from builds.encoder import Encoders
from builds.lessons import Lessons
from receiptx.record import Record
from receiptx.scorers.encoder.scorer import Encoder
from receiptx.scorers.learned import Learned
from receiptx.scorers.model import Model, assemble, load_model
from receiptx.scorers.trees.scorer import Trees
from receiptx.training.adapting import Adaptation
from receiptx.training.calibration import fit_calibration, fit_weights
from receiptx.training.examples import each_example, examples_of
from receiptx.training.fitting import trials_of
from receiptx.training.loop import Run
from receiptx.training.loop.watcher import Watcher
from receiptx.training.rankers import fit_rankers
from receiptx.training.validation import Validation

FOLDS = 3
SIZES = (50, 150, None)


def quick_base(folder: Path) -> Model:
    """Weigh and calibrate on half of the creditors, with trees from the others. Then fit to all."""
    encoder, records = Encoder.load(folder), [*records_of("de"), *records_of("intl")]
    half = examples_of([one for one in records if fold_of(one) % 2], [encoder])
    scorers = Trees(fit_rankers(half, 0)), encoder
    held = each_example([one for one in records if not fold_of(one) % 2], scorers)
    trials = trials_of(held, scorers, {})
    weights = fit_weights(trials, ["trees", "encoder"])
    forests = fit_rankers([*half, *(one.example for one in trials)], 0)
    learned = Learned(forests, weights=weights, calibration=fit_calibration(trials, weights))
    return replace(assemble(learned, None, [encoder]), encoder_folder=folder)


def side(fold: int, name: str, size: int | None = None) -> list[Record]:
    """Return a side of a fold, or so many of its documents, with a like share of each company's."""
    fraction = size / len(side(fold, name)) if size else 1
    records = records_of("sroie")
    return receiptx.split(records, "s2", fraction=fraction, folds=FOLDS, fold=fold, only=name)


def trained(base: Model, records: list[Record], seed: int) -> Iterator[tuple[str, Model]]:
    adaptation = Adaptation(records, base, Run(seed), Watcher())
    yield "trees", assemble(adaptation.trees(), base)
    with TemporaryDirectory() as folder:
        learned = adaptation.encoder(Path(folder))
        yield "encoder", assemble(learned, base).with_encoder(Encoder.load(Path(folder)))


def table_of(rows: dict[tuple[str, str], dict[str, list[Record]]]) -> Table:
    headings = "n", "date", "name", "gross", "dip", "accepted", "their dip", "dip on travel"
    table = Table("documents", "--arch", *headings, box=None)
    for title, sets in rows.items():
        own, other = receiptx.score(sets["sroie"]), receiptx.score(sets["travel"])
        fields = (
            own.accuracy[one].value for one in ("documentdate", "creditorname", "grossamount")
        )
        figures = *fields, own.dip, own.accepted, own.dip_accepted, other.dip
        table.add_row(*title, str(own.documents), *(f"{one or 0:.3f}" for one in figures))
    return table


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--base", type=Path)
    parser.add_argument("--encoder", type=Path, help="the quick base's, if it is built already")
    parser.add_argument("--fold", type=int, choices=range(FOLDS), action="append")
    options = parser.parse_args()
    if options.base:
        base = load_model(options.base)
    else:
        base = quick_base(options.encoder or Encoders(Lessons()).first)
    rows: dict[tuple[str, str], dict[str, list[Record]]] = defaultdict(lambda: defaultdict(list))

    travel = Validation(records_of("travel"))

    def measure(title: tuple[str, str], model: Model, test: Validation) -> None:
        for name, documents in (("sroie", test), ("travel", travel)):
            rows[title][name] += documents.predicted(model)
        say(f"{' '.join(title)}: dip {receiptx.score(rows[title]['sroie']).dip:.3f} so far")

    for fold in options.fold or range(FOLDS):
        test = Validation(side(fold, "test"))
        measure(("0", "the base"), base, test)
        for size in SIZES:
            for arch, model in trained(base, side(fold, "train", size), fold):
                measure((str(size or "all"), arch), model, test)
    Console(width=140).print(table_of(rows))


if __name__ == "__main__":
    main()
