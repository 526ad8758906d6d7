"""The optimiser's steps, and the state from which a killed run continues."""

from collections.abc import Iterator, Sequence
from math import ceil
from random import Random
from typing import Any

import torch

from receiptx.errors import ReceiptxError
from receiptx.scorers.layoutlm.devices import half_precision
from receiptx.scorers.layoutlm.network import LayoutLm
from receiptx.training.layoutlm.examples import MAX_WINDOWS, LabelledWindows, batches_of, passes_of
from receiptx.training.layoutlm.losses import document_loss
from receiptx.training.layoutlm.settings import Settings

WARM_UP = 0.05
"""The share of all steps over which the learning rate rises."""


class Trainer:
    def __init__(
        self, network: LayoutLm, examples: Sequence[LabelledWindows], settings: Settings
    ) -> None:
        self.network, self.examples, self.settings = network, examples, settings
        self.steps = ceil(len(examples) / settings.batch_size)
        kind = {"adamw": torch.optim.AdamW, "sgd": torch.optim.SGD}[settings.optimizer]
        fused = network.device.type != "mps"  # There it misbehaves in most releases of torch.
        self.optimizer = kind(network.model.parameters(), settings.learning_rate, fused=fused)
        underflows = half_precision(network.device) == torch.float16
        self.scaler = torch.amp.GradScaler(network.device.type, enabled=underflows)

    def run_epoch(self, epoch: int) -> Iterator[tuple[int, float]]:
        """Train the epoch (from 1), and yield the sub-words and the loss of each step."""
        # A seed for each epoch lets a resumed run take the steps of an unbroken one.
        random = Random(f"{self.settings.seed} {epoch}")
        torch.manual_seed(random.getrandbits(63))
        self.network.model.train()
        self.network.use_batches(MAX_WINDOWS)
        for step, batch in enumerate(batches_of(self.examples, self.settings.batch_size, random)):
            done = ((epoch - 1) * self.steps + step + 0.5) / (self.settings.epochs * self.steps)
            factor = min(done / WARM_UP, (1 - done) / (1 - WARM_UP)) if self.settings.decay else 1
            self.optimizer.param_groups[0]["lr"] = factor * self.settings.learning_rate
            yield sum(example.length for example in batch), self._step(batch)

    def state(self) -> dict[str, Any]:
        return {name: part.state_dict() for name, part in self._parts().items()}

    def restore(self, state: dict[str, Any]) -> None:
        for name, part in self._parts().items():
            if state[name]:  # A device that needs no scaler leaves its state empty.
                part.load_state_dict(state[name])

    def _parts(self) -> dict[str, Any]:
        return {"model": self.network.model, "optimizer": self.optimizer, "scaler": self.scaler}

    def _step(self, batch: Sequence[LabelledWindows]) -> float:
        total = 0.0
        for examples in passes_of(batch):
            logits = self.network.logits([w for example in examples for w in example.windows])
            parts = zip(logits.split([len(e.classes) for e in examples]), examples, strict=True)
            loss = torch.stack([document_loss(*part, self.settings) for part in parts]).sum()
            if not loss.isfinite():
                raise ReceiptxError("training has diverged: try a lower --learning-rate")
            self.scaler.scale(loss / len(batch)).backward()
            total += loss.item()
        if self.settings.decay:
            self.scaler.unscale_(self.optimizer)
            torch.nn.utils.clip_grad_norm_(self.network.model.parameters(), 1.0)
        self.scaler.step(self.optimizer)
        self.scaler.update()
        self.optimizer.zero_grad()
        return total / len(batch)
