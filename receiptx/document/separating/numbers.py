"""What invoice numbers settle about boundaries, so that the trees need not be asked."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import takewhile

from receiptx.document.concepts import OWN_NUMBER_KEYS
from receiptx.document.lines import Line
from receiptx.document.separating.summary import PageSummary, number_after
from receiptx.values.compare import fold

_TELLING = 4
"""A shorter number can recur by chance."""
_OTHER_KINDS = ("credit_note", "reminder")
"""These bear the number of an invoice that they are not."""
_HEAD = 25
"""The lines among which a title stands."""


class Numbers:
    """The numbers that a file's pages give themselves, and that of the file's one XML."""

    def __init__(self, xml_number: str | None) -> None:
        self.xml_number = xml_number or ""
        self._keyed = cache(lambda page: list(_keyed_numbers(page.lines)))

    def of(self, page: PageSummary) -> list[str]:
        return [number for _, number in self._keyed(page)]

    def shows_xml(self, page: PageSummary) -> bool:
        wanted = fold(self.xml_number)
        if len(wanted) < _TELLING:
            return wanted in map(fold, self.of(page))
        return any(wanted in one.folded for one in page.lines if "earlier" not in one.concepts)

    def is_beside_xml(self, page: PageSummary) -> bool:
        """Tell a page of another bill than the XML's. "Rechnung innerhalb 14 Tagen" is none."""
        keyed = self._keyed(page)
        is_numbered = any(concept == "invoice_no" or len(number) > 2 for concept, number in keyed)
        return is_numbered and not self.shows_xml(page)

    def cover_one_xml(self, pages: Sequence[PageSummary]) -> bool:
        """Tell pages that show the XML's number, and no other bill's."""
        is_shown = bool(self.xml_number) and any(map(self.shows_xml, pages))
        return is_shown and not any(map(self.is_beside_xml, pages))

    def is_same_invoice(self, front: PageSummary, page: PageSummary) -> bool:
        """Tell a later page, a copy or the payment receipt of the invoice that `front` heads."""
        old, new = front.values, page.values
        numbers = self._invoice_numbers(page)
        if not numbers or numbers != self._invoice_numbers(front) or _kinds(page) != _kinds(front):
            return False
        if old.totals and new.totals and max(old.totals) != max(new.totals):
            return False
        return not any(
            ours and theirs and ours.isdisjoint(theirs)
            for ours, theirs in ((old.minutes, new.minutes), (front.head_words, new.words))
        )

    def _invoice_numbers(self, page: PageSummary) -> set[str]:
        numbers = (fold(number) for concept, number in self._keyed(page) if concept == "invoice_no")
        return {number for number in numbers if len(number) >= _TELLING}


def are_one_bill(page_lines: Iterable[Sequence[Line]], xml_number: str | None) -> bool:
    """Tell pages that their numbers show to be one bill, however many totals they print."""
    numbers, pages = Numbers(xml_number), [PageSummary(lines) for lines in page_lines]
    totalled = [page for page in pages if page.totalled]
    return numbers.cover_one_xml(pages) or (
        len(totalled) > 1 and all(numbers.is_same_invoice(totalled[0], one) for one in totalled[1:])
    )


def _kinds(page: PageSummary) -> set[str]:
    return {kind for line in page.lines[:_HEAD] for kind in _OTHER_KINDS if kind in line.concepts}


def _keyed_numbers(lines: Sequence[Line]) -> Iterator[tuple[str, str]]:
    """Yield each key word for a bill's own number, with all groups of that number."""
    for place, line in enumerate(lines):
        if "earlier" in line.concepts:
            continue
        for key in line.keys:
            if key.concept in OWN_NUMBER_KEYS and (start := number_after(lines, place, key)):
                yield key.concept, _with_later_groups(start, lines[place : place + 2])


def _with_later_groups(start: str, lines: Sequence[Line]) -> str:
    """Return "2026 014" for "2026", since next month's invoice starts alike."""
    for line in lines:
        if (at := line.text.find(start)) >= 0:
            later_dates = (day.start for day in line.dates if day.start > at)
            end = min([line.cell_at(at)[1], *later_dates])
            groups = line.text[at:end].split()
            return " ".join(takewhile(lambda one: not one.isalpha(), groups)) or start
    return start
