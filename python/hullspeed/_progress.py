"""The progress bar of a long run, in a terminal or a notebook."""

import sys
import time
import warnings
from collections.abc import Callable
from typing import Any

QUIET_SECONDS = 0.5


class Progress:
    """Is called by a running study with the work done and the total. Short runs never load tqdm."""

    def __init__(self, wanted: bool | Callable[[float], object] | None) -> None:
        self._wanted = wanted
        self._started = time.monotonic()
        self._bar: Any = None

    def __call__(self, done: int, total: int) -> None:
        share = min(done / total, 1.0) if total else 0.0
        if callable(self._wanted):
            self._wanted(share)
        elif self._bar is not None:
            self._bar.update(share - self._bar.n)
        elif time.monotonic() - self._started > QUIET_SECONDS and self._is_watched():
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")  # A notebook without ipywidgets simply gets a bar of text.
                from tqdm.auto import tqdm
            layout = "{percentage:3.0f}%|{bar}| {remaining} left"
            self._bar = tqdm(total=1.0, initial=share, leave=False, bar_format=layout)

    def _is_watched(self) -> bool:
        if self._wanted is not None:
            return bool(self._wanted)
        return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
