"""The user's firm and its list of creditors, and how a bill's creditor is found on that list."""

import hashlib
import re
from collections import ChainMap, defaultdict
from collections.abc import MutableMapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from itertools import pairwise

from jellyfish import levenshtein_distance

from receiptx.record.reasons import Objection, Reason
from receiptx.values.compare import fold
from receiptx.values.names import are_same, name_key, spelling_of, without_umlauts

_WORD_GAP = re.compile(r"[\s,;:/@·•|-]+")
_GLUED_FROM = 6
"""A shorter name could be a part of any word."""
_LETTERS_A_SLIP = 5
"""One of this many letters may be misread."""


def compact(identifier: str) -> str:
    """Spell a VAT id or an IBAN in capitals, without spaces or dots."""
    return fold(identifier).upper()


def _is_printed_in(name: str, text: str) -> bool:
    """Find a name without its legal form: in one piece, or all its words in any order."""
    words = [word for word in spelling_of(name) if word]
    printed = [without_umlauts(word) for word in map(fold, _WORD_GAP.split(text)) if word]
    whole = "".join(words)
    if len(whole) >= _GLUED_FROM and whole in "".join(printed):
        return True
    # OCR also splits a word, or joins two.
    pieces = {*printed, *map("".join, pairwise(printed))}
    return _is_among(whole, pieces) or all(_is_among(word, pieces) for word in words or [whole])


def _is_among(word: str, pieces: set[str]) -> bool:
    slips = min(len(word) // _LETTERS_A_SLIP, 2)
    near = (piece for piece in pieces if abs(len(piece) - len(word)) <= slips)
    return word in pieces or any(levenshtein_distance(word, piece) <= slips for piece in near)


@dataclass(frozen=True, eq=False)
class Creditor:
    name: str
    account: str | None = None
    expense: str | None = None
    """The account for what is bought from it."""
    taxkey: str | None = None
    vatids: tuple[str, ...] = ()
    ibans: tuple[str, ...] = ()
    """Like the VAT ids, in `compact` form."""

    def disowns(self, iban: str | None) -> bool:
        """Tell whether an IBAN is another than those on the list, where that has any."""
        return bool(iban and self.ibans and compact(iban) not in self.ibans)

    def completed_by(self, other: "Creditor") -> "Creditor":
        return replace(
            self,
            account=self.account or other.account,
            expense=self.expense or other.expense,
            taxkey=self.taxkey or other.taxkey,
            ibans=tuple(dict.fromkeys(self.ibans + other.ibans)),
        )

    def clues(self) -> set[tuple[str, str]]:
        """Return what it is found by."""
        given = {"name": [name_key(self.name)], "vatid": self.vatids, "iban": self.ibans}
        return {(clue, compact(value)) for clue in given for value in given[clue]}


@dataclass(frozen=True)
class Firm:
    """Whose books these are. `Firm()` knows nothing, and recognises nobody."""

    name: str | None = None
    vatid: str | None = None
    creditors: tuple[Creditor, ...] = ()

    def is_own_name(self, name: str | None) -> bool:
        return bool(name and self.name and are_same(name, self.name))

    def is_own_vatid(self, vatid: str | None) -> bool:
        return bool(vatid and self.vatid and compact(vatid) == compact(self.vatid))

    def is_named_in(self, text: str) -> bool:
        """Find the firm's name or its VAT id anywhere in a text."""
        if self.name and _is_printed_in(self.name, text):
            return True
        return bool(self.vatid) and fold(self.vatid or "") in fold(text)

    @cached_property
    def fingerprint(self) -> str:
        """A short hash of all that is known of the firm."""
        return hashlib.sha256(ascii(self).encode()).hexdigest()[:12]

    def knowing(self, confirmed: Sequence[Creditor]) -> "Firm":
        """Add what people confirmed of sellers, given the latest last. The list outranks it.

        A confirmed IBAN is checked, but tells no seller, since it may be a factor's.
        """
        if not confirmed:
            return self
        index, creditors = ChainMap({}, self._index), list(self.creditors)
        for seller in confirmed:
            listed = self.recognise(seller.name)
            clues = (listed or replace(seller, ibans=())).clues()
            namesakes = index.get(("name", compact(name_key(seller.name))), [])
            same = [one for one in namesakes if are_same(one.name, seller.name)]
            earlier = [listed] if listed else same
            whole = reduce(Creditor.completed_by, [listed, seller] if listed else [seller, *same])
            creditors.append(whole)
            for clue in clues:
                index[clue] = [whole, *(one for one in index.get(clue, ()) if one not in earlier)]
        firm = replace(self, creditors=tuple(creditors))
        vars(firm).update(_index=index, fingerprint=f"{self.fingerprint}+")  # Both take long.
        return firm

    def recognise(
        self, name: str | None = None, vatid: str | None = None, iban: str | None = None
    ) -> Creditor | None:
        """Return the listed creditor that has this VAT id, or else this name, or else this IBAN.

        The IBAN comes last, since a fraud changes it and creditors share a factor's. Where the
        first clue fits several creditors, the later ones choose among them.
        """
        found: list[Creditor] = []
        for fits in (self._with_vatid(vatid), self._with_name(name), self._with("iban", iban)):
            found = [one for one in found if one in fits] or found or fits
        if len({(one.account, one.expense, one.taxkey) for one in found}) > 1:
            return None
        return found[0] if len(found) == 1 or (found and found[0].account) else None

    def doubts(self, name: str | None, vatid: str | None, iban: str | None) -> list[Objection]:
        """Return the reasons for review that the firm and its list give for a bill's seller."""
        if self.is_own_name(name):
            return [Reason.OWN_FIRM("creditorname")]
        creditor = self.recognise(name, vatid, iban)
        if creditor is None:
            return []
        reasons = []
        named = self._with_name(name)
        if named and creditor not in named and not set(creditor.vatids) & set(named[0].vatids):
            reasons.append(Reason.OTHER_VATID("vatid", listed=creditor.name, named=named[0].name))
        if creditor.disowns(iban):
            reasons.append(Reason.OTHER_IBAN("iban", iban=iban, creditor=creditor.name))
        return reasons

    def _with_vatid(self, vatid: str | None) -> list[Creditor]:
        return [] if self.is_own_vatid(vatid) else self._with("vatid", vatid)

    def _with_name(self, name: str | None) -> list[Creditor]:
        if not name or self.is_own_name(name):
            return []
        same = [c for c in self._with("name", name_key(name)) if are_same(c.name, name)]
        return [one for one in same if fold(one.name) == fold(name)] or same

    def _with(self, clue: str, value: str | None) -> list[Creditor]:
        return self._index.get((clue, compact(value)), []) if value and self.creditors else []

    @cached_property
    def _index(self) -> MutableMapping[tuple[str, str], list[Creditor]]:
        index = defaultdict(list)
        for creditor in self.creditors:
            for clue in creditor.clues():
                index[clue].append(creditor)
        return dict(index)
