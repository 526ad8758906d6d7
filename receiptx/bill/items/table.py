"""A document's item table: the ways to read it, and the one that fits the totals."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from receiptx.bill.items.columns import split_columns
from receiptx.bill.items.readings import TableReadings, find_readings
from receiptx.bill.items.validation import Outcome, bundle, validate
from receiptx.document.analysis import Document
from receiptx.record import LINE_CLASSES, Item

_ITEM = LINE_CLASSES.index("item")
_LIKELY = 4.0
"""The highest cost, in nats, of a reading of the items that counts as evidence for a total."""


class ItemTable:
    def __init__(
        self, document: Document, chances: NDArray[np.float64], logits: dict[int, list[float]]
    ) -> None:
        """Take a scorer's probability of each line's class, and its logit for each figure."""
        self.document, self.chances = document, chances
        self.readings: TableReadings = find_readings(document.rows, logits)
        by_sum = self.readings.by_sum
        self.likely_sums = {abs(cents) for cents in by_sum if cents and by_sum[cents][0] < _LIKELY}


@dataclass(frozen=True)
class ChosenItems:
    items: list[Item]
    adds_up: bool | None
    """None where there is no table, or no total to check it against."""
    classes: list[str]
    """The class of each line, now that the items are known."""


def settle(
    table: ItemTable, gross: int | None, net: int | None, has_items: bool = True
) -> ChosenItems:
    """Choose the reading that makes the gross or the net, in cents, and split it into columns."""
    document, chances = table.document, table.chances.copy()
    rows = document.rows
    outcome = validate(rows, table.readings, gross, net) if has_items else Outcome([], None)
    chosen = bundle(rows, outcome.items, document.sums.packages)
    items, lines = split_columns(rows, chosen, document.headings, chances[:, _ITEM].tolist())
    chances[:, _ITEM] = 0
    chances[list(lines), _ITEM] = 2
    return ChosenItems(items, outcome.adds_up, [LINE_CLASSES[best] for best in chances.argmax(1)])
