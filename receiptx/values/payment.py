"""How a bill is paid, as far as its words say: by transfer, by direct debit, or already."""

import re
from typing import Literal

from receiptx.locales.phrases import NOT_DONE, Phrases

Payment = Literal["transfer", "debit", "paid"]

_CARD_NUMBER = re.compile(r"[ :(-]*(?:[*xX•·.] ?){3,}-? ?\d{4}\b")
_MOST_MEANS = 2
"""A sentence that names more cards and wallets lists those that are accepted."""


def payment_in(phrases: Phrases) -> Payment | None:
    """Read the phrases of booking.toml. An offer, as of paying by direct debit, says nothing."""
    for key in phrases.said("debit", "collect", unless=(*NOT_DONE, "transfer")):
        beside = phrases.beside(key)
        if "on_the_spot" in beside:
            return "paid"
        collects = "account" in beside and {"deposit", "rebate"}.isdisjoint(beside)
        if key.concept == "debit" or collects:
            return "debit"
    for key in phrases.said("on_the_spot", unless=(*NOT_DONE, "transfer")):
        beside = phrases.beside(key)
        named = "method" in beside or phrases.between(*phrases.line(key, -1))[-1:] == ["method"]
        named = named or bool(_CARD_NUMBER.match(phrases.text, key.end))
        if named and beside.count("on_the_spot") <= _MOST_MEANS:
            return "paid"
    if phrases.said("settled", unless=(*NOT_DONE, "deposit", "instalment")):
        return "paid"
    if phrases.said("do_not_transfer", unless=("condition",)):
        return "debit"
    if phrases.said("transfer"):
        return "transfer"
    return "debit" if phrases.said("mandate", unless=NOT_DONE) else None
