"""`receiptx train`."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

import click

from receiptx.training.layoutlm.settings import DEVICES, LEARNING_RATES, PRESETS, Settings

_F = TypeVar("_F", bound=Callable[..., int])


def _setting(name: str, kind: Any, text: str, metavar: str | None = None) -> Callable[[_F], _F]:
    """Return an option that overrides the preset's value of one of the Settings."""
    default = getattr(Settings, name.replace("-", "_"))
    return click.option(
        f"--{name}", type=kind, metavar=metavar, help=f"LayoutLM: {text}.  [default: {default}]"
    )


@click.command("train", context_settings={"show_default": True})
@click.option("--output", required=True, type=click.Path(path_type=Path), metavar="DIR",
              help="The model folder to write.")  # fmt: skip
@click.option("--arch", type=click.Choice(["layoutlm", "trees"]), default="layoutlm",
              help="trees takes seconds on a CPU; layoutlm wants a GPU.")  # fmt: skip
@click.option("--from-scratch", is_flag=True, help="Do not build on the embedded model.")
@click.option("--overwrite", is_flag=True, help="Replace the model in DIR.")
@click.option("--seed", type=click.IntRange(0, 2**31 - 1), default=0,
              help="Seed of all random choices.")  # fmt: skip
@click.option("--resume", is_flag=True, help="LayoutLM: continue a run that was killed.")
@click.option("--preset", type=click.Choice(list(PRESETS)), default="default",
              help="LayoutLM: paper is SGD at 0.001, batches of 8, 200 epochs.")  # fmt: skip
@_setting("base", str, "the checkpoint or folder to start from", "NAME")
@_setting("device", click.Choice(DEVICES), "where to train")
@_setting("epochs", click.IntRange(1), "passes over the documents", "N")
@_setting("optimizer", click.Choice(list(LEARNING_RATES), case_sensitive=False), "the optimiser")
@_setting("learning-rate", click.FloatRange(0, 1, min_open=True), "its rate", "RATE")
@_setting("batch-size", click.IntRange(1), "documents a step", "N")
@_setting("dip-weight", click.FloatRange(0), "the weight of the DIP loss", "WEIGHT")
def command(
    output: Path,
    arch: str,
    from_scratch: bool,
    overwrite: bool,
    seed: int,
    resume: bool,
    preset: str,
    **options: Any,
) -> int:
    """Train a model on records with truth, and pass the test records on.

    \b
    Examples:
      receiptx ocr archive/ | receiptx train --arch trees --output model/
      receiptx ocr archive/ | receiptx match | receiptx split --scenario s2 |
        receiptx train --output model/ |
        receiptx predict --model model/ | receiptx score
    """
    from receiptx.cli.epochs import watching
    from receiptx.cli.pipes import Filter, warn
    from receiptx.training.api import train

    given = {name: value for name, value in options.items() if value is not None}
    if arch == "trees" and (given or resume or preset != "default"):
        warn("--arch trees ignores the options for LayoutLM")
    if "optimizer" in given:
        given.setdefault("learning_rate", LEARNING_RATES[given["optimizer"]])
    pipes = Filter()
    with watching() as watcher:
        test = train(
            pipes.read(),
            output,
            arch=arch,
            from_scratch=from_scratch,
            overwrite=overwrite,
            resume=resume,
            seed=seed,
            settings=replace(PRESETS[preset], **given),
            watcher=watcher,
        )
    warn(f"saved the model in {output}")
    if not pipes.output.isatty():
        pipes.write(test)
    return pipes.status
