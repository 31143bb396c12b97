"""Scheduling fights: in this process while the job is small, and in workers otherwise.

Fights are ordered by block, then plan, then index. Timing decides only how that sequence is
split into chunks, so a bot that keeps state sees the same fights in the same order in every run.
"""

from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import chain
from time import perf_counter

from kit.engine.rng import FIGHTS_PER_BATCH
from kit.play.deadline import DeadlineExceededError, get_deadline_check
from kit.sim.fights import FightStatistics, play_fights
from kit.sim.plans import Plan, validate_integer
from kit.sim.progress import ProgressCallback, open_progress_reporter
from kit.sim.workers import (
    Chunk,
    WorkerError,
    WorkerPool,
    WorkerStartError,
    count_available_workers,
    get_configured_worker_count,
    stop_local_workers,
)

MAX_FIGHTS, MAX_WORKERS = 10_000_000, 256
TRIAL_FIGHTS = 16  # the first block, which times each plan
MAX_BLOCK_FIGHTS = 16 * FIGHTS_PER_BATCH
CHUNK_DURATION_SECONDS = 0.25  # between two reports of progress
MIN_PARALLEL_SECONDS = 3.0  # the minimum remaining work that amortizes worker startup
TASK_SECONDS_PER_ENTRY = 2e-4  # keeps a worker's snapshot to a few percent of each task


class Job:
    """The same fights under each of `plans`. The constructor plays them."""

    def __init__(
        self,
        plans: Sequence[Plan],
        fight_count: int,
        workers: int | None,
        progress: ProgressCallback | bool,
    ) -> None:
        self.plans = plans
        self.fight_count = validate_fight_count(fight_count, sum(len(plan.legs) for plan in plans))
        self.statistics = [FightStatistics() for _ in plans]
        self.warnings: list[str] = []
        self.interrupted = False
        self._seconds_per_fight = [0.0] * len(plans)
        self._completed_count, self._total_count = 0, self.fight_count * len(plans)
        self._worker_count = get_configured_worker_count()
        self._min_parallel_seconds = 0.0 if self._worker_count else MIN_PARALLEL_SECONDS
        if workers is not None:
            self._worker_count = validate_integer(workers, "workers", 1, MAX_WORKERS)
            self._min_parallel_seconds = min(self._min_parallel_seconds, CHUNK_DURATION_SECONDS)
        try:
            with open_progress_reporter(progress) as self._report_progress:
                self._play_all()
        except KeyboardInterrupt, DeadlineExceededError:
            if not all(statistics.winners for statistics in self.statistics):
                raise
            self.interrupted = any(
                len(statistics.winners) < self.fight_count for statistics in self.statistics
            )

    def _play_all(self) -> None:
        trial = range(min(TRIAL_FIGHTS, self.fight_count))
        trial_statistics = [self._play_chunk(index, trial) for index in range(len(self.plans))]
        for plan_index, fight_indexes in self._iter_chunks():
            if self._should_start_workers(plan_index, fight_indexes.start):
                self._try_workers(trial_statistics)
                break
            self._play_chunk(plan_index, fight_indexes)
        for plan_index, fight_indexes in self._iter_chunks():
            self._play_chunk(plan_index, fight_indexes)

    def _play_chunk(self, plan_index: int, fight_indexes: range) -> FightStatistics:
        start_time = perf_counter()
        statistics = play_fights(self.plans[plan_index], fight_indexes, get_deadline_check())
        self._seconds_per_fight[plan_index] = (perf_counter() - start_time) / len(fight_indexes)
        self._add_statistics(plan_index, statistics)
        return statistics

    def _add_statistics(self, plan_index: int, statistics: FightStatistics) -> None:
        self.statistics[plan_index].merge_from(statistics)
        self._completed_count += len(statistics.winners)
        self._report_progress(self._completed_count, self._total_count)

    def _should_start_workers(self, plan_index: int, fight_index: int) -> bool:
        if self._worker_count == 1 or plan_index:
            return False
        seconds_per_fight = sum(self._seconds_per_fight)
        # The trial overestimates a fast plan, since it generates a whole RNG batch.
        if (
            fight_index < FIGHTS_PER_BATCH
            and seconds_per_fight * FIGHTS_PER_BATCH < MIN_PARALLEL_SECONDS
        ):
            return False
        return (
            seconds_per_fight * (self.fight_count - fight_index) > self._min_parallel_seconds
            and count_available_workers(self._worker_count or -1) > 1
        )

    def _try_workers(self, trial_statistics: list[FightStatistics]) -> None:
        try:
            try:
                self._play_in_workers(trial_statistics)
            except WorkerStartError:
                stop_local_workers()  # joblib reuses them, so they may predate a module's reload
                self._play_in_workers(trial_statistics)
        except WorkerError as error:
            self.warnings.append(f"It ran in one process, because {error}.")

    def _play_in_workers(self, trial_statistics: list[FightStatistics]) -> None:
        pool = WorkerPool(self.plans, self._worker_count or -1)
        seconds = max(CHUNK_DURATION_SECONDS, TASK_SECONDS_PER_ENTRY * len(pool.snapshot.entries))
        # Repeating the trial is a sample of what a snapshot cannot see, such as a set's order.
        trial_task = [(index, range(TRIAL_FIGHTS)) for index in range(len(self.plans))]
        with closing(pool.run_tasks(chain([trial_task], self._iter_tasks(seconds)))) as results:
            if next(results) != list(enumerate(trial_statistics)):
                raise WorkerError(
                    "a worker played the same fights differently: a bot or rule keeps state, "
                    "or depends on the order of a set"
                )
            for plan_index, statistics in chain.from_iterable(results):
                self._add_statistics(plan_index, statistics)

    def _iter_tasks(self, min_seconds: float) -> Iterator[list[Chunk]]:
        """Group the remaining chunks into tasks that take about `min_seconds`."""
        chunks: list[Chunk] = []
        seconds = 0.0
        for plan_index, fight_indexes in self._iter_chunks():
            chunks.append((plan_index, fight_indexes))
            seconds += self._seconds_per_fight[plan_index] * len(fight_indexes)
            if seconds >= min_seconds:
                yield chunks
                chunks, seconds = [], 0.0
        if chunks:
            yield chunks

    def _iter_chunks(self) -> Iterator[Chunk]:
        """Yield the remaining fights, in chunks that end with an RNG batch where possible."""
        for block in iter_blocks(self.fight_count, len(self.plans)):
            for plan_index, statistics in enumerate(self.statistics):
                start = max(block.start, len(statistics.winners))
                while start < block.stop:
                    size = max(1, int(CHUNK_DURATION_SECONDS / self._seconds_per_fight[plan_index]))
                    size = size - size % FIGHTS_PER_BATCH or 1 << size.bit_length() - 1
                    stop = min(start - start % min(size, FIGHTS_PER_BATCH) + size, block.stop)
                    yield plan_index, range(start, stop)
                    start = stop


def iter_blocks(fight_count: int, plan_count: int) -> Iterator[range]:
    """Yield the ranges after the trial. Small first blocks keep interrupted plans balanced."""
    start = TRIAL_FIGHTS
    while start < fight_count:
        size = min(3 * start, MAX_BLOCK_FIGHTS) if plan_count > 1 else fight_count
        stop = min(FIGHTS_PER_BATCH if start < FIGHTS_PER_BATCH else start + size, fight_count)
        yield range(start, stop)
        start = stop


def validate_fight_count(fights: int, multiplier: int) -> int:
    """Return `fights` as an integer, if `fights * multiplier` is within MAX_FIGHTS."""
    fights = validate_integer(fights, "fights", 1, MAX_FIGHTS)
    if (total_count := fights * multiplier) > MAX_FIGHTS:
        raise ValueError(f"fights={fights:,} totals {total_count:,}. The limit is {MAX_FIGHTS:,}.")
    return fights
