"""The scorer that knows single creditors: their names, and how they print their values."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from receiptx.bill.candidates import Candidate, KnownName, Number
from receiptx.bill.confidence import MEMORY
from receiptx.bill.proposals import Proposals
from receiptx.bill.scores import Judge, Logits, Scorer, Scores
from receiptx.scorers.habits import prints_of, propose_numbers, shape_of
from receiptx.scorers.marks import digest, legal_names, marks_of, name_digest
from receiptx.scorers.names import FIELD, LIKELY, Names, is_mentioned, log_odds, stands_in
from receiptx.values.compare import fold
from receiptx.values.names import are_alike

_SURE = 3
"""The weight of shared marks from which a creditor is known."""
_MOST, _SOME = 0.6, 0.3
"""The shares of its marks that a creditor's own document has, and that of another branch."""
_CONTENDERS = 4
_LOGITS = {
    "invoicenumber": 7.0, "creditorname": 7.0, "documentdate": 4.0, "grossamount": 3.0,
    "netamount": 3.0, "kind": 12.0,
}  # fmt: skip
"""What a wording that was always right adds."""
_USUAL = 0.3
"""A value that fits the habits less is not printed as on the bills that a person confirmed."""
_CLEAR, _OVERRULING = 0.5, 15.0
"""Where a person corrected a field, a value that fits this well gains so many logits."""


@dataclass(frozen=True)
class Remembered:
    """One seller: a branch that trades under its own name is one, and its chain is none."""

    name: str | None
    """As the user spells it."""
    name_is_printed: bool
    legal_names: list[str]
    """The firms that its documents name. A document that another seems to sell is not its own."""
    marks: dict[str, int]
    usual_weight: float
    """What the marks of one of its documents weigh."""
    wordings: dict[str, float]
    """For each trait, how far it speaks for a value: about 1 if it was always right."""
    shapes: dict[str, bool] = field(default_factory=dict)
    """The shapes of its numbers, and whether one must be searched for, since no rule finds it."""
    corrected: list[str] | None = None
    """Set if people confirmed its bills in the books: the fields that they had to correct."""

    def logit(self, field: str, candidate: Candidate, proposals: Proposals, is_own: bool) -> float:
        """Favour its habits. On a bill that is surely its own, doubt what departs from them."""
        prints = prints_of(field, candidate, proposals).values()
        each = (sum(one[key] * self.wordings.get(key, 0.0) for key in one) for one in prints)
        fit = max(each, default=0.0)
        if self.corrected is None or not is_own or field == FIELD:
            return _LOGITS[field] * fit
        is_scanned = isinstance(candidate, Number) and not candidate.spans[0].line.digital
        if is_scanned and shape_of(str(candidate.value)) not in self.shapes:
            fit = min(fit, _USUAL) / 2  # It may have lost or gained a sign.
        overrules = field in self.corrected and fit >= _CLEAR
        return _LOGITS[field] * (fit - _USUAL) + _OVERRULING * overrules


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
        for number, creditor in enumerate(self.creditors):
            for mark in creditor.marks:
                self._by_mark[mark].append(number)

    def judge(self, proposals: Proposals, earlier: Scores) -> Judge:
        """Put a known seller's name first, favour its habits, and shun third parties."""
        names = Names(proposals, earlier)
        creditor, known = self._recognise(proposals, names)
        for shape in filter(creditor.shapes.get, creditor.shapes) if creditor else ():
            propose_numbers(shape, proposals)

        def logit(field: str, candidate: Candidate) -> float:
            own = creditor.logit(field, candidate, proposals, bool(known)) if creditor else 0.0
            is_third = field == FIELD and name_digest(candidate.value) in self.third_parties
            return own or -_LOGITS[FIELD] * is_third

        lead = names.put_first(known, partial(logit, FIELD)) if known else 0.0

        def logits(field: str, candidates: Sequence[Candidate]) -> Logits | None:
            if (creditor and field in _LOGITS) or (self.third_parties and field == FIELD):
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
    ) -> tuple[Remembered | None, KnownName | None]:
        """Return the seller with its name, or else the creditor of whose chain it is a branch."""
        matches = self._matches(marks_of(proposals.document)) if self.creditors else []
        for match in matches:
            if known := self._name_of(match, proposals, names):
                return match.creditor, known
        branches = (one.creditor for one in matches if one.weight >= _SURE and one.share >= _SOME)
        return next((one for one in branches if _may_sell(one, names)), None), None

    def _matches(self, marks: dict[str, int]) -> list[_Match]:
        """Return the best matches. Of those that are about as good, the latest is first."""
        shared, total = self._shared(marks), sum(marks.values())
        good = 0.8 * max(shared.values(), default=0)
        ranked = sorted(shared, key=lambda number: (min(shared[number], good), number))
        found = ((self.creditors[number], shared[number]) for number in ranked[::-1][:_CONTENDERS])
        return [
            _Match(
                one, weight, min(weight / max(min(one.usual_weight, total), 1), 1), total - weight
            )
            for one, weight in found
            if weight > 1
        ]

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
        strangers = [
            one
            for one in names.all
            if one not in own
            and name_digest(one.value) not in self.third_parties
            and not (agrees and (_has_printed(creditor, one) or not (prints or one.legal_form)))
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
