"""The decoder alone, with scorers whose scores are given."""

from decimal import Decimal

import numpy as np
import pytest

from receiptx.bill.candidates import spelled
from receiptx.bill.decode import decode
from receiptx.bill.scores import Scorer, score
from receiptx.document.analysis import Document
from receiptx.training.examples import proposals_of
from tests.pages import page_of
from tests.test_predict import RECEIPT

RIGHT = {"grossamount": {"12.40": 9}, "netamount": {"11.59": 9}, "kind": {"receipt": 9}}


class Given(Scorer):
    def __init__(self, name, logits):
        self.name, self.logits = name, logits

    def prepare(self, proposals, earlier):
        def logits(field, candidates):
            given = self.logits.get(field)
            return given and np.array([given.get(spelled(one.value), 0.0) for one in candidates])

        return logits


def decoded(*logits, text=RECEIPT, weights=None, origin="ocr"):
    proposals = proposals_of(Document([page_of(text) | {"origin": origin}]))
    scorers = [Given(str(number), one) for number, one in enumerate(logits)]
    return decode(proposals, score(proposals, scorers, weights or {}))


def test_the_kind_gives_amounts_taxes_and_items_their_sign():
    bill = decoded(RIGHT | {"kind": {"creditnote": 9}})
    assert (bill.gross, bill.net) == (Decimal("-12.40"), Decimal("-11.59"))
    assert list(bill.taxes) == [{"rate": "7", "net": "-11.59", "tax": "-0.81"}]
    assert [item["amount"] for item in bill.items] == ["-4.90", "-7.50"]


def test_kinds_that_are_booked_alike_stand_together_against_a_credit_note():
    bill = decoded(RIGHT | {"kind": {"receipt": 9, "invoice": 8.9, "creditnote": 9.2}})
    assert (bill.kind, bill.gross) == ("receipt", Decimal("12.40"))


def test_the_taxes_decide_between_two_totals_that_score_alike():
    assert decoded(RIGHT | {"grossamount": {"7.50": 9.1, "12.40": 9}}).gross == Decimal("12.40")


@pytest.mark.parametrize(("weight", "gross"), [(1.0, "4.90"), (0.1, "12.40")])
def test_scores_add_up_by_their_weights(weight, gross):
    other = {"grossamount": {"4.90": 20}}
    assert decoded(RIGHT, other, weights={"1": {"grossamount": weight}}).gross == Decimal(gross)


@pytest.mark.parametrize(("origin", "number"), [("ocr", "4701155"), ("pdf", "47O1155")])
def test_a_pdfs_own_text_is_never_mended(origin, number):
    wish = {"invoicenumber": {"4701155": 12, "47O1155": 9}}
    bill = decoded(RIGHT | wish, text=RECEIPT.replace("4711", "47O1155"), origin=origin)
    assert bill.fields["invoicenumber"].value == number


def test_a_net_that_no_tax_leads_from_gives_way_to_one_that_adds_up():
    text = "Auslagen    400,00\nGebühr    20,00\nMwSt 19 %    3,80\nSumme    423,80"
    proposals = proposals_of(Document([page_of(text)]))
    given = RIGHT | {"grossamount": {"423.80": 9}, "netamount": {"400.00": 9, "420.00": 8}}
    assert decode(proposals, score(proposals, [Given("given", given)], {})).net == Decimal("420.00")
