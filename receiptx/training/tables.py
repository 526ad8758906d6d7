"""Fit the two classifiers of the item table."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import count
from typing import NamedTuple

from receiptx.bill.items.validation import validate
from receiptx.document.analysis import Document
from receiptx.record import LINE_CLASSES, Record, Truth
from receiptx.scorers.trees.features.items import RowFeatures, without_runs
from receiptx.scorers.trees.forest import Features, Forest
from receiptx.scorers.trees.tables import AMOUNTS, LINES, TableTrees
from receiptx.training.boosting import Boosting, fit_classifier
from receiptx.training.line_labels import TrueTable, label_lines, match_items, true_cents

_YES_NO = ("no", "yes")
_SETTINGS = {
    LINES: Boosting(rounds=80, depth=6, learning_rate=0.25, feature_share=0.2, l2=3),
    AMOUNTS: Boosting(rounds=100, depth=5, learning_rate=0.15, feature_share=0.25, l2=3),
}
_ON_A_BASE = Boosting(rounds=10, depth=3, learning_rate=0.12, min_rows=10, l2=16)
_FEWEST = 200
"""With fewer examples than this, and no base, the rules do better than trees."""
_GENERATED_WEIGHT = 0.3
MOST_GENERATED = 700
"""More generated documents than this take time, and make real lines no better."""


class LabelledRow(NamedTuple):
    features: Features
    label: str
    weight: float


def samples_of(record: Record, guess: bool) -> dict[str, list[LabelledRow]]:
    """Return what a record teaches each classifier.

    With `guess`, a truth without items teaches too, if the rules find items that make its total.
    """
    truth, pages = record.get("truth") or {}, record.get("pages") or []
    known = isinstance(truth.get("items"), list)
    document = Document(pages if known or guess else [])
    if not (rows := document.rows):
        return {}
    describer = RowFeatures(document)
    table = match_items(rows, truth["items"]) if known else _guessed(document, truth)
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
        LabelledRow(own, label, weight) for own, label in zip(describer.lines, labels, strict=True)
    ]
    amounts = [
        LabelledRow(own, _YES_NO[figure is table.amounts.get(i)], weight)
        for i, row in enumerate(rows)
        if row.figures
        and (table.complete or i in table.amounts or labels[i] not in ("other", "item"))
        for figure, own in zip(row.figures, describer.figures(i), strict=True)
    ]
    # A third of the documents also teach what an item looks like where no sum betrays it.
    if len(rows) % 3 == 0:
        amounts += [LabelledRow(without_runs(own), label, weight) for own, label, _ in amounts]
    return {LINES: lines if known else [], AMOUNTS: amounts}


def _guessed(document: Document, truth: Truth) -> TrueTable | None:
    gross, net = (next(iter(true_cents(truth, f)), None) for f in ("grossamount", "netamount"))
    readings = TableTrees().read(document).readings
    outcome = validate(document.rows, readings, gross, net)
    closing = any(document.rows[item.line].closing for item in outcome.items)
    if not outcome.adds_up or outcome.cost > 3 or closing:
        return None
    amounts = {item.line: item.figure for item in outcome.items if item.figure}
    return TrueTable(amounts, set(amounts))


def fit_samples(
    documents: Iterable[dict[str, list[LabelledRow]]], base: TableTrees | None, seed: int
) -> dict[str, Forest]:
    samples: dict[str, list[LabelledRow]] = {LINES: [], AMOUNTS: []}
    for document in documents:
        for name, own in document.items():
            samples[name] += own
    forests = {}
    for name, classes in ((LINES, LINE_CLASSES), (AMOUNTS, _YES_NO)):
        if len(samples[name]) >= (1 if base else _FEWEST):
            features, labels, weights = zip(*samples[name], strict=True)
            settings = replace(_ON_A_BASE if base else _SETTINGS[name], seed=seed)
            start = base.scores(name, features) if base else None
            forests[name] = fit_classifier(features, labels, classes, settings, start, weights)
    return forests


def teaching_items(records: Iterable[Record]) -> Iterable[Record]:
    """Keep the real records and enough generated ones, first those whose truth has items."""
    generated = count(1)
    ranked = sorted(records, key=lambda record: "items" not in record["truth"])
    return (one for one in ranked if not one.get("generated") or next(generated) <= MOST_GENERATED)


def fit_tables(
    records: Iterable[Record], base: TableTrees | None = None, seed: int = 0
) -> dict[str, Forest]:
    """Train on the records whose truth has items, alone or to add to a base."""
    documents = (samples_of(record, guess=base is None) for record in teaching_items(records))
    return fit_samples(documents, base, seed)
