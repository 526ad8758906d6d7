"""Candidates for the gross amount, and for the net amount that goes with one. All in cents."""

from collections.abc import Collection, Mapping
from decimal import Decimal
from itertools import combinations

from receiptx.bill.candidates import Amount, Candidate, NoNet, Source
from receiptx.document.analysis import Document
from receiptx.document.codes.national import NationalCode
from receiptx.document.codes.tse import Tse
from receiptx.document.taxes import Solution, tax_within
from receiptx.values.amounts import cents_of, from_cents

_MOST_AMOUNTS = 40
_LEAST_NET = 0.7
"""A net is at least this share of its gross."""


def sums_of(amounts: list[int]) -> set[int]:
    return {sum(group) for size in (1, 2, 3, 4) for group in combinations(amounts[-5:], size)}


def _amount(
    document: Document,
    cents: int,
    sums: Mapping[str, Collection[int]],
    solution: Solution | None,
    gross: int | None = None,
) -> Amount:
    mentions = document.totals.printed.get(cents, [])
    ways = frozenset(name for name in sums if cents in sums[name])
    named = sorted(mentions, key=lambda one: "net" not in one.roles if gross else not one.is_total)
    origin: Source = "text" if mentions else "qr" if "qr" in ways and not gross else "derived"
    value = abs(named[0].figure.value) if named else from_cents(cents)
    return Amount(
        value, [one.span for one in named], origin, cents=cents, mentions=mentions,
        sums=ways, solution=solution, gross=gross,
    )  # fmt: skip


def _sale(till: Tse, tips: Collection[int]) -> int:
    """Return a till code's total. A tip for the staff stands in its bucket of 0 %."""
    untaxed = cents_of(till.buckets[-1])
    return abs(cents_of(till.total) - untaxed * (untaxed in tips))


def _stated(amount: Decimal | None) -> set[int]:
    return {abs(cents_of(amount))} if amount else set()


def gross_candidates(document: Document, item_sums: Collection[int]) -> list[Candidate]:
    """`item_sums` are what the items could add up to."""
    totals, code = document.totals, document.national_code or NationalCode()
    paid, changes = totals.with_role("cash", "card"), totals.with_role("change")
    tips, nets = totals.with_role("tip"), totals.with_role("net", "subtotal")
    keyed = totals.with_role("total", "payable", "gross", "card", "balance")
    taxes = sums_of(totals.taxes)
    sums = {
        "qr": {_sale(till, tips) for till in document.tills} | _stated(code.gross),
        "paid_less_change": {given - change for given in paid for change in changes},
        "paid_less_tip": {given - tip for given in totals.printed for tip in tips},
        "net_plus_tax": {net + tax for net in nets for tax in taxes},
        "item_sum": set(item_sums),
        "item_sum_plus_tax": {net + tax for net in item_sums for tax in taxes},
    }
    untipped = [total - tips[0] for total in keyed if total > 3 * tips[0]] if len(tips) == 1 else []
    likely = (
        *totals.clean[:_MOST_AMOUNTS],
        *keyed,
        *sums["qr"],
        *totals.table.full_sums(),
        *untipped,
    )
    confirmed = sums["paid_less_change"] & sums["item_sum"]
    found = (
        _amount(document, cents, sums, next(iter(totals.solutions(cents) if cents else ()), None))
        for cents in dict.fromkeys([*likely, *sorted(confirmed)])
    )
    return [*found, Candidate(None)]


def _net_of(till: Tse, gross: int) -> int:
    """Take the tax out of a till code's two usual buckets."""
    pairs = zip(till.buckets, till.rates, strict=False)
    return gross - abs(sum(tax_within(cents_of(bucket), float(rate)) for bucket, rate in pairs))


def net_candidates(document: Document, gross: int | None) -> list[Candidate]:
    totals, absent = document.totals, NoNet(None, gross=gross)
    nets = totals.with_role("net")
    if not gross:
        return [*(_amount(document, cents, {}, None) for cents in nets), absent]
    solutions, tips = totals.solutions(gross), totals.with_role("tip")
    taxes, rates = [tax for tax in totals.taxes if tax < gross / 3], totals.table.rates
    sums = {
        "less_tax": {gross - tax for tax in taxes},
        "less_some_taxes": {gross - tax for tax in sums_of(taxes)},
        "less_all_taxes": {gross - sum(taxes)} if taxes else set(),
        "less_firm_row": {gross - tax for tax in totals.table.sure_taxes},
        "sum_of_nets": sums_of(nets) - set(nets),
        "gross_less_tax_lines": {gross - totals.tax_lines},
        "by_only_rate": {gross - tax_within(gross, rate) for rate in rates if len(rates) == 1},
        "qr": {_net_of(till, gross) for till in document.tills if _sale(till, tips) == gross},
    }
    if (code := document.national_code) and gross in _stated(code.gross):
        sums["qr"] |= _stated(code.net)
    keyed = totals.with_role("net", "subtotal", "tax_base", "turnover", "total")
    amounts = {solution.net for solution in solutions[:6]}.union(*sums.values(), keyed, [gross])
    amounts |= set(sorted(cents for cents in totals.printed if cents < gross)[-6:])
    best = {solution.net: solution for solution in reversed(solutions)}
    likely = (net for net in sorted(amounts) if _LEAST_NET * gross <= net <= gross)
    return [*(_amount(document, net, sums, best.get(net), gross) for net in likely), absent]
