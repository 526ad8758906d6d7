"""Why a field has its value: the candidates, what each scorer gave them, and the evidence."""

from receiptx.bill.bill import Bill, Option, Ranking
from receiptx.bill.candidates import Amount, Candidate, Day, Kind, KnownName, spelled
from receiptx.bill.confidence import Calibration, effects, evidence_for
from receiptx.bill.listed import ListedName
from receiptx.document.analysis import Document
from receiptx.record import Contender, Evidence, Explanation

_MOST_CONTENDERS = 8
_TELLING = 0.005


def explanation(
    field: str, bill: Bill, document: Document, calibration: Calibration
) -> Explanation:
    """Explain a field of the bill that was read from the pages. One with no values has none."""
    ranking = bill.rankings.get(field, ()) if document.lines else ()
    return Explanation(
        field=field,
        candidates=[_contender(one, document) for one in ranking[:_MOST_CONTENDERS]],
        evidence=_evidence(field, ranking, document, calibration) if ranking else [],
    )


def _contender(option: Option, document: Document) -> Contender:
    candidate = option.candidate
    found = Contender(
        value=spelled(option.value),
        probability=round(option.probability, 4),
        scores={name: round(share, 4) for name, share in option.by_scorer.items()},
    )
    if spans := candidate.printed:
        first = document.page_lines[spans[0].line.page][0]
        found["page"], found["line"] = first.page, spans[0].line.index - first.index
        found["text"] = " ".join(span.line.text for span in spans)
    if note := _note(candidate):
        found["note"] = note
    return found


def _note(candidate: Candidate) -> str:
    """Say where a value comes from, if not simply from its print."""
    if isinstance(candidate, ListedName):
        return f"on the list of creditors, by {' and '.join(candidate.clues)}"
    if isinstance(candidate, KnownName):
        return "a known name"
    if isinstance(candidate, Kind):
        return "named by the title" if candidate.title == candidate.value else ""
    if isinstance(candidate, Amount) and not candidate.spans:
        return f"worked out: {', '.join(sorted(candidate.sums)) or 'from the tax'}"
    return "in a QR code" if isinstance(candidate, Day) and candidate.in_code else ""


def _evidence(
    field: str, ranking: Ranking, document: Document, calibration: Calibration
) -> list[Evidence]:
    """Return what moves the confidence, the strongest first."""
    values = evidence_for(ranking, document)
    weighed = (
        Evidence(name=name, value=round(float(values.get(name, 1)), 3), effect=round(effect, 3))
        for name, effect in effects(ranking, document, calibration[field]).items()
        if abs(effect) > _TELLING
    )
    return sorted(weighed, key=lambda one: -abs(one["effect"]))
