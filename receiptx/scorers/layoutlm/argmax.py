"""The paper's decoding: each word gets its most probable class, and values are read off."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from receiptx.record import AMOUNT_FIELDS, DATE_FIELDS, FIELDS, Field, Page, Word
from receiptx.record.geometry import union
from receiptx.record.layout import with_classes
from receiptx.scorers.layoutlm import CLASSES
from receiptx.scorers.layoutlm.windows import reading_order
from receiptx.values.amounts import find_amounts, format_amount
from receiptx.values.dates import find_dates

_GLUED_KEY = re.compile(r"^[^\d\s]*(?:[:#]|nr\.|no\.)(?=\S)", re.IGNORECASE)


@dataclass(frozen=True)
class _Run:
    """Words in a row that have one class."""

    field: str
    page: int
    words: list[Word]
    probability: float


def decode_argmax(
    pages: list[Page], probabilities: Sequence[NDArray[np.float32]]
) -> tuple[list[Page], dict[str, Field]]:
    """Return the pages with `predicted` on each word, and the five fields.

    A field's value is its most probable run of words that parses. Ties go to the first.
    """
    classes = {
        (page, index): name
        for page, rows in enumerate(probabilities)
        for index, best in enumerate(rows.argmax(1))
        if (name := CLASSES[best])
    }
    fields = {name: Field(value=None, confidence=0.0, origin="text") for name in FIELDS}
    for run in _runs(pages, probabilities, classes):
        value = _value(run.field, " ".join(word["text"] for word in run.words))
        if value and run.probability > fields[run.field]["confidence"]:
            box = union(word["box"] for word in run.words)
            fields[run.field] = Field(
                value=value, confidence=run.probability, origin="text", page=run.page, box=box
            )
    return with_classes(pages, classes, "predicted"), fields


def _runs(
    pages: list[Page],
    probabilities: Sequence[NDArray[np.float32]],
    classes: dict[tuple[int, int], str],
) -> Iterator[_Run]:
    for (page, name), run in groupby(reading_order(pages), lambda at: (at[0], classes.get(at))):
        if name:
            indices = [index for _, index in run]
            probability = float(probabilities[page][indices, CLASSES.index(name)].max())
            yield _Run(name, page, [pages[page]["words"][i] for i in indices], probability)


def _value(field: str, text: str) -> str | None:
    if field in AMOUNT_FIELDS:
        first = min(find_amounts(text), key=lambda found: found.start, default=None)
        return format_amount(first.value) if first else None
    if field in DATE_FIELDS:
        return next((found.value.isoformat() for found in find_dates(text)), None)
    return _GLUED_KEY.sub("", text) if field == "invoicenumber" else text
