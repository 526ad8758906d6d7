"""The amounts that a document prints, each with what its key words say of it."""

from collections.abc import Iterator
from dataclasses import dataclass

from receiptx.document.concepts import MONEY, names_total
from receiptx.document.context import Context, context_of
from receiptx.document.lines import Line, Span
from receiptx.document.text import Text
from receiptx.values.amounts import Figure


@dataclass
class Mention:
    figure: Figure
    span: Span
    context: Context
    loose: bool
    """Read despite a flaw, so it needs other evidence."""

    def __post_init__(self) -> None:
        line, left, above = self.span.line, self.context.left, self.context.above
        self.cents = abs(self.figure.cents)
        """The amount without its sign."""
        in_tax_table = len(line.amounts) > 1 and above & {"net", "tax", "gross"}
        self.roles = above if in_tax_table else left or above
        """The concepts that name the amount: a column's heading where its row has several."""
        self.is_total = bool(left or len(line.words) < 3) and names_total(self.roles)
        self.is_tax = "tax" in self.roles and self.roles.isdisjoint(("net", "gross"))


def _figures(document: Text, line: Line) -> Iterator[tuple[Figure, bool]]:
    """Yield the figures of a line that could be totals, and whether each is loose."""
    keyed = not line.concepts.isdisjoint(MONEY)
    # After a key word, "1 204,50" is one amount and no count and price.
    grouped = {one.end for one in line.figures if keyed and one.flaw == "grouped"}
    for figure in line.figures:
        printed = line.text[figure.start : figure.end]
        if figure.flaw is None:
            if figure.end not in grouped or (document.is_roll and printed[0] != "0"):
                yield figure, False
        elif figure.flaw == "whole":
            yield figure, not (line.digital or line.notation.paid_whole)
        elif keyed or figure.flaw in ("spaced", "grouped"):
            yield figure, figure.end not in grouped


def read_mentions(document: Text) -> list[Mention]:
    return [
        Mention(figure, span, context_of(document, span, amount=True), loose)
        for line in document.lines
        for figure, loose in _figures(document, line)
        for span in [Span(line, figure.start, figure.end)]
    ]
