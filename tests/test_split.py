from collections import Counter

import orjson
import pytest
from hypothesis import given
from hypothesis import strategies as st

from receiptx import split
from receiptx.errors import ReceiptxError
from receiptx.record.stream import encode
from receiptx.truth.creditors import creditor_groups


def archive(sizes):
    return [
        {"source": f"{shop}/{i}.png", "sha256": f"{shop} {i}", "truth": {"creditor": f"shop{shop}"}}
        for shop, size in enumerate(sizes)
        for i in range(size)
    ]


def named(*truths):
    return [{"source": f"{i}.png", "truth": truth} for i, truth in enumerate(truths)]


def side(records, name):
    return {record["source"] for record in records if record["split"] == name}


def creditors(records, name):
    return Counter(record["truth"]["creditor"] for record in records if record["split"] == name)


SIZES = st.lists(st.integers(1, 12), min_size=3, max_size=12)
SCENARIOS = st.sampled_from(["s1", "s2"])


@given(SIZES, st.integers(0, 9))
def test_s1_gives_each_creditor_its_share_to_within_one_document(sizes, seed):
    test = creditors(split(archive(sizes), "s1", seed=seed), "test")
    assert test.total() == max(round(0.2 * sum(sizes)), 1)
    share = test.total() / sum(sizes)
    assert all(abs(test[f"shop{shop}"] - share * size) < 1 for shop, size in enumerate(sizes))


def test_s1_tests_on_creditors_seen_in_training_where_it_can():
    records = split(archive([1, 1, 1, 1, 2, 2, 6, 6]), "s1")
    assert creditors(records, "test").keys() <= creditors(records, "train").keys()


@given(SIZES, st.floats(0.05, 0.95), st.integers(0, 9))
def test_s2_shares_no_creditor_and_leaves_no_side_empty(sizes, share, seed):
    records = split(archive(sizes), "s2", train=share, seed=seed)
    train, test = creditors(records, "train"), creditors(records, "test")
    assert train and test and not train & test


@given(SIZES, SCENARIOS, st.randoms())
def test_the_order_of_the_input_is_kept_and_decides_nothing(sizes, scenario, random):
    records = archive(sizes)
    shuffled = random.sample(records, len(records))
    again = split(shuffled, scenario)
    assert [record["source"] for record in again] == [record["source"] for record in shuffled]
    assert side(again, "test") == side(split(records, scenario), "test")


@given(SIZES, SCENARIOS)
def test_folds_test_every_document_once(sizes, scenario):
    records = archive(sizes)
    tests = [side(split(records, scenario, folds=3, fold=fold), "test") for fold in range(3)]
    assert all(tests)
    assert sorted(name for test in tests for name in test) == sorted(r["source"] for r in records)


@given(SIZES, SCENARIOS, st.integers(0, 9))
def test_copies_stay_together_even_under_another_creditor(sizes, scenario, seed):
    records = archive(sizes)
    records += [{**record, "source": f"copy of {record['source']}"} for record in records]
    records.append({**records[0], "truth": {"creditor": "shop1"}})
    sides = {(r["sha256"], r["split"]) for r in split(records, scenario, seed=seed)}
    assert len(sides) == sum(sizes)


@pytest.mark.parametrize("scenario", ["s1", "s2"])
def test_fraction_shrinks_only_the_training_side(scenario):
    runs = [split(archive([5] * 10), scenario, fraction=share) for share in (0.25, 0.5, 1)]
    quarter, half, whole = (side(records, "train") for records in runs)
    assert (len(quarter), len(half), len(whole)) == (10, 20, 40)
    assert quarter < half < whole
    assert side(runs[0], "test") == side(runs[2], "test")


def test_another_seed_gives_another_split():
    first, second = (split(archive([5] * 10), "s2", seed=seed) for seed in (0, 1))
    assert side(first, "test") != side(second, "test")


def test_spellings_of_one_name_are_one_creditor():
    names = [
        "Müller & Söhne GmbH",
        "MUELLER UND SOEHNE",
        "Muller&Sohne GmbH & Co. KG",
        "Müller & Söhne Filiale Nord",
        ["Mehlwerk AG", "Müller & Söhne"],
        "Mehlwerk",
    ]
    records = named(
        *({"creditorname": name} for name in names),
        {"creditor": "mill", "creditorname": "Mehlwerk AG"},
        {"creditorname": "Müller & Töchter GmbH"},
    )
    *same, other = creditor_groups(records)
    assert len(set(same)) == 1
    assert other not in same


def test_stated_creditors_stay_apart_under_one_name():
    records = named(*({"creditor": key, "creditorname": "Kiosk"} for key in ("north", "south")))
    assert len(set(creditor_groups(records))) == 2


@pytest.mark.parametrize(
    ("records", "options", "message"),
    [
        (archive([9]), {"scenario": "s2"}, "takes 2 creditors"),
        (archive([3, 3]), {"scenario": "s2", "folds": 3, "fold": 0}, "takes 3 creditors"),
        (archive([1]) * 2, {}, "takes 2 distinct documents"),
        (named({}, {}), {"scenario": "s2"}, "no record has a truth"),
        (archive([9]), {"folds": 3}, "go together"),
        (archive([9]), {"folds": 3, "fold": 3}, "from 0 to K - 1"),
        (archive([9]), {"train": 80}, "between 0 and 1"),
        (archive([9]), {"only": "Test"}, "train or test"),
    ],
)
def test_an_impossible_split_is_refused(records, options, message):
    with pytest.raises(ReceiptxError, match=message):
        split(records, **options)


def test_the_command_filters_and_reports_its_sizes(run):
    stdin = b"".join(map(encode, archive([2] * 5)))
    done = run("split", "--scenario", "s2", "--only", "test", stdin=stdin)
    assert done.returncode == 0
    assert [orjson.loads(line)["split"] for line in done.stdout.splitlines()] == ["test"] * 2
    assert b"train: 8 documents of 4 creditors" in done.stderr
    assert run("split").returncode == 2


@given(SCENARIOS, st.integers(0, 30))
def test_a_bill_scanned_alone_and_in_a_batch_stays_on_one_side(scenario, seed):
    truth = {"invoicenumber": "R 7", "documentdate": "2026-01-02", "grossamount": "5.00"}
    alone = {"source": "a.png", "sha256": "a", "truth": truth | {"creditorname": "Korn"}}
    part = {"source": "b.pdf", "sha256": "b", "part": 2, "parts": 2}
    part["truth"] = truth | {"invoicenumber": "r7", "creditorname": "Mühle GmbH"}
    records = split([alone, part, *archive([2, 2])], scenario, train=0.5, seed=seed)
    assert records[0]["split"] == records[1]["split"]


def test_the_bills_of_one_batch_go_to_both_sides():
    parts = [
        one | {"sha256": "b", "part": n, "parts": 4} for n, one in enumerate(archive([1] * 4), 1)
    ]
    assert len(side(split(parts, "s2", train=0.5), "test")) == 2
