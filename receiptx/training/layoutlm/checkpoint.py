"""The state of a run after an epoch, in one file that is replaced whole."""

import hashlib
import pickle
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import orjson
import torch

from receiptx.errors import ReceiptxError
from receiptx.training.layoutlm.history import Epoch
from receiptx.training.layoutlm.settings import Settings


@dataclass
class Checkpoint:
    run: dict[str, Any]
    """What must be the same for a run to continue."""
    history: list[Epoch]
    trainer: dict[str, Any]
    best_weights: dict[str, torch.Tensor]

    def save(self, path: Path) -> None:
        draft = path.with_suffix(".tmp")
        with draft.open("wb") as file:
            torch.save({**vars(self), "history": [asdict(epoch) for epoch in self.history]}, file)
        draft.replace(path)

    def resume_from(self, path: Path) -> None:
        try:
            saved = torch.load(path, map_location="cpu", weights_only=True)
        except (OSError, RuntimeError, EOFError, pickle.UnpicklingError):
            raise ReceiptxError(f"{path} is damaged: start again without --resume") from None
        if changed := [name for name in self.run if self.run[name] != saved["run"].get(name)]:
            raise ReceiptxError(
                f"cannot resume: the run began with other {', '.join(changed)}. "
                "Give the same again, or start anew without --resume"
            )
        self.history = [Epoch(**epoch) for epoch in saved["history"]]
        self.trainer, self.best_weights = saved["trainer"], saved["best_weights"]


def describe_run(settings: Settings, documents: Sequence[str]) -> dict[str, Any]:
    """Return what identifies a run. It may continue on another device and for more epochs."""
    run = asdict(settings) | {"documents": hashlib.sha256(orjson.dumps(documents)).hexdigest()}
    return {name: run[name] for name in run if name not in ("device", "epochs", "test_batch_size")}
