"""The errors that users see. Each carries its exit status, so that only `main` exits."""

NEEDS_WSL = "on Windows, run receiptx in WSL: `wsl --install` sets that up"


class ReceiptxError(Exception):
    """A wrong call, an unusable input stream or model, or nothing to score."""

    exit_status = 2


class DocumentError(ReceiptxError):
    """One document cannot be processed. It becomes an error record, and the run goes on."""

    exit_status = 1


class MissingExtraError(ReceiptxError):
    """An optional dependency is not installed."""

    def __init__(self, feature: str, extra: str) -> None:
        super().__init__(
            f"{feature} needs the extra '{extra}': "
            f"run pip install '.[{extra}]' in a clone of receiptx"
        )
