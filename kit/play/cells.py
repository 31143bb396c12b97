"""Which notebook cell is running, if any. IPython is never imported here."""

import ast
import sys
from collections.abc import Callable
from datetime import datetime
from hashlib import blake2b
from itertools import accumulate
from math import inf
from time import monotonic
from typing import Any, NamedTuple


class Cell(NamedTuple):
    """Digests that identify one cell."""

    id: str  # empty if the frontend sends none
    source: str


class CellRun(NamedTuple):
    cell: Cell
    source_prefixes: list[str]  # a merged cell starts with the source of another
    is_queued: bool


def compute_digest(text: str) -> str:
    return blake2b(text.encode(errors="replace"), digest_size=6).hexdigest()


def get_shell() -> Any:
    ipython = sys.modules.get("IPython")
    return ipython and ipython.get_ipython()


def get_request() -> dict[str, Any]:
    """Return the message that the kernel is handling, which is empty outside a kernel."""
    kernel = getattr(get_shell(), "kernel", None)
    return kernel.get_parent() if kernel else {}


def is_widget_callback() -> bool:
    return get_request().get("msg_type") == "comm_msg"


def digest_source_prefixes(source: str) -> list[str]:
    """Return a digest of the first statement, the first two and so on. Comments do not count."""
    try:
        statements = [ast.dump(node) for node in ast.parse(source).body]
    except SyntaxError:  # IPython's own syntax
        statements = []
    digests = accumulate(
        statements or [source], lambda digest, text: compute_digest(digest + text), initial=""
    )
    return list(digests)[1:]


class CellTimer:
    """Tells whether a request was sent before the previous one had finished, as by Run All."""

    def __init__(self) -> None:
        self.sent_at: datetime | None = None  # by the frontend's clock
        self.received_at = self.finished_at = 0.0  # by the kernel's
        self.is_queued = False

    def begin_request(self, sent_at: datetime) -> None:
        if sent_at != self.sent_at:
            gap = (sent_at - self.sent_at).total_seconds() if self.sent_at else inf
            self.is_queued = self.received_at + gap < self.finished_at
            self.sent_at = sent_at
            self.received_at = self.received_at + gap if self.is_queued else monotonic()

    def end_request(self) -> None:
        self.finished_at = monotonic()


TIMER = CellTimer()


def get_running_cell() -> CellRun | None:
    request = get_request()
    if request.get("msg_type") != "execute_request":
        return None
    TIMER.begin_request(request["header"]["date"])
    cell_id, prefixes = (
        request["metadata"].get("cellId"),
        digest_source_prefixes(request["content"]["code"]),
    )
    cell = Cell(compute_digest(cell_id) if cell_id else "", prefixes[-1])
    return CellRun(cell, prefixes[:-1], TIMER.is_queued)


def register_cell_hooks(before: Callable[[Any], None], after: Callable[[Any], None]) -> None:
    """Have IPython call these around every cell. Registering them again changes nothing."""
    if shell := get_shell():
        shell.events.register("pre_run_cell", before)
        shell.events.register("post_run_cell", after)
