"""Whether a bill can be booked unseen, and if not, why."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from receiptx.bill.bill import Bill, Ranking
from receiptx.bill.candidates import Candidate, spelled
from receiptx.bill.confidence import (
    ALL,
    AS_PRODUCT,
    Calibration,
    confidence,
    evidence_for_all,
    logistic,
)
from receiptx.document.analysis import Document
from receiptx.record import BILLS
from receiptx.record.reasons import Objection, Reason

_BY_KEY_WORD = 0.9
_RIVAL_FROM = 0.03


@dataclass(frozen=True)
class Verdict:
    confidences: Mapping[str, float]
    """By field, and for the kind."""
    confidence: float
    """The probability that the five values can be booked unseen."""
    reasons: list[Objection]
    """Why the bill needs review. With none, it is accepted."""


def verdict_on(
    bill: Bill,
    document: Document,
    objections: Sequence[Objection],
    calibration: Calibration,
    min_confidence: float,
) -> Verdict:
    sure = {
        name: confidence(one, document, calibration[name]) for name, one in bill.rankings.items()
    }
    confidences = {name: _uncalibrated(name, one) for name, one in bill.fields.items()} | sure
    if len(sure) == 1:  # It has no values.
        confidences = dict.fromkeys(confidences, 0.0)

    def together() -> float:
        evidence = evidence_for_all(sure.values(), document)
        return round(logistic(evidence, calibration.get(ALL, AS_PRODUCT)), 4)

    overall, reasons = 0.0 if objections else together() if sure else 1.0, list(objections)
    while bill.kind in BILLS and sure and together() < min_confidence:
        name = min(sure, key=sure.__getitem__)
        if not any(objection.field == name for objection in objections):
            reasons.append(_doubt(name, bill.rankings[name], sure[name]))
        del sure[name]
    return Verdict(confidences, overall, list(dict.fromkeys(reasons)))


def _uncalibrated(field: str, chosen: Candidate) -> float:
    if chosen.origin == "xml" or (chosen.value and field in ("vatid", "iban")):
        return 1.0
    return _BY_KEY_WORD * min((span.confidence for span in chosen.spans), default=1.0)


def _doubt(field: str, ranking: Ranking, sure: float) -> Objection:
    chosen = ranking[0]
    rival = ranking[1] if len(ranking) > 1 else None
    if field == "kind":
        signed = not rival or rival.value in BILLS
        return Reason.OPEN_SIGN("grossamount") if signed else Reason.MAYBE_NO_BILL()
    if rival and rival.probability > _RIVAL_FROM:
        reason = Reason.RIVAL_OF_NONE if chosen.value is None else Reason.RIVAL
        reason = Reason.MAYBE_NONE if rival.value is None else reason
    elif any(span.confidence < 0.95 for span in chosen.candidate.spans[:1]):
        reason = Reason.HARD_TO_READ
    else:
        reason = Reason.MAYBE_UNREADABLE if chosen.value is None else Reason.UNCONFIRMED
    other = spelled(rival.value) if rival else None
    return reason(field, value=spelled(chosen.value), rival=other, confidence=f"{sure:.2f}")
