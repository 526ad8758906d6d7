"""`receiptx score`."""

import io
import math
from collections.abc import Iterable
from typing import BinaryIO

import click

from receiptx.cli.truth_option import truth_option, with_truth
from receiptx.record import FIELDS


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
@click.option("--by", type=click.Choice(["creditor"]), help="Add the DIP of each creditor.")
@click.option("--errors", is_flag=True, help="List each wrong value beside the one wanted.")
def command(
    truth: str | None,
    as_json: bool,
    min_dip: float | None,
    min_f1: float | None,
    min_documents: int | None,
    fields: list[str],
    optional: list[str],
    ignore_none_words: bool,
    by: str | None,
    errors: bool,
) -> int:
    """Measure predictions against the truth.

    The main figure is dip: the share of documents that need no correction.

    \b
    Example:
      receiptx ocr test/ | receiptx predict | receiptx score --min-dip 0.8
    """
    from tempfile import TemporaryFile

    import orjson
    from rich.console import Console

    from receiptx.cli.pipes import Filter, warn
    from receiptx.cli.score_tables import failure_lines, report_parts
    from receiptx.scoring.api import missed_thresholds, score
    from receiptx.scoring.report import Failure

    pipe = Filter()
    # Failures wait on disk for the end of the report, so that memory stays flat.
    with TemporaryFile() if errors else io.BytesIO() as failures:

        def keep(failure: Failure) -> None:
            if errors and as_json:
                failures.write(b"," * bool(failures.tell()) + orjson.dumps(failure))
            elif errors:
                failures.writelines(f"{line}\n".encode() for line in failure_lines(failure))

        records = with_truth(pipe.read(), truth)
        report = score(records, fields or FIELDS, optional, ignore_none_words, bool(by), keep)
        failures.seek(0)
        if as_json:
            _write_json(pipe.output, orjson.dumps(report.as_json()), failures if errors else None)
        elif report.statuses:
            drawn = io.StringIO()
            console = Console(file=drawn, force_terminal=pipe.output.isatty() or None)
            for part in report_parts(report):
                console.print(part)
            pipe.output.write(drawn.getvalue().encode() + b"\n" * errors)
            pipe.output.writelines(failures)
    pipe.output.flush()
    if report.statuses[None]:
        warn(f"{report.statuses[None]} documents have no status: is `receiptx predict` missing?")
    for message in missed_thresholds(report, min_dip, min_f1, min_documents):
        pipe.fail(message)
    return pipe.status


def _write_json(output: BinaryIO, figures: bytes, failures: BinaryIO | None) -> None:
    from shutil import copyfileobj

    if failures is None:
        output.write(figures + b"\n")
    else:
        output.write(figures.removesuffix(b"}") + b',"errors":[')
        copyfileobj(failures, output)
        output.write(b"]}\n")
