"""Fine-tune LayoutLM, and keep the epoch with the best DIP on validation documents."""

import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from math import ceil
from pathlib import Path
from statistics import fmean

import orjson
import torch

from receiptx.creditors import identity
from receiptx.errors import ReceiptxError
from receiptx.matching.api import with_word_labels
from receiptx.record import FIELDS, Record
from receiptx.scorers.layoutlm.argmax import decode_argmax
from receiptx.scorers.layoutlm.network import LayoutLm
from receiptx.scoring.api import score
from receiptx.scoring.report import Report
from receiptx.splitting import split
from receiptx.training.layoutlm import CHECKPOINT
from receiptx.training.layoutlm.checkpoint import Checkpoint, describe_run
from receiptx.training.layoutlm.examples import examples_of
from receiptx.training.layoutlm.history import Epoch, best_epoch, plot_history, write_history
from receiptx.training.layoutlm.settings import Settings
from receiptx.training.layoutlm.trainer import Trainer
from receiptx.training.layoutlm.watcher import Watcher

VALIDATION_SHARE = 0.1
TIMED_STEPS = 3


@dataclass(frozen=True)
class Fitted:
    network: LayoutLm
    history: list[Epoch]
    held_out: list[Record]


def fit(records: Sequence[Record], folder: Path, settings: Settings, watcher: Watcher) -> Fitted:
    """Train on the records, and write the network, its settings and its history into `folder`.

    The folder also gets a checkpoint after each epoch, from which a later call continues.
    """
    training, held_out = _divide(records, settings.seed, watcher)
    validation = held_out or training
    torch.manual_seed(settings.seed)
    network = LayoutLm.load(settings.base, settings.device)
    examples = [example for record in training for example in examples_of(record, network)]
    trainer = Trainer(network, examples, settings)
    path = folder / CHECKPOINT
    state = Checkpoint(describe_run(settings, list(map(identity, training))), [], {}, {})
    if path.exists():
        state.resume_from(path)
        trainer.restore(state.trainer)
        watcher.say(f"resuming after epoch {len(state.history)}")
    watcher.say(
        f"training LayoutLM on {len(training)} documents, validating on {len(validation)}, "
        f"on {network.device.type}"
    )
    first = len(state.history) + 1
    for number in range(first, settings.epochs + 1):
        started = time.monotonic()
        loss = _train_epoch(trainer, number, watcher, estimate=number == first)
        network.use_batches(settings.test_batch_size)
        report = validate(network, validation)
        f1 = {name: report.words.classes[name].f1 for name in FIELDS}
        seconds = round(time.monotonic() - started, 1)
        epoch = Epoch(number, loss, f1, report.dip, report.token_dip, len(validation), seconds)
        state.history.append(epoch)
        if best_epoch(state.history) is epoch:
            weights = network.model.state_dict()
            state.best_weights = {name: weights[name].to("cpu", copy=True) for name in weights}
        state.trainer = trainer.state()
        state.save(path)
        write_history(state.history, folder / "history.jsonl")
        watcher.epoch_done(state.history)
    network.model.load_state_dict(state.best_weights)
    _save(network, settings, state.history, folder)
    watcher.say(f"kept epoch {best_epoch(state.history).epoch}")
    return Fitted(network, state.history, held_out)


def validate(network: LayoutLm, records: Sequence[Record]) -> Report:
    """Score the network alone, by the paper's decoding."""

    def predicted(record: Record) -> Record:
        pages, fields = decode_argmax(record["pages"], network.probabilities(record["pages"]))
        return {**record, "pages": pages, "fields": fields}

    return score(map(predicted, records))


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


def _train_epoch(trainer: Trainer, number: int, watcher: Watcher, estimate: bool) -> float:
    """Return the mean loss. On a CPU, the first steps tell how long the rest will take."""
    started, tokens = time.monotonic(), 0
    losses = []
    for length, loss in trainer.run_epoch(number):
        losses.append(loss)
        tokens += length
        watcher.step_done(number, len(losses), trainer.steps)
        timed = len(losses) == min(TIMED_STEPS, trainer.steps)
        if estimate and timed and trainer.network.device.type == "cpu":
            epochs = trainer.settings.epochs - number + 1
            to_come = epochs * sum(example.length for example in trainer.examples)
            minutes = ceil((time.monotonic() - started) * to_come / tokens / 60)
            wait = f"{minutes / 60:.1f} hours" if minutes > 120 else f"{minutes} min"
            watcher.say(f"this will take about {wait} on this CPU; --arch trees is far quicker")
    return fmean(losses)


def _save(network: LayoutLm, settings: Settings, history: Sequence[Epoch], folder: Path) -> None:
    network.save(folder)
    run = {**asdict(settings), "device": network.device.type, "kept": best_epoch(history).epoch}
    (folder / "settings.json").write_bytes(orjson.dumps(run, option=orjson.OPT_INDENT_2))
    write_history(history, folder / "history.jsonl")
    plot_history(history, folder / "history.png")
