"""The scorer that knows the user's own firm and its listed creditors."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
from jellyfish import levenshtein_distance

from receiptx.bill.candidates import Candidate, KnownName, Name
from receiptx.bill.confidence import TAUGHT
from receiptx.bill.extras.accounts import payee_accounts, sellers_ids
from receiptx.bill.extras.buyer import buyer_names, stated_buyer
from receiptx.bill.listed import FirmsDocument, ListedName
from receiptx.bill.proposals import Proposals
from receiptx.bill.scores import Logits, ScoreFunction, Scorer, Scores
from receiptx.document.analysis import Document
from receiptx.scorers.firm.weighing import weigh
from receiptx.scorers.names import FIELD, LIKELY, POSSIBLE, Names, buyer_spans, stands_in
from receiptx.values.compare import fold
from receiptx.values.firm import Creditor, Firm
from receiptx.values.names import name_key

_OWN = {"own_firm": 4.0}
"""The evidence for the firm as the seller, whose bill goes to review in any case."""
_SHUNNED = -30.0
_MISREAD_FROM = 10
"""A name this long may have one letter misread, if the reader was unsure of it."""


class FirmsList(Scorer):
    name = f"{TAUGHT} list"

    def __init__(self, firm: Firm) -> None:
        self._firm = firm

    def prepare(self, proposals: Proposals, earlier: Scores) -> ScoreFunction:
        """Put a seller that is recognised ahead of all other names, and shun the buyer."""
        names = Names(proposals, earlier)
        seller, shunned = self._recognise(proposals.document, names)

        def logit(name: Candidate) -> float:
            return _SHUNNED * (name in shunned or self._firm.is_own_name(str(name.value)))

        lead = names.put_first(seller, logit) if seller else 0.0

        def logits(field: str, candidates: Sequence[Candidate]) -> Logits | None:
            if field != FIELD:
                return None
            own = np.array([lead if one is seller else logit(one) for one in candidates])
            return own if own.any() else None

        return logits

    def _recognise(self, document: Document, names: Names) -> tuple[KnownName | None, list[Name]]:
        """Return the seller, if it is known, and the prints of the firm's own name."""
        assert isinstance(document, FirmsDocument)
        own = [one for one in names.all if self._is_own(one)]
        if self._is_outgoing(document, names, own):
            shown = names.best(own)
            return KnownName(self._firm.name, shown.spans if shown else [], "text", _OWN), []
        # What is cut from the firm's name, or holds it with a word more, is no seller either.
        places = {place for one in own for place in _places(one)}
        shunned = [one for one in names.all if not places.isdisjoint(_places(one))]
        names.all = [one for one in names.all if one not in shunned]
        found = list(self._creditors(document, names))
        ranked = sorted(found, key=lambda one: (-len(one.clues), "vatid" not in one.clues))
        tied = len(ranked) > 1 and ranked[0].clues == ranked[1].clues
        return ranked[0] if ranked and not tied else None, shunned

    def _is_own(self, name: Name) -> bool:
        text, own = fold(str(name.value)), fold(self._firm.name or "")
        may_slip = len(own) >= _MISREAD_FROM and not name.spans[0].line.digital
        return self._firm.is_own_name(str(name.value)) or (
            bool(own) and levenshtein_distance(text, own) <= may_slip
        )

    def _is_outgoing(self, document: FirmsDocument, names: Names, own: list[Name]) -> bool:
        ids = {one.number for one in document.printed_ids if not one.buyers}
        has_own_id = any(map(self._firm.is_own_vatid, ids))
        if not (own or has_own_id) or not self._firm.name:
            return False
        if (stated := stated_buyer(document)) and self._firm.is_own_name(stated.text):
            return False
        if self._is_anothers(document, has_own_id):
            return False
        prints = names.with_logos(own)
        other = names.best(one for one in names.all if one not in prints) or Candidate(None)
        buyers = buyer_spans(document, other)
        addressed = [one for one in prints if stands_in(one, buyers)]
        elsewhere = names.share(one for one in prints if one not in addressed)
        if addressed:
            # What looks like the addressee may be the letterhead, if there is another address.
            customer = next(buyer_names(document, addressed[0]), Candidate(None)).value
            is_favourite = names.share(prints) > LIKELY
            return elsewhere > 1 - LIKELY or (is_favourite and (has_own_id or bool(customer)))
        # The readers may prefer a brand or a logo, which the settings do not name.
        is_sender = (has_own_id and len(ids) == 1) or any(map(_is_in_imprint, own))
        is_marked = any(map(names.is_marked, own))
        return elsewhere > POSSIBLE or is_marked or (is_sender and bool(buyers))

    def _is_anothers(self, document: FirmsDocument, has_own_id: bool) -> bool:
        """The firm's own invoice has its VAT id if it has any, and no creditor's bank account."""
        legible = any(one.span.line.digital and not one.buyers for one in document.printed_ids)
        if legible and self._firm.vatid and not has_own_id:
            return True
        return any(self._firm.recognise(iban=str(one.value)) for one in payee_accounts(document))

    def _creditors(self, document: FirmsDocument, names: Names) -> Iterator[ListedName]:
        """Yield each listed creditor that the document bears out as its seller."""
        firm = self._firm
        vatids = list(dict.fromkeys(one.number for one in sellers_ids(document)))
        ibans = [str(one.value) for one in payee_accounts(document)]
        prints: dict[Creditor, list[Name]] = defaultdict(list)
        for name in names.all:
            if creditor := firm.recognise(str(name.value)) or self._misread(name):
                prints[creditor].append(name)
        numbered = [firm.recognise(vatid=one) for one in vatids]
        numbered += [firm.recognise(iban=one) for one in ibans]
        for creditor in dict.fromkeys(filter(None, [*prints, *numbered])):
            has = {
                "vatid": not set(vatids).isdisjoint(creditor.vatids),
                "name": bool(prints[creditor]),
                "iban": not set(ibans).isdisjoint(creditor.ibans),
            }
            clues = tuple(clue for clue in has if has[clue])
            if found := weigh(creditor, clues, prints[creditor], names, document):
                yield found

    @cached_property
    def _near(self) -> dict[str, set[str]]:
        index = defaultdict(set)
        for creditor in self._firm.creditors:
            for masked in _masked(creditor.name):
                index[masked].add(creditor.name)
        return dict(index)

    def _misread(self, name: Name) -> Creditor | None:
        if min(span.confidence for span in name.spans) > 0.95:
            return None
        near = {one for key in _masked(str(name.value)) for one in self._near.get(key, ())}
        return self._firm.recognise(near.pop()) if len(near) == 1 else None


def _is_in_imprint(name: Name) -> bool:
    """Tell a name in a line with its register entry or its managers, as only a sender prints."""
    return not name.spans[0].line.concepts.isdisjoint(("register", "owner"))


def _masked(name: str) -> list[str]:
    """Return a long name with each of its letters masked in turn."""
    text = name_key(name)
    places = range(len(text)) if len(text) >= _MISREAD_FROM else ()
    return [f"{text[:i]}?{text[i + 1 :]}" for i in places if not text[i].isdigit()]


def _places(name: Name) -> set[tuple[int, int]]:
    return {(span.line.index, place) for span in name.spans for place in span.places}
