"""Whether a till roll holds a second receipt, and where that would begin."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property
from heapq import nlargest
from statistics import median

from receiptx.document.concepts import NUMBER_KEYS, SUMS
from receiptx.document.lines import Line
from receiptx.document.separating.features import NONE, BillSoFar, Features, address_of, features_of
from receiptx.document.separating.summary import PageSummary, columns_of, words_of

_WIDEST = 40
"""In type heights. On a wider page, a second total is a section of one invoice."""
_CLOSING = SUMS | {"cash", "card", "amount", "tax"}
_LANDMARKS = {
    "total": SUMS,
    "number": NUMBER_KEYS,
    **{name: {name} for name in ("legal_form", "greeting", "card_slip", "tse", "phone", "tax_id")},
}
_FEWEST_LINES, _REACH = 4, 80
_MOST_GAPS = 16
_NO_SPECK = re.compile(r"\w{3}")


class Roll:
    """A page's lines without specks. A place is that of the line below a gap."""

    def __init__(self, lines: Sequence[Line]) -> None:
        self.lines = [line for line in lines if _NO_SPECK.search(line.text)]
        self._priced = [i for i, line in enumerate(self.lines) if line.amounts]
        closing = [i for i in self._priced if self.lines[i].concepts & _CLOSING]
        first, last = (closing[0], self._priced[-1]) if closing else (0, 0)
        self._places = range(max(first + 1, _FEWEST_LINES), last - 1)

    def gaps(self) -> dict[int, Features]:
        """Describe the gaps at which a second receipt could begin. Most receipts have none."""
        if not self._places or columns_of(self.lines, self._size) > _WIDEST:
            return {}
        places = self._places if self._has_second_head() else ()
        likeliest = nlargest(_MOST_GAPS, places, key=self._promise)
        return {i: self._around(i) | {"rank": rank} for rank, i in enumerate(likeliest)}

    def halves(self, place: int) -> Features:
        """Compare the two sides of a gap."""
        above, below = (
            self.lines[max(place - _REACH, 0) : place],
            self.lines[place : place + _REACH],
        )
        own = {"gap": self._gap(place), "promise": self._promise(place)}
        return features_of(BillSoFar(PageSummary(above)), PageSummary(below)) | own

    @cached_property
    def _size(self) -> float:
        return max(median(line.height for line in self.lines), 1)

    @cached_property
    def _addresses(self) -> list[float]:
        return [0 if line.amounts else address_of(line) for line in self.lines]

    @cached_property
    def _dated(self) -> list[int]:
        return [i for i, line in enumerate(self.lines) if line.sure_dates]

    @cached_property
    def _landmarks(self) -> dict[str, list[int]]:
        found = {
            name: [i for i, line in enumerate(self.lines) if not line.concepts.isdisjoint(concepts)]
            for name, concepts in _LANDMARKS.items()
        }
        addresses = [i for i, one in enumerate(self._addresses) if one >= 1]
        return found | {"amount": self._priced, "date": self._dated, "address": addresses}

    def _has_second_head(self) -> bool:
        """Find a second date or a second address, without which a roll holds one receipt."""
        dated, places = self._dated or [0], self._places
        if dated[0] < places[-1] and dated[-1] >= max(places[0], dated[0] + _FEWEST_LINES):
            return True
        return any(address_of(self.lines[i]) >= 1 for i in places if not self.lines[i].amounts)

    def _gap(self, place: int) -> float:
        return (self.lines[place].box[1] - self.lines[place - 1].box[3]) / self._size

    def _promise(self, place: int) -> float:
        line, below = self.lines[place : place + 2]
        address = min(max(self._addresses[place : place + 5]), 1)
        unpriced = not (line.amounts or below.amounts)
        return min(self._gap(place), 4) + min(line.height / self._size, 2) + unpriced + address

    def _around(self, place: int) -> Features:
        lines, found = self.lines, {"promise": self._promise(place)}
        for step in range(-2, min(3, len(lines) - place)):
            line = lines[place + step]
            own = {
                "gap": self._gap(place + step),
                "size": line.height / self._size,
                "length": len(line.text),
                "digits": sum(map(str.isdigit, line.text)) / len(line.text),
                "capitals": sum(map(str.isupper, line.text)) / len(line.text),
                "cells": len(line.cells),
                **dict.fromkeys(line.concepts, 1),
            }
            found |= {f"line {step} {name}": value for name, value in own.items()}
        for name, marks in self._landmarks.items():
            after = bisect_left(marks, place)
            found[f"since {name}"] = place - marks[after - 1] if after else NONE
            found[f"until {name}"] = marks[after] - place if after < len(marks) else NONE
        head = words_of(lines[:3])
        for step in (-1, 0, 1):
            own_words = words_of(lines[place + step : place + step + 1])
            found[f"line {step} as on top"] = len(own_words & head) / max(len(own_words), 1)
        return found
