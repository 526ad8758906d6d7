import string

import pytest
from hypothesis import given
from hypothesis import strategies as st

from receiptx.record.reasons import Reason, translate


@pytest.mark.parametrize("reason", Reason)
def test_every_reason_has_its_german_with_the_same_values(reason):
    english, german = reason.english, reason.german
    values = {name: f"<{name}>" for _, name, _, _ in string.Formatter().parse(english) if name}
    assert translate(reason(**values), "de") == german.format(**values)
    assert all(value in german.format(**values) for value in values.values())


@given(st.text(max_size=20))
def test_a_documents_text_passes_through_unchanged(value):
    reason = Reason.UNCONFIRMED("creditorname", value=value, confidence="0.50")
    assert translate(reason, "de", {"creditorname": "Kreditor"}).startswith(f'Kreditor: "{value}"')
    assert translate(reason, "en") == reason


def test_an_unknown_reason_stays():
    assert translate("made by: another tool", "de") == "made by: another tool"
