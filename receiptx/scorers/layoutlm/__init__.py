"""LayoutLM, the paper's model. Only the network and what trains it import torch."""

from receiptx.record import FIELDS

CLASSES = (None, *FIELDS)
"""The classes of a word, in the order of the network's outputs."""
GPU_BATCH = 16
"""Windows that a GPU classifies at a time."""
