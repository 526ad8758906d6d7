"""Fit trees, memory and calibration to records with truth."""

from collections.abc import Callable, Sequence
from random import Random

from receiptx.bill.confidence import UNCALIBRATED
from receiptx.bill.proposals import CHOICES
from receiptx.bill.scores import score
from receiptx.record import Record, bill_key
from receiptx.scorers.learned import Learned
from receiptx.scorers.model import Model
from receiptx.scorers.trees.scorer import Trees
from receiptx.training.calibration import Trial, fit_calibration
from receiptx.training.examples import Example, examples_of, torn_copies
from receiptx.training.rankers import fit_rankers
from receiptx.training.remembering import remember
from receiptx.training.tables import fit_tables

_FOLDS = 4
_CREDITORS_TO_CALIBRATE = 12


def fit_model(
    records: Sequence[Record],
    base: Model | None,
    seed: int,
    report: Callable[[str], None] = lambda message: None,
) -> Learned:
    """Fit a model from nothing, or what to add to a base. The records' order does not matter."""
    records = sorted(records, key=lambda record: (bill_key(record) or "", record["source"]))
    report("finding candidates")
    examples = examples_of(records, base.readers if base else ())
    memory = remember([example for example in examples if not example.generated])
    examples += torn_copies(examples)
    report("fitting the fields")
    start = [score(one.proposals, base.readers, base.weights) for one in examples] if base else None
    forests = fit_rankers(examples, seed, start)
    report("fitting the line classes")
    forests |= fit_tables(records, base.tables if base else None, seed)
    if not base:
        report("calibrating on creditors held out")
    return Learned(
        forests,
        on_embedded=base is not None,
        memory=memory,
        calibration={} if base else _calibration(examples, seed),
        trained_on=hashes_of(records),
        settings={"seed": seed, "from_scratch": base is None, "documents": len(records)},
    )


def hashes_of(records: Sequence[Record]) -> frozenset[str]:
    return frozenset(filter(None, (bill_key(one) for one in records if not one.get("generated"))))


def folds_of(examples: Sequence[Example], count: int, seed: int) -> list[set[str]]:
    """Deal the creditors of the real examples into folds."""
    creditors = sorted({example.creditor for example in examples if not example.generated})
    Random(seed).shuffle(creditors)
    return [set(creditors[fold::count]) for fold in range(count)]


def _calibration(examples: Sequence[Example], seed: int) -> dict[str, dict[str, float]]:
    """Calibrate each field on the choices of trees that have not seen the creditor."""
    folds = folds_of(examples, _FOLDS, seed)
    if sum(map(len, folds)) < _CREDITORS_TO_CALIBRATE:
        return dict.fromkeys(CHOICES, UNCALIBRATED)
    trials = []
    for held in folds:
        trees = Trees(fit_rankers([one for one in examples if one.creditor not in held], seed))
        tried = (one for one in examples if one.creditor in held and not one.generated)
        trials += [Trial(one, score(one.proposals, [trees], {})) for one in tried]
    return fit_calibration(trials, {})
