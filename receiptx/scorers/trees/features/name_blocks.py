"""Features of what stands around a candidate for the seller's name: its cell, and its block."""

import re
from functools import cache, partial

from receiptx.bill.candidates import Name
from receiptx.document.analysis import Document
from receiptx.document.blocks import Cell, address_in
from receiptx.document.legal_forms import legal_forms
from receiptx.document.parties import CONTACT
from receiptx.locales.languages import any_of
from receiptx.record.geometry import height, overlap_y
from receiptx.scorers.trees.features.places import pool
from receiptx.scorers.trees.forest import Features
from receiptx.values.compare import fold

OPEN_END = re.compile(rf"(?:[&+,-]|\b{any_of('and')})$")
_ENDS_IN_WORD = re.compile(r"\w ?$")
_BLOCK_CONCEPTS = CONTACT | {
    "customer", "owner", "seller", "legal_form", "greeting", "provider", "partner", "third_party",
    "card_slip", "trade", "staff", "marketplace", "country",
}  # fmt: skip


class NameBlocks:
    """Describes each block once, since many candidates are cut from one cell."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._above = cache(partial(_above, document))
        self._below = cache(partial(_below, document))

    def around(self, name: Name) -> Features:
        document = self._document
        first, last, top, bottom = name.spans[0], name.spans[-1], name.cells[0], name.cells[-1]
        before = first.line.text[top.span.start : first.start]
        after = last.line.text[last.end : bottom.span.end]
        rest = {key.concept for key in bottom.keys if key.start >= last.end}
        street, town = address_in(after, rest, document.notation.vocabulary)
        features: Features = {
            **self._above(top),
            **self._below(bottom),
            "text_before": len(fold(before)),
            "text_after": len(fold(after)),
            "word_before": bool(_ENDS_IN_WORD.search(before)),
            "street_after": street,
            "town_after": town,
            **{f"before:{key.concept}": 1.0 for key in top.keys if key.end <= first.start},
            **{f"after:{concept}": 1.0 for concept in rest},
        }
        if street or town:
            features["address_block"] = False
        if "before:customer" in features:
            features |= {"under_customer_key": True, "under_seller_key": False}
        if features["address_block"] and not features["under_seller_key"] and not document.is_roll:
            depth = top.box[1] / max(document.pages[first.line.page]["height"], 1)
            window = 0.07 < depth < 0.4 and first.line.index > 0 and not features["below_contact"]
            features["addressee"] = window or features["under_customer_key"]
        return features


def _above(document: Document, top: Cell) -> Features:
    cells, line = document.blocks.column(top, -1, 3), top.span.line
    labels = (cell for cell in cells[:2] if not any(map(str.isdigit, cell.span.text)))
    headed = {concept for cell in labels for concept in cell.concepts}
    is_buyers = not headed.isdisjoint(("customer", "customer_no"))
    features = _of_column("above", cells) | {
        "cells": len(line.cells),
        "under_customer_key": is_buyers,
        "under_seller_key": "seller" in headed and not is_buyers,
    }
    for above in cells[:1]:
        features["above_gap"] = -overlap_y(top.box, above.box) / line.height
        features["above_size"] = height(above.box) / height(top.box)
        features["above_dangles"] = bool(OPEN_END.search(above.span.text))
    return features


def _below(document: Document, bottom: Cell) -> Features:
    cells = document.blocks.column(bottom, 1, 6)
    features = _of_column("below", cells) | {
        "below_contact": any(cell.concepts & CONTACT for cell in cells),
        "address_block": any(cell.town for cell in cells[:5]),
    }
    for below in cells[:1]:
        features["street_of_block"] = bool(bottom.street and below.town)
        features["below_gap"] = -overlap_y(bottom.box, below.box) / bottom.span.line.height
        features["below_size"] = height(below.box) / height(bottom.box)
        for form in legal_forms(below)[:1]:
            before = below.span.line.text[below.span.start : form.start]
            features["below_legal_after"] = 1 / (1 + len(fold(before)))
    return features


def _of_column(side: str, cells: list[Cell]) -> Features:
    """Say how near a street, a town and each telling key word are."""
    features: Features = {f"{side}_cells": len(cells)}
    for distance, cell in reversed(list(enumerate(cells, 1))):
        nearness = 1 / distance
        for concept in cell.concepts & _BLOCK_CONCEPTS:
            features[f"{side}:{concept}"] = nearness
        if cell.street:
            pool(features, {f"{side}_street": nearness * cell.street})
        if cell.town:
            is_senders = cell.street > 0 and len(cell.span.text) > 35
            features |= {f"{side}_town": nearness, f"{side}_sender_line": nearness * is_senders}
    return features
