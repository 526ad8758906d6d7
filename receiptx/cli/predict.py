"""`receiptx predict`."""

import gc
import os
from typing import Any

import click

from receiptx.bill import MIN_CONFIDENCE
from receiptx.cli.options import config_option, device_option, model_option
from receiptx.record import FIELDS


def _pages(context: click.Context, option: click.Parameter, text: str | None) -> list[int]:
    try:
        return [int(page) for page in (text or "").replace(",", " ").split()]
    except ValueError:
        raise click.BadParameter("give page numbers with commas, as in 1,3,4") from None


@click.command("predict")
@model_option
@click.option(
    "--min-confidence",
    type=click.FloatRange(0, 1),
    default=MIN_CONFIDENCE,
    show_default=True,
    metavar="P",
    help="Accept a bill only if all five values are right with at least this probability.",
)
@click.option(
    "--decode",
    type=click.Choice(["joint", "argmax"]),
    default="joint",
    show_default=True,
    help="joint chooses whole values that fit together. argmax, for a LayoutLM model, gives each "
    "word its likeliest class.",
)
@device_option
@config_option
@click.option(
    "--explain",
    type=click.Choice([*FIELDS, "kind"], case_sensitive=False),
    metavar="FIELD",
    help=f"Print the candidates and the evidence for {', '.join(FIELDS)} or kind.",
)
@click.option("--no-separate", is_flag=True, help="Take each document for one bill.")
@click.option("--starts", callback=_pages, metavar="1,3,4", help="Bills start on these pages.")
@click.option("--every", type=click.IntRange(1), metavar="N", help="Each bill has N pages.")
@click.option(
    "-j",
    "--jobs",
    type=click.IntRange(1),
    metavar="N",
    help="Start up to N workers when many records wait.  [default: one a core, up to 16]",
)
@click.option("--json", "as_json", is_flag=True, help="Write records even to a terminal.")
def command(no_separate: bool, as_json: bool, **options: Any) -> int:
    """Give each bill a record with its fields, line items and verdict.

    On a terminal it prints a table instead.

    \b
    Examples:
      receiptx ocr inbox/ | receiptx predict > done.jsonl
      receiptx ocr bill.pdf | receiptx predict --explain grossamount
    """
    from receiptx.cli.pipes import Filter, warn

    gc.set_threshold(50_000)  # A document makes many objects and few cycles.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Idle threads would spin on ocr's cores.
    pipes = Filter()
    arriving = pipes.read(has_header=False)  # Documents that were named are read from now on.

    from receiptx.filters.predict import predict

    records = pipes.watch(predict(arriving, separate=not no_separate, warn=warn, **options))
    if options["explain"] and not as_json:
        from receiptx.cli.explanations import print_explanations

        print_explanations(records, pipes.output)
    elif pipes.output.isatty() and not as_json:
        from receiptx.cli.verdicts import print_verdicts

        print_verdicts(records, pipes.output)
    else:
        pipes.write(records)
    gc.freeze()  # Spares the exit a search for cycles in the model.
    return pipes.status
