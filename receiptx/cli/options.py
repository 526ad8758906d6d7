"""The options that several commands share."""

import click

truth_option = click.option(
    "--truth",
    metavar="FILE",
    help="Take the truth from JSON Lines or CSV with a source column.",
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
