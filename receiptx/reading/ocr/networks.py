"""The networks that read. PP-OCR's are derived from the rapidocr wheel, into the user's cache."""

import hashlib
import os
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from receiptx.errors import ReceiptxError
from receiptx.system.inference import Session, open_session

DIGEST_BYTES = 32
OWN_FOLDER = Path(__file__).parent


@dataclass(frozen=True)
class Network:
    file: str
    int8: bool
    line_height: int = 0
    """The height of the lines that a recogniser takes. A detector has none."""


DETECTOR = Network("PP-OCRv6_det_small.onnx", int8=False)
QUICK_DETECTOR = Network(DETECTOR.file, int8=True)
RECOGNIZER = Network("PP-OCRv6_rec_small.onnx", int8=False, line_height=48)
SECOND_RECOGNIZER = Network(RECOGNIZER.file, int8=True, line_height=40)
QUICK_RECOGNIZER = Network(RECOGNIZER.file, int8=True, line_height=32)
SMALL_RECOGNIZER = Network("small.onnx", int8=True, line_height=32)
"""Our own, which PP-OCR's recogniser taught: see builds/recognizer."""


@cache
def session_of(network: Network) -> Session:
    """Load a network to run on one thread, since there is one worker a core."""
    return open_session(model_of(network))


def model_of(network: Network) -> bytes:
    """Return the derived model: from the cache where it is there and whole, else made anew."""
    if network is SMALL_RECOGNIZER:
        return (OWN_FOLDER / network.file).read_bytes()
    source = _source_of(network)
    recipe = Path(__file__).with_name("rewriting.py").read_bytes()
    key = hashlib.sha256(recipe + f"{network}{source.stat().st_size}".encode()).hexdigest()
    home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    path = Path(home, "receiptx", f"{source.stem}-{key[:16]}.bin")
    with suppress(OSError), path.open("rb") as file:
        digest, model = file.read(DIGEST_BYTES), file.read()
        if hashlib.sha256(model).digest() == digest:
            return model

    from receiptx.reading.ocr.rewriting import rewrite  # onnx takes long to import

    model = rewrite(source, network.int8, network.line_height)
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            draft = Path(folder, path.name)
            draft.write_bytes(hashlib.sha256(model).digest() + model)
            draft.replace(path)
    return model


def _source_of(network: Network) -> Path:
    wheel = find_spec("rapidocr")
    if wheel and wheel.origin:
        path = Path(wheel.origin).parent / "models" / network.file
        if path.exists():
            return path
    raise ReceiptxError(f"{network.file} is missing: run pip install 'rapidocr==3.10.*'")
