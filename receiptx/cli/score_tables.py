"""The report of `score`, drawn for people."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import BinaryIO

from rich import box
from rich.table import Table
from rich.text import Text

from receiptx.cli.screen import Screen
from receiptx.record import FIELDS
from receiptx.scoring.comparing import Comparison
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


def print_report(report: Report, everything: bool, output: BinaryIO) -> None:
    """Print what the report has figures for, the most important first."""
    screen = Screen(output)
    screen.write(*_summary(report), soft_wrap=True)
    if not report.documents:
        return
    screen.write("", _dip_table(report), "", _f1_table(report))
    for drawn in _further_tables(report) if everything else ():
        screen.write("", drawn)
    if report.by:
        screen.write("", _group_table(report, report.by))
    if report.comparison:
        screen.write("", _comparison_table(report.comparison), "")
        print_lines(_comparison_lines(report.comparison), output)


def print_lines(lines: Iterable[str], output: BinaryIO) -> None:
    output.writelines(f"{printable(line)}\n".encode() for line in lines)


def failure_lines(failure: Failure) -> Iterator[str]:
    name = ": ".join(filter(None, (failure.source, failure.member)))
    name += f", part {failure.part}" if failure.part else ""
    verdict = ": ".join(filter(None, (failure.status, failure.error)))
    yield f"{name} ({verdict or 'not predicted'})"
    if failure.wrongly_cut:
        yield "  wrongly cut: these pages are not exactly one bill of the truth"
    for miss in () if failure.wrongly_cut else failure.misses:
        yield f"  {miss.field}: wanted {_any_of(miss.wanted)}, given {_quoted(miss.given)}"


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
        [one.name, one.documents, figure(one.dip), _commonest(one.wrong)]
        for one in report.worst_groups()
    ]
    return table(f"By {key}", [key, "documents", "dip", "most often wrong"], rows)


def _comparison_table(comparison: Comparison) -> Table:
    before, after = comparison.before.main_figures(), comparison.after.main_figures()
    rows = [[name, figure(before[name]), figure(after[name])] for name in before]
    title = f"Compared on {comparison.after.documents} documents"
    return table(title, ["figure", "before", "now"], rows)


def _comparison_lines(comparison: Comparison) -> Iterator[str]:
    yield (
        f"{comparison.count('fixed')} fixed, {comparison.count('broken')} broken. Equally good "
        f"models differ so much with a chance of {comparison.chance:.3f}."
    )
    if comparison.unpaired:
        yield f"Not in the earlier run, or cut differently there: {comparison.unpaired}."
    if comparison.changes:
        yield ""
    for change in sorted(comparison.changes, key=lambda change: change.outcome):
        verdicts = " -> ".join(dict.fromkeys(one or "not predicted" for one in change.status))
        yield f"{change.outcome}: {change.name} ({verdicts})"
        for value in change.values:
            given = f"{_quoted(value.before)} -> {_quoted(value.after)}"
            yield f"  {value.field}: {given}, wanted {_any_of(value.wanted)}"
