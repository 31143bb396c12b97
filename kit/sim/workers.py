"""Playing fights through joblib, in workers that verify that they run this process's code.

A worker compares its snapshot of the plans with this process's before its first task and after
every task. So each task starts and ends in the state that this process is in, and its rows are
those that this process would have produced.
"""

import os
import sys
import warnings
from collections.abc import Generator, Iterable, Sequence
from functools import lru_cache
from threading import Lock
from typing import NamedTuple
from uuid import UUID, uuid4

from kit.sim.fights import FightStatistics, play_fights
from kit.sim.introspection import UnverifiableError, is_dunder
from kit.sim.pickling import deserialize_object, serialize_object
from kit.sim.plans import Plan
from kit.sim.portable_plans import list_generated_types, make_portable, restore_plan
from kit.sim.snapshots import SCALAR_TYPES, Entry, Snapshot

IMPORT_ID = uuid4()  # with the pid, identifies a process among several hosts
TASK_LOCK = Lock()  # the threads of a Dask worker share its modules

type Chunk = tuple[int, range]  # a plan's index, and consecutive fight indexes
type TaskResult = list[tuple[int, FightStatistics]]  # each chunk's plan index and statistics


class Payload(NamedTuple):
    pickled_plans: bytes
    digest: bytes
    process_id: tuple[UUID, int]
    run_id: UUID  # makes a worker verify again for each run


class WorkerError(Exception):
    """Workers cannot be shown to produce this process's rows. The message says why."""


class WorkerStartError(WorkerError):
    """A worker could not reproduce this process's code and data."""


class SnapshotMismatchError(Exception):
    """Raised within a worker. The argument is its snapshot's entries."""


class Failure(NamedTuple):
    error_type: type[WorkerError]
    message: str  # follows the label of the first of `entries` that differs, if there are any
    entries: list[Entry] | None = None


class WorkerPool:
    """Plays chunks of `plans` in `worker_count` workers. Raises WorkerError if unverifiable."""

    def __init__(self, plans: Sequence[Plan], worker_count: int) -> None:
        self.worker_count = worker_count
        try:
            self.snapshot = take_snapshot(plans)
            pickled_plans = serialize_object(
                [*map(make_portable, plans)], self.snapshot.imported_values
            )
        except UnverifiableError as error:
            raise WorkerError(str(error)) from error
        except Exception as error:  # reading and pickling a designer's objects runs their code
            raise WorkerError(f"a bot or class cannot be sent to workers ({error!r})") from error
        self.payload = Payload(pickled_plans, self.snapshot.digest, get_process_id(), uuid4())

    def run_tasks(self, tasks: Iterable[list[Chunk]]) -> Generator[TaskResult]:
        """Yield the tasks' results in order, up to the first that cannot be verified."""
        from joblib import Parallel, delayed  # noqa: PLC0415

        try:
            parallel = Parallel(self.worker_count, return_as="generator", batch_size=1)
        except ValueError as error:
            raise WorkerError(f"the joblib backend is unsuitable ({error})") from error
        results = parallel(delayed(run_task)(self.payload, chunks) for chunks in tasks)
        try:
            for result in results:
                if isinstance(result, Failure):
                    label = result.entries and self.snapshot.find_difference(result.entries)
                    raise result.error_type(f"{label or ''} {result.message}".lstrip())
                yield result
        finally:
            with warnings.catch_warnings(action="ignore"):  # joblib warns of the tasks dropped
                results.close()


def get_configured_worker_count() -> int | None:
    """Return `n_jobs` of the active `joblib.parallel_config`; -1 if it sets only a backend."""
    if not (joblib := sys.modules.get("joblib")):
        return None
    backend, worker_count = joblib.parallel.get_active_backend()
    if worker_count is None and not isinstance(backend, joblib.parallel.LokyBackend):
        return -1
    return None if worker_count is None else int(worker_count)


def count_available_workers(worker_count: int) -> int:
    from joblib import effective_n_jobs  # noqa: PLC0415

    return int(effective_n_jobs(worker_count))


def stop_local_workers() -> None:
    from joblib.externals.loky import get_reusable_executor  # noqa: PLC0415

    get_reusable_executor(reuse=True).shutdown()


def get_process_id() -> tuple[UUID, int]:
    return IMPORT_ID, os.getpid()


def take_snapshot(plans: Sequence[Plan]) -> Snapshot:
    """Describe a generated class by its source, and by any scalar that rule code sets on it."""
    generated_state = [
        (name, value)
        for plan in plans
        for system_type in list_generated_types(plan)
        for name, value in vars(system_type).items()
        if type(value) in SCALAR_TYPES and not is_dunder(name)
    ]
    return Snapshot((play_fights, *map(make_portable, plans), *generated_state))


def run_task(payload: Payload, chunks: list[Chunk]) -> TaskResult | Failure:
    """Play `chunks` in a worker. A failure is returned, so that it arrives in task order."""
    if payload.process_id == get_process_id():
        return Failure(WorkerError, "the joblib backend uses threads, which share a bot's state")
    with TASK_LOCK:
        error_type: type[WorkerError] = WorkerStartError
        message = "differs in a worker: it was patched, changed in play or edited since its import"
        try:
            plans = load_plans(payload)
            error_type, message = WorkerError, "changes during play, so one fight affects the next"
            result = [
                (index, play_fights(plans[index], fight_indexes)) for index, fight_indexes in chunks
            ]
            verify_plans(plans, payload.digest)
            return result
        except SnapshotMismatchError as error:
            failure = Failure(error_type, message, error.args[0])
        except Exception as error:  # the caller replays the chunks, and so raises a rule's error
            failure = Failure(error_type, f"a worker raised {error!r}")
        load_plans.cache_clear()
        return failure


@lru_cache(maxsize=1)
def load_plans(payload: Payload) -> Sequence[Plan]:
    plans = [restore_plan(plan) for plan in deserialize_object(payload.pickled_plans)]
    verify_plans(plans, payload.digest)
    return plans


def verify_plans(plans: Sequence[Plan], expected_digest: bytes) -> None:
    snapshot = take_snapshot(plans)
    if snapshot.digest != expected_digest:
        raise SnapshotMismatchError(snapshot.entries)
