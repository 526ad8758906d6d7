"""Learn to recognise single creditors, and how each words its values."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from receiptx.scorers.memory import (
    Memory,
    Remembered,
    legal_names,
    marks_of,
    printed_name,
    wordings_of,
)
from receiptx.training.examples import Example
from receiptx.values.compare import accepted_values, fold

_THIRD_PARTY_FROM = 3


def remember(examples: Sequence[Example]) -> Memory:
    groups: dict[str, list[Example]] = defaultdict(list)
    for example in examples:
        if name := _preferred(example):
            groups[fold(name)].append(example)
    marks = {key: [marks_of(one.proposals.document) for one in groups[key]] for key in groups}
    # What several creditors print is the customer's, or that of a till's maker.
    owners: dict[str, set[str]] = defaultdict(set)
    for key, group in groups.items():
        for example, found in zip(group, marks[key], strict=True):
            for mark in found:
                owners[mark].add(example.creditor)
    common = {mark for mark, creditors in owners.items() if len(creditors) > 1}
    creditors = [_creditor(group, marks[key], common) for key, group in groups.items()]
    return Memory((), _third_parties(examples)).with_later(Memory(creditors))


def _preferred(example: Example) -> str | None:
    names = accepted_values(example.truth, "creditorname")
    return next((str(name) for name in names if name), None)


def _third_parties(examples: Sequence[Example]) -> set[str]:
    printers = defaultdict(set)
    for example in examples:
        for name in legal_names(example.proposals) if "creditorname" in example.right else ():
            printers[name].add(example.creditor)
    return {name for name, creditors in printers.items() if len(creditors) >= _THIRD_PARTY_FROM}


def _creditor(examples: list[Example], marks: list[dict[str, int]], common: set[str]) -> Remembered:
    own = [{mark: weight for mark, weight in one.items() if mark not in common} for one in marks]
    seen: Counter[str] = Counter()
    credit: dict[str, float] = defaultdict(float)
    for example in examples:
        for field, verdicts in example.right.items():
            if not any(verdicts):
                continue
            pairs = list(zip(example.candidates[field], verdicts, strict=True))
            seen.update(set().union(*(wordings_of(field, one) for one, _ in pairs)))
            right = set().union(*(wordings_of(field, one) for one, good in pairs if good))
            # A date that stands under several labels says little of which one is meant.
            for wording in right:
                credit[wording] += 1 / len(right) if field == "documentdate" else 1
    name = _preferred(examples[-1])
    printed = sum(printed_name(name, one.proposals) is not None for one in examples)
    return Remembered(
        name=name,
        name_is_printed=2 * printed > len(examples),
        legal_names=sorted(set().union(*(legal_names(one.proposals) for one in examples))),
        marks=dict(sorted(item for one in own for item in one.items())),
        usual_weight=sum(sum(one.values()) for one in own) / len(own),
        wordings={one: round(credit[one] / (seen[one] + 0.3), 2) for one in sorted(credit)},
    )
