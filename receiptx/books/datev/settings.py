"""The table [datev] of receiptx.toml."""

from datetime import date
from typing import Annotated, Literal

from msgspec import Meta, Struct

Account = Annotated[int, Meta(ge=1, le=999_999_999)]
Month = Annotated[str, Meta(pattern=r"^[0-9]{4}-(0[1-9]|1[0-2])$")]
Currency = Annotated[str, Meta(pattern="^[A-Z]{3}$")]
Rate = Annotated[str, Meta(pattern=r"^[1-9][0-9]?(\.[0-9]?[1-9])? %$")]
Digits = Annotated[str, Meta(pattern="^[0-9]{1,8}$")]


class DatevSettings(Struct, frozen=True, forbid_unknown_fields=True):
    consultant: Annotated[int, Meta(ge=1001, le=9_999_999)]
    client: Annotated[int, Meta(ge=1, le=99_999)]
    chart: Literal["skr03", "skr04"]
    account_length: Annotated[int, Meta(ge=4, le=8)] = 4
    first_month: Annotated[int, Meta(ge=1, le=12)] = 1
    """Of the fiscal year."""
    expense: Account | None = None
    """For a creditor that has no expense account."""
    creditor: Account | None = None
    """For a creditor that has no account."""
    automatic: dict[Digits, int | Rate] = {}
    """The firm's own automatic accounts, each with its tax key, or a rate that has no key."""
    rates: dict[Month, dict[Currency, Annotated[float, Meta(gt=0)]]] = {}
    """What one euro is worth."""

    def year_start(self, day: date) -> date:
        """Return the first day of the fiscal year that a day is in."""
        year = max(day.year - (day.month < self.first_month), date.min.year)
        return date(year, self.first_month, 1)
