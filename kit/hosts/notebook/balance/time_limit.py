"""The time limit of a run. It is checked within each fight, since one fight can exceed it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic

from kit.play.deadline import DeadlineExceededError, activate_deadline

TIMEOUT_SECONDS = 10
PROGRESS_INTERVAL_SECONDS = 0.3


@contextmanager
def enforce_time_limit(report_progress: Callable[[], None]) -> Iterator[None]:
    """Limit play in the block to TIMEOUT_SECONDS, and call `report_progress` periodically.

    A timeout that no simulation handles becomes a ValueError.
    """
    next_check_time = monotonic()
    deadline = next_check_time + TIMEOUT_SECONDS

    def check_deadline() -> None:
        nonlocal next_check_time
        if (now := monotonic()) >= next_check_time:
            if now >= deadline:
                raise DeadlineExceededError
            next_check_time = min(now + PROGRESS_INTERVAL_SECONDS, deadline)
            report_progress()

    try:
        with activate_deadline(check_deadline):
            yield
    except DeadlineExceededError:
        raise ValueError(
            f"This fight is too long to play in {TIMEOUT_SECONDS} seconds. "
            "Try fewer characters or lower numbers."
        ) from None
