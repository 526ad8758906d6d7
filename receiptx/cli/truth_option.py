"""The options that several commands share: `--truth FILE` and `--config FILE`."""

from collections.abc import Iterator

import click

from receiptx.record import Record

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


def with_truth(
    records: Iterator[Record], path: str | None, key: str | None = None
) -> Iterator[Record]:
    if path is None:
        return records
    from receiptx.cli.pipes import warn
    from receiptx.truth.table import attach_truth

    return attach_truth(records, path, warn, key)
