"""The report of `score`, drawn for people."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from rich import box
from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from receiptx.cli.pipes import printable
from receiptx.record import FIELDS
from receiptx.scoring.counts import Hits, Share
from receiptx.scoring.report import Failure, Report
from receiptx.scoring.resampling import Estimate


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


def report_parts(report: Report) -> Iterator[RenderableType]:
    """Yield what the report has figures for, the most important last."""
    if report.documents:
        for drawn in (*_class_tables(report), *_document_tables(report)):
            yield from (drawn, Text())
    statuses = report.statuses
    yield Text(
        f"{statuses['accept']} of {statuses.total()} documents accepted, "
        f"{statuses['review']} to review, {statuses['error']} failed."
    )
    if report.documents and report.without_truth:
        yield Text(f"Without truth, and not in the figures: {report.without_truth}.")
    if report.trained_on:
        yield Text(
            f"The model was trained on {report.trained_on} of these {report.documents} documents, "
            "so the figures flatter it.",
            style="yellow",
        )


def failure_lines(failure: Failure) -> Iterator[str]:
    verdict = ": ".join(filter(None, (failure.status, failure.error)))
    yield printable(f"{failure.source} ({verdict or 'not predicted'})")
    for miss in failure.misses:
        wanted = " or ".join(map(_quoted, miss.wanted))
        yield printable(f"  {miss.field}: wanted {wanted}, given {_quoted(miss.given)}")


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
    return [figure(mean.value), interval, f"{mean.creditors} creditors"]


def _class_tables(report: Report) -> Iterator[Table]:
    heads = ["wanted", "precision", "recall", "F1"]
    names = {
        name: name if name in report.counted else f"{name} (optional)"
        for name in report.fields
        if report.accuracy[name].whole
    }
    rows = [[names[n], *_hits(report.values[n]), figure(report.accuracy[n].value)] for n in names]
    yield table("Values", ["field", *heads, "accuracy"], rows)
    if report.words.dip.whole:
        rows = [[names[n], *_hits(report.words.classes[n])] for n in names if n in FIELDS]
        yield table("Words", ["class", *heads], rows)
    if tables := report.items.tables["amount"].whole:
        rows = [
            [column, *_hits(hits), figure(report.items.tables[column].value)]
            for column, hits in report.items.cells.items()
        ]
        yield table(f"Items of {tables} documents", ["column", *heads, "all right"], rows)


def _document_tables(report: Report) -> Iterator[Table]:
    if creditors := report.worst_creditors():
        rows = [
            [one.name, one.dip.whole, figure(one.dip.value), _commonest(one.wrong)]
            for one in creditors
        ]
        yield table("Creditors", ["creditor", "documents", "dip", "most often wrong"], rows)
    heads = ["share", "95 % interval", "documents"]
    rows = [[f"up to {k}", *_share(share)] for k, share in enumerate(report.within())]
    yield table("DIP with some fields wrong", ["wrong", *heads], rows)
    if any(share.whole for share in report.right_from.values()):
        rows = [
            [f"{at:.2f}", figure(report.of_documents(share.whole).value), *_share(share)]
            for at, share in report.right_from.items()
        ]
        yield table("Accepting from a confidence", ["from", "accepted", "dip", *heads[1:]], rows)
    figures = {
        "dip": report.right,
        "token_dip": report.words.dip,
        "token_dip, any accepted value": report.words.dip_any_value,
        "accepted": report.of_documents(report.right_accepted.whole),
        "dip of the accepted": report.right_accepted,
    }
    rows = [[name, *_share(share)] for name, share in figures.items()]
    rows.insert(1, ["dip, mean over creditors", *_estimate(report.creditor_dip)])
    rows.append(["the same, mean over creditors", *_estimate(report.creditor_dip_accepted)])
    yield table("Document Integrity Precision (DIP)", ["figure", *heads], rows)
