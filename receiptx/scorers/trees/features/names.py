"""Features of the candidates for the seller's name: its looks, its block, and what confirms it."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from jellyfish import jaro_winkler_similarity

from receiptx.bill.candidates import Candidate, Name
from receiptx.bill.proposals import Proposals
from receiptx.bill.proposing.names import joined
from receiptx.document.analysis import Document
from receiptx.document.blocks import address_in
from receiptx.document.legal_forms import legal_forms
from receiptx.document.parties import CONTACT
from receiptx.record.geometry import height, overlap_y
from receiptx.scorers.trees.features.places import of_place
from receiptx.scorers.trees.forest import Features
from receiptx.values.compare import fold

_TOWN = re.compile(r"\b\d{4,5} ([^\W\d]{3,})")
_BLOCK_CONCEPTS = CONTACT | {
    "customer", "owner", "seller", "legal_form", "greeting", "provider", "partner", "third_party",
    "card_slip", "trade", "staff", "marketplace", "country",
}  # fmt: skip
_OF_NAMES = frozenset(("legal_form", "trade", "country", "linking", "tax_base", "cash", "date"))


def name_features(proposals: Proposals, candidates: Sequence[Candidate]) -> Iterator[Features]:
    document = proposals.document
    names = [one for one in candidates if isinstance(one, Name)]
    rows: list[Features] = []
    for place, name in enumerate(names):
        if not place or name.spans is not names[place - 1].spans:
            shared = _looks(document, name) | _surroundings(document, name)
        spelling = {
            "untidy": name.spelling == "printed" and name.respelled_as == "tidied",
            "tidied": name.spelling == "tidied",
            "mended": name.spelling == "mended",
            "mendable": name.respelled_as == "mended",
        }
        rows.append(shared | spelling)
    _add_agreement(proposals, names, rows)
    each = iter(rows)
    for one in candidates:
        yield next(each) if isinstance(one, Name) else _absent(document, rows)


def _absent(document: Document, rows: list[Features]) -> Features:
    """Describe a document by what shows that its heading may be lost."""
    streets = (one["from_top"] for one in rows if one["street"] > 0.6 or one["town"])
    return {
        "absent": 1.0,
        "absent_first_amount": min(document.first_amount, 20),
        "absent_first_street": min(streets, default=40),
        "absent_legal_names": sum(one["legal_form"] for one in rows),
        "absent_domains": len(document.domains),
    }


def _looks(document: Document, name: Name) -> Features:
    """Describe the name's own text and type."""
    text, first, last = joined(name.spans), name.spans[0], name.spans[-1]
    words = text.split()
    keys = [
        key
        for span, cell in zip(name.spans, name.cells, strict=True)
        for key in cell.keys
        if span.start <= key.start < span.end
    ]
    concepts = {key.concept for key in keys}
    covered = {(key.start, key.end) for key in keys if key.concept not in _OF_NAMES}
    generic = {(key.start, key.end) for key in keys}
    street, town = address_in(text, concepts, document.notation.vocabulary)
    country = document.origin.country
    left, width = document.extents[first.line.page]
    page, box = document.pages[first.line.page], first.box
    sizes = [height(span.words[0]["box"]) / document.type_height for span in name.spans]
    confidences = [word.get("confidence", 1.0) for span in name.spans for word in span.words]
    features = {
        **of_place(document, first.line),
        **{f"has:{concept}": 1.0 for concept in concepts},
        f"country:{country.code if country else None}": 1.0,
        "on_marketplace": "marketplace" in document.concepts,
        "in_buyer_block": any(cell in document.buyer for cell in name.cells),
        "legal_form": name.legal_form,
        "starts_with_bracket": text[0] == "(",
        "legal_form_within": not name.legal_form and bool(legal_forms(name.cells[-1])),
        "key_word_share": sum(end - start for start, end in covered) / len(text),
        "generic_share": sum(end - start for start, end in generic) / len(text),
        "linking_words": sum(key.concept == "linking" for key in keys),
        "street": street,
        "town": town and not (name.legal_form and first.line.index == 0),
        "starts_with_trade": any(
            key.concept == "trade" and key.start == first.start for key in name.cells[0].keys
        ),
        "length": len(text),
        "words": len(words),
        "digits": sum(map(str.isdigit, text)),
        "capitals": sum(map(str.isupper, text)) / len(text),
        "starts_lower": text[0].islower(),
        "lower_words": sum(word.islower() and len(word) > 1 for word in words),
        "stray_letters": sum(len(word) == 1 and word != "&" for word in words),
        "web": bool(re.search(r"@|www|\.(?:de|com)\b", text, re.IGNORECASE)),
        "odd_characters": len(re.findall(r"[^\w .&'’()+-]|[^\0-ɏ’]", text)),
        "open_bracket": text.count("(") != text.count(")"),
        "dangling": bool(
            re.search(r"(?:[&+,-]|\b(?:und|and|am|im|de|Co)\.?)$", text, re.IGNORECASE)
        ),
        "sentence": text[-1] in ".!" and not name.legal_form,
        "size": sizes[0],
        "size_spread": max(sizes) / min(sizes),
        "confidence": min(confidences),
        "mean_confidence": sum(confidences) / len(confidences),
        "lines": len(name.spans),
        "off_centre": abs((box[0] + box[2]) / 2 - left - width / 2) / width,
        "left_edge": (box[0] - left) / width,
        "page_depth": box[1] / max(page["height"], 1),
    }
    if len(name.spans) > 1:
        features["wrap_gap"] = -overlap_y(name.cells[-2].box, name.cells[-1].box) / last.line.height
        features["wrap_dangles"] = bool(re.search(r"(?:[&+,-]|\bund)$", name.spans[-2].text))
        features["wrap_upper_legal"] = any(legal_forms(cell) for cell in name.cells[:-1])
        features["wrap_upper_length"] = len(text) - len(last.text)
        features["wrap_same_case"] = first.text.isupper() == last.text[:4].isupper()
    if forms := legal_forms(name.cells[-1]):
        features["before_legal_form"] = len(
            fold(
                last.line.text[last.start : forms[0].start]
                or last.line.text[forms[-1].end : last.end]
            )
        )
        start = max(forms[0].start - last.start, 1)
        plain = {
            (key.start, key.end)
            for key in name.cells[-1].keys
            if last.start <= key.start < forms[0].start
        }
        features["last_line_generic"] = sum(b - a for a, b in plain) / start if start > 2 else 1.0
        features["legal_form_goes_on"] = any(form.start >= last.end for form in forms)
    return features


def _surroundings(document: Document, name: Name) -> Features:
    """Describe the rest of the name's cell, and the block above and below it."""
    blocks = document.blocks
    first, last, top, bottom = name.spans[0], name.spans[-1], name.cells[0], name.cells[-1]
    before = first.line.text[top.span.start : first.start]
    after = last.line.text[last.end : bottom.span.end]
    rest = {key.concept for key in bottom.keys if key.start >= last.end}
    street, town = address_in(after, rest, document.notation.vocabulary)
    features: Features = {
        "text_before": len(fold(before)),
        "text_after": len(fold(after)),
        "word_before": bool(re.search(r"\w ?$", before)),
        "street_after": street,
        "town_after": town,
        "cells": len(first.line.cells),
        **{f"before:{key.concept}": 1.0 for key in top.keys if key.end <= first.start},
        **{f"after:{concept}": 1.0 for concept in rest},
    }
    below, above = blocks.column(bottom, 1, 6), blocks.column(top, -1, 3)
    for side, cells in (("below", below), ("above", above)):
        features[f"{side}_cells"] = len(cells)
        for distance, cell in reversed(list(enumerate(cells, 1))):
            nearness = 1 / distance
            features |= {f"{side}:{one}": nearness for one in cell.concepts & _BLOCK_CONCEPTS}
            if cell.street:
                features[f"{side}_street"] = max(
                    nearness * cell.street, features.get(f"{side}_street", 0)
                )
            if cell.town:
                features[f"{side}_town"] = nearness
                features[f"{side}_sender_line"] = nearness * (
                    cell.street > 0 and len(cell.span.text) > 35
                )
    features["below_contact"] = any(cell.concepts & CONTACT for cell in below)
    town_at = next((i for i, cell in enumerate(below[:5]) if cell.town), None)
    features["address_block"] = town_at is not None and not street and not town
    headed = [cell.concepts for cell in above[:2] if not any(map(str.isdigit, cell.span.text))]
    named = (
        any(concepts & {"customer", "customer_no"} for concepts in headed)
        or "before:customer" in features
    )
    features["under_customer_key"] = named
    features["under_seller_key"] = any("seller" in concepts for concepts in headed) and not named
    if features["address_block"] and not features["under_seller_key"] and not document.is_roll:
        depth = top.box[1] / max(document.pages[first.line.page]["height"], 1)
        window = 0.07 < depth < 0.4 and first.line.index > 0 and not features["below_contact"]
        features["addressee"] = window or named
    if below:
        features["street_of_block"] = bool(bottom.street and below[0].town)
        features["below_gap"] = -overlap_y(bottom.box, below[0].box) / last.line.height
        features["below_size"] = height(below[0].box) / height(bottom.box)
        if forms := legal_forms(below[0]):
            line = below[0].span.line
            features["below_legal_after"] = 1 / (
                1 + len(fold(line.text[below[0].span.start : forms[0].start]))
            )
    if above:
        features["above_gap"] = -overlap_y(top.box, above[0].box) / first.line.height
        features["above_size"] = height(above[0].box) / height(top.box)
        features["above_dangles"] = bool(re.search(r"(?:[&+,-]|\bund)$", above[0].span.text))
    return features


def _add_agreement(proposals: Proposals, names: list[Name], rows: list[Features]) -> None:
    """Add how often the name and its words recur, in the text and in web addresses."""
    document = proposals.document
    edges = document.lines[:250] + document.lines[250:][-50:]
    text = fold(" ".join(line.text for line in edges))
    keys = [fold(str(name.value)) for name in names]
    legal = {key for key, one in zip(keys, rows, strict=True) if one["legal_form"]}
    single = {key for key, one in zip(keys, rows, strict=True) if one["lines"] == 1}
    alone = Counter(key for key, one in zip(keys, rows, strict=True) if not one["text_before"])
    payee = fold(document.giro.payee) if document.giro else None
    largest = max((one["size"] for one in rows if not one["back"]), default=1)
    first_legal = next((one.spans[-1].line for one in names if one.legal_form), None)
    heading = [key for key in keys[:4] if len(key) > 2]
    large = sorted(zip(keys, rows, strict=True), key=lambda one: -one[1]["size"])
    logos = [
        key
        for key, one in large
        if len(key) > 3 and one["size"] > 1.2 and one["generic_share"] < 0.5
    ][:3]
    towns = {fold(town) for town in _TOWN.findall(document.text[:20000])}
    lines = document.page_lines.get(document.front, [])
    footer = fold("".join(line.text for line in lines[-8:] if line.index > document.first_amount))
    for key, name, features in zip(keys, names, rows, strict=True):
        words = [fold(word) for word in str(name.value).split()] or [""]
        counts = [
            proposals.words.counts[word]
            for word in re.findall(r"[^\W_]{4,}", str(name.value).casefold())
        ]
        features |= {
            "printed": text.count(key) if len(key) > 3 else alone[key],
            "printed_alone": alone[key],
            "printed_on_one_line": key in single,
            "first_word_count": counts[0] if counts else 0,
            "least_word_count": min(counts, default=0),
            "start_count": text.count(key[:6]) if len(key) > 3 else 0,
            "is_domain": key in document.domains,
            "in_domain": len(key) > 3 and any(key[:7] in domain for domain in document.domains),
            "holds_domain": any(len(domain) > 3 and domain in key for domain in document.domains),
            "like_domain": max(
                (jaro_winkler_similarity(key, one) for one in document.domains), default=-1
            ),
            "starts_legal_name": any(other != key and other.startswith(key) for other in legal),
            "ends_legal_name": any(
                other != key and other.endswith(key) for other in legal & single
            ),
            "like_heading": any(other not in (key,) and other[:6] in key for other in heading),
            "other_legal_names": len((legal & single) - {key}),
            "first_legal_name": features["legal_form"] and name.spans[-1].line is first_legal,
            "of_largest_size": features["size"] / largest,
            "giro_payee": key == payee,
            "holds_logo": any(one != key and one in key for one in logos),
            "in_footer": len(key) > 5 and key in footer,
            "is_back_domain": key in document.back_domains,
            "upper_line_is_town": len(name.spans) > 1 and fold(name.spans[0].text) in towns,
            "starts_with_town": words[0] in towns,
            "ends_with_town": words[-1] in towns,
            "repeats_itself": len(words[0]) > 1 and key.count(words[0][:5]) > 1,
        }
        confirmed = any(
            features[sign] for sign in ("in_footer", "in_domain", "holds_domain", "holds_logo")
        )
        if confirmed and not features["under_customer_key"]:
            features.pop("addressee", None)
