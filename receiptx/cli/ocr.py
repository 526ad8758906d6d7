"""`receiptx ocr`"""

import os
from collections.abc import Iterator
from pathlib import Path

import click

from receiptx.reading.options import ENGINES, SEGMENTERS, ReadOptions

_DEFAULTS = ReadOptions()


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
    help="Leave out what is done in FILE, its known errors, and files still being written.",
)
@click.option(
    "-j", "--jobs", type=click.IntRange(1), metavar="N", help="Workers.  [default: one a core]"
)
@click.option(
    "--timeout",
    type=click.FloatRange(0, 1e6, min_open=True),
    metavar="SECONDS",
    help="Give up on a document when a page takes longer.  [default: 60; easyocr: 600]",
)
@click.option(
    "--engine",
    type=click.Choice(ENGINES),
    default=_DEFAULTS.engine,
    show_default=True,
    help="What reads the pixels.",
)
@click.option(
    "--segmenter",
    type=click.Choice(SEGMENTERS),
    default=_DEFAULTS.segmenter,
    show_default=True,
    help="What finds the text lines for ppocr.",
)
@click.option("--careful", is_flag=True, help="Run ppocr untuned, which is much slower.")
@click.option(
    "--lang",
    multiple=True,
    default=_DEFAULTS.languages,
    show_default=True,
    metavar="CODES",
    help="Languages for easyocr, such as de,en.",
)
@click.option(
    "--model-dir",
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
    engine: str,
    segmenter: str,
    careful: bool,
    lang: tuple[str, ...],
    model_dir: Path | None,
) -> int:
    """Read pictures, PDFs, e-invoices, mails and archives into words.

    PATHS are files, folders, or - for a document on standard input. The truth for a/b.png is
    attached from a/b.json.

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
    languages = tuple(code for codes in lang for code in codes.replace(",", " ").split())
    options = ReadOptions(engine, languages, model_dir, segmenter, careful)
    pipe = Filter()
    files = list(walk(paths))
    with Bar("ocr", None if files_from else len(files)) as bar:
        sources = _with_listed(files, files_from, null)
        records = ocr(
            sources, options, jobs=jobs, skip=skip, timeout=timeout, warn=warn, on_file=bar.advance
        )
        try:
            pipe.write(pipe.watch(records))
        finally:
            records.close()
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
