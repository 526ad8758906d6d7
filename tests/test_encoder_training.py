"""The encoder and its trainer, on a tiny network that starts from chance."""

import io
import subprocess
import sys
from dataclasses import replace
from decimal import Decimal

import numpy as np
import orjson
import pytest
from sentencepiece import SentencePieceTrainer

from receiptx import predict, train
from receiptx.bill.confidence import UNCALIBRATED
from receiptx.bill.proposals import CHOICES
from receiptx.document.analysis import Document
from receiptx.errors import ReceiptxError
from receiptx.record import FIELDS
from receiptx.record.stream import encode
from receiptx.scorers.encoder import MARKED, NETWORK
from receiptx.scorers.encoder.scorer import reader_of
from receiptx.scorers.encoder.view import View, tokenizer_of
from receiptx.scorers.folder import EMBEDDED
from receiptx.scorers.learned import Learned
from receiptx.scorers.model import load_model
from receiptx.scorers.trees.rules import rules_of_thumb
from receiptx.training.validation import Validation
from tests.lessons import Listener, shop, shops

torch = pytest.importorskip("torch")

from receiptx.scorers.encoder.reading import Reading  # noqa: E402
from receiptx.training.encoder.exporting import dither, export  # noqa: E402
from receiptx.training.encoder.fitting import fit  # noqa: E402
from receiptx.training.encoder.importing import recovered  # noqa: E402
from receiptx.training.encoder.losses import drift_of, loss_of  # noqa: E402
from receiptx.training.encoder.network import EncoderNetwork  # noqa: E402
from receiptx.training.encoder.samples import sample_of  # noqa: E402

FIVE = shops(5)


def tiny_network():
    torch.set_num_threads(1)
    torch.manual_seed(0)
    return EncoderNetwork(100, width=24, layers=1)


@pytest.fixture(scope="module")
def vocabulary():
    words = (word["text"] for record in shops(30) for word in record["pages"][0]["words"])
    SentencePieceTrainer.train(
        sentence_iterator=words, model_writer=(file := io.BytesIO()), model_type="char",
        vocab_size=90, hard_vocab_limit=False, minloglevel=2,
    )  # fmt: skip
    return file.getvalue()


@pytest.fixture(scope="module")
def samples(vocabulary):
    tokenize = tokenizer_of(vocabulary)
    return [sample_of(Document(one["pages"]), one["truth"], tokenize) for one in FIVE]


@pytest.fixture(scope="module")
def overfitted(samples, vocabulary, tmp_path_factory):
    """A network that has learned the five documents, and the folder that it was written to."""
    network, folder = tiny_network(), tmp_path_factory.mktemp("overfitted")
    fit(network, [samples] * 80, seed=0, rate=10)
    export(network, vocabulary, folder)
    return network, folder


def test_it_can_overfit_five_documents(overfitted):
    read = reader_of(overfitted[1])
    for record in FIVE:
        reading, truth = read(Document(record["pages"])), record["truth"]
        number, day, name, gross, net = (
            " ".join(span.text for span in next(reading.best(field, 1, -5))) for field in FIELDS
        )
        assert (number, name) == (truth["invoicenumber"], truth["creditorname"])
        assert "-".join(day.split(".")[::-1]) == truth["documentdate"]
        assert [Decimal(gross), Decimal(net)] == [Decimal(truth[one]) for one in FIELDS[3:]]


def agreement(network, vocabulary, folder):
    """Return how well torch's scores of all tokens follow those of ONNX Runtime."""
    document = Document(FIVE[0]["pages"])
    view = View(document)
    inputs = {
        name: torch.tensor(one) for name, one in view.inputs(tokenizer_of(vocabulary)).items()
    }
    in_torch = Reading(view, *(one.detach().numpy() for one in network(**inputs)))
    scores = [
        [one.of_print(field, [token.span]) for field in FIELDS for token in view.tokens]
        for one in (in_torch, reader_of(folder)(document))
    ]
    return np.corrcoef(np.clip(scores, -40, 0))[0, 1]


def test_a_network_its_export_and_what_is_read_back_agree(overfitted, vocabulary):
    network, folder = overfitted
    assert agreement(network, vocabulary, folder) > 0.995
    assert agreement(*recovered(folder), folder) > 0.995


def test_a_change_that_is_smaller_than_the_rounding_survives_the_export(overfitted, tmp_path):
    network, vocabulary = recovered(overfitted[1])
    weights = network.layers[0].up.weight.data
    before, change = weights.clone(), 0.001 * weights.abs().amax(1, keepdim=True)
    weights -= change * weights.sign() * (weights.abs() < 900 * change)
    wanted = (before.abs() - weights.abs()).sum()
    dither(network, seed=0)
    export(network, vocabulary, tmp_path)
    after = recovered(tmp_path)[0].layers[0].up.weight.data
    assert 0.5 < ((before - after) * before.sign()).sum() / wanted < 1.5


def test_only_what_the_truth_does_not_teach_is_held_to_its_earlier_outputs(samples):
    earlier = tuple(one.detach() for one in tiny_network()(**samples[0].inputs))

    def drift(field):
        of_tokens = earlier[0].clone()
        of_tokens[:, MARKED.index(field)] += 1
        return drift_of([replace(samples[0], earlier=earlier)], of_tokens[None], earlier[1][None])

    assert drift("grossamount") == 0 < drift("buyername")


def test_the_shipped_encoder_can_be_read_back():
    assert agreement(*recovered(EMBEDDED), EMBEDDED) > 0.99


def test_a_gpus_padded_batch_has_the_loss_and_gradients_of_its_single_documents(samples):
    assert len(set(map(len, samples))) > 1
    network, views, found = tiny_network(), [one.inputs for one in samples], []
    alone = sum(loss_of([one], *(out[None] for out in network(**one.inputs))) for one in samples)
    together = [loss_of(samples, *read(views)) for read in (network.packed, network.padded)]
    for loss in (alone, *together):
        slopes = torch.autograd.grad(
            loss, [one for one in network.parameters() if one.requires_grad]
        )
        found.append(torch.cat([loss[None], *map(torch.flatten, slopes)]))
    assert torch.allclose(found[0], found[1], atol=1e-3)
    assert torch.allclose(found[0], found[2], atol=1e-3)


def test_a_gpus_batch_has_nearly_the_same_loss_in_16_bits(samples):
    network, views = tiny_network(), [one.inputs for one in samples]
    with torch.autocast("cpu", torch.bfloat16):
        outputs = network.padded(views)
    exact = loss_of(samples, *network.padded(views))
    assert loss_of(samples, *outputs).item() == pytest.approx(exact.item(), rel=0.01)


def test_a_step_on_another_device_leaves_no_tensor_behind_on_the_cpu(samples, monkeypatch):
    """Torch's `meta` device computes nothing, and refuses a CPU's tensors as a GPU would."""
    network = tiny_network()
    held = [
        replace(one, earlier=tuple(map(torch.detach, network(**one.inputs)))) for one in samples
    ]
    monkeypatch.setattr(torch, "is_autocast_enabled", lambda device: False)
    outputs = network.to("meta").padded([one.inputs for one in held])
    (loss_of(held, *outputs) + drift_of(held, *outputs)).backward()
    assert {one.grad.device.type for one in network.parameters() if one.requires_grad} == {"meta"}


@pytest.fixture(scope="module")
def tiny_model(vocabulary, tmp_path_factory):
    folder = tmp_path_factory.mktemp("tiny")
    export(tiny_network(), vocabulary, folder)
    calibration = dict.fromkeys(CHOICES, UNCALIBRATED)
    weights = {"encoder": dict.fromkeys(CHOICES, 0.1)}
    Learned(rules_of_thumb(), calibration=calibration, weights=weights).save(folder)
    return load_model(folder)


@pytest.fixture
def embedded(tiny_model, monkeypatch):
    for module in ("training.api", "scorers.model"):
        monkeypatch.setattr(f"receiptx.{module}.embedded_model", lambda: tiny_model)
    return tiny_model


def test_the_tuned_encoder_is_validated_on_other_creditors_and_replaces_the_embedded_one(
    embedded, tmp_path
):
    train(shops(15), tmp_path / "m", arch="encoder", epochs=2, watcher=(heard := Listener()))
    assert "on 3 documents of 3 creditors held out:" in heard.text
    assert "the embedded model: dip" in heard.text
    assert "the model with the encoder: dip" in heard.text
    model = load_model(tmp_path / "m")
    assert [reader.name for reader in model.readers] == ["trees", "encoder", "taught"]
    assert model.readers[1] is not embedded.readers[1]
    assert (tmp_path / "m" / NETWORK).read_bytes() != (
        embedded.encoder_folder / NETWORK
    ).read_bytes()
    history = list(map(orjson.loads, (tmp_path / "m" / "history.jsonl").read_bytes().splitlines()))
    assert [(epoch["epoch"], epoch["documents"]) for epoch in history] == [(1, 3), (2, 3)]
    assert history[1]["f1"]["grossamount"] == 1
    assert all(record["trained_on"] for record in predict(shops(15), tmp_path / "m"))


class Killed(Listener):
    def step_done(self, epoch, step, steps):
        if (epoch, step) == (2, 2):
            raise KeyboardInterrupt


def test_a_run_that_is_killed_within_an_epoch_resumes_and_ends_as_an_unbroken_one(
    embedded, tmp_path, monkeypatch
):
    monkeypatch.setattr("receiptx.training.encoder.fitting._TOKENS_A_STEP", 30)
    monkeypatch.setattr(
        "receiptx.training.loop.checkpoint.Checkpoint.is_due", lambda *_, **__: True
    )
    whole, broken, options = (
        tmp_path / "whole",
        tmp_path / "broken",
        {"arch": "encoder", "epochs": 2},
    )
    train(FIVE, whole, **options)
    with pytest.raises(KeyboardInterrupt):
        train(FIVE, broken, watcher=Killed(), **options)
    with pytest.raises(ReceiptxError, match="unfinished"):
        train(FIVE, broken, arch="trees", resume=True)
    with pytest.raises(ReceiptxError, match="other documents"):
        train([*FIVE[:4], FIVE[4] | {"truth": FIVE[3]["truth"]}], broken, resume=True, **options)
    train(FIVE[::-1], broken, resume=True, watcher=(heard := Listener()), **options)
    assert "resuming after epoch 1" in heard.text
    assert "too few documents or creditors to hold any out" in heard.text
    assert (whole / NETWORK).read_bytes() == (broken / NETWORK).read_bytes()
    assert {path.name for path in tmp_path.iterdir()} == {"whole", "broken"}


@pytest.mark.parametrize("place", ["tuning._outputs", "fitting.loss_of", "tuning.Reading"])
def test_a_full_gpu_gets_advice_in_preparing_training_and_validating(
    embedded, tmp_path, monkeypatch, place
):
    def full(*_):
        raise torch.OutOfMemoryError

    monkeypatch.setattr(f"receiptx.training.encoder.{place}", full)
    with pytest.raises(ReceiptxError, match="--device cpu"):
        train(FIVE, tmp_path / "m", arch="encoder", epochs=1)


@pytest.mark.parametrize(("arch", "written"), [("encoder", "encoder"), (None, "trees")])
def test_an_encoder_that_does_harm_is_written_only_on_demand_and_with_a_warning(
    embedded, tmp_path, monkeypatch, arch, written
):
    def predicted(self, model, honest=Validation.predicted):
        records = honest(self, model)
        if model.readers[1] is not embedded.readers[1]:
            records[0]["fields"]["grossamount"]["value"] = "0.01"
        return records

    monkeypatch.setattr(Validation, "predicted", predicted)
    monkeypatch.setattr("receiptx.training.api._ENOUGH_FOR_THE_ENCODER", (10, 10))
    train(shops(10), tmp_path / "m", arch=arch, epochs=1, watcher=(heard := Listener()))
    assert Learned.load(tmp_path / "m").arch == written
    assert (tmp_path / "m" / NETWORK).exists() == (written == "encoder")
    assert ("encoder is worse than the embedded model" in heard.text) == (written == "encoder")
    assert ("the model has trees only" in heard.text) == (written == "trees")


def test_the_command_tunes_the_shipped_encoder_and_its_model_predicts_without_torch(run, tmp_path):
    records = [shop(i, split="train" if i < 2 else "test") for i in range(4)]
    options = "--arch", "encoder", "--epochs", 1, "--output", tmp_path / "m"
    trained = run("train", *options, stdin=b"".join(map(encode, records)))
    assert trained.returncode == 0, trained.stderr
    assert all(line.startswith(b"receiptx: ") for line in trained.stderr.splitlines())
    assert b"epoch 1: loss" in trained.stderr
    command = [sys.executable, "-X", "importtime", "-m", "receiptx", "predict", "--model"]
    done = subprocess.run([*command, tmp_path / "m"], input=trained.stdout, capture_output=True)
    assert b"torch" not in done.stderr
    found = [
        orjson.loads(line)["fields"]["grossamount"]["value"] for line in done.stdout.splitlines()
    ]
    assert found == [record["truth"]["grossamount"] for record in records[2:]]
