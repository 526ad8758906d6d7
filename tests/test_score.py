import tracemalloc

import orjson
import pytest
from hypothesis import given
from hypothesis import strategies as st

from receiptx import score
from receiptx.record import FIELDS
from receiptx.record.stream import encode
from receiptx.scoring.counts import Share
from tests.pages import record_of

TRUTH = {
    "invoicenumber": "RE 17",
    "documentdate": "2024-04-03",
    "creditorname": "Kornblüte GmbH",
    "grossamount": "11.90",
    "netamount": "10.00",
}
NUMBER, DATE, NAME, GROSS, NET = FIELDS


def predicted(truth=TRUTH, keys=None, **values):
    fields = {name: {"value": value} for name, value in (TRUTH | values).items()}
    return {"source": "a.png", "truth": truth, "fields": fields, "status": "review", **(keys or {})}


def words(*triples, **keys):
    """A record of words, each given as text, true class and predicted class."""
    record = record_of(" ".join(text for text, _, _ in triples), **keys)
    for word, (_, label, given_class) in zip(record["pages"][0]["words"], triples, strict=True):
        word |= {"label": label, "predicted": given_class}
    return record


RIGHT = words(("Nr.", None, None), ("6674", NUMBER, NUMBER), ("9,00", GROSS, GROSS))
FIGURE_5A = words(("Nord", NAME, None), ("Haustechnik", NAME, NAME))
FIGURE_5B = words(("1.186,20", None, GROSS), ("225,38", None, None), ("1.411,58", GROSS, None))
FIGURE_5C = words(("Rechnung", None, NUMBER), ("Nr.", None, NUMBER), ("6674", NUMBER, NUMBER))


@pytest.mark.parametrize(
    ("record", "strict", "lenient"),
    [(RIGHT, 1, 1), (FIGURE_5A, 0, 0), (FIGURE_5B, 0, 0), (FIGURE_5C, 0, 1)],
)
def test_the_failures_of_figure_5_under_both_rules_for_none_words(record, strict, lenient):
    assert score([record]).token_dip == strict
    assert score([record], ignore_none_words=True).token_dip == lenient


def test_word_figures_worked_out_by_hand():
    figures = score([RIGHT, FIGURE_5A, FIGURE_5B, FIGURE_5C]).as_json()
    assert (figures["token_dip"], figures["token_documents"]) == (0.25, 4)
    assert figures["words"][NUMBER] == {"precision": 0.5, "recall": 1, "f1": 2 / 3, "wanted": 2}
    assert figures["words"][NAME] == {"precision": 1, "recall": 0.5, "f1": 2 / 3, "wanted": 2}
    assert figures["words"][GROSS]["f1"] == 0.5
    assert figures["words"][NET]["f1"] is None


def test_unmatched_and_wordless_documents_count_only_in_dip():
    unmatched = predicted(keys=FIGURE_5A | {"unmatched": [GROSS]}, grossamount="1.00")
    figures = score([predicted(keys=RIGHT), unmatched, predicted()]).as_json()
    assert (figures["token_dip"], figures["token_documents"]) == (1, 1)
    assert (figures["dip"], figures["documents"]) == (2 / 3, 3)


def test_a_class_that_is_not_judged_or_not_chosen_fails_no_document():
    assert score([words(("7", None, NUMBER), truth={GROSS: None})]).token_dip == 1
    assert score([FIGURE_5A], optional=[NAME]).token_dip == 1


def test_words_are_labelled_where_match_has_not_and_any_accepted_name_is_counted_apart():
    record = predicted({NAME: ["Brot AG", "Korn"]}, record_of("Korn\nBrot AG"), creditorname="Korn")
    record["pages"][0]["words"][0]["predicted"] = NAME
    figures = score([record]).as_json()
    assert (figures["dip"], figures["token_dip"], figures["token_dip_any_value"]) == (1, 0, 1)


@pytest.mark.parametrize(
    ("record", "dip"),
    [
        (predicted(invoicenumber="re17", creditorname="KORNBLUTE G.m.b.H.", netamount="10"), 1),
        (predicted(invoicenumber="RE-17"), 0),
        (predicted(grossamount="-11.90"), 0),
        (predicted({GROSS: "11.90"}, netamount="3.00"), 1),
        (predicted({NET: None}), 0),
        (predicted({NET: None}, netamount=None), 1),
        (predicted({NUMBER: [None, "5"]}, invoicenumber=None), 1),
        (predicted({NET: None}, {"status": "error"}, netamount=None), 0),
    ],
)
def test_when_a_document_is_right(record, dip):
    assert score([record]).dip == dip


def test_value_figures_worked_out_by_hand():
    records = [
        predicted(),
        predicted(netamount=None),
        predicted(netamount="1.00", grossamount="2.00"),
        predicted(TRUTH | {NET: None}, netamount=None),
    ]
    figures = score(records).as_json()
    assert figures["fields"][NET] == {
        "precision": 1 / 2, "recall": 1 / 3, "f1": 0.4, "wanted": 3, "accuracy": 1 / 2,
    }  # fmt: skip
    assert figures["dip_within"] == [0.5, 0.75, 1, 1, 1]
    assert score(records, optional=[NET]).dip == 0.75
    assert score(records, fields=[DATE, NAME]).dip == 1


def test_accepting_trades_documents_against_dip():
    figures = score(
        [
            predicted(keys={"status": "accept", "confidence": 0.99}),
            predicted(keys={"status": "accept", "confidence": 0.9}, netamount=None),
            predicted(keys={"confidence": 0.6, "trained_on": True}),
            predicted(keys={"confidence": 0.1}),
        ]
    ).as_json()
    assert (figures["accepted"], figures["dip_accepted"], figures["trained_on"]) == (0.5, 0.5, 1)
    by_line = {row["confidence"]: (row["accepted"], row["dip"]) for row in figures["trade_off"]}
    assert [by_line[at] for at in (0.5, 0.9, 0.95)] == [(0.75, 2 / 3), (0.5, 0.5), (0.25, 1)]


def test_item_cells_count_beside_their_amount():
    wanted = [
        {"amount": "2.00", "description": "Brot", "quantity": "2"},
        {"amount": "2.00", "description": "Milch"},
        {"amount": "-0.25", "description": "Pfand", "quantity": None},
    ]
    items = [
        {"amount": "2", "description": "MILCH", "quantity": "1"},
        {"amount": "2.00", "description": "Brot", "quantity": "2.0"},
        {"amount": "0.25", "description": "Pfand", "quantity": None},
    ]
    figures = score([predicted(TRUTH | {"items": wanted}, {"items": items})]).as_json()
    assert (figures["item_amount_f1"], figures["all_item_amounts"]) == (2 / 3, 0)
    f1 = [figures["items"][column]["f1"] for column in ("description", "quantity", "unitprice")]
    assert f1 == [2 / 3, 1, None]


def test_the_interval_is_wilsons():
    assert Share(8, 10).interval == pytest.approx((0.4902, 0.9433), abs=1e-4)


@given(st.lists(st.sets(st.sampled_from(FIELDS)), min_size=1, max_size=20))
def test_dip_is_the_share_without_a_miss_and_bounds_every_field(wrong):
    figures = score(predicted(**dict.fromkeys(names)) for names in wrong).as_json()
    low, high = figures["dip_interval"]
    assert 0 <= low <= figures["dip"] == wrong.count(set()) / len(wrong) <= high <= 1
    assert all(figures["dip"] <= field["accuracy"] for field in figures["fields"].values())
    assert figures["dip_within"] == sorted(figures["dip_within"])


def test_memory_does_not_grow_with_the_documents():
    def peak(count):
        tracemalloc.start()
        score(predicted(keys={"source": f"{i}.png"}, netamount=str(i)) for i in range(count))
        try:
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    peak(200)
    assert peak(2000) < peak(200) + 20_000


HALF = encode(predicted()) + encode(predicted(netamount="9.00"))
NO_TRUTH = encode({"source": "b.png", "status": "accept"})


@pytest.mark.parametrize(
    ("stdin", "options", "status"),
    [
        (HALF, ["--min-dip", 0.5, "--min-f1", 0.5, "--min-documents", 2], 0),
        (HALF, ["--min-dip", 0.51], 1),
        (HALF, ["--min-f1", 0.51], 1),
        (HALF, ["--min-documents", 3], 1),
        (HALF, ["--min-dip", 1, "--optional", "netamount"], 0),
        (HALF, ["--min-dip", "nan"], 2),
        (HALF, ["--fields", "grossamount,total"], 2),
        (HALF + NO_TRUTH, [], 0),
        (HALF + NO_TRUTH, ["--min-dip", 0.1], 2),
        (b"", [], 2),
    ],
)
def test_the_exit_status_of_a_gate(run, stdin, options, status):
    assert run("score", *options, stdin=stdin).returncode == status


def test_without_any_truth_it_counts_the_accepted_and_says_how_to_supply_truth(run):
    done = run("score", stdin=NO_TRUTH)
    assert done.returncode == 2
    assert b"1 of 1 documents accepted" in done.stdout
    assert b"--truth FILE" in done.stderr


def test_json_is_one_object_with_creditors_and_errors(run):
    done = run("score", "--json", "--errors", "--by", "creditor", stdin=HALF * 2)
    figures = orjson.loads(done.stdout)
    assert figures["creditors"] == [
        {"creditor": "Kornblüte GmbH", "documents": 4, "dip": 0.5, "wrong": {NET: 2}}
    ]
    miss = {"field": NET, "wanted": ["10.00"], "given": "9.00"}
    assert [failure["misses"] for failure in figures["errors"]] == [[miss], [miss]]


def test_tables_show_a_documents_text_as_text(run):
    record = predicted({NAME: "[/bold]Korn\x1b[2J"})
    shown = run("score", "--errors", "--by", "creditor", stdin=encode(record)).stdout.decode()
    assert shown.count("[/bold]Korn") == 2
    assert "\x1b" not in shown
    assert 'given "Kornblüte GmbH"' in shown


def test_truth_from_a_table_replaces_the_records_own(run, tmp_path):
    (tmp_path / "truth.jsonl").write_text('{"source": "a.png", "grossamount": "11.90"}\n')
    done = run("score", "--json", "--truth", tmp_path / "truth.jsonl", stdin=HALF)
    assert orjson.loads(done.stdout)["dip"] == 1


def test_the_report_leads_with_the_errors_then_the_dip_and_keeps_the_rest_for_a_flag(run):
    short = run("score", "--errors", stdin=HALF).stdout.decode()
    order = ["a.png (review)", "0 of 2 documents accepted", "DIP 0.500", "Integrity", "F1"]
    assert sorted(order, key=short.index) == order
    assert "some fields wrong" not in short
    assert "some fields wrong" in run("score", "--all", stdin=HALF).stdout.decode()


def test_a_gate_names_the_documents_without_truth(run):
    mail = encode({"source": "c.eml", "member": "d.pdf", "part": 2, "parts": 2})
    said = run("score", "--min-dip", 0.1, stdin=HALF + NO_TRUTH + mail).stderr.decode()
    assert "b.png; c.eml: d.pdf, part 2" in said


def test_any_key_of_the_truth_groups_the_documents():
    records = [
        predicted(TRUTH | {"country": "AT"}, netamount="1.00"),
        predicted(TRUTH | {"country": "DE"}),
        predicted(),
    ]
    groups = score(records, by="country").as_json()["groups"]
    assert [(g["value"], g["dip"]) for g in groups] == [("AT", 0), ("(unknown)", 1), ("DE", 1)]


def test_a_users_own_column_groups_the_documents(run, tmp_path):
    (tmp_path / "t.csv").write_text("source;grossamount;Cost Centre\na.png;11,90;Küche\n")
    done = run("score", "--json", "--truth", tmp_path / "t.csv", "--by", "Cost Centre", stdin=HALF)
    assert [group["value"] for group in orjson.loads(done.stdout)["groups"]] == ["Küche"]
    assert not done.stderr


def test_a_key_that_no_truth_has_is_reported(run):
    assert b"the key 'colour'" in run("score", "--by", "colour", stdin=HALF).stderr


def test_a_script_can_judge_only_the_checked_rows_of_a_sheet(tmp_path):
    sheet = tmp_path / "t.csv"
    sheet.write_text("source;grossamount;checked\na.png;11,90;x\nb.png;5,00;\n")
    records = [predicted({}, {"source": source}) for source in ("a.png", "b.png")]
    assert score(records, truth=sheet).without_truth == 1
    report = score(records, truth=sheet, only_checked=True)
    assert (report.documents, report.without_truth, report.dip) == (1, 0, 1)


def test_a_script_can_compare_with_a_file_of_records(tmp_path):
    (tmp_path / "old.jsonl").write_bytes(encode(named("a.png", grossamount="1.00")))
    assert score([named("a.png")], against=tmp_path / "old.jsonl").comparison.count("fixed") == 1


def named(source, **values):
    return predicted(keys={"source": source}, **values)


def test_two_models_are_compared_on_the_documents_that_both_have(run, tmp_path):
    old = [named("a", netamount="1.00"), named("b"), named("c"), named("d", netamount="2.00")]
    new = [named("d"), named("a"), named("b", invoicenumber="9"), named("c"), named("e")]
    compared = score(new, against=old).as_json()["comparison"]
    assert (compared["before"]["dip"], compared["after"]["dip"]) == (0.5, 0.75)
    assert [compared[key] for key in ("fixed", "broken", "unpaired", "chance")] == [2, 1, 1, 1]
    (tmp_path / "old").write_bytes(b"".join(map(encode, old)))
    shown = run("score", "--against", tmp_path / "old", stdin=b"".join(map(encode, new))).stdout
    assert 'broken: b (review)\n  invoicenumber: "RE 17" -> "9", wanted "RE 17"' in shown.decode()


def test_the_chance_of_a_difference_is_the_sign_tests():
    old = [named(str(i), netamount="10.00" if i < 2 else "1.00") for i in range(10)]
    new = [named(str(i), netamount="1.00" if i < 2 else "10.00") for i in range(10)]
    assert score(new, against=old).comparison.chance == 2 * (1 + 10 + 45) / 1024


def test_a_record_that_hides_a_bill_counts_both_as_wrong():
    hiding = predicted({"bills": [TRUTH, TRUTH | {GROSS: "5.00"}]}, {"status": "accept"})
    figures = score([hiding, predicted()]).as_json()
    assert [figures[key] for key in ("documents", "dip", "dip_accepted")] == [3, 1 / 3, 0]
    assert figures["wrongly_cut"] == 1


@pytest.mark.parametrize(
    ("rows", "parts", "documents", "dip"),
    [([1, 2], 2, 2, 1), ([1, 2], 1, 2, 0), ([1, 2, 3], 2, 3, 0), ([""], 2, 2, 0), ([2], 3, 1, 1)],
)
def test_a_table_that_cuts_a_file_in_another_way_makes_it_wrong(
    run, tmp_path, rows, parts, documents, dip
):
    table = "source;part;grossamount\n" + "".join(f"a.png;{row};11,90\n" for row in rows)
    (tmp_path / "t.csv").write_text(table)
    records = (predicted({}, {"part": n + 1, "parts": parts}) for n in range(parts))
    done = run(
        "score", "--json", "--truth", tmp_path / "t.csv", stdin=b"".join(map(encode, records))
    )
    figures = orjson.loads(done.stdout)
    assert (figures["documents"], figures["dip"]) == (documents, dip)
