"""Choose a bill's kind, sign, fields, taxes and items together, from any scorers' scores."""

from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from math import log

import numpy as np

from receiptx.bill.bill import Bill, Option, Ranking
from receiptx.bill.candidates import Amount, Candidate, Kind
from receiptx.bill.extras import further_fields
from receiptx.bill.extras.buyer import stated_buyer, trimmed
from receiptx.bill.items.table import settle
from receiptx.bill.parties import seller_among
from receiptx.bill.proposals import Proposals
from receiptx.bill.scores import Logits, Scores, softmax
from receiptx.document.taxes import Solution
from receiptx.record import BILL_LIKE_KINDS, BILLS, EXTRA_FIELDS, FIELDS, REQUIRED, Tax
from receiptx.values.amounts import from_cents
from receiptx.values.compare import canonical

_CONTENDER = 0.05
"""A gross amount this likely is tried with its net amounts, too."""
_NONE_FROM = 0.85
"""A bill has these values, so a doubtful one is of more use to a person than none."""
_NO_VALUES_FROM = 0.7
"""In doubt a document has values, since a wrong "no" loses them."""


def rank(field: str, candidates: Sequence[Candidate], scores: Scores) -> list[Option]:
    """Add up the candidates that mean the same. Kinds that are booked alike do."""
    keys = [
        one.group if isinstance(one, Kind) else canonical(field, one.value) for one in candidates
    ]
    places = {key: place for place, key in enumerate(dict.fromkeys(keys))}
    groups = np.array([places[key] for key in keys])

    def shares(logits: Logits) -> list[float]:
        summed: list[float] = np.bincount(groups, softmax(logits)).tolist()
        return summed

    each, total = scores.by_scorer(field, candidates), scores.total(field, candidates)
    alone = {name: shares(logits) for name, logits in each.items()}
    without = {name: shares(total - scores.weight(name, field) * each[name]) for name in each}
    best = {int(groups[i]): candidates[i] for i in np.argsort(-total, kind="stable")[::-1]}
    options = [
        Option(
            best[place],
            share,
            {name: alone[name][place] for name in each},
            {name: without[name][place] for name in each},
            {name: float(each[name][groups == place].max()) for name in each},
        )
        for place, share in enumerate(shares(total))
        if share > 1e-5
    ]
    return sorted(options, key=lambda option: -option.probability)


def _first(option: Option, ranking: Ranking) -> Ranking:
    return [option, *(one for one in ranking if one is not option)]


def _can_stand_in(option: Option) -> bool:
    """An amount that nothing calls a total may be any item of a receipt that is torn off."""
    amount = option.candidate
    return not isinstance(amount, Amount) or any(one.is_total for one in amount.mentions)


def _cents(option: Option) -> int | None:
    return option.candidate.cents if isinstance(option.candidate, Amount) else None


def _adding_up_first(nets: Ranking) -> Ranking:
    """A net that no tax leads from to the gross gives way to one that the tax table leads to."""
    net = nets[0].candidate
    if not isinstance(net, Amount) or net.solution or net.sums or net.cents == net.gross:
        return nets
    solved = (
        one
        for one in nets
        if isinstance(one.candidate, Amount)
        and one.candidate.solution
        and one.candidate.solution.stated
    )
    return _first(next(solved, nets[0]), nets)


def _jointly(gross: Option, nets: Ranking) -> float:
    """Score a pair of totals. Those that the printed taxes lead to get a lead."""
    net = nets[0].candidate
    support = net.support if isinstance(net, Amount) else 0.0
    return log(gross.probability) + 0.5 * log(nets[0].probability) + 0.2 * support


def choose(proposals: Proposals, scores: Scores) -> dict[str, Ranking]:
    """Rank the five fields and the kind."""
    rankings: dict[str, Ranking] = {
        field: rank(field, found, scores) for field, found in proposals.candidates.items()
    }
    for field in REQUIRED:
        best, *others = rankings[field]
        rival = next(filter(_can_stand_in, others), None)
        if rival and best.value is None and best.probability < _NONE_FROM:
            rankings[field] = _first(rival, rankings[field])
    buyers = proposals.further.get("buyername")
    names = rankings["creditorname"]
    seller = seller_among(names, rank("buyername", buyers, scores) if buyers else ())
    rankings["creditorname"] = _first(seller, names)
    grosses, kinds = rankings["grossamount"], rankings["kind"]
    contenders = [
        grosses[0],
        *(one for one in grosses[1:3] if _cents(one) and one.probability > _CONTENDER),
    ]
    pairs = [(one, rank("netamount", proposals.nets(_cents(one)), scores)) for one in contenders]
    gross, nets = max(pairs, key=lambda pair: _jointly(*pair))
    valued = [one for one in kinds if one.value in (*BILLS, *BILL_LIKE_KINDS)]
    if sum(one.probability for one in valued) > 1 - _NO_VALUES_FROM:
        kinds = _first(valued[0], kinds)
    totals = {"grossamount": _first(gross, grosses), "netamount": _adding_up_first(nets)}
    return rankings | totals | {"kind": kinds}


def decode(proposals: Proposals, scores: Scores) -> Bill:
    rankings = choose(proposals, scores)
    kind = str(rankings["kind"][0].value)
    if kind not in (*BILLS, *BILL_LIKE_KINDS):
        nothing = dict.fromkeys((*FIELDS, *EXTRA_FIELDS), Candidate(None))
        classes = ["other"] * len(proposals.document.lines)
        return Bill(kind, nothing, line_classes=classes, rankings={"kind": rankings["kind"]})
    sign = -1 if kind == "creditnote" else 1
    fields = {name: _signed(rankings[name][0].candidate, sign) for name in FIELDS}
    gross, net = (_cents(rankings[name][0]) for name in ("grossamount", "netamount"))
    table = settle(proposals.table, gross and sign * gross, net and sign * net, kind != "cardslip")
    chosen = fields["netamount"]
    return Bill(
        kind,
        fields | further_fields(proposals, fields) | _further(proposals, scores),
        _taxes(chosen.solution if isinstance(chosen, Amount) else None, sign),
        table.items,
        table.adds_up,
        table.classes,
        rankings,
    )


def _further(proposals: Proposals, scores: Scores) -> dict[str, Candidate]:
    """Return what a scorer has read. Where it found no buyer, one under a key word stands."""
    read = {name: rank(name, one, scores)[0].candidate for name, one in proposals.further.items()}
    if buyer := read.get("buyername"):
        stated = None if buyer.value else stated_buyer(proposals.document)
        read["buyername"] = Candidate(stated.text, [stated]) if stated else trimmed(buyer)
    return read


def _signed(candidate: Candidate, sign: int) -> Candidate:
    if isinstance(candidate.value, Decimal):
        return replace(candidate, value=sign * candidate.value + 0)
    return candidate


def _taxes(solution: Solution | None, sign: int) -> list[Tax]:
    """Return one row a rate, with null for what is not printed."""
    rows = [row for row in solution.rows if row.printed - {"gross"}] if solution else []
    taxes: list[Tax] = []
    for rate in dict.fromkeys(row.rate for row in rows):
        same = [row for row in rows if row.rate == rate]
        parts: dict[str, str | None] = {
            part: str(from_cents(sign * sum(getattr(row, part) for row in same)))
            if all(part in row.printed for row in same)
            else None
            for part in ("net", "tax")
        }
        taxes.append(
            {
                "rate": f"{Decimal(str(rate)).normalize():f}",
                "net": parts["net"],
                "tax": parts["tax"],
            }
        )
    return taxes
