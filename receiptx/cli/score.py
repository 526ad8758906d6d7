"""`receiptx score`."""

import io
import math
from shutil import copyfileobj
from tempfile import TemporaryFile
from typing import Any, BinaryIO

import click

from receiptx.cli.options import names_in, truth_option
from receiptx.record import FIELDS


def _number(context: click.Context, option: click.Parameter, value: float | None) -> float | None:
    """Refuse NaN, which lies within any range and would let every run pass."""
    if value is not None and math.isnan(value):
        raise click.BadParameter("nan is not a number")
    return value


_SHARE: dict[str, Any] = {"type": click.FloatRange(0, 1), "callback": _number, "metavar": "SHARE"}


@click.command("score")
@truth_option
@click.option("--only-checked", is_flag=True, help="Leave out the bills that have no truth.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object instead of tables.")
@click.option("--min-dip", **_SHARE, help="Exit 1 if dip is lower.")
@click.option("--min-f1", **_SHARE, help="Exit 1 if any field's F1 is lower.")
@click.option("--min-documents", type=click.IntRange(0), metavar="N",
              help="Exit 1 if fewer documents were judged.")  # fmt: skip
@click.option("--fields", multiple=True, callback=names_in, metavar="A,B",
              help="The fields to judge.  [default: the five to book]")  # fmt: skip
@click.option("--optional", multiple=True, callback=names_in, metavar="A,B",
              help="Measure these fields, but leave them out of the DIP.")  # fmt: skip
@click.option("--ignore-none-words", is_flag=True,
              help="In token_dip, check only the words that belong to a field.")  # fmt: skip
@click.option("--by", metavar="KEY",
              help="Add the DIP of each creditor, kind, or other key of the truth.")  # fmt: skip
@click.option("--errors", is_flag=True, help="First list each wrong value beside the one wanted.")
@click.option("--against", type=click.Path(exists=True, allow_dash=True), metavar="FILE",
              help="Compare with another model's records, and list what changed.")  # fmt: skip
@click.option("--all", "everything", is_flag=True,
              help="Add the tables of words, items, wrong fields and confidence.")  # fmt: skip
def command(
    as_json: bool, errors: bool, everything: bool, against: str | None, **options: Any
) -> int:
    """Measure predictions against the truth.

    The main figure is dip: the share of documents that need no correction.

    \b
    Examples:
      receiptx ocr test/ | receiptx predict | receiptx score --min-dip 0.8
      receiptx score --against old.jsonl new.jsonl
    """
    import orjson

    from receiptx.cli.inputs import records_in
    from receiptx.cli.pipes import Filter, warn
    from receiptx.cli.score_tables import failure_lines, print_lines, print_report
    from receiptx.scoring.api import missed_thresholds, score
    from receiptx.scoring.judging import Failure
    from receiptx.scoring.report import UNSTATED
    from receiptx.truth.keys import key_of

    pipe, thresholds = Filter(), [options.pop(f"min_{one}") for one in ("dip", "f1", "documents")]
    options["fields"] = options["fields"] or FIELDS
    options["by"] = key_of(options["by"]) if options["by"] else None
    options["against"] = records_in(against, pipe.fail) if against else None
    # For JSON, failures wait on disk for the end of the report, so that memory stays flat.
    with TemporaryFile() if errors and as_json else io.BytesIO() as failures:

        def tell(failure: Failure) -> None:
            if errors and as_json:
                failures.write(b"," * bool(failures.tell()) + orjson.dumps(failure))
            elif errors:
                print_lines(failure_lines(failure), pipe.output)

        report = score(pipe.read(), on_failure=tell, warn=warn, **options)
        if as_json:
            _write_json(pipe.output, orjson.dumps(report.as_json()), failures if errors else None)
        elif report.statuses:
            pipe.output.write(b"\n" * (errors and report.right.part < report.documents))
            print_report(report, everything, pipe.output)
    pipe.output.flush()
    if report.statuses[None]:
        warn(f"{report.statuses[None]} documents have no status: is `receiptx predict` missing?")
    if list(report.groups) == [UNSTATED]:
        warn(f"no document's truth has the key '{report.by}'")
    for message in missed_thresholds(report, *thresholds):
        pipe.fail(message)
    return pipe.status


def _write_json(output: BinaryIO, figures: bytes, failures: BinaryIO | None) -> None:
    if failures is None:
        output.write(figures + b"\n")
    else:
        output.write(figures.removesuffix(b"}") + b',"errors":[')
        failures.seek(0)
        copyfileobj(failures, output)
        output.write(b"]}\n")
