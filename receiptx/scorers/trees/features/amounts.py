"""Features of the candidates for the gross and the net amount."""

from collections.abc import Iterator, Sequence

from receiptx.bill.candidates import Amount, Candidate, NoNet
from receiptx.bill.proposals import Proposals
from receiptx.bill.proposing.amounts import sums_of
from receiptx.document.analysis import Document
from receiptx.document.mentions import Mention
from receiptx.record.geometry import height
from receiptx.scorers.trees.features.places import after_first_total, of_context, of_line, pool
from receiptx.scorers.trees.forest import Features

_DERIVED = {"derived": 1.0, "strict": 1.0, "positive": 1.0, "front": 1.0, "confidence": 1.0}
"""An amount that is worked out has none of the flaws that a printed one can have."""
_MOST_MENTIONS = 12


def _of_mention(document: Document, mention: Mention) -> Features:
    line, currencies, totals = (
        mention.span.line,
        document.notation.currencies,
        document.totals.named,
    )
    signs = currencies.sign.findall(line.text)
    same_print = (one for one in line.figures if abs(one.end - mention.figure.end) < 2)
    rival = next((one for one in same_print if one is not mention.figure), None)
    features = of_context(mention.context) | of_line(line)
    features |= {f"role:{concept}": 1.0 for concept in mention.roles}
    features |= {
        "strict": not mention.loose,
        f"flaw:{mention.figure.flaw}": 1.0,
        f"rival:{rival.flaw if rival else 'none'}": 1.0,
        "positive": mention.figure.cents >= 0,
        "front": line.page not in document.backs,
        "size": height(mention.span.words[0]["box"]) / document.type_height,
        "alone_in_line": len(line.amounts) <= 1,
        "last_in_line": not line.amounts or mention.span.end >= line.amounts[-1].end,
        "with_sign": bool(signs),
        "own_currency": not signs or any(document.currency in currencies.codes[s] for s in signs),
        "with_rate": "%" in line.text,
        "on_card_slip": document.card_slip_around(line),
        "confidence": mention.span.confidence,
        "is_tax": mention.is_tax,
    }
    if mention.is_total:
        features["is_total"] = 1.0
        features["plain_total"] = "%" not in line.text and len(line.amounts) == 1
        features["first_total"] = bool(totals) and mention is totals[0]
        features["last_total"] = bool(totals) and mention is totals[-1]
    return features


def _of_amount(document: Document, amount: Amount) -> Features:
    features = dict.fromkeys(amount.sums, 1.0) | {"tax_support": amount.support}
    features["tax_rows"] = len(amount.solution.rows) if amount.solution else 0
    if not (mentions := amount.mentions):
        return features | _DERIVED
    for mention in mentions[-_MOST_MENTIONS:]:
        pool(features, _of_mention(document, mention))
    largest = max((one.cents for one in document.totals.named if not one.loose), default=0)
    return features | {
        "largest_total": amount.cents == largest and "is_total" in features,
        "mentions": len({one.span.line.index for one in mentions}),
        "total_mentions": sum(one.is_total for one in mentions),
        "first_after_total": after_first_total(document, mentions[0].span.line),
        "last_after_total": after_first_total(document, mentions[-1].span.line),
    }


def _rounded(document: Document, amount: Amount, later: bool) -> bool:
    """Tell whether the total is printed before or after this one, a cash rounding apart."""
    if not amount.mentions or "rounding" not in document.concepts:
        return False
    steps = {*range(1, 5), *document.totals.with_role("rounding")}
    at = amount.mentions[0].span.line.index
    others = (document.totals.printed.get(amount.cents + way * s) for s in steps for way in (1, -1))
    return any(other and (other[0].span.line.index > at) == later for other in others)


def gross_features(proposals: Proposals, candidates: Sequence[Candidate]) -> Iterator[Features]:
    document, totals = proposals.document, proposals.document.totals
    printed, clean = totals.printed, totals.clean
    changes, tips = totals.with_role("change"), totals.with_role("tip")
    taxes = sums_of(totals.taxes)
    amounts = [one for one in candidates if isinstance(one, Amount)]
    coded = any("qr" in one.sums for one in amounts)
    rows = []
    for amount in amounts:
        cents, lines = amount.cents, [one.span.line.index for one in amount.mentions]
        tipped = [tip for tip in tips if cents - tip in printed or totals.solutions(cents - tip)]
        rows.append(
            _of_amount(document, amount)
            | {
                "zero": not cents,
                "against_qr": coded and "qr" not in amount.sums,
                "only_amount": clean == [cents],
                "larger": sum(other > cents for other in clean[:10]),
                "of_largest": cents / max(clean[0], 1) if clean else 1.0,
                "round": cents % 500 == 0,
                "sum_of_above": any((cents, line) in totals.running_sums for line in lines),
                "plus_tax_printed": any(cents + tax in printed for tax in taxes),
                "less_tax_printed": any(cents - tax in printed for tax in taxes),
                "less_change_printed": any(cents - change in printed for change in changes),
                "less_tip_printed": any(cents - tip in printed for tip in tips),
                "after_its_tip": any(
                    printed[tip][0].span.line.index < min(lines, default=0) for tip in tipped
                ),
                "rounded_later": _rounded(document, amount, later=True),
                "rounded_earlier": _rounded(document, amount, later=False),
            }
        )
    for name in ("tax_support", "mentions"):
        best = max((row.get(name, 0) for row in rows), default=0)
        for row in rows:
            row[f"{name}_behind"] = best - row.get(name, 0)
    yield from rows
    last_line = totals.mentions[-1].span.line.index if totals.mentions else 0
    yield {
        "absent": 1.0,
        "absent_amounts": len(clean),
        "absent_totals": len(totals.named),
        "absent_payments": len(totals.with_role("cash", "card")),
        "absent_taxes": len(totals.taxes),
        "absent_lines_after": min(len(document.lines) - last_line, 10),
        "absent_total_unreadable": any(
            "total" in line.concepts and not line.amounts for line in document.lines[last_line:][:4]
        ),
        "absent_carried": bool(totals.mentions) and "carried" in totals.mentions[-1].roles,
        "absent_tills": len(document.tills),
    }


def net_features(proposals: Proposals, candidates: Sequence[Candidate]) -> Iterator[Features]:
    document, totals = proposals.document, proposals.document.totals
    gross = next(one.gross for one in candidates if isinstance(one, NoNet)) or 0
    solutions, rates = totals.solutions(gross) if gross else [], totals.table.rates
    taxes = sum(tax < gross / 3 for tax in totals.taxes)
    zero_tax = not taxes and any(one.is_tax for one in totals.printed.get(0, ()))
    for net in (one for one in candidates if isinstance(one, Amount)):
        features = _of_amount(document, net)
        if not gross:
            yield features | {"no_gross": 1.0}
            continue
        tax = gross - net.cents
        rate = 100 * tax / net.cents
        if solution := net.solution:
            features["tax_stated"] = solution.stated
            features["weakest_row"] = min(row.support for row in solution.rows)
            features["rates_unused"] = len(rates - {row.rate for row in solution.rows})
        yield features | {
            "tax_support_behind": (solutions[0].support if solutions else 0) - net.support,
            "rate": rate,
            "equals_gross": not tax,
            "tax_printed": tax in totals.printed,
            "rate_fits": any(abs(net.cents * one / 100 - tax) < 1.5 for one in rates),
            "rate_between": bool(rates) and min(rates) - 0.3 < rate < max(rates) + 0.3,
            "zero_tax": zero_tax and not tax,
            "other_taxes": taxes,
            "tax_free": "tax_free" in document.concepts,
        }
    yield {
        "absent": 1.0,
        "absent_zero_tax": zero_tax,
        "absent_no_gross": not gross,
        "absent_tax_support": max((one.support for one in solutions if one.stated), default=0.0),
        "absent_strongest_row": totals.table.strongest,
        "absent_taxes": taxes,
        "absent_nets": len(totals.with_role("net")),
        "absent_rates": len(rates),
        **{f"absent_with:{one}": 1.0 for one in document.concepts & {"tax", "net", "tax_free"}},
    }
