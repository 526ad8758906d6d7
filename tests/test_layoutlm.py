import math
import os
import pty
import string
import subprocess
import sys
from contextlib import nullcontext, suppress
from dataclasses import replace
from random import Random

import orjson
import pytest

from receiptx import predict, score
from receiptx.errors import ReceiptxError
from receiptx.record.stream import encode
from receiptx.training.layoutlm.settings import PRESETS, Settings
from receiptx.training.loop.watcher import Watcher
from tests.pages import page_of, record_of

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

from receiptx.scorers.layoutlm.network import LayoutLm, inputs_of  # noqa: E402
from receiptx.training.layoutlm.examples import LabelledWindows, batches_of, examples_of  # noqa: E402
from receiptx.training.layoutlm.fitting import fit, validator  # noqa: E402
from receiptx.training.layoutlm.losses import document_loss  # noqa: E402
from receiptx.training.loop.checkpoint import Checkpoint  # noqa: E402


def receipt(i, **keys):
    """A receipt of two pages and two windows, whose total comes last."""
    name = ["Kornblume", "Nordlicht", "Farbtopf", "Radhaus", "Lesezeit"][i % 5] + " GmbH"
    gross, net = f"{1.19 * (i + 1):.2f}", f"{i + 1}.00"
    truth = {
        "invoicenumber": f"{710 + i}",
        "documentdate": f"2024-03-{10 + i}",
        "creditorname": name,
        "grossamount": gross,
        "netamount": net,
    }
    front = f"{name}\nRechnung Nr. {710 + i}\nDatum {10 + i}.03.2024\n" + "Ware\n" * (i % 3)
    back = f"Vielen Dank bis bald\nNetto {net}\nSumme {gross}"
    return record_of(front, back, source=f"{i}.png", truth=truth, **keys)


FIVE = [receipt(i) for i in range(5)]


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    """Settings for a random LayoutLM that sees 64 characters at a time."""
    folder = tmp_path_factory.mktemp("tiny")
    characters = string.ascii_lowercase + string.digits + ".,"
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *characters]
    vocabulary += [f"##{character}" for character in characters]
    (folder / "vocab.txt").write_text("\n".join(vocabulary))
    config = transformers.LayoutLMConfig(
        vocab_size=len(vocabulary), hidden_size=32, num_hidden_layers=1, num_attention_heads=2,
        intermediate_size=64, max_position_embeddings=64,
    )  # fmt: skip
    torch.set_num_threads(1)
    torch.manual_seed(0)
    transformers.LayoutLMModel(config).save_pretrained(folder)
    return Settings(base=str(folder), device="cpu", epochs=3, learning_rate=0.01)


def test_a_tiny_network_overfits_five_documents(tiny, tmp_path):
    history = fit(FIVE, tmp_path, replace(tiny, epochs=25), Watcher()).history
    report = validator(LayoutLm.load(tmp_path), FIVE)()
    assert (report.dip, report.token_dip) == (1, 1)
    assert history[0].loss > 10 * history[-1].loss


def test_the_papers_preset_lowers_the_loss(tiny, tmp_path):
    settings = replace(PRESETS["paper"], base=tiny.base, epochs=8)
    history = fit(FIVE, tmp_path, settings, Watcher()).history
    assert history[-1].loss < history[0].loss


class Killed(Watcher):
    def epoch_done(self, history):
        if len(history) == 2:
            raise KeyboardInterrupt


@pytest.mark.parametrize("half", [None, torch.float16], ids=["32 bits", "an older GPU's 16 bits"])
def test_a_resumed_run_ends_as_an_unbroken_one(tiny, tmp_path, monkeypatch, half):
    for module in ("scorers.layoutlm.network", "training.layoutlm.fitting"):
        monkeypatch.setattr(f"receiptx.{module}.half_precision", lambda device: half)
    monkeypatch.setattr("receiptx.training.loop.checkpoint._WORK_A_SAVE", 0)
    whole, broken = tmp_path / "whole", tmp_path / "broken"
    whole.mkdir(), broken.mkdir()
    fit(FIVE, whole, tiny, Watcher())
    with pytest.raises(KeyboardInterrupt):
        fit(FIVE, broken, tiny, Killed())
    with pytest.raises(ReceiptxError, match="other seed, documents"):
        fit(FIVE[1:], broken, replace(tiny, seed=1), Watcher())
    assert [epoch.epoch for epoch in fit(FIVE[::-1], broken, tiny, Watcher()).history] == [1, 2, 3]
    assert (whole / "model.safetensors").read_bytes() == (broken / "model.safetensors").read_bytes()


def test_padding_a_batch_changes_no_word(tiny):
    network = LayoutLm.load(tiny.base, "cpu")
    network.model.eval()
    windows = [w for record in FIVE for e in examples_of(record, network) for w in e.windows]
    assert len({len(window.tokens) for window in windows}) > 1
    outputs = network.model(**inputs_of(windows)).logits
    together = torch.cat([one.by_word(own) for one, own in zip(windows, outputs, strict=True)])
    assert torch.allclose(together, network.logits(windows, 1), atol=0.01)


def test_a_batch_on_another_device_leaves_no_tensor_behind_on_the_cpu(tiny, monkeypatch):
    """Torch's `meta` device computes nothing, and refuses a CPU's tensors as a GPU would."""
    monkeypatch.setattr(torch, "autocast", lambda *_, **__: nullcontext())
    network = LayoutLm.load(tiny.base, "cpu")
    network = replace(network, model=network.model.to("meta"), device=torch.device("meta"))
    [example] = examples_of(FIVE[0], network)
    document_loss(network.logits(example.windows, 2), example, tiny).backward()
    assert network.model.classifier.weight.grad.device.type == "meta"


def test_only_a_large_archive_gets_several_documents_a_step(tiny):
    examples = list(examples_of(FIVE[0], LayoutLm.load(tiny.base, "cpu")))
    assert {len(batch) for batch in batches_of(examples * 100, None, Random(0))} == {1}
    assert {len(batch) for batch in batches_of(examples * 2000, None, Random(0))} == {10}
    assert {len(batch) for batch in batches_of(examples * 2000, 8, Random(0))} == {8}


def test_odd_words_and_empty_pages_get_probabilities(tiny):
    pages = [page_of("[SEP] \u200b " + "x" * 90), {"width": 9, "height": 9, "words": []}]
    first, second = LayoutLm.load(tiny.base).probabilities(pages)
    assert (first.shape, second.shape) == ((3, 6), (0, 6))
    assert first.sum(1) == pytest.approx(1)


def test_the_dip_loss_is_the_chance_that_any_word_is_wrong():
    logits = torch.tensor([[0.5, 0.1, 0.1, 0.1, 0.1, 0.1]] * 2).log()
    plain = Settings(field_weight=1, dip_weight=0)
    example = LabelledWindows([], torch.tensor([0, 1]), unlabelled=torch.tensor([0]))
    entropy = document_loss(logits, example, plain).item()
    assert entropy == pytest.approx(-math.log(0.5 * 0.1) / 2)
    with_dip = document_loss(logits, example, replace(plain, dip_weight=1)).item()
    assert with_dip - entropy == pytest.approx(1 - 0.5 * 0.1)
    silent = document_loss(logits, replace(example, unlabelled=torch.tensor([0, 5])), plain).item()
    assert silent == pytest.approx(-math.log(0.6 * 0.1) / 2)


def test_a_folder_without_a_checkpoint_is_refused(tmp_path):
    with pytest.raises(ReceiptxError, match="cannot load LayoutLM"):
        LayoutLm.load(tmp_path)


def test_documents_whose_values_are_not_among_the_words_teach_nothing(tiny, tmp_path):
    with pytest.raises(ReceiptxError, match="nothing to train on"):
        fit([record_of("Summe 1,00", truth={"grossamount": "2.00"})], tmp_path, tiny, Watcher())


def test_the_real_checkpoint_learns_in_a_short_run(tmp_path, monkeypatch):
    monkeypatch.setattr(Checkpoint, "is_due", lambda *_, **__: False)  # It would have 2 GB.
    settings = replace(PRESETS["default"], epochs=2)
    try:
        transformers.AutoConfig.from_pretrained(settings.base)
    except OSError:
        pytest.skip("the model hub cannot be reached")
    first, second = fit(FIVE[:2], tmp_path, settings, Watcher()).history
    assert second.loss < first.loss
    assert orjson.loads((tmp_path / "settings.json").read_bytes())["base"] == settings.base
    (tmp_path / "model.safetensors").unlink()


def on_a_terminal(command):
    screen, terminal = pty.openpty()
    environment, shown = os.environ | {"TERM": "xterm"}, b""
    with subprocess.Popen(command, stdout=terminal, stderr=terminal, env=environment) as process:
        os.close(terminal)
        with suppress(OSError):  # Linux ends a terminal with an error.
            while chunk := os.read(screen, 4096):
                shown += chunk
    os.close(screen)
    assert process.returncode == 0, shown
    return shown


def test_a_killed_run_resumes_and_a_terminal_gets_its_table_but_no_records(tiny, tmp_path, run):
    model = tmp_path / "model"
    records = [receipt(i, sha256=str(i), split="train" if i < 12 else "test") for i in range(15)]
    stdin = b"".join(map(encode, records))
    options = ["--output", model, "--base", tiny.base, "--from-scratch", "--learning-rate", 0.01]
    command = [sys.executable, "-m", "receiptx", "train", *map(str, options), "--epochs", "200"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as killed:
        killed.stdin.write(stdin)
        killed.stdin.close()
        next(line for line in killed.stderr if b"epoch 1:" in line)
        killed.kill()
    assert not model.exists()
    assert b"--resume" in run("train", *options, stdin=stdin).stderr

    (source := tmp_path / "records.jsonl").write_bytes(stdin)
    shown = on_a_terminal([*command[:-1], "12", "--resume", "--device", "cpu", source])
    assert b"resuming after epoch" in shown
    assert b"--arch trees" in shown
    assert b"validation documents (* best)" in shown
    assert b'"pages"' not in shown
    history = list(map(orjson.loads, (model / "history.jsonl").read_bytes().splitlines()))
    assert [epoch["epoch"] for epoch in history] == list(range(1, 13))
    assert (model / "history.png").read_bytes().startswith(b"\x89PNG")
    assert not list(model.glob("checkpoint*"))
    assert run("train", *options, stdin=stdin).returncode == 2

    for decode in ("joint", "argmax"):
        report = score(predict(records[12:], model, decode=decode))
        assert (report.documents, report.trained_on) == (3, 0)
        assert report.accuracy["documentdate"].value == 1
