"""Fine-tune LayoutLM, and keep the epoch with the best DIP on validation documents."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from random import Random
from typing import NamedTuple

import orjson
import torch

from receiptx.errors import ReceiptxError
from receiptx.matching.api import with_word_labels
from receiptx.record import Record
from receiptx.scorers.devices import half_precision
from receiptx.scorers.layoutlm.argmax import decode_argmax
from receiptx.scorers.layoutlm.network import Encoded, LayoutLm
from receiptx.scoring.api import score
from receiptx.scoring.report import Report
from receiptx.scoring.splitting import split
from receiptx.training.layoutlm.examples import LabelledWindows, batches_of, examples_of, passes_of
from receiptx.training.layoutlm.losses import document_loss
from receiptx.training.layoutlm.settings import Settings
from receiptx.training.loop.checkpoint import Checkpoint
from receiptx.training.loop.course import Course
from receiptx.training.loop.history import Epoch, best_epoch
from receiptx.training.loop.running import Loop, minding_memory
from receiptx.training.loop.watcher import Watcher
from receiptx.truth.creditors import identity

VALIDATION_SHARE = 0.1
_FREE_ON_RESUME = ("device", "epochs", "test_batch_size")


class Fitted(NamedTuple):
    network: LayoutLm
    history: list[Epoch]
    held_out: list[Record]


@minding_memory()
def fit(records: Sequence[Record], folder: Path, settings: Settings, watcher: Watcher) -> Fitted:
    """Train on the records, and write the network, its settings and its history into `folder`.

    The folder also gets checkpoints, from which a later call continues.
    """
    training, held_out = _divide(records, settings.seed, watcher)
    validation = held_out or training
    torch.manual_seed(settings.seed)
    network = LayoutLm.load(settings.base, settings.device)
    network.batch_size = settings.test_batch_size
    watcher.say(
        f"training LayoutLM on {len(training)} documents, validating on {len(validation)}, "
        f"on {network.device.type}"
    )
    fixed = {name: one for name, one in asdict(settings).items() if name not in _FREE_ON_RESUME}
    history = Loop(_course(network, training, settings)).run_and_keep_best(
        validator(network, validation),
        Checkpoint(folder, {"arch": "layoutlm", **fixed}, training),
        watcher,
    )
    network.save(folder)
    run = {**asdict(settings), "device": network.device.type, "kept": best_epoch(history).epoch}
    (folder / "settings.json").write_bytes(orjson.dumps(run, option=orjson.OPT_INDENT_2))
    return Fitted(network, history, held_out)


def validator(network: LayoutLm, records: Sequence[Record]) -> Callable[[], Report]:
    """Score the network alone, by the paper's decoding. Labels and tensors are made once."""
    records = [with_word_labels(record) or record for record in records]
    prepared = [network.windows(record["pages"]) for record in records]

    def predicted(record: Record, windows: list[Encoded]) -> Record:
        probabilities = network.probabilities(record["pages"], windows)
        pages, fields = decode_argmax(record["pages"], probabilities)
        return {**record, "pages": pages, "fields": fields}

    return lambda: score(map(predicted, records, prepared))


def _divide(
    records: Sequence[Record], seed: int, watcher: Watcher
) -> tuple[list[Record], list[Record]]:
    """Return the labelled documents to train on and those held out, whatever their order."""
    records = sorted(records, key=identity)
    if len(set(map(identity, records))) * VALIDATION_SHARE >= 1:
        records = split(records, "s1", train=1 - VALIDATION_SHARE, seed=seed)
    else:
        watcher.say("too few documents to hold any out: the figures are on the training documents")
    held_out = [record for record in records if record.get("split") == "test"]
    rest = [with_word_labels(record) for record in records if record.get("split") != "test"]
    if not any(rest):
        raise ReceiptxError(
            "nothing to train on: no training document has all its true values among its words. "
            "`receiptx match` says why"
        )
    if unmatched := rest.count(None):
        watcher.say(f"{unmatched} unmatched documents are left out")
    return [record for record in rest if record], held_out


def _course(
    network: LayoutLm, records: Sequence[Record], settings: Settings
) -> Course[LabelledWindows]:
    examples = [example for record in records for example in examples_of(record, network)]
    kind = {"adamw": torch.optim.AdamW, "sgd": torch.optim.SGD}[settings.optimizer]
    fused = network.device.type != "mps"  # There it misbehaves in most releases of torch.
    optimizer = kind(network.model.parameters(), settings.learning_rate, fused=fused)

    def losses(batch: Sequence[LabelledWindows], _: torch.Generator) -> Iterator[torch.Tensor]:
        for part in passes_of(batch):
            windows = [window for example in part for window in example.windows]
            logits = network.logits(windows, len(windows)).split([len(e.classes) for e in part])
            each = zip(logits, part, strict=True)
            yield torch.stack([document_loss(*one, settings) for one in each]).sum()

    random, half = Random(settings.seed), half_precision(network.device)
    epochs = [batches_of(examples, settings.batch_size, random) for _ in range(settings.epochs)]
    return Course(
        network.model, optimizer, epochs, losses, settings.seed, half, settings.decay, averaged=True
    )
