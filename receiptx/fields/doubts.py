"""The reasons for which a person should look at a document."""

from collections.abc import Iterator, Mapping
from itertools import combinations

from receiptx.fields.decode import Ranking
from receiptx.fields.mentions import Mention
from receiptx.fields.proposals import Proposals
from receiptx.fields.totals import Totals
from receiptx.values.amounts import from_cents

_REQUIRED = ("documentdate", "creditorname", "grossamount")
_MOST_TOTALS = 12


def objections(
    proposals: Proposals, rankings: Mapping[str, Ranking], gross: int | None, net: int | None
) -> Iterator[str]:
    """Yield what bars a document from being accepted, however sure the model is."""
    for field in _REQUIRED:
        if rankings[field][0].value is None:
            yield f"{field}: not found"
    if rankings["documentdate"][0].candidate.features.get("order_unknown"):
        yield "documentdate: nothing says whether the day or the month comes first"
    amount = rankings["grossamount"][0].candidate
    if amount.spans and not amount.features["strict"] and not amount.features["tax_support"]:
        yield "grossamount: its decimal mark was not read"
    if gross and not _taxes_add_up(proposals.totals, gross, net):
        yield f"netamount: net and tax do not add up to {from_cents(gross)}"
    if bills := _two_numbers(proposals) or _two_totals(proposals.totals):
        yield f"the file seems to hold more than one bill: {bills}"


def _taxes_add_up(totals: Totals, gross: int, net: int | None) -> bool:
    taxes = [tax for tax in totals.taxes if tax < gross / 3]
    if net is None:
        return not taxes and totals.table.strongest < 3
    if any(solution.net == net for solution in totals.solutions(gross)):
        return True
    # With no rate to check by, a printed net and the printed taxes must make the gross.
    rounding = 4 if "rounding" in totals.document.concepts else 0
    sums = [sum(some) for size in range(len(taxes) + 1) for some in combinations(taxes, size)]
    fits = any(abs(gross - net - tax) <= rounding for tax in sums[bool(taxes) :])
    return fits and (net in totals.printed or not totals.table.rates)


def _two_numbers(proposals: Proposals) -> str | None:
    """Find two invoice numbers under the same key word, on different pages."""
    first: dict[str, tuple[int, str]] = {}
    for span, context, parts in proposals.numbers:
        own = context.keyed & {"invoice_no", "receipt_no"}
        if own and not parts["follows"] and "earlier" not in context.left and len(span.text) > 1:
            page, number = first.setdefault(context.habit, (span.line.page, span.text))
            if page != span.line.page and number not in span.text and span.text not in number:
                return f"numbers {number} and {span.text}"
    return None


def _two_totals(totals: Totals) -> str | None:
    """Find two totals that are each taxed or paid, with a date of their own."""
    tills = totals.document.tills
    if len(tills) > 1:
        return f"totals {tills[0].total} and {tills[1].total}"
    closing = [one for one in totals.mentions if one.cents and _closes_a_bill(totals, one)]
    for a, b in combinations(closing[:_MOST_TOTALS], 2):
        if _are_apart(totals, a, b):
            return f"totals {from_cents(a.cents)} and {from_cents(b.cents)}"
    return None


def _closes_a_bill(totals: Totals, mention: Mention) -> bool:
    if not mention.is_total or mention.loose or "%" in mention.span.line.text:
        return False
    features = totals.printed[mention.cents].features
    paid = "left:card" in features or "left:cash" in features
    return paid or any(one.stated and one.support >= 2 for one in totals.solutions(mention.cents))


def _are_apart(totals: Totals, a: Mention, b: Mention) -> bool:
    first, second = a.span.line, b.span.line
    lines = totals.document.lines
    if a.cents == b.cents:
        if first.page == second.page:
            return False
        pages = totals.document.page_lines
        days = [
            {d.value for line in pages[one.page] for d in line.dates} for one in (first, second)
        ]
        return all(days) and days[0].isdisjoint(days[1])
    small, large = sorted((a.cents, b.cents))
    parts = {
        cents
        for one in totals.solutions(large)
        for row in one.rows
        for cents in (row.gross, one.net)
    }
    tipped = large - small in totals.with_role("tip", "discount", "freight", "change")
    if any(abs(small - part) <= 2 for part in (*parts, large)) or tipped:
        return False
    dated = any(line.dates for line in lines[max(first.index - 40, 0) : second.index + 40])
    return (
        first.page != second.page
        or (dated and a.context.habit == b.context.habit)
        or (
            second.index - first.index > 6
            and any(line.dates for line in lines[first.index : second.index])
            and all(totals.solutions(one) for one in (small, large))
        )
    )


def doubt(field: str, ranking: Ranking, confidence: float) -> str:
    """Word why a value is uncertain."""
    chosen, rival = ranking[0], ranking[1] if len(ranking) > 1 else None
    shown = "none found" if chosen.value is None else f'"{chosen.value}"'
    if rival and rival.probability > 0.03:
        cause = "there may be none" if rival.value is None else f'it could be "{rival.value}"'
    elif chosen.candidate.spans and chosen.candidate.features.get("confidence", 1) < 0.95:
        cause = "the print is hard to read"
    else:
        cause = "one may be unreadable" if chosen.value is None else "nothing else confirms it"
    return f"{field}: {shown}, but {cause} (confidence {confidence:.2f})"
