"""How likely a chosen value is to be right: a logistic model over what speaks for and against it.

Beating its rivals is not enough, since the right value may be cut off, stained or misread.
"""

import re
from collections.abc import Collection, Mapping
from math import exp, log, prod

from receiptx.bill.bill import Option, Ranking
from receiptx.bill.candidates import Amount, Day, Kind, KnownName, Name, NoNet, Number
from receiptx.bill.parties import is_clean, party_of
from receiptx.document.analysis import Document
from receiptx.document.concepts import NUMBER_KEYS, OWN_NUMBER_KEYS
from receiptx.document.lines import Span
from receiptx.values.compare import fold

Evidence = dict[str, float]
Calibration = Mapping[str, Mapping[str, float]]
"""The weight of each piece of evidence, by field."""

UNCALIBRATED = {"margin": 0.7, "misread": -3.0, "cut_by_edge": -4.0, "year_may_be_cut": -5.0}
"""The weights that calibration starts from, and keeps where it has few cases."""
DOUBTS = frozenset((
    "unmarked", "at_end", "at_side", "bottom_cut", "cut_by_edge", "disagreement", "harm_around",
    "loose", "may_be_missing", "misread", "odd_height", "other_years", "poor_lines", "poor_print",
    "side_cut", "top_cut", "year_may_be_cut",
))  # fmt: skip
"""Evidence that never speaks for a value, whatever chance makes it seem to."""
ALL, AS_PRODUCT = "document", {"margin": 1.0}
"""The calibration of the values together, and its start: the product of their confidences."""
TAUGHT = "taught"
"""Scorers that a user trained are named so. They may change a choice, but lend it no trust."""
_READERS = ("trees", "encoder", "layoutlm")
_CUT_YEAR = re.compile(r"\d[./-]\d\d?[./-]20$")
MEMORY = "memory"
"""The scorer that knows how single creditors print their values."""
_AS_USUAL = 3.0
"""The most that a creditor's habits add to the log-odds of a value."""


def _logit(probability: float) -> float:
    clipped = min(max(probability, 0.001), 0.999)
    return log(clipped / (1 - clipped))


def _trust(option: Option) -> float:
    untaught = (share for name, share in option.without.items() if name.startswith(TAUGHT))
    return min([option.probability, *untaught])


def _states_no_tax(option: Option) -> bool:
    net = option.candidate
    return isinstance(net, NoNet) or (isinstance(net, Amount) and net.cents == net.gross)


def _alike(ranking: Ranking) -> list[Option]:
    """Return the choice, and the options that would be booked in the same way.

    Those are other names of the same firm, and for a missing net one that equals the gross.
    """
    chosen = ranking[0]
    if isinstance(chosen.candidate, Name):
        return party_of(chosen, ranking)
    return list(filter(_states_no_tax, ranking)) if _states_no_tax(chosen) else [chosen]


def _is_within(option: Option, chosen: Option) -> bool:
    """Tell a part of a legal name, which casts no doubt on the whole."""
    is_legal = isinstance(chosen.candidate, Name) and chosen.candidate.legal_form
    return is_legal and fold(str(option.value)) in fold(str(chosen.value))


def _margins(ranking: Ranking) -> Evidence:
    chosen, alike = ranking[0], _alike(ranking)
    is_name = isinstance(chosen.candidate, Name)
    readers = [name for name in chosen.by_scorer if name in _READERS]
    known = any(
        chosen.probability > share + 0.01
        for name, share in chosen.without.items()
        if name not in _READERS and not name.startswith(TAUGHT)
    )
    alone = [sum(one.by_scorer[name] for one in alike) for name in readers]
    margin = _logit(sum(map(_trust, alike)))
    whole = [one for one in alike[1:] if is_name and (is_clean(one) or _is_within(one, chosen))]
    return {
        "margin": _logit(sum(map(_trust, [chosen, *whole]))),
        "margin_with_alike": margin if is_name else margin - _logit(_trust(chosen)),
        "disagreement": 0.0 if known else max(margin - _logit(min(alone, default=1.0)), 0.0) / 2,
        "unmarked": 0.0 if known else min(abs(chosen.logits.get("encoder", 0.0)), 9.0) ** 0.5,
        "may_be_missing": sum(one.probability for one in ranking[1:] if one.value is None) ** 0.25,
    }


def _legibility(spans: list[Span], document: Document) -> Evidence:
    """Describe the damage to a value's own print, and to what stands around it."""
    line = spans[0].line
    page = document.pages[line.page]
    around = [one for step in (-1, 0, 1) if (one := document.neighbour(line, step))]
    box, reach = spans[0].box, 3 * line.height
    near = [
        word.get("confidence", 1.0)
        for one in around
        for word in one.words
        if word["box"][2] > box[0] - reach and word["box"][0] < box[2] + reach
    ]
    edge = 0.3 * line.height * (not line.digital)
    return {
        "misread": (1 - min(span.confidence for span in spans)) ** 0.5,
        "harm_around": (1 - min(near, default=1.0)) ** 0.5,
        "at_side": min(box[0], page["width"] - box[2]) < edge,
        "cut_by_edge": min(box[0], page["width"] - box[2]) < edge / 4,
        "at_end": min(box[1], page["height"] - box[3]) < edge,
        "odd_height": abs(log(max(box[3] - box[1], 1) / line.height)),
        "digital": line.digital,
    }


def _page_damage(document: Document) -> Evidence:
    """Describe the signs that a part of the front page is lost."""
    lines = [line for line in document.page_lines.get(document.front, []) if not line.digital]
    if not lines:
        return {}
    width, edge = document.pages[document.front]["width"], 0.3 * document.type_height
    touching = sum(min(line.box[0], width - line.box[2]) < edge for line in lines)
    worst = sorted(min(word.get("confidence", 1.0) for word in line.words) for line in lines)
    return {
        "poor_print": document.poor_print**0.5,
        "poor_lines": min(sum(one < 0.7 for one in worst), 6) / 3,
        "side_cut": min(touching, 6) / 3,
        "top_cut": lines[0].box[1] < edge,
        "bottom_cut": document.pages[document.front]["height"] - lines[-1].box[3] < edge,
    }


def _of_number(number: Number, document: Document) -> Evidence:
    text, keyed = number.spans[0].text, number.context.keyed
    return {
        "repeated": len(text) > 3 and document.text.count(text) > 1,
        "own_key": bool(keyed & OWN_NUMBER_KEYS) and not number.on_card_slip,
        "invoice_key": "invoice_no" in keyed,
        "no_key": keyed.isdisjoint(NUMBER_KEYS),
        "key_from_above": bool(keyed and not number.context.beside),
        "in_parts": number.parts > 1 or number.follows or number.parts_after > 0,
        "with_letters": any(map(str.isalpha, text)),
        "short": len(text) < 3,
    }


def _of_day(day: Day, document: Document) -> Evidence:
    years = {one.value.year for line in document.lines for one in line.dates if not one.loose}
    ends_in_20 = len(day.spans) == 1 and bool(_CUT_YEAR.search(day.spans[0].line.text))
    return {
        "repeated": len(day.mentions) > 1 or day.in_code,
        "loose": bool(day.mentions) and all(one.printed.loose for one in day.mentions),
        "ambiguous": all(one.ambiguous for one in day.mentions) and not day.in_code,
        "other_years": len(years) > 1,
        "year_may_be_cut": ends_in_20 and len(years) > 1,
        "short_print": bool(day.spans) and len(day.spans[0].text) < 8,
    }


def _of_name(name: Name, document: Document) -> Evidence:
    key = fold(str(name.value))
    return {
        "repeated": len(key) > 3 and fold(document.text[:20_000]).count(key) > 1,
        "in_domain": len(key) > 3 and any(key in one or one in key for one in document.domains),
        "legal_form": name.legal_form,
        "wraps": len(name.spans) > 1,
        "respelled": name.spelling != "printed" or name.respelled_as is not None,
        "short": len(key) < 5,
        "first_line": name.spans[0].line.index == 0,
    }


def _of_amount(amount: Amount) -> Evidence:
    return {
        "repeated": len({one.span.line.index for one in amount.mentions}) > 1,
        "derived": not amount.mentions,
        "loose": bool(amount.mentions) and all(one.loose for one in amount.mentions),
        "tax_support": min(amount.support, 4.0) / 2,
        "tax_stated": bool(amount.solution and amount.solution.stated),
        "worked_out": bool(amount.sums & {"item_sum", "net_plus_tax", "paid_less_change"}),
        "in_code": "qr" in amount.sums,
    }


def evidence_for(ranking: Ranking, document: Document) -> Evidence:
    chosen = ranking[0].candidate
    evidence = {"bias": 1.0, **_margins(ranking)}
    if isinstance(chosen, Kind):
        return evidence
    damage = _page_damage(document)
    evidence["on_a_roll"] = document.is_roll
    if chosen.value is None:
        concepts = document.concepts & {"tax", "net", "receipt_no", "invoice_no", "voucher_no"}
        evidence |= {f"absent_with:{concept}": 1.0 for concept in concepts}
        return evidence | {"absent": 1.0} | {f"absent_and_{name}": damage[name] for name in damage}
    if isinstance(chosen, Number):
        evidence |= _of_number(chosen, document)
    elif isinstance(chosen, Day):
        evidence |= _of_day(chosen, document)
    elif isinstance(chosen, Name):
        evidence |= _of_name(chosen, document)
    elif isinstance(chosen, Amount):
        evidence |= _of_amount(chosen)
    if chosen.spans:
        best = max(chosen.spans, key=lambda span: span.confidence)
        damage |= _legibility(chosen.spans if isinstance(chosen, Name) else [best], document)
    # Damage matters less to a value that is printed twice.
    weight = 0.4 if evidence.get("repeated") else 1.0
    return evidence | {name: weight * value for name, value in damage.items()}


def evidence_for_all(confidences: Collection[float], document: Document) -> Evidence:
    """Describe a document's values together. Their errors come in bunches, as on a poor scan."""
    together = _logit(prod(confidences))
    return {
        "bias": 1.0,
        "margin": together,
        "beyond_weakest": _logit(min(confidences)) - together,
        "digital": all(line.digital for line in document.lines if line.amounts),
        "on_a_roll": document.is_roll,
        "poor_print": document.poor_print**0.5,
    }


def logistic(evidence: Evidence, weights: Mapping[str, float]) -> float:
    return 1 / (1 + exp(-sum(weights.get(name, 0.0) * value for name, value in evidence.items())))


def _as_usual(ranking: Ranking, evidence: Evidence) -> float:
    """Return how much better than any rival a value fits its creditor's habits.

    Habits tell where a value stands. They do not tell that it is whole, or read right.
    """
    chosen, *rivals = (one.logits.get(MEMORY, 0.0) for one in ranking)
    damage = sum(evidence.get(name, 0.0) for name in ("cut_by_edge", "at_side", "year_may_be_cut"))
    damage += 3 * max(evidence.get("misread", 0.0), evidence.get("absent_and_poor_print", 0.0) / 2)
    lead = min(2 * (chosen - max([0.0, *rivals])), _AS_USUAL)
    return max(lead, 0.0) * max(1 - damage, 0.0)


def effects(ranking: Ranking, document: Document, weights: Mapping[str, float]) -> Evidence:
    """Return what each piece of evidence adds to the log-odds that the chosen value is right."""
    if isinstance(known := ranking[0].candidate, KnownName):
        return known.evidence
    evidence = evidence_for(ranking, document)
    weighed = {name: weights.get(name, 0.0) * value for name, value in evidence.items()}
    is_name = isinstance(ranking[0].candidate, Name)
    return weighed | {"as_usual": 0.0 if is_name else _as_usual(ranking, evidence)}


def confidence(ranking: Ranking, document: Document, weights: Mapping[str, float]) -> float:
    return 1 / (1 + exp(-sum(effects(ranking, document, weights).values())))
