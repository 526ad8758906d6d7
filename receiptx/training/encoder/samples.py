"""A document with truth as tensors, and the loss of the encoder's outputs on it."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from receiptx.document.analysis import Document
from receiptx.record import FIELDS, KINDS, Truth
from receiptx.scorers.encoder import LONGEST, MARKED, TAGS
from receiptx.scorers.encoder.view import Tokenizer, View
from receiptx.training.encoder.marks import marks_of, right_values
from receiptx.training.examples import judged_values, right_kinds

_WEIGHTS = {"creditorname": 1.5, "invoicenumber": 1.0, "buyername": 0.5}
_OF_FIELDS = torch.tensor([_WEIGHTS.get(one, 0.6 if one in FIELDS else 0.2) for one in MARKED])
_OF_KIND, _OF_TAGS = 0.5, 0.2
_NEVER = -1e4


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


def loss_of(sample: Sample, of_tokens: Tensor, of_document: Tensor) -> Tensor:
    """Each token is taught its tags, and each field's right runs are to beat all others."""
    device = of_tokens.device
    right, logits = sample.right.to(device), of_tokens[sample.order.to(device)]
    weights = _OF_FIELDS.to(device) * right.any(1)
    tagging = functional.binary_cross_entropy_with_logits(
        logits, sample.tags.to(logits), reduction="none"
    )
    # As `Reading.best` scores them.
    start, end, inside = logits.unbind(2)
    within = functional.logsigmoid(torch.stack([inside, -start, -end])).sum(0)
    padded = (functional.pad(one, (0, 0, 0, LONGEST - 1)) for one in (within, end))
    withins, ends = (one.unfold(0, LONGEST, 1) for one in padded)
    runs = start[:, :, None] + withins.cumsum(2) + ends
    too_long = torch.arange(LONGEST, device=device) >= sample.reach.to(device)[:, None, None]
    runs = runs.masked_fill(too_long, _NEVER).transpose(0, 1).flatten(1)
    absent = functional.logsigmoid(of_document[len(KINDS) :]).view(-1, 2)
    choices = torch.cat([runs, TAGS * absent], 1)
    choosing = choices.logsumexp(1) - choices.masked_fill(~right, _NEVER).logsumexp(1)
    choosing = choosing + _OF_TAGS * functional.binary_cross_entropy_with_logits(
        of_document[len(KINDS) :].view(-1, 2), right[:, -2:].float(), reduction="none"
    ).sum(1)
    loss = (weights * (choosing + _OF_TAGS * tagging.sum((0, 2)))).sum()
    if sample.kinds.any():
        kinds = of_document[: len(KINDS)].log_softmax(0)[sample.kinds.to(device)]
        loss = loss - _OF_KIND * kinds.logsumexp(0)
    return sample.weight * loss
