"""`receiptx score`."""

import io
import math
from collections.abc import Callable, Iterable, Iterator
from shutil import copyfileobj
from tempfile import TemporaryFile
from typing import TYPE_CHECKING, BinaryIO

import click

from receiptx.cli.options import truth_option
from receiptx.errors import ReceiptxError
from receiptx.record import FIELDS, Record

if TYPE_CHECKING:
    from receiptx.scoring.report import Report


def _names(context: click.Context, option: click.Parameter, lists: Iterable[str]) -> list[str]:
    return [name for names in lists for name in names.replace(",", " ").split()]


def _number(context: click.Context, option: click.Parameter, value: float | None) -> float | None:
    """Refuse NaN, which lies within any range and would let every run pass."""
    if value is not None and math.isnan(value):
        raise click.BadParameter("nan is not a number")
    return value


_SHARE = click.FloatRange(0, 1)


@click.command("score")
@truth_option
@click.option("--only-checked", is_flag=True, help="Leave out the bills that have no truth.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object instead of tables.")
@click.option("--min-dip", type=_SHARE, callback=_number, help="Exit 1 if dip is lower.")
@click.option("--min-f1", type=_SHARE, callback=_number, help="Exit 1 if any field's F1 is lower.")
@click.option("--min-documents", type=click.IntRange(0), help="Exit 1 if there are fewer.")
@click.option("--fields", multiple=True, callback=_names, metavar="A,B",
              help="The fields to judge.  [default: the five to book]")  # fmt: skip
@click.option("--optional", multiple=True, callback=_names, metavar="A,B",
              help="Fields that are measured, but fail no document.")  # fmt: skip
@click.option("--ignore-none-words", is_flag=True,
              help="In token_dip, forgive a class given to a word that has none.")  # fmt: skip
@click.option("--by", metavar="KEY",
              help="Add the DIP by a key of the truth, such as creditor or kind.")  # fmt: skip
@click.option("--errors", is_flag=True, help="First list each wrong value beside the one wanted.")
@click.option("--against", type=click.File("rb"), metavar="FILE",
              help="Compare with another model's records, and list what changed.")  # fmt: skip
@click.option("--all", "everything", is_flag=True,
              help="Add the tables of words, items, wrong fields and confidence.")  # fmt: skip
def command(
    truth: str | None,
    only_checked: bool,
    as_json: bool,
    min_dip: float | None,
    min_f1: float | None,
    min_documents: int | None,
    fields: list[str],
    optional: list[str],
    ignore_none_words: bool,
    by: str | None,
    errors: bool,
    against: BinaryIO | None,
    everything: bool,
) -> int:
    """Measure predictions against the truth.

    The main figure is dip: the share of documents that need no correction.

    \b
    Examples:
      receiptx ocr test/ | receiptx predict | receiptx score --min-dip 0.8
      receiptx score --against old.jsonl new.jsonl
    """
    import orjson

    from receiptx.cli.pipes import Filter, warn
    from receiptx.cli.score_tables import failure_lines
    from receiptx.scoring.api import missed_thresholds, score
    from receiptx.scoring.judging import Failure
    from receiptx.scoring.report import UNSTATED
    from receiptx.truth.keys import key_of

    pipe, by = Filter(), key_of(by) if by else None
    # For JSON, failures wait on disk for the end of the report, so that memory stays flat.
    with TemporaryFile() if errors and as_json else io.BytesIO() as failures:

        def tell(failure: Failure) -> None:
            if errors and as_json:
                failures.write(b"," * bool(failures.tell()) + orjson.dumps(failure))
            elif errors:
                _write_lines(pipe.output, failure_lines(failure))

        earlier = _records_in(against, pipe.fail) if against else None
        report = score(
            pipe.read(),
            fields or FIELDS,
            optional,
            ignore_none_words,
            by,
            tell,
            earlier,
            truth=truth,
            only_checked=only_checked,
            warn=warn,
        )
        failures.seek(0)
        if as_json:
            _write_json(pipe.output, orjson.dumps(report.as_json()), failures if errors else None)
        elif report.statuses:
            pipe.output.write(b"\n" * (errors and report.right.part < report.documents))
            _write_tables(pipe.output, report, everything)
    pipe.output.flush()
    if report.statuses[None]:
        warn(f"{report.statuses[None]} documents have no status: is `receiptx predict` missing?")
    if list(report.groups) == [UNSTATED]:
        warn(f"no document's truth has the key '{by}'")
    for message in missed_thresholds(report, min_dip, min_f1, min_documents):
        pipe.fail(message)
    return pipe.status


def _records_in(file: BinaryIO, fail: Callable[[str], None]) -> Iterator[Record]:
    from receiptx.record.stream import read_records

    try:
        yield from read_records(file, lambda message: fail(f"{file.name}: {message}"))
    except ReceiptxError as error:
        raise ReceiptxError(f"{file.name}: {error}") from None


def _write_lines(output: BinaryIO, lines: Iterable[str]) -> None:
    output.writelines(f"{line}\n".encode() for line in lines)


def _write_tables(output: BinaryIO, report: "Report", everything: bool) -> None:
    from rich.console import Console
    from rich.text import Text

    from receiptx.cli.score_tables import change_lines, report_parts

    drawn = io.StringIO()
    console = Console(file=drawn, force_terminal=output.isatty() or None)
    for part in report_parts(report, everything):
        console.print(part, soft_wrap=isinstance(part, Text))
    output.write(drawn.getvalue().encode())
    changes = report.comparison.changes if report.comparison else []
    output.write(b"\n" * bool(changes))
    for change in sorted(changes, key=lambda change: change.outcome):
        _write_lines(output, change_lines(change))


def _write_json(output: BinaryIO, figures: bytes, failures: BinaryIO | None) -> None:
    if failures is None:
        output.write(figures + b"\n")
    else:
        output.write(figures.removesuffix(b"}") + b',"errors":[')
        copyfileobj(failures, output)
        output.write(b"]}\n")
