"""What a LayoutLM run can be told."""

from dataclasses import dataclass

from receiptx.scorers.layoutlm import GPU_BATCH

LEARNING_RATES = {"adamw": 5e-5, "sgd": 0.001}
"""The optimisers, each with the rate that suits it."""


@dataclass(frozen=True)
class Settings:
    base: str = "microsoft/layoutlm-base-uncased"
    device: str = "auto"
    epochs: int = 10
    optimizer: str = "adamw"
    learning_rate: float = LEARNING_RATES["adamw"]
    batch_size: int | None = None
    """Documents a step. With None, steps have like numbers of tokens."""
    test_batch_size: int = GPU_BATCH
    """Windows that a GPU classifies at a time."""
    decay: bool = True
    """Warm the learning rate up, let it fall to zero, and clip gradients."""
    field_weight: float = 5.0
    """How many words of no class weigh as much as one word of a field."""
    dip_weight: float = 1.0
    """The weight of the DIP loss beside the mean cross-entropy."""
    seed: int = 0


PRESETS = {
    "default": Settings(),
    "paper": Settings(
        epochs=200,
        optimizer="sgd",
        learning_rate=0.001,
        batch_size=8,
        test_batch_size=4,
        decay=False,
        field_weight=1.0,
        dip_weight=0.0,
    ),
}
