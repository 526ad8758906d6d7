"""The options that several commands share."""

from collections.abc import Iterable
from pathlib import Path

import click

from receiptx.training.loop import DEVICES


def names_in(
    context: click.Context, option: click.Parameter, lists: Iterable[str]
) -> tuple[str, ...]:
    """Read an option that can be repeated, and whose values can be lists with commas."""
    return tuple(name for names in lists for name in names.replace(",", " ").split())


truth_option = click.option(
    "--truth",
    metavar="FILE",
    help="Take the right values from a sheet (CSV or xlsx) or a truth.jsonl.",
)
corrections_option = click.option(
    "--truth",
    metavar="FILE",
    multiple=True,
    help="Take checked values from a sheet or truth.jsonl. Of several files the later wins.",
)
config_option = click.option(
    "--config",
    metavar="FILE",
    help="The firm, its creditors and its accounts.  [default: receiptx.toml, if it is there]",
)
model_option = click.option(
    "--model",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="A folder that `receiptx train` wrote, in place of the embedded model.",
)
jobs_option = click.option(
    "-j", "--jobs", type=click.IntRange(1), metavar="N", help="Workers.  [default: one a core]"
)
device_option = click.option(
    "--device",
    type=click.Choice(DEVICES),
    default="auto",
    show_default=True,
    help="Where torch runs a network. auto takes a GPU if there is one.",
)
books_option = click.option(
    "--books", metavar="DIR", default="books", show_default=True, help="The folder of the books."
)
month_option = click.option(
    "--month", metavar="YYYY-MM", help="Only that month, and documents without a date."
)
status_option = click.option(
    "--status",
    metavar="LIST",
    multiple=True,
    help="Only these of accept, checked, review, duplicate, excluded and error.",
)
