"""What a final invoice leaves to book at each tax rate, once its instalments are deducted."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import product

from receiptx.record import Page
from receiptx.values.amounts import find_amounts, to_cents
from receiptx.values.shares import ZERO, RateShare

_MOST_AMOUNTS, _MOST_RATES = 150, 3


def remainders(
    shares: Sequence[RateShare], prepaid: Decimal, pages: Sequence[Page]
) -> Iterator[tuple[str, list[RateShare]]]:
    """Yield each way in which the instalments may have been taxed, with the shares that it leaves.

    The way is "printed" if the bill tells it. Otherwise it is a rate, or "in proportion".
    """
    if len(shares) == 1:
        yield "printed", _less(shares, [prepaid])
    elif parts := _as_printed(shares, prepaid, pages):
        yield "printed", _less(shares, parts)
    elif whole := sum(share.gross for share in shares):
        parts = [to_cents(prepaid * share.gross / whole) for share in shares[1:]]
        yield "in proportion", _less(shares, [prepaid - sum(parts), *parts])
        for share in (one for one in shares if one.gross >= prepaid):
            parts = [prepaid if one is share else ZERO for one in shares]
            yield f"{share.rate.normalize():f}", _less(shares, parts)


def _less(shares: Sequence[RateShare], parts: Sequence[Decimal]) -> list[RateShare]:
    left = []
    for share, part in zip(shares, parts, strict=True):
        gross = share.gross - part
        net = to_cents(gross * 100 / (100 + share.rate)) if part else share.net
        left.append(RateShare(share.rate, net, gross - net))
    return [share for share in left if share.gross] or left[:1]


def _as_printed(
    shares: Sequence[RateShare], prepaid: Decimal, pages: Sequence[Page]
) -> Sequence[Decimal] | None:
    """Return the instalments at each rate, if the printed amounts make them up in just one way."""
    text = " ".join(word["text"] for page in pages for word in page["words"])
    printed = {abs(one.value) for one in find_amounts(text)[-_MOST_AMOUNTS:]} - {ZERO}
    each = [_parts_of(share, printed) for share in shares] if len(shares) <= _MOST_RATES else []
    ways = [parts for parts in product(*each) if sum(parts) == prepaid]
    return ways[0] if len(ways) == 1 else None


def _parts_of(share: RateShare, printed: set[Decimal]) -> set[Decimal]:
    """A tax that is printed with its net or its gross is an instalment's, or the remainder's."""
    rows = (
        RateShare(share.rate, net, tax)
        for tax, other in product(printed, printed if share.rate else ())
        for net in (other, other - tax)
    )
    found = {row.gross for row in rows if row.adds_up} - {share.gross}
    return {ZERO, share.gross, sum(found, ZERO), *found, *(share.gross - one for one in found)}
