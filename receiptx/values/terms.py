"""Terms of payment in words: the due date, and the discount for paying early (Skonto)."""

import re
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal

from receiptx.values.dates import find_dates

_LONGEST_TEXT = 2000
_SENTENCE_END = re.compile(r"(?:(?<=[^\W\d_]{5})|(?<=\d{4}|tage|days)|(?<=,\d\d))\.\s")
_CLAUSE_END = re.compile(r"[,;]\s(?!\d{4})|\s(?:oder|sonst|or|ou)\s")
_DISCOUNT = re.compile(r"skont|discount|escompte|korting|sconto|descuento")
_PERCENT = re.compile(r"(?<![\d.,])([0-9]{1,2}(?:[.,][0-9]{1,3})?) ?(?:%|prozent)")
_IN_FULL = re.compile(r"\bnet(?:to)?\b|ohne (?:jeden )?(?:abzug|abschlag|skonto)|abzugsfrei")
_PAYMENT = re.compile(
    r"(?<!an)zahl|f[aä]llig|[uü]berweis|begleich|eingezogen|abgebucht|\bpay|\bdue\b|\bterms\b"
    r"|settle|remit|règlement|régler|paiement|échéance|beta[al]|voldoen|\bpag[ao]"
)
_OTHER_MATTER = re.compile(
    r"verzug|mahn|zins|reklam|anzahlung|overdue|past due|\blate\b|interest|pénalit|retard|acompte"
    r"|monatsende|ende des|folgemonat|end of|\beom\b|fin de mois|fine mese"
    r"|gültig|valid|geldig|umtausch|widerruf|einwend|erstatt|refund|lieferzeit|\bnext\b|nächste"
    r"|(?:tagen?|days) (?:vor|before|prior)"
)
_SPELT = {
    "sieben": 7, "acht": 8, "zehn": 10, "vierzehn": 14, "dreißig": 30, "seven": 7, "ten": 10,
    "fourteen": 14, "thirty": 30,
}  # fmt: skip
_DAYS = re.compile(
    rf"(?<![\d.,])([0-9]{{1,3}}|\b(?:{'|'.join(_SPELT)})) ?"
    r"(?:(?:kalender)?tagen?|tg|(?:calendar )?days|jours|dagen|giorni|gg|d[ií]as|(wochen|weeks))\b"
    r"|\bnet ?([0-9]{1,3})\b(?![.,]\d)"
    r"|\b(?:sofort|prompt|immediate(?:ly)?|(?:due|payable) (?:up)?on receipt|à réception)\b"
)
_SHORTHAND = re.compile(r"(?<![\d/.])([1-9])%? ?/ ?([0-9]{1,2}),? (?=net ?[0-9])")
"""As in "2/10 net 30"."""
_BEFORE_A_DEADLINE = re.compile(
    r"\b(?:bis|zum|am|spätestens|by|until|on|before|due|le|au|voor|il|del)[: ]+$"
)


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
    for sentence in (one for row in text.split("\n") for one in _SENTENCE_END.split(row)):
        if not any(words.search(sentence) for words in (_PAYMENT, _DISCOUNT, _IN_FULL)):
            continue
        clauses = [one for one in _CLAUSE_END.split(sentence) if not _OTHER_MATTER.search(one)]
        each = [_deadlines(clause, issued, month_first) for clause in clauses]
        # "14 Tage 2 %, 30 Tage netto" leaves the word out. A rebate has it, but no deadline.
        named = _DISCOUNT.search(sentence) and (any(each) or "skont" in sentence)
        discounts = named or (sum(map(len, each)) > 1 and _IN_FULL.search(sentence))
        for clause, found in zip(clauses, each, strict=True):
            deadlines.update(found)
            offered = {Decimal(p.replace(",", ".")) for p in _PERCENT.findall(clause)} - {0}
            if discounts and (offered := {one for one in offered if one <= 10}):
                percents |= offered
            elif _IN_FULL.search(clause):
                in_full.update(found)
    due = max(in_full or deadlines) if in_full or len(deadlines) > len(percents) else None
    if not percents:
        return Terms(due)
    return Terms(due, Discount(max(percents), min(deadlines - {due}, default=None)))


def _deadlines(clause: str, issued: date, month_first: bool) -> list[date]:
    """Return a clause's last days to pay: as dates where it gives them, else counted in days."""
    dates = [
        day
        for one in find_dates(clause)
        if (day := one.read(month_first and not one.dotted)) >= issued
        and not one.loose
        and _BEFORE_A_DEADLINE.search(clause[: one.start])
    ]
    days = [
        (_SPELT.get(m[1]) or int(m[1] or m[3] or 0)) * (7 if m[2] else 1)
        for m in _DAYS.finditer(clause)
    ]
    at_once = not any(days) and any(one.search(clause) for one in (_PAYMENT, _IN_FULL, _PERCENT))
    counted = [days_after(issued, count) for count in days if count or at_once]
    return dates if len(dates) >= len(counted) else [day for day in counted if day]


def days_after(start: date, days: int) -> date | None:
    try:
        return start + timedelta(days)
    except OverflowError:
        return None
