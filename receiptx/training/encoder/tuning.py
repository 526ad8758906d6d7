"""Go on training a model's encoder on a user's documents, and keep the best epoch."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

import torch
from torch import Tensor

from receiptx.document.analysis import Document
from receiptx.scorers.devices import choose_device
from receiptx.scorers.encoder.reading import Reading
from receiptx.scorers.encoder.scorer import Encoder
from receiptx.scorers.encoder.view import Tokenizer, View, tokenizer_of
from receiptx.scorers.model import Model
from receiptx.training.encoder.exporting import dither, export
from receiptx.training.encoder.fitting import course_of
from receiptx.training.encoder.importing import recovered
from receiptx.training.encoder.network import EncoderNetwork
from receiptx.training.encoder.samples import sample_of
from receiptx.training.examples import Example
from receiptx.training.loop import Run
from receiptx.training.loop.checkpoint import Checkpoint
from receiptx.training.loop.history import Epoch
from receiptx.training.loop.running import Loop, minding_memory
from receiptx.training.loop.watcher import Watcher
from receiptx.training.validation import Validation

EPOCHS = 5
_RATE, _FULL_RATE_FROM = 0.5, 400
"""The share of a build's learning rates. Fewer documents get less, and so undo less of it."""


@minding_memory()
def tune(
    model: Model,
    start: Path,
    examples: Sequence[Example],
    validation: Validation,
    checkpoint: Checkpoint,
    run: Run,
    watcher: Watcher,
) -> list[Epoch]:
    """Train the encoder in `start`, validate it in the model, and write it by the checkpoint."""
    device, (network, vocabulary) = choose_device(run.device), recovered(start)
    watcher.say(
        f"training the encoder on {len(examples)} documents, "
        f"validating on {len(validation.records)}, on {device.type}"
    )
    tokenize = tokenizer_of(vocabulary)
    samples = [
        sample_of(one.proposals.document, one.truth, tokenize, one.weight)
        for one in examples
        if one.proposals.document.lines
    ]
    network.to(device)
    samples = [replace(one, earlier=_outputs(network, one.inputs)) for one in samples]
    rate = _RATE * min(len(samples) / _FULL_RATE_FROM, 1) ** 0.5
    course = course_of(network, [samples] * (run.epochs or EPOCHS), run.seed, rate, device)
    read = _reader(network, tokenize)
    history = Loop(course).run_and_keep_best(
        lambda: validation.report(model.with_encoder(Encoder(read))), checkpoint, watcher
    )
    dither(network.cpu(), run.seed)
    export(network, vocabulary, checkpoint.folder)
    return history


def _outputs(network: EncoderNetwork, inputs: dict[str, Tensor]) -> tuple[Tensor, ...]:
    with torch.no_grad():
        outputs = network(
            **{name: one.to(network.positions.device) for name, one in inputs.items()}
        )
    return tuple(one.cpu() for one in outputs)


def _reader(network: EncoderNetwork, tokenize: Tokenizer) -> Callable[[Document], Reading]:
    """Read with the network as it is at the time. A document's tensors are made once."""

    @cache
    def prepared(document: Document) -> tuple[View, dict[str, Tensor]]:
        view = View(document)
        return view, {name: torch.from_numpy(one) for name, one in view.inputs(tokenize).items()}

    def read(document: Document) -> Reading:
        view, inputs = prepared(document)
        return Reading(view, *(one.numpy() for one in _outputs(network, inputs)))

    return read
