"""Fit the small model to records with truth."""

from collections import Counter
from collections.abc import Callable, Sequence
from random import Random

from receiptx.creditors import creditor_groups
from receiptx.fields.confidence import UNCALIBRATED, Weights, calibrate, evidence_for
from receiptx.fields.decode import decode
from receiptx.fields.document import Document
from receiptx.fields.lessons import Lesson, fit_rankers, lesson_of
from receiptx.fields.memory import Memory
from receiptx.items.api import train_items
from receiptx.items.kinds import NOT_BILLS
from receiptx.models.model import Model
from receiptx.record import FIELDS, Record

_FOLDS = 4
_CREDITORS_TO_CALIBRATE = 12
_CROP_EVERY = 6


def fit_model(
    records: Sequence[Record],
    base: Model | None,
    seed: int,
    report: Callable[[str], None] = lambda message: None,
) -> Model:
    """Fit all parts, from nothing or on top of a base. The records' order makes no difference."""
    records = sorted(records, key=lambda record: (record.get("sha256", ""), record["source"]))
    report("finding candidates")
    grouped = list(zip(records, creditor_groups(records), strict=True))
    lessons = [_lesson(*one) for one in grouped if one[0]["truth"].get("kind") not in NOT_BILLS]
    seen = {creditor for one, creditor in grouped if base and one.get("sha256") in base.trained_on}
    real = [lesson for lesson in lessons if not lesson.generated]
    lessons += filter(None, (lesson.cropped() for lesson in real[::_CROP_EVERY]))
    start = base.rankers if base else None
    report("calibrating on creditors held out")
    calibration = _calibration(lessons, seen, base, seed)
    report("fitting the fields")
    rankers = fit_rankers(lessons, start, seed)
    report("fitting the line classes")
    items = train_items(records, base.items if base else None, seed)
    hashes = {one["sha256"] for one in records if "sha256" in one and not one.get("generated")}
    return Model(
        rankers,
        items,
        calibration,
        (base.memory if base else Memory()).learned(real),
        frozenset(hashes) | (base.trained_on if base else frozenset()),
        settings={"seed": seed, "from_scratch": base is None, "documents": len(records)},
    )


def _lesson(record: Record, creditor: str) -> Lesson:
    document = Document(record["pages"], record.get("codes", ()))
    return lesson_of(document, record["truth"], creditor, record.get("generated", False))


def _calibration(
    lessons: Sequence[Lesson], seen: set[str], base: Model | None, seed: int
) -> dict[str, Weights]:
    """Calibrate each field on the choices of rankers that have not seen the creditor."""
    weights = dict(base.calibration) if base else dict.fromkeys(FIELDS, UNCALIBRATED)
    documents = Counter(
        lesson.creditor for lesson in lessons if not (lesson.generated or lesson.creditor in seen)
    )
    if len(documents) < _CREDITORS_TO_CALIBRATE:
        return weights
    creditors = sorted(documents)
    Random(seed).shuffle(creditors)
    trials = []
    for fold in range(_FOLDS):
        held = set(creditors[fold::_FOLDS])
        rest = [lesson for lesson in lessons if lesson.creditor not in held]
        rankers = fit_rankers(rest, base.rankers if base else None, seed)
        tried = (one for one in lessons if one.creditor in held and not one.generated)
        trials += [(lesson, decode(lesson.proposals, rankers)) for lesson in tried]
    for field in FIELDS:
        judged = [(lesson, found[field]) for lesson, found in trials if field in lesson.truth]
        if judged:
            weights[field] = calibrate(
                [evidence_for(ranking, lesson.proposals.document) for lesson, ranking in judged],
                [lesson.is_right(field, ranking[0].value) for lesson, ranking in judged],
                [documents[lesson.creditor] ** -0.25 for lesson, _ in judged],
                weights[field],
            )
    return weights
