"""The report of `score`, drawn for people."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from rich import box
from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from receiptx.record import FIELDS
from receiptx.scoring.comparing import Change, Comparison
from receiptx.scoring.counts import Hits, Share
from receiptx.scoring.judging import Failure
from receiptx.scoring.report import Report
from receiptx.scoring.resampling import Estimate
from receiptx.system.printable import printable

_HIT_HEADS = ("wanted", "precision", "recall", "F1")
_SHARE_HEADS = ("share", "95 % interval", "counted")


def figure(value: float | None) -> str:
    return "-" if value is None else f"{value:.3f}"


def table(title: str, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> Table:
    """Return a table whose first column holds names, and the others figures."""
    drawn = Table(
        title=title,
        title_justify="left",
        title_style="bold",
        box=box.SIMPLE_HEAD,
        show_edge=False,
        min_width=len(title),
    )
    for place, column in enumerate(columns):
        drawn.add_column(column, justify="right" if place else "left", overflow="fold")
    for row in rows:
        drawn.add_row(*(Text(printable(str(cell))) for cell in row))
    return drawn


def report_parts(report: Report, everything: bool = False) -> Iterator[RenderableType]:
    """Yield what the report has figures for, the most important first."""
    yield from _summary(report)
    if not report.documents:
        return
    tables = [_dip_table(report), _f1_table(report)]
    if everything:
        tables += _further_tables(report)
    if report.by:
        tables.append(_group_table(report, report.by))
    for drawn in tables:
        yield from (Text(), drawn)
    if report.comparison:
        yield from _comparison_parts(report.comparison)


def failure_lines(failure: Failure) -> Iterator[str]:
    name = ": ".join(filter(None, (failure.source, failure.member)))
    name += f", part {failure.part}" if failure.part else ""
    verdict = ": ".join(filter(None, (failure.status, failure.error)))
    yield printable(f"{name} ({verdict or 'not predicted'})")
    if failure.wrongly_cut:
        yield "  wrongly cut: these pages are not exactly one bill of the truth"
    for miss in () if failure.wrongly_cut else failure.misses:
        yield printable(
            f"  {miss.field}: wanted {_any_of(miss.wanted)}, given {_quoted(miss.given)}"
        )


def change_lines(change: Change) -> Iterator[str]:
    verdicts = " -> ".join(dict.fromkeys(status or "not predicted" for status in change.status))
    yield printable(f"{change.outcome}: {change.name} ({verdicts})")
    for value in change.values:
        given = f"{_quoted(value.before)} -> {_quoted(value.after)}"
        yield printable(f"  {value.field}: {given}, wanted {_any_of(value.wanted)}")


def _summary(report: Report) -> Iterator[Text]:
    statuses = report.statuses
    yield Text(
        f"{statuses['accept']} of {statuses.total()} documents accepted, "
        f"{statuses['review']} to review, {statuses['error']} failed."
    )
    if report.documents:
        right = f"{report.right.part} of {report.documents} need no correction"
        yield Text(f"DIP {figure(report.dip)}: {right}.", style="bold")
    if report.documents and report.without_truth:
        yield Text(f"Without truth, and not in the figures: {report.without_truth}.")
    if report.wrongly_cut:
        yield Text(f"Wrongly cut, and counted as wrong: {report.wrongly_cut}.")
    if report.trained_on:
        yield Text(
            f"The model was trained on {report.trained_on} of these {report.documents} documents, "
            "so the figures flatter it.",
            style="yellow",
        )


def _any_of(values: Iterable[object]) -> str:
    return " or ".join(map(_quoted, values))


def _quoted(value: object) -> str:
    return "null" if value is None else f'"{value}"'


def _commonest(wrong: Counter[str]) -> str:
    return "".join(f"{name} ({count})" for name, count in wrong.most_common(1))


def _hits(hits: Hits) -> list[object]:
    return [hits.wanted, *map(figure, (hits.precision, hits.recall, hits.f1))]


def _share(share: Share) -> list[str]:
    interval = " to ".join(map(figure, share.interval or ()))
    return [figure(share.value), interval, f"{share.part} of {share.whole}"]


def _estimate(mean: Estimate | None) -> list[str]:
    if mean is None:
        return ["-", "", ""]
    interval = f"{figure(mean.low)} to {figure(mean.high)}"
    return [figure(mean.value), interval, f"{mean.creditors} creditor{'s' * (mean.creditors > 1)}"]


def _field_names(report: Report) -> dict[str, str]:
    return {
        name: name if name in report.counted else f"{name} (optional)"
        for name in report.fields
        if report.accuracy[name].whole
    }


def _dip_table(report: Report) -> Table:
    rows = [
        ["dip", *_share(report.right)],
        ["  mean over creditors", *_estimate(report.creditor_dip)],
        ["accepted", *_share(report.of_documents(report.right_accepted.whole))],
        ["dip of the accepted", *_share(report.right_accepted)],
        ["  mean over creditors", *_estimate(report.creditor_dip_accepted)],
        ["token_dip", *_share(report.words.dip)],
        ["  with any accepted value", *_share(report.words.dip_any_value)],
    ]
    return table("Document Integrity Precision (DIP)", ["figure", *_SHARE_HEADS], rows)


def _f1_table(report: Report) -> Table:
    rows = [
        [
            shown,
            *_hits(report.values[name]),
            figure(report.accuracy[name].value),
            figure(report.words.classes[name].f1),
        ]
        for name, shown in _field_names(report).items()
    ]
    if (whole := report.items.tables["amount"]).whole:
        rows.append(
            ["item amounts", *_hits(report.items.cells["amount"]), figure(whole.value), "-"]
        )
    return table("Values", ["field", *_HIT_HEADS, "accuracy", "word F1"], rows)


def _further_tables(report: Report) -> Iterator[Table]:
    if report.words.dip.whole:
        names = _field_names(report)
        rows = [[names[n], *_hits(report.words.classes[n])] for n in names if n in FIELDS]
        yield table("Words", ["class", *_HIT_HEADS], rows)
    if tables := report.items.tables["amount"].whole:
        rows = [
            [column, *_hits(hits), figure(report.items.tables[column].value)]
            for column, hits in report.items.cells.items()
        ]
        yield table(f"Items of {tables} documents", ["column", *_HIT_HEADS, "all right"], rows)
    rows = [[f"up to {k}", *_share(share)] for k, share in enumerate(report.within())]
    yield table("DIP with some fields wrong", ["wrong", *_SHARE_HEADS], rows)
    if any(share.whole for share in report.right_from.values()):
        rows = [
            [f"{at:.2f}", figure(report.of_documents(share.whole).value), *_share(share)]
            for at, share in report.right_from.items()
        ]
        heads = ["from", "accepted", "dip", *_SHARE_HEADS[1:]]
        yield table("Accepting from a confidence", heads, rows)


def _group_table(report: Report, key: str) -> Table:
    rows = [
        [one.name, one.dip.whole, figure(one.dip.value), _commonest(one.wrong)]
        for one in report.worst_groups()
    ]
    return table(f"By {key}", [key, "documents", "dip", "most often wrong"], rows)


def _comparison_parts(comparison: Comparison) -> Iterator[RenderableType]:
    before, after = comparison.before.as_json(), comparison.after.as_json()
    rows = [[name, figure(before[name]), figure(after[name])] for name in before]
    yield Text()
    title = f"Compared on {comparison.after.right.whole} documents"
    yield table(title, ["figure", "before", "now"], rows)
    yield Text()
    yield Text(
        f"{comparison.count('fixed')} fixed, {comparison.count('broken')} broken. Equally good "
        f"models differ so much with a chance of {comparison.chance:.3f}."
    )
    if comparison.unpaired:
        yield Text(f"Not in the earlier run, or cut differently there: {comparison.unpaired}.")
