"""Terms of payment in words: the due date, and the discount for paying early (Skonto)."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal

from receiptx.locales.languages import all_languages, any_of, small_words
from receiptx.locales.phrases import Phrases
from receiptx.values.dates import find_dates

_LONGEST_TEXT = 2000
_AFTER_DAYS = "|".join(f"(?<={word.lower()})" for word in small_words("days"))
_SENTENCE_END = re.compile(rf"\n|(?:(?<=[^\W\d_]{{5}})|(?<=\d{{4}})|(?<=,\d\d)|{_AFTER_DAYS})\.\s")
_CLAUSE_END = re.compile(r"[,;]\s(?!\d{4})")
_PERCENT = re.compile(r"(?<![\d.,])([0-9]{1,2}(?:[.,][0-9]{1,3})?) ?%")
_COUNT = re.compile(r"(?<![\d.,])([0-9]{1,3}) ?$")
_NET = any_of("net_days")
NET_DAYS = re.compile(rf"\b{_NET} ?([0-9]{{1,3}})\b(?![.,]\d)", re.IGNORECASE)
_SHORTHAND = re.compile(rf"(?<![\d/.])([1-9])%? ?/ ?([0-9]{{1,2}}),? (?={_NET} ?[0-9])")
"""As in "2/10 net 30"."""
_DAYS_IN = {"days": 1, "weeks": 7}


@dataclass(frozen=True)
class Discount:
    percent: Decimal
    until: date | None


@dataclass(frozen=True)
class Terms:
    due: date | None = None
    discount: Discount | None = None


def terms_in(text: str, issued: date, month_first: bool = False) -> Terms:
    """Read terms such as "10 Tage 2 % Skonto, 30 Tage netto". What is unclear stays empty.

    The words come in any order, but the largest discount always has the earliest deadline, and
    payment in full the last.
    """
    percents: set[Decimal] = set()
    deadlines: set[date] = set()
    in_full: set[date] = set()
    text = _SHORTHAND.sub(r"\1% discount \2 days, ", text[:_LONGEST_TEXT].lower())
    for sentence in map(_phrases, _SENTENCE_END.split(text)):
        said = sentence.concepts
        if said.isdisjoint(("payment", "discount", "in_full")):
            continue
        clauses = [one for one in _clauses(sentence) if "other_matter" not in one.concepts]
        each = [_deadlines(clause, issued, month_first) for clause in clauses]
        # "14 Tage 2 %, 30 Tage netto" leaves the word out. A rebate has it, but no deadline.
        named = "skonto" in said or ("discount" in said and any(each))
        discounts = named or (sum(map(len, each)) > 1 and "in_full" in said)
        for clause, found in zip(clauses, each, strict=True):
            deadlines.update(found)
            offered = {Decimal(one.replace(",", ".")) for one in _PERCENT.findall(clause.text)}
            if discounts and (offered := {one for one in offered if 0 < one <= 10}):
                percents |= offered
            elif "in_full" in clause.concepts:
                in_full.update(found)
    due = max(in_full or deadlines) if in_full or len(deadlines) > len(percents) else None
    if not percents:
        return Terms(due)
    return Terms(due, Discount(max(percents), min(deadlines - {due}, default=None)))


def _phrases(text: str) -> Phrases:
    return Phrases(text, all_languages(), "terms")


def _clauses(sentence: Phrases) -> Iterator[Phrases]:
    """Split a sentence at its commas and at each "or", and spell "percent" as its sign."""
    text, signs = sentence.text, {"otherwise": ", ", "percent": "%"}
    for key in reversed(list(sentence.of(*signs))):
        text = text[: key.start] + signs[key.concept] + text[key.end :]
    return map(_phrases, _CLAUSE_END.split(text))


def _deadlines(clause: Phrases, issued: date, month_first: bool) -> list[date]:
    """Return a clause's last days to pay: as dates where it gives them, else counted in days."""
    bys = {key.end for key in clause.of("by")}
    dates = [
        day
        for one in find_dates(clause.text)
        if (day := one.read(month_first and not one.dotted)) >= issued
        and not one.loose
        and len(clause.text[: one.start].rstrip(": ")) in bys
    ]
    days = [count for count in _counts(clause) if count]
    is_of_paying = clause.concepts & {"payment", "in_full"} or _PERCENT.search(clause.text)
    if not days and is_of_paying and ("at_once" in clause.concepts or 0 in _counts(clause)):
        days = [0]
    counted = [days_after(issued, count) for count in days]
    return dates if len(dates) >= len(counted) else [day for day in counted if day]


def _counts(clause: Phrases) -> Iterator[int]:
    """Yield each span of time in days, as of "30 Tage", "zehn Tagen" or "net 30"."""
    spelt = {key.end: key.concept for key in clause.keys if key.concept.isdigit()}
    counted = set()
    for key in clause.of(*_DAYS_IN):
        before = clause.text[: key.start]
        match = _COUNT.search(before)
        if count := match[1] if match else spelt.get(len(before.rstrip())):
            counted.add(int(count))
            yield int(count) * _DAYS_IN[key.concept]
    yield from {int(count) for count in NET_DAYS.findall(clause.text)} - counted


def days_after(start: date, days: int) -> date | None:
    try:
        return start + timedelta(days)
    except OverflowError:
        return None
