"""Fine-tune the encoder to put its weight on each field's right candidates."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from random import Random

import torch
from torch import Tensor

from receiptx.scorers.encoder import SPAN_FIELDS
from receiptx.scorers.encoder.scorer import inputs_of
from receiptx.scorers.encoder.view import View
from receiptx.scorers.layoutlm.devices import choose_device, half_precision
from receiptx.training.encoder.network import EncoderNetwork
from receiptx.training.examples import Example

_BATCH = 12
_RATE, _NEW_RATE = 1.3e-4, 1e-3
"""The learning rates of the pretrained weights, and of those that start from nothing."""
_WARM_UP = 0.06
_MASKED = 0.06
"""The share of the tokens that are blanked, so that no name is learned by heart."""
_UNKNOWN = 2
_FIELD_WEIGHTS = {"creditorname": 1.0, "invoicenumber": 0.7, "documentdate": 0.3, "kind": 0.4}


@dataclass(frozen=True)
class Sample:
    inputs: dict[str, Tensor]
    choices: dict[str, tuple[list[int], list[bool]]]
    """By field: its rows among the spans, and which of those and of "none" are right."""
    weight: float


def sample_of(example: Example, view: View) -> Sample:
    choices: dict[str, tuple[list[int], list[bool]]] = {}
    for field in SPAN_FIELDS:
        if wanted := example.wanted.get(field):
            taught = set(example.taught(field))
            own = [
                (i, at) for i, (of, at) in enumerate(view.owners, 1) if of == field and at in taught
            ]
            right = [*(wanted[at] for _, at in own), wanted[-1]]
            choices |= {field: ([row for row, _ in own], right)} if any(right) else {}
    choices |= {"kind": ([], example.wanted["kind"])} if "kind" in example.wanted else {}
    inputs = {name: torch.from_numpy(array) for name, array in inputs_of(view).items()}
    return Sample(inputs, choices, example.weight)


def _loss(sample: Sample, of_spans: Tensor, of_document: Tensor) -> Tensor:
    loss = of_document.new_zeros(())
    for field, (rows, right) in sample.choices.items():
        if field == "kind":
            logits = of_document[len(SPAN_FIELDS) :]
        else:
            column = SPAN_FIELDS.index(field)
            logits = torch.cat([of_spans[rows, column], of_document[column, None]])
        shares = logits.log_softmax(0)[torch.tensor(right)]
        # Any right candidate will do, but each is taught a little.
        loss = loss - _FIELD_WEIGHTS[field] * (0.9 * shares.logsumexp(0) + 0.1 * shares.mean())
    return loss


def _masked(sample: Sample, device: torch.device) -> dict[str, Tensor]:
    pieces = sample.inputs["pieces"]
    blanked = pieces.masked_fill((torch.rand(len(pieces)) < _MASKED) & (pieces > 1), _UNKNOWN)
    return {name: one.to(device) for name, one in (sample.inputs | {"pieces": blanked}).items()}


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
    torch.manual_seed(seed)
    network.to(device).train()
    named = [(name, one) for name, one in network.named_parameters() if one.requires_grad]
    groups = [
        {
            "params": [one for name, one in named if name.startswith(("of_", "layout")) == new],
            "lr": lr,
        }
        for new, lr in ((False, rate * _RATE), (True, rate * _NEW_RATE))
    ]
    optimizer = torch.optim.AdamW(groups, fused=device.type != "mps")
    steps = sum(-(-len(samples) // _BATCH) for samples in epochs)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / (_WARM_UP * steps), 1.02 - step / steps)
    )
    for number, samples in enumerate(epochs, 1):
        shuffled, total = random.sample(list(samples), len(samples)), 0.0
        for batch in (shuffled[at : at + _BATCH] for at in range(0, len(shuffled), _BATCH)):
            with torch.autocast(device.type, torch.bfloat16, enabled=half):
                outputs = network.batch([_masked(sample, device) for sample in batch])
            losses = (
                _loss(one, a.float(), b.float()) for one, (a, b) in zip(batch, outputs, strict=True)
            )
            loss = torch.stack(list(losses)).sum()
            if loss.requires_grad:
                (loss / _BATCH).backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            optimizer.step()
            schedule.step()
            optimizer.zero_grad()
            total += loss.item()
        report(f"encoder, epoch {number} of {len(epochs)}: loss {total / len(samples):.3f}")
    network.cpu().eval()
