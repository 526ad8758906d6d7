"""How pixels are read. This module is light, since the parent of the workers imports it."""

from dataclasses import dataclass
from pathlib import Path

ENGINES = ("ppocr", "easyocr")
SEGMENTERS = ("auto", "neural", "dct")


@dataclass(frozen=True)
class ReadOptions:
    engine: str = "ppocr"
    languages: tuple[str, ...] = ("de",)
    """EasyOCR's language codes. PP-OCR reads every language in Latin letters."""
    model_folder: Path | None = None
    """Where EasyOCR keeps its weights."""
    segmenter: str = "auto"
    """What finds PP-OCR's lines: the detector, DCT blocks, or whichever suits the page."""
    careful: bool = False
    """Run PP-OCR untuned: fine detection, and every line at full size and precision."""
