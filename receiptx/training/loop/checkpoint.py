"""The state of a run, in one file that is replaced whole."""

import hashlib
import pickle
from collections.abc import Iterable, Mapping
from pathlib import Path
from time import monotonic
from typing import Any

import orjson
import torch

from receiptx.errors import ReceiptxError
from receiptx.record import Record
from receiptx.training.loop import CHECKPOINT
from receiptx.truth.creditors import identity

_WORK_A_SAVE = 30
"""After a save, training goes on for at least so many times as long as the save took."""
_SECONDS_WITHIN_AN_EPOCH = 300
_FORMAT = 2


class Checkpoint:
    def __init__(self, folder: Path, settings: Mapping[str, Any], records: Iterable[Record]):
        """A run continues only with the same settings, and the same documents and truth."""
        self.folder, self.path = folder, folder / CHECKPOINT
        documents = [(identity(record), record.get("truth")) for record in records]
        digest = hashlib.sha256(orjson.dumps(documents, option=orjson.OPT_SORT_KEYS)).hexdigest()
        self._run = {**settings, "documents": digest}
        self._saved_at, self._took = monotonic(), 0.0

    def is_due(self, after_an_epoch: bool) -> bool:
        wait = max(_WORK_A_SAVE * self._took, 0 if after_an_epoch else _SECONDS_WITHIN_AN_EPOCH)
        return monotonic() - self._saved_at >= wait

    def save(self, state: dict[str, Any]) -> None:
        started, draft = monotonic(), self.path.with_suffix(".tmp")
        with draft.open("wb") as file:
            torch.save({"format": _FORMAT, "run": self._run, "state": state}, file)
        draft.replace(self.path)
        self._saved_at = monotonic()
        self._took = self._saved_at - started

    def load(self) -> dict[str, Any] | None:
        self.path.with_suffix(".tmp").unlink(missing_ok=True)
        if not self.path.exists():
            return None
        advice = "start anew with --overwrite and without --resume"
        try:
            saved = torch.load(self.path, map_location="cpu", weights_only=True)
        except (OSError, RuntimeError, EOFError, pickle.UnpicklingError):
            raise ReceiptxError(f"{self.path} is damaged: {advice}") from None
        if saved.get("format") != _FORMAT:
            raise ReceiptxError(f"cannot resume a run of another version of receiptx: {advice}")
        if changed := [name for name in self._run if self._run[name] != saved["run"].get(name)]:
            raise ReceiptxError(
                f"cannot resume: the run began with other {', '.join(changed)}. "
                f"Give the same again, or {advice}"
            )
        return dict(saved["state"])
