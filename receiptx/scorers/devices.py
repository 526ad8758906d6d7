"""Where a network runs in torch, and in which precision."""

import torch

from receiptx.errors import ReceiptxError


def choose_device(name: str) -> torch.device:
    present = {
        "cuda": torch.cuda.is_available(),
        "mps": torch.backends.mps.is_available(),
        "cpu": True,
    }
    if name == "auto":
        name = next(kind for kind in present if present[kind])
    if not present.get(name):
        raise ReceiptxError(f"torch finds no {name} device: try --device auto")
    return torch.device(name)


def half_precision(device: torch.device) -> torch.dtype | None:
    """Return the 16-bit type that the device computes in, or None where it would emulate one."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
        return torch.bfloat16 if native else torch.float16
    # On MPS, the gradient scaler that float16 needs misbehaves in most releases of torch.
    # Older releases cannot say whether the CPU has bfloat16.
    native = getattr(torch.cpu, "_is_avx512_bf16_supported", bool)()
    return torch.bfloat16 if device.type == "cpu" and native else None


def moved(tensor: torch.Tensor, device: torch.device) -> torch.Tensor:
    """Copy a tensor to a device. Only with CUDA is it safe not to wait for the copy."""
    return tensor.to(device, non_blocking=device.type == "cuda")
