"""The amounts that a document prints, each with what its key words say of it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal

from receiptx.fields.candidate import Features, Span, pool
from receiptx.fields.context import Context, context_of, own
from receiptx.fields.document import Document
from receiptx.layout import Line
from receiptx.lexicon import usual_rates
from receiptx.values.amounts import cents_of
from receiptx.values.found import Found

TOTALS = frozenset(("total", "payable", "gross"))
_NOT_TOTALS = frozenset(("net", "discount", "change", "tip", "subtotal"))
_MARK_LOST = re.compile(r"(?<![\d.,/:-])\d{1,5}[ :;]{0,2}\d\d(?= ?(?:[€$£]|EURO?|Euro|CHF)?$)")
_SIGN = r"(?:[€$£₹]|(?i:\b(?:euros?|eur|chf|usd|gbp)\b))"
_ROUND = r"(?<![\d.,])(\d{1,3}(?:[.,' ]\d{3})+|\d{1,6})(?![.,:]?\d)"
_WHOLE = re.compile(rf"{_ROUND} ?{_SIGN}|{_SIGN} ?{_ROUND}")


@dataclass(slots=True)
class Mention:
    cents: int
    """Without its sign."""
    negative: bool
    span: Span
    context: Context
    loose: bool

    @property
    def roles(self) -> set[str]:
        """The concepts that name the amount: a column's heading where its row has several."""
        if len(self.span.line.amounts) > 1 and self.context.above & {"net", "tax", "gross"}:
            return self.context.above
        return self.context.left or self.context.above

    @property
    def is_total(self) -> bool:
        roles = self.roles if self.context.left or len(self.span.line.words) < 3 else set()
        taxed = "tax" in roles and not roles & {"included", "gross"}
        return bool(roles & TOTALS) and not roles & _NOT_TOTALS and not taxed

    @property
    def may_be_rate(self) -> bool:
        """Tell a rate without its per cent sign, as in a column "MwSt" that holds "19,00"."""
        in_column = "tax" in self.context.above and len(self.span.line.amounts) > 1
        return in_column and self.cents >= 500 and self.cents / 100 in usual_rates()

    @property
    def is_tax(self) -> bool:
        roles = self.roles
        return "tax" in roles and not roles & {"net", "gross"}


@dataclass(slots=True)
class Printed:
    """All mentions of one amount."""

    mentions: list[Mention] = field(default_factory=list)
    features: Features = field(default_factory=dict)


def _without_mark(document: Document, line: Line) -> Iterator[tuple[int, Span, bool]]:
    """Read an amount with no decimal mark: a round one, or one whose mark the reader lost."""
    if line.amounts:
        return
    digital = document.pages[line.page].get("origin") == "pdf"
    for match in _WHOLE.finditer(line.text):
        group = match.lastindex or 0
        # On a scan, "1240 €" may have been 12,40 €, but "1.240 €" and "12 €" were not.
        if digital or len(match[group]) < 3 or re.search(r"[.,']", match[group]):
            yield (
                100 * int(re.sub(r"\D", "", match[group])),
                Span(line, *match.span(group)),
                not digital,
            )
            return
    keyed = not line.concepts.isdisjoint(TOTALS | {"card", "net", "tax"})
    other = line.dates or line.concepts & {"number", "card_slip"}
    if keyed and not (digital or other) and (lost := _MARK_LOST.search(line.text)):
        yield int(re.sub(r"\D", "", lost[0])), Span(line, *lost.span()), True


def _printed(document: Document, line: Line) -> Iterator[tuple[Found[Decimal], bool]]:
    """Yield a line's amounts. After a key word, "1 204,50" is one and no count and price."""
    keyed = not line.concepts.isdisjoint(TOTALS | {"net", "tax", "subtotal"})
    grouped = {one.end for one in line.amounts if keyed and one.loose and abs(one.value) >= 1000}
    for one in line.amounts:
        if one.loose or one.end not in grouped or document.is_roll:
            yield one, one.loose and one.end not in grouped


def read_mentions(document: Document) -> list[Mention]:
    mentions = []
    for line in document.lines:
        found = [
            (abs(cents_of(one.value)), one.value < 0, Span(line, one.start, one.end), loose)
            for one, loose in _printed(document, line)
        ]
        found += [
            (cents, False, span, loose) for cents, span, loose in _without_mark(document, line)
        ]
        for cents, negative, span, loose in found:
            context = context_of(document, span, amount=True)
            mentions.append(Mention(cents, negative, span, context, loose))
    return mentions


def by_amount(document: Document, mentions: list[Mention]) -> dict[int, Printed]:
    amounts: dict[int, Printed] = {}
    totals = [mention for mention in mentions if mention.is_total and mention.cents]
    largest_total = max((mention.cents for mention in totals if not mention.loose), default=0)
    for mention in mentions:
        printed = amounts.setdefault(mention.cents, Printed())
        printed.mentions.append(mention)
        line, context = mention.span.line, mention.context
        place = document.place(line)
        features = context.features()
        features |= {f"line:{key.concept}": 1.0 for key in own(line.keys)}
        features |= {f"role:{concept}": 1.0 for concept in mention.roles}
        features |= {
            "strict": not mention.loose,
            "positive": not mention.negative,
            "front": not place["back"],
            "size": mention.span.words[0]["box"][3] - mention.span.words[0]["box"][1],
            "alone_in_line": len(line.amounts) <= 1,
            "last_in_line": not line.amounts or mention.span.end >= line.amounts[-1].end,
            "with_sign": bool(re.search(_SIGN, line.text)),
            "with_rate": "%" in line.text,
            "on_card_slip": place.get("card_slip_around", 0),
            "confidence": mention.span.confidence,
            "is_tax": mention.is_tax,
        }
        features["size"] /= document.type_height
        if mention.is_total:
            features["is_total"] = 1.0
            features["plain_total"] = "%" not in line.text and len(line.amounts) == 1
            features["first_total"] = bool(totals) and mention is totals[0]
            features["last_total"] = bool(totals) and mention is totals[-1]
            features["largest_total"] = mention.cents == largest_total
        pool(printed.features, features)
    for printed in amounts.values():
        lines = [mention.span.line for mention in printed.mentions]
        printed.features["mentions"] = len({line.index for line in lines})
        printed.features["total_mentions"] = sum(one.is_total for one in printed.mentions)
        printed.features["first_after_total"] = document.place(lines[0])["after_first_total"]
        printed.features["last_after_total"] = document.place(lines[-1])["after_first_total"]
    return amounts
