"""Turn a small model into the companion of a network, with confidences that fit the network."""

from collections.abc import Sequence
from dataclasses import replace

from receiptx.fields.confidence import calibrate, evidence_for
from receiptx.fields.decode import decode
from receiptx.fields.document import Document
from receiptx.fields.lessons import lesson_of
from receiptx.fields.memory import Memory
from receiptx.fields.word_scores import WordScorer
from receiptx.layoutlm.network import Network
from receiptx.models.model import Model
from receiptx.record import FIELDS, Record


def serving(small: Model, network: Network, held_out: Sequence[Record]) -> Model:
    """Calibrate on documents that the network has not trained on, from the small model's weights.

    The memory of creditors is dropped, since it would overrule the network.
    """
    trials = []
    for record in held_out:
        document = Document(record["pages"], record.get("codes", ()))
        lesson = lesson_of(document, record["truth"], "", generated=False)
        scorer = WordScorer(network.probabilities(document.pages))
        trials.append((lesson, decode(lesson.proposals, scorer)))
    weights = dict(small.calibration)
    for field in FIELDS:
        if judged := [(one, rankings[field]) for one, rankings in trials if field in one.truth]:
            weights[field] = calibrate(
                [evidence_for(ranking, lesson.proposals.document) for lesson, ranking in judged],
                [lesson.is_right(field, ranking[0].value) for lesson, ranking in judged],
                [1.0] * len(judged),
                weights[field],
            )
    return replace(small, arch="layoutlm", calibration=weights, memory=Memory())
