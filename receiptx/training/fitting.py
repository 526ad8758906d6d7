"""Fit trees, memory and calibration to records with truth."""

from collections.abc import Collection, Sequence
from random import Random

from receiptx.bill.confidence import UNCALIBRATED
from receiptx.bill.proposals import CHOICES
from receiptx.bill.scores import score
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


class TrainingSet:
    """Records with their candidates judged, and scored by the base if there is one."""

    def __init__(self, records: Sequence[Record], base: Model | None, watcher: Watcher) -> None:
        self.records = sorted(records, key=lambda one: (bill_key(one) or "", one["source"]))
        self.base = base
        examples = each_example(self.records, base.readers if base else ())
        tracked = watcher.track(examples, "finding candidates", len(records))
        # One by one, since an encoder keeps only its last reading.
        self._real = list(map(self._scored, tracked))
        self._torn = list(map(self._scored, torn_copies([one.example for one in self._real])))
        self.creditors = [one.example.creditor for one in self._real]
        """That of each record."""

    def _scored(self, example: Example) -> Trial:
        readers, weights = (self.base.readers, self.base.weights) if self.base else ((), {})
        return Trial(example, score(example.proposals, readers, weights))

    def divided(self, creditors: Collection[str]) -> tuple[list[Record], list[Record]]:
        """Return the records of all other creditors, and those of these."""
        sides: tuple[list[Record], list[Record]] = [], []
        for record, creditor in zip(self.records, self.creditors, strict=True):
            sides[creditor in creditors].append(record)
        return sides

    def fit(self, seed: int, without: Collection[str] = ()) -> Learned:
        """Fit a model from nothing, or what to add to the base, leaving some creditors out."""
        base, (records, _) = self.base, self.divided(without)
        trials = [one for one in (*self._real, *self._torn) if one.example.creditor not in without]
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
        trials += [Trial(one, score(one.proposals, [trees], {})) for one in tried]
    return fit_calibration(trials, {})
