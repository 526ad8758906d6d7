"""Write rules of thumb as a Forest, which boosting can then build on."""

import tomllib
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from receiptx.scorers.trees.forest import Forest

_DEPTH = 3


def forest_of(rules: Mapping[str, float]) -> Forest:
    """Make one tree of each rule, such as `"legal_form & !lines > 1" = 2.0`."""
    inner = 2**_DEPTH - 1
    columns: dict[str, int] = {}
    feature = np.zeros((len(rules), inner), np.int32)
    threshold = np.full(feature.shape, np.inf, np.float32)
    leaf = np.zeros((len(rules), inner + 1), np.float32)
    for tree, (rule, logit) in enumerate(rules.items()):
        node = 0
        for condition in rule.split(" & "):
            name, _, above = condition.removeprefix("!").partition(" > ")
            feature[tree, node] = columns.setdefault(name, len(columns))
            threshold[tree, node] = float(above or 0.5)
            node = 2 * node + (1 if condition.startswith("!") else 2)
        while node < inner:
            node = 2 * node + 1
        leaf[tree, node - inner] = logit
    return Forest(list(columns), feature, threshold, leaf)


def rules_of_thumb() -> dict[str, Forest]:
    rules = tomllib.loads(Path(__file__).with_name("rules.toml").read_text("utf-8"))
    return {field: forest_of(rules[field]) for field in rules}
