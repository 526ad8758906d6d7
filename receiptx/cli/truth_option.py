"""`--truth FILE`, which `match` and `score` share."""

from collections.abc import Iterator

import click

from receiptx.record import Record

truth_option = click.option(
    "--truth",
    metavar="FILE",
    help="Take the truth from JSON Lines or CSV with a source column.",
)


def with_truth(records: Iterator[Record], path: str | None) -> Iterator[Record]:
    if path is None:
        return records
    from receiptx.cli.pipes import warn
    from receiptx.truth.table import attach_truth

    return attach_truth(records, path, warn)
