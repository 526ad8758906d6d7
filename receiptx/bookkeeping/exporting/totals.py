"""The sums of the booked bills, by currency and tax rate."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

from receiptx.books.booking import BOOKED, Booking
from receiptx.books.sheets.rows import Row, cell_of
from receiptx.truth.columns import Status
from receiptx.values.shares import ZERO

TOTALS_COLUMNS = ("currency", "rate", "bills", "netamount", "taxamount", "grossamount")


@dataclass
class Sum:
    bills: int = 0
    tax: Decimal = ZERO
    gross: Decimal = ZERO

    def add(self, gross: Decimal, tax: Decimal) -> None:
        self.bills += 1
        self.tax += tax
        self.gross += gross


class MonthTotals:
    def __init__(self) -> None:
        self.statuses: Counter[Status] = Counter()
        self.by_currency: dict[str, Sum] = defaultdict(Sum)
        self.by_rate: dict[tuple[str, Decimal | None], Sum] = defaultdict(Sum)
        """The rate is None where the bill's is not known, and so the currency is empty."""

    def add(self, booking: Booking) -> None:
        self.statuses[booking.status] += 1
        gross, net, currency = booking.gross, booking.net, booking.values["currency"] or ""
        if booking.status not in BOOKED or gross is None:
            return
        parts: list[tuple[Decimal | None, Decimal, Decimal]]
        parts = [(share.rate, share.gross, share.tax) for share in booking.shares]
        parts = parts or [(None, gross, ZERO if net is None else gross - net)]
        for rate, amount, tax in parts:
            self.by_rate[currency, rate].add(amount, tax)
        self.by_currency[currency].add(gross, sum((tax for *_, tax in parts), ZERO))

    def rows(self, german: bool) -> Iterator[Row]:
        unknown, whole = ("unbekannt", "alle") if german else ("unknown", "all")
        for currency, total in sorted(self.by_currency.items()):
            rates = [rate for each, rate in self.by_rate if each == currency]
            for rate in sorted(rates, key=lambda rate: 1 if rate is None else -rate):
                label = unknown if rate is None else Decimal(f"{rate.normalize():f}")
                yield _row(currency or unknown, label, self.by_rate[currency, rate])
            yield _row(currency or unknown, whole, total)


def _row(currency: str, rate: str | Decimal, total: Sum) -> Row:
    amounts = (Decimal(f"{n:.2f}") for n in (total.gross - total.tax, total.tax, total.gross))
    cells = cell_of("currency", currency), rate, Decimal(total.bills), *amounts
    return dict(zip(TOTALS_COLUMNS, cells, strict=True))
