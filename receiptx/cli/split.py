"""`receiptx split`."""

from typing import Any

import click


@click.command("split", context_settings={"show_default": True})
@click.option("--scenario", type=click.Choice(["s1", "s2"], case_sensitive=False), default="s1",
              help="s1 tests on creditors that are trained on, and s2 on others.")  # fmt: skip
@click.option("--train", default=0.8, metavar="SHARE", help="The share to train on.")
@click.option("--fraction", default=1.0, metavar="SHARE",
              help="Keep this much of the training side, and all of the test side.")  # fmt: skip
@click.option("--folds", type=int, metavar="K", help="Cross-validate in K folds.")
@click.option("--fold", type=int, metavar="I", help="The fold to test on, from 0 to K - 1.")
@click.option("--seed", default=0, help="Another seed gives another split.")
@click.option("--only", type=click.Choice(["train", "test"]), help="Write only this side.")
def command(**options: Any) -> int:
    """Divide records into a training side and a test side.

    \b
    Example:
      receiptx ocr archive/ | receiptx split --scenario s2 --only test > test.jsonl
    """
    from receiptx.cli.pipes import Filter, warn
    from receiptx.scoring.splitting import split

    pipe = Filter()
    pipe.write(split(pipe.read(), report=warn, **options))
    return pipe.status
