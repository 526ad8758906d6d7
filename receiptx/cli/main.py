"""The `receiptx` command: finds the subcommand, and turns its end into an exit status."""

import os
import sys
from importlib import import_module

import click

from receiptx.errors import ReceiptxError

COMMANDS = ("ocr", "predict", "score", "export", "show", "match", "split", "train")


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f"receiptx.cli.{cmd_name}").command
        return command


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="receiptx")
def cli() -> None:
    """Read receipts and invoices, and say which need a second look.

    \b
    Example:
      receiptx ocr inbox/ | receiptx predict | receiptx export > bookings.csv
    """


def main() -> None:
    from receiptx.cli.pipes import warn

    try:
        with cli.make_context("receiptx", sys.argv[1:]) as context:
            status = cli.invoke(context) or 0
    except click.exceptions.Exit as end:
        status = end.exit_code
    except click.ClickException as error:
        error.show()
        status = 2
    except ReceiptxError as error:
        warn(str(error))
        status = error.exit_status
    except KeyboardInterrupt:
        status = 130
    except BrokenPipeError:
        os._exit(141)
    sys.exit(status)
