"""Recover the encoder's weights for torch from its ONNX file, which is all that ships."""

from collections.abc import Iterator
from pathlib import Path

import onnx
import torch
from onnx.numpy_helper import to_array
from torch import Tensor

from receiptx.scorers.encoder import NETWORK, PIECES
from receiptx.training.encoder.network import EncoderNetwork


def recovered(folder: Path) -> tuple[EncoderNetwork, bytes]:
    """Return the network with its vocabulary. Its matrices keep the rounding to 8 bits."""
    state = dict(_weights(onnx.load(folder / NETWORK).graph))
    pieces, width = state["words.weight"].shape
    network = EncoderNetwork(pieces, width, sum(name.endswith("qkv.weight") for name in state))
    network.load_state_dict({name: state[name] for name in network.state_dict()})
    return network, (folder / PIECES).read_bytes()


def _weights(graph: onnx.GraphProto) -> Iterator[tuple[str, Tensor]]:
    stored = {one.name: torch.tensor(to_array(one)) for one in graph.initializer}

    def whole(name: str) -> Tensor:
        zero, scale = (stored[name.replace("quantized", one)] for one in ("zero_point", "scale"))
        return (stored[name].float() - zero.float()) * scale

    yield "words.weight", whole("words.weight_quantized")
    for node in graph.node:
        source = node.input[0] if node.input else ""
        if node.op_type == "Identity" and source in stored:  # Equal weights are stored once.
            stored[node.output[0]] = stored[source]
        elif node.op_type == "MatMulInteger":
            yield f"{_module_of(node.name)}.weight", whole(node.input[1]).T
        elif node.op_type == "Flatten" and source in stored:
            # The exporter has added the two leanings up, and only their sum matters.
            table = stored[source]
            yield "lean_by_place", table[:, :, 0]
            yield "lean_by_kinship", table[:, 0] - table[:, 0, :1]
    yield from stored.items()


def _module_of(node: str) -> str:
    """Nodes are named like /layers.0/qkv/MatMul, and in a sequence /of_token/of_token.0/MatMul."""
    first, *inner = node.split("/")[1:-1]
    return inner[0] if inner and inner[0].startswith(first) else ".".join([first, *inner])
