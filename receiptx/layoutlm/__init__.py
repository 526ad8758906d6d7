"""LayoutLM, the paper's model. Only the network and what trains it import torch."""

from importlib import import_module

from receiptx.errors import MissingExtraError

CHECKPOINT = "checkpoint.pt"
"""The file from which a killed run continues."""


def require_extra(feature: str = "a LayoutLM model") -> None:
    try:
        for name in ("torch", "transformers", "matplotlib"):
            import_module(name)
    except ImportError:
        raise MissingExtraError(feature, "layoutlm") from None
