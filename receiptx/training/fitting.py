"""Fit trees, memory and calibration to records with truth."""

from collections.abc import Collection, Iterable, Sequence
from random import Random

from receiptx.bill.confidence import UNCALIBRATED
from receiptx.bill.proposals import CHOICES
from receiptx.bill.scores import Scorer, Weights, score
from receiptx.record import Record, bill_key
from receiptx.scorers.learned import Learned
from receiptx.scorers.model import Model
from receiptx.scorers.trees.scorer import Trees
from receiptx.training.calibration import Trial, fit_calibration
from receiptx.training.examples import Example, each_example, torn_copies
from receiptx.training.loop.watcher import Watcher
from receiptx.training.rankers import fit_rankers
from receiptx.training.remembering import remember
from receiptx.training.tables import fit_tables

_FOLDS = 4
_CREDITORS_TO_CALIBRATE = 12


def trials_of(
    examples: Iterable[Example], scorers: Sequence[Scorer], weights: Weights
) -> list[Trial]:
    """Score each example as it comes, since an encoder keeps only its last reading."""
    return [Trial(one, score(one.proposals, scorers, weights)) for one in examples]


class TrainingSet:
    """Records with their candidates judged, and scored by the base if there is one."""

    def __init__(self, records: Sequence[Record], base: Model | None, watcher: Watcher) -> None:
        self.records = sorted(records, key=lambda one: (bill_key(one) or "", one["source"]))
        self.base = base
        readers, weights = (base.readers, base.weights) if base else ((), {})
        examples = each_example(self.records, readers)
        tracked = watcher.track(examples, "finding candidates", len(records))
        self._trials = trials_of(tracked, readers, weights)
        self.examples = [one.example for one in self._trials]
        """That of each record."""
        self._trials += trials_of(torn_copies(self.examples), readers, weights)

    def divided(self, creditors: Collection[str]) -> tuple[list[Record], list[Record]]:
        """Return the records of all other creditors, and those of these."""
        sides: tuple[list[Record], list[Record]] = [], []
        for record, example in zip(self.records, self.examples, strict=True):
            sides[example.creditor in creditors].append(record)
        return sides

    def fit(self, seed: int, without: Collection[str] = ()) -> Learned:
        """Fit a model from nothing, or what to add to the base, leaving some creditors out."""
        base, (records, _) = self.base, self.divided(without)
        trials = [one for one in self._trials if one.example.creditor not in without]
        examples = [one.example for one in trials]
        forests = fit_rankers(examples, seed, [one.scores for one in trials] if base else None)
        return Learned(
            forests | fit_tables(records, base.tables if base else None, seed),
            on_embedded=base is not None,
            memory=remember([example for example in examples if not example.generated]),
            calibration={} if base else _calibration(examples, seed),
            trained_on=hashes_of(records),
            settings={"seed": seed, "from_scratch": base is None, "documents": len(records)},
        )


def fit_model(
    records: Sequence[Record], base: Model | None, seed: int, watcher: Watcher | None = None
) -> Learned:
    """Fit trees to all of the records, whose order does not matter."""
    return TrainingSet(records, base, watcher or Watcher()).fit(seed)


def hashes_of(records: Sequence[Record]) -> frozenset[str]:
    return frozenset(filter(None, (bill_key(one) for one in records if not one.get("generated"))))


def _calibration(examples: Sequence[Example], seed: int) -> dict[str, dict[str, float]]:
    """Calibrate each field on the choices of trees that have not seen the creditor."""
    creditors = sorted({example.creditor for example in examples if not example.generated})
    Random(seed).shuffle(creditors)
    if len(creditors) < _CREDITORS_TO_CALIBRATE:
        return dict.fromkeys(CHOICES, UNCALIBRATED)
    trials = []
    for held in (set(creditors[fold::_FOLDS]) for fold in range(_FOLDS)):
        trees = Trees(fit_rankers([one for one in examples if one.creditor not in held], seed))
        tried = (one for one in examples if one.creditor in held and not one.generated)
        trials += trials_of(tried, [trees], {})
    return fit_calibration(trials, {})
