"""The accounts of the standard charts SKR 03 and SKR 04, and the tax keys that they take."""

import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from receiptx.books.datev.keys import NO_KEY, are_alike, is_rate, old_key
from receiptx.books.datev.settings import DatevSettings
from receiptx.errors import DocumentError
from receiptx.record.reasons import Reason

_SPECIAL = "special"


@dataclass(frozen=True)
class _Standard:
    """A chart as charts.toml describes it."""

    expense: int
    families: list[dict[str, int]]
    automatic: dict[int, str]
    untaxed: set[int]


@cache
def _standard(name: str) -> _Standard:
    chart = tomllib.loads(Path(__file__).with_name("charts.toml").read_text("utf-8"))[name]
    automatic = {one: key for key, listed in chart["automatic"].items() for one in _each(listed)}
    automatic |= {one: key for family in chart["families"] for key, one in family.items()}
    return _Standard(chart["expense"], chart["families"], automatic, set(_each(chart["untaxed"])))


def _each(accounts: str) -> Iterator[int]:
    for span in accounts.split():
        first, _, last = span.partition("-")
        yield from range(int(first), int(last or first) + 1)


class Chart:
    """A firm's chart. Longer accounts are the standard ones with further digits."""

    def __init__(self, settings: DatevSettings) -> None:
        self._standard = _standard(settings.chart)
        self._scale: int = 10 ** (settings.account_length - 4)
        self._own = {int(account): str(key) for account, key in settings.automatic.items()}
        self.expense = settings.expense or self._standard.expense * self._scale
        self.sundry = settings.creditor or 100_000 * self._scale - 1
        """The account of the creditors that have none."""
        self.ledger_accounts = range(1, 10_000 * self._scale)
        self.creditor_accounts = range(70_000 * self._scale, 100_000 * self._scale)

    def automatic_key(self, account: int) -> str:
        """Return the key that an account applies by itself, or NO_KEY."""
        standard = self._standard.automatic.get(account // self._scale, NO_KEY)
        return self._own.get(account, standard)

    def place(self, expense: int, key: str) -> tuple[int, str]:
        """Return the account and the key with which DATEV computes a key's tax, or raise."""
        automatic = self.automatic_key(expense)
        if automatic == _SPECIAL:
            raise DocumentError(Reason.SPECIAL_ACCOUNT(account=expense))
        if are_alike(automatic, key):
            return expense, ""
        if is_rate(key):
            raise DocumentError(Reason.NO_KEY_FOR_RATE(rate=key.removesuffix(" %")))
        if automatic != NO_KEY:
            return self.place(self._relative(expense, key), key)
        if expense // self._scale in self._standard.untaxed and expense not in self._own:
            raise DocumentError(Reason.UNTAXED_ACCOUNT(account=expense))
        return expense, key

    def _relative(self, account: int, key: str) -> int:
        """Return the account for the same purchases under another key, such as 3300 for 3400."""
        for family in self._standard.families:
            relative = family.get(old_key(key), 0) * self._scale
            if account / self._scale in family.values() and relative not in (0, account):
                return relative
        raise DocumentError(Reason.OTHER_AUTOMATIC(account=account, key=key))
