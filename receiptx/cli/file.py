"""`receiptx file`."""

from collections import deque
from pathlib import Path
from typing import Any

import click

from receiptx.cli.options import config_option, corrections_option
from receiptx.cli.pipes import Filter, warn


@click.command("file")
@click.option(
    "--to",
    required=True,
    metavar="TEMPLATE",
    help="Each bill's path, with {year}, {month}, {day}, {date}, {creditor}, {number}, {gross}, "
    "{currency}, {kind}, {account} or {name}. The suffix is added.",
)
@corrections_option
@click.option("--move", is_flag=True, help="Remove an original once all of it is filed.")
@click.option("--dry-run", is_flag=True, help="Say what would be done, and change nothing.")
@config_option
def command(dry_run: bool, **options: Any) -> int:
    """Copy each accepted or checked bill into an archive, and pass the records on.

    It never overwrites, and leaves alone what is filed already. A batch scan becomes one PDF a
    bill. Run it in the folder where ocr ran.

    \b
    Example:
      receiptx file --to 'archive/{year}/{date}_{creditor}_{number}' < done.jsonl > filed.jsonl
    """
    from receiptx.bookkeeping.filing.api import file

    pipe = Filter()
    for_a_person = pipe.output.isatty()

    def name(label: str, path: Path) -> None:
        if dry_run or for_a_person:
            warn(f"{label} -> {path}")

    records = file(
        pipe.read(), dry_run=dry_run, on_filed=name, warn=warn, fail=pipe.fail, **options
    )
    if for_a_person:
        deque(records, maxlen=0)
    else:
        pipe.write(records)
    return pipe.status
