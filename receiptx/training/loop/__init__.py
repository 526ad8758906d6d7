"""The one loop that trains the encoder and LayoutLM."""

from dataclasses import dataclass

CHECKPOINT = "checkpoint.pt"
"""The file from which a killed run continues."""
DEVICES = ("auto", "cuda", "mps", "cpu")


@dataclass(frozen=True)
class Run:
    """What a user can tell the training of either network."""

    seed: int = 0
    epochs: int | None = None
    """None is the number that suits the network."""
    device: str = "auto"
