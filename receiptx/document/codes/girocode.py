"""The GiroCode (EPC QR code), which fills in a bank transfer."""

import re
from dataclasses import dataclass
from decimal import Decimal

_AMOUNT = re.compile(r"EUR([0-9]{1,9}(?:\.[0-9]{1,2})?)")


@dataclass(frozen=True)
class GiroCode:
    payee: str
    iban: str
    """As written in the code, without spaces. Its check digits are not verified."""
    amount: Decimal | None
    """What is left to pay in euros, which need not be the gross amount."""
    reference: str
    """The structured reference, or else the free text. It often names the invoice number."""


def parse_girocode(text: str) -> GiroCode | None:
    """Return the transfer that a QR code's text states, or None for any other code."""
    lines = [line.strip() for line in text.strip().split("\n", 11)]
    lines += [""] * (11 - len(lines))  # Empty lines at the end may be left out.
    tag, version, _, service, _, payee, iban, amount, _, reference, purpose = lines[:11]
    if tag != "BCD" or version not in ("001", "002") or service != "SCT" or not (payee and iban):
        return None
    euros = _AMOUNT.fullmatch(amount)
    return GiroCode(
        payee=payee,
        iban=iban.replace(" ", "").upper(),
        amount=Decimal(euros[1]).quantize(Decimal("0.01")) if euros else None,
        reference=reference or purpose,
    )
