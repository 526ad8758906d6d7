"""The optimiser's steps, the validation after each epoch, and the way back into a killed run."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from math import ceil, isfinite
from random import Random
from time import monotonic
from typing import Any, Generic

import torch

from receiptx.errors import ReceiptxError
from receiptx.scoring.report import Report
from receiptx.training.loop.checkpoint import Checkpoint
from receiptx.training.loop.course import Course, Item
from receiptx.training.loop.history import Epoch, best_epoch, plot_history, write_history
from receiptx.training.loop.watcher import Watcher

_WARM_UP = 0.05
"""The share of all steps over which the learning rate rises."""
_TIMED_STEPS = 3
_STEPS_A_CHECK = 50
"""Reading the loss makes the CPU wait for a GPU, so it is read only now and then."""


@contextmanager
def minding_memory() -> Iterator[None]:
    """Tell the user what to do if the GPU is full, be it in loading, training or validating."""
    try:
        yield
    except torch.OutOfMemoryError:
        raise ReceiptxError(
            "the GPU's memory is full: end other programs that use it, or give --device cpu, "
            "and add --resume"
        ) from None


class Loop(Generic[Item]):
    def __init__(self, course: Course[Item]) -> None:
        self.course = course
        self._rates = [group["lr"] for group in course.optimizer.param_groups]
        self._scaler = torch.amp.GradScaler(
            course.device.type, enabled=course.half == torch.float16
        )
        self._taken, self._steps = 0, sum(map(len, course.epochs))
        self._loss = torch.zeros((), device=course.device)
        """The sum over the present epoch."""
        self._history: list[Epoch] = []
        self._best: dict[str, torch.Tensor] = {}

    def run(self, report: Callable[[str], None]) -> None:
        """Train to the last epoch, and look at no other documents."""
        for number in range(1, len(self.course.epochs) + 1):
            for _ in self._steps_of(number):
                pass
            report(f"epoch {number} of {len(self.course.epochs)}: loss {self._close(number):.3f}")

    def run_and_keep_best(
        self, validate: Callable[[], Report], checkpoint: Checkpoint, watcher: Watcher
    ) -> list[Epoch]:
        """Go on from the checkpoint, write the history beside it, and end on the best epoch."""
        if state := checkpoint.load():
            self._restore(state)
            watcher.say(f"resuming after epoch {len(self._history)}, at step {self._taken}")
        history, folder, first, began = self._history, checkpoint.folder, self._taken, monotonic()
        for number in range(len(history) + 1, len(self.course.epochs) + 1):
            started, steps = monotonic(), len(self.course.epochs[number - 1])
            for step in self._steps_of(number):
                watcher.step_done(number, step, steps)
                if self._taken == first + _TIMED_STEPS and self.course.device.type == "cpu":
                    watcher.say(self._forecast(first, monotonic() - began))
                if checkpoint.is_due(after_an_epoch=False):
                    checkpoint.save(self._state())
            loss = self._close(number)
            self.course.network.eval()
            history.append(Epoch.of(number, loss, validate(), monotonic() - started))
            if best_epoch(history) is history[-1]:
                self._best = {
                    name: one.to("cpu", copy=True) for name, one in self._weights().items()
                }
            if checkpoint.is_due(after_an_epoch=True):
                checkpoint.save(self._state())
            write_history(history, folder / "history.jsonl")
            watcher.epoch_done(history)
        watcher.epochs_done()
        self.course.network.load_state_dict(self._best, strict=False)
        write_history(history, folder / "history.jsonl")
        plot_history(history, folder / "history.png")
        watcher.say(f"kept epoch {best_epoch(history).epoch}")
        return history

    def _steps_of(self, epoch: int) -> Iterator[int]:
        """Take the steps that an epoch has left, and yield the number of each within it."""
        done = self._taken - sum(map(len, self.course.epochs[: epoch - 1]))
        self.course.network.train()
        for step, batch in enumerate(self.course.epochs[epoch - 1][done:], done + 1):
            self._step(batch)
            self._taken += 1
            if self._taken % _STEPS_A_CHECK == 0:
                self._summed_loss()
            yield step

    def _step(self, batch: Sequence[Item]) -> None:
        course, optimizer, scaler = self.course, self.course.optimizer, self._scaler
        # A seed for each step lets a resumed run take the steps of an unbroken one.
        seed = Random(f"{course.seed} {self._taken}").getrandbits(63)
        torch.manual_seed(seed)
        share = min((self._taken + 1) / (_WARM_UP * self._steps), 1.02 - self._taken / self._steps)
        for group, rate in zip(optimizer.param_groups, self._rates, strict=True):
            group["lr"] = rate * share if course.decay else rate
        for loss in course.losses(batch, torch.Generator().manual_seed(seed)):
            scaler.scale(loss / len(batch) if course.averaged else loss).backward()
            self._loss += loss.detach()
        if course.decay:
            scaler.unscale_(optimizer)
            torch.nn.utils.clip_grad_norm_(course.network.parameters(), 1.0)
        scaler.step(optimizer)
        scaler.update()
        optimizer.zero_grad()

    def _summed_loss(self) -> float:
        if not isfinite(loss := float(self._loss)):
            raise ReceiptxError("training has diverged: try a lower learning rate or another seed")
        return loss

    def _close(self, epoch: int) -> float:
        """End an epoch, and return its mean loss on a document."""
        loss = self._summed_loss() / sum(map(len, self.course.epochs[epoch - 1]))
        self._loss.zero_()
        return loss

    def _forecast(self, first: int, seconds: float) -> str:
        tokens = [sum(map(len, batch)) for epoch in self.course.epochs for batch in epoch]
        minutes = ceil(seconds / 60 * sum(tokens[first:]) / sum(tokens[first : self._taken]))
        wait = f"{minutes / 60:.1f} hours" if minutes > 120 else f"{minutes} min"
        return f"this will take about {wait} on this CPU; --arch trees is far quicker"

    def _weights(self) -> dict[str, torch.Tensor]:
        weights = self.course.network.named_parameters()
        return {name: one.detach() for name, one in weights if one.requires_grad}

    def _state(self) -> dict[str, Any]:
        return {
            "weights": self._weights(),
            "best": self._best,
            "optimizer": self.course.optimizer.state_dict(),
            "scaler": self._scaler.state_dict(),
            "taken": self._taken,
            "loss": self._summed_loss(),
            "history": list(map(asdict, self._history)),
        }

    def _restore(self, state: dict[str, Any]) -> None:
        self.course.network.load_state_dict(state["weights"], strict=False)
        # The groups stay as they are, since they say which kernels suit this device.
        groups = self.course.optimizer.state_dict()["param_groups"]
        self.course.optimizer.load_state_dict(state["optimizer"] | {"param_groups": groups})
        if state["scaler"]:  # A device that needs no scaler leaves its state empty.
            self._scaler.load_state_dict(state["scaler"])
        self._best, self._taken = state["best"], state["taken"]
        self._loss.fill_(state["loss"])
        self._history = [Epoch(**epoch) for epoch in state["history"]]
