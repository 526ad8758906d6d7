"""The scorer that knows single creditors: their names, and how they print their values."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from heapq import nlargest

import numpy as np

from receiptx.bill.candidates import Candidate, KnownName
from receiptx.bill.confidence import MEMORY
from receiptx.bill.proposals import CHOICES, Proposals
from receiptx.bill.scores import Logits, ScoreFunction, Scorer, Scores
from receiptx.scorers.marks import digest, legal_names, marks_of, name_digest
from receiptx.scorers.names import FIELD, LIKELY, Names, is_mentioned, log_odds, stands_in
from receiptx.scorers.remembered import Remembered as Remembered
from receiptx.values.compare import fold
from receiptx.values.names import are_alike

_SURE = 3
"""The weight of shared marks from which a creditor is known."""
_MOST, _SOME = 0.6, 0.3
"""The shares of its marks that a creditor's own document has, and that of another branch."""
_CONTENDERS = 4
_NAME = 2
"""What a confirmed seller's printed name weighs beside its marks."""
_THIRD_PARTY = -7.0


@dataclass(frozen=True)
class _Match:
    creditor: Remembered
    weight: int
    """Of the marks that it shares with the document."""
    share: float
    unexplained: int
    """The weight of the document's other marks."""


class Memory(Scorer):
    name = MEMORY

    def __init__(self, creditors: Iterable[Remembered] = (), third_parties: Iterable[str] = ()):
        self.third_parties = frozenset(third_parties)
        """The names that several creditors print and that are none's: the user's own, above all."""
        self.creditors = list(creditors)
        self._by_mark: dict[str, list[int]] = defaultdict(list)
        self._by_name: dict[str, int] = {}
        for number, creditor in enumerate(self.creditors):
            if creditor.corrected is not None:
                self._by_name[name_digest(creditor.name)] = number
            for mark in creditor.marks:
                self._by_mark[mark].append(number)

    def prepare(self, proposals: Proposals, earlier: Scores) -> ScoreFunction:
        """Put a known seller's name first, favour its habits, and shun third parties."""
        names = Names(proposals, earlier)
        match, known = self._recognise(proposals, names)
        is_own = bool(match and known and match.weight > _SURE)
        if match:
            match.creditor.add_to(proposals)

        def logit(field: str, candidate: Candidate) -> float:
            own = match.creditor.logit(field, candidate, proposals, is_own) if match else 0.0
            is_third = field == FIELD and name_digest(candidate.value) in self.third_parties
            return own or _THIRD_PARTY * is_third

        lead = names.put_first(known, partial(logit, FIELD)) if known else 0.0

        def logits(field: str, candidates: Sequence[Candidate]) -> Logits | None:
            if (match and field in CHOICES) or (self.third_parties and field == FIELD):
                return np.array([lead if one is known else logit(field, one) for one in candidates])
            return None

        return logits

    def with_later(self, later: "Memory") -> "Memory":
        """Return this memory with the creditors of another, which replace their like."""
        kept = [one for one in self.creditors if not later._replaces(one)]
        sellers = {wording for creditor in later.creditors for wording in creditor.wordings}
        return Memory(
            [*kept, *later.creditors], (self.third_parties | later.third_parties) - sellers
        )

    def _recognise(
        self, proposals: Proposals, names: Names
    ) -> tuple[_Match | None, KnownName | None]:
        """Return the seller with its name, or else the creditor of whose chain it is a branch."""
        matches = list(self._matches(proposals, names)) if self.creditors else []
        for match in matches:
            if known := self._name_of(match, proposals, names):
                return match, known
        branches = (one for one in matches if one.weight >= _SURE and one.share >= _SOME)
        return next((one for one in branches if _may_sell(one.creditor, names)), None), None

    def _matches(self, proposals: Proposals, names: Names) -> Iterator[_Match]:
        """Yield the best matches. Of those that are about as good, the latest is first."""
        marks = marks_of(proposals.document)
        shared, total = self._shared(marks), sum(marks.values())
        named = {self._by_name.get(name_digest(one.value), -1) for one in names.all} - {-1}
        good = 0.8 * max(shared.values(), default=0)

        def rank(number: int) -> tuple[float, int]:
            return min(shared[number], good), number

        for number in sorted(named.union(nlargest(_CONTENDERS, shared, rank)), key=rank)[::-1]:
            creditor, name = self.creditors[number], _NAME * (number in named)
            weight, usual = shared[number] + name, min(creditor.usual_weight, total) + name
            if weight > 1:
                yield _Match(
                    creditor, weight, min(weight / max(usual, 1), 1), total - shared[number]
                )

    def _name_of(self, match: _Match, proposals: Proposals, names: Names) -> KnownName | None:
        """Weigh the marks against the readers. A creditor can also be a buyer or a carrier."""
        creditor, agrees = match.creditor, match.share >= _MOST
        if not creditor.name:
            return None
        prints = names.prints_of(creditor.name)
        legal = legal_names(proposals) - self.third_parties
        is_familiar = not legal or not legal.isdisjoint(creditor.legal_names)
        is_certain = agrees and match.weight > _SURE
        if not prints and (creditor.name_is_printed or not (is_certain and is_familiar)):
            return None
        own = {*names.like(prints), *(one for one in names.all if _bears(creditor, one))}
        # The books know what was read in place of a name that is not printed. A model does not.
        is_any_usual = not prints and creditor.corrected is None
        strangers = [
            one
            for one in names.all
            if one not in own
            and name_digest(one.value) not in self.third_parties
            and not (
                agrees and (_has_printed(creditor, one) or (is_any_usual and not one.legal_form))
            )
        ]
        if names.share(one for one in strangers if one.legal_form) > LIKELY:
            return None
        against, buyer = names.share(strangers), [one.span for one in proposals.document.buyer]
        is_aside = all(is_mentioned(one) or stands_in(one, buyer) for one in prints)
        evidence = {
            "readers": log_odds(1 - against),
            "marks": match.share * min(match.weight, 8),
            "other_marks": -0.5 * against * min(match.unexplained, 8),
            "only_mentioned": -4.0 * (is_aside and not is_certain),
            "not_printed": -2.0 * (not prints),
        }
        if sum(evidence.values()) <= 0:
            return None
        shown = names.best(prints)
        spans = shown.spans if shown else []
        return KnownName(creditor.name, spans, "text" if shown else "derived", evidence)

    def _shared(self, marks: dict[str, int]) -> Counter[int]:
        """Return the weight of the marks that each creditor has too, by its place."""
        shared: Counter[int] = Counter()
        for mark, weight in marks.items():
            shared.update(dict.fromkeys(self._by_mark.get(mark, ()), weight))
        return shared

    def _replaces(self, old: Remembered) -> bool:
        return any(
            weight >= max(_SURE, _MOST * self.creditors[number].usual_weight)
            for number, weight in self._shared(old.marks).items()
        )


def _bears(creditor: Remembered, name: Candidate) -> bool:
    """Tell a name that was right on the creditor's documents, or is like its own."""
    is_right = name_digest(name.value) in creditor.wordings
    return is_right or are_alike(str(name.value), creditor.name or "")


def _has_printed(creditor: Remembered, name: Candidate) -> bool:
    line = digest(fold(name.spans[0].line.text))
    return line in creditor.marks or name_digest(name.value) in creditor.legal_names


def _may_sell(creditor: Remembered, names: Names) -> bool:
    """Tell a chain, one of whose names heads the document, from a carrier in its footer."""
    own = [one for one in names.all if _bears(creditor, one)]
    return not own or names.share(own) > 0.01 or any(one.spans[0].line.index < 3 for one in own)
