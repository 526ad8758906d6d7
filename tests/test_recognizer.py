"""The small recogniser, its training, and the second reading of doubtful words."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from receiptx.reading.ocr import rereading, runs
from receiptx.reading.ocr.merging import merged
from receiptx.reading.ocr.recognition import QUICK, SMALL, Transcript, as_input, decode, recognize
from receiptx.reading.ocr.runs import Run, first_reading
from receiptx.reading.ocr.spacing import words_of
from receiptx.reading.picture.strips import Strip, cut
from receiptx.system.inference import open_session
from tests.prints import receipt


def line(text):
    page = np.asarray(receipt([(text, "")]))
    (cutout,) = cut(page, Strip(20, 36, page.shape[1], 80), 26)
    return cutout


def words(run):
    return [word["text"] for word in words_of(run.cutout, run.transcript)]


@pytest.mark.parametrize("text", ["Summe EUR 1.047,25", "Bäckerei Süß & Söhne", "Nr. 2026/0815-B"])
def test_the_small_recogniser_reads_a_clean_line_alone(text):
    cutout = line(text)
    run = first_reading(cutout)
    assert run.transcript is recognize(cutout, SMALL)
    assert words(run) == text.split()


def test_a_line_that_the_small_recogniser_makes_little_of_goes_to_the_large_one():
    cutout = line("Freitag")
    overturned = replace(cutout, pixels=np.flip(cutout.pixels))
    assert first_reading(overturned).transcript is recognize(overturned, QUICK)


@pytest.mark.parametrize("is_text", [True, False])
def test_a_long_line_that_the_small_recogniser_cannot_read_is_sampled_first(monkeypatch, is_text):
    text = "Rechnung vom Freitag dem dritten" if is_text else "/\\" * 25
    cutout, shares = line(text), []

    def blind_when_small(part, effort):
        if effort is SMALL:
            return reading("?")
        shares.append(len(part.inked) / len(cutout.inked))
        return recognize(part, effort)

    monkeypatch.setattr(runs, "recognize", blind_when_small)
    assert words(first_reading(cutout)) == text.split() * is_text
    assert shares[0] < 0.5 and shares[1:] == [1] * is_text


@pytest.mark.parametrize(("doubts", "wanted"), [({"*": 0.5}, "1,50"), ({"1": 0.5}, "7,50")])
def test_stars_before_a_figure_are_no_reason_to_read_it_again_but_its_digits_are(doubts, wanted):
    cutout = line("*****7,50")
    misread = replace(reading("*****1,50", **doubts), centres=np.linspace(15, 160, 9))
    (run,) = rereading.reread([Run(cutout, misread, by_small=True)], 26)
    assert run.transcript.text.lstrip("*") == wanted


def test_only_the_doubtful_word_is_read_again(monkeypatch):
    cutout, widths = line("4711 Roggenbrot 18,30 Stück"), []
    first = recognize(cutout, SMALL)
    chances = np.where(np.arange(len(first.text)) == first.text.index("8"), 0.5, 1.0)
    misread = replace(first, text=first.text.replace("8", "6"), chances=chances)

    def measured(part, effort):
        widths.append(len(part.inked) / len(cutout.inked))
        return recognize(part, effort)

    monkeypatch.setattr(rereading, "recognize", measured)
    monkeypatch.setattr(rereading, "HEAD_LINES", 0)
    (run,) = rereading.reread([Run(cutout, misread)], 26)
    assert words(run) == ["4711", "Roggenbrot", "18,30", "Stück"]
    assert widths == [pytest.approx(0.22, abs=0.06)]


def reading(text, **doubts):
    chances = np.array([doubts.get(character, 1.0) for character in text])
    return Transcript(text, chances, chances, np.arange(len(text)) * 8.0, np.zeros(len(text) - 1))


@pytest.mark.parametrize(
    ("first", "second", "wanted"),
    [
        (reading("Hotei", i=0.5), reading("Hotel"), "Hotel"),
        (reading("Hotel"), reading("Hotei", i=0.5), "Hotel"),
        (reading("Hotei", i=0.5), reading("HXotel", X=0.4), "Hotel"),
        (reading("10,70"), reading("10,7"), "10,70"),
        (reading("10,7x", x=0.4), reading("10,7"), "10,7"),
    ],
)
def test_the_surer_reading_stands_at_each_place(first, second, wanted):
    assert merged(first, 0, len(first.text), second, 0).text == wanted


def test_a_character_that_two_sure_readings_dispute_is_doubtful():
    assert merged(reading("18"), 0, 2, reading("16"), 0).chances.tolist() == [1, pytest.approx(0.5)]


@given(st.text("ab"), st.text("ab", min_size=1), st.text("ab"), st.text("abx", min_size=1))
def test_merging_changes_only_the_words_that_were_read_again(before, old, after, new):
    start = len(before)
    both = merged(reading(before + old + after), start, start + len(old), reading(new), 7)
    assert both.text.startswith(before) and both.text.endswith(after)
    assert len(both.text) == len(both.chances) == len(both.centres) == len(both.spaces) + 1
    assert (np.diff(both.centres) >= 0).all()
    assert not after or both.spaces[-len(after)] == 1


def test_training_overfits_a_few_lines_and_exports_them(tmp_path, monkeypatch):
    pytest.importorskip("torch")
    from builds.recognizer import fitting
    from builds.recognizer.lines import line_of
    from builds.recognizer.network import export

    monkeypatch.setattr(fitting, "BATCH_FRAMES", 100)
    lines = [line_of(line(text), text) for text in ("ab1", "1ba", "b1a")]
    export(fitting.fit(lines, "ab1", 200, print), "ab1", tmp_path / "small.onnx")
    session = open_session((tmp_path / "small.onnx").read_bytes())
    for pixels, text in lines:
        (output,) = session.run(None, {"x": as_input(pixels[None, None])})
        assert decode(output[0], "ab1", 8).text == text
