import json

import numpy as np
import pytest

from fixtures.generator import generate_records
from receiptx import predict, score, train
from receiptx.bill.confidence import logistic
from receiptx.errors import ReceiptxError
from receiptx.record import value_of
from receiptx.scorers.folder import EMBEDDED
from receiptx.scorers.trees.rules import forest_of
from receiptx.training.boosting import Boosting, Choice, fit_classifier, fit_ranker
from receiptx.training.calibration import fit_logistic
from tests.pages import record_of
from tests.test_predict import INVOICE, RECEIPT


def test_a_rule_scores_the_rows_that_meet_all_its_conditions():
    forest = forest_of({"a & !b > 2": 3.0, "!a": -1.0})
    assert forest.scores([{"a": 1}, {"a": 1, "b": 3}, {"unknown": 1}]).tolist() == [3, 0, -1]


def test_a_ranker_learns_and_keeps_its_base():
    choices = [Choice([{"size": size}, {"size": size + 50}], [False, True]) for size in range(40)]
    forest = fit_ranker(choices, Boosting(rounds=20, feature_share=1), forest_of({"mark": 7.0}))
    small, large, marked = forest.scores([{"size": 5}, {"size": 70}, {"size": 5, "mark": 1}])
    assert large > small + 2
    assert marked == pytest.approx(small + 7)


def test_a_classifier_gives_a_score_for_each_class():
    rows, labels = [{"x": i % 3} for i in range(90)], ["abc"[i % 3] for i in range(90)]
    forest = fit_classifier(rows, labels, "abc", Boosting(rounds=10, feature_share=1))
    assert forest.scores(rows[:3]).argmax(1).tolist() == [0, 1, 2]


def test_calibration_finds_the_true_share():
    right = np.arange(1000) % 10 < 7
    weights = fit_logistic([({"bias": 1.0}, one, 1.0) for one in right.tolist()], {"bias": 4.0})
    assert logistic({"bias": 1.0}, weights) == pytest.approx(0.7, abs=0.01)


def test_training_from_nothing_is_seeded_and_fits_its_documents(tmp_path):
    records = [{**record, "generated": False} for record in generate_records(8, 5)]
    train(records, tmp_path / "a", arch="trees", from_scratch=True)
    train(records[::-1], tmp_path / "b", arch="trees", from_scratch=True)
    first, second = (list(predict(records, tmp_path / name)) for name in "ab")
    assert [one | {"model": ""} for one in first] == [one | {"model": ""} for one in second]
    assert all(record["trained_on"] for record in first)
    assert score(first).dip > 0.8


def bakery(number, counter, **keys):
    text = RECEIPT.replace("4711", str(number)) + f"Vorgang {counter}\n"
    return record_of(text, source=f"{number}.png", **keys)


def test_two_corrections_fix_a_creditor_and_no_other(tmp_path):
    lessons = [
        bakery(number, counter, truth={"invoicenumber": counter, "creditorname": "Bäcker am Eck"})
        for number, counter in ((4711, "90017"), (4802, "90355"))
    ]
    train(lessons, tmp_path / "model", arch="trees")
    stranger = RECEIPT.replace("Lindwurm", "Morgenrot").replace("Mühlenweg 12", "Pilgrimstein 4")
    stranger = record_of(stranger.replace("55012", "77120") + "Vorgang 123\n")
    known, other = predict([bakery(5120, "91002"), stranger], tmp_path / "model")
    assert [value_of(known, name) for name in ("invoicenumber", "creditorname")] == [
        "91002",
        "Bäcker am Eck",
    ]
    assert [value_of(other, name) for name in ("invoicenumber", "creditorname")] == [
        "4711",
        "Bäckerei Morgenrot GmbH",
    ]


def test_nothing_is_overwritten_unasked(tmp_path):
    lessons = [bakery(1, "2", truth={"grossamount": "12.40"})]
    (tmp_path / "letters").mkdir()
    (tmp_path / "letters" / "mine.txt").write_text("mine")
    with pytest.raises(ReceiptxError, match="not a model folder"):
        train(lessons, tmp_path / "letters", arch="trees", overwrite=True)
    train(lessons, tmp_path / "model", arch="trees")
    with pytest.raises(ReceiptxError, match="--overwrite"):
        train(lessons, tmp_path / "model", arch="trees")
    train(lessons, tmp_path / "model", arch="trees", overwrite=True)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["letters", "model"]


def test_train_passes_on_the_test_records_and_does_not_learn_them(run, tmp_path):
    truth = {"grossamount": "12.40"}
    records = [
        bakery(1, "2", truth=truth, split="train", sha256="a" * 64),
        bakery(3, "4", truth=truth, split="test", sha256="b" * 64),
    ]
    stdin = "".join(json.dumps(record) + "\n" for record in records).encode()
    done = run(
        "train", "--arch", "trees", "--from-scratch", "--output", tmp_path / "m", stdin=stdin
    )
    assert [json.loads(line)["source"] for line in done.stdout.splitlines()] == ["3.png"]
    assert [one["trained_on"] for one in predict(records, tmp_path / "m")] == [True, False]


def test_the_embedded_model_is_small():
    assert sum(path.stat().st_size for path in EMBEDDED.iterdir()) < 50_000_000


def test_overwrite_replaces_only_a_model_of_ours_and_only_its_files(tmp_path):
    lessons = [bakery(1, "2", truth={"grossamount": "12.40"})]
    (tmp_path / "model.json").write_text("{}")
    with pytest.raises(ReceiptxError, match="not a model folder"):
        train(lessons, tmp_path, arch="trees", overwrite=True)
    folder = tmp_path / "model"
    train(lessons, folder, arch="trees")
    (folder / "bill.pdf").write_text("mine")
    folder.chmod(0o700)
    (folder / "model.json").chmod(0o600)
    train(lessons, folder, arch="trees", overwrite=True, seed=5)
    assert json.loads((folder / "model.json").read_text())["settings"]["seed"] == 5
    assert (folder / "bill.pdf").read_text() == "mine"
    assert [path.stat().st_mode & 0o777 for path in (folder, folder / "model.json")] == [
        0o700,
        0o600,
    ]


@pytest.mark.parametrize("gross", ["1204.50", "-1204.50"])
def test_a_creditors_sign_is_learned_whichever_the_embedded_model_gives(tmp_path, gross):
    def titled(number, **keys):
        text = INVOICE.replace("Rechnung\n", "Gutschrift\n").replace("0042", number)
        return record_of(text, source=number, **keys)

    truth = {"creditorname": "Holzbau Kranich GmbH", "grossamount": gross, "kind": "creditnote"}
    train([titled("0041", truth=truth)], tmp_path / "model", arch="trees")
    assert value_of(next(predict([titled("0050")], tmp_path / "model")), "grossamount") == gross


def test_corrections_raise_no_confidence_in_a_strangers_values(tmp_path):
    records = [{**record, "generated": False} for record in generate_records(24, 8)]
    train(records[:12], tmp_path / "model", arch="trees")
    pairs = zip(predict(records[12:]), predict(records[12:], tmp_path / "model"), strict=True)
    assert all(after["confidence"] <= before["confidence"] + 0.02 for before, after in pairs)
