"""Stopping long work, even within one fight. The caller's check reads the clock."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

type Advance = Callable[[Any, Any], None]  # takes a table and a state
type DeadlineCheck = Callable[[], None]

_active_check: ContextVar[DeadlineCheck | None] = ContextVar("deadline_check", default=None)


class DeadlineExceededError(Exception):
    """Raised by a deadline check. A simulation keeps the fights that it has completed."""


@contextmanager
def activate_deadline(check: DeadlineCheck) -> Iterator[None]:
    """Call `check` before each simulated beat and each input of a game, within the block."""
    with _active_check.set(check):
        yield


def get_deadline_check() -> DeadlineCheck | None:
    return _active_check.get()


def add_deadline_check(advance: Advance, check: DeadlineCheck | None) -> Advance:
    """Return `advance` preceded by `check`, or unchanged if `check` is None."""
    if check is None:
        return advance

    def check_and_advance(table: Any, state: Any) -> None:
        check()
        advance(table, state)

    return check_and_advance
