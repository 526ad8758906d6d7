"""Model folders on disk: which are ours, and how one takes another's place."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import orjson

from receiptx.errors import ReceiptxError

FORMAT = 3
MANIFEST = "model.json"
EMBEDDED = Path(__file__).parent / "embedded"
_LAYOUTLM_FILES_OF_FORMAT_1 = (
    "config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json", "vocab.txt",
    "special_tokens_map.json", "settings.json", "history.jsonl", "history.png",
)  # fmt: skip


def _manifest(folder: Path) -> dict[str, Any] | None:
    """Return the manifest of a model that receiptx wrote. Other programs write a model.json too."""
    with suppress(OSError, orjson.JSONDecodeError):
        manifest = orjson.loads((folder / MANIFEST).read_bytes())
        if isinstance(manifest, dict) and manifest.keys() >= {"format", "forests", "trained_on"}:
            return manifest
    return None


def _own_files(folder: Path) -> set[Path]:
    manifest = _manifest(folder)
    if manifest is None:
        return set()
    names = {MANIFEST, *manifest.get("files", ()), *(f"{one}.npz" for one in manifest["forests"])}
    if manifest["format"] == 1 and manifest.get("arch") == "layoutlm":
        names.update(_LAYOUTLM_FILES_OF_FORMAT_1)
    return {path for path in folder.iterdir() if path.name in names and not path.is_dir()}


def check_target(folder: Path, overwrite: bool) -> None:
    """Refuse a place for a new model that holds something already. Only a model is replaced."""
    if not folder.exists() or (folder.is_dir() and not any(folder.iterdir())):
        return
    if _manifest(folder) is None:
        raise ReceiptxError(f"{folder} exists and is not a model folder: choose another --output")
    if not overwrite:
        raise ReceiptxError(f"{folder} holds a model already: add --overwrite to replace it")


def partial(folder: Path) -> Path:
    """Return the place where a model grows until it is complete."""
    folder = folder.resolve()
    return folder.with_name(f".{folder.name}.partial")


@contextmanager
def writing(folder: Path, resume: bool = False) -> Iterator[Path]:
    """Yield a folder to fill, whose files go to `folder` when the block ends without an error."""
    folder, draft = folder.resolve(), partial(folder)
    if not resume:
        shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir(0o700 if folder.exists() else 0o777, parents=True, exist_ok=True)
    try:
        yield draft
    except BaseException:
        with suppress(OSError):  # A draft that holds something stays, so that its run can resume.
            draft.rmdir()
        raise
    for path in draft.iterdir():
        with path.open("rb") as file:
            os.fsync(file.fileno())
    if folder.exists():
        _move_in(draft, folder)
    else:
        draft.rename(folder)


def _move_in(draft: Path, folder: Path) -> None:
    """Replace a model's own files, keeping their modes. All else in the folder stays."""
    old = _own_files(folder)
    new = {folder / path.name: path for path in sorted(draft.iterdir(), key=_manifest_last)}
    if taken := [target for target in new if os.path.lexists(target) and target not in old]:
        raise ReceiptxError(f"{taken[0]} is no file of the model's: the new model is in {draft}")
    for target, path in new.items() if old else ():
        shutil.copymode(target if target in old else folder / MANIFEST, path)
    for target, path in new.items():
        path.replace(target)
    for path in old - new.keys():
        path.unlink()
    draft.rmdir()


def _manifest_last(path: Path) -> bool:
    return path.name == MANIFEST
