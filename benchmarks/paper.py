"""Repeat the paper's Table III and its learning curve on data/de, through the real commands.

    python -m benchmarks.paper [--small-only]

The models are kept in .cache/paper-*, and a killed run continues. Delete a model's folder to
train it again. The learning curve is drawn there too.
"""

import argparse
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from statistics import fmean

import orjson
from matplotlib.figure import Figure

from builds.corpus import CACHE, DATA, command, key_of, records_of
from receiptx.record import FIELDS
from receiptx.record.stream import encode
from receiptx.scorers.folder import MANIFEST

SCENARIOS = ("s1", "s2")
FRACTIONS = (0.25, 0.5, 1.0)
CURVES = ("mean F1", "token_dip", "dip")
EPOCHS = 5
"""LayoutLM's. They take half an hour on one core, for each scenario."""
PAPER = {
    "s1": (0.986, 0.995, 0.976, 0.982, 0.926, 0.796),
    "s2": (0.923, 0.983, 0.617, 0.927, 0.785, 0.225),
}
"""Table III of Mehra et al.: the F1 of each of FIELDS, and the DIP."""


@cache
def home() -> Path:
    return CACHE / f"paper-{key_of(DATA / 'de')}"


@cache
def matched() -> bytes:
    return command("match", stdin=b"".join(map(encode, records_of("de"))))


def side(scenario: str, name: str, fraction: float = 1.0) -> bytes:
    options = ("--scenario", scenario, "--fraction", fraction, "--only", name)
    return command("split", *options, stdin=matched())


def model(scenario: str, arch: str, fraction: float = 1.0) -> Path:
    folder = home() / f"{scenario}-{arch}-{fraction:.0%}".removesuffix("%")
    if not (folder / MANIFEST).exists():
        options = ["--arch", arch, "--from-scratch", "--output", folder]
        options += ["--resume", "--epochs", EPOCHS] * (arch == "layoutlm")
        command("train", *options, stdin=side(scenario, "train", fraction))
    return folder


def measure(test: bytes, folder: Path, *options: str) -> dict:
    predicted = command("predict", "--model", folder, *options, stdin=test)
    figures = orjson.loads(command("score", "--json", stdin=predicted))
    lenient = orjson.loads(command("score", "--json", "--ignore-none-words", stdin=predicted))
    if figures["trained_on"]:
        raise SystemExit(f"{folder} was trained on another split: delete it")
    return figures | {"token_dip_lenient": lenient["token_dip"]}


def word_f1(figures: dict) -> list[float]:
    return [figures["words"][name]["f1"] for name in FIELDS]


def print_table(heads: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print()
    for row in (heads, ["---"] * len(heads), *rows):
        cells = (f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in row)
        print(f"| {' | '.join(cells)} |")


def draw_curve(rows: Sequence[Sequence], path: Path) -> None:
    figure = Figure(figsize=(8, 3), layout="constrained")
    for scenario, axes in zip(SCENARIOS, figure.subplots(1, 2, sharey=True), strict=True):
        sizes, *columns = zip(*(row[2:] for row in rows if row[0] == scenario.upper()), strict=True)
        for label, values in zip(CURVES, columns, strict=True):
            axes.plot(sizes, values, marker="o", label=label)
        axes.set(title=scenario.upper(), xlabel="training documents", xticks=sizes, ylim=(0, 1))
    figure.axes[0].legend(loc="lower right")
    figure.savefig(path, dpi=90)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--small-only", action="store_true", help="leave out LayoutLM")
    small_only = parser.parse_args().small_only
    table, curve, sizes = [], [], []
    for scenario in SCENARIOS:
        test, name = side(scenario, "test"), scenario.upper()
        runs = {}
        if not small_only:
            network = model(scenario, "layoutlm")
            runs["LayoutLM, argmax"] = measure(test, network, "--decode", "argmax")
            runs["LayoutLM, decoder"] = measure(test, network)
        for fraction in FRACTIONS:
            small = runs["small model"] = measure(test, model(scenario, "trees", fraction))
            trained = len(side(scenario, "train", fraction).splitlines())
            dips = small["token_dip"], small["dip"]
            curve.append([name, f"{fraction:.0%}", trained, fmean(word_f1(small)), *dips])
        sizes.append([name, trained, small["documents"], small["token_documents"]])
        table.append([name, "the paper, on its data", *PAPER[scenario], "", "", ""])
        for label, run in runs.items():
            dips = run["token_dip"], run["token_dip_lenient"], run["token_dip_any_value"]
            dip = "{:.3f} ({:.2f}–{:.2f})".format(run["dip"], *run["dip_interval"])
            table.append([name, label, *word_f1(run), *dips, dip])
    print_table(["split", "train", "test", "test, matched"], sizes)
    heads = ["number", "date", "name", "gross", "net", "token_dip", "None ignored", "any value"]
    print_table(["split", "model", *heads, "dip"], table)
    print_table(["split", "fraction", "documents", *CURVES], curve)
    draw_curve(curve, home() / "learning-curve.png")


if __name__ == "__main__":
    main()
