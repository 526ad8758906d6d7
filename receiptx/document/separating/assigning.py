"""Assign to each bill its share of what the file holds as a whole: XML, QR codes and truth."""

from collections.abc import Mapping, Sequence
from decimal import Decimal
from itertools import pairwise

from receiptx.document.codes.girocode import parse_girocode
from receiptx.document.codes.tse import parse_tse
from receiptx.document.separating.boundaries import BillPages
from receiptx.record import EInvoice, Truth, true_bills
from receiptx.values.amounts import cents_of
from receiptx.values.compare import accepted_values, canonical, fold

_PAIR, _VALUE = 3, 2
"""What a pair is worth, and each value that it shares. One odd value shifts no pair."""


class PrintedValues:
    """Which of a bill's values a piece prints."""

    def __init__(self, piece: BillPages) -> None:
        self._values = piece.run.values
        self._text = fold("".join(stretch.summary.text for stretch in piece.stretches))
        self._dates = {day.isoformat() for day in self._values.dates}

    def amount(self, amount: object) -> bool:
        return isinstance(amount, Decimal) and abs(cents_of(amount)) in self._values.amounts

    def count(self, values: Mapping[str, object]) -> int:
        """Count the number, the gross amount and the date."""
        numbers, amounts, dates = (
            [one for one in accepted_values(dict(values), name) if one]
            for name in ("invoicenumber", "grossamount", "documentdate")
        )
        return (
            any(fold(str(one)) in self._text for one in numbers)
            + any(self.amount(canonical("grossamount", one)) for one in amounts)
            + any(str(one) in self._dates for one in dates)
        )


def assign_einvoices(
    einvoices: Sequence[EInvoice], pieces: Sequence[PrintedValues]
) -> dict[int, int]:
    """Return the piece for each XML, by their places. An XML that no piece prints has none."""
    fits = sorted(
        (-piece.count(einvoice.get("fields", {})), number, place)
        for number, einvoice in enumerate(einvoices)
        for place, piece in enumerate(pieces)
    )
    assigned: dict[int, int] = {}
    taken = set()
    for misfit, number, place in fits:
        if (misfit or len(einvoices) == 1) and number not in assigned and place not in taken:
            assigned[number] = place
            taken.add(place)
    return assigned


def assign_codes(codes: Sequence[str], pieces: Sequence[PrintedValues]) -> list[list[str]]:
    """Give a code to the pieces that print its amount, or to all if none does."""
    assigned: list[list[str]] = [[] for _ in pieces]
    for code in codes:
        till, giro = parse_tse(code), parse_girocode(code)
        amount = till.total if till else giro and giro.amount
        owners = [own for own, piece in zip(assigned, pieces, strict=True) if piece.amount(amount)]
        for own in owners or assigned:
            own.append(code)
    return assigned


def assign_truth(truth: Truth, pieces: Sequence[PrintedValues]) -> list[Truth]:
    """Give each piece its bill's truth. One that is wrongly cut gets a list of `bills` instead.

    Pieces and bills are paired in order. The neighbours of one that is left over are wrongly cut
    too: they hide that bill, or lack that page.
    """
    bills = true_bills(truth)
    pairs = _aligned([[piece.count(bill) for bill in bills] for piece in pieces], len(bills))
    held: list[list[Truth]] = [[] for _ in pieces]
    wrong: set[int] = set()
    for (i, j), (k, m) in pairwise([(-1, -1), *pairs, (len(pieces), len(bills))]):
        held[max(i, 0)] += bills[max(j, 0) : m]
        if (k - i, m - j) != (1, 1):
            wrong.update(range(i, k + 1))
    return [{"bills": own} if place in wrong else own[0] for place, own in enumerate(held)]


def _aligned(fits: list[list[int]], bills: int) -> list[tuple[int, int]]:
    """Return the pairs in rising order whose fits add up to the most, and as many as can be."""
    fits = [[_PAIR + _VALUE * fit for fit in row] for row in fits]
    best = [[0] * (bills + 1) for _ in range(len(fits) + 1)]
    for i in reversed(range(len(fits))):
        for j in reversed(range(bills)):
            best[i][j] = max(best[i + 1][j], best[i][j + 1], fits[i][j] + best[i + 1][j + 1])
    pairs, i, j = [], 0, 0
    while i < len(fits) and j < bills:
        if best[i][j] == fits[i][j] + best[i + 1][j + 1]:
            pairs.append((i, j))
            i, j = i + 1, j + 1
        elif best[i][j] == best[i + 1][j]:
            i += 1
        else:
            j += 1
    return pairs
