"""Shin's comparison of line classifiers, on real lines in ten folds by creditor.

    python -m benchmarks.lines

docs/items.md says where the labels come from, and defines the measures.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from rich.console import Console
from rich.table import Table
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.metrics import precision_recall_fscore_support
from sklearn.model_selection import GroupKFold
from sklearn.naive_bayes import CategoricalNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from builds.corpus import records_of
from fixtures.generator import generate_records
from receiptx.document.lines import read_lines
from receiptx.record import LINE_CLASSES
from receiptx.scorers.trees.tables import LINES
from receiptx.training.tables import MOST_GENERATED, fit_samples, samples_of
from receiptx.values.compare import fold

FOLDS = 10
WORDS = 16
VOCABULARY = 2000
MOST_FOR_SVM = 4000
"""An SVM's time grows with the square of its lines."""
MOST_RETESTED = 1000
"""How many training lines are classified again, rounded up to whole pages."""
OTHER, HEADER = LINE_CLASSES.index("other"), LINE_CLASSES.index("tableheader")
MEASURES = ("line error", "page error", "precision", "recall")
Ints = NDArray[np.intp]


@dataclass(frozen=True)
class Trial:
    model: str
    size: int | None = None
    words: int = WORDS
    prior: float = 1
    """The weight of a line of the five named classes, against 1 for the rest."""
    node: int = 1


MODELS: dict[str, Callable[[Trial], object]] = {
    "CART": lambda t: DecisionTreeClassifier(
        criterion="entropy",
        min_samples_leaf=t.node,
        class_weight={c: 1 if c == OTHER else t.prior for c in range(len(LINE_CLASSES))},
        random_state=0,
    ),
    "random forest": lambda t: RandomForestClassifier(30, random_state=0),
    "boosting": lambda t: HistGradientBoostingClassifier(
        max_iter=30, learning_rate=0.2, l2_regularization=1, early_stopping=False
    ),
    "SVM": lambda t: make_pipeline(OneHotEncoder(handle_unknown="ignore"), SVC(C=10)),
    "k-NN": lambda t: KNeighborsClassifier(3, metric="hamming", algorithm="brute"),
    "naive Bayes": lambda t: CategoricalNB(alpha=0.05, min_categories=VOCABULARY + 3),
}


class Lines:
    """The labelled lines of the documents whose truth has items."""

    def __init__(self) -> None:
        self.examples, self.tokens, pages, creditors = [], [], [], []
        for number, record in enumerate([*records_of("de"), *records_of("intl")]):
            if own := samples_of(record, guess=False).get(LINES):
                self.examples += own
                for line in read_lines(record["pages"]):
                    self.tokens.append([token(word["text"]) for word in line.words[:WORDS]])
                    pages.append(1000 * number + line.page)
                    creditors.append(record["truth"]["creditor"])
        self.labels = np.array([LINE_CLASSES.index(example.label) for example in self.examples])
        self.pages = np.array(pages)
        order = np.random.default_rng(0).permutation(self.pages.max() + 1)[self.pages]
        self.folds = [
            (train[np.argsort(order[train], kind="stable")], test)
            for train, test in GroupKFold(FOLDS).split(self.labels, groups=creditors)
        ]
        """The training lines come by page in random order, so that their first n are a sample."""
        self.vectors = [self._vectors(train) for train, _ in self.folds]

    def _vectors(self, train: Ints) -> Ints:
        """Number the words by their frequency in training. 0 is no word, and the last unknown."""
        counts = Counter(word for i in train for word in self.tokens[i])
        ids = {word: n for n, (word, _) in enumerate(counts.most_common(VOCABULARY), 1)}
        vectors = np.zeros((len(self.tokens), WORDS), np.intp)
        for vector, words in zip(vectors, self.tokens, strict=True):
            vector[: len(words)] = [ids.get(word, VOCABULARY + 1) for word in words]
        return vectors

    def sample(self, train: Ints) -> Ints:
        return train[np.isin(self.pages[train], self.pages[train[:MOST_RETESTED]])]

    def measures(self, lines: Ints, given: Ints, pages: Ints) -> list[str]:
        true = self.labels[lines]
        right = np.sum((true == given) & (true != OTHER))
        missed = np.unique(pages[(true == HEADER) != (given == HEADER)])
        figures = (
            np.mean(true != given),
            len(missed) / len(np.unique(pages[(true == HEADER) | (given == HEADER)])),
            right / max(np.sum(given != OTHER), 1),
            right / np.sum(true != OTHER),
        )
        return [f"{figure:.3f}" for figure in figures]


def token(text: str) -> str:
    """As in the paper's Figure 3, all numbers are one word."""
    word = fold(text)
    return "0" if word.isdigit() else word


Classifier = Callable[[Ints], Ints]


def paper(lines: Lines, trial: Trial) -> Iterator[tuple[Ints, Classifier]]:
    size = min(trial.size or len(lines.labels), MOST_FOR_SVM if trial.model == "SVM" else 10**9)
    for (train, _), vectors in zip(lines.folds, lines.vectors, strict=True):
        table, taught = vectors[:, : trial.words], train[:size]
        model = MODELS[trial.model](trial).fit(table[taught], lines.labels[taught])
        yield taught, lambda some, model=model, table=table: model.predict(table[some])


def shipped(lines: Lines) -> Iterator[tuple[Ints, Classifier]]:
    generated = [
        {LINES: samples_of(record, guess=False).get(LINES, [])}
        for record in generate_records(MOST_GENERATED, 0)
    ]
    for train, _ in lines.folds:
        real = {LINES: [lines.examples[i] for i in np.sort(train)]}
        forest = fit_samples([real, *generated], None, 0)[LINES]
        yield (
            train,
            lambda some, f=forest: f.scores([lines.examples[i].features for i in some]).argmax(1),
        )


def run(lines: Lines, fitted: Iterator[tuple[Ints, Classifier]]) -> tuple[list[str], Ints]:
    """Return the measures in training and in testing, and each line's class in testing."""
    seen, unseen = [], []
    for number, ((taught, classify), (_, test)) in enumerate(zip(fitted, lines.folds, strict=True)):
        for results, some in ((seen, lines.sample(taught)), (unseen, test)):
            results.append((some, classify(some), lines.pages[some] * FOLDS + number))
    seen, unseen = ([*map(np.concatenate, zip(*r, strict=True))] for r in (seen, unseen))
    return lines.measures(*seen) + lines.measures(*unseen), unseen[1][np.argsort(unseen[0])]


def table_of(title: str, first: Sequence[str]) -> Table:
    headings = (f"{side}\n{name}" for side in ("training", "testing") for name in MEASURES)
    return Table(*first, *headings, title=title, title_justify="left", box=None)


def main() -> None:
    lines, console = Lines(), Console(width=130)
    console.print(f"{len(lines.labels)} lines on {len(np.unique(lines.pages))} pages")
    table = table_of("Classifiers", ["model"])
    for name in MODELS:
        table.add_row(name, *run(lines, paper(lines, Trial(name)))[0])
    figures, given = run(lines, shipped(lines))
    table.add_row("shipped", *figures)
    console.print(table)

    table = Table("class", "lines", "precision", "recall", title="Shipped, in testing", box=None)
    precision, recall, _, counts = precision_recall_fscore_support(lines.labels, given)
    for c, name in enumerate(LINE_CLASSES):
        table.add_row(name, str(counts[c]), f"{precision[c]:.3f}", f"{recall[c]:.3f}")
    console.print(table)

    sweeps = {
        "Training size": ("size", (1500, 4000), [Trial(name) for name in MODELS]),
        "Vector length, on 1,500 lines": ("words", (4, 8, 16), [Trial(n, 1500) for n in MODELS]),
        "Prior of the named classes": ("prior", (0.5, 1, 2, 5, 10), [Trial("CART", node=5)]),
        "Minimum node size": ("node", (1, 2, 5, 10, 20, 50), [Trial("CART")]),
    }
    for title, (setting, values, trials) in sweeps.items():
        table = table_of(title, ["model", setting])
        for trial in trials:
            for value in values:
                fitted = paper(lines, replace(trial, **{setting: value}))
                table.add_row(trial.model, str(value), *run(lines, fitted)[0])
        console.print(table)


if __name__ == "__main__":
    main()
