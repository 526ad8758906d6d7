"""Which of how many pages a page says that it is."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from receiptx.document.lines import Line

_LABELLED = re.compile(r"[ .:]*(\d{1,2})(?: ?(?:/|[^\W\d]{1,4}) ?(\d{1,2}))?(?![\d.,/])")
_BARE = re.compile(r"(?:^|[^\d.,/ ] +)(\d) ?/ ?(\d)$|^[-–] ?(\d) ?[-–]$")


class Paging(NamedTuple):
    """The 2 and the 3 of "page 2 of 3", or 0 for what is not printed."""

    page: int
    pages: int
    is_sure: bool
    """It follows a word such as "page" or stands apart, unlike the 1/2 of a house number."""


def paging_of(lines: Sequence[Line]) -> Paging:
    """Read a page's lines. A bare "2/3" counts only at their very top or bottom."""
    for line in lines:
        for key in line.keys:
            if key.concept == "page" and (match := _LABELLED.match(line.text, key.end)):
                return Paging(int(match[1]), int(match[2] or 0), True)
    for line in (*lines[-2:], *lines[:2]):
        if (match := _BARE.search(line.text)) and (match[3] or match[1] <= match[2]):
            before = line.text[line.last_cell : match.start(1)].rstrip()
            is_apart = not before[-1:].isalnum() and not before.endswith(".")
            return Paging(int(match[1] or match[3]), int(match[2] or 0), is_apart)
    return Paging(0, 0, False)
