"""Choose the seller among the firms on a document, and then the best of its names."""

from collections.abc import Sequence

from receiptx.bill.bill import Option, Ranking
from receiptx.bill.candidates import Name
from receiptx.values.compare import fold

_CONTENDERS = 12
_SHARED = 6
"""Names that share a start of this many letters, or lie within each other, are one firm's."""
_CLEAN = -0.25
"""A name that the encoder scores above this is whole, and well read."""


def _are_kin(one: Option, other: Option) -> bool:
    a, b = (fold(str(option.value or "")) for option in (one, other))
    if not (a and b):
        return False
    spans = (one.candidate.spans, other.candidate.spans)
    share_words = any(
        x.line is y.line and x.start < y.end and y.start < x.end for x in spans[0] for y in spans[1]
    )
    return share_words or a in b or b in a or a[:_SHARED] == b[:_SHARED]


def is_clean(option: Option) -> bool:
    return option.value is not None and option.logits.get("encoder", _CLEAN) > _CLEAN


def party_of(option: Option, names: Ranking) -> list[Option]:
    """Gather a firm's mentions. A logo and a legal name that are both the seller's are one."""
    return [
        one
        for one in names[:_CONTENDERS]
        if one is option or _are_kin(one, option) or (is_clean(one) and is_clean(option))
    ]


def seller_among(names: Ranking, buyers: Sequence[Option]) -> Option:
    """Return the fullest clean name of the likeliest firm that is not the buyer."""
    if not isinstance(names[0].candidate, Name):
        return names[0]

    def as_seller(option: Option) -> float:
        text = fold(str(option.value))
        bought = sum(one.probability for one in buyers if text == fold(str(one.value)))
        return sum(one.probability for one in party_of(option, names)) * (1.02 - bought)

    rivals = [one for one in names[:3] if isinstance(one.candidate, Name)]
    party = party_of(max(rivals, key=as_seller), names)
    legal = (one for one in party if isinstance(one.candidate, Name) and one.candidate.legal_form)
    return next((one for one in legal if is_clean(one) and one.probability > 0.03), party[0])
