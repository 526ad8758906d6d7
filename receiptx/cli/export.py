"""`receiptx export`."""

import os
from typing import TYPE_CHECKING, Any

import click

from receiptx.cli.options import config_option, corrections_option, month_option, status_option
from receiptx.cli.pipes import Filter, warn

if TYPE_CHECKING:
    from receiptx.bookkeeping.exporting.totals import MonthTotals


@click.command("export")
@click.option(
    "--format",
    type=click.Choice(["csv", "xlsx", "datev"], case_sensitive=False),
    help="xlsx has real dates, colours and links. datev is a booking batch for the tax adviser.  "
    "[default: csv, or what the name of --output says]",
)
@click.option(
    "--output",
    "-o",
    type=click.Path(dir_okay=False, allow_dash=True),
    metavar="FILE",
    help="Write to FILE, and keep what was typed into it.",
)
@corrections_option
@month_option
@status_option
@click.option(
    "--locale",
    type=click.Choice(["en", "de"], case_sensitive=False),
    default="en",
    show_default=True,
    help="de has German headings and reasons, semicolons, 12,50 and 09.06.2026.",
)
@click.option("--items", is_flag=True, help="Write a row for each item, not for each bill.")
@click.option("--totals", is_flag=True, help="Write the sums by currency and tax rate instead.")
@click.option("--creditors-found", is_flag=True, help="Draft the list of creditors instead.")
@config_option
def command(output: str | None, **options: Any) -> int:
    """Write predicted records as a table for a bookkeeper, or as a batch for DATEV.

    Correct the sheet and put an x under "checked". Given as --truth, it then corrects the books.

    \b
    Examples:
      receiptx ocr inbox/ | receiptx predict | receiptx export > bookings.csv
      receiptx export --output bookings.xlsx < done.jsonl
      receiptx export --truth bookings.xlsx --month 2026-11 -o EXTF_2026-11.csv < done.jsonl
    """
    from receiptx.bookkeeping.exporting.api import export

    pipe = Filter()
    target = output if output and output != "-" else pipe.output
    if options["format"] == "xlsx" and target is pipe.output and pipe.output.isatty():
        raise click.UsageError("xlsx is not for a terminal; add --output bookings.xlsx")
    summary = export(pipe.read(), target, warn=warn, **options)
    if os.isatty(2) and not (options["totals"] or options["creditors_found"]):
        _report(summary.totals)
    return 1 if summary.left_out else pipe.status


def _report(totals: "MonthTotals") -> None:
    warn(", ".join(f"{count} {name}" for name, count in totals.statuses.items()) or "no documents")
    for row in totals.rows(german=False):
        rate = row["rate"] if isinstance(row["rate"], str) else f"{row['rate']} %"
        net, tax, gross = (f"{row[key]:>12,}" for key in ("netamount", "taxamount", "grossamount"))
        warn(f"{row['currency']:<7} {rate:>8}  net {net}  tax {tax}  gross {gross}")
