"""The optional packages that training the encoder, and all use of LayoutLM, need."""

from importlib import import_module

from receiptx.errors import MissingExtraError

_MODULES = {
    "finetune": ("torch", "matplotlib"),
    "layoutlm": ("torch", "matplotlib", "transformers"),
}


def is_installed(extra: str) -> bool:
    try:
        return all(map(import_module, _MODULES[extra]))
    except ImportError:
        return False


def require(extra: str, feature: str) -> None:
    if not is_installed(extra):
        raise MissingExtraError(feature, extra)
