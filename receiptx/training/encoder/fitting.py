"""Fine-tune the encoder to mark each field's right values."""

from collections.abc import Callable, Iterator, Sequence
from random import Random

import torch
from torch import Tensor

from receiptx.scorers.encoder.traits import OWN_TRAITS, TRAITS
from receiptx.scorers.encoder.view import PADDING, UNKNOWN
from receiptx.scorers.layoutlm.devices import choose_device, half_precision
from receiptx.training.encoder.network import EncoderNetwork
from receiptx.training.encoder.samples import Sample, loss_of

_TOKENS_A_STEP = 1400
_RATES = {"lean_": 1e-2, "of_traits": 4e-4, "of_ends": 2e-4, "of_": 1e-3, "": 2e-4}
"""The learning rates by the start of a weight's name. The pretrained weights have the last."""
_WARM_UP = 0.05
_BLANKED = 0.06
"""The share of the words that are hidden, so that no name is learned by heart."""
_UNTOLD = 0.15
"""The share of the key words whose concept is hidden, so that unlisted ones are read too."""


def _batches(samples: Sequence[Sample], random: Random) -> Iterator[list[Sample]]:
    batch: list[Sample] = []
    for sample in random.sample(list(samples), len(samples)):
        batch.append(sample)
        if sum(map(len, batch)) >= _TOKENS_A_STEP:
            yield batch
            batch = []
    yield from [batch] if batch else ()


def _disguised(sample: Sample, device: torch.device, dice: torch.Generator) -> dict[str, Tensor]:
    pieces, traits = sample.inputs["pieces"], sample.inputs["traits"].clone()
    blanked = (torch.rand(len(pieces), 1, generator=dice) < _BLANKED) & (pieces != PADDING)
    traits[:, OWN_TRAITS:] *= torch.rand(TRAITS - OWN_TRAITS, generator=dice) > _UNTOLD
    inputs = sample.inputs | {"pieces": pieces.masked_fill(blanked, UNKNOWN), "traits": traits}
    return {name: one.to(device) for name, one in inputs.items()}


def fit(
    network: EncoderNetwork,
    epochs: Sequence[Sequence[Sample]],
    seed: int,
    rate: float = 1.0,
    report: Callable[[str], None] = lambda message: None,
) -> None:
    """Train on each epoch's samples, on a GPU if there is one. `rate` scales the learning rates."""
    device, random = choose_device("auto"), Random(seed)
    half = half_precision(device) == torch.bfloat16
    dice = torch.Generator().manual_seed(seed)
    network.to(device).train()
    groups: dict[str, list[Tensor]] = {start: [] for start in _RATES}
    for name, weights in network.named_parameters():
        groups[next(filter(name.startswith, _RATES))] += [weights] * weights.requires_grad
    optimizer = torch.optim.AdamW(
        [{"params": groups[start], "lr": rate * _RATES[start]} for start in _RATES],
        betas=(0.9, 0.98),
        fused=device.type != "mps",
    )
    batches = [list(_batches(samples, random)) for samples in epochs]
    steps = sum(map(len, batches))
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / (_WARM_UP * steps), 1.02 - step / steps)
    )
    for number, samples in enumerate(epochs, 1):
        total = torch.zeros((), device=device)
        for batch in batches[number - 1]:
            with torch.autocast(device.type, torch.bfloat16, enabled=half):
                outputs = network.batch([_disguised(one, device, dice) for one in batch])
            losses = [loss_of(one, *own) for one, own in zip(batch, outputs, strict=True)]
            (loss := torch.stack(losses).sum()).backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            optimizer.step()
            schedule.step()
            optimizer.zero_grad()
            total += loss.detach()
        report(f"encoder, epoch {number} of {len(epochs)}: loss {total / len(samples):.3f}")
    network.cpu().eval()
