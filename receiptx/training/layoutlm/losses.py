"""What training minimises for one document."""

import torch

from receiptx.training.layoutlm.examples import LabelledWindows
from receiptx.training.layoutlm.settings import Settings


def document_loss(
    logits: torch.Tensor, example: LabelledWindows, settings: Settings
) -> torch.Tensor:
    """Return the weighted mean cross-entropy of the words, plus the DIP loss.

    The DIP loss is one minus the probability that all words are right: a smooth Algorithm 1.
    """
    classes, logs = example.classes, logits.log_softmax(1)
    of_field = logs.gather(1, classes[:, None])[:, 0]
    of_none = logs.index_select(1, example.unlabelled).logsumexp(1)
    right = torch.where(classes > 0, of_field, of_none)
    weights = torch.where(classes > 0, settings.field_weight, 1.0)
    cross_entropy = -(weights * right).sum() / weights.sum()
    return cross_entropy + settings.dip_weight * (1 - right.sum().exp())
