"""A page in two dimensions, and the tokens that the encoder reads of it."""

from datetime import date

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from receiptx.bill.extras.buyer import trimmed
from receiptx.bill.proposing.dates import date_candidates
from receiptx.bill.proposing.names import names_at
from receiptx.bill.proposing.numbers import number_candidates
from receiptx.bill.proposing.spelling import WordCounts
from receiptx.document.analysis import Document
from receiptx.document.lines import Span
from receiptx.scorers.encoder.relations import RELATIONS
from receiptx.scorers.encoder.tokens import MOST_TOKENS
from receiptx.scorers.encoder.view import PIECES_A_TOKEN, View
from tests.pages import page_of

LETTER = """
Hansen Sanitär- und           Rechnung Nr.    Datum
Heizungsbau GmbH              2026-           3. Mai 2026
Am Deich 4                    00417
25813 Husum

Wartung der Heizung                            1.190,00
"""


def document_of(text):
    return Document([page_of(text)])


def tokens_of(text):
    return [token.text for token in View(document_of(text)).tokens]


def test_blocks_that_stand_side_by_side_do_not_interleave():
    blocks = [[cell.span.text for cell in block] for block in document_of(LETTER).blocks.all]
    assert blocks == [
        ["Hansen Sanitär- und", "Heizungsbau GmbH", "Am Deich 4", "25813 Husum"],
        ["Rechnung Nr.", "2026-", "00417"],
        ["Datum", "3. Mai 2026"],
        ["Wartung der Heizung"],
        ["1.190,00"],
    ]


def test_a_value_that_wraps_is_one_run_of_tokens_and_ends_with_its_block():
    view = View(document_of(LETTER))
    first = tokens_of(LETTER).index("2026-")
    assert [span.text for span in view.spans(first, 2)] == ["2026-", "00417"]
    assert view.reach[first] == 2
    assert [span.text for span in view.spans(0, 5)] == ["Hansen Sanitär- und", "Heizungsbau GmbH"]


def test_a_date_and_spaced_letters_are_one_token_and_a_glued_label_is_its_own():
    assert tokens_of("R E C H N U N G vom 3. Mai 2026 Nr.4711 Kunde:88") == [
        "R E C H N U N G", "vom", "3. Mai 2026", "Nr.", "4711", "Kunde:", "88",
    ]  # fmt: skip


def test_a_long_document_keeps_its_head_its_totals_and_its_foot_in_view():
    items = "\n".join(f"Schraube verzinkt M{size} sehr lang     1,00" for size in range(300))
    tokens = tokens_of(f"Dorn GmbH\n3.5.2026\n{items}\nSumme   600,00\n{items}\nwww.dorn.example")
    assert len(tokens) <= MOST_TOKENS
    assert {"Dorn", "600,00", "www.dorn.example"} <= set(tokens)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.text("aB19 .,:/-€\n", min_size=1, max_size=120).filter(str.strip))
def test_the_tokens_hold_every_character_once(text):
    view = View(document_of(text))
    assert sorted("".join(one.text for one in view.tokens).replace(" ", "")) == sorted(
        "".join(text.split())
    )
    inputs = view.inputs(lambda word: [2] * PIECES_A_TOKEN)
    assert np.isfinite(inputs["traits"]).all()
    assert 0 <= inputs["relations"].min() <= inputs["relations"].max() < RELATIONS


def test_a_date_that_wraps_within_its_block_is_a_candidate():
    text = "Bestellt am 2.      Lieferung\nNovember 2026       frei Haus"
    assert date(2026, 11, 2) in [one.value for one in date_candidates(document_of(text))]


def test_neither_half_of_a_number_that_wraps_at_a_hyphen_is_a_candidate():
    numbers = {one.value for one in number_candidates(document_of(LETTER))}
    assert "2026-00417" in numbers
    assert not numbers & {"2026", "00417"}


def test_a_label_that_wraps_at_a_hyphen_is_no_part_of_the_number():
    text = "Datum          Rechnungs-\n3.5.2026       4711"
    assert "4711" in {one.value for one in number_candidates(document_of(text))}


@pytest.mark.parametrize(
    ("printed", "name"),
    [
        ("Nordlicht Software GmbH\nEinkauf", "Nordlicht Software GmbH"),
        ("An die\nNordlicht Software AG", "Nordlicht Software AG"),
        ("Nordlicht GmbH & Co.\nHandels KG", "Nordlicht GmbH & Co. Handels KG"),
        ("Nordlicht UG\n(haftungsbeschränkt)", "Nordlicht UG (haftungsbeschränkt)"),
        ("Gasthof\nNordlicht", "Gasthof Nordlicht"),
    ],
)
def test_a_buyer_loses_the_lines_that_are_no_part_of_its_name(printed, name):
    document = document_of(printed)
    spans = [Span(line, 0, len(line.text)) for line in document.lines]
    assert trimmed(next(names_at(document, spans, WordCounts(document)))).value == name
