"""Features of the candidates for the seller's name: its looks, and what confirms it."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, partial
from itertools import repeat

from jellyfish import jaro_winkler_similarity

from receiptx.bill.candidates import Candidate, Name
from receiptx.bill.proposals import Proposals
from receiptx.bill.proposing.names import joined
from receiptx.document.analysis import Document
from receiptx.document.blocks import address_in
from receiptx.document.legal_forms import legal_forms
from receiptx.locales.languages import any_of
from receiptx.locales.vocabulary import Key
from receiptx.record.geometry import height, overlap_y
from receiptx.scorers.trees.features.name_blocks import OPEN_END, NameBlocks
from receiptx.scorers.trees.features.places import of_place
from receiptx.scorers.trees.forest import Features
from receiptx.values.compare import fold

_TOWN = re.compile(r"\b\d{4,5} ([^\W\d]{3,})")
_WORD = re.compile(r"[^\W_]{4,}")
_WEB = re.compile(r"@|www|\.(?:de|com)\b", re.IGNORECASE)
_ODD = re.compile(r"[^\w .&'’()+-]|[^\0-ɏ’]")
_DANGLING = re.compile(rf"(?:[&+,-]|\b{any_of('name_goes_on')}\.?)$", re.IGNORECASE)
_LONGEST_END = 8
_CONFIRMING = ("in_footer", "in_domain", "holds_domain", "holds_logo")
"""With one of these, a name in the envelope's window is the seller's all the same."""
_OF_NAMES = frozenset(("legal_form", "trade", "country", "linking", "tax_base", "cash", "date"))


def name_features(proposals: Proposals, candidates: Sequence[Candidate]) -> Iterator[Features]:
    document = proposals.document
    names = [one for one in candidates if isinstance(one, Name)]
    country = document.origin.country
    of_document = {
        f"country:{country.code if country else None}": 1.0,
        "on_marketplace": "marketplace" in document.concepts,
    }
    place_of, blocks = cache(partial(of_place, document)), NameBlocks(document)
    rows: list[Features] = []
    for place, name in enumerate(names):
        if not place or name.spans is not names[place - 1].spans:
            shared = {
                **of_document,
                **place_of(name.spans[0].line),
                **_of_text(document, name),
                **_of_type(document, name),
                **_of_wrap(name),
                **_of_legal_form(name),
                **blocks.around(name),
            }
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


def _of_text(document: Document, name: Name) -> Features:
    text, first = joined(name.spans), name.spans[0]
    words = text.split()
    keys = [
        key
        for span, cell in zip(name.spans, name.cells, strict=True)
        for key in cell.keys
        if span.start <= key.start < span.end
    ]
    concepts = {key.concept for key in keys}
    street, town = address_in(text, concepts, document.notation.vocabulary)
    features = {
        "legal_form": name.legal_form,
        "starts_with_bracket": text[0] == "(",
        "street": street,
        "town": town and not (name.legal_form and first.line.index == 0),
        "length": len(text),
        "words": len(words),
        "digits": sum(map(str.isdigit, text)),
        "capitals": sum(map(str.isupper, text)) / len(text),
        "starts_lower": text[0].islower(),
        "lower_words": len([word for word in words if word.islower() and len(word) > 1]),
        "stray_letters": [*map(len, words)].count(1) - words.count("&"),
        "web": bool(_WEB.search(text)),
        "odd_characters": len(_ODD.findall(text)),
        "open_bracket": text.count("(") != text.count(")"),
        "dangling": bool(_DANGLING.search(text, max(len(text) - _LONGEST_END, 0))),
        "sentence": text[-1] in ".!" and not name.legal_form,
    }
    if keys:
        features |= {f"has:{concept}": 1.0 for concept in concepts} | {
            "key_word_share": _covered(k for k in keys if k.concept not in _OF_NAMES) / len(text),
            "generic_share": _covered(keys) / len(text),
            "linking_words": sum(key.concept == "linking" for key in keys),
            "starts_with_trade": ("trade", first.start) in (key[:2] for key in name.cells[0].keys),
        }
    return features


def _covered(keys: Iterable[Key]) -> int:
    """Count the characters of some key words, of which several may stand at one place."""
    return sum(end - start for start, end in {key[1:] for key in keys})


def _of_type(document: Document, name: Name) -> Features:
    line, box = name.spans[0].line, name.spans[0].box
    left, width = document.extents[line.page]
    words = [span.words for span in name.spans]
    sizes = [height(own[0]["box"]) / document.type_height for own in words]
    confidences = [word.get("confidence", 1.0) for own in words for word in own]
    return {
        "in_buyer_block": not set(document.buyer).isdisjoint(name.cells),
        "size": sizes[0],
        "size_spread": max(sizes) / min(sizes),
        "confidence": min(confidences),
        "mean_confidence": sum(confidences) / len(confidences),
        "lines": len(name.spans),
        "off_centre": abs((box[0] + box[2]) / 2 - left - width / 2) / width,
        "left_edge": (box[0] - left) / width,
        "page_depth": box[1] / max(document.pages[line.page]["height"], 1),
    }


def _of_wrap(name: Name) -> Features:
    if len(name.spans) == 1:
        return {}
    first, last = name.spans[0], name.spans[-1]
    return {
        "wrap_gap": -overlap_y(name.cells[-2].box, name.cells[-1].box) / last.line.height,
        "wrap_dangles": bool(OPEN_END.search(name.spans[-2].text)),
        "wrap_upper_legal": any(map(legal_forms, name.cells[:-1])),
        "wrap_upper_length": len(joined(name.spans)) - len(last.text),
        "wrap_same_case": first.text.isupper() == last.text[:4].isupper(),
    }


def _of_legal_form(name: Name) -> Features:
    if not (forms := legal_forms(name.cells[-1])):
        return {}
    last, start = name.spans[-1], forms[0].start
    rest = last.line.text[last.start : start] or last.line.text[forms[-1].end : last.end]
    generic = _covered(key for key in name.cells[-1].keys if last.start <= key.start < start)
    return {
        "legal_form_within": not name.legal_form,
        "before_legal_form": len(fold(rest)),
        "last_line_generic": generic / (start - last.start) if start - last.start > 2 else 1.0,
        "legal_form_goes_on": forms[-1].start >= last.end,
    }


def _add_agreement(proposals: Proposals, names: list[Name], rows: list[Features]) -> None:
    """Add how often the name and its words recur, in the text and in web addresses."""
    document, domains = proposals.document, proposals.document.domains
    text = "".join(line.folded for line in document.lines[:250] + document.lines[250:][-50:])
    keyed = [(fold(str(name.value)), row) for name, row in zip(names, rows, strict=True)]
    legal = {key for key, one in keyed if one["legal_form"]}
    single = {key for key, one in keyed if one["lines"] == 1}
    firms = legal & single
    legal_starts = {key[:size] for key in legal for size in range(len(key))}
    firm_ends = {key[size + 1 :] for key in firms for size in range(len(key))}
    alone = Counter(key for key, one in keyed if not one["text_before"])
    payee = fold(document.giro.payee) if document.giro else None
    largest = max((one["size"] for one in rows if not one["back"]), default=1)
    first_legal = next((one.spans[-1].line for one in names if one.legal_form), None)
    heading = {key for key, _ in keyed[:4] if len(key) > 2}
    logos = [
        key
        for key, one in sorted(keyed, key=lambda pair: -pair[1]["size"])
        if len(key) > 3 and one["size"] > 1.2 and one.get("generic_share", 0) < 0.5
    ][:3]
    towns = {fold(town) for town in _TOWN.findall(document.text[:20000])}
    lines = document.page_lines.get(document.front, [])
    footer = "".join(line.folded for line in lines[-8:] if line.index > document.first_amount)
    for (key, features), name in zip(keyed, names, strict=True):
        words = str(name.value).split() or [""]
        first_word = fold(words[0])
        counts = [proposals.words.counts[w] for w in _WORD.findall(str(name.value).casefold())]
        features |= {
            "printed": text.count(key) if len(key) > 3 else alone[key],
            "printed_alone": alone[key],
            "printed_on_one_line": key in single,
            "first_word_count": counts[0] if counts else 0,
            "least_word_count": min(counts) if counts else 0,
            "start_count": text.count(key[:6]) if len(key) > 3 else 0,
            "starts_legal_name": key in legal_starts,
            "ends_legal_name": key in firm_ends,
            "like_heading": any(other != key and other[:6] in key for other in heading),
            "other_legal_names": len(firms) - (key in firms),
            "first_legal_name": name.legal_form and name.spans[-1].line is first_legal,
            "of_largest_size": features["size"] / largest,
            "giro_payee": key == payee,
            "holds_logo": any(one != key and one in key for one in logos),
            "in_footer": len(key) > 5 and key in footer,
            "is_back_domain": key in document.back_domains,
            "upper_line_is_town": len(name.spans) > 1 and fold(name.spans[0].text) in towns,
            "starts_with_town": first_word in towns,
            "ends_with_town": fold(words[-1]) in towns,
            "repeats_itself": len(first_word) > 1 and key.count(first_word[:5]) > 1,
            **_of_domains(key, domains),
        }
        if features.get("addressee") and not features["under_customer_key"]:
            features["addressee"] = not any(map(features.get, _CONFIRMING))


def _of_domains(key: str, domains: list[str]) -> Features:
    if not domains:
        return {"like_domain": -1}
    return {
        "is_domain": key in domains,
        "in_domain": len(key) > 3 and key[:7] in " ".join(domains),
        "holds_domain": any(len(domain) > 3 and domain in key for domain in domains),
        "like_domain": max(map(jaro_winkler_similarity, repeat(key), domains)),
    }
