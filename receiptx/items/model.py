"""The two classifiers of the item table, and how they are trained."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from receiptx.items.features import Describer, Features, by_rule, ceiling, without_runs
from receiptx.items.labels import TrueTable, label_lines, match_items, true_cents
from receiptx.items.readings import find_readings
from receiptx.items.rows import Row
from receiptx.items.validation import validate
from receiptx.layout import read_lines
from receiptx.models.boosting import Boosting, fit_classifier
from receiptx.models.forest import Forest
from receiptx.record import LINE_CLASSES, Record, Truth

LINES, AMOUNTS = "item_lines", "item_amounts"
_YES_NO = ("no", "yes")
_SETTINGS = {
    LINES: Boosting(rounds=80, depth=6, learning_rate=0.25, feature_share=0.2, l2=3),
    AMOUNTS: Boosting(rounds=100, depth=5, learning_rate=0.15, feature_share=0.25, l2=3),
}
_ON_A_BASE = Boosting(rounds=10, depth=3, learning_rate=0.12, min_rows=10, l2=16)
_FEWEST = 200
"""With fewer examples than this, and no base, the rules do better than trees."""
_RULE_WEIGHT = 0.2
"""The rules keep a say, for layouts unlike any in training."""
_GENERATED_WEIGHT = 0.3
MOST_GENERATED = 700
"""More generated documents than this take time, and make real lines no better."""


@dataclass(frozen=True)
class ItemModel:
    forests: dict[str, Forest] = field(default_factory=dict)
    """By name. Rules stand in for a missing one."""

    def amount_logits(self, describer: Describer) -> dict[int, list[float]]:
        """Return, by line, the logit that each of its figures is an item's amount."""
        priced = [i for i, row in enumerate(describer.rows) if row.figures]
        features = [own for i in priced for own in describer.figures(i)]
        logits = [by_rule(own) for own in features]
        if forest := self.forests.get(AMOUNTS):
            scores = forest.scores(features).tolist()
            logits = [
                yes - no + _RULE_WEIGHT * r for (no, yes), r in zip(scores, logits, strict=True)
            ]
        each = map(min, logits, map(ceiling, features))
        return {i: [next(each) for _ in describer.rows[i].figures] for i in priced}


class Example(NamedTuple):
    features: Features
    label: str
    weight: float


def examples_of(record: Record, guess: bool) -> dict[str, list[Example]]:
    """Return what a record teaches each classifier.

    With `guess`, a truth without items teaches too, if the rules find items that make its total.
    """
    truth, pages = record.get("truth") or {}, record.get("pages") or []
    known = isinstance(truth.get("items"), list)
    rows = [Row(line) for line in read_lines(pages)] if known or guess else []
    if not rows:
        return {}
    describer = Describer(rows)
    table = match_items(rows, truth["items"]) if known else _guessed(describer, truth)
    if table is None:
        return {}
    weight = _GENERATED_WEIGHT if record.get("generated") else 1.0
    given = [line.get("label") for page in pages for line in page.get("lines", [])]
    labels = label_lines(rows, truth, table)
    if len(given) == len(rows):
        labels = [
            own if own in LINE_CLASSES else found for own, found in zip(given, labels, strict=True)
        ]
    lines = [
        Example(own, label, weight) for own, label in zip(describer.lines, labels, strict=True)
    ]
    amounts = [
        Example(own, _YES_NO[figure is table.amounts.get(i)], weight)
        for i, row in enumerate(rows)
        if row.figures
        and (table.complete or i in table.amounts or labels[i] not in ("other", "item"))
        for figure, own in zip(row.figures, describer.figures(i), strict=True)
    ]
    # A third of the documents also teach what an item looks like where no sum betrays it.
    if len(rows) % 3 == 0:
        amounts += [Example(without_runs(own), label, weight) for own, label, _ in amounts]
    return {LINES: lines if known else [], AMOUNTS: amounts}


def _guessed(describer: Describer, truth: Truth) -> TrueTable | None:
    gross, net = (next(iter(true_cents(truth, f)), None) for f in ("grossamount", "netamount"))
    readings = find_readings(describer.rows, ItemModel().amount_logits(describer))
    outcome = validate(describer.rows, readings, gross, net)
    closing = any(describer.rows[item.line].closing for item in outcome.items)
    if not outcome.adds_up or outcome.cost > 3 or closing:
        return None
    amounts = {item.line: item.figure for item in outcome.items if item.figure}
    return TrueTable(amounts, set(amounts))


def fit_items(
    documents: Iterable[dict[str, list[Example]]], base: ItemModel | None, seed: int
) -> ItemModel:
    examples: dict[str, list[Example]] = {LINES: [], AMOUNTS: []}
    for document in documents:
        for name, own in document.items():
            examples[name] += own
    forests = dict(base.forests) if base else {}
    for name, classes in ((LINES, LINE_CLASSES), (AMOUNTS, _YES_NO)):
        if len(examples[name]) >= (1 if name in forests else _FEWEST):
            forests[name] = _fit(examples[name], classes, name, forests.get(name), seed)
    return ItemModel(forests)


def _fit(
    examples: list[Example], classes: Sequence[str], name: str, base: Forest | None, seed: int
) -> Forest:
    features, labels, weights = zip(*examples, strict=True)
    settings = replace(_ON_A_BASE if base else _SETTINGS[name], seed=seed)
    return fit_classifier(features, labels, classes, settings, base, weights)
