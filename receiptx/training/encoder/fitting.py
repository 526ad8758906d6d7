"""How the encoder is trained: its batches, their disguises and its learning rates."""

from collections.abc import Callable, Iterator, Sequence
from random import Random

import torch
from torch import Tensor

from receiptx.scorers.devices import choose_device, half_precision
from receiptx.scorers.encoder.traits import OWN_TRAITS, TRAITS
from receiptx.scorers.encoder.view import PADDING, UNKNOWN
from receiptx.training.encoder.losses import drift_of, loss_of
from receiptx.training.encoder.network import EncoderNetwork
from receiptx.training.encoder.samples import Sample
from receiptx.training.loop.course import Course, by_tokens
from receiptx.training.loop.running import Loop

_TOKENS_A_STEP = 1400
_RATES = {"lean_": 1e-2, "of_traits": 4e-4, "of_ends": 2e-4, "of_": 1e-3, "": 2e-4}
"""The learning rates by the start of a weight's name. The pretrained weights have the last."""
_BLANKED = 0.06
"""The share of the words that are hidden, so that no name is learned by heart."""
_UNTOLD = 0.15
"""The share of the key words whose concept is hidden, so that unlisted ones are read too."""


def _disguised(sample: Sample, dice: torch.Generator) -> dict[str, Tensor]:
    pieces, traits = sample.inputs["pieces"], sample.inputs["traits"].clone()
    blanked = (torch.rand(len(pieces), 1, generator=dice) < _BLANKED) & (pieces != PADDING)
    traits[:, OWN_TRAITS:] *= torch.rand(TRAITS - OWN_TRAITS, generator=dice) > _UNTOLD
    return sample.inputs | {"pieces": pieces.masked_fill(blanked, UNKNOWN), "traits": traits}


def course_of(
    network: EncoderNetwork,
    epochs: Sequence[Sequence[Sample]],
    seed: int,
    rate: float,
    device: torch.device,
) -> Course[Sample]:
    """Move the network to the device, to learn each epoch's samples. `rate` scales the rates."""
    network.to(device)
    groups: dict[str, list[Tensor]] = {start: [] for start in _RATES}
    for name, weights in network.named_parameters():
        groups[next(filter(name.startswith, _RATES))] += [weights] * weights.requires_grad
    optimizer = torch.optim.AdamW(
        [{"params": groups[start], "lr": rate * _RATES[start]} for start in _RATES],
        betas=(0.9, 0.98),
        fused=device.type != "mps",
    )
    half = torch.bfloat16 if half_precision(device) == torch.bfloat16 else None
    read = network.packed if device.type == "cpu" else network.padded

    def losses(batch: Sequence[Sample], dice: torch.Generator) -> Iterator[Tensor]:
        with torch.autocast(device.type, half, enabled=half is not None):
            outputs = read([_disguised(one, dice) for one in batch])
        loss = loss_of(batch, *outputs)
        yield loss + drift_of(batch, *outputs) if batch[0].earlier else loss

    random = Random(seed)
    shuffled = (random.sample(list(samples), len(samples)) for samples in epochs)
    batches = [list(by_tokens(samples, _TOKENS_A_STEP)) for samples in shuffled]
    return Course(network, optimizer, batches, losses, seed, half)


def fit(
    network: EncoderNetwork,
    epochs: Sequence[Sequence[Sample]],
    seed: int,
    rate: float = 1.0,
    report: Callable[[str], None] = lambda message: None,
) -> None:
    """Train to the last epoch, on a GPU if there is one."""
    Loop(course_of(network, epochs, seed, rate, choose_device("auto"))).run(report)
    network.cpu().eval()
