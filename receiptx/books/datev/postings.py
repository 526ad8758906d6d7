"""A booking as DATEV's lines, each from an expense account to the creditor's."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from receiptx.books.booking import Booking
from receiptx.books.datev.charts import Chart
from receiptx.books.datev.keys import NO_KEY, is_for_eu_goods, is_self_assessed
from receiptx.books.datev.settings import DatevSettings
from receiptx.books.datev.taxes import amounts_by_key, bank_country, in_the_eu
from receiptx.errors import DocumentError
from receiptx.record.reasons import Reason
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
    key: str
    creditor: int
    day: date
    due: date | None
    number: str
    text: str
    vatid: str
    document: str


def postings_of(booking: Booking, settings: DatevSettings) -> list[Posting]:
    """Return a bill's lines, or raise DocumentError with what keeps it from being booked."""
    day, gross, name = booking.day, booking.gross, booking.values["creditorname"]
    if day is None or gross is None or not name:
        missing = "documentdate" if day is None else "grossamount" if name else "creditorname"
        raise DocumentError(Reason.MISSING(missing))
    if gross != to_cents(gross) or abs(gross) >= _LARGEST:
        raise DocumentError(Reason.ODD_AMOUNT("grossamount", amount=gross))
    creditor, expense = _accounts(booking, chart := Chart(settings))
    automatic = chart.automatic_key(expense)
    given = _setting(booking, "taxkey") or (automatic if is_self_assessed(automatic) else None)
    if given and len(given) > 4:
        raise DocumentError(Reason.TOO_LONG(number=given))
    parts = [(key, amount, name) for key, amount in amounts_by_key(booking, gross, given).items()]
    if tip := _amount(booking, "tip"):
        parts.append((NO_KEY, tip, f"Trinkgeld {name}"))
    parts = [(key, to_cents(amount), text) for key, amount, text in parts if to_cents(amount)]
    if not parts:
        return []
    if any(is_for_eu_goods(key) for key, *_ in parts) and not _eu_vatid(booking):
        raise DocumentError(Reason.KEY_NEEDS_VATID())

    currency, rate, euros = _in_euros(booking, day, [amount for _, amount, _ in parts], settings)
    is_owed = creditor in chart.creditor_accounts
    return [
        Posting(
            amount,
            currency,
            rate,
            in_euros,
            *chart.place(expense, key),
            creditor,
            day=day,
            due=_due_date(booking) if is_owed else None,
            number=booking.values["invoicenumber"] or "",
            text=text,
            vatid=_eu_vatid(booking) if is_self_assessed(key) else "",
            document=booking.label,
        )
        for (key, amount, text), in_euros in zip(parts, euros, strict=True)
    ]


def _due_date(booking: Booking) -> date | None:
    """Return none for a bill that is paid or debited, or DATEV would propose to pay it again."""
    if booking.values.get("payment") in ("debit", "paid") or booking.instruction("paidby"):
        return None
    with suppress(ValueError):
        return date.fromisoformat(booking.values["duedate"] or "")
    return None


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
    if (payer := booking.instruction("paidby")) and not booking.account:
        raise DocumentError(Reason.PAYER_UNKNOWN(name=payer))
    creditor = int(booking.account or chart.sundry)
    expense = int(_setting(booking, "expense") or chart.expense)
    # Some book their till receipts against cash, which is a ledger account.
    is_cash = creditor in chart.ledger_accounts and chart.automatic_key(creditor) == NO_KEY
    if creditor not in chart.creditor_accounts and not is_cash:
        raise DocumentError(Reason.NO_CREDITOR_ACCOUNT(account=creditor))
    if expense not in chart.ledger_accounts:
        raise DocumentError(Reason.TOO_LONG(number=expense))
    return creditor, expense


def _in_euros(
    booking: Booking, day: date, amounts: list[Decimal], settings: DatevSettings
) -> tuple[str, Decimal | None, list[Decimal | None]]:
    """Return the currency, and for a foreign one what a euro is worth and each amount in euros."""
    currency, whole = booking.values["currency"], sum(amounts, Decimal(0))
    paid, country = _amount(booking, "euroamount"), booking.country or bank_country(booking)
    if currency is None and country not in ("", "DE"):
        raise DocumentError(Reason.MISSING("currency"))
    if currency in (None, "EUR"):
        if paid and abs(paid) != abs(whole):
            raise DocumentError(Reason.ALREADY_EUROS("currency", amount=paid))
        return "EUR", None, [None] * len(amounts)
    if not (currency and len(currency) == 3 and currency.isascii() and currency.isalpha()):
        raise DocumentError(Reason.NO_CURRENCY("currency", currency=currency))
    monthly = settings.rates.get(f"{day:%Y-%m}", {}).get(currency)
    rate = abs(whole / paid) if paid else Decimal(str(monthly or 0))
    if not rate:
        raise DocumentError(Reason.NO_RATE(currency=currency, month=f"{day:%Y-%m}"))
    if not _RATES[0] <= rate < _RATES[1]:
        raise DocumentError(Reason.ODD_AMOUNT("currency", amount=f"{rate:.6f}"))
    euros = [to_cents(amount / rate) for amount in amounts[1:]]
    return currency, rate, [to_cents(whole / rate) - sum(euros), *euros]
