"""The group of subcommands. Each is imported only when it is called or listed."""

import os
from importlib import import_module

import click

_OF_THE_BOOKS = ("add", "review", "list", "handover")
_FILTERS = ("ocr", "predict", "score", "export", "file", "show", "match", "split", "train")
COMMANDS = (*_OF_THE_BOOKS, *_FILTERS)
FILES, OF_DOCUMENTS = "receiptx.files", "receiptx.of_documents"
"""Keys of the context's `meta`: a filter's arguments, and whether they are documents."""
_COMPLETE = "_RECEIPTX_COMPLETE"


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f"receiptx.cli.{cmd_name}").command
        command.short_help = (command.help or "").partition("\n")[0]  # click would cut it short.
        has_argument = any(isinstance(each, click.Argument) for each in command.params)
        if not has_argument and cmd_name in _FILTERS:
            command.params.append(_record_files())
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        """Take `receiptx bill.pdf` for `receiptx ocr bill.pdf | receiptx predict`."""
        first = args[0]
        if first not in COMMANDS and (
            os.path.exists(first) or set(first) & set("./") or first == "-"
        ):
            if first.lower().endswith(".jsonl"):
                ctx.fail(f"Name what to do with these records, as in: receiptx export {first}")
            ctx.meta[OF_DOCUMENTS] = True
            args = ["predict", *args]
        return super().resolve_command(ctx, args)


def _record_files() -> click.Argument:
    """The argument of every filter that has none of its own. `Filter.read` takes it up."""
    return click.Argument(
        ["records"],
        nargs=-1,
        type=click.Path(readable=False, allow_dash=True),
        expose_value=False,
        callback=lambda context, _, paths: context.meta.update({FILES: paths}),
    )


@click.group(
    cls=_Commands,
    subcommand_metavar="COMMAND [ARGS]... | DOCUMENT...",
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="receiptx", message="receiptx %(version)s")
def cli() -> None:
    """Read receipts and invoices, and say which need a second look.

    add, review, list and handover keep your bills in a folder, the books. The other commands are
    filters for pipelines: ocr writes a JSON record for each document, and the rest read such
    records from standard input or from files. `receiptx bill.pdf` runs ocr and predict.

    \b
    Examples:
      receiptx bill.pdf
      receiptx add inbox/
      receiptx handover 2026-11 --output november/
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
