"""`review`: the turns of a game that changed the party's win probability most."""

from contextlib import suppress
from itertools import groupby, pairwise
from time import perf_counter
from typing import NamedTuple

from markupsafe import Markup

from kit.bots.resolution import Bots
from kit.engine import Rule, Side
from kit.engine.rewind import Checkpoint
from kit.engine.rng import FIGHTS_PER_BATCH
from kit.engine.state import clone_state
from kit.play.game import Game
from kit.play.steps import Step
from kit.sim.coaching import MAX_ROLLOUTS, resolve_rollout_limits
from kit.sim.estimates import Difference, Estimate, estimate_paired_difference, estimate_win_rate
from kit.sim.plans import validate_integer
from kit.sim.rollouts import DeadlineExceededError, RolloutContext, UnloggedTable
from kit.views import result_charts, results

SECOND_PASS_START_INDEX = (
    FIGHTS_PER_BATCH * MAX_ROLLOUTS
)  # above every rollout index of the first pass
FIRST_PASS_TIME_FRACTION = 0.7
MAX_EVENTS_PER_TURNING_POINT = 12


def format_turn_title(round_number: int, active_name: str | None) -> str:
    return f"Round {round_number}, {f'{active_name}’s turn' if active_name else 'between turns'}"


class TurningPoint(NamedTuple):
    """A turn or the interval between two, with the party's win probability before and after it."""

    round: int
    who: str | None  # the active character's name
    steps: list[Step]
    event: int  # the log index of its first event
    texts: list[str]  # of its last events
    before: Estimate
    after: Estimate
    swing: Difference

    @property
    def title(self) -> str:
        return format_turn_title(self.round, self.who)

    def __repr__(self) -> str:
        return f"{self.title}: {self.before.value:.0%} → {self.after.value:.0%}"


class Review(results.HtmlResult):
    """The result of `review`. `chances` holds the party's win probability at each checkpoint."""

    def __init__(
        self,
        title: str,
        rounds: list[int],
        wins_by_checkpoint: list[bytearray],
        points_by_index: dict[int, TurningPoint],
        context: RolloutContext,
    ) -> None:
        self.title, self.rounds, self.bots = title, rounds, context.bot_names
        self.rollouts = len(wins_by_checkpoint[0])
        self.chances = [estimate_win_rate(wins) for wins in wins_by_checkpoint if wins]
        for index, point in points_by_index.items():  # second-pass estimates are less biased
            self.chances[index : index + 2] = point.before, point.after
        self.turning_points = list(points_by_index.values())
        self._point_indexes = list(points_by_index)

    @property
    def verdict(self) -> str:
        """A one-sentence summary."""
        if not self.rollouts:
            return "This fight is too big to review in the time. Allow more seconds."
        if not self.turning_points:
            return "No single turn clearly changed the party’s chance of winning."
        return "The party’s chance of winning swung most here:"

    @property
    def _method_text(self) -> str:
        return (
            f"Each position was played out {self.rollouts:,} times, and the swings again. "
            f"{results.format_bot_names(self.bots)}"
        )

    def __repr__(self) -> str:
        point_lines = map(repr, self.turning_points)
        return "\n".join([self.title, self.verdict, *point_lines, self._method_text])

    def render_html(self) -> Markup:
        sections = [
            results.render_verdict(self.verdict),
            results.render_turning_points(
                [(repr(point), point.texts) for point in self.turning_points]
            ),
        ]
        if self.chances:
            chart = result_charts.render_win_chance_chart(
                self.rounds, self.chances, self._point_indexes
            )
            sections.insert(0, chart)
        return results.render_result(self.title, self._method_text, [], sections, [])


def get_previous_checkpoint(step: Step) -> Checkpoint:
    assert step.parent and step.parent.checkpoint
    return step.parent.checkpoint


def list_turns(game: Game) -> tuple[list[list[Step]], list[Checkpoint]]:
    """Return the steps of each completed beat that has any, and the checkpoints around them."""
    groups = groupby(game.steps, lambda step: get_previous_checkpoint(step).beat)
    step_groups = [list(steps) for _, steps in groups]
    assert game.tree.head.checkpoint
    checkpoints = [get_previous_checkpoint(steps[0]) for steps in step_groups]
    checkpoints.append(game.tree.head.checkpoint)
    if step_groups and checkpoints[-1].beat == checkpoints[-2].beat:  # the last is incomplete
        del step_groups[-1], checkpoints[-1]
    return step_groups, checkpoints


def sample_wins(
    checkpoints: list[Checkpoint],
    context: RolloutContext,
    rollout_indexes: range,
    side: Side = "party",
) -> list[bytearray]:
    """Return each checkpoint's win flags, for the rollouts that end before `context.deadline`."""
    wins_by_checkpoint = [bytearray() for _ in checkpoints]
    with suppress(DeadlineExceededError):
        for rollout_index in rollout_indexes if checkpoints else ():
            context.begin_rollout(rollout_index)
            context.check_deadline()
            winners = [
                context.finish_fight(clone_state(checkpoint.state), checkpoint.counts)
                for checkpoint in checkpoints
            ]
            for wins, winner in zip(wins_by_checkpoint, winners, strict=True):
                wins.append(winner == side)
    return wins_by_checkpoint


def resample_turns(
    checkpoints: list[Checkpoint],
    turn_indexes: list[int],
    context: RolloutContext,
    max_rollouts: int,
    side: Side = "party",
) -> dict[int, tuple[bytearray, bytearray]]:
    """Return the win flags before and after each turn, on rollouts independent of a first pass.

    The largest differences of a first pass have selection bias, and these do not.
    """
    endpoints = [checkpoints[index + offset] for index in turn_indexes for offset in (0, 1)]
    rollout_indexes = range(SECOND_PASS_START_INDEX, SECOND_PASS_START_INDEX + max_rollouts)
    wins = sample_wins(endpoints, context, rollout_indexes, side)
    return {
        index: (before, after)
        for index, before, after in zip(turn_indexes, wins[::2], wins[1::2], strict=True)
        if before
    }


def review(
    game: Game, seconds: float = 3, *, rollouts: int | None = None, most: int = 3, bots: Bots = None
) -> Review:
    """Find up to `most` turns of the current branch that significantly changed the win probability.

    Unlike `coach`, it uses hidden information. The other arguments are those of `coach`.

    >>> import kit
    >>> game = kit.Game("alternating/duel", seed=1, bots="tactical")
    >>> len(review(game, rollouts=200).turning_points)
    3
    """
    timeout_seconds, max_rollouts = resolve_rollout_limits(seconds, rollouts)
    start_time, context = perf_counter(), RolloutContext(game, bots)
    max_points = validate_integer(most, "most", 1, 100)
    step_groups, checkpoints = list_turns(game)

    context.deadline = start_time + FIRST_PASS_TIME_FRACTION * timeout_seconds
    first_pass = sample_wins(checkpoints, context, range(max_rollouts))
    deltas = [abs(after.count(1) - before.count(1)) for before, after in pairwise(first_pass)]
    changed_indexes = [index for index, delta in enumerate(deltas) if delta]
    candidates = sorted(changed_indexes, key=lambda index: -deltas[index])[: 2 * max_points]

    context.deadline = start_time + timeout_seconds
    second_pass = resample_turns(checkpoints, candidates, context, max_rollouts)
    points = {
        index: build_turning_point(step_groups[index], before, after, context)
        for index, (before, after) in second_pass.items()
        if estimate_paired_difference(after, before).clear
    }
    ranking = sorted(points, key=lambda index: -abs(points[index].swing.value))
    largest_points = {index: points[index] for index in sorted(ranking[:max_points])}
    rounds = [checkpoint.state.round for checkpoint in checkpoints]
    return Review(game.encounter.title, rounds, first_pass, largest_points, context)


class EventTextTable(UnloggedTable):
    """A table that records each event's text with the index of the `advance_fight` call."""

    indexed_texts: list[tuple[int, str]]

    def tell(self, rule: Rule, text: str, *arguments: object) -> None:
        self.indexed_texts.append((self.checkpoint.beat, text.format(*arguments)))


def build_turning_point(
    steps: list[Step], wins_before: bytearray, wins_after: bytearray, context: RolloutContext
) -> TurningPoint:
    checkpoint, table = get_previous_checkpoint(steps[0]), context.create_table(EventTextTable)
    table.indexed_texts = []
    inputs = tuple(step.input for step in steps if step.input)
    table.run_from_checkpoint(checkpoint._replace(inputs=inputs), lambda request: None)
    texts = [text for index, text in table.indexed_texts if index == checkpoint.beat]
    if len(texts) > MAX_EVENTS_PER_TURNING_POINT:
        texts = ["…", *texts[-MAX_EVENTS_PER_TURNING_POINT:]]
    assert steps[-1].parent
    position = steps[-1].parent.events[-1].board
    return TurningPoint(
        round=position.round,
        who=position.active,
        steps=steps,
        event=steps[0].first_event,
        texts=texts,
        before=estimate_win_rate(wins_before),
        after=estimate_win_rate(wins_after),
        swing=estimate_paired_difference(wins_after, wins_before),
    )
