"""Learning from confirmations while the person looks at the next bill."""

import threading
import time

from receiptx.books.ledger import Books
from receiptx.learning.api import learn, predict_again

_QUIET_SECONDS = 0.3


class Learner:
    """It gives way to the person, since both need the interpreter and the database's lock."""

    def __init__(self) -> None:
        self._lock, self._quiet_at = threading.Lock(), 0.0

    def give_way(self) -> None:
        self._quiet_at = time.monotonic() + _QUIET_SECONDS

    def catch_up(self, books: Books) -> bool:
        """Learn, read the waiting bills again, and tell whether that has changed the books."""
        with self._lock:
            learn(books)
            predict_again(books, pause=self._pause)
        return bool(books.store.value("SELECT total_changes()"))

    def _pause(self) -> None:
        while (rest := self._quiet_at - time.monotonic()) > 0:
            time.sleep(rest)
