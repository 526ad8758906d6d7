"""A booking as DATEV's lines, each from an expense account to the creditor's."""

from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from receiptx.books.booking import Booking
from receiptx.books.datev.charts import INTRA_EU_KEYS, NO_KEY, SELF_ASSESSED, Chart
from receiptx.books.datev.keys import amounts_by_key, in_the_eu
from receiptx.books.datev.settings import DatevSettings
from receiptx.errors import DocumentError
from receiptx.reasons import Reason
from receiptx.values.amounts import to_cents
from receiptx.values.shares import decimal_of

_LARGEST = 10**10
_RATES = (Decimal("0.000001"), Decimal(10_000))
"""What DATEV's field for the exchange rate can hold."""


@dataclass(frozen=True)
class Posting:
    amount: Decimal
    """With tax, and negative for a refund."""
    currency: str
    rate: Decimal | None
    euros: Decimal | None
    expense: int
    creditor: int
    key: str
    day: date
    number: str
    text: str
    vatid: str
    document: str


def postings_of(booking: Booking, settings: DatevSettings, chart: Chart) -> list[Posting]:
    """Return a bill's lines, or raise DocumentError with what keeps it from being booked."""
    day, gross, name = booking.day, booking.gross, booking.values["creditorname"]
    if day is None or gross is None or not name:
        missing = "documentdate" if day is None else "grossamount" if name else "creditorname"
        raise DocumentError(Reason.MISSING(missing))
    if gross != to_cents(gross) or abs(gross) >= _LARGEST:
        raise DocumentError(Reason.ODD_AMOUNT("grossamount", amount=gross))
    creditor, expense = _accounts(booking, chart)
    automatic = chart.automatic_key(expense)
    given = _setting(booking, "taxkey") or (automatic if automatic in SELF_ASSESSED else None)
    parts = [(key, amount, name) for key, amount in amounts_by_key(booking, gross, given).items()]
    if tip := _amount(booking, "tip"):
        parts.append((NO_KEY, tip, f"Trinkgeld {name}"))
    parts = [(key, to_cents(amount), text) for key, amount, text in parts if to_cents(amount)]
    if not parts:
        return []
    if any(key in INTRA_EU_KEYS for key, *_ in parts) and not _eu_vatid(booking):
        raise DocumentError(Reason.KEY_NEEDS_VATID())

    currency, rate, euros = _in_euros(booking, day, [amount for _, amount, _ in parts], settings)
    postings = []
    for (key, amount, text), in_euros in zip(parts, euros, strict=True):
        account = expense if automatic in (NO_KEY, key) else chart.relative(expense, key)
        if account is None:
            raise DocumentError(Reason.OTHER_AUTOMATIC(account=expense, key=key))
        postings.append(
            Posting(
                amount,
                currency,
                rate,
                in_euros,
                account,
                creditor,
                key=key if key != NO_KEY and chart.automatic_key(account) == NO_KEY else "",
                day=day,
                number=booking.values["invoicenumber"] or "",
                text=text,
                vatid=_eu_vatid(booking) if key in SELF_ASSESSED else "",
                document=booking.label,
            )
        )
    return postings


def _setting(booking: Booking, name: str) -> str | None:
    """Return what a person set for this bill, or else for its creditor."""
    value = booking.instruction(name) or getattr(booking.creditor, name, None)
    return str(value) if value else None


def _amount(booking: Booking, name: str) -> Decimal | None:
    return decimal_of(str(booking.instruction(name)))


def _eu_vatid(booking: Booking) -> str:
    abroad = in_the_eu(booking.country) and booking.country != "DE"
    return (booking.vatid or "") if abroad else ""


def _accounts(booking: Booking, chart: Chart) -> tuple[int, int]:
    creditor = int(_setting(booking, "account") or chart.sundry)
    expense = int(_setting(booking, "expense") or chart.expense)
    # Some book their till receipts against cash, which is a ledger account.
    if creditor not in chart.creditor_accounts and creditor not in chart.ledger_accounts:
        raise DocumentError(Reason.NO_CREDITOR_ACCOUNT(account=creditor))
    if expense not in chart.ledger_accounts or len(_setting(booking, "taxkey") or "") > 4:
        long_key = expense in chart.ledger_accounts
        raise DocumentError(
            Reason.TOO_LONG(number=_setting(booking, "taxkey") if long_key else expense)
        )
    return creditor, expense


def _in_euros(
    booking: Booking, day: date, amounts: list[Decimal], settings: DatevSettings
) -> tuple[str, Decimal | None, list[Decimal | None]]:
    """Return the currency, and for a foreign one what a euro is worth and each amount in euros."""
    currency, whole = booking.values["currency"], sum(amounts, Decimal(0))
    if currency is None and booking.country and not in_the_eu(booking.country):
        raise DocumentError(Reason.MISSING("currency"))
    if currency in (None, "EUR"):
        return "EUR", None, [None] * len(amounts)
    if not (currency and len(currency) == 3 and currency.isascii() and currency.isalpha()):
        raise DocumentError(Reason.NO_CURRENCY("currency", currency=currency))
    paid = _amount(booking, "euroamount")
    monthly = settings.rates.get(f"{day:%Y-%m}", {}).get(currency)
    rate = abs(whole / paid) if paid else Decimal(str(monthly or 0))
    if not rate:
        raise DocumentError(Reason.NO_RATE(currency=currency, month=f"{day:%Y-%m}"))
    if not _RATES[0] <= rate < _RATES[1]:
        raise DocumentError(Reason.ODD_AMOUNT("currency", amount=f"{rate:.6f}"))
    euros = [to_cents(amount / rate) for amount in amounts[1:]]
    return currency, rate, [to_cents(whole / rate) - sum(euros), *euros]
