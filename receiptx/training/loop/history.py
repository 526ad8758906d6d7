"""What each epoch reached on the validation documents, as a file and as a plot."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

import orjson

from receiptx.record import FIELDS
from receiptx.scoring.report import Report


@dataclass(frozen=True)
class Epoch:
    epoch: int
    loss: float
    f1: dict[str, float | None]
    """Over words, by class."""
    dip: float | None
    token_dip: float | None
    documents: int
    seconds: float

    @classmethod
    def of(cls, epoch: int, loss: float, report: Report, seconds: float) -> "Epoch":
        f1 = {name: report.words.classes[name].f1 for name in FIELDS}
        return cls(
            epoch, loss, f1, report.dip, report.token_dip, report.documents, round(seconds, 1)
        )

    @property
    def mean_f1(self) -> float:
        return fmean([value for value in self.f1.values() if value is not None] or [0])


def best_epoch(history: Sequence[Epoch]) -> Epoch:
    """Return the epoch with the best DIP. On few documents ties are common, and F1 breaks them."""
    return max(history, key=lambda e: (e.dip or 0, e.token_dip or 0, e.mean_f1, e.epoch))


def write_history(history: Sequence[Epoch], path: Path) -> None:
    path.write_bytes(b"".join(orjson.dumps(epoch) + b"\n" for epoch in history))


def plot_history(history: Sequence[Epoch], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(10, 4), layout="constrained")
    by_epoch, against = figure.subplots(1, 2, sharey=True)
    epochs, f1 = [epoch.epoch for epoch in history], [epoch.mean_f1 for epoch in history]
    for name in ("dip", "token_dip"):
        values = [getattr(epoch, name) for epoch in history]
        by_epoch.plot(epochs, values, marker=".", label=name)
        against.plot(f1, values, "o", alpha=0.7, label=name)
    by_epoch.plot(epochs, f1, marker=".", label="mean F1 of words")
    by_epoch.axvline(best_epoch(history).epoch, color="grey", linestyle=":", label="epoch kept")
    by_epoch.set(xlabel="epoch", ylim=(-0.02, 1.02))
    by_epoch.locator_params(axis="x", integer=True)
    by_epoch.legend()
    against.plot([0, 1], [0, 1], color="lightgrey", zorder=0, label="DIP = F1")
    against.set(xlabel="mean F1 of words", ylabel="DIP", xlim=(-0.02, 1.02))
    against.legend(title="a point for each epoch")
    figure.suptitle(f"F1 against DIP on {history[-1].documents} validation documents")
    figure.savefig(path, dpi=100)
