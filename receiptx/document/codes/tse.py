"""The QR code of a German till's signing device (TSE). It is evidence, not authority."""

import datetime
import re
from dataclasses import dataclass
from decimal import Decimal
from zoneinfo import ZoneInfo

from receiptx.values.shares import german_rates

_AMOUNT = r"-?(?:[0-9]{1,12}|[0-9]{1,3}(?:,[0-9]{3}){1,3})\.[0-9]{2}"
_SALE = re.compile(rf"Beleg\^({_AMOUNT}(?:_{_AMOUNT}){{4}})(?:\^(.*))?")
_PAYMENT = re.compile(rf"({_AMOUNT}):(Bar|Unbar)(?::([A-Z]{{3}}))?")


@dataclass(frozen=True)
class TillPayment:
    amount: Decimal
    cash: bool
    currency: str = "EUR"


@dataclass(frozen=True)
class Tse:
    buckets: tuple[Decimal, ...]
    """Gross amounts at the standard rate, the reduced rate, two farm rates, and 0 %."""
    payments: tuple[TillPayment, ...]
    date: datetime.date | None
    """The day of the sale in Germany."""
    transaction: str
    """The device's counter, which is not the printed receipt number."""

    @property
    def total(self) -> Decimal:
        return sum(self.buckets, Decimal(0))

    @property
    def rates(self) -> tuple[Decimal, Decimal]:
        """The standard and the reduced rate, in per cent. The code itself holds none."""
        return german_rates(self.date)


def parse_tse(text: str) -> Tse | None:
    """Return the sale that a QR code's text states, or None for any other code."""
    fields = text.strip().split(";")
    if len(fields) != 12 or fields[0] != "V0" or not (sale := _SALE.fullmatch(fields[3])):
        return None
    payments = (_PAYMENT.fullmatch(payment) for payment in (sale[2] or "").split("_"))
    return Tse(
        buckets=tuple(_amount(bucket) for bucket in sale[1].split("_")),
        payments=tuple(
            TillPayment(_amount(p[1]), p[2] == "Bar", p[3] or "EUR") for p in payments if p
        ),
        date=_local_date(fields[7]) or _local_date(fields[6]),
        transaction=fields[4],
    )


def _amount(text: str) -> Decimal:
    return Decimal(text.replace(",", ""))


def _local_date(text: str) -> datetime.date | None:
    berlin = ZoneInfo("Europe/Berlin")
    try:
        if re.fullmatch(r"[0-9]{10}", text):
            return datetime.datetime.fromtimestamp(int(text), berlin).date()
        moment = datetime.datetime.fromisoformat(text)
        return (moment.astimezone(berlin) if moment.tzinfo else moment).date()
    except (ValueError, OverflowError):
        return None
