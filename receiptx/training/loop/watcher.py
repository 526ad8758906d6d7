"""What a training run tells whoever watches it."""

from collections.abc import Sequence

from receiptx.training.loop.history import Epoch


class Watcher:
    """Hears nothing. Override what is of interest."""

    def say(self, message: str) -> None:
        """Take a message for the user."""

    def step_done(self, epoch: int, step: int, steps: int) -> None:
        """Take note of a step, of the `steps` that each epoch has."""

    def epoch_done(self, history: Sequence[Epoch]) -> None:
        """Take the figures of all epochs so far."""

    def epochs_done(self) -> None:
        """Take note that no step or epoch follows."""
