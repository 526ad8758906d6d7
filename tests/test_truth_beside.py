"""Which JSON files beside a document are its truth."""

import pytest

from receiptx.errors import DocumentError
from receiptx.truth.files import truths_in


@pytest.mark.parametrize(
    "text",
    [
        '{"items": 3}',
        '{"items": ["Tee", "Kaffee"]}',
        '{"items": [{"sku": "T1", "quantity": 2, "price": 1.599}]}',
        '{"id": 7, "items": [{"description": "Tee", "quantity": 2, "amount": 1999}]}',
        '{"orderNumber": "77", "currency": "EUR", "total": 1.5, "items": {"T1": 2}}',
        '{"invoiceNumber": "9", "shop": "Tee", "status": "paid", "buyer": {}, "items": 2}',
        '[{"order": 1, "currency": "EUR"}, {"order": 2, "currency": "EUR"}]',
        '{"order": 1, "items": [{"sku": "T1",',
        "callback(1)",
    ],
)
def test_a_shops_json_is_no_truth_and_no_failure(text):
    assert truths_in(text.encode(), "order.json") == {}


@pytest.mark.parametrize(
    ("text", "key"),
    [
        ('{"ordernumber": "77", "note": "a", "by": "b", "seen": true}', "ordernumber"),
        ('{"Gross Amount": "1.00", "note": "a"}', "grossamount"),
        ('{"items": [{"description": "Tee", "amount": "1.00", "note": "a"}]}', "items"),
        ('{"items": []}', "items"),
        ('{"currency": "EUR"}', "currency"),
    ],
)
def test_truth_may_hold_few_fields_and_keys_of_its_own(text, key):
    assert key in truths_in(text.encode(), "order.json")[""]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"{grossamount: 4.73}", "not JSON"),
        (b"{'Gross Amount': '4.73'}", "not JSON"),
        (b'{"grossamount": "4.73", "items": 3}', "not a list"),
        (b'{"items": [{"description": "Tee", "amount": "4 73"}]}', "not an amount"),
        (b'{"items": [{"description": "Tee", "amount": "4.73"},]}', "not JSON"),
        ('{"grossamount": "4.73"}'.encode("utf-16"), "not UTF-8"),
    ],
)
def test_truth_with_a_typing_error_still_gets_its_message(data, cause):
    with pytest.raises(DocumentError, match=rf"order\.json.*{cause}"):
        truths_in(data, "order.json")
