"""What the classifiers see of each line, and of each figure on it."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from statistics import median

from receiptx.document.analysis import Document
from receiptx.document.concepts import NUMBER_KEYS
from receiptx.document.headings import is_heading
from receiptx.document.products import find_product
from receiptx.document.rows import character_width
from receiptx.scorers.trees.forest import Features
from receiptx.values.amounts import Figure

_FAR = 12
_PATTERNS = {
    "percent": re.compile(r"\d ?%"),
    "time": re.compile(r"\d:\d\d"),
    "colon": re.compile(r"[^\W\d]\.? ?:"),
    "leading_count": re.compile(r"^\d{1,2} ?[xX×*]? "),
    "times": re.compile(r"\d ?(?:\w{1,3} )?[xX×*@à] ?[€$£]?\d|/ ?(?:kg|l|L)"),
    "code": re.compile(r"\d{6}"),
    "numbered": re.compile(r"(?:#|\bN[roRO°]\b|ummer|umber)\W{0,3}\w*\d"),
}
_KEYED = re.compile(r"\W{0,4}(?:[Nn][Rr]\W{0,4})?(\S{0,12}\d\S*)")
_MILESTONES = {
    "total": {"total", "subtotal"},
    "tax": {"tax", "net"},
    "payment": {"payment"},
    "carried": {"carried"},
}
_ENDINGS = ("since_total", "since_tax", "since_payment", "since_is_total")
_LANDMARKS = ("slip", "date", "tse", "keyed_invoice", "keyed_invoice_no", "keyed_receipt_no")
_SHOWN_TO_NEIGHBOURS = frozenset({
    "figures", "letters", "plain", "in_run", "ends_run", "is_total", "is_tax", "times", "percent",
    "headings", "leading_count", "date", "code", "item_total", "item_subtotal", "item_tax",
    "item_net", "item_payment", "item_number", "item_discount", "slip", "cells",
})  # fmt: skip
_ABOVE = {name: f"above_{name}" for name in _SHOWN_TO_NEIGHBOURS}
_BELOW = {name: f"below_{name}" for name in _SHOWN_TO_NEIGHBOURS}


class RowFeatures:
    """Describes the rows of one document, in time linear in their number."""

    def __init__(self, document: Document) -> None:
        self.rows = rows = document.rows
        self.sums, self.headings = document.sums, document.headings
        self.priced = [i for i, row in enumerate(rows) if row.last]
        self.size = 2 * character_width(rows)
        self.height = median(row.line.height for row in rows)
        self.extents = document.extents
        self.dates = Counter(found.value for row in rows for found in row.line.dates)
        self.lines = [self._own(i) for i in range(len(rows))]
        self._add_neighbours()
        self._add_milestones()

    def _own(self, i: int) -> Features:
        row = self.rows[i]
        line, last = row.line, row.last
        left, width = self.extents[line.page]
        features: Features = dict.fromkeys(line.concepts, 1.0)
        features |= {f"item_{role}": 1.0 for role in row.roles}
        for key in line.keys:
            if key.concept in NUMBER_KEYS and (value := _KEYED.match(line.text, key.end)):
                features["keyed_" + key.concept] = len(value[1])
        features |= {name: 1.0 for name, form in _PATTERNS.items() if form.search(line.text)}
        features.update(
            letters=row.letters,
            digits=sum(map(str.isdigit, line.text)),
            words=len(line.words),
            cells=len(line.cells),
            left=(line.box[0] - left) / width,
            right=(left + width - line.box[2]) / width,
            height=line.height / self.height,
            page_width=width / self.size,
            headings=row.headings,
            later_page=line.page > 0,
            slip="card_slip" in line.concepts,
            figures=len(line.amounts),
            flawed=len(row.figures) - len(line.amounts),
        )
        if line.dates:
            day = line.dates[0].value
            features["date"] = self.dates[day] / max(self.dates.values())
            features["first_date"] = day == next(iter(self.dates))
            features["dates"] = len(self.dates)
        if row.figures:
            features.update(self._of_row(i))
            features.update(self._of_value((last or row.figures[-1]).cents))
            features["any_total"] = any(abs(f.cents) == self.sums.total for f in row.figures)
            features["any_tax"] = any(abs(f.cents) in self.sums.taxes for f in row.figures)
        return features

    def _of_row(self, i: int) -> Features:
        cents = [abs(figure.cents) for figure in self.rows[i].figures]
        return {
            "plain": self.sums.plain[i],
            "in_run": self.sums.in_run[i] > 0,
            "in_total_run": self.sums.in_total_run[i] > 0,
            "ends_run": min(self.sums.runs[i][1], 3) if i in self.sums.runs else 0,
            "has_parts": i in self.sums.packages,
            "is_part": i in self.sums.parts,
            "sum_in_line": len(cents) > 2 and 2 * max(cents[-3:]) == sum(cents[-3:]),
        }

    def _of_value(self, cents: int) -> Features:
        size = abs(cents)
        return {
            "repeats": min(self.sums.counts[size], 5),
            "is_total": size == self.sums.total,
            "share_of_total": size / self.sums.total if self.sums.total else 0,
            "is_tax": size in self.sums.taxes,
            "completes_total": 0 < size < self.sums.total
            and self.sums.total - size in self.sums.counts,
        }

    def _add_neighbours(self) -> None:
        shown = [
            [p for p in own.items() if p[1] and p[0] in _SHOWN_TO_NEIGHBOURS] for own in self.lines
        ]
        for i in range(1, len(self.rows)):
            above, below = self.rows[i - 1].line, self.rows[i].line
            upper, lower = self.lines[i - 1], self.lines[i]
            lower |= {_ABOVE[name]: value for name, value in shown[i - 1]}
            upper |= {_BELOW[name]: value for name, value in shown[i]}
            gap = (below.box[1] - above.box[3]) / self.size if above.page == below.page else _FAR
            lower["gap_above"] = upper["gap_below"] = gap
            indent = (below.box[0] - above.box[0]) / self.size
            lower["indent_above"] = upper["indent_below"] = indent

    def _add_milestones(self) -> None:
        """Say how far each line is from the nearest total, tax, payment and so on, both ways."""
        marks: list[list[str]] = [[] for _ in self.rows]
        for own, row, features in zip(marks, self.rows, self.lines, strict=True):
            if row.last:
                own += [name for name, keys in _MILESTONES.items() if keys & row.roles]
                own += ["priced", *(n for n in ("plain", "is_total", "in_run") if features.get(n))]
            elif is_heading(row):
                own.append("heading")
            own += filter(features.get, _LANDMARKS)
        count = len(marks)
        for way, order in (("since_", range(count)), ("until_", range(count - 1, -1, -1))):
            seen: dict[str, int] = {}
            for i in order:
                for name, at in seen.items():
                    self.lines[i][name] = 1 / abs(i - at)
                if "heading" in marks[i] and way == "since_":
                    # A table may follow its totals, as on a phone bill.
                    seen = {name: at for name, at in seen.items() if name not in _ENDINGS}
                for name in marks[i]:
                    seen[way + name] = i

    def figures(self, i: int) -> Iterator[Features]:
        """Describe each figure of a row as a candidate for an item's amount."""
        row = self.rows[i]
        left, width = self.extents[row.line.page]
        place = bisect_left(self.priced, i)
        after = place + (row.last is not None)
        neighbours = {
            "above": self.priced[place - 1] if place else None,
            "below": self.priced[after] if after < len(self.priced) else None,
        }
        for figure in row.figures:
            later = [f for f in row.figures if f.start >= figure.end]
            features = self.lines[i] | self._of_value(figure.cents)
            features.update(
                is_last=figure is row.last,
                figures_after=len(later),
                equal_after=any(f.cents == figure.cents for f in later),
                greater_after=any(f.cents > figure.cents for f in later),
                text_after=len(row.line.text) - figure.end,
                text_before=figure.start,
                from_right=(left + width - row.right(figure)) / width,
                negative=figure.cents < 0,
                zero=figure.cents == 0,
                column_share=self._column_share(i, figure),
            )
            if figure.flaw:
                features["flaw"] = features["flaw_" + figure.flaw] = 1
            if figure.start and (product := row.product(figure)):
                features["product"] = 1 + (product.quantity.value != 1)
            elif i and row.letters < 8 and len(row.figures) == 1:
                above = self.rows[i - 1].numbers
                features["product_above"] = bool(find_product(above, figure.value))
            if headings := self.headings[i]:
                box = row.line.box_of(figure.start, figure.end)
                features[f"under_{headings.over(box)}"] = 1
            for way, j in neighbours.items():
                if j is not None and (other := self.rows[j].last):
                    shift = row.right(figure) - self.rows[j].right(other)
                    features["shift_" + way] = shift / self.size
                    features["same_" + way] = figure.cents == other.cents
                    start = self.rows[j].line.box[0]
                    features["start_" + way] = (row.line.box[0] - start) / self.size
                    if abs(i - j) == 1 and figure is row.last:
                        features["factor_of_" + way] = bool(find_product(row.numbers, other.value))
            yield features

    def _column_share(self, i: int, figure: Figure) -> float:
        """Return the share of the nearby priced lines whose last figure is flush with this one."""
        place = bisect_left(self.priced, i)
        near = [self.rows[j] for j in self.priced[max(place - 4, 0) : place + 5] if j != i]
        edge = self.rows[i].right(figure)
        flush = sum(abs(row.right(row.last) - edge) < self.size for row in near if row.last)
        return flush / max(len(near), 1)


def without_runs(features: Features) -> Features:
    """Describe a figure as if a misread digit had broken its table's sum."""
    return {name: value for name, value in features.items() if not name.endswith("_run")}


def penalty(features: Features) -> float:
    """Count against the figures that can make a table add up although they are no items."""
    has = features.get
    part = 6.0 if has("is_part") else 0.0
    if has("product") or has("product_above"):
        return part
    settles = (
        has("negative") and has("is_total") and has("since_plain") and not has("item_discount")
    )
    below_total = (has("since_total") and not has("since_carried")) or has("above_ends_run", 0) > 1
    headed = has("above_item_tax") and not (has("above_figures") or has("since_heading") == 1)
    in_totals = headed and has("figures", 0) > 1 and not has("letters")
    in_tax_table = has("percent") and has("any_tax") and has("figures", 0) > 1
    in_tax_table = in_tax_table and (below_total or has("since_payment"))
    freight = below_total and has("item_surcharge")
    return 14.0 if settles or in_tax_table or in_totals or freight else part


def by_rule(features: Features) -> float:
    """Guess the logit that a figure is an item's amount, without any training."""
    has = features.get
    logit = 2.0 if has("plain") else -2.0
    logit += 2.0 * bool(has("in_run")) + 1.5 * bool(has("product") or has("product_above"))
    logit -= 4.0 * bool(has("item_total") or has("item_subtotal") or has("item_carried"))
    logit -= 5.0 * bool(has("since_total") and not has("in_run"))
    logit -= 1.5 * bool(has("since_is_total"))
    logit -= 4.0 * (not has("is_last")) + 3.0 * (has("column_share", 0) == 0)
    logit -= 3.0 * bool(has("factor_of_above") or has("factor_of_below"))
    return logit - 20.0 * bool(has("zero"))
