"""Build the embedded model, as `make model` does, and beside it one for each fold of creditors.

    python -m builds.model [--without travel] [--output DIR]

The folds' choices on the creditors that they have not seen set the scorers' weights and the
calibration. `benchmarks.accuracy` measures the folds' models. Finished encoders are kept in
.cache/encoders/, so that a stopped run goes on: delete that to train them anew.
"""

import argparse
import gc
import os
import shutil
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from dataclasses import replace
from pathlib import Path
from random import Random

import orjson
import torch

from builds.corpus import CACHE, FOLDS, MODELS, SETS, fold_of, records_of, say
from builds.damage import damaged_records
from fixtures.generator import generate_records
from fixtures.retitled import retitled_records
from fixtures.scraps import scrap_records
from fixtures.typed import typed_records
from fixtures.typed.variants import brands
from receiptx.bill.scores import score
from receiptx.document.analysis import Document
from receiptx.document.legal_forms import legal_forms
from receiptx.record import Record
from receiptx.scorers.encoder.scorer import Encoder, tokenizer_of, view_for
from receiptx.scorers.folder import EMBEDDED, writing
from receiptx.scorers.learned import Learned
from receiptx.scorers.memory import Memory, Remembered
from receiptx.scorers.trees.scorer import Trees
from receiptx.training.calibration import Trial, fit_calibration, fit_weights
from receiptx.training.encoder.exporting import export
from receiptx.training.encoder.fitting import Sample, fit, sample_of
from receiptx.training.encoder.network import pretrained
from receiptx.training.examples import Example, examples_of, torn_copies
from receiptx.training.fitting import hashes_of
from receiptx.training.rankers import fit_rankers
from receiptx.training.remembering import remember
from receiptx.training.tables import fit_samples, samples_of, teaching_items
from receiptx.values.compare import fold

GENERATED = 700
ENCODERS = CACHE / "encoders"
SOLE_TRADERS = ("ek", "ekfm", "ekfr", "eu", "gbr", "ohg")
WHOLE = FOLDS
"""The number of the model that holds nothing out."""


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


class Build:
    def __init__(self, sets: Sequence[str]) -> None:
        self.real = [record for name in sets for record in records_of(name)]
        invented = [*typed_records(), *generate_records(GENERATED, 0)]
        invented += [*retitled_records(invented), *scrap_records(invented)]
        self.records = [*self.real, *damaged_records(), *invented]
        self.examples = examples_of(self.records)
        self.folds = [fold_of(record) for record in self.records]
        """For each record, the fold that holds it out, or None."""
        self.tag = "-".join(sets)

    def side(self, things: Sequence, model: int) -> list:
        """Keep what a model may train on."""
        return [one for one, held in zip(things, self.folds, strict=False) if held != model]

    def trees(self, model: int) -> Trees:
        examples = self.side(self.examples, model)
        trees = Trees(fit_rankers([*examples, *torn_copies(examples[: len(self.real)])], 0))
        say(f"trees of model {model}")
        return trees

    def encoders(self, trees: Sequence[Trees]) -> list[Path]:
        """Train on the invented documents once, and go on from there for each model."""
        folders = [ENCODERS / self.tag / str(model) for model in range(FOLDS + 1)]
        if all(folder.exists() for folder in folders):
            return folders
        pages = (page for record in typed_records(noise=False) for page in record["pages"])
        texts = {word["text"] for page in pages for word in page["words"]}
        network, vocabulary = pretrained(sorted(texts.union(brands())))
        tokenize = tokenizer_of(vocabulary)

        def sample(example: Example, held: int | None = None) -> Sample:
            scores = score(example.proposals, [trees[held or 0]], {})
            return sample_of(example, view_for(example.proposals, scores, tokenize))

        def variant(number: int) -> list[Sample]:
            records = [one for one in typed_records(variant=number) if fold_of(one) is None]
            return list(map(sample, examples_of(records)))

        samples = list(zip(map(sample, self.examples, self.folds), self.folds, strict=True))
        common = [one for one, held in samples if held is None]
        first_stage = ENCODERS / "invented.pt"
        if not first_stage.exists():
            one, two = variant(1), variant(2)
            fit(network, [common, one, two, one, two, common], 0, report=say)
            ENCODERS.mkdir(parents=True, exist_ok=True)
            torch.save(network.state_dict(), first_stage)
        network.load_state_dict(torch.load(first_stage))

        def tune(model: int) -> None:
            own, tuned = (
                [one for one, held in samples if held not in (None, model)],
                deepcopy(network),
            )
            fit(tuned, _epochs(own, common, Random(model)), model, 0.6, say)
            with writing(folders[model]) as draft:
                export(tuned, vocabulary, draft)

        for model in reversed(range(FOLDS + 1)):
            if not folders[model].exists():
                tune(model)
        return folders

    def trials(self, trees: Sequence[Trees], encoders: Sequence[Path]) -> list[list[Trial]]:
        found = []
        for model in range(FOLDS):
            scorers = trees[model], Encoder.load(encoders[model])
            held = (one for one, k in zip(self.examples, self.folds, strict=True) if k == model)
            found.append([Trial(one, score(one.proposals, scorers, {})) for one in held])
        return found

    def tables(self) -> Callable[[int], dict]:
        teaching = list(teaching_items(r for r in self.records if "damaged" not in r["truth"]))
        samples = [(samples_of(record, guess=True), fold_of(record)) for record in teaching]
        return lambda model: fit_samples((one for one, k in samples if k != model), None, 0)

    def learned(self, model: int, forests: dict, trials: Sequence[Trial]) -> Learned:
        weights = fit_weights(trials, ["trees", "encoder"])
        memory = remember(self.side(self.examples[: len(self.real)], model))
        real: list[Record] = self.side(self.real, model)
        return Learned(
            forests,
            memory=Memory(map(public, memory.creditors), memory.third_parties),
            weights=weights,
            calibration=fit_calibration(trials, weights),
            trained_on=hashes_of(real),
            settings={"seed": 0, "from_scratch": True, "documents": len(real)},
        )


def _epochs(own: list[Sample], common: list[Sample], random: Random) -> list[list[Sample]]:
    """Draw each epoch by weight, so that a creditor with many documents is not read for ever."""
    return [
        [one for one in own if random.random() < 2 * one.weight] + random.sample(common, 300)
        for _ in range(3)
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--without", choices=SETS, action="append", default=[])
    parser.add_argument("--output", type=Path, default=EMBEDDED)
    options = parser.parse_args()
    gc.disable()  # Millions of small objects stay alive to the end.
    build = Build([name for name in SETS if name not in options.without])
    say(f"{len(build.real)} real documents, {len(build.records)} in all")
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        trees = list(pool.map(build.trees, range(FOLDS + 1)))
    encoders = build.encoders(trees)
    trials, tables = build.trials(trees, encoders), build.tables()
    for model in range(FOLDS + 1):
        others = [trial for k in range(FOLDS) if k != model for trial in trials[k]]
        learned = build.learned(model, {**trees[model].forests, **tables(model)}, others)
        with writing(options.output if model == WHOLE else MODELS / f"fold{model}") as draft:
            shutil.copytree(encoders[model], draft, dirs_exist_ok=True, copy_function=shutil.copy)
            learned.save(draft)
        say(f"model {model}: {orjson.dumps(learned.weights).decode()}")


if __name__ == "__main__":
    main()
