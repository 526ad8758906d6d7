"""Candidates for the gross amount, and for the net amount that goes with one."""

from collections.abc import Collection
from functools import cached_property
from itertools import accumulate, combinations

from receiptx.codes.tse import Tse
from receiptx.fields.candidate import Candidate, Features
from receiptx.fields.document import Document
from receiptx.fields.mentions import Mention, by_amount, read_mentions
from receiptx.fields.taxes import Solution, TaxTable
from receiptx.values.amounts import cents_of, from_cents, to_cents

_DERIVED = {"derived": 1.0, "strict": 1.0, "positive": 1.0, "front": 1.0, "confidence": 1.0}
"""An amount that is worked out has none of the flaws that a printed one can have."""
_MOST_AMOUNTS = 40
_MOST_PER_ROLE = 8


class Totals:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.mentions = read_mentions(document)
        self.printed = by_amount(document, self.mentions)
        self.table = TaxTable(document, self.mentions)
        self._solved: dict[int, list[Solution]] = {}
        self.taxes = self._last(
            [m for m in self.mentions if (m.is_tax or _tax_follows(m)) and not m.may_be_rate]
        )

    @staticmethod
    def _last(mentions: list[Mention]) -> list[int]:
        return list(dict.fromkeys(one.cents for one in mentions if one.cents))[-_MOST_PER_ROLE:]

    @cached_property
    def _tax_lines(self) -> int:
        """The sum of the lines that print nothing but a tax, of which two may be equal."""
        return sum(
            one.cents for one in self.mentions if one.is_tax and len(one.span.line.amounts) == 1
        )

    def with_role(self, *roles: str) -> list[int]:
        return self._last([one for one in self.mentions if not one.roles.isdisjoint(roles)])

    def solutions(self, gross: int) -> list[Solution]:
        if gross not in self._solved:
            self._solved[gross] = self.table.solve(gross)
        return self._solved[gross]

    @cached_property
    def _running_sums(self) -> set[tuple[int, int]]:
        """What the lines' last amounts add up to, with the line of the next amount."""
        lines = [line for line in self.document.lines if line.amounts]
        sums = accumulate(cents_of(line.amounts[-1].value) for line in lines)
        return {(abs(total), line.index) for total, line in zip(sums, lines[1:], strict=False)}

    def _candidate(self, cents: int, features: Features) -> Candidate:
        value = str(from_cents(cents))
        printed = self.printed.get(cents)
        if printed is None:
            return Candidate(value, features | _DERIVED, origin="derived")
        spans = [mention.span for mention in printed.mentions]
        habits = [mention.context.habit for mention in printed.mentions]
        return Candidate(value, printed.features | features, spans, habits)

    def gross_candidates(self, item_sums: Collection[int]) -> list[Candidate]:
        """Propose amounts without their sign. `item_sums` are what the items could add up to."""
        paid, changes = self.with_role("cash", "card"), self.with_role("change")
        tips, nets = self.with_role("tip"), self.with_role("net", "subtotal")
        tax_sums = _sums(self.taxes)
        tills = {abs(cents_of(till.total)) for till in self.document.tills}
        relations = {
            "qr": tills,
            "paid_less_change": {given - change for given in paid for change in changes},
            "paid_less_tip": {given - tip for given in self.printed for tip in tips},
            "net_plus_tax": {net + tax for net in nets for tax in tax_sums},
            "item_sum": set(item_sums),
            "item_sum_plus_tax": {net + tax for net in item_sums for tax in tax_sums},
        }
        firm = sorted(
            (c for c, one in self.printed.items() if one.features["strict"]), reverse=True
        )
        keyed = self.with_role("total", "payable", "gross", "card", "balance")
        full_rows = self.table.full_sums()
        amounts = dict.fromkeys([*firm[:_MOST_AMOUNTS], *keyed, *tills, *full_rows])
        roundings = self.with_role("rounding")
        candidates = []
        for cents in amounts:
            features: Features = {name: 1.0 for name, sums in relations.items() if cents in sums}
            solutions = self.solutions(cents) if cents else []
            lines = (
                [m.span.line.index for m in self.printed[cents].mentions]
                if cents in self.printed
                else []
            )
            features |= {
                "zero": not cents,
                "against_qr": bool(tills) and cents not in tills,
                "only_amount": firm == [cents],
                "larger": sum(other > cents for other in firm[:10]),
                "of_largest": cents / max(firm[0], 1) if firm else 1.0,
                "round": cents % 500 == 0,
                "tax_support": solutions[0].support if solutions else 0.0,
                "tax_rows": len(solutions[0].rows) if solutions else 0,
                "sum_of_above": any((cents, line) in self._running_sums for line in lines),
                "plus_tax_printed": any(cents + tax in self.printed for tax in tax_sums),
                "less_tax_printed": any(cents - tax in self.printed for tax in tax_sums),
                "less_change_printed": any(cents - change in self.printed for change in changes),
                "less_tip_printed": any(cents - tip in self.printed for tip in tips),
                "rounded_later": self._rounded(cents, lines, roundings, later=True),
                "rounded_earlier": self._rounded(cents, lines, roundings, later=False),
            }
            candidate = self._candidate(cents, features)
            if cents in tills and not candidate.spans:
                candidate.origin = "qr"
            candidates.append(candidate)
        for name in ("tax_support", "mentions"):
            best = max((one.features.get(name, 0) for one in candidates), default=0)
            for one in candidates:
                one.features[f"{name}_behind"] = best - one.features.get(name, 0)
        last_line = self.mentions[-1].span.line.index if self.mentions else 0
        absent = {
            "absent": 1.0,
            "absent_amounts": len(firm),
            "absent_totals": sum(one.is_total for one in self.mentions),
            "absent_payments": len(paid),
            "absent_taxes": len(self.taxes),
            "absent_lines_after": min(len(self.document.lines) - last_line, 10),
            "absent_total_unreadable": any(
                "total" in line.concepts and not line.amounts
                for line in self.document.lines[last_line:][:4]
            ),
            "absent_tills": len(tills),
        }
        return [*candidates, Candidate(None, absent)]

    def _rounded(self, cents: int, lines: list[int], roundings: list[int], later: bool) -> bool:
        """Tell whether the total is printed before or after this one, a cash rounding apart."""
        if not lines or "rounding" not in self.document.concepts:
            return False
        others = (self.printed.get(cents + step) for step in range(-4, 5) if step)
        return any(
            other and (other.mentions[0].span.line.index > lines[0]) == later for other in others
        )

    def net_candidates(self, gross: int | None) -> list[Candidate]:
        nets = self.with_role("net")
        if not gross:
            found: dict[int, Features] = {cents: {"no_gross": 1.0} for cents in nets}
            solutions = []
        else:
            solutions = self.solutions(gross)
            found = self._nets_of(gross, nets, solutions)
        best = solutions[0].support if solutions else 0.0
        stated = max((one.support for one in solutions if one.stated), default=0.0)
        absent = {
            "absent": 1.0,
            "absent_no_gross": not gross,
            "absent_tax_support": stated,
            "absent_strongest_row": self.table.strongest,
            "absent_taxes": sum(tax < (gross or 0) / 3 for tax in self.taxes),
            "absent_nets": len(nets),
            "absent_rates": len(self.table.rates),
        }
        absent |= {
            f"absent_with:{c}": 1.0 for c in self.document.concepts & {"tax", "net", "tax_free"}
        }
        candidates = [
            self._candidate(cents, one | {"tax_support_behind": best - one.get("tax_support", 0)})
            for cents, one in found.items()
        ]
        return [*candidates, Candidate(None, absent)]

    def _nets_of(
        self, gross: int, nets: list[int], solutions: list[Solution]
    ) -> dict[int, Features]:
        taxes, rates = [tax for tax in self.taxes if tax < gross / 3], self.table.rates
        ways = {
            "less_tax": {gross - tax for tax in taxes},
            "less_some_taxes": {gross - tax for tax in _sums(taxes)},
            "less_all_taxes": {gross - sum(taxes)} if taxes else set(),
            "sum_of_nets": _sums(nets) - set(nets),
            "gross_less_tax_lines": {gross - self._tax_lines},
            "by_only_rate": {
                round(100 * gross / (100 + rate)) for rate in rates if len(rates) == 1
            },
            "qr": {_net_of(till) for till in self.document.tills if abs(till.total) * 100 == gross},
        }
        keyed = self.with_role("net", "subtotal", "tax_base", "total")
        amounts = {solution.net for solution in solutions[:6]}.union(*ways.values(), keyed, [gross])
        amounts |= set(sorted(cents for cents in self.printed if cents < gross)[-6:])
        found = {}
        for net in sorted(amounts):
            if not 0.7 * gross <= net <= gross:
                continue
            tax = gross - net
            features: Features = {name: 1.0 for name, sums in ways.items() if net in sums}
            if solution := next((one for one in solutions if one.net == net), None):
                features |= {
                    "tax_support": solution.support,
                    "tax_rows": len(solution.rows),
                    "tax_stated": solution.stated,
                    "weakest_row": min(row.support for row in solution.rows),
                    "rates_unused": len(rates - {row.rate for row in solution.rows}),
                }
            rate = 100 * tax / net
            features |= {
                "rate": rate,
                "equals_gross": not tax,
                "tax_printed": tax in self.printed,
                "rate_fits": any(abs(net * one / 100 - tax) < 1.5 for one in rates),
                "rate_between": bool(rates) and min(rates) - 0.3 < rate < max(rates) + 0.3,
                "other_taxes": len(taxes),
                "tax_free": "tax_free" in self.document.concepts,
            }
            found[net] = features
        return found

    def is_refund(self, gross: int, credit_note: bool) -> bool:
        """Tell the sign: that of the printed total, or minus on a credit note."""
        mentions = self.printed[gross].mentions if gross in self.printed else []
        telling = [one for one in mentions if one.is_total] or mentions
        if telling and 2 * sum(one.negative for one in telling) > len(telling):
            return True
        if not mentions and any(till.total == -from_cents(gross) for till in self.document.tills):
            return True
        credit_note = credit_note or self.document.titled_credit_note
        return credit_note and "self_billing" not in self.document.concepts


def _tax_follows(mention: Mention) -> bool:
    """Tell "0,76 MwSt. 19%", where the tax stands before its label."""
    line = mention.span.line
    return mention.span.start == 0 and "tax" in line.concepts and "net" not in line.concepts


def _net_of(till: Tse) -> int:
    """Take the tax out of a till code's two usual buckets."""
    pairs = zip(till.buckets, till.rates, strict=False)
    return int(
        abs(till.total - sum(to_cents(gross * rate / (100 + rate)) for gross, rate in pairs)) * 100
    )


def _sums(amounts: list[int]) -> set[int]:
    return {sum(group) for size in (1, 2, 3) for group in combinations(amounts[-5:], size)}
