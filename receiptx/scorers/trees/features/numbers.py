"""Features of the candidates for the invoice number."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache, partial

from jellyfish import jaro_winkler_similarity

from receiptx.bill.candidates import Candidate, Number
from receiptx.bill.proposals import Proposals
from receiptx.document.analysis import Document
from receiptx.document.concepts import NUMBER_KEYS, OWN_NUMBER_KEYS, naming
from receiptx.document.lines import Line
from receiptx.locales.vocabulary import Vocabulary
from receiptx.scorers.trees.features.places import cites_an_invoice, of_context, of_line, of_place
from receiptx.scorers.trees.forest import Features
from receiptx.values.compare import fold

_OTHER_KEYS = frozenset(("order_no", "customer_no", "other_no", "staff"))
_FORMS = {
    "record_locator": re.compile(r"^(?=.*[A-Z].*[A-Z])[A-Z\d]{6}$"),
    "ends_in_a_word": re.compile(r"[ -][A-Z]+$"),
    "holds_year": re.compile(r"20[12]\d"),
}
_PRECEDENCE = {"invoice_no": 3, "invoice": 2, "credit_note": 2, "receipt_no": 2, "voucher_no": 1}


@lru_cache(maxsize=64)
def _own_keys(vocabulary: Vocabulary) -> dict[str, list[str]]:
    """Return the key words of a bill's own number by their first letter."""
    keys: dict[str, list[str]] = {}
    for phrase in {fold(one) for concept in OWN_NUMBER_KEYS for one in vocabulary.phrases[concept]}:
        keys.setdefault(phrase[:1], []).append(phrase)
    return keys


@lru_cache(maxsize=1 << 12)
def _like_key(label: str, vocabulary: Vocabulary) -> float:
    """Say how nearly a label's last words spell such a key word, as its abbreviations do."""
    words = re.findall(r"[^\W\d_]+", label)
    ends = {fold("".join(words[-count:])) for count in (1, 2)} - {""}
    keys = _own_keys(vocabulary)
    return max((jaro_winkler_similarity(e, k) for e in ends for k in keys.get(e[0], ())), default=0)


def _of_line(document: Document, line: Line) -> Features:
    features = of_place(document, line) | of_line(line) | {"line_words": len(line.words)}
    for step, name in ((-1, "previous"), (1, "next")):
        if other := document.neighbour(line, step):
            features[f"{name}_dates"] = len(other.dates)
            features[f"{name}_title"] = not other.concepts.isdisjoint(OWN_NUMBER_KEYS)
    return features


def number_features(proposals: Proposals, candidates: Sequence[Candidate]) -> Iterator[Features]:
    document = proposals.document
    vocabulary = document.notation.vocabulary
    numbers = [one for one in candidates if isinstance(one, Number)]
    counts = Counter(one.spans[0].text for one in numbers if one.spelling == "printed")
    barcodes = " ".join(re.findall(r"\d{12,}", document.text)[:20])
    till_numbers = {str(till.transaction) for till in document.tills}
    reference = document.giro.reference if document.giro else ""
    keys_seen: Counter[str] = Counter()
    keys_of: dict[str, set[str]] = {}
    for one in numbers:
        keys_of.setdefault(one.spans[0].text, set()).update(one.context.keyed)
    off_slip = (concept for one in numbers if not one.on_card_slip for concept in one.context.keyed)
    best_key = max((_PRECEDENCE.get(concept, 0) for concept in off_slip), default=0)
    is_ticket = any(title.kind == "ticket" for title in document.titles)
    place_of = cache(partial(_of_line, document))
    for number in numbers:
        span, context = number.spans[0], number.context
        text, line = "".join(one.text for one in number.spans), span.line
        digits = sum(map(str.isdigit, text))
        has_own_key = not context.keyed.isdisjoint(OWN_NUMBER_KEYS)
        cell_start, cell_end = line.cell_at(span.start)
        after = [key for key in naming(line.keys) if 0 <= key.start - span.end <= 2]
        features = {
            **place_of(line),
            **of_context(context),
            "parts": number.parts,
            "parts_after": number.parts_after,
            "follows": number.follows,
            "with_prefix": number.prefix == "with",
            "starts_with_other_key": number.parts + (number.prefix == "with") > 1
            and any(key.start == span.start and key.concept in _OTHER_KEYS for key in line.keys),
            "without_prefix": number.prefix == "without",
            "tidied": number.spelling != "printed",
            "label_like_key": _like_key(context.label or context.heading, vocabulary),
            "best_own_key": best_key,
            "on_ticket_without_number": is_ticket and not best_key,
            "english": vocabulary.languages[0] == "en",
            **{f"then:{key.concept}": 1.0 for key in after},
            **{f"anywhere:{concept}": 1.0 for concept in keys_of[span.text]},
            "on_slip": number.on_card_slip,
            **{name: 1.0 for name, form in _FORMS.items() if form.search(text)},
            "own_key": has_own_key,
            "own_key_off_slip": has_own_key and not number.on_card_slip,
            "own_key_left": not context.left.isdisjoint(OWN_NUMBER_KEYS),
            "no_key": not (context.keyed or context.left),
            "of_credited_invoice": cites_an_invoice(document, context.keyed),
            "foreign_key": bool(context.keyed - NUMBER_KEYS),
            "key_from_above": bool(context.keyed and not context.beside),
            "same_key_before": max((keys_seen[concept] for concept in context.keyed), default=0),
            "label_length": len(fold(context.label)),
            "label_colon": bool(re.search(r"[:#]\W*$", context.label)),
            "length": len(text),
            "mostly_letters": 2 * digits < len(text),
            "digits": digits,
            "letters": sum(map(str.isalpha, text)),
            "lower_case": sum(map(str.islower, text)),
            "dots": text.count("."),
            "slashes": text.count("/"),
            "dashes": text.count("-"),
            "leading_zero": text[0] == "0",
            "repeats": counts[span.text] - 1,
            "wraps": len(number.spans) > 1,
            "holds_amount": any(span.start < a.end and a.start < span.end for a in line.amounts),
            "in_barcode": 3 <= len(text) < 12 and text in barcodes,
            "till_transaction": text in till_numbers,
            "in_giro_code": len(text) > 3 and text in reference,
            "rest_of_cell": cell_end - span.end,
            "rest_of_word": line.span_of(span.places)[1] - span.end,
            "holds_date": any(span.start < one.end and one.start < span.end for one in line.dates),
            "starts_cell": span.start == cell_start,
            "word_after": bool(re.match(r" [^\W\d_]{3}", line.text[span.end : cell_end])),
            "confidence": span.confidence,
        }
        if number.parts == 1 and number.spelling == "printed" and number.prefix != "with":
            keys_seen.update(context.keyed)
        yield features
    absent = {"absent": 1.0, "absent_columns": document.columns, "best_own_key": best_key}
    yield absent | {
        f"absent_with:{concept}": 1.0 for concept in OWN_NUMBER_KEYS & document.concepts
    }
