"""`receiptx review`."""

from typing import Any

import click

from receiptx.cli.options import books_option, config_option


@click.command("review")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=0,
    metavar="N",
    help="The port to listen on.  [default: any that is free]",
)
@click.option(
    "--host",
    default="127.0.0.1",
    metavar="NAME",
    help="Serve a colleague's machine, under this machine's name or address in the network. "
    "The connection is not encrypted.  [default: this machine only]",
)
@books_option
@config_option
def command(**options: Any) -> int:
    """Serve the page on which you check and correct the bills.

    It prints an address to open in a browser, and runs until Ctrl-C. All that you type is saved
    in the books at once. Whoever has the address can read and change them.

    \b
    Examples:
      receiptx review
      receiptx review --host 192.168.1.20 --port 8720
    """
    from receiptx.cli.pipes import standard_output, warn
    from receiptx.review.api import review_bills

    def announce(address: str) -> None:
        if output.isatty():
            warn("open this address in a browser; Ctrl-C ends the review")
        output.write(f"{address}\n".encode())
        output.flush()

    output = standard_output()
    review_bills(on_ready=announce, warn=warn, **options)
    return 0
