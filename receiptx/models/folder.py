"""Model folders: a manifest with the format version, and the model's parts beside it."""

import os
import shutil
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import orjson

from receiptx.errors import ReceiptxError
from receiptx.models.forest import Forest

FORMAT = 1
MANIFEST = "model.json"
EMBEDDED = Path(__file__).parent / "embedded"


def check_target(folder: Path, overwrite: bool) -> None:
    """Refuse a place for a new model that holds something already. Only a model is replaced."""
    if not folder.exists() or (folder.is_dir() and not any(folder.iterdir())):
        return
    if not (folder / MANIFEST).is_file():
        raise ReceiptxError(f"{folder} exists and is not a model folder: choose another --output")
    if not overwrite:
        raise ReceiptxError(f"{folder} holds a model already: add --overwrite to replace it")


def partial(folder: Path) -> Path:
    """Return the place where a model grows until it is complete."""
    folder = folder.resolve()
    return folder.with_name(f".{folder.name}.partial")


@contextmanager
def writing(folder: Path, resume: bool = False) -> Iterator[Path]:
    """Yield a folder to fill, which becomes `folder` when the block ends without an error."""
    folder = folder.resolve()
    draft, old = partial(folder), folder.with_name(f".{folder.name}.old")
    if not resume:
        shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir(parents=True, exist_ok=True)
    yield draft
    for path in draft.rglob("*"):
        if path.is_file():
            with path.open("rb") as file:
                os.fsync(file.fileno())
    if folder.exists():
        shutil.rmtree(old, ignore_errors=True)
        folder.rename(old)
    draft.rename(folder)
    shutil.rmtree(old, ignore_errors=True)


def write_parts(folder: Path, manifest: Mapping[str, Any], forests: Mapping[str, Forest]) -> None:
    for name, forest in forests.items():
        forest.save(folder / f"{name}.npz")
    content = {"format": FORMAT, "forests": sorted(forests), **manifest}
    (folder / MANIFEST).write_bytes(orjson.dumps(content, option=orjson.OPT_INDENT_2))


@contextmanager
def reading(folder: Path) -> Iterator[tuple[dict[str, Any], dict[str, Forest]]]:
    """Yield a folder's manifest and forests, and word what goes wrong with them for a user."""
    advice = "give --model a folder that `receiptx train --output` wrote"
    if not (folder / MANIFEST).is_file():
        raise ReceiptxError(f"{folder} is not a model folder (it has no {MANIFEST}): {advice}")
    try:
        manifest = orjson.loads((folder / MANIFEST).read_bytes())
        if manifest["format"] > FORMAT:
            raise ReceiptxError(
                f"{folder} has model format {manifest['format']}, "
                f"and this receiptx reads up to {FORMAT}: upgrade receiptx"
            )
        yield manifest, {name: Forest.load(folder / f"{name}.npz") for name in manifest["forests"]}
    except (OSError, ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile) as error:
        raise ReceiptxError(f"the model in {folder} is damaged ({error}): {advice}") from None
