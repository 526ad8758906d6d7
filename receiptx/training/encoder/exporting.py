"""Write the encoder, or another network, as ONNX with 8-bit weights."""

import logging
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
from torch import nn

from receiptx.scorers.encoder import NETWORK, PIECES
from receiptx.scorers.encoder.traits import TRAITS
from receiptx.scorers.encoder.view import PIECES_A_TOKEN
from receiptx.system.inference import quantize
from receiptx.training.encoder.network import EncoderNetwork

_STEPS = 64
"""Those from 0 to the largest weight of a row, as `quantize` rounds."""


def export(network: EncoderNetwork, vocabulary: bytes, folder: Path) -> None:
    pieces = torch.ones(9, PIECES_A_TOKEN, dtype=torch.int32)
    inputs = pieces, torch.zeros(9, TRAITS), torch.zeros(9, 9, dtype=torch.int16)
    tokens = {0: "tokens"}
    axes = {"pieces": tokens, "traits": tokens, "relations": tokens | {1: "tokens"}}
    write_int8(network, inputs, axes, folder / NETWORK)
    (folder / PIECES).write_bytes(vocabulary)


def dither(network: EncoderNetwork, seed: int) -> None:
    """Make the rounding to 8 bits a matter of chance, for a network that was recovered from them.

    Its weights start on the steps, so rounding to the nearest would undo all small changes.
    """
    dice = torch.Generator().manual_seed(seed)
    for matrix in (one.weight.data for one in network.modules() if isinstance(one, nn.Linear)):
        step = matrix.abs().amax(1, keepdim=True) / _STEPS
        matrix += step * (torch.rand(matrix.shape, generator=dice) - 0.5)


def write_int8(
    network: nn.Module,
    inputs: tuple[torch.Tensor, ...],
    axes: dict[str, dict[int, str]],
    path: Path,
) -> None:
    """`axes` names each of the sample inputs, and those of its axes whose length can vary."""
    with TemporaryDirectory() as scratch, warnings.catch_warnings(action="ignore"):
        exact = Path(scratch, path.name)
        torch.onnx.export(
            network.eval(), inputs, exact, input_names=list(axes), dynamic_axes=axes,
            opset_version=17, dynamo=False,
        )  # fmt: skip
        logging.disable(logging.WARNING)  # The quantiser gives advice through the root logger.
        try:
            quantize(exact, path)
        finally:
            logging.disable(logging.NOTSET)
