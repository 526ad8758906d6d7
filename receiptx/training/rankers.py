"""Fit the trees that rank each field's candidates."""

from collections.abc import Sequence
from dataclasses import replace

from receiptx.bill.proposals import CHOICES
from receiptx.bill.scores import Scores
from receiptx.scorers.trees.forest import Forest
from receiptx.scorers.trees.rules import rules_of_thumb
from receiptx.training.boosting import Boosting, Choice, fit_ranker
from receiptx.training.examples import Example

_FROM_NOTHING = Boosting(
    rounds=300, depth=6, learning_rate=0.12, min_rows=5, feature_share=0.25, l2=2.0,
    random_splits=True,
)  # fmt: skip
_OF_KINDS = replace(_FROM_NOTHING, rounds=150, depth=5, learning_rate=0.08, l2=6.0)
"""Few real documents are anything but a receipt, so the rules of thumb keep more of a say."""
_FAR_FROM = 50
"""The weight of documents from which trees on a base take their largest steps."""


def _on_a_base(documents: float) -> Boosting:
    """Take few and small steps with few documents, so that they cannot undo what the base knows."""
    share = min(documents / _FAR_FROM, 1)
    return replace(
        _FROM_NOTHING, rounds=30 + round(90 * share), depth=3 + round(2 * share),
        learning_rate=0.05 + 0.1 * share, l2=10 - 6 * share,
    )  # fmt: skip


def _choice(field: str, example: Example, base: Scores | None) -> Choice:
    kept, rows = example.taught(field), example.features[field]
    start = base.total(field, example.candidates[field])[kept] if base else None
    wanted = example.wanted[field]
    return Choice([rows[i] for i in kept], [wanted[i] for i in kept], example.weight, start)


def fit_field(
    field: str, examples: Sequence[Example], seed: int, base: Sequence[Scores] | None = None
) -> Forest:
    """Fit trees from the rules of thumb, or to add to a base's scores of the examples."""
    choices = [
        _choice(field, example, base[place] if base else None)
        for place, example in enumerate(examples)
        if field in example.wanted
    ]
    if base:
        documents = sum(choice.weight for choice in choices)
        return fit_ranker(choices, replace(_on_a_base(documents), seed=seed))
    settings = _OF_KINDS if field == "kind" else _FROM_NOTHING
    return fit_ranker(choices, replace(settings, seed=seed), rules_of_thumb()[field])


def fit_rankers(
    examples: Sequence[Example], seed: int, base: Sequence[Scores] | None = None
) -> dict[str, Forest]:
    return {field: fit_field(field, examples, seed, base) for field in CHOICES}
