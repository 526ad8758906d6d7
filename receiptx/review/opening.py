"""The books for each request, with settings that are read again when their files change."""

import os
from pathlib import Path

from receiptx.books.config import DEFAULT, Config, load_config
from receiptx.books.ledger import Books
from receiptx.books.sheets.truth_files import PathName
from receiptx.truth.sheets import Warn


class Opener:
    def __init__(
        self, folder: PathName, config: PathName | None = None, warn: Warn = lambda _: None
    ) -> None:
        self._folder, self._path, self.warn = folder, Path(config) if config else None, warn
        self._loaded: tuple[Config, object] = Config(), None

    def books(self) -> Books:
        config, times = self._loaded
        if times != self._times(config):
            config = load_config(self._path, self.warn)
            self._loaded = config, self._times(config)
        return Books(self._folder, config, warn=self.warn)

    def _times(self, config: Config) -> dict[Path, int]:
        paths = (self._path or Path(DEFAULT), *config.files)
        return {path: os.stat(path).st_mtime_ns for path in paths if path.exists()}
