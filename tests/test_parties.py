"""Choosing the seller and its name, from given scores."""

from math import log

import numpy as np

from receiptx.bill.decode import choose
from receiptx.bill.scores import Scores
from receiptx.document.analysis import Document
from receiptx.document.lines import Span
from receiptx.training.examples import proposals_of
from tests.pages import page_of

LETTER = """
KRANICH

Kranich Bürobedarf GmbH, Am Markt 1, 10115 Berlin

Nordlicht Software GmbH
Hafenweg 3
20457 Hamburg

Summe      119,00
"""


def seller(trees, encoder, buyer=None):
    """Each scorer is given as the chances of some names."""
    proposals = proposals_of(Document([page_of(LETTER)]))
    named = [line for line in proposals.document.lines if line.text == buyer]
    proposals.add("buyername", [[Span(line, 0, len(line.text))] for line in named])

    def judge(chances):
        def logits(field, candidates):
            known = {buyer: 1.0} if field == "buyername" else chances
            return np.array([log(known.get(one.value, 1e-4)) for one in candidates])

        return logits

    scores = Scores({"trees": judge(trees), "encoder": judge(encoder)}, {})
    return choose(proposals, scores)["creditorname"][0].value


def test_a_firms_mentions_count_together():
    shares = {"KRANICH": 0.33, "Kranich Bürobedarf GmbH": 0.27, "Nordlicht Software GmbH": 0.4}
    assert seller(shares, dict.fromkeys(shares, 0.5)) == "KRANICH"


def test_the_buyer_is_not_the_seller():
    shares = {"KRANICH": 0.2, "Nordlicht Software GmbH": 0.8}
    alike = dict.fromkeys(shares, 0.5)
    assert seller(shares, alike) == "Nordlicht Software GmbH"
    assert seller(shares, alike, buyer="Nordlicht Software GmbH") == "KRANICH"


def test_the_legal_name_is_preferred_to_the_logo_only_if_it_is_clean():
    shares = {"KRANICH": 0.7, "Kranich Bürobedarf GmbH": 0.3}
    assert seller(shares, dict.fromkeys(shares, 0.99)) == "Kranich Bürobedarf GmbH"
    assert seller(shares, {"KRANICH": 0.99, "Kranich Bürobedarf GmbH": 0.4}) == "KRANICH"
