"""What a model knows of single creditors: how to recognise them, their name and their wordings.

Marks and wordings are kept as hashes, so a model holds no text but its creditors' names.
"""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from jellyfish import levenshtein_distance

from receiptx.bill.candidates import Candidate, KnownName, Name
from receiptx.bill.proposals import Proposals
from receiptx.bill.scores import Judge, Logits, Scorer, Scores
from receiptx.document.analysis import Document
from receiptx.values.compare import fold

_IDENTIFIER = re.compile(r"\d(?:[ /.()-]{0,2}\d){6,}")
_HEADING_LINES = 6
_SURE = 3
"""The weight of shared marks from which a creditor is known. An identifier has 2, a line 1."""
_LOGITS = {
    "invoicenumber": 9.0, "creditorname": 7.0, "documentdate": 4.0, "grossamount": 3.0,
    "netamount": 3.0, "kind": 12.0,
}  # fmt: skip
"""What a wording that was always right adds."""
_KNOWN_NAME = 40.0


def _digest(text: str) -> str:
    return hashlib.blake2s(text.encode(errors="replace"), digest_size=5).hexdigest()


def marks_of(document: Document) -> dict[str, int]:
    """Return what identifies the seller on a document, each with its weight."""
    addressed = {cell.span.line.index for cell in document.buyer}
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


def wordings_of(field: str, candidate: Candidate) -> set[str]:
    name = [fold(str(candidate.value or "")).replace("l", "i")]
    wordings = name if field == "creditorname" else candidate.wordings
    return {_digest(f"{field} {wording}") for wording in wordings}


def legal_names(proposals: Proposals) -> set[str]:
    names = proposals.candidates["creditorname"]
    legal = (one for one in names if isinstance(one, Name) and one.legal_form)
    return {digest for name in legal for digest in wordings_of("creditorname", name)}


@dataclass(frozen=True)
class Remembered:
    """One seller: a branch that trades under its own name is one, and its chain is none."""

    name: str | None
    """As the user spells it."""
    name_is_printed: bool
    legal_names: list[str]
    """The names with a legal form on its documents. A document with others is another firm's."""
    marks: dict[str, int]
    usual_weight: float
    """What the marks of one of its documents weigh."""
    wordings: dict[str, float]
    """The share of the values printed in a certain way that were right."""


@dataclass(frozen=True)
class _Known:
    creditor: Remembered
    name: KnownName | None
    """The creditor's name, where the document bears it out."""


class Memory(Scorer):
    name = "memory"

    def __init__(self, creditors: Iterable[Remembered] = (), third_parties: Iterable[str] = ()):
        self.third_parties = frozenset(third_parties)
        """The names that several creditors print and that are none's: the user's own, above all."""
        self.creditors = list(creditors)
        self._by_mark: dict[str, list[int]] = defaultdict(list)
        for number, creditor in enumerate(self.creditors):
            for mark in creditor.marks:
                self._by_mark[mark].append(number)
        self._recall = lru_cache(maxsize=1)(self._recognise)

    def suggest(self, proposals: Proposals) -> Iterable[Candidate]:
        known = self._recall(proposals)
        return [known.name] if known and known.name else []

    def judge(self, proposals: Proposals, earlier: Scores) -> Judge:
        """Favour a known creditor's wordings, and shun third parties."""
        known = self._recall(proposals)
        shares = dict.fromkeys(self.third_parties, -1.0) | (
            known.creditor.wordings if known else {}
        )

        def logit(field: str, candidate: Candidate) -> float:
            if known and candidate is known.name:
                return _KNOWN_NAME
            found = (shares.get(one, 0.0) for one in wordings_of(field, candidate))
            return _LOGITS[field] * max(found, default=0.0)

        def logits(field: str, candidates: Sequence[Candidate]) -> Logits | None:
            if known or (shares and field == "creditorname"):
                return np.array([logit(field, one) for one in candidates])
            return None

        return logits

    def _recognise(self, proposals: Proposals) -> _Known | None:
        if not self.creditors:
            return None
        marks = marks_of(proposals.document)
        # The latest creditor wins a tie, so a user's corrections overrule the embedded model's.
        ranked = sorted(self._shared(marks).items(), key=lambda one: (-one[1], -one[0]))[:4]
        found, legal = None, legal_names(proposals) - self.third_parties
        for number, weight in ranked:
            creditor = self.creditors[number]
            share = weight / max(min(creditor.usual_weight, sum(marks.values())), 1)
            name = printed_name(creditor.name, proposals) if weight >= 2 else None
            certain = weight > _SURE and share >= 0.6
            familiar = not legal or not legal.isdisjoint(creditor.legal_names)
            if not name and certain and familiar and creditor.name and not creditor.name_is_printed:
                name = KnownName(creditor.name, origin="derived")
            if name:
                return _Known(creditor, name)
            if not found and weight >= _SURE and share >= 0.3:
                found = _Known(creditor, None)
        return found

    def with_later(self, later: "Memory") -> "Memory":
        """Return this memory with the creditors of another, which replace their like."""
        kept = [one for one in self.creditors if not later._replaces(one)]
        sellers = {wording for creditor in later.creditors for wording in creditor.wordings}
        return Memory(
            [*kept, *later.creditors], (self.third_parties | later.third_parties) - sellers
        )

    def _shared(self, marks: dict[str, int]) -> Counter[int]:
        """Return the weight of the marks that each creditor has too, by its place."""
        shared: Counter[int] = Counter()
        for mark, weight in marks.items():
            shared.update(dict.fromkeys(self._by_mark.get(mark, ()), weight))
        return shared

    def _replaces(self, old: Remembered) -> bool:
        return any(
            weight >= max(_SURE, 0.6 * self.creditors[number].usual_weight)
            for number, weight in self._shared(old.marks).items()
        )


def printed_name(name: str | None, proposals: Proposals) -> KnownName | None:
    """Find a creditor's name on a document, with as many slips as OCR makes."""
    if not name:
        return None
    wanted = fold(name)
    for candidate in proposals.candidates["creditorname"]:
        printed = fold(str(candidate.value or ""))
        slips = (
            len(wanted) // 10 if re.findall(r"\d+", printed) == re.findall(r"\d+", wanted) else 0
        )
        if (
            abs(len(printed) - len(wanted)) <= slips
            and levenshtein_distance(printed, wanted) <= slips
        ):
            return KnownName(name, candidate.spans)
    return None
