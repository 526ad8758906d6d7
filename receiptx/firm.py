"""The user's firm and its list of creditors, and how a bill's creditor is found on that list."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from jellyfish import levenshtein_distance

from receiptx.reasons import Objection, Reason
from receiptx.values.compare import fold
from receiptx.values.names import are_same, spelling_of

_WORD_GAP = re.compile(r"[\s,;:/@·•|-]+")
_UMLAUT = re.compile(r"(?<=[aou])e")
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
    printed = [_UMLAUT.sub("", word) for word in map(fold, _WORD_GAP.split(text)) if word]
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
        same = [c for c in self._with("name", "".join(spelling_of(name))) if are_same(c.name, name)]
        return [one for one in same if fold(one.name) == fold(name)] or same

    def _with(self, clue: str, value: str | None) -> list[Creditor]:
        return self._index.get((clue, compact(value)), []) if value and self.creditors else []

    @cached_property
    def _index(self) -> dict[tuple[str, str], list[Creditor]]:
        index = defaultdict(list)
        for creditor in self.creditors:
            clues: dict[str, Iterable[str]] = {
                "name": ["".join(spelling_of(creditor.name))],
                "vatid": creditor.vatids,
                "iban": creditor.ibans,
            }
            for clue, values in clues.items():
                for value in set(map(compact, values)):
                    index[clue, value].append(creditor)
        return dict(index)
