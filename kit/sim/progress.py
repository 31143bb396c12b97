"""Progress reporting, displayed only after PROGRESS_DELAY_SECONDS."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from time import monotonic
from typing import Any

type ProgressCallback = Callable[[int, int], object]  # takes the completed and total fight counts

PROGRESS_DELAY_SECONDS = 1.5


class ProgressLine:
    """A ProgressCallback that overwrites one line of a notebook's output or of a terminal."""

    def __init__(self) -> None:
        self.start_time, self.is_visible = monotonic(), False
        self.display_handle: Any = None

    def __call__(self, completed_count: int, total_count: int) -> None:
        elapsed_seconds = monotonic() - self.start_time
        if elapsed_seconds > PROGRESS_DELAY_SECONDS and completed_count:
            remaining_seconds = elapsed_seconds * (total_count - completed_count) / completed_count
            counts_text = f"{completed_count:,} of {total_count:,} fights"
            self.set_text(f"{counts_text}, about {remaining_seconds:.0f} s left.")
            self.is_visible = True

    def set_text(self, text: str) -> None:
        ipython = sys.modules.get("IPython")
        if ipython and hasattr(ipython.get_ipython(), "kernel"):
            display = import_module("IPython.display").display
            # The display starts empty, so that a notebook's saved output does not depend on timing.
            self.display_handle = self.display_handle or display({}, raw=True, display_id=True)
            self.display_handle.update({"text/plain": text} if text else {}, raw=True)
        elif sys.stderr.isatty():
            print(f"\r{text:<60}\r", end="", file=sys.stderr, flush=True)


@contextmanager
def open_progress_reporter(progress: ProgressCallback | bool) -> Iterator[ProgressCallback]:
    """Yield `progress` if callable, a no-op if false, or else a ProgressLine cleared on exit."""
    if callable(progress):
        yield progress
    elif not progress:
        yield lambda completed_count, total_count: None
    else:
        line = ProgressLine()
        try:
            yield line
        finally:
            if line.is_visible:
                line.set_text("")
