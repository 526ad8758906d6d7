"""`receiptx ocr`"""

import os
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import click

from receiptx.cli.options import jobs_option, names_in
from receiptx.reading.options import ENGINES, SEGMENTERS, ReadOptions


@click.command("ocr")
@click.argument("paths", nargs=-1, type=click.Path(readable=False, allow_dash=True))
@click.option(
    "--files-from",
    type=click.Path(exists=True, dir_okay=False, allow_dash=True),
    help="Also read the files listed in FILE, one a line; - is standard input.",
)
@click.option("-0", "--null", is_flag=True, help="The list is from find -print0.")
@click.option(
    "--skip",
    type=click.Path(dir_okay=False),
    help="Read only what FILE has no good record of. Known errors are not reported again, and "
    "files that are still being written wait.",
)
@jobs_option
@click.option(
    "--timeout",
    type=click.FloatRange(0, 1e6, min_open=True),
    metavar="SECONDS",
    help="Give up on a document when a page takes longer.  [default: 60; easyocr: 600]",
)
@click.option(
    "--engine",
    type=click.Choice(ENGINES),
    default=ReadOptions.engine,
    show_default=True,
    help="The OCR engine. easyocr needs the extra of that name.",
)
@click.option(
    "--segmenter",
    type=click.Choice(SEGMENTERS),
    default=ReadOptions.segmenter,
    show_default=True,
    help="How ppocr finds the lines of text.",
)
@click.option("--careful", is_flag=True, help="Run ppocr without its shortcuts. It is much slower.")
@click.option(
    "--lang",
    "languages",
    callback=names_in,
    multiple=True,
    default=ReadOptions.languages,
    show_default=True,
    metavar="CODES",
    help="Languages for easyocr, such as de,en.",
)
@click.option(
    "--model-dir",
    "model_folder",
    type=click.Path(file_okay=False, path_type=Path),
    help="Where easyocr keeps its weights.",
)
def command(
    paths: tuple[str, ...],
    files_from: str | None,
    null: bool,
    skip: str | None,
    jobs: int | None,
    timeout: float | None,
    **reading: Any,
) -> int:
    """Read pictures, PDFs, e-invoices, mails and archives into words.

    PATHS are files, folders, or - for a document on standard input. If a/b.json lies beside
    a/b.png, its right values become the record's truth.

    \b
    Examples:
      receiptx ocr inbox/ | receiptx predict
      receiptx ocr --skip done.jsonl inbox/ | receiptx predict >> done.jsonl
      find . -name '*.pdf' -print0 | receiptx ocr -0 --files-from -
    """
    from receiptx.cli.pipes import Filter, warn
    from receiptx.cli.terminal import Bar
    from receiptx.filters.ocr import ocr
    from receiptx.reading.files.walking import walk

    if null and not paths:
        files_from = files_from or "-"
    _check_sources(paths, files_from, null)
    options = ReadOptions(**reading)
    pipe = Filter()
    files = list(walk(paths))
    with Bar("ocr", None if files_from else len(files)) as bar:
        sources = _with_listed(files, files_from, null)
        records = ocr(
            sources, options, jobs=jobs, skip=skip, timeout=timeout, warn=warn, on_file=bar.advance
        )
        with closing(records):
            pipe.write(pipe.watch(records))
    if not (files or files_from or skip):
        warn(f"no documents in {', '.join(paths)}")
    return pipe.status


def _check_sources(paths: tuple[str, ...], files_from: str | None, null: bool) -> None:
    if not paths and not files_from:
        raise click.UsageError("Name a file or a folder, or - for standard input.")
    if null and not files_from:
        raise click.UsageError("-0 describes the list of --files-from, which is missing.")
    readers = [*paths, files_from].count("-")
    if readers > 1:
        raise click.UsageError("Standard input (-) can be read only once.")
    if "-" in paths and os.isatty(0):
        raise click.UsageError("Standard input is a terminal: pipe a document in, or name a file.")


def _with_listed(files: list[str], listing: str | None, null: bool) -> Iterator[str]:
    from receiptx.reading.files.walking import listed_names

    yield from files
    if listing:
        piped = listing == "-"
        with open(0 if piped else listing, "rb", buffering=0, closefd=not piped) as file:
            yield from listed_names(file, b"\0" if null else b"\n")
