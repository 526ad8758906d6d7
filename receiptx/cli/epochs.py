"""Training on standard error: a live table on a terminal, else a line for each epoch."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from rich.console import Console, Group
from rich.live import Live
from rich.progress import Progress
from rich.text import Text

from receiptx.cli.pipes import progress, warn
from receiptx.cli.score_tables import figure, table
from receiptx.record import FIELDS
from receiptx.system.printable import printable
from receiptx.training.loop.history import Epoch, best_epoch
from receiptx.training.loop.watcher import T, Watcher

_COLUMNS = ("epoch", "loss", "number", "date", "name", "gross", "net", "token_dip", "dip")
_ROWS = 15


def _figures(epoch: Epoch) -> list[str]:
    f1 = (epoch.f1[name] for name in FIELDS)
    return [figure(value) for value in (epoch.loss, *f1, epoch.token_dip, epoch.dip)]


class _Log(Watcher):
    def say(self, message: str) -> None:
        warn(message)

    def track(self, things: Iterable[T], description: str, total: int) -> Iterable[T]:
        warn(description)
        return progress(things, description, total)

    def epoch_done(self, history: Sequence[Epoch]) -> None:
        pairs = zip(_COLUMNS[1:], _figures(history[-1]), strict=True)
        warn(f"epoch {history[-1].epoch}: {', '.join(map(' '.join, pairs))}")


class _Live(_Log):
    def __init__(self, live: Live) -> None:
        self.live = live
        self.progress = Progress(console=live.console)
        self.task = self.progress.add_task("")

    def say(self, message: str) -> None:
        if self.live.is_started:
            self.live.console.print(Text(f"receiptx: {printable(message)}"))
        else:
            warn(message)

    def step_done(self, epoch: int, step: int, steps: int) -> None:
        if step == 1 or not self.live.is_started:  # A resumed run may start within an epoch.
            self.progress.reset(self.task, total=steps, description=f"epoch {epoch}")
        self.progress.update(self.task, completed=step)
        if not self.live.is_started:
            self.live.update(self.progress)
            self.live.start()

    def epoch_done(self, history: Sequence[Epoch]) -> None:
        best = best_epoch(history)
        rows = [[f"{e.epoch}{' *' * (e is best)}", *_figures(e)] for e in history[-_ROWS:]]
        title = f"Word F1 and DIP on {best.documents} validation documents (* best)"
        self.live.update(Group(table(title, _COLUMNS, rows), self.progress))

    def epochs_done(self) -> None:
        self.progress.update(self.task, visible=False)
        self.live.stop()


@contextmanager
def watching() -> Iterator[Watcher]:
    console = Console(stderr=True)
    if not console.is_terminal:
        yield _Log()
        return
    live = Live(console=console, refresh_per_second=2, redirect_stdout=False, redirect_stderr=False)
    try:
        yield _Live(live)
    finally:
        live.stop()
