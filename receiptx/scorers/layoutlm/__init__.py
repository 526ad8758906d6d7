"""LayoutLM, the paper's model. Only the network and what trains it import torch."""

from importlib import import_module

from receiptx.errors import MissingExtraError
from receiptx.record import FIELDS

CLASSES = (None, *FIELDS)
"""The classes of a word, in the order of the network's outputs."""
GPU_BATCH = 16
"""Windows that a GPU classifies at a time."""


def require_extra(feature: str = "a LayoutLM model") -> None:
    try:
        for name in ("torch", "transformers", "matplotlib"):
            import_module(name)
    except ImportError:
        raise MissingExtraError(feature, "layoutlm") from None
