"""How long the review page takes from Ctrl+Enter to the next bill's picture on the screen.

    python -m benchmarks.books --keep year/ && python -m benchmarks.review year/

It confirms bills of those books in headless Chromium, with a second's look at each.
"""

import argparse
import statistics
import sys
import time
from contextlib import chdir
from pathlib import Path

from receiptx.review.api import serving
from receiptx.review.opening import Opener
from tests.browser import Tab

LIMIT = 0.2
NEXT_BILL = """
    const [start, done] = [performance.now(), arguments[0]];
    dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", ctrlKey: true }));
    desk.work
      .then(() => document.querySelector(".sheet img").decode())
      .then(() => requestAnimationFrame(() => done((performance.now() - start) / 1000)));
"""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", type=Path, help="with books/ and receiptx.toml in it")
    parser.add_argument("--bills", type=int, default=20)
    given, times, costs = parser.parse_args(), [], []
    with chdir(given.folder), serving(Opener("books")) as address, Tab(address) as page:
        for _ in range(given.bills):
            time.sleep(1)
            start = time.process_time()
            times.append(page.browser.execute_async_script(NEXT_BILL))
            costs.append(time.process_time() - start)
    for name, seconds in (("on the clock", times), ("the server's CPU", costs)):
        low, middle, high = min(seconds), statistics.median(seconds), max(seconds)
        print(f"{name}: median {middle:.2f} s, from {low:.2f} to {high:.2f} s")
    return 0 if statistics.median(times) < LIMIT else 1


if __name__ == "__main__":
    sys.exit(main())
