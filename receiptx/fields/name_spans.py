"""Find the stretches of text that could be the seller's name."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from receiptx.fields.blocks import Blocks, Cell
from receiptx.fields.candidate import Span
from receiptx.fields.document import Document
from receiptx.layout import Line
from receiptx.lexicon import Key, phrases_of
from receiptx.values.compare import fold

_HEADING_LINES = 9
_SEPARATOR = re.compile(
    r" [-–—*/I.] |[|•·●▪]|, ?|: ?| \*|\* |(?<=\d Uhr)\.? |(?<=[a-zäöü]{5})[.!] "
)
_TRAILER = re.compile(r" ?[(<\[]? ?(?:[A-Z]{0,2} ?\d{5,}|#).*$|(?<![\w)'!%])\W+$|[^\w).'!%]+$")
_LEADING = re.compile(r"(?:S\.?A\.?(?:R\.?L|S)?|EURL|SELARL|SNC|SCI|SPRL)\.? [A-Z]\w")
"""French puts the legal form first."""
_ADDRESS = re.compile(r"ww\.|://|\w@\w", re.IGNORECASE)
_LEADS = frozenset(("greeting", "seller", "owner", "linking"))
_ENDS = frozenset(("phone", "tax_id", "register", "invoice", "invoice_no", "bank", "owner"))
_NO_NAMES = frozenset(("card_slip", "invoice", "invoice_no", "phone", "tax_id", "copy", "greeting"))
_HINTS = frozenset(("legal_form", "seller", "owner", "greeting"))


@dataclass(slots=True)
class Name:
    spans: list[Span]
    cells: list[Cell]
    legal_form: bool = False
    """It ends in one, or begins with one."""


@cache
def _legal_spellings() -> dict[str, str]:
    return {fold(phrase): phrase for phrase in phrases_of("legal_form")}


def legal_forms(cell: Cell) -> list[Key]:
    forms: list[Key] = []
    for key in cell.keys:
        if key.concept == "legal_form" and _is_legal_form(cell.span.line.text, key, bool(forms)):
            forms.append(key)
    return forms


def _is_legal_form(text: str, key: Key, follows_one: bool) -> bool:
    """Short forms count only as they are properly spelled: "kg" is a weight, "Sa" a day."""
    word = text[key.start : key.end]
    letters = fold(word)
    if len(letters) > 3:
        # "Company" also begins labels, such as that of a registration number.
        label = follows_one or not fold(text[: key.start])
        return not (label and letters.endswith("mpany"))
    if letters not in _legal_spellings() and not re.fullmatch("[il]+c|spz", letters):
        return False
    glued = re.match(r"[\w@/-]|\.[a-z]{2}|[.:]? ?\d{1,2}[:.,-]", text[key.end :]) or re.search(
        r"(?:\d ?|[a-z]{2}\.|[-/@]|\b\w \w )$", text[: key.start]
    )
    proper = word.isupper() or "." in word or word == _legal_spellings().get(letters)
    return (not glued or letters == "spz") and (proper or (follows_one and letters != "se"))


def _trimmed(line: Line, start: int, end: int) -> Span | None:
    text = _TRAILER.sub("", line.text[start:end])
    first = re.search(r"\(?[\dA-Za-zÀ-ɏ]", text)
    if not first or _ADDRESS.search(text) or len(text) > 90 or sum(map(str.isalpha, text)) < 2:
        return None
    return Span(line, start + first.start(), start + len(text))


def _cuts(cell: Cell) -> tuple[list[int], list[int]]:
    """Return where in a cell a name could start, and where it could end."""
    span = cell.span
    separators = list(_SEPARATOR.finditer(span.line.text, span.start, span.end))
    starts = {span.start, *(match.end() for match in separators)}
    starts |= {key.end for key in cell.keys if key.concept in _LEADS and _stands_apart(span, key)}
    ends = {span.end, *(match.start() for match in separators)}
    ends |= {key.start for key in cell.keys if key.concept in _ENDS and _is_label(span, key)}
    return sorted(starts), sorted(ends)


def _is_label(span: Span, key: Key) -> bool:
    return key.concept == "owner" or bool(re.search(r"[\d:]", span.line.text[key.end : span.end]))


def _stands_apart(span: Span, key: Key) -> bool:
    return not span.line.text[key.end : key.end + 1].isalnum()


def _with_legal_form(cell: Cell, blocks: Blocks) -> Iterator[Name]:
    line, (starts, ends) = cell.span.line, _cuts(cell)
    forms = legal_forms(cell)
    if forms and forms[0].start == cell.span.start and _LEADING.match(line.text, forms[0].start):
        end = next(end for end in ends if end > forms[0].start)
        if span := _trimmed(line, forms[0].start, end):
            yield Name([span], [cell], legal_form=True)
    for form, after in zip(forms[:4], [*forms[1:], None], strict=False):
        if after and not fold(line.text[form.end : after.start]):
            continue  # "GmbH & Co. KG" is one form.
        end = form.end + bool(re.match(r"[.)]", line.text[form.end :]))
        before = [start for start in starts if start <= form.start]
        for start in dict.fromkeys([*before[-3:], before[0]]):
            if not (span := _trimmed(line, start, end)):
                continue
            if span.start not in (one.start for one in forms):
                yield Name([span], [cell], legal_form=True)
            if start == cell.span.start:
                yield from _wrapped(Name([span], [cell], legal_form=True), blocks)


def _wrapped(name: Name, blocks: Blocks) -> Iterator[Name]:
    """Put the one or two lines above in front of a name."""
    for above in blocks.column(name.cells[0], -1, 2):
        span = above.span
        first = _trimmed(span.line, span.start, span.end)
        if (
            not first
            or above.town
            or above.street == 1
            or above.concepts & _NO_NAMES
            or span.line.amounts
            or len(span.text) > 60
        ):
            return
        name = Name(
            [Span(span.line, first.start, span.end), *name.spans],
            [above, *name.cells],
            name.legal_form,
        )
        yield name


def _plain(cell: Cell, blocks: Blocks, heading: bool) -> Iterator[Name]:
    starts, ends = _cuts(cell)
    line = cell.span.line
    pairs = [(start, next((end for end in ends if end > start), start)) for start in starts[:5]]
    for start, end in dict.fromkeys([*pairs, (cell.span.start, cell.span.end)]):
        if span := _trimmed(line, start, end):
            yield Name([span], [cell])
            if (
                heading
                and (start, end) == (cell.span.start, cell.span.end)
                and not (cell.town or cell.street == 1 or cell.concepts & _NO_NAMES)
            ):
                yield from _wrapped(Name([span], [cell]), blocks)


def _promising(document: Document, line: Line, blocks: Blocks) -> bool:
    """Tell whether a line below the heading could name the seller with no legal form."""
    if line.amounts:
        return False
    folded = fold(line.text)
    if line.page in document.backs:
        # A back is full of other names, so it only counts where it repeats the front's.
        return len(line.words) < 4 and folded[:5] in document.front_text
    following = document.neighbour(line, 1)
    return (
        line.height > 1.5 * document.type_height
        or not line.concepts.isdisjoint(_HINTS)
        or any(len(domain) > 3 and domain[:8] in folded for domain in document.domains)
        or any(cell.town for cell in blocks.cells(line))
        or bool(following and any(cell.street == 1 for cell in blocks.cells(following)))
    )


def find_names(document: Document, blocks: Blocks) -> Iterator[Name]:
    last = len(document.pages) - 1
    for line in document.lines:
        if line.page > document.front + 1 and line.page != last:
            continue
        from_top = line.index - document.page_lines[line.page][0].index
        heading = line.page == document.front and from_top < _HEADING_LINES and not line.amounts
        if "legal_form" in line.concepts:
            for cell in blocks.cells(line):
                yield from _with_legal_form(cell, blocks)
        if heading or _promising(document, line, blocks):
            for cell in blocks.cells(line):
                yield from _plain(cell, blocks, heading and from_top < 6)
        spread = heading and len(line.cells) > 1 and line.concepts.isdisjoint(_NO_NAMES)
        if spread and (span := _trimmed(line, 0, len(line.text))):
            yield Name([span], blocks.cells(line)[:1])
