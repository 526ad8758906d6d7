"""Run ONNX networks. No other module imports ONNX Runtime, which ruff enforces."""

from pathlib import Path
from typing import TypeAlias

import onnxruntime  # noqa: TID251 - the package's __init__ has switched its telemetry off

Session: TypeAlias = onnxruntime.InferenceSession

# For a program that imported ONNX Runtime before receiptx: nothing is reported of our networks.
onnxruntime.disable_telemetry_events()


def open_session(model: bytes, threads: int = 1) -> Session:
    """Load a network for the CPU."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.enable_mem_pattern = False  # a pattern is kept for each shape, and no two inputs match
    options.log_severity_level = 3
    return Session(model, options, ["CPUExecutionProvider"])


def quantize(exact: Path, small: Path) -> None:
    """Write a network with 8-bit weights. Seven bits are used, which no CPU's sums overflow on."""
    from onnxruntime.quantization import quantize_dynamic  # noqa: TID251

    quantize_dynamic(exact, small, ["MatMul", "Gather"], per_channel=True, reduce_range=True)
