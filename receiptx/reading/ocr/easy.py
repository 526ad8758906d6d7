"""EasyOCR, the engine of the DIP paper."""

import fcntl
import sys
import warnings
from contextlib import redirect_stdout

from receiptx.errors import ReceiptxError
from receiptx.reading.ocr.phrases import split_phrase
from receiptx.reading.ocr.upright import Sheet
from receiptx.reading.options import ReadOptions
from receiptx.reading.picture.strips import Lines
from receiptx.record import Word


class EasyOcr:
    def __init__(self, options: ReadOptions) -> None:
        import easyocr
        import torch

        folder = options.model_folder
        if folder and not folder.is_dir():
            raise ReceiptxError(f"{folder} is no folder: name the one with EasyOCR's weights")
        try:
            with (
                open(__file__) as turnstile,
                redirect_stdout(sys.stderr),
                warnings.catch_warnings(action="ignore"),
            ):
                # Workers take turns, or their first downloads would write to the same file.
                fcntl.flock(turnstile, fcntl.LOCK_EX)
                self.reader = easyocr.Reader(
                    list(options.languages),
                    gpu=torch.cuda.is_available() or torch.backends.mps.is_available(),
                    model_storage_directory=folder and str(folder),
                    download_enabled=folder is None,
                    verbose=False,
                )
        except ValueError as error:
            languages = ", ".join(options.languages)
            raise ReceiptxError(f"EasyOCR cannot read the languages {languages}: {error}") from None
        except OSError as error:
            raise ReceiptxError(
                f"EasyOCR cannot load its weights ({error}): put craft_mlt_25k.pth and the "
                "language's recogniser (latin_g2.pth for German) in a folder, "
                "and name it with --model-dir"
            ) from None

    def read(self, sheet: Sheet, lines: Lines) -> list[Word]:
        """Read the page with EasyOCR's own detector. The lines found only served to turn it."""
        with warnings.catch_warnings(action="ignore"):
            phrases = self.reader.readtext(sheet.pixels, canvas_size=_canvas(sheet))
        return [word for phrase in phrases for word in split_phrase(*phrase)]


def _canvas(sheet: Sheet) -> int:
    """EasyOCR shrinks the long side to 2,560 pixels. Stop where a long receipt turns illegible."""
    return max(2560, int(max(sheet.pixels.shape) * 12 / sheet.glyph))
