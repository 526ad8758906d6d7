"""What the user's firm and its list of creditors say about a seller's name. Nothing is trained."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache

import numpy as np
from jellyfish import levenshtein_distance

from receiptx.bill.candidates import Candidate, KnownName, Name
from receiptx.bill.confidence import TAUGHT
from receiptx.bill.extras.accounts import NEAR, payee_accounts, sellers_ids, vat_ids
from receiptx.bill.extras.buyer import buyer_names
from receiptx.bill.listed import ListedName, Received, are_two_firms, has_other_vatid, iban_tells
from receiptx.bill.proposals import Proposals
from receiptx.bill.scores import Judge, Logits, Scorer, Scores, softmax
from receiptx.document.lines import Span
from receiptx.firm import Creditor, Firm
from receiptx.scorers.model import Model
from receiptx.values.compare import fold
from receiptx.values.names import are_alike, are_same, has_legal_form, spelling_of

_FIELD = "creditorname"
_LEAD = 6.0
"""In logits, over all other names together."""
_SHUNNED = -30.0
_POSSIBLE, _LIKELY = 0.15, 0.6
_MISREAD_FROM = 10
"""A name this long may have one letter misread, if the reader was unsure of it."""
_MENTIONS = frozenset(("marketplace", "third_party", "provider", "freight"))


class _Names:
    """A document's names, with the probability that the model gives each without the list."""

    def __init__(self, proposals: Proposals, model: Model) -> None:
        self._proposals, self._model = proposals, model
        self.all = [one for one in proposals.candidates[_FIELD] if isinstance(one, Name)]

    @cached_property
    def probability(self) -> dict[Candidate, float]:
        proposed = self._proposals.candidates[_FIELD]
        self._proposals.candidates[_FIELD] = candidates = list(proposed)  # Scoring adds to them.
        scores = self._model.score(self._proposals)
        self._proposals.candidates[_FIELD] = proposed
        shares = dict(zip(candidates, softmax(scores.total(_FIELD, candidates)), strict=True))
        for known in (one for one in candidates if isinstance(one, KnownName)):
            if printed := next((one for one in self.all if one.spans == known.spans), None):
                shares[printed] += shares[known]
        return shares

    def share(self, names: Iterable[Name]) -> float:
        return sum(self.probability[one] for one in names)

    def best(self, names: Iterable[Name]) -> Name | None:
        return max(names, key=self.probability.__getitem__, default=None)

    def like(self, names: Sequence[Name]) -> list[Name]:
        texts = {str(one.value) for one in names}
        return [one for one in self.all if any(are_alike(str(one.value), text) for text in texts)]

    def with_logos(self, prints: Sequence[Name]) -> list[Name]:
        """Add the parts of a printed name that stand alone, unless another firm has them too."""
        texts = {str(one.value) for one in prints}
        longest = max(texts, key=len, default="")
        firms = {str(one.value) for one in self.all if one.legal_form} - texts
        firms = {one for one in firms if not are_alike(one, longest)}
        return [
            one
            for one in self.all
            if (text := str(one.value)) in texts
            or (
                len(text) < len(longest)
                and are_alike(text, longest)
                and not any(are_alike(text, other) for other in firms)
            )
        ]


class FirmsList(Scorer):
    name = f"{TAUGHT} list"

    def __init__(self, firm: Firm, model: Model) -> None:
        self._firm, self._model = firm, model
        self._recall = lru_cache(maxsize=1)(self._recognise)

    def suggest(self, proposals: Proposals) -> Iterable[Candidate]:
        seller, _ = self._recall(proposals)
        return [seller] if seller else []

    def judge(self, proposals: Proposals, earlier: Scores) -> Judge:
        """Put a seller that is recognised ahead of all other names, and shun the buyer."""
        seller, shunned = self._recall(proposals)
        candidates = proposals.candidates[_FIELD]
        is_own = [one in shunned or self._firm.is_own_name(str(one.value)) for one in candidates]
        own = np.where(is_own, _SHUNNED, 0.0)
        if seller:
            place, before = candidates.index(seller), earlier.total(_FIELD, candidates)
            others = np.delete(before + own, place)
            own[place] = np.logaddexp.reduce(others) + _LEAD - before[place]

        def logits(field: str, _: Sequence[Candidate]) -> Logits | None:
            return own if field == _FIELD and own.any() else None

        return logits

    def _recognise(self, proposals: Proposals) -> tuple[KnownName | None, list[Name]]:
        """Return the seller, if it is known, and the prints of the firm's own name."""
        document, names = proposals.document, _Names(proposals, self._model)
        assert isinstance(document, Received)
        own = [one for one in names.all if self._is_own(one)]
        if self._is_outgoing(document, names, own):
            shown = names.best(own)
            return KnownName(self._firm.name, shown.spans if shown else []), []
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

    def _is_outgoing(self, document: Received, names: _Names, own: list[Name]) -> bool:
        ids = {one.number for one in document.printed_ids if not one.buyers}
        has_own_id = any(map(self._firm.is_own_vatid, ids))
        if not (own or has_own_id) or not self._firm.name:
            return False
        prints = names.with_logos(own)
        other = names.best(one for one in names.all if one not in prints) or Candidate(None)
        buyers = _buyers(document, other)
        addressed = [one for one in prints if _stands_in(one, buyers)]
        elsewhere = names.share(one for one in prints if one not in addressed)
        if addressed:
            # What looks like the addressee may be the letterhead, if there is another address.
            customer = next(buyer_names(document, addressed[0]), Candidate(None)).value
            is_favourite = names.share(prints) > _LIKELY
            return elsewhere > 1 - _LIKELY or (is_favourite and (has_own_id or bool(customer)))
        return elsewhere > _POSSIBLE or (has_own_id and len(ids) == 1 and bool(buyers))

    def _creditors(self, document: Received, names: _Names) -> Iterator[ListedName]:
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
            if found := _weigh(creditor, clues, prints[creditor], names, document):
                yield found

    @cached_property
    def _near(self) -> dict[str, set[Creditor]]:
        index = defaultdict(set)
        for creditor in self._firm.creditors:
            for masked in _masked(creditor.name):
                index[masked].add(creditor)
        return dict(index)

    def _misread(self, name: Name) -> Creditor | None:
        if min(span.confidence for span in name.spans) > 0.95:
            return None
        near = {one for key in _masked(str(name.value)) for one in self._near.get(key, ())}
        return near.pop() if len(near) == 1 else None


def _masked(name: str) -> list[str]:
    """Return a long name with each of its letters masked in turn."""
    text = "".join(spelling_of(name))
    places = range(len(text)) if len(text) >= _MISREAD_FROM else ()
    return [f"{text[:i]}?{text[i + 1 :]}" for i in places if not text[i].isdigit()]


def _places(name: Name) -> set[tuple[int, int]]:
    return {(span.line.index, place) for span in name.spans for place in span.places}


def _buyers(document: Received, seller: Candidate) -> list[Span]:
    found = next(buyer_names(document, seller), Candidate(None))
    return [*(cell.span for cell in document.buyer), *found.spans]


def _stands_in(name: Name, spans: list[Span]) -> bool:
    first = name.spans[0]
    return any(one.line is first.line and one.start <= first.start < one.end for one in spans)


def _weigh(
    creditor: Creditor,
    clues: tuple[str, ...],
    prints: list[Name],
    names: _Names,
    document: Received,
) -> ListedName | None:
    """Tell the seller from a bank, a carrier, a marketplace or a factor that is only mentioned."""
    vatids = {one.number for one in sellers_ids(document)}
    # Where the list's name is not printed, a VAT id is that of the firm which it follows.
    holders = prints or _holders(creditor, names, document)
    # A name alone must be whole. With a number, a longer or shorter one speaks for it too.
    own = names.with_logos(holders) if clues == ("name",) else names.like(holders)
    rival = names.best(one for one in names.all if one not in own)
    rivals = [one for one in names.like([rival] if rival else []) if one not in own]
    share, against = names.share(own), names.share(rivals)
    brokered = not document.concepts.isdisjoint(("marketplace", "third_party"))
    is_other_firm = brokered or any(one.legal_form for one in rivals)
    if "vatid" in clues and len(vatids) > 1:
        nearest = next(vat_ids(document, names.best(names.all) or Candidate(None))).value
        fits = share > _LIKELY or (not holders and nearest in creditor.vatids)
    elif "vatid" in clues:
        is_aside = is_other_firm or any(map(_is_mentioned, holders))
        fits = not (holders and is_aside and against > _LIKELY)
    elif clues == ("name",):
        is_whole = any(one.legal_form for one in prints) or not (
            has_other_vatid(creditor, vatids) or _is_cut(prints, creditor, names)
        )
        buyers = _buyers(document, rival) if rival and rival.legal_form else []
        is_aside = all(_is_mentioned(one) or _stands_in(one, buyers) for one in prints)
        fits = share > _LIKELY and against < _POSSIBLE and is_whole and not is_aside
    elif "name" in clues:
        is_aside = is_other_firm and against > _LIKELY
        fits = share > _LIKELY or (iban_tells(creditor, vatids, document) and not is_aside)
    else:
        fits = iban_tells(creditor, vatids, document) and not brokered
    if not fits:
        return None
    shown = names.best(holders) or (rival if against > _LIKELY else None)
    named = str(rival.value) if rival and clues == ("iban",) else ""
    return ListedName(
        creditor.name,
        shown.spans if shown else [],
        "text" if prints else "derived",
        creditor=creditor,
        clues=clues,
        rival=named if are_two_firms(named, creditor.name) else None,
    )


def _holders(creditor: Creditor, names: _Names, document: Received) -> list[Name]:
    """Return the prints of the nearest name with a legal form above a creditor's VAT id."""
    lines = [one.span.line.index for one in sellers_ids(document) if one.number in creditor.vatids]
    near = [
        (gap, one)
        for one in names.all
        for line in lines[:NEAR]
        if one.legal_form and len(one.spans) == 1
        if 0 <= (gap := line - one.spans[0].line.index) <= NEAR
    ]
    closest = min((gap for gap, _ in near), default=None)
    holder = names.best(one for gap, one in near if gap == closest)
    return [one for one in names.all if holder and are_same(str(one.value), str(holder.value))]


def _is_cut(prints: list[Name], creditor: Creditor, names: _Names) -> bool:
    """Tell a logo "Linde" of the Linde AG from the listed Linde GmbH."""
    logo, firms = str(prints[0].value), (str(one.value) for one in names.all if one.legal_form)
    return has_legal_form(creditor.name) and any(are_alike(logo, one) for one in firms)


def _is_mentioned(name: Name) -> bool:
    """Tell a name that follows words such as "Versand mit" or "bestellt über"."""
    span = name.spans[0]
    return any(key.concept in _MENTIONS and key.end <= span.start for key in name.cells[0].keys)
