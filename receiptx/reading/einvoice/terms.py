"""An e-invoice's terms of payment: the due date, and the discount for paying early (Skonto)."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal

from receiptx.errors import DocumentError
from receiptx.reading.einvoice.nodes import Node
from receiptx.reading.einvoice.syntaxes import TermPaths
from receiptx.values.dates import find_dates

_LONGEST_TEXT = 2000
_XRECHNUNG = re.compile(r"#(SKONTO|VERZUG)#TAGE=([0-9]{1,3})#PROZENT=([0-9]{1,2}(?:\.[0-9]+)?)#")
_SENTENCE_END = re.compile(r"(?<=[^\W\d_]{5})\.\s|(?<=\d{4})\.\s")
_CLAUSE_END = re.compile(r"[,;]\s|\s(?:oder|sonst|or|ou)\s")
_DISCOUNT = re.compile(r"skonto|discount|escompte")
_PERCENT = re.compile(r"(?<![\d.,])([0-9]{1,2}(?:[.,][0-9]{1,3})?) ?(?:%|prozent)")
_IN_FULL = re.compile(r"\bnet(?:to)?\b|ohne (?:abzug|abschlag|skonto)")
_PAYMENT = re.compile(r"zahl|fällig|überweis|eingezogen|abgebucht|\bpay|\bdue\b|règlement|paiement")
_OTHER_MATTER = re.compile(
    r"verzug|mahn|zins|reklam|anzahlung|overdue|\blate\b|interest|pénalit|retard|acompte"
    r"|monatsende|ende des|folgemonat|end of|fin de mois"
)
_DAYS = re.compile(
    r"(?<![\d.,])([0-9]{1,3}) ?(?:(?:kalender)?tagen?|days|jours)\b|\bnet ([0-9]{1,3})\b(?![.,]\d)"
    r"|\b(?:sofort|immediately)\b"
)
_BEFORE_A_DEADLINE = re.compile(r"\b(?:bis|zum|am|spätestens|by|until|on|due|le|au)[: ]+$")


@dataclass(frozen=True)
class Discount:
    percent: Decimal
    until: date | None


@dataclass(frozen=True)
class Terms:
    due: date | None = None
    discount: Discount | None = None


def read_terms(invoice: Node, paths: TermPaths, issued: date) -> Terms:
    """Prefer the XML's elements to XRechnung's coded lines, and those to running text."""
    each = list(invoice.all(paths.each))
    stated, worded = [], []
    for term in each:
        text = " ".join(term.texts(paths.text))[:_LONGEST_TEXT]
        said = [*_structured(term, paths, issued), *_coded(text, issued)]
        said.append(terms_in(_XRECHNUNG.sub("", text), issued))
        due, discount = term.date(paths.due), _best(said).discount
        # Among several terms, the date of one with a discount is that discount's last day.
        if due and discount and len(each) > 1 and discount.until in (None, due):
            stated.append(Terms(discount=Discount(discount.percent, due)))
        else:
            stated.append(Terms(due, discount))
        worded += said
    largest = max(stated, key=_percent_of, default=Terms())
    return _best([Terms(invoice.date(paths.invoice_due), largest.discount), *stated, *worded])


def _percent_of(terms: Terms) -> Decimal:
    return terms.discount.percent if terms.discount else Decimal(0)


def _best(ranked: list[Terms]) -> Terms:
    discounts = [terms.discount for terms in ranked if terms.discount]
    dated = (one for one in discounts if one.until and one.percent == discounts[0].percent)
    return Terms(
        next((terms.due for terms in ranked if terms.due), None),
        next(dated, discounts[0] if discounts else None),
    )


def _structured(term: Node, paths: TermPaths, issued: date) -> Iterator[Terms]:
    with suppress(DocumentError):
        percent, days = term.number(paths.discount_percent), term.number(paths.discount_days)
        until = term.date(paths.discount_end)
        if days is not None:
            until = _after(term.date(paths.discount_start) or issued, int(days))
        if percent and 0 < percent < 100:
            yield Terms(discount=Discount(percent, until))


def _coded(text: str, issued: date) -> Iterator[Terms]:
    """Read BR-DE-18's lines, the largest discount first. One of 0 % states the time to pay."""
    lines = [(Decimal(m[3]), int(m[2])) for m in _XRECHNUNG.finditer(text) if m[1] == "SKONTO"]
    for percent, days in sorted(lines, reverse=True):
        until = _after(issued, days)
        yield Terms(discount=Discount(percent, until)) if percent else Terms(due=until)


def terms_in(text: str, issued: date) -> Terms:
    """Read terms such as "10 Tage 2 % Skonto, 30 Tage netto". What is unclear stays empty.

    The words come in any order, but the largest discount always has the earliest deadline, and
    payment in full the last.
    """
    percents: set[Decimal] = set()
    deadlines: set[date] = set()
    in_full: set[date] = set()
    for sentence in _SENTENCE_END.split(text.lower()):
        if not any(words.search(sentence) for words in (_PAYMENT, _DISCOUNT, _IN_FULL)):
            continue
        for clause in _CLAUSE_END.split(sentence):
            if _OTHER_MATTER.search(clause):
                continue
            found = _deadlines(clause, issued)
            deadlines.update(found)
            offered = {Decimal(p.replace(",", ".")) for p in _PERCENT.findall(clause)} - {0}
            if offered and _DISCOUNT.search(sentence):
                percents |= offered
            elif _IN_FULL.search(clause):
                in_full.update(found)
    due = max(in_full or deadlines) if in_full or len(deadlines) > len(percents) else None
    if not percents:
        return Terms(due)
    return Terms(due, Discount(max(percents), min(deadlines - {due}, default=None)))


def _deadlines(clause: str, issued: date) -> list[date]:
    """Return a clause's last days to pay: as dates where it gives them, else counted in days."""
    dates = [
        one.value
        for one in find_dates(clause)
        if one.value >= issued and not one.loose and _BEFORE_A_DEADLINE.search(clause[: one.start])
    ]
    days = [int(m[1] or m[2] or 0) for m in _DAYS.finditer(clause)]
    counted = [_after(issued, count) for count in days if count or not any(days)]
    return dates if len(dates) >= len(counted) else [day for day in counted if day]


def _after(start: date, days: int) -> date | None:
    try:
        return start + timedelta(days)
    except OverflowError:
        return None
