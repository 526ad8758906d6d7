"""`receiptx show`."""

import io
import os
import sys
from pathlib import Path
from typing import Any

import click

from receiptx.cli.options import config_option, corrections_option
from receiptx.cli.pipes import Filter, warn


@click.command("show")
@click.option(
    "--output",
    "-o",
    type=click.Path(file_okay=False),
    metavar="DIR",
    help="The folder for the pictures.  [default: shown]",
)
@click.option("--lines", is_flag=True, help="Also show the class of each line.")
@click.option("--items", is_flag=True, help="Also box and list the items.")
@click.option(
    "--html",
    type=click.Path(dir_okay=False, allow_dash=True),
    metavar="FILE",
    help="Write one page to read and to send, in place of pictures.",
)
@click.option("--text", is_flag=True, help="Print the lines as read, and mark the values.")
@corrections_option
@config_option
def command(output: str | None, html: str | None, text: bool, **options: Any) -> int:
    """Draw the fields on their pages, print the text, or write a page to send.

    It writes one PNG a page, and prints the files' names. For pictures and --html it opens
    each document again, so run it in the folder where ocr ran. To correct, use review.

    \b
    Examples:
      receiptx ocr bill.pdf | receiptx predict | receiptx show --items --output shown/
      receiptx ocr bill.pdf | receiptx predict | receiptx show --text
      receiptx list --month 2026-11 | receiptx show --html november.html
    """
    if bool(output) + (html is not None) + text > 1:
        raise click.UsageError("--output, --html and --text do not go together")
    if html is not None and options["lines"]:
        raise click.UsageError("--lines is for pictures and --text, and does not go with --html")
    from receiptx.showing.api import show

    pipe = Filter()
    printed = io.TextIOWrapper(pipe.output, sys.stdout.encoding, "replace")

    def name(path: Path) -> None:
        pipe.output.write(os.fsencode(path) + b"\n")
        pipe.output.flush()

    try:
        show(
            pipe.read(),
            output or "shown",
            html=pipe.output if html == "-" else html,
            text=printed if text else None,
            on_written=name,
            warn=pipe.fail,
            note=warn,
            **options,
        )
    finally:
        printed.detach()
    return pipe.status
