"""What a training run tells whoever watches it."""

from collections.abc import Iterable, Sequence
from typing import TypeVar

from receiptx.training.loop.history import Epoch

T = TypeVar("T")


class Watcher:
    """Hears nothing. Override what is of interest."""

    def say(self, message: str) -> None:
        """Take a message for the user."""

    def track(self, things: Iterable[T], description: str, total: int) -> Iterable[T]:
        """Pass on things that take long to make."""
        return things

    def step_done(self, epoch: int, step: int, steps: int) -> None:
        """Take note of a step, of the `steps` that each epoch has."""

    def epoch_done(self, history: Sequence[Epoch]) -> None:
        """Take the figures of all epochs so far."""

    def epochs_done(self) -> None:
        """Take note that no step or epoch follows."""
