"""A document with truth as tensors."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from receiptx.document.analysis import Document
from receiptx.record import KINDS, Truth
from receiptx.scorers.encoder import LONGEST, MARKED, TAGS
from receiptx.scorers.encoder.view import Tokenizer, View
from receiptx.training.encoder.marks import marks_of, right_values
from receiptx.training.examples import judged_values, right_kinds


@dataclass(frozen=True)
class Sample:
    inputs: dict[str, Tensor]
    order: Tensor
    reach: Tensor
    tags: Tensor
    """By token and field: whether it starts a value, ends one, and is in one."""
    right: Tensor
    """By field, the right choices: each token with each length, then "none" and "not found"."""
    kinds: Tensor
    weight: float
    earlier: tuple[Tensor, ...] = ()
    """The outputs before fine-tuning, to which the network is held where nothing is taught."""

    def __len__(self) -> int:
        return len(self.order)


def sample_of(document: Document, truth: Truth, tokenize: Tokenizer, weight: float = 1.0) -> Sample:
    view, judged = View(document), judged_values(truth)
    tags = np.zeros((len(view.tokens), len(MARKED), TAGS), bool)
    right = np.zeros((len(MARKED), len(view.tokens) * LONGEST + 2), bool)
    for column, field in enumerate(MARKED):
        marks = marks_of(view, field, values := right_values(judged, field))
        fewest = min((mark.slips for mark in marks), default=0)
        for first, count, slips in marks:
            tags[first, column, 0] = tags[first + count - 1, column, 1] = True
            tags[first : first + count, column, 2] = True
            right[column, first * LONGEST + count - 1] = slips == fewest
        right[column, -2:] = None in values, bool(values) and None not in values and not marks
    inputs = {name: torch.from_numpy(array) for name, array in view.inputs(tokenize).items()}
    arrays = view.order, view.reach, tags, right, np.isin(KINDS, right_kinds(truth))
    order, reach, tags_, right_, kinds = map(torch.from_numpy, arrays)
    return Sample(inputs, order, reach, tags_, right_, kinds, weight)
