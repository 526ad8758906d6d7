"""Build the embedded model, as `make model` does, and beside it one for each fold of creditors.

    python -m builds.model [--without sroie] [--output DIR]

The folds' choices on the creditors and layouts that they have not seen set the scorers' weights
and the calibration. `benchmarks.accuracy` measures the folds' models.
"""

import argparse
import gc
import shutil
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import orjson

from builds.corpus import BLIND_SETS, MODELS, SETS, WHOLE, fold_of, may_learn, say
from builds.encoder import Encoders, early_encoder
from builds.lessons import Lessons
from receiptx.document.analysis import Document
from receiptx.document.legal_forms import legal_forms
from receiptx.record import Record
from receiptx.scorers.encoder import NETWORK, PIECES
from receiptx.scorers.encoder.scorer import Encoder
from receiptx.scorers.folder import EMBEDDED, writing
from receiptx.scorers.learned import Learned
from receiptx.scorers.memory import Memory, Remembered
from receiptx.scorers.trees.forest import Forest
from receiptx.scorers.trees.scorer import Trees
from receiptx.training.calibration import Trial, fit_calibration, fit_weights
from receiptx.training.examples import Example, each_example, examples_of, torn_copies
from receiptx.training.fitting import hashes_of, trials_of
from receiptx.training.rankers import fit_rankers
from receiptx.training.remembering import remember
from receiptx.training.tables import LabelledRow, fit_samples, samples_of
from receiptx.values.compare import fold
from receiptx.workers.pool import usable_cores

SOLE_TRADERS = ("ek", "ekfm", "ekfr", "eu", "gbr", "ohg")


def is_company(name: str) -> bool:
    """Tell a name that ends in a company's legal form from one that may be a person's."""
    words = [{"text": word, "box": [i, 0, i + 1, 9]} for i, word in enumerate(name.split())]
    document = Document([{"width": len(words), "height": 9, "words": words}])
    forms = legal_forms(document.blocks.cells(document.lines[0])[0])
    spelled = (fold(name[key.start : key.end]) for key in forms)
    return any(form not in SOLE_TRADERS for form in spelled)


def public(creditor: Remembered) -> Remembered:
    """Keep the model free of private persons' names: it knows those only by their hashes."""
    return creditor if creditor.name and is_company(creditor.name) else replace(creditor, name=None)


def for_model(model: int, things: Sequence, records: Sequence[Record]) -> list:
    """Keep what a model may learn from. Each thing belongs to one of the records."""
    pairs = zip(things, records, strict=False)
    return [one for one, record in pairs if may_learn(model, fold_of(record))]


class Build:
    def __init__(self, lessons: Lessons) -> None:
        self.lessons, self.encoders = lessons, Encoders(lessons)
        self.whole = [*lessons.real, *lessons.damaged, *lessons.some_pages]
        self.records = [*self.whole, *lessons.short]
        self.trials: dict[int, list[Trial]] = {}
        """By fold, the choices of the model that holds it out."""

    @cached_property
    def examples(self) -> list[Example]:
        """The trees learn with such candidates as an encoder adds."""
        suggesting = [Encoder.load(early_encoder())]
        return [*examples_of(self.whole, suggesting), *examples_of(self.lessons.short)]

    @cached_property
    def rows(self) -> list[tuple[dict[str, list[LabelledRow]], int | None]]:
        records = [*self.lessons.real, *self.lessons.for_items]
        return [(samples_of(record, guess=True), fold_of(record)) for record in records]

    def forests(self, model: int) -> dict[str, Forest]:
        examples = for_model(model, self.examples, self.records)
        tables = fit_samples((own for own, k in self.rows if may_learn(model, k)), None, 0)
        return fit_rankers([*examples, *torn_copies(examples)], 0) | tables

    def try_out(self, model: int, forests: dict[str, Forest], folder: Path) -> None:
        scorers = Trees(forests), Encoder.load(folder)
        held = [one for one in self.records if fold_of(one) == model]
        self.trials[model] = trials_of(each_example(held, scorers), scorers, {})

    def learned(self, model: int, forests: dict[str, Forest]) -> Learned:
        trials = [one for k, own in self.trials.items() if may_learn(model, k) for one in own]
        weights, real = fit_weights(trials, ["trees", "encoder"]), self.lessons.real
        memory = remember(for_model(model, self.examples, real))
        real = for_model(model, real, real)
        return Learned(
            forests,
            memory=Memory(map(public, memory.creditors), memory.third_parties),
            weights=weights,
            calibration=fit_calibration(trials, weights),
            trained_on=hashes_of(real),
            settings={"seed": 0, "from_scratch": True, "documents": len(real)},
        )

    def make(self, folders: dict[int, Path]) -> None:
        encoders = self.encoders.later(folders)
        say(f"trees, from {len(self.examples)} documents, and {len(self.rows)} for the items")
        with ThreadPoolExecutor(usable_cores()) as pool:
            forests = dict(zip(folders, pool.map(self.forests, folders), strict=True))
        for model in folders:
            self.try_out(model, forests[model], encoders[model])
        for model, folder in folders.items():
            save(learned := self.learned(model, forests[model]), encoders[model], folder)
            say(f"{folder}: {orjson.dumps(learned.weights).decode()}")


def save(learned: Learned, encoder: Path, folder: Path) -> None:
    with writing(folder) as draft:
        for name in (NETWORK, PIECES):
            shutil.copy(encoder / name, draft)
        learned.save(draft)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--without", choices=SETS, action="append", default=[])
    parser.add_argument("--output", type=Path, default=EMBEDDED)
    options = parser.parse_args()
    gc.disable()  # Millions of small objects stay alive to the end.
    build = Build(Lessons([name for name in (*SETS, *BLIND_SETS) if name not in options.without]))
    build.make({model: MODELS / f"fold{model}" for model in range(WHOLE)})
    build.make({WHOLE: options.output})


if __name__ == "__main__":
    main()
