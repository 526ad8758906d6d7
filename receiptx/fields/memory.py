"""What a model learns about single creditors: how to know them, their name and their habits.

Marks and habits are kept as hashes, so a model holds no text but its creditors' names.
"""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from jellyfish import levenshtein_distance
from numpy.typing import NDArray

from receiptx.fields.candidate import Candidate
from receiptx.fields.lessons import Lesson
from receiptx.fields.proposals import Proposals, Scorer
from receiptx.values.compare import accepted_values, fold

_IDENTIFIER = re.compile(r"\d(?:[ /.()-]{0,2}\d){6,}")
_HEADING_LINES = 6
_BYSTANDER_FROM = 3
_SURE = 3
"""The weight of shared marks from which a creditor is known. An identifier has 2, a line 1."""
_HABIT_LOGITS = {
    "invoicenumber": 9.0, "creditorname": 7.0, "documentdate": 4.0, "grossamount": 3.0,
    "netamount": 3.0,
}  # fmt: skip


def _digest(text: str) -> str:
    return hashlib.blake2s(text.encode(errors="replace"), digest_size=5).hexdigest()


def marks_of(proposals: Proposals) -> dict[str, int]:
    """Return what identifies the seller on a document, each with its weight."""
    document = proposals.document
    names = proposals.candidates["creditorname"]
    addressed = {
        span.line.index for one in names if one.features.get("addressee") for span in one.spans
    }
    addressed = {index + step for index in addressed for step in range(4)}
    marks = {_digest(domain): 1 for domain in document.domains}
    for line in document.page_lines.get(document.front, [])[:_HEADING_LINES]:
        text = fold(line.text)
        if len(text) > 2 and not (line.dates or line.amounts or line.index in addressed):
            marks[_digest(text)] = 1
    for line in document.lines:
        keyed = not line.concepts.isdisjoint(("tax_id", "phone", "bank", "register"))
        if keyed and "your" not in line.concepts and line.page not in document.backs:
            marks |= {_digest(re.sub(r"\D", "", one)): 2 for one in _IDENTIFIER.findall(line.text)}
    return marks


def _habits(field: str, candidate: Candidate) -> set[str]:
    habits = (
        [fold(candidate.value or "").replace("l", "i")]
        if field == "creditorname"
        else candidate.habits
    )
    return {_digest(f"{field} {habit}") for habit in habits}


@dataclass(frozen=True)
class Creditor:
    """One seller: a branch that trades under its own name is one, and its chain is none."""

    name: str | None
    """As the user spells it."""
    name_is_printed: bool
    legal_names: list[str]
    """The names with a legal form on its documents. A document with others is another firm's."""
    marks: dict[str, int]
    usual_weight: float
    """What the marks of one of its documents weigh."""
    habits: dict[str, float]
    """The share of the values printed in a certain way that were right."""


@dataclass(frozen=True)
class Known:
    creditor: Creditor
    name: Candidate | None
    """The creditor's name, where the document bears it out."""


class Memory:
    def __init__(self, creditors: Iterable[Creditor] = (), bystanders: Iterable[str] = ()) -> None:
        self.bystanders = frozenset(bystanders)
        """The names that several creditors print and that are none's: the user's own, above all."""
        self.creditors = list(creditors)
        self._by_mark: dict[str, list[int]] = defaultdict(list)
        for number, creditor in enumerate(self.creditors):
            for mark in creditor.marks:
                self._by_mark[mark].append(number)

    def scorer(self, scorer: Scorer, known: Known | None) -> Scorer:
        """Return a scorer that favours a known creditor's habits, and shuns bystanders."""
        habits = dict.fromkeys(self.bystanders, -1.0) | (known.creditor.habits if known else {})

        def with_habits(field: str, candidates: Sequence[Candidate]) -> NDArray[np.float64]:
            if not known and field != "creditorname":
                return scorer(field, candidates)
            shares = [
                max((habits.get(habit, 0.0) for habit in _habits(field, one)), default=0.0)
                for one in candidates
            ]
            return scorer(field, candidates) + _HABIT_LOGITS[field] * np.array(shares, np.float64)

        return with_habits

    def recall(self, proposals: Proposals) -> Known | None:
        if not self.creditors:
            return None
        marks = marks_of(proposals)
        # The latest lesson wins a tie, so a user's corrections overrule the embedded model's.
        ranked = sorted(self._shared(marks).items(), key=lambda one: (-one[1], -one[0]))[:4]
        found, legal = None, _legal_names(proposals) - self.bystanders
        for number, weight in ranked:
            creditor = self.creditors[number]
            share = weight / max(min(creditor.usual_weight, sum(marks.values())), 1)
            name = _printed_name(creditor, proposals) if weight >= 2 else None
            certain = weight > _SURE and share >= 0.6
            familiar = not legal or not legal.isdisjoint(creditor.legal_names)
            if not name and certain and familiar and creditor.name and not creditor.name_is_printed:
                name = Candidate(creditor.name, {}, origin="derived")
            if name:
                return Known(creditor, name)
            if not found and weight >= _SURE and share >= 0.3:
                found = Known(creditor, None)
        return found

    def learned(self, lessons: Sequence[Lesson]) -> "Memory":
        """Return this memory with the creditors of more documents, which replace their like."""
        groups: dict[str, list[Lesson]] = defaultdict(list)
        for lesson in lessons:
            if not lesson.generated and (name := _preferred(lesson)):
                groups[fold(name)].append(lesson)
        marks = {key: [marks_of(one.proposals) for one in group] for key, group in groups.items()}
        # What several creditors print is the customer's, or that of a till's maker.
        owners: dict[str, set[str]] = defaultdict(set)
        for key, group in groups.items():
            for lesson, found in zip(group, marks[key], strict=True):
                for mark in found:
                    owners[mark].add(lesson.creditor)
        common = {mark for mark, creditors in owners.items() if len(creditors) > 1}
        new = [_creditor(group, marks[key], common) for key, group in groups.items()]
        taught = Memory(new)
        kept = [one for one in self.creditors if not taught._replaces(one)]
        sellers = {habit for creditor in new for habit in creditor.habits}
        return Memory([*kept, *new], (self.bystanders | _bystanders(lessons)) - sellers)

    def _shared(self, marks: dict[str, int]) -> Counter[int]:
        """Return the weight of the marks that each creditor has too, by its place."""
        shared: Counter[int] = Counter()
        for mark, weight in marks.items():
            shared.update(dict.fromkeys(self._by_mark.get(mark, ()), weight))
        return shared

    def _replaces(self, old: Creditor) -> bool:
        return any(
            weight >= max(_SURE, 0.6 * self.creditors[number].usual_weight)
            for number, weight in self._shared(old.marks).items()
        )


def _legal_names(proposals: Proposals) -> set[str]:
    names = (one for one in proposals.candidates["creditorname"] if one.features.get("legal_form"))
    return {habit for name in names for habit in _habits("creditorname", name)}


def _bystanders(lessons: Sequence[Lesson]) -> set[str]:
    printers = defaultdict(set)
    for lesson in lessons:
        if "creditorname" in lesson.right:
            for name in _legal_names(lesson.proposals):
                printers[name].add(lesson.creditor)
    return {name for name, creditors in printers.items() if len(creditors) >= _BYSTANDER_FROM}


def _preferred(lesson: Lesson) -> str | None:
    return next((str(name) for name in accepted_values(lesson.truth, "creditorname") if name), None)


def _printed_name(creditor: Creditor, proposals: Proposals) -> Candidate | None:
    """Find the creditor's name on a document, with as many slips as OCR makes."""
    if not creditor.name:
        return None
    wanted = fold(creditor.name)
    for candidate in proposals.candidates["creditorname"]:
        printed = fold(candidate.value or "")
        slips = (
            len(wanted) // 10 if re.findall(r"\d+", printed) == re.findall(r"\d+", wanted) else 0
        )
        if (
            abs(len(printed) - len(wanted)) <= slips
            and levenshtein_distance(printed, wanted) <= slips
        ):
            return Candidate(creditor.name, candidate.features, candidate.spans)
    return None


def _creditor(lessons: list[Lesson], marks: list[dict[str, int]], common: set[str]) -> Creditor:
    own = [{mark: weight for mark, weight in one.items() if mark not in common} for one in marks]
    seen: Counter[str] = Counter()
    right: Counter[str] = Counter()
    for lesson in lessons:
        for field, verdicts in lesson.right.items():
            if any(verdicts):
                pairs = list(zip(lesson.candidates[field], verdicts, strict=True))
                seen.update(set().union(*(_habits(field, one) for one, _ in pairs)))
                right.update(set().union(*(_habits(field, one) for one, good in pairs if good)))
    creditor = Creditor(
        name=_preferred(lessons[-1]),
        name_is_printed=True,
        legal_names=sorted(set().union(*(_legal_names(lesson.proposals) for lesson in lessons))),
        marks=dict(sorted(item for one in own for item in one.items())),
        usual_weight=sum(sum(one.values()) for one in own) / len(own),
        habits={habit: round(right[habit] / (seen[habit] + 0.3), 2) for habit in sorted(right)},
    )
    printed = sum(_printed_name(creditor, lesson.proposals) is not None for lesson in lessons)
    return replace(creditor, name_is_printed=2 * printed > len(lessons))
