"""Labelled documents as the network trains on them, and their batches."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from random import Random

import torch

from receiptx.record import Record
from receiptx.scorers.layoutlm import CLASSES
from receiptx.scorers.layoutlm.network import Encoded, LayoutLm
from receiptx.scorers.layoutlm.windows import reading_order
from receiptx.training.loop.course import by_tokens

MAX_WINDOWS = 8
"""Windows whose activations are held at a time. A longer document trains in parts."""
_MOST_TOKENS_A_STEP, _FEWEST_STEPS = 4096, 200
"""Few documents learn better in many small steps, so only a large archive gets full batches."""


@dataclass(frozen=True)
class LabelledWindows:
    windows: Sequence[Encoded]
    classes: torch.Tensor
    """The true class of each word that the windows own."""
    unlabelled: torch.Tensor
    """The classes that a word without a label may have: none, and those that the truth omits."""

    def __len__(self) -> int:
        return sum(map(len, self.windows))


def examples_of(record: Record, network: LayoutLm) -> Iterator[LabelledWindows]:
    pages = record["pages"]
    labels = [pages[page]["words"][index].get("label") for page, index in reading_order(pages)]
    numbers = [CLASSES.index(label) if label in CLASSES else 0 for label in labels]
    judged = {*labels, *(record.get("truth") or CLASSES)} - {None}
    free = [index for index, name in enumerate(CLASSES) if name not in judged]
    classes, unlabelled = (torch.tensor(one, device=network.device) for one in (numbers, free))
    windows = network.windows(pages)
    for start in range(0, len(windows), MAX_WINDOWS):
        part = windows[start : start + MAX_WINDOWS]
        yield LabelledWindows(part, classes[part[0].owned.start : part[-1].owned.stop], unlabelled)


def batches_of(
    examples: Sequence[LabelledWindows], size: int | None, random: Random
) -> list[list[LabelledWindows]]:
    """Return batches in random order, each of examples with windows of like length.

    They hold `size` examples, or without a size like numbers of tokens.
    """
    ordered = sorted(examples, key=lambda e: len(e) / len(e.windows) * random.uniform(0.9, 1.1))
    if size:
        batches = [ordered[start : start + size] for start in range(0, len(ordered), size)]
    else:
        tokens = min(sum(map(len, examples)) // _FEWEST_STEPS, _MOST_TOKENS_A_STEP)
        batches = list(by_tokens(ordered, tokens))
    random.shuffle(batches)
    return batches


def passes_of(batch: Sequence[LabelledWindows]) -> list[list[LabelledWindows]]:
    """Divide a batch into forward passes that are no larger than MAX_WINDOWS full windows."""
    passes: list[list[LabelledWindows]] = [[]]
    for example in batch:
        windows = [window for one in (*passes[-1], example) for window in one.windows]
        if passes[-1] and len(windows) * max(map(len, windows)) > MAX_WINDOWS * 512:
            passes.append([])
        passes[-1].append(example)
    return passes
