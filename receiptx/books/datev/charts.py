"""The accounts and tax keys of the standard charts SKR 03 and SKR 04."""

from dataclasses import dataclass

from receiptx.books.datev.settings import DatevSettings

NO_KEY = "0"
STANDARD, REDUCED = "9", "8"
"""German input tax."""
REVERSE_CHARGE, INTRA_EU = "94", "19"
INTRA_EU_KEYS = (INTRA_EU, "18")
SELF_ASSESSED = (REVERSE_CHARGE, "91", *INTRA_EU_KEYS)
"""The keys for a bill without tax, on which the buyer owes it."""


@dataclass(frozen=True)
class _Standard:
    expense: int
    """Other operating expenses."""
    families: tuple[dict[str, int], ...]
    """The accounts for one kind of purchase by tax key. All but that for no key are automatic."""
    automatic: tuple[tuple[int, int, str], ...]
    """Further automatic accounts: the first, the last and their key."""


_CHARTS = {
    "skr03": _Standard(
        4900,
        (
            {NO_KEY: 3200, "9": 3400, "8": 3300, "19": 3425, "18": 3420},
            {NO_KEY: 3100, "9": 3106, "8": 3108},
            {NO_KEY: 3000, "9": 3030, "8": 3010, "19": 3062, "18": 3060},
        ),
        (
            (3300, 3309, "8"), (3400, 3409, "9"), (3420, 3424, "18"), (3425, 3429, "19"),
            (3110, 3110, "91"), (3113, 3113, "91"), (3115, 3115, "91"),
            (3120, 3121, "94"), (3123, 3123, "94"), (3125, 3126, "94"),
        ),
    ),
    "skr04": _Standard(
        6300,
        (
            {NO_KEY: 5200, "9": 5400, "8": 5300, "19": 5425, "18": 5420},
            {NO_KEY: 5900, "9": 5906, "8": 5908},
            {NO_KEY: 5100, "9": 5130, "8": 5110, "19": 5162, "18": 5160},
        ),
        (
            (5300, 5309, "8"), (5400, 5409, "9"), (5420, 5424, "18"), (5425, 5429, "19"),
            (5910, 5910, "91"), (5913, 5913, "91"), (5915, 5915, "91"),
            (5920, 5921, "94"), (5923, 5923, "94"), (5925, 5926, "94"),
        ),
    ),
}  # fmt: skip


class Chart:
    """A firm's chart. Longer accounts are the standard ones with further digits."""

    def __init__(self, settings: DatevSettings) -> None:
        self._standard = _CHARTS[settings.chart]
        self._scale: int = 10 ** (settings.account_length - 4)
        self._own = {int(account): str(key) for account, key in settings.automatic.items()}
        self.expense = settings.expense or self._standard.expense * self._scale
        self.sundry = settings.creditor or 100_000 * self._scale - 1
        """The account of the creditors that have none."""
        self.ledger_accounts = range(1, 10_000 * self._scale)
        self.creditor_accounts = range(70_000 * self._scale, 100_000 * self._scale)

    def automatic_key(self, account: int) -> str:
        """Return the key that an account applies by itself, or NO_KEY."""
        if account in self._own:
            return self._own[account]
        number = account // self._scale
        keys = [
            key for family in self._standard.families for key in family if family[key] == number
        ]
        keys += [key for first, last, key in self._standard.automatic if first <= number <= last]
        return keys[0] if keys else NO_KEY

    def relative(self, account: int, key: str) -> int | None:
        """Return the account for the same purchases under another key, such as 3300 for 3400."""
        for family in self._standard.families:
            if account / self._scale in family.values() and key in family:
                return family[key] * self._scale
        return None
