"""The QR codes of Swiss bills, Austrian tills and Portuguese invoices."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal

from receiptx.values.amounts import parse_amount, to_cents

_AUSTRIAN_RATES = (20, 10, 13, 0)
"""Those of the first four amounts. The fifth is "special", and its rate has changed."""


@dataclass(frozen=True)
class NationalCode:
    """What a code says of its bill. It is evidence, not authority."""

    number: str | None = None
    day: date | None = None
    seller: str | None = None
    buyer: str | None = None
    gross: Decimal | None = None
    net: Decimal | None = None
    due: Decimal | None = None
    """What is left to pay, which need not be the gross amount."""
    iban: str | None = None


def parse_national_code(text: str) -> NationalCode | None:
    """Return what a QR code's text states, or None for any other code."""
    return _swiss(text) or _austrian(text.strip()) or _portuguese(text.strip())


def _day(text: str, pattern: str) -> date | None:
    with suppress(ValueError):
        return datetime.strptime(text, pattern).date()
    return None


def _swiss(text: str) -> NationalCode | None:
    lines = [line.strip() for line in text.lstrip().split("\n")]
    if lines[0] != "SPC" or len(lines) < 31:
        return None
    billing = "".join(line for line in lines[31:32] if line.startswith("//S1/"))
    tags = dict(re.findall(r"/(\d\d)/((?:\\.|[^/\\])*)", billing))
    return NationalCode(
        number=re.sub(r"\\(.)", r"\1", tags.get("10", "")) or None,
        day=_day(tags.get("11", ""), "%y%m%d"),
        seller=lines[5] or None,
        buyer=lines[21] or None,
        due=parse_amount(lines[18]),
        iban=lines[3].replace(" ", "").upper(),
    )


def _austrian(text: str) -> NationalCode | None:
    fields = text.split("_")[1:]
    if len(fields) < 13 or not fields[0].startswith("R1-AT"):
        return None
    amounts = [one for one in map(parse_amount, fields[4:9]) if one is not None]
    if len(amounts) < 5:
        return None
    nets = (to_cents(100 * a / (100 + r)) for a, r in zip(amounts, _AUSTRIAN_RATES, strict=False))
    return NationalCode(
        day=_day(fields[3][:10], "%Y-%m-%d"),
        gross=sum(amounts, Decimal(0)),
        net=None if amounts[4] else sum(nets, Decimal(0)),
    )


def _portuguese(text: str) -> NationalCode | None:
    values = dict(part.partition(":")[::2] for part in text.split("*"))
    if not values.keys() >= set("ADFGO"):
        return None
    gross, tax = (parse_amount(values.get(key, "")) for key in "ON")
    net = None if gross is None or tax is None else gross - tax
    return NationalCode(values["G"] or None, _day(values["F"], "%Y%m%d"), gross=gross, net=net)
