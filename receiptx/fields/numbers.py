"""Candidates for the invoice, order and customer numbers."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from receiptx.fields.candidate import Candidate, Features, Span
from receiptx.fields.context import Context, context_of, own
from receiptx.fields.document import Document
from receiptx.layout import Line
from receiptx.lexicon import Key
from receiptx.values.compare import fold

_OWN_KEYS = frozenset(("invoice_no", "invoice", "receipt_no", "voucher_no", "credit_note"))
_NUMBER_KEYS = _OWN_KEYS | {"transaction_no", "order_no", "booking_no", "customer_no", "number"}
_CODE_KEYS = frozenset(("order_no", "booking_no", "invoice_no"))
"""After these, a code of letters alone is a number too."""
_TOKEN = re.compile(r"[^\W_](?:[\w/.-]*[^\W_])?")
_DIGIT = re.compile(r"\d")
_NO_NUMBER = re.compile(r"(?<![\d:])[0-2]?\d:[0-5]\d(?::[0-5]\d)?(?!\d)|\d+(?:[.,]\d+)? ?%")
_ABBREVIATION = re.compile(r"(?<![\w./-])[A-Z][a-z]{0,3}\.(?=\d+(?!\S))")
_PAIRED_KEYS = re.compile(r"[^\W\d][\w.-]* ?(/) ?[^\W\d][\w.-]*\W*$")
_CODE = re.compile(r"[A-Z]{5,8}")
_PART = re.compile(r"[A-Z]{1,4}|[-/]|[A-Z\d/.-]*\d[A-Z\d/.-]*")
_ZERO_AS_LETTER = re.compile(r"(?<=\d\d)[Oo](?=\d\d)")
_LONGEST = 32
_MOST_UNKEYED = 40

Number = tuple[Span, Context, Features]


def shape(text: str) -> str:
    return re.sub(r"\d", "9", re.sub(r"[^\W\d_]", "A", text))


def _masked(line: Line) -> str:
    """Blank out what is not part of a number: amounts, times, dates and glued key words."""
    text = line.text
    spans = [(a.start, a.end) for a in line.amounts if text[a.start - 1 : a.start] != "-"]
    spans += [match.span() for match in _NO_NUMBER.finditer(text)]
    spans += [match.span() for match in _ABBREVIATION.finditer(text)]
    for found in line.dates:
        # A date can be part of a number, as in "RE-2024-07-24-21".
        inside = re.search(r"\w-$", text[: found.start]) or re.match(r"-\w", text[found.end :])
        if not found.loose and not inside:
            spans.append((found.start, found.end))
    spans += [(key.start, key.end) for key in own(line.keys) if not _is_part(text, key)]
    for start, end in spans:
        text = text[:start] + "\0" * (end - start) + text[end:]
    return text


def _is_part(text: str, key: Key) -> bool:
    """Tell the short key words of "RE-1001" and "2024/RG/7" from those of "Nr.1001"."""
    word, after = text[key.start : key.end], text[key.end : key.end + 2]
    if len(word) > 4 or key.concept == "date" or (key.concept == "number" and after[:1] == "."):
        return False
    within = bool(key.start and re.match(r"[\w/-]", text[key.start - 1]))
    prefix = word.isupper() and key.concept != "number" and re.match(r"[-/_]?[A-Z\d]", after)
    return within or bool(prefix) or (len(word) < 4 and key.concept not in _NUMBER_KEYS)


def _spans(line: Line, keyed: bool) -> Iterator[tuple[Span, Features]]:
    """Yield each token with a digit, and after a key word also the runs of such tokens."""
    if not keyed and not _DIGIT.search(line.text):
        return
    text = _masked(line)
    tokens = list(_TOKEN.finditer(text))
    for place, token in enumerate(tokens):
        start = token.start()
        before = tokens[place - 1] if place else None
        follows = bool(before and _continues(line, text, before, token))
        runs = [token]
        for after in tokens[place + 1 : place + 7]:
            if not _continues(line, text, runs[-1], after):
                break
            runs.append(after)
        for size, last in enumerate(runs if keyed and not follows else runs[:1], 1):
            printed = text[start : last.end()]
            if len(printed) <= _LONGEST and (
                _DIGIT.search(printed) or (keyed and _CODE.fullmatch(printed))
            ):
                features: Features = {
                    "parts": size,
                    "parts_after": len(runs) - size,
                    "follows": follows,
                }
                yield Span(line, start, last.end()), features


def _continues(line: Line, text: str, first: re.Match[str], second: re.Match[str]) -> bool:
    return (
        text[first.end() : second.start()] in (" ", " / ", " - ", "- ", " -", "/ ", " /")
        and bool(_PART.fullmatch(first[0]) and _PART.fullmatch(second[0]))
        and line.cell_at(first.start()) == line.cell_at(second.start())
    )


def _own_half(span: Span, context: Context) -> tuple[Span, Context]:
    """Take the 1288 from "Kasse/Bon 01/1288"."""
    line, pair = span.line, _PAIRED_KEYS.search(context.label)
    halves = re.fullmatch(r"(\d+) ?/ ?(\d+)", span.text)
    if not (pair and halves and "other_no" in context.left):
        return span, context
    label = span.start - len(context.label)
    for key in line.keys:
        if key.concept in _OWN_KEYS and label + pair.start() <= key.start < span.start:
            start, end = halves.span(1 if key.start < label + pair.start(1) else 2)
            return Span(line, span.start + start, span.start + end), replace(
                context, beside={key.concept}
            )
    return span, context


def number_mentions(document: Document) -> list[Number]:
    """Return the numbers that follow a key word, and the likeliest of those that do not."""
    keyed: list[Number] = []
    unkeyed: list[Number] = []
    for line in document.lines:
        nearby = document.lines[
            max(line.index - (1 if document.is_roll else 2), 0) : line.index + 1
        ]
        near_key = any(not one.concepts.isdisjoint(_NUMBER_KEYS) for one in nearby)
        if (line.amounts or line.page in document.backs) and not near_key:
            continue
        for span, features in _spans(line, near_key):
            if near_key or line.dates or len(span.text) > 2:
                context = context_of(document, span)
                span, context = _own_half(span, context)
                is_keyed = not context.keyed.isdisjoint(_NUMBER_KEYS)
                if not _DIGIT.search(span.text) and context.keyed.isdisjoint(_CODE_KEYS):
                    continue
                if is_keyed:
                    keyed.append((span, context, features))
                elif features["parts"] == 1:
                    unkeyed.append((span, context, features))
    unkeyed.sort(key=lambda one: (bool(one[1].keyed), not one[0].line.dates))
    return sorted(keyed + unkeyed[:_MOST_UNKEYED], key=lambda one: one[0].line.index)


def number_candidates(document: Document, mentions: list[Number]) -> list[Candidate]:
    counts = Counter(span.text for span, _, _ in mentions)
    barcodes = " ".join(re.findall(r"\d{12,}", document.text)[:20])
    till_numbers = {str(till.transaction) for till in document.tills}
    keys_seen: Counter[str] = Counter()
    keys_of: dict[str, set[str]] = {}
    for span, context, _ in mentions:
        keys_of.setdefault(span.text, set()).update(context.keyed)
    candidates = []
    for span, context, parts in mentions:
        text, line = span.text, span.line
        digits = sum(map(str.isdigit, text))
        place = document.place(line)
        on_slip = place.get("card_slip_around", 0) or place.get("card_slip_close", 0) > 1
        cell_start, cell_end = line.span_of(line.cell_at(span.start))
        after = [key for key in own(line.keys) if 0 <= key.start - span.end <= 2]
        features = {
            **parts,
            **place,
            **context.features(),
            **{f"line:{key.concept}": 1.0 for key in own(line.keys)},
            **{f"then:{key.concept}": 1.0 for key in after},
            **{f"anywhere:{concept}": 1.0 for concept in keys_of[text]},
            "on_slip": bool(on_slip),
            "record_locator": bool(re.fullmatch(r"(?=.*[A-Z].*[A-Z])[A-Z\d]{6}", text)),
            "own_key": not context.keyed.isdisjoint(_OWN_KEYS),
            "own_key_off_slip": not context.keyed.isdisjoint(_OWN_KEYS) and not on_slip,
            "own_key_left": not context.left.isdisjoint(_OWN_KEYS),
            "no_key": not (context.keyed or context.left),
            "of_credited_invoice": document.titled_credit_note
            and bool(context.keyed & {"invoice", "invoice_no"})
            and "credit_note" not in context.keyed,
            "foreign_key": bool(context.keyed - _NUMBER_KEYS),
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
            "holds_year": bool(re.search(r"20[12]\d", text)),
            "repeats": counts[text] - 1,
            "in_barcode": 3 <= len(text) < 12 and text in barcodes,
            "till_transaction": text in till_numbers,
            "in_giro_code": bool(
                document.giro and len(text) > 3 and text in document.giro.reference
            ),
            "rest_of_cell": cell_end - span.end,
            "starts_cell": span.start == cell_start,
            "word_after": bool(re.match(r" [^\W\d_]{3}", line.text[span.end : cell_end])),
            "line_words": len(line.words),
            "confidence": span.confidence,
        }
        for step, name in ((-1, "previous"), (1, "next")):
            if other := document.neighbour(line, step):
                features[f"{name}_dates"] = len(other.dates)
                features[f"{name}_title"] = not other.concepts.isdisjoint(_OWN_KEYS)
        if parts["parts"] == 1:
            keys_seen.update(context.keyed)
        outline = re.sub(r"(.)\1+", r"\1", shape(text))
        habit = f"{context.habit} {outline} {bool(on_slip)}"
        if not context.keyed:
            habit += f" {len(text)} {shape(line.text[: span.start])[-12:]}"
        candidates.append(Candidate(_ZERO_AS_LETTER.sub("0", text), features, [span], [habit]))
    absent = {"absent": 1.0, "absent_columns": document.columns}
    absent |= {f"absent_with:{concept}": 1.0 for concept in _OWN_KEYS & document.concepts}
    return [*candidates, Candidate(None, absent, habits=["absent"])]
