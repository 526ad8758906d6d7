"""Learn to recognise single creditors, and how each prints its values."""

import re
from collections import ChainMap, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from receiptx.bill.candidates import Day
from receiptx.bill.proposals import Proposals
from receiptx.record import Truth
from receiptx.scorers.habits import prints_of, propose_numbers, shape_of
from receiptx.scorers.marks import legal_names, marks_of
from receiptx.scorers.memory import Memory, Remembered
from receiptx.scorers.names import is_print_of
from receiptx.training.examples import Example
from receiptx.values.compare import accepted_values, fold, is_right

_THIRD_PARTY_FROM = 3


@dataclass(frozen=True)
class Lesson:
    """What one document with known values teaches about its seller."""

    name: str
    name_is_printed: bool
    legal_names: list[str]
    marks: dict[str, int]
    traits: dict[str, float]
    """The share of the prints with a trait that are right."""
    shapes: dict[str, bool]
    order: str | None


def lesson_of(example: Example, name: str) -> Lesson:
    proposals, numbers = example.proposals, accepted_values(example.truth, "invoicenumber")
    shapes = {shape_of(str(one)): False for one in numbers if one}
    if shape := _unproposed_shape(proposals, example.truth):
        shapes[shape], kept = True, list(proposals.candidates["invoicenumber"])
        propose_numbers(shape, proposals)
        example = replace(example)
        proposals.candidates["invoicenumber"] = kept
    return Lesson(
        name,
        any(is_print_of(name, one) for one in example.candidates["creditorname"]),
        sorted(legal_names(proposals)),
        marks_of(proposals.document),
        dict(ChainMap(*(_traits(example, field) for field in example.right))),
        shapes,
        _order(example),
    )


def _unproposed_shape(proposals: Proposals, truth: Truth) -> str | None:
    """Return the shape of a right number that is printed, and is no candidate."""
    found = proposals.candidates["invoicenumber"]
    if any(is_right("invoicenumber", one.value, truth) for one in found):
        return None
    for number in filter(None, accepted_values(truth, "invoicenumber")):
        spaced = " ?".join(map(re.escape, "".join(str(number).split())))
        if printed := re.search(spaced, proposals.document.text, re.IGNORECASE):
            return shape_of(printed[0])
    return None


def _order(example: Example) -> str | None:
    """Return the order in which the right date is printed, if its figures tell that."""
    judged = zip(
        example.candidates["documentdate"], example.right.get("documentdate", ()), strict=False
    )
    days = (day for day, is_true in judged if is_true and isinstance(day, Day))
    in_figures = (one for day in days for one in day.mentions if fold(one.span.text).isdigit())
    orders = {one.order for one in in_figures} & {"dmy", "mdy"}
    return orders.pop() if len(orders) == 1 else None


def _traits(example: Example, field: str) -> dict[str, float]:
    """A value that was misread shows its place too. One that is not printed teaches nothing."""
    seen, right = defaultdict(set), defaultdict(set)
    wanted = example.wanted.get(field, example.right[field])
    for one, is_true, is_near in zip(
        example.candidates[field], example.right[field], wanted, strict=True
    ):
        for place, traits in prints_of(field, one, example.proposals).items():
            for trait in traits:
                seen[trait].add(place)
                if is_true or (is_near and one.value is not None):
                    right[trait].add(place)
    return {trait: len(right[trait]) / len(seen[trait]) for trait in seen} if right else {}


def remembered(
    lessons: Sequence[Lesson], common: Collection[str] = (), recency: float = 1.0
) -> Remembered:
    """Sum up one seller's lessons. Each counts `recency` times as much as the one before."""
    own = [{mark: one.marks[mark] for mark in one.marks if mark not in common} for one in lessons]
    seen: dict[str, float] = defaultdict(float)
    credit: dict[str, float] = defaultdict(float)
    for lesson in lessons:
        for trait, share in lesson.traits.items():
            seen[trait] = seen[trait] / recency + 1
            credit[trait] = credit[trait] / recency + share
    shares = {one: round(credit[one] / (seen[one] + 0.3), 2) for one in sorted(credit)}
    return Remembered(
        name=lessons[-1].name,
        name_is_printed=2 * sum(one.name_is_printed for one in lessons) > len(lessons),
        legal_names=sorted({name for one in lessons for name in one.legal_names}),
        marks=dict(sorted(item for one in own for item in one.items())),
        usual_weight=sum(sum(one.values()) for one in own) / len(own),
        wordings={trait: share for trait, share in shares.items() if share >= 0.1},
        shapes=dict(sorted(item for one in lessons for item in one.shapes.items())),
        order=next((one.order for one in reversed(lessons) if one.order), None),
    )


def remember(examples: Sequence[Example]) -> Memory:
    sellers: dict[str, list[Lesson]] = defaultdict(list)
    owners: dict[str, set[str]] = defaultdict(set)
    for example in examples:
        if name := next(filter(None, accepted_values(example.truth, "creditorname")), None):
            sellers[fold(str(name))].append(lesson := lesson_of(example, str(name)))
            for mark in lesson.marks:
                owners[mark].add(example.creditor)
    # What several creditors print is the customer's, or that of a till's maker.
    common = {mark for mark, creditors in owners.items() if len(creditors) > 1}
    creditors = [remembered(lessons, common) for lessons in sellers.values()]
    return Memory((), _third_parties(examples)).with_later(Memory(creditors))


def _third_parties(examples: Sequence[Example]) -> set[str]:
    printers = defaultdict(set)
    for example in examples:
        for name in legal_names(example.proposals) if "creditorname" in example.right else ():
            printers[name].add(example.creditor)
    return {name for name, creditors in printers.items() if len(creditors) >= _THIRD_PARTY_FROM}
