"""`receiptx train`."""

from pathlib import Path

import click


@click.command("train")
@click.option(
    "--output",
    required=True,
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="The model folder to write.",
)
@click.option(
    "--arch",
    type=click.Choice(["layoutlm", "trees"]),
    default="layoutlm",
    show_default=True,
    help="trees takes seconds on a CPU; layoutlm wants a GPU.",
)
@click.option("--from-scratch", is_flag=True, help="Do not build on the embedded model.")
@click.option("--overwrite", is_flag=True, help="Replace the model in DIR.")
@click.option(
    "--seed",
    type=click.IntRange(0, 2**31 - 1),
    default=0,
    show_default=True,
    help="Seed of all random choices.",
)
def command(output: Path, arch: str, from_scratch: bool, overwrite: bool, seed: int) -> int:
    """Train a model on records with truth, and pass the test records on.

    \b
    Example:
      receiptx ocr archive/ | receiptx train --arch trees --output model/
    """
    from receiptx.cli.pipes import Filter, warn
    from receiptx.training import train

    pipes = Filter()
    test = train(
        pipes.read(),
        output,
        arch=arch,
        from_scratch=from_scratch,
        overwrite=overwrite,
        seed=seed,
        report=warn,
    )
    warn(f"saved the model in {output}")
    if not pipes.output.isatty():
        pipes.write(test)
    return pipes.status
