"""Read a document's item table, settle it against the totals, and train its classifiers."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import count

import numpy as np
from numpy.typing import NDArray

from receiptx.items.columns import split_columns
from receiptx.items.features import Describer
from receiptx.items.headings import Headings, is_heading
from receiptx.items.kinds import BILLS, find_kind
from receiptx.items.model import LINES, MOST_GENERATED, ItemModel, examples_of, fit_items
from receiptx.items.readings import Readings, find_readings
from receiptx.items.rows import Row
from receiptx.items.validation import Outcome, bundle, validate
from receiptx.layout import Line
from receiptx.models.forest import softmax
from receiptx.record import LINE_CLASSES, Item, Record
from receiptx.values.amounts import cents_of, from_cents

__all__ = ["ItemModel", "Settled", "Table", "read_table", "settle", "train_items"]

_ITEM = LINE_CLASSES.index("item")


@dataclass(frozen=True)
class Table:
    kind: str
    chances: NDArray[np.float64]
    """The probability of each of LINE_CLASSES, a row for each line."""
    rows: list[Row]
    headings: list[Headings | None]
    readings: Readings
    packages: dict[int, list[int]]

    @property
    def is_bill(self) -> bool:
        return self.kind in BILLS

    @property
    def classes(self) -> list[str]:
        return [LINE_CLASSES[best] for best in self.chances.argmax(1)]

    @property
    def sums(self) -> dict[Decimal, float]:
        """What the items could add up to, each with its cost in nats. The likeliest costs 0."""
        by_sum = self.readings.by_sum
        return {from_cents(cents): cost for cents, (cost, _) in by_sum.items() if cents}


@dataclass(frozen=True)
class Settled:
    items: list[Item]
    adds_up: bool | None
    """None where there is no table, or no total to check it against."""
    classes: list[str]
    """The class of each line, now that the items are known."""
    repairs: list[str] = field(default_factory=list)
    """Each repaired amount, in words."""
    cost: float = 0.0
    """How much less likely than the likeliest reading this one is, in nats."""


def read_table(lines: Sequence[Line], model: ItemModel) -> Table:
    """Classify the lines of a document, and find the ways to read its items."""
    rows = [Row(line) for line in lines]
    if not rows:
        return Table("blank", np.zeros((0, len(LINE_CLASSES))), [], [], find_readings([], {}), {})
    describer = Describer(rows)
    readings = find_readings(rows, model.amount_logits(describer))
    if forest := model.forests.get(LINES):
        scores = forest.scores(describer.lines)
    else:
        names = np.array([_class_by_rule(row) for row in rows])
        scores = 3.0 * (names[:, None] == np.array(LINE_CLASSES))
    kind = find_kind(rows, readings.items(readings.likeliest_sum))
    return Table(kind, softmax(scores), rows, describer.headings, readings, describer.sums.packages)


def _class_by_rule(row: Row) -> str:
    if row.last and row.concepts & {"item_tax", "item_surcharge"}:
        return "surcharge"
    if row.last:
        return "summary" if row.closing else "item"
    if is_heading(row):
        return "tableheader"
    return "orderheader" if row.line.dates or "item_number" in row.concepts else "other"


def settle(table: Table, gross: Decimal | None, net: Decimal | None) -> Settled:
    """Choose the reading that adds up to the gross or the net, and split it into columns."""
    if not table.is_bill:
        return Settled([], None, ["other"] * len(table.rows))
    totals = [None if total is None else cents_of(total) for total in (gross, net)]
    outcome = validate(table.rows, table.readings, *totals)
    if table.kind == "cardslip":
        outcome = Outcome([], None)
    chosen = bundle(table.rows, outcome.items, table.packages)
    chances = table.chances.copy()
    items, lines = split_columns(table.rows, chosen, table.headings, chances[:, _ITEM].tolist())
    chances[:, _ITEM] = 0
    chances[list(lines), _ITEM] = 2
    repairs = [
        f"item {number} reads {option.printed.value}, but only {option.figure.value} adds up"
        for number, option in enumerate(chosen, 1)
        if option.figure and option.printed
    ]
    return Settled(
        items, outcome.adds_up, [LINE_CLASSES[c] for c in chances.argmax(1)], repairs, outcome.cost
    )


def train_items(
    records: Iterable[Record], base: ItemModel | None = None, seed: int = 0
) -> ItemModel:
    """Train on the records whose truth has items. Without any, a base stays as it is."""
    generated = count(1)
    used = (r for r in records if not r.get("generated") or next(generated) <= MOST_GENERATED)
    return fit_items((examples_of(record, guess=base is None) for record in used), base, seed)
