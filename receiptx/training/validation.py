"""Hold creditors out of training, and compare models on their documents."""

from collections import Counter
from collections.abc import Mapping, Sequence
from random import Random

from receiptx.document.analysis import Document
from receiptx.matching.api import with_word_labels
from receiptx.predictor import Predictor
from receiptx.record import Record
from receiptx.record.layout import arrange
from receiptx.scorers.model import Model
from receiptx.scoring.api import score
from receiptx.scoring.report import Report

_SHARE, _MOST = 0.2, 500
_FEWEST_TO_DIVIDE = 10
EMBEDDED = "the embedded model"


def held_out(creditors: Sequence[str], seed: int) -> set[str]:
    """Choose creditors with a fifth of the documents, given the creditor of each document.

    Small creditors come first: many of them say more about a model than a large one.
    """
    counts, size = Counter(creditors), min(_SHARE * len(creditors), _MOST)
    drawn = Random(seed).sample(sorted(counts), len(counts))
    held, documents = set(), 0
    for creditor in sorted(drawn, key=lambda one: max(counts[one], size / 5))[:-1]:
        if documents + counts[creditor] / 2 < size and len(creditors) >= _FEWEST_TO_DIVIDE:
            held.add(creditor)
            documents += counts[creditor]
    return held


class Validation:
    """Documents with truth, analysed once. Models read their pages, and never their XML."""

    def __init__(self, records: Sequence[Record]) -> None:
        self.records = [(with_word_labels(one) or one).copy() for one in records]
        for record in self.records:
            record.pop("einvoice", None)
        self._documents = [
            Document(list(map(arrange, one["pages"])), one.get("codes", ())) for one in self.records
        ]

    def predicted(self, model: Model) -> list[Record]:
        predict, each = Predictor(model), zip(self.records, self._documents, strict=True)
        return [predict(record, document=document) for record, document in each]

    def report(self, model: Model) -> Report:
        return score(self.predicted(model))


def comparison(reports: Mapping[str, Report], written: str) -> list[str]:
    """Word each model's figures, and warn if the one that is written is not the best."""
    own, lines = reports[written], []
    for name, report in reports.items():
        accepted = report.right_accepted
        lines.append(
            f"  {name}: dip {report.dip or 0:.3f}; "
            f"{accepted.whole} accepted, {accepted.whole - accepted.part} of them wrong"
        )
    if seen := reports[EMBEDDED].trained_on:
        lines.append(f"{EMBEDDED} has learned from {seen} of these, so all figures are too high")
    lines += [
        f"warning: {written} is worse than {name} on these documents: "
        f"{own.right.part} are right, and not {report.right.part}"
        for name, report in reports.items()
        if report.right.part > own.right.part
    ]
    return lines
