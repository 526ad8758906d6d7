"""`receiptx predict`."""

import gc
import os
from pathlib import Path
from typing import Literal

import click

from receiptx.bill import MIN_CONFIDENCE
from receiptx.cli.options import config_option
from receiptx.record import FIELDS


def _pages(context: click.Context, option: click.Parameter, text: str | None) -> list[int]:
    try:
        return [int(page) for page in (text or "").replace(",", " ").split()]
    except ValueError:
        raise click.BadParameter("give page numbers with commas, as in 1,3,4") from None


@click.command("predict")
@click.option(
    "--model",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="A folder that `receiptx train` wrote, in place of the embedded model.",
)
@click.option(
    "--min-confidence",
    type=click.FloatRange(0, 1),
    default=MIN_CONFIDENCE,
    show_default=True,
    help="Accept a document from this probability that all five values are right.",
)
@click.option(
    "--decode",
    type=click.Choice(["joint", "argmax"]),
    default="joint",
    show_default=True,
    help="argmax gives each word its likeliest class, and needs a LayoutLM model.",
)
@click.option(
    "--device",
    type=click.Choice(["auto", "cuda", "mps", "cpu"]),
    default="auto",
    show_default=True,
    help="Where a LayoutLM model runs.",
)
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
    help="The most workers, which start when many records wait.  [default: one a core, up to 16]",
)
@click.option("--json", "as_json", is_flag=True, help="Write records even to a terminal.")
def command(
    model: Path | None,
    min_confidence: float,
    decode: Literal["joint", "argmax"],
    device: str,
    config: str | None,
    explain: str | None,
    no_separate: bool,
    starts: list[int],
    every: int | None,
    jobs: int | None,
    as_json: bool,
) -> int:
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

    records = predict(
        arriving,
        model,
        decode=decode,
        min_confidence=min_confidence,
        device=device,
        config=config,
        explain=explain,
        warn=warn,
        separate=not no_separate,
        starts=starts,
        every=every,
        jobs=jobs,
    )
    if explain and not as_json:
        from receiptx.cli.explanations import print_explanations

        print_explanations(pipes.watch(records), pipes.output)
    elif pipes.output.isatty() and not as_json:
        from receiptx.cli.verdicts import print_verdicts

        print_verdicts(pipes.watch(records), pipes.output)
    else:
        pipes.write(pipes.watch(records))
    gc.freeze()  # Spares the exit a search for cycles in the model.
    return pipes.status
