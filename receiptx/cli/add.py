"""`receiptx add`."""

import os
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from receiptx.cli.options import books_option, config_option, corrections_option

if TYPE_CHECKING:
    from receiptx.bookkeeping.adding import Added


@click.command("add")
@click.argument("paths", nargs=-1, type=click.Path(readable=False, allow_dash=True))
@corrections_option
@books_option
@config_option
@click.option(
    "--model",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="A folder that `receiptx train` wrote, in place of the embedded model.",
)
@click.option(
    "-j", "--jobs", type=click.IntRange(1), metavar="N", help="Workers.  [default: one a core]"
)
def command(paths: tuple[str, ...], **options: Any) -> int:
    """Read what is new, and keep it in the books.

    PATHS are documents, folders or files of records, and - is records on standard input. The books
    keep each document, so the inbox can be emptied. From cron it needs no lock, and it prints
    only what has gone wrong.

    \b
    Examples:
      receiptx add inbox/
      receiptx add done.jsonl --truth bookings.xlsx
      receiptx ocr batch.pdf | receiptx predict --starts 1,3 | receiptx add -
    """
    from receiptx.bookkeeping.adding import add
    from receiptx.cli.pipes import Filter, warn
    from receiptx.cli.terminal import Bar

    if "-" in paths and os.isatty(0):
        raise click.UsageError("Standard input is a terminal: pipe records in, or name a file.")
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Idle threads would spin on ocr's cores.
    pipe, bars = Filter(), list[Bar]()
    with ExitStack() as stack:

        def progress(done: int, total: int) -> None:
            if not bars:
                bars.append(stack.enter_context(Bar("add", total)))
            bars[0].done = done

        added = add(paths, warn=warn, fail=pipe.fail, progress=progress, **options)
    if not paths and not options["truth"]:
        warn("nothing is added: name a document, a folder, a file of records, or - for a pipe")
    for path in added.waiting:
        if os.isatty(2) or path in paths:
            warn(f"{path} is still being written, and waits for the next run")
    if os.isatty(2):
        warn(_summary(added, bool(options["truth"])))
    return pipe.status


def _summary(added: "Added", with_truth: bool) -> str:
    from receiptx.cli.verdicts import counted

    news = f"added {counted(added.statuses)}" if added.bills else "no new bills"
    return f"{news}; bills with new decisions: {len(added.decided)}" if with_truth else news
