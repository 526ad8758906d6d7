"""`receiptx train`."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

import click

from receiptx.cli.options import device_option
from receiptx.training import ARCHS
from receiptx.training.layoutlm.settings import LEARNING_RATES, PRESETS, Settings

_F = TypeVar("_F", bound=Callable[..., int])
_SETTINGS = ("base", "optimizer", "learning_rate", "batch_size", "dip_weight")


def _setting(name: str, kind: Any, text: str, metavar: str | None = None) -> Callable[[_F], _F]:
    """Return an option that overrides the preset's value of one of the Settings."""
    default = getattr(Settings, name.replace("-", "_")) or "by tokens"
    return click.option(
        f"--{name}", type=kind, metavar=metavar, help=f"LayoutLM: {text}.  [default: {default}]"
    )


@click.command("train", context_settings={"show_default": True})
@click.option("--output", required=True, type=click.Path(path_type=Path), metavar="DIR",
              help="The model folder to write.")  # fmt: skip
@click.option("--arch", type=click.Choice(ARCHS),
              help="trees takes seconds. encoder also trains the embedded network, and learns "
              "more from many documents. layoutlm repeats the DIP paper's experiment.")  # fmt: skip
@click.option("--from-scratch", is_flag=True, help="Do not build on the embedded model.")
@click.option("--overwrite", is_flag=True, help="Replace the model in DIR.")
@click.option("--seed", type=click.IntRange(0, 2**31 - 1), default=0, metavar="N",
              help="Seed of all random choices.")  # fmt: skip
@click.option("--resume", is_flag=True, help="Continue a run that was killed.")
@device_option
@click.option("--epochs", type=click.IntRange(1), metavar="N",
              help="How often a network reads each document.  "
              "[default: 5, and 10 for LayoutLM]")  # fmt: skip
@click.option("--preset", type=click.Choice(list(PRESETS)),
              help="LayoutLM: paper is SGD at 0.001, batches of 8, 200 epochs.")  # fmt: skip
@_setting("base", str, "the checkpoint or folder to start from", "NAME")
@_setting("optimizer", click.Choice(list(LEARNING_RATES), case_sensitive=False), "the optimiser")
@_setting("learning-rate", click.FloatRange(0, 1, min_open=True), "the learning rate", "RATE")
@_setting("batch-size", click.IntRange(1), "the documents in a step", "N")
@_setting("dip-weight", click.FloatRange(0), "the weight of the DIP loss", "WEIGHT")
def command(output: Path, preset: str | None, **options: Any) -> int:
    """Train a model on records whose right values are known.

    Without --arch, it takes the best that the documents and the installation allow, and says
    which. An option that only LayoutLM has chooses layoutlm. Records that split has marked as
    test records are not trained on, and go to standard output.

    \b
    Examples:
      receiptx ocr archive/ | receiptx train --output model/
      receiptx ocr archive/ | receiptx match | receiptx split --scenario s2 |
        receiptx train --output model/ |
        receiptx predict --model model/ | receiptx score
    """
    from receiptx.cli.epochs import watching
    from receiptx.cli.pipes import Filter, warn
    from receiptx.training.api import train

    of_layoutlm = ((name, options.pop(name)) for name in _SETTINGS)
    given, arch = {name: value for name, value in of_layoutlm if value is not None}, options["arch"]
    if arch in ("trees", "encoder") and (given or preset):
        warn(f"--arch {arch} ignores the options for LayoutLM")
    if arch == "trees" and (options["resume"] or options["epochs"] or options["device"] != "auto"):
        warn("--arch trees ignores --resume, --epochs and --device")
    if "optimizer" in given:
        given.setdefault("learning_rate", LEARNING_RATES[given["optimizer"]])
    settings = replace(PRESETS[preset or "default"], **given) if given or preset else None
    pipes = Filter()
    with watching() as watcher:
        test = train(pipes.read(), output, settings=settings, watcher=watcher, **options)
    warn(f"saved the model in {output}")
    if not pipes.output.isatty():
        pipes.write(test)
    return pipes.status
