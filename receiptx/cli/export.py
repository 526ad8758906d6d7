"""`receiptx export`."""

from typing import Literal

import click

from receiptx.cli.pipes import Filter, warn


@click.command("export")
@click.option(
    "--format",
    "format_",
    type=click.Choice(["csv", "xlsx"], case_sensitive=False),
    default="csv",
    show_default=True,
    help="xlsx has real dates and numbers, and the rows to review in colour.",
)
@click.option(
    "--locale",
    type=click.Choice(["en", "de"], case_sensitive=False),
    default="en",
    show_default=True,
    help="de is for German Excel: semicolons, 12,50 and 09.06.2026.",
)
@click.option("--items", is_flag=True, help="Write a row for each item, not for each document.")
def command(format_: Literal["csv", "xlsx"], locale: Literal["en", "de"], items: bool) -> int:
    """Write predicted records as a table for a bookkeeper.

    Correct the sheet, put an x under "checked", and give it to match or score as --truth.

    \b
    Examples:
      receiptx ocr inbox/ | receiptx predict | receiptx export > bookings.csv
      receiptx export --format xlsx < done.jsonl > bookings.xlsx
    """
    from receiptx.books.api import export

    pipe = Filter()
    if format_ == "xlsx" and pipe.output.isatty():
        raise click.UsageError("xlsx is not for a terminal; add > bookings.xlsx")
    export(pipe.read(), pipe.output, format=format_, locale=locale, items=items, warn=warn)
    return pipe.status
