"""The loss of the encoder's outputs on a batch of samples."""

from collections.abc import Iterable, Sequence
from functools import partial

import torch
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from receiptx.record import FIELDS, KINDS
from receiptx.scorers.devices import moved
from receiptx.scorers.encoder import LONGEST, MARKED, TAGS
from receiptx.training.encoder.samples import Sample

_WEIGHTS = {"creditorname": 1.5, "invoicenumber": 1.0, "buyername": 0.5}
_OF_FIELDS = torch.tensor([_WEIGHTS.get(one, 0.6 if one in FIELDS else 0.2) for one in MARKED])
_OF_KIND, _OF_TAGS = 0.5, 0.2
_NEVER = -1e4


def loss_of(samples: Sequence[Sample], of_tokens: Tensor, of_documents: Tensor) -> Tensor:
    """Each token is taught its tags, and each field's right runs are to beat all others.

    The outputs have a row for each sample. The samples' losses are summed.
    """

    stacked = partial(_stacked, device=of_tokens.device)
    order, reach = stacked(one.order for one in samples), stacked(one.reach for one in samples)
    missing = stacked(one.right[:, -2:] for one in samples)
    right = torch.cat([stacked(one.right[:, :-2].T for one in samples).mT, missing], 2)
    logits = of_tokens.take_along_dim(order[:, :, None, None], 1)
    of_kinds, of_missing = of_documents[:, : len(KINDS)], of_documents[:, len(KINDS) :]
    of_missing = of_missing.unflatten(1, (-1, 2))

    choices = torch.cat([_runs(logits, reach), TAGS * functional.logsigmoid(of_missing)], 2)
    tagging = _binary(logits, stacked(one.tags for one in samples)) * (reach > 0)[:, :, None]
    by_field = _surprise(choices, right) + _OF_TAGS * (
        tagging.sum(1) + _binary(of_missing, missing)
    )
    weights = stacked(one.weight * _OF_FIELDS for one in samples)
    kinds = stacked(one.kinds * one.weight for one in samples)
    by_kind = _OF_KIND * kinds.amax(1) * _surprise(of_kinds, kinds > 0)
    return (weights * by_field * right.any(2)).sum() + by_kind.sum()


def drift_of(samples: Sequence[Sample], of_tokens: Tensor, of_documents: Tensor) -> Tensor:
    """Return how far the outputs have moved from the `earlier` ones, where nothing is taught.

    A user's truth names few fields and only bills. The network would forget all the rest.
    """
    stacked = partial(_stacked, device=of_tokens.device)
    untaught = stacked(~one.right.any(1) for one in samples)
    shares = stacked(torch.full([len(one)], 1 / len(one)) for one in samples)
    by_token = (of_tokens - stacked(one.earlier[0] for one in samples)).square().mean(3)
    whole = (of_documents - stacked(one.earlier[1] for one in samples)).square()
    missing = whole[:, len(KINDS) :].unflatten(1, (-1, 2)).mean(2)
    by_field = ((by_token * shares[:, :, None]).sum(1) + missing) * untaught
    return (by_field.mean(1) + whole[:, : len(KINDS)].mean(1)).sum()


def _stacked(tensors: Iterable[Tensor], device: torch.device) -> Tensor:
    return moved(pad_sequence(list(tensors), batch_first=True), device)


def _runs(logits: Tensor, reach: Tensor) -> Tensor:
    """Score each run of tokens as `Reading.best` does, by sample and field."""
    start, end, inside = logits.unbind(3)
    within = functional.logsigmoid(torch.stack([inside, -start, -end])).sum(0)
    padded = (functional.pad(one, (0, 0, 0, LONGEST - 1)) for one in (within, end))
    withins, ends = (one.unfold(1, LONGEST, 1) for one in padded)
    runs = start[..., None] + withins.cumsum(3) + ends
    too_long = torch.arange(LONGEST, device=reach.device) >= reach[:, :, None, None]
    return runs.masked_fill(too_long, _NEVER).transpose(1, 2).flatten(2)


def _surprise(logits: Tensor, right: Tensor) -> Tensor:
    """Return the negative logarithm of the share that a softmax gives to the right choices."""
    return logits.logsumexp(-1) - logits.masked_fill(~right, _NEVER).logsumexp(-1)


def _binary(logits: Tensor, wanted: Tensor) -> Tensor:
    each = functional.binary_cross_entropy_with_logits(logits, wanted.float(), reduction="none")
    return each.sum(-1)
