"""Find the stretches of text that could be the seller's name."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from receiptx.document.analysis import Document
from receiptx.document.blocks import Blocks, Cell
from receiptx.document.legal_forms import legal_forms
from receiptx.document.lines import Line, Span
from receiptx.locales.vocabulary import Key
from receiptx.values.compare import fold

_HEADING_LINES = 10
_FOOTER_LINES = 5
_SEPARATOR = re.compile(
    r" [-–—*/I.] |[|•·●▪]|, ?|: ?| \*|\* |(?<=\d Uhr)\.? |(?<=[a-zäöü]{5})[.!] "
)
_TRAILER = re.compile(r" ?[(<\[]? ?(?:[A-Z]{0,2} ?\d{5,}|#).*$|(?<![\w)'!%])\W+$|[^\w).'!%]+$")
_LEADING = re.compile(r"(?:S\.?A\.?(?:R\.?L|S)?|EURL|SELARL|SNC|SCI|SPRL)\.? [A-Z]\w")
"""French puts the legal form first."""
_BRANCH_NUMBER = re.compile(r"(?<=[^\W\d]) \(?\d{2,}\)?$")
_CAPITAL = r"(?<!\S)[A-ZÀ-Þ][\w'’.-]*"
_CAPITALISED = re.compile(rf"{_CAPITAL}(?: (?:[&+] )?{_CAPITAL})*")
_ADDRESS = re.compile(r"ww\.|://|\w@\w", re.IGNORECASE)
_LEADS = frozenset(("greeting", "seller", "owner", "linking", "your"))
_ENDS = frozenset(("phone", "tax_id", "register", "invoice", "invoice_no", "bank", "owner"))
_TRAILS = frozenset(("branch", "greeting", "other_no", "trade"))
_NO_NAMES = frozenset(("card_slip", "invoice", "invoice_no", "phone", "tax_id", "copy", "greeting"))
_HINTS = frozenset(("legal_form", "seller", "owner", "greeting"))


@dataclass(slots=True)
class NamePrint:
    spans: list[Span]
    cells: list[Cell]
    legal_form: bool = False
    """It ends in one, or begins with one."""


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
    if branch := _BRANCH_NUMBER.search(span.line.text, span.start, span.end):
        ends.add(branch.start())
    ends |= {key.start for key in cell.keys if key.concept in _TRAILS and key.start > span.start}
    return sorted(starts), sorted(ends)


def _is_label(span: Span, key: Key) -> bool:
    return key.concept == "owner" or bool(re.search(r"[\d:]", span.line.text[key.end : span.end]))


def _stands_apart(span: Span, key: Key) -> bool:
    return not span.line.text[key.end : key.end + 1].isalnum()


def _with_legal_form(cell: Cell, blocks: Blocks) -> Iterator[NamePrint]:
    line, (starts, ends) = cell.span.line, _cuts(cell)
    forms = legal_forms(cell)
    if forms and forms[0].start == cell.span.start and _LEADING.match(line.text, forms[0].start):
        end = next(end for end in ends if end > forms[0].start)
        if span := _trimmed(line, forms[0].start, end):
            yield NamePrint([span], [cell], legal_form=True)
    for form, after in zip(forms[:4], [*forms[1:], None], strict=False):
        if after and not fold(line.text[form.end : after.start]):
            continue  # "GmbH & Co. KG" is one form.
        end = form.end + bool(re.match(r"[.)]", line.text[form.end :]))
        before = [start for start in starts if start <= form.start]
        for start in dict.fromkeys([*before[-3:], before[0]]):
            if not (span := _trimmed(line, start, end)):
                continue
            if span.start not in (one.start for one in forms):
                yield NamePrint([span], [cell], legal_form=True)
            if start == cell.span.start:
                yield from _wrapped(NamePrint([span], [cell], legal_form=True), blocks)


def _wrapped(name: NamePrint, blocks: Blocks) -> Iterator[NamePrint]:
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
        name = NamePrint(
            [Span(span.line, first.start, span.end), *name.spans],
            [above, *name.cells],
            name.legal_form,
        )
        yield name


def _plain(cell: Cell, blocks: Blocks, heading: bool) -> Iterator[NamePrint]:
    starts, ends = _cuts(cell)
    line = cell.span.line
    pairs = [(start, next((end for end in ends if end > start), start)) for start in starts[:5]]
    pairs += [(start, cell.span.end) for start in starts[1:][-2:]]
    for start, end in dict.fromkeys([*pairs, (cell.span.start, cell.span.end)]):
        if span := _trimmed(line, start, end):
            yield NamePrint([span], [cell])
            if (
                heading
                and (start, end) == (cell.span.start, cell.span.end)
                and not (cell.town or cell.street == 1 or cell.concepts & _NO_NAMES)
            ):
                yield from _wrapped(NamePrint([span], [cell]), blocks)


def _in_sentence(cell: Cell) -> Iterator[NamePrint]:
    """Find the runs of capitalised words in a sentence, such as a thank-you."""
    span = cell.span
    if any(word.islower() for word in span.text.split()) and len(span.text) < 80:
        for run in _CAPITALISED.finditer(span.line.text, span.start, span.end):
            keyed = [key for key in cell.keys if run.start() <= key.start < run.end()]
            leads = [key.end for key in keyed if key.concept in _LEADS]
            start = max([run.start(), *leads])
            if run.end() - start > 3 and (name := _trimmed(span.line, start, run.end())):
                yield NamePrint([name], [cell])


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
        or document.page_lines[line.page][-1].index - line.index < _FOOTER_LINES
        or not line.concepts.isdisjoint(_HINTS)
        or any(len(domain) > 3 and domain[:8] in folded for domain in document.domains)
        or any(cell.town for cell in blocks.cells(line))
        or bool(following and any(cell.street == 1 for cell in blocks.cells(following)))
    )


def find_stretches(document: Document) -> Iterator[NamePrint]:
    last, blocks = len(document.pages) - 1, document.blocks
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
                yield from _plain(cell, blocks, heading and from_top < 7)
                yield from _in_sentence(cell)
        spread = heading and len(line.cells) > 1 and line.concepts.isdisjoint(_NO_NAMES)
        if spread and (span := _trimmed(line, 0, len(line.text))):
            yield NamePrint([span], blocks.cells(line)[:1])
