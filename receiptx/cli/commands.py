"""The group of subcommands. Each is imported only when it is called or listed."""

import os
from importlib import import_module

import click

COMMANDS = ("ocr", "predict", "score", "export", "show", "match", "split", "train")
_COMPLETE = "_RECEIPTX_COMPLETE"


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f"receiptx.cli.{cmd_name}").command
        return command


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="receiptx", message="receiptx %(version)s")
def cli() -> None:
    """Read receipts and invoices, and say which need a second look.

    \b
    Example:
      receiptx ocr inbox/ | receiptx predict | receiptx export > bookings.csv

    \b
    Shell completion, for bash (or zsh, with zsh_source):
      eval "$(_RECEIPTX_COMPLETE=bash_source receiptx)"
    """


def dispatch(arguments: list[str]) -> int:
    """Run a command line and return its exit status.

    click's own `main` is bypassed, since it ends with 1 on Ctrl-C and on a closed pipe.
    """
    if instruction := os.environ.get(_COMPLETE):
        from click.shell_completion import shell_complete

        return shell_complete(cli, {}, "receiptx", _COMPLETE, instruction)
    try:
        with cli.make_context("receiptx", arguments) as context:
            return cli.invoke(context) or 0
    except click.exceptions.Exit as end:
        return end.exit_code
    except click.ClickException as error:
        error.show()
        return 2
