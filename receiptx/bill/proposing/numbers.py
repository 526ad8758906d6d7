"""Candidates for the invoice, order and customer numbers."""

import re
from collections.abc import Iterator
from dataclasses import replace

from receiptx.bill.candidates import Candidate, Number
from receiptx.document.analysis import Document
from receiptx.document.concepts import NUMBER_KEYS, OWN_NUMBER_KEYS, naming
from receiptx.document.context import Context, context_of
from receiptx.document.lines import Line, Span
from receiptx.locales.vocabulary import Key

_CODE_KEYS = frozenset(("order_no", "booking_no", "invoice_no"))
"""After these, a code of letters alone is a number too."""
_NAME_A_NUMBER = frozenset(("invoice_no", "receipt_no", "voucher_no"))
_TOKEN = re.compile(r"[^\W_](?:[\w/.'-]*[^\W_])?")
_DIGIT = re.compile(r"\d")
_NO_NUMBER = re.compile(r"(?<![\d:])[0-2]?\d:[0-5]\d(?::[0-5]\d)?(?!\d)|\d+(?:[.,]\d+)? ?%")
_ABBREVIATION = re.compile(r"(?<![\w./-])[A-Z][a-z]{0,3}\.(?=\d+(?!\S))")
_PAIRED_KEYS = re.compile(r"[^\W\d][\w.-]* ?(/) ?[^\W\d][\w.-]*\W*$")
_CODE = re.compile(r"[A-Z]{5,8}")
_PART = re.compile(r"[A-Z]{1,4}|[-/]|[A-Z\d/.-]*\d[A-Z\d/.-]*")
_ZERO_AS_LETTER = re.compile(r"(?<=\d\d)[Oo](?=\d\d)")
_FROM_FIRST, _TO_LAST = re.compile(r"[^\W_].*"), re.compile(r".*[^\W_]")
_LONGEST = 40
_MOST_UNKEYED = 40
_PREFIX = re.compile(r"(?<![\w./-])[A-Z]{1,4}(?: ?[-/] ?| )$")
_LABELLED = re.compile(r"[^\W\d]\.? ?[:#]")
_BROKEN_OFF = re.compile(r"(?<!\S)(?:[A-Z]{1,5}|[\w/-]*\d[\w/-]*)-$")
_CARRIED_OVER = re.compile(r"[\w/.-]*\d[\w/.-]*(?<=\w)$")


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
    spans = [one for one in spans if not _follows_own_key(line, one[0])]
    spans += [(key.start, key.end) for key in naming(line.keys) if not _is_part(text, key)]
    for start, end in spans:
        text = text[:start] + "\0" * (end - start) + text[end:]
    return text


def _follows_own_key(line: Line, start: int) -> bool:
    """After "Rechnung Nr.", even what looks like an amount or a date can be the number."""
    ends = (key.end for key in line.keys if key.concept in _NAME_A_NUMBER and key.end <= start)
    return any(not line.text[end:start].strip(" .:#") for end in ends)


def _is_part(text: str, key: Key) -> bool:
    """Tell the short key words of "RE-1001" and "2024/RG/7" from those of "Nr.1001"."""
    word, after = text[key.start : key.end], text[key.end : key.end + 2]
    if len(word) > 4 or key.concept == "date" or (key.concept == "number" and after[:1] == "."):
        return False
    within = bool(key.start and re.match(r"[\w/-]", text[key.start - 1]))
    prefix = word.isupper() and key.concept != "number" and re.match(r"[-/_]?[A-Z\d]", after)
    return within or bool(prefix) or (len(word) < 4 and key.concept not in NUMBER_KEYS)


def _runs(line: Line, keyed: bool) -> Iterator[tuple[Span, int, int, bool]]:
    """Yield each token with a digit, and after a key word also the runs of such tokens.

    With each come its parts, the parts after it, and whether it follows one.
    """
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
                yield Span(line, start, last.end()), size, len(runs) - size, follows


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
        if key.concept in OWN_NUMBER_KEYS and label + pair.start() <= key.start < span.start:
            start, end = halves.span(1 if key.start < label + pair.start(1) else 2)
            return Span(line, span.start + start, span.start + end), replace(
                context, beside={key.concept}
            )
    return span, context


def _numbers(document: Document, line: Line) -> Iterator[Number]:
    nearby = document.lines[max(line.index - (1 if document.is_roll else 2), 0) : line.index + 1]
    near_key = any(not one.concepts.isdisjoint(NUMBER_KEYS) for one in nearby)
    if (line.amounts or line.page in document.backs) and not near_key:
        return
    labelled = near_key or bool(_LABELLED.search(line.text))
    for span, parts, after, follows in _runs(line, labelled):
        if labelled or line.dates or len(span.text) > 1 or line.index < document.first_amount:
            span, context = _own_half(span, context_of(document, span))
            if _DIGIT.search(span.text) or not context.keyed.isdisjoint(_CODE_KEYS):
                yield Number(
                    span.text, [span], context=context, parts=parts, parts_after=after,
                    follows=follows, on_card_slip=document.on_card_slip(line),
                )  # fmt: skip


def _whole_word(number: Number) -> Iterator[Number]:
    """Offer all of the word that a number begins, since one may hold a date or a time."""
    span = number.spans[0]
    end = span.line.span_of(span.places)[1]
    rest = span.line.text[span.end : end]
    is_own = number.context.keyed & OWN_NUMBER_KEYS and "other_no" not in number.context.left
    if is_own and re.fullmatch(r"[/#-][\w/.:#-]*\w", rest):
        whole = Span(span.line, span.start, end)
        yield replace(number, value=whole.text, spans=[whole], parts_after=0)


def _with_rivals(document: Document, number: Number) -> Iterator[Number]:
    """Offer a number with and without letters that could be its prefix or a key word."""
    span, readings = number.spans[0], [number, *_whole_word(number)]
    line = span.line
    prefix = None if number.follows else _PREFIX.search(line.text, 0, span.start)
    if prefix and line.cell_at(prefix.start()) == line.cell_at(span.start):
        whole = Span(line, prefix.start(), span.end)
        context = context_of(document, whole)
        if context.keyed & NUMBER_KEYS:
            longer = replace(number, value=whole.text, spans=[whole], context=context)
            readings = [replace(number, prefix="without"), replace(longer, prefix="with")]
    for one in readings:
        yield one
        tidied = _ZERO_AS_LETTER.sub("0", one.spans[0].text)
        if tidied != one.value and not line.digital:
            yield replace(one, value=tidied, spelling="tidied")


def _unbroken(document: Document, number: Number) -> Number:
    """Add the other half of a number that wraps at a hyphen. Neither half is a number alone."""
    blocks, first, last = document.blocks, number.spans[0], number.spans[-1]
    text, top, bottom = str(number.value), blocks.cell_of(first), blocks.cell_of(last)
    if last.line.text[last.end : bottom.span.end] == "-":
        rests = (_CARRIED_OVER.match(one.span.text) for one in blocks.column(bottom, 1, 1))
        text += "".join(f"-{rest[0]}" for rest in rests if rest)
    elif first.text == top.span.text:
        starts = (_BROKEN_OFF.search(one.span.text) for one in blocks.column(top, -1, 1))
        text = "".join(start[0] for start in starts if start) + text
    return number if text == number.value else replace(number, value=text)


def numbers_at(document: Document, spans: list[Span]) -> Iterator[Number]:
    """Yield the number in a stretch that a scorer has marked. It may wrap."""
    first, last = spans[0].within(_FROM_FIRST), spans[-1].within(_TO_LAST)
    if first and last:
        parts = [first, *spans[1:-1], last]
        parts = parts if spans[1:] else [Span(first.line, first.start, last.end)]
        parts[0], context = _own_half(parts[0], context_of(document, parts[0]))
        text = "".join(part.text for part in parts)
        number = Number(
            text, parts, context=context, parts=len(text.split()),
            on_card_slip=document.on_card_slip(first.line),
        )  # fmt: skip
        yield _unbroken(document, number)


def number_candidates(document: Document) -> list[Candidate]:
    """Return the numbers that follow a key word, and the likeliest of those that do not."""
    keyed: list[Number] = []
    unkeyed: list[Number] = []
    for number in (one for line in document.lines for one in _numbers(document, line)):
        if not number.context.keyed.isdisjoint(NUMBER_KEYS):
            keyed += _with_rivals(document, number)
        elif number.parts == 1 or not (number.parts_after or number.context.keyed):
            unkeyed.append(number)
    unkeyed.sort(key=lambda one: (bool(one.context.keyed), not one.spans[0].line.dates))
    found = sorted(keyed + unkeyed[:_MOST_UNKEYED], key=lambda one: one.spans[0].line.index)
    return [*(_unbroken(document, one) for one in found), Candidate(None)]
