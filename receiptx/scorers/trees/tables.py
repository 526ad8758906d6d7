"""Score an item table: each line's class, and each figure as an item's amount."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from receiptx.bill.items.table import ItemTable
from receiptx.bill.scores import softmax
from receiptx.document.analysis import Document
from receiptx.document.headings import is_heading
from receiptx.document.rows import TableRow
from receiptx.record import LINE_CLASSES
from receiptx.scorers.trees.features.items import RowFeatures, by_rule, penalty
from receiptx.scorers.trees.forest import Features, Forest

LINES, AMOUNTS = "item_lines", "item_amounts"
_RULE_WEIGHT = 0.2
"""The rules keep a say, for layouts unlike any in training."""


def _class_by_rule(row: TableRow) -> str:
    if row.last and row.roles & {"tax", "surcharge"}:
        return "surcharge"
    if row.last:
        return "summary" if row.closing else "item"
    if is_heading(row):
        return "tableheader"
    return "orderheader" if row.line.dates or "number" in row.roles else "other"


@dataclass(frozen=True)
class TableTrees:
    stages: Sequence[Mapping[str, Forest]] = ()
    """The forests of a model, and of each that builds on it. Rules stand in for missing ones."""

    def scores(self, name: str, rows: Sequence[Features]) -> np.ndarray | None:
        found = [stage[name].scores(rows) for stage in self.stages if name in stage]
        return np.sum(found, 0) if found else None

    def read(self, document: Document) -> ItemTable:
        rows = document.rows
        if not rows:
            return ItemTable(document, np.zeros((0, len(LINE_CLASSES))), {})
        described = RowFeatures(document)
        classes = self.scores(LINES, described.lines)
        if classes is None:
            names = np.array([_class_by_rule(row) for row in rows])
            classes = 3.0 * (names[:, None] == np.array(LINE_CLASSES))
        priced = [i for i, row in enumerate(rows) if row.figures]
        features = [own for i in priced for own in described.figures(i)]
        logits = np.array([by_rule(own) for own in features])
        if (learned := self.scores(AMOUNTS, features)) is not None:
            logits = learned[:, 1] - learned[:, 0] + _RULE_WEIGHT * logits
        each = (logit - penalty(own) for logit, own in zip(logits.tolist(), features, strict=True))
        by_line = {i: [next(each) for _ in rows[i].figures] for i in priced}
        return ItemTable(document, softmax(classes), by_line)
