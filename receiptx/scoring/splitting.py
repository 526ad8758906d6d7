"""`split`: divide records into a training and a test side, as the paper's scenarios do."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import cycle
from typing import Literal

from receiptx.errors import ReceiptxError
from receiptx.record import Record
from receiptx.record.validation import checked
from receiptx.scorers.separator import true_parts
from receiptx.truth.creditors import bill_groups, creditor_groups, spellings

Side = Literal["train", "test"]
Files = dict[str, list[str]]
"""The distinct bills of each creditor. Both are in an order drawn from the seed."""


def split(
    records: Iterable[Record],
    scenario: str = "s1",
    train: float = 0.8,
    fraction: float = 1.0,
    folds: int | None = None,
    fold: int | None = None,
    seed: int = 0,
    only: Side | None = None,
    report: Callable[[str], None] = lambda message: None,
) -> list[Record]:
    """Return the records in their order, each with its `split`.

    A document whose truth lists several bills is separated first.
    With "s1" both sides have the same distribution of creditors, with "s2" they share none.
    `fraction` leaves out part of the training side. `fold` counts from 0 and replaces `train`.
    """
    _check(scenario, train, fraction, folds, fold)
    if only not in (None, "train", "test"):
        raise ReceiptxError(f"the side is train or test, not {only}")
    records = list(true_parts(map(checked, records)))
    groups = creditor_groups(records)
    names = bill_groups(records)

    def draw(name: str) -> float:
        return int.from_bytes(hashlib.sha256(f"{seed} {name}".encode()).digest()[:6]) / 2**48

    files: Files = {group: [] for group in sorted(set(groups), key=draw)}
    for name, group in sorted(set(zip(names, groups, strict=True)), key=lambda p: draw(p[0])):
        files[group].append(name)
    _check_possible(records, files, scenario, folds or 2)
    if folds:
        test = set((_deal_files if scenario == "s1" else _deal_creditors)(files, folds)[fold or 0])
    else:
        size = min(max(round((1 - train) * len(set(names))), 1), len(set(names)) - 1)
        test = set((_some_of_each if scenario == "s1" else _whole_creditors)(files, size))
    sides: dict[str, Side] = dict.fromkeys(test, "test")
    sides |= dict.fromkeys(_shrunk(files, test, fraction, draw), "train")
    _report_sizes([sides.get(name) for name in names], groups, report)
    if unknown := sum(not spellings(record) for record in records):
        report(f"{unknown} of the documents name no creditor, and count as one creditor each")
    return [
        {**record, "split": sides[name]}
        for record, name in zip(records, names, strict=True)
        if name in sides and only in (None, sides[name])
    ]


def _check(
    scenario: str, train: float, fraction: float, folds: int | None, fold: int | None
) -> None:
    if scenario not in ("s1", "s2"):
        raise ReceiptxError(f"the scenario is s1 or s2, not {scenario}")
    if not (0 < train < 1 and 0 < fraction <= 1):
        raise ReceiptxError("--train must lie between 0 and 1, --fraction above 0 and up to 1")
    if (folds is None) != (fold is None):
        raise ReceiptxError("--folds and --fold go together")
    if folds is not None and (folds < 2 or fold not in range(folds)):
        raise ReceiptxError("--folds K must be at least 2, and --fold from 0 to K - 1")


def _check_possible(records: Sequence[Record], files: Files, scenario: str, parts: int) -> None:
    if scenario == "s2" and records and not any(map(spellings, records)):
        raise ReceiptxError("cannot split by creditor: no record has a truth that names one")
    have = len(files) if scenario == "s2" else sum(map(len, files.values()))
    if have < parts:
        things = "creditors" if scenario == "s2" else "distinct documents"
        raise ReceiptxError(f"cannot split: it takes {parts} {things}, and the input has {have}")


def _some_of_each(files: Files, size: int) -> list[str]:
    """Share the test places out by largest remainder, emptying no creditor while that can be."""
    total = sum(map(len, files.values()))
    quota = {group: len(own) * size // total for group, own in files.items()}

    def claim(group: str) -> tuple[bool, int]:
        remainder = len(files[group]) * size % total
        return remainder > 0 and quota[group] + 1 < len(files[group]), remainder

    for group in sorted(files, key=claim, reverse=True)[: size - sum(quota.values())]:
        quota[group] += 1
    return [name for group, own in files.items() for name in own[: quota[group]]]


def _whole_creditors(files: Files, size: int) -> list[str]:
    """Take each creditor that still fits, then the smallest other one if that comes closer."""
    test: list[str] = []
    others = []
    for own in files.values():
        if len(test) + len(own) <= size:
            test += own
        else:
            others.append(own)
    smallest = min(others, key=len)
    closer = len(others) > 1 and len(smallest) < 2 * (size - len(test))
    return test + smallest if closer or not test else test


def _deal_files(files: Files, folds: int) -> list[list[str]]:
    hands: list[list[str]] = [[] for _ in range(folds)]
    for hand, name in zip(cycle(hands), (name for own in files.values() for name in own)):
        hand.append(name)
    return hands


def _deal_creditors(files: Files, folds: int) -> list[list[str]]:
    hands: list[list[str]] = [[] for _ in range(folds)]
    for own in sorted(files.values(), key=len, reverse=True):
        min(hands, key=len).extend(own)
    return hands


def _shrunk(
    files: Files, test: set[str], fraction: float, draw: Callable[[str], float]
) -> list[str]:
    """Return a share of each creditor's training files. A smaller share lies within a larger."""
    places: dict[str, float] = {}
    for group, own in files.items():
        training = [name for name in own if name not in test]
        offset = draw(f"offset {group}")
        places |= {name: (i + offset) / len(training) for i, name in enumerate(training)}
    return sorted(places, key=places.__getitem__)[: max(round(fraction * len(places)), 1)]


def _report_sizes(
    sides: Sequence[Side | None], groups: Sequence[str], report: Callable[[str], None]
) -> None:
    counts: dict[Side | None, Counter[str]] = defaultdict(Counter)
    for side, group in zip(sides, groups, strict=True):
        counts[side][group] += 1
    train, test = counts["train"], counts["test"]
    new = sum(count for group, count in test.items() if group not in train)
    report(f"train: {train.total()} documents of {len(train)} creditors")
    report(f"test: {test.total()} documents of {len(test)} creditors, {new} from new creditors")
    if left_out := counts[None].total():
        report(f"left out by --fraction: {left_out} documents")
