"""Features of the kinds that a document could be. A credit note's include the printed signs."""

from collections import Counter
from collections.abc import Iterator, Sequence

from receiptx.bill.candidates import Candidate
from receiptx.bill.proposals import Proposals
from receiptx.document.analysis import Document
from receiptx.document.titles import KIND_WORDS
from receiptx.record import BILL_LIKE_KINDS, BILLS
from receiptx.scorers.trees.forest import Features

_SENTENCE = 8
"""A cell with this many words is running text."""
_TELLING = ("no_invoice", "self_billing", "earlier", "tse", "due_date", "salutation", "invoice_no")


def _of_signs(proposals: Proposals) -> Features:
    mentions = [one for one in proposals.document.totals.mentions if one.cents]
    totals = proposals.document.totals.named
    largest = max((one.cents for one in totals or mentions), default=0)
    same = [one for one in mentions if one.cents == largest]
    readings = proposals.table.readings
    items = readings.items(readings.likeliest_sum)
    tills = proposals.document.tills
    return {
        "negative_totals": sum(one.figure.cents < 0 for one in totals) / max(len(totals), 1),
        "negative_largest": sum(one.figure.cents < 0 for one in same) / max(len(same), 1),
        "negative_amounts": sum(one.figure.cents < 0 for one in mentions) / max(len(mentions), 1),
        "negative_items": sum(item.cents < 0 for item in items) / max(len(items), 1),
        "negative_count": min(sum(one.figure.cents < 0 for one in mentions), 5),
        "negative_sum": readings.likeliest_sum < 0,
        "negative_till": any(till.total < 0 for till in tills),
        "positive_till": any(till.total > 0 for till in tills),
        "refund_total": any(one.roles & {"credit_note", "refund"} for one in same),
        "goods": sum(not proposals.document.rows[item.line].closing for item in items),
        **{f"sign:{one.figure.sign}": 1.0 for one in same},
    }


def _of_document(document: Document) -> Features:
    lines = document.lines[:300]
    tabular = [line for line in lines if max(map(len, line.cells)) < _SENTENCE]
    text = "".join(line.text for line in lines)
    beside = {concept for line in tabular if line.figures for concept in line.concepts}
    return {
        "characters": len(text),
        "digit_share": sum(map(str.isdigit, text)) / max(len(text), 1),
        "prose_share": 1 - len(tabular) / max(len(lines), 1),
        "is_roll": document.is_roll,
        "priced": sum(bool(line.amounts) for line in tabular),
        "amounts": len(document.totals.mentions),
        "dated": any(line.dates for line in lines),
        "totalled": bool(beside & {"total", "payable", "gross", "subtotal", "tax", "cash", "card"}),
        "names_invoice": not document.concepts.isdisjoint(("invoice", "invoice_no")),
        "taxed": "tax" in beside,
        "paid": bool(beside & {"cash", "card"}),
        **{f"with:{concept}": 1.0 for concept in _TELLING if concept in document.concepts},
    }


def kind_features(proposals: Proposals, candidates: Sequence[Candidate]) -> Iterator[Features]:
    document = proposals.document
    shared = _of_document(document) | _of_signs(proposals)
    fronts = (line for line in document.lines if line.page not in document.backs)
    words = Counter(concept for line in fronts for concept in line.concepts)
    best = {one.kind: one for one in sorted(document.titles, key=lambda one: one.rank)}
    titles = {one.kind: one for one in sorted(best.values(), key=lambda one: one.rank)}
    billed = max((titles[k].rank for k in ("invoice", "receipt") if k in titles), default=0)
    leading = next((one.kind for one in reversed(titles.values()) if one.whole), None)
    for kind in (str(one.value) for one in candidates):
        features = shared | {
            f"is:{kind}": 1.0,
            "bill": kind in BILLS,
            "valued": kind in BILLS or kind in BILL_LIKE_KINDS,
            "look_alike": kind in BILL_LIKE_KINDS,
            "own_words": sum(words[concept] for concept in KIND_WORDS.get(kind, ())),
            "bill_title": billed,
        }
        features["titled_otherwise"] = leading not in (None, kind, "invoice", "receipt", "cardslip")
        if title := titles.get(kind):
            rivals = (one.rank for one in titles.values() if one is not title)
            line = title.span.line
            features |= {
                "title": title.rank,
                "title_lead": title.rank - max(rivals, default=0),
                "title_over_bill": title.rank - billed,
                "title_whole": title.whole,
                "title_label": title.label,
                "title_bare": title.bare,
                "title_begins_line": title.span.start == 0,
                "title_cells": len(line.cells),
                "title_words": len(line.words),
                "title_before_amounts": line.index < document.first_amount,
                "title_with_date": bool(line.dates),
            }
        yield features
