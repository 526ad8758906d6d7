"""Labelled documents as the network trains on them, and their batches."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from random import Random

from receiptx.record import Record
from receiptx.scorers.layoutlm import CLASSES
from receiptx.scorers.layoutlm.network import LayoutLm
from receiptx.scorers.layoutlm.windows import Window, reading_order

MAX_WINDOWS = 8
"""Windows whose activations are held at a time. A longer document trains in parts."""


@dataclass(frozen=True)
class LabelledWindows:
    windows: Sequence[Window]
    classes: list[int]
    """The true class of each word that the windows own."""
    unjudged: list[int]
    """The classes on which the truth is silent. Any word without a label may be one of them."""

    @property
    def length(self) -> int:
        return sum(len(window.tokens) for window in self.windows)


def examples_of(record: Record, network: LayoutLm) -> Iterator[LabelledWindows]:
    pages = record["pages"]
    order = reading_order(pages)
    labels = [pages[page]["words"][index].get("label") for page, index in order]
    classes = [CLASSES.index(label) if label in CLASSES else 0 for label in labels]
    judged = {None, *labels, *(record.get("truth") or CLASSES)}
    unjudged = [index for index, name in enumerate(CLASSES) if name not in judged]
    windows = network.windows(pages, order)
    for start in range(0, len(windows), MAX_WINDOWS):
        part = windows[start : start + MAX_WINDOWS]
        yield LabelledWindows(part, classes[part[0].owned.start : part[-1].owned.stop], unjudged)


def batches_of(
    examples: Sequence[LabelledWindows], size: int, random: Random
) -> list[list[LabelledWindows]]:
    """Return batches in random order, each of examples with windows of like length."""
    ordered = sorted(examples, key=lambda e: e.length / len(e.windows) * random.uniform(0.9, 1.1))
    batches = [ordered[start : start + size] for start in range(0, len(ordered), size)]
    random.shuffle(batches)
    return batches


def passes_of(batch: Sequence[LabelledWindows]) -> list[list[LabelledWindows]]:
    """Divide a batch into forward passes of at most MAX_WINDOWS windows, which bounds memory."""
    passes: list[list[LabelledWindows]] = [[]]
    for example in batch:
        if sum(len(e.windows) for e in (*passes[-1], example)) > MAX_WINDOWS:
            passes.append([])
        passes[-1].append(example)
    return passes
