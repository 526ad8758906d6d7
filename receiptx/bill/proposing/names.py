"""Candidates for the seller's name: each likely stretch of text, as read and as mended."""

import re
from collections import Counter
from collections.abc import Iterator

from receiptx.bill.candidates import Candidate, Name, Spelling
from receiptx.bill.proposing.name_spans import NamePrint, find_stretches
from receiptx.bill.proposing.spelling import WordCounts, closed_up, tidy
from receiptx.document.analysis import Document
from receiptx.document.legal_forms import legal_forms
from receiptx.document.lines import Span
from receiptx.values.compare import fold

_MOST_NAMES = 70
_MOST_MENTIONS = 3
_WRAPPED = re.compile(r"[\w(&+].*")
_NAME = re.compile(r"(?:.*[\w)!])(?:(?<!\w{5})\.)?")
"""A name may end in the dot of an abbreviation, but not in that of a sentence."""


def joined(spans: list[Span]) -> str:
    """Join the lines of a name, undoing a hyphen that only breaks a word."""
    lines = "\n".join(span.text for span in spans)
    return re.sub(r"(?<=\w)-\n(?=[a-z])(?!und|u\.)", "", lines).replace("\n", " ")


def _spellings(stretch: NamePrint, words: WordCounts) -> Iterator[Name]:
    line = stretch.spans[0].line
    texts: dict[Spelling, str] = {"printed": closed_up(joined(stretch.spans))}
    if not all(span.line.digital for span in stretch.spans):
        texts["tidied"] = tidy(texts["printed"], line.notation.vocabulary)
        texts["mended"] = tidy(words.mend(texts["tidied"]), line.notation.vocabulary)
    spellings = {text: spelling for spelling, text in reversed(texts.items())}
    furthest = spellings[list(texts.values())[-1]]
    for text, spelling in spellings.items():
        yield Name(
            text, stretch.spans, cells=stretch.cells, legal_form=stretch.legal_form,
            spelling=spelling, respelled_as=None if spelling == furthest else furthest,
        )  # fmt: skip


def names_at(document: Document, spans: list[Span], words: WordCounts) -> Iterator[Name]:
    """Yield the readings of a stretch that a scorer has marked."""
    parts = [part for span in spans if (part := span.within(_WRAPPED))]
    if parts and (last := parts[-1].within(_NAME)):
        parts[-1] = last
        cells = [document.blocks.cell_of(part) for part in parts]
        forms = (form.end for form in legal_forms(cells[-1]))
        legal = any(last.end - 1 <= end <= last.end for end in forms)
        yield from _spellings(NamePrint(parts, cells, legal), words)


def name_candidates(document: Document, words: WordCounts) -> list[Candidate]:
    found: dict[tuple[str, int], NamePrint] = {}
    mentions: Counter[str] = Counter()
    for stretch in find_stretches(document):
        key = fold(joined(stretch.spans))
        place = key, stretch.spans[0].line.index
        if place not in found and mentions[key] < _MOST_MENTIONS:
            found[place] = stretch
            mentions[key] += 1
    kept = sorted(found.values(), key=lambda one: not one.legal_form)[:_MOST_NAMES]
    kept.sort(key=lambda one: one.spans[0].line.index)
    return [*(name for stretch in kept for name in _spellings(stretch, words)), Candidate(None)]
