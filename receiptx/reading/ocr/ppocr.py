"""The default engine: read a page's lines cheaply, and the doubtful words again."""

from receiptx.reading.ocr.leftovers import with_leftovers
from receiptx.reading.ocr.recognition import CAREFUL, recognize
from receiptx.reading.ocr.recutting import recut
from receiptx.reading.ocr.rereading import NOISE, reread
from receiptx.reading.ocr.runs import Run, read_quickly
from receiptx.reading.ocr.segmenting import find_lines
from receiptx.reading.ocr.spacing import words_of
from receiptx.reading.ocr.upright import Sheet
from receiptx.reading.options import ReadOptions
from receiptx.reading.picture.strips import Lines
from receiptx.record import Word


class PpOcr:
    def __init__(self, options: ReadOptions) -> None:
        self.options = options

    def segment(self, sheet: Sheet) -> Lines:
        return find_lines(sheet, self.options)

    def read(self, sheet: Sheet, lines: Lines) -> list[Word]:
        if self.options.careful:
            runs = [Run(cutout, recognize(cutout, CAREFUL)) for cutout in lines.cutouts]
        else:
            runs = list(read_quickly(lines.cutouts))
            if self.options.segmenter == "auto":
                is_scan = sheet.chances is None
                runs = recut(sheet, runs, lines.blocks) if is_scan else with_leftovers(sheet, runs)
            runs = list(reread(runs, sheet.glyph))
        legible = (run for run in runs if run.transcript.confidence >= NOISE)
        return [word for run in legible for word in words_of(run.cutout, run.transcript)]
