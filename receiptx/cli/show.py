"""`receiptx show`."""

import os
from pathlib import Path

import click

from receiptx.cli.pipes import Filter


@click.command("show")
@click.option(
    "--output",
    "-o",
    type=click.Path(file_okay=False),
    metavar="DIR",
    help="The folder for the pictures.  [default: shown]",
)
@click.option("--lines", is_flag=True, help="Also tint each line by its class.")
@click.option("--items", is_flag=True, help="Also box and list the items.")
@click.option(
    "--html",
    type=click.Path(dir_okay=False, allow_dash=True),
    metavar="FILE",
    help="Write one page for reviewing and correcting, in place of pictures.",
)
def command(output: str | None, lines: bool, items: bool, html: str | None) -> int:
    """Draw the fields on their pages, one PNG a page, or write a review page.

    It opens each document again, so run it in the folder where ocr ran.
    It prints the names of the files that it writes.

    \b
    Examples:
      receiptx ocr bill.pdf | receiptx predict | receiptx show --items --output shown/
      receiptx show --html review.html < done.jsonl
    """
    if html is not None and (output or lines):
        raise click.UsageError("--output and --lines are for pictures, and do not go with --html")
    from receiptx.showing.api import show

    pipe = Filter()

    def name(path: Path) -> None:
        pipe.output.write(os.fsencode(path) + b"\n")
        pipe.output.flush()

    show(
        pipe.read(),
        output or "shown",
        html=pipe.output if html == "-" else html,
        lines=lines,
        items=items,
        on_written=name,
        warn=pipe.fail,
    )
    return pipe.status
