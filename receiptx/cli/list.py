"""`receiptx list`."""

import gc
from typing import Any

import click

from receiptx.cli.options import books_option, config_option, month_option, status_option


@click.command("list")
@month_option
@status_option
@click.option(
    "--creditor", metavar="NAME", help="Only this creditor: a part of its name, or its account."
)
@click.option(
    "--search", metavar="WORDS", help="Only bills with all these words in their values or text."
)
@click.option("--json", "as_json", is_flag=True, help="Write records even to a terminal.")
@books_option
@config_option
def command(books: str, config: str | None, as_json: bool, **wanted: Any) -> int:
    """Write the bills in the books as records, or show them.

    A record has the values as a person corrected them, and points to the document in the books.

    \b
    Examples:
      receiptx list --creditor kranich --month 2026-11
      receiptx list --month 2026-11 | receiptx export --output november.xlsx
      receiptx list --status checked | receiptx score
    """
    from receiptx.bookkeeping.listing import list_bills
    from receiptx.books.choosing import Choice
    from receiptx.books.ledger import Books
    from receiptx.cli.pipes import Filter, warn

    gc.set_threshold(50_000)  # A record makes many objects and no cycles.
    pipe = Filter()
    if pipe.output.isatty() and not as_json:
        from receiptx.cli.bill_table import print_bills

        with Books(books, config, warn=warn) as opened:
            print_bills(opened, Choice.of(**wanted), pipe.output)
    else:
        pipe.write(list_bills(books, config=config, warn=warn, **wanted))
    return pipe.status
