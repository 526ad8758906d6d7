"""The table that `predict` prints on a terminal."""

import io
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from receiptx.cli.verdicts import print_verdicts
from receiptx.record.validation import checked
from tests.bills import bill, failure


def table_of(*records, columns=80):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("COLUMNS", str(columns))
        patch.setenv("TERM", "xterm")
        print_verdicts(map(checked, records), output := io.BytesIO())
    return re.sub(r"\x1b\[[\d;]*m", "", output.getvalue().decode()).splitlines()


def test_a_row_shows_currency_kind_member_and_part():
    record = bill("post.eml") | {"member": "scan.pdf", "part": 2, "parts": 3, "kind": "creditnote"}
    record["fields"]["currency"] = {"value": "SEK", "confidence": 1, "origin": "text"}
    _, title, values, *_ = table_of(record)
    assert title == "accept  post.eml > scan.pdf, part 2 (credit note)"
    assert values.split()[2:] == ["0042", "2026-06-09", "1234.50", "1153.74", "SEK"]


def test_a_duplicate_is_named_and_not_counted_as_accepted():
    assert table_of(bill("a"), failure("b"), bill("copy"))[-4:] == [
        "duplicate  copy",
        "  the same bill as a",
        "",
        "1 accepted, 0 to review, 1 duplicate, 1 failed",
    ]


@given(
    number=st.text("0123456789-/RE", min_size=1, max_size=60),
    cents=st.integers(-(10**13), 10**13),
    name=st.lists(st.text("abcö株", min_size=1, max_size=25), min_size=1, max_size=5),
)
def test_no_value_is_broken_at_80_columns(number, cents, name):
    amount = f"{cents / 100:.2f}"
    values = {"invoicenumber": number, "grossamount": amount, "netamount": amount}
    lines = table_of(bill(creditorname=" ".join(name), **values))
    assert {number, amount, "2026-06-09", *name} <= set(" ".join(lines).split())
    assert max(map(len, lines)) <= 80
