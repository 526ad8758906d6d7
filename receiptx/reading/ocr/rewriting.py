"""Rewrite PP-OCR's ONNX graphs for grey pictures, Latin text and int8 arithmetic."""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import NodeProto, helper, numpy_helper

from receiptx.reading.picture.arrays import Floats

# Without VNNI, x86 adds two u8 * s8 products in 16 bits. 2 * 255 * 64 still fits there, so
# weights within this bound give the same sums on every CPU.
WEIGHT_BOUND = 64
SIGNS = "€–—‘’“”•™"
GELU = ["Div", "Erf", "Add", "Mul", "Mul"]
Step = tuple[str, list[str], dict[str, Any]]


class Graph:
    """A model as a list of nodes and a table of weights, without its Identity nodes."""

    def __init__(self, path: Path) -> None:
        self.model = onnx.load(path)
        self.weights = {w.name: numpy_helper.to_array(w) for w in self.model.graph.initializer}
        self.nodes: list[NodeProto] = []
        same: dict[str, str] = {}
        for node in self.model.graph.node:
            node.input[:] = [same.get(name, name) for name in node.input]
            if node.op_type == "Identity":
                same[node.output[0]] = node.input[0]
            elif self._is_bias(node):
                self.nodes[-1].input.append(self.add(self.weights[node.input[1]].ravel()))
                self.nodes[-1].output[0] = node.output[0]
            else:
                self.nodes.append(node)

    def _is_bias(self, node: NodeProto) -> bool:
        return (
            node.op_type == "Add"
            and self.nodes[-1].op_type in ("Conv", "ConvTranspose")
            and node.input[0] == self.nodes[-1].output[0]
            and node.input[1] in self.weights
        )

    def add(self, weight: Any) -> str:
        name = f"weight{len(self.weights)}"
        self.weights[name] = np.asarray(weight)
        return name

    def serialize(self) -> bytes:
        used = {name for node in self.nodes for name in node.input}
        graph = helper.make_graph(
            self.nodes,
            self.model.graph.name,
            [helper.make_tensor_value_info("x", onnx.TensorProto.FLOAT, [1, 1, "h", "w"])],
            [helper.make_tensor_value_info(self.nodes[-1].output[0], onnx.TensorProto.FLOAT, None)],
            [numpy_helper.from_array(w, name) for name, w in self.weights.items() if name in used],
        )
        opsets = [*self.model.opset_import, helper.make_opsetid("com.microsoft", 1)]
        model = helper.make_model(graph, opset_imports=opsets, ir_version=self.model.ir_version)
        model.metadata_props.extend(self.model.metadata_props)
        return bytes(model.SerializeToString())


def rewrite(source: Path, int8: bool, line_height: int) -> bytes:
    """Return the detector, or with a line height the recogniser, as an ONNX model."""
    graph = Graph(source)
    take_grey(graph)
    pool_globally(graph)
    if line_height:
        keep_latin(graph)
        take_height(graph, line_height)
    if int8:
        quantize_blocks(graph)
    return graph.serialize()


def take_grey(graph: Graph) -> None:
    """Three equal channels through the first convolution are one through its summed kernels."""
    name = graph.nodes[0].input[1]
    graph.weights[name] = graph.weights[name].sum(axis=1, keepdims=True)


def keep_latin(graph: Graph) -> None:
    """Cut the output layer to Latin letters and signs. Class 0 is CTC's blank, the last a space."""
    (entry,) = graph.model.metadata_props
    characters = entry.value.splitlines()
    kept = [i for i, c in enumerate(characters) if c < "ƀ" or c in SIGNS or c in "ȘșȚț"]
    entry.value = "".join(characters[i] for i in kept)
    classes = [0, *(i + 1 for i in kept), len(characters) + 1]
    for node in graph.nodes[-3:-1]:
        graph.weights[node.input[1]] = graph.weights[node.input[1]][..., classes]


def take_height(graph: Graph, height: int) -> None:
    """Let the recogniser take lines of another height, by pooling over what is left of it."""
    (pool,) = (node for node in graph.nodes if node.op_type == "AveragePool")
    for attribute in pool.attribute:
        if attribute.name in ("kernel_shape", "strides"):
            attribute.ints[0] = -(-height // 16)


def quantize_blocks(graph: Graph) -> None:
    """Run each block of pointwise convolution, GELU and pointwise convolution in int8.

    Activations are scaled as they come, so no calibration data is needed. GELU is
    approximated by tanh, whose error is far below that of int8.
    """
    nodes, kinds = graph.nodes, [node.op_type for node in graph.nodes]
    starts = [i for i in range(len(nodes)) if kinds[i : i + 7] == ["Conv", *GELU, "Conv"]]
    for i in reversed(starts):
        widen, narrow = nodes[i], nodes[i + 6]
        source, last = widen.input[0], nodes[i + 7]
        steps: list[Step] = [
            ("Transpose", [], {"perm": [0, 2, 3, 1]}),
            ("DynamicQuantizeMatMul", _quantized(graph, widen), {"domain": "com.microsoft"}),
            ("FastGelu", [], {"domain": "com.microsoft"}),
            ("DynamicQuantizeMatMul", _quantized(graph, narrow), {"domain": "com.microsoft"}),
            ("Transpose", [], {"perm": [0, 3, 1, 2]}),
        ]
        if last.op_type == "Add" and source in last.input:
            # With the shortcut inside, the runtime merges each Transpose into its own reordering.
            steps.insert(-1, ("Add", [f"{last.output[0]}.0"], {}))
            nodes[i : i + 8] = _chain(source, steps, last.output[0])
        else:
            nodes[i : i + 7] = _chain(source, steps, narrow.output[0])


def pool_globally(graph: Graph) -> None:
    """A mean over height and width by this name needs no change of the memory layout."""
    for node in graph.nodes:
        if node.op_type == "ReduceMean" and helper.get_node_attr_value(node, "axes") == [2, 3]:
            node.op_type = "GlobalAveragePool"
            del node.attribute[:]


def _quantized(graph: Graph, conv: NodeProto) -> list[str]:
    matrix: Floats = graph.weights[conv.input[1]][:, :, 0, 0].T
    scale = np.maximum(np.abs(matrix).max(axis=0), 1e-12) / WEIGHT_BOUND
    return [graph.add(np.rint(matrix / scale).astype(np.int8)), graph.add(scale), "", conv.input[2]]


def _chain(source: str, steps: list[Step], target: str) -> list[NodeProto]:
    nodes = []
    for k, (kind, weights, options) in enumerate(steps):
        nodes.append(helper.make_node(kind, [source, *weights], [f"{target}.{k}"], **options))
        source = f"{target}.{k}"
    nodes[-1].output[0] = target
    return nodes
