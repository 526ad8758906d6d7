"""Train the small recogniser.

    python -m builds.recognizer [--steps N] [--output FILE]

It learns from the real scans, as PP-OCR reads them, and from lines printed in the fonts of
`builds.fonts`. `travel` and the first fold of `de` are left out, for `benchmarks.speed`. The lines
are kept in .cache/.
"""

import argparse
import pickle
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

from builds.corpus import CACHE, DATA, ROOT, SETS, key_of, records_of, say, teaches_reading
from builds.fonts import require_fonts
from builds.recognizer.lines import Line, scanned_lines
from builds.recognizer.printing import printed_lines
from receiptx.reading.ocr.networks import OWN_FOLDER, QUICK_RECOGNIZER, SMALL_RECOGNIZER
from receiptx.reading.ocr.recognition import alphabet_of

PRINTED, AT_ONCE = 160_000, 5_000
REAL_TIMES = 2
"""How often a real line comes up for each time that a printed one does."""


def all_lines() -> list[Line]:
    code = [Path(__file__).with_name(name) for name in ("__main__.py", "lines.py", "printing.py")]
    code += [Path(font.file) for font in require_fonts()]
    folders = *(DATA / name for name in SETS), ROOT / "fixtures/typed", ROOT / "fixtures/brands"
    path = CACHE / f"lines-{key_of(*folders, code=code)}.pickle"
    if not path.exists():
        records = (record for name in SETS for record in records_of(name))
        scans = [Path(record["source"]) for record in filter(teaches_reading, records)]
        with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
            real = [line for lines in pool.map(scanned_lines, scans) for line in lines]
            printed = pool.map(partial(printed_lines, count=AT_ONCE), range(PRINTED // AT_ONCE))
            path.write_bytes(pickle.dumps((real, [line for lines in printed for line in lines])))
    real, printed = pickle.loads(path.read_bytes())
    say(f"{len(real)} real lines, {len(printed)} printed ones")
    return REAL_TIMES * real + printed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=22_000)
    parser.add_argument("--output", type=Path, default=OWN_FOLDER / SMALL_RECOGNIZER.file)
    options = parser.parse_args()
    lines, alphabet = all_lines(), alphabet_of(QUICK_RECOGNIZER)
    # The workers that make the lines import this module, and need no torch.
    from builds.recognizer.fitting import fit
    from builds.recognizer.network import export

    export(fit(lines, alphabet, options.steps, say), alphabet, options.output)


if __name__ == "__main__":
    main()
