"""Which bills a command is asked for."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import date
from typing import ClassVar, Self

from receiptx.errors import ReceiptxError
from receiptx.truth.columns import STATUSES
from receiptx.values.compare import fold
from receiptx.values.names import name_key, without_umlauts

Condition = tuple[str, *tuple[object, ...]]
"""SQL over `Choice.TABLES`, and its values."""
_MARKS = re.compile(r"[^\w ]+|_+")


@dataclass(frozen=True)
class Choice:
    """`Choice()` is every bill. `Choice.of` reads what a user typed."""

    TABLES: ClassVar[str] = "bills JOIN verdicts ON verdicts.bill = bills.id"

    month: date | None = None
    """Its first day. A bill without a date may belong to any month, unless it is set aside."""
    statuses: frozenset[str] = frozenset()
    creditor: str = ""
    """A part of its name, or its account."""
    search: str = ""
    """Words that all stand in the bill's values, its file's name or its text."""
    needs_person: bool = False
    """Only what waits for review, failed, or would be refused by DATEV."""

    @classmethod
    def of(
        cls,
        month: str | None = None,
        status: str | Collection[str] = (),
        creditor: str | None = None,
        search: str | None = None,
        needs_person: bool = False,
    ) -> Self:
        text = status if isinstance(status, str) else ",".join(status)
        statuses = frozenset(text.lower().replace(",", " ").split())
        if unknown := statuses.difference(STATUSES):
            raise ReceiptxError(
                f"{min(unknown)!r:.40} is no status; there are {', '.join(STATUSES)}"
            )
        first_day = None if month is None else first_day_of(month)
        return cls(first_day, statuses, creditor or "", search or "", needs_person)

    def in_time(self) -> Condition:
        """Choose by the month alone, which no change of the settings can alter."""
        if not self.month:
            return ("1",)
        return "(day IS NULL OR day BETWEEN ? AND ?)", str(self.month), f"{self.month:%Y-%m}-31"

    def condition(self) -> Condition:
        parts: list[Condition] = [("retired IS NULL AND status IS NOT NULL",), self.in_time()]
        if self.month:
            parts.append(("(day IS NOT NULL OR status NOT IN ('duplicate', 'excluded'))",))
        if self.statuses:
            parts.append((f"status IN ({', '.join('?' * len(self.statuses))})", *self.statuses))
        if self.needs_person:
            parts.append(("(status IN ('review', 'error') OR refused)",))
        if self.creditor:
            name = name_key(self.creditor) or fold(self.creditor) or self.creditor
            parts.append(("(instr(creditor, ?) OR account = ?)", name, self.creditor.strip()))
        in_text = "EXISTS (SELECT 1 FROM texts t WHERE t.bill = id AND instr(text, ?))"
        for word in (searchable([self.search]).split() or self.search.split())[:50]:
            parts.append((f"(instr(words, ?) OR {in_text})", word, word))
        return " AND ".join(part[0] for part in parts), *(v for part in parts for v in part[1:])


def searchable(texts: Iterable[str | None]) -> str:
    """Drop case, accents and punctuation, so that 119,00 finds 119.00, and Mueller Müller."""
    text = unicodedata.normalize("NFKD", " ".join(filter(None, texts)).casefold())
    return without_umlauts(_MARKS.sub("", text))


def first_day_of(month: str) -> date:
    if not (match := re.fullmatch(r"([1-9][0-9]{3})-(0?[1-9]|1[0-2])", month.strip())):
        raise ReceiptxError(f"{month!r:.40} is no month; write it as in 2026-11")
    return date(int(match[1]), int(match[2]), 1)
