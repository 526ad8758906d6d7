"""`receiptx match`."""

import click

from receiptx.cli.options import truth_option
from receiptx.matching import MAX_DISTANCE


@click.command("match")
@truth_option
@click.option("--max-distance", type=click.IntRange(0), default=MAX_DISTANCE, show_default=True,
              metavar="N", help="The most misread characters in a name or number.")  # fmt: skip
@click.option("--drop-unmatched", is_flag=True, help="Omit a document if a value is not found.")
def command(truth: str | None, max_distance: int, drop_unmatched: bool) -> int:
    """Find the right values among the words, and label those words.

    It prepares records for train, and names each document in which a value is not found.

    \b
    Example:
      receiptx ocr archive/ | receiptx match --truth bookings.csv > labelled.jsonl
    """
    from receiptx.cli.pipes import Filter, warn
    from receiptx.matching.api import MatchCounts, match
    from receiptx.record import Record, name_of

    def tell(record: Record, causes: list[str]) -> None:
        warn(f"{name_of(record)}: {'; '.join(causes)}")

    pipe, counts = Filter(), MatchCounts()
    pipe.write(
        match(pipe.read(), max_distance, drop_unmatched, counts, tell, truth=truth, warn=warn)
    )
    by_xml = f"{counts.from_xml} right in their XML, " * bool(counts.from_xml)
    warn(
        f"{counts.matched} matched, {by_xml}"
        f"{counts.unmatched} unmatched{' and dropped' * drop_unmatched}, "
        f"{counts.without_truth} without truth, {counts.failed} failed before"
    )
    for cause, count in counts.causes.most_common():
        warn(f"{count:5} {cause}")
    return pipe.status
