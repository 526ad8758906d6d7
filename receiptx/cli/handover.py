"""`receiptx handover`."""

import gc
import os
from typing import Any

import click

from receiptx.cli.options import books_option, config_option


@click.command("handover")
@click.argument("month")
@click.option(
    "--output",
    "-o",
    required=True,
    type=click.Path(file_okay=False),
    metavar="DIR",
    help="The folder for the files. It is made if it is not there.",
)
@click.option("--again", is_flag=True, help="Write the month's last handover once more.")
@click.option(
    "--number", type=click.IntRange(1), metavar="N", help="With --again: the month's Nth handover."
)
@books_option
@config_option
def command(month: str, **options: Any) -> int:
    """Give the tax adviser a month's bills, each once.

    It writes a DATEV batch, the linked documents and the new creditors. MONTH is written as in
    2026-11. Run it again for bills that came late, and for corrections, which go as a reversal and
    a new booking.

    \b
    Examples:
      receiptx handover 2026-11 --output november/
      receiptx handover 2026-11 --again --output resend/
    """
    from receiptx.bookkeeping.handover.api import handover
    from receiptx.cli.pipes import Filter, warn

    gc.set_threshold(50_000)  # A record makes many objects and no cycles.
    pipe = Filter()
    done = handover(month, warn=warn, **options)
    pipe.output.writelines(os.fsencode(path) + b"\n" for path in done.files)
    pipe.output.flush()
    if not done.files:
        warn(f"nothing new to hand over for {month}")
    elif os.isatty(2):
        warn(f"bills booked: {done.booked}, reversed: {done.reversed}")
        if not done.knows_firm:
            warn("nobody checked whom they are made out to: give [firm] a name in receiptx.toml")
    return 1 if done.left_out else 0
