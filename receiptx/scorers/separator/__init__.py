"""The trees that judge where a bill begins. They ship with the package, apart from any model."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache, partial
from pathlib import Path

from receiptx.document.separating.boundaries import NO_CUT, Separator
from receiptx.document.separating.parts import parts_of
from receiptx.record import Record, failed, lists_bills
from receiptx.scorers.trees.forest import Features, Forest

SHIPPED = Path(__file__).parent
FORESTS = ("pages", "strips", "gaps")


@cache
def load_separator(folder: Path = SHIPPED) -> Separator:
    """Return the separator of a folder, whose forests load when they are first asked."""
    return Separator(*(partial(_logits, folder / f"{name}.npz") for name in FORESTS))


def true_parts(records: Iterable[Record]) -> Iterator[Record]:
    """Separate the documents whose truth lists several bills, so that each has its own."""
    for record in records:
        if lists_bills(record.get("truth") or {}) and not failed(record):
            yield from (part.record for part in parts_of(record, load_separator()))
        else:
            yield record


@cache
def _forest(path: Path) -> Forest:
    return Forest.load(path)


def _logits(path: Path, rows: Sequence[Features]) -> list[float]:
    *cuts, none = _forest(path).scores([*rows, NO_CUT]).tolist()
    return [cut - none for cut in cuts]
