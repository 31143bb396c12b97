"""`build_debrief`: a finished fight's turning point, and a rule that one side never used."""

from collections.abc import Iterable
from itertools import pairwise
from textwrap import shorten
from time import perf_counter
from typing import NamedTuple

from kit.access.redaction import get_event_text, is_displayed_event
from kit.engine import Rule, Side
from kit.engine.position import Event
from kit.engine.rewind import Checkpoint
from kit.engine.rules import FIGHT, STALEMATE
from kit.play.game import Game
from kit.play.steps import Step
from kit.sim.estimates import estimate_paired_difference, estimate_win_rate
from kit.sim.margins import compute_position_margin, compute_state_margin
from kit.sim.reviews import (
    format_turn_title,
    list_turns,
    resample_turns,
    sample_wins,
)
from kit.sim.rollouts import RolloutContext, UnloggedTable
from kit.sim.unused_rules import find_unused_rule

MAX_SAMPLED_TURNS, MAX_CANDIDATE_TURNS = 40, 3
MIN_FIRST_PASS_ROLLOUTS, FIRST_PASS_ROLLOUTS = 6, 64
MIN_SECOND_PASS_ROLLOUTS, SECOND_PASS_ROLLOUTS = 16, 256
BEATS_PER_PASS = 6000  # the deterministic limit on work
TIMEOUT_SECONDS_PER_PASS = 1.0  # reached first only in a very large fight
ONE_SIDED_PROBABILITY = 0.8  # the winner's minimum throughout a one-sided fight
MAX_TEXT_LENGTH = 170  # characters
UNDECIDED_SUMMARY = "no one turn clearly decided it."
SIDE_NAMES = {"party": ("the party", "the party’s"), "foes": ("the foes", "the foes’")}


class Debrief(NamedTuple):
    """A short review of a finished fight."""

    turning_point: str
    event_index: int  # in `game.log`, of the event that `turning_point` quotes
    unused_rule: Rule | None  # the least used rule, if the side used every one
    unused_text: str  # empty if `unused_rule` is None


class Swing(NamedTuple):
    """The turn that moved a fight furthest toward its result."""

    turn_index: int
    summary: str  # an uncapitalized sentence on the win probability before and after it


def build_debrief(game: Game, *, side: Side = "party", first_event_index: int = 0) -> Debrief:
    """Review the current branch of `game` for `side`, from `game.log[first_event_index]` on.

    The work is limited by a count of simulated beats, so a fight always gets the same debrief.

    >>> import kit
    >>> game = kit.Game("alternating/duel", seed=1, bots="tactical")
    >>> debrief = build_debrief(game)
    >>> game.log[debrief.event_index].text in debrief.turning_point
    True
    """
    if side not in SIDE_NAMES:
        raise ValueError(f"side must be 'party' or 'foes', not {side!r:.60}.")
    context = RolloutContext(game, None)
    last_index = len(game.log) - 1
    if not isinstance(first_event_index, int) or not 0 <= first_event_index <= last_index + 1:
        raise ValueError(
            f"first_event_index must be from 0 to {last_index + 1}, not {first_event_index!r:.60}."
        )
    unused_rule, unused_text = find_unused_rule(game, context, side, first_event_index)
    step_groups, checkpoints = list_turns(game)
    skipped_count = sum(steps[-1].first_event < first_event_index for steps in step_groups)
    del step_groups[:skipped_count], checkpoints[:skipped_count]
    if not step_groups:
        return Debrief("No turn was played out.", last_index, unused_rule, unused_text)

    direction = 1 if game.winner == side else -1
    margins = [compute_state_margin(context.system, item.state, side) for item in checkpoints]
    margin_gains = [direction * (after - before) for before, after in pairwise(margins)]
    turn_indexes = sorted(range(len(margin_gains)), key=lambda index: -margin_gains[index])
    key_events: dict[int, int] = {}  # event index by turn index
    event_gains: dict[int, float] = {}
    for index in turn_indexes[:MAX_SAMPLED_TURNS]:
        steps = step_groups[index]
        start = steps[0].first_event - count_opening_events(checkpoints[index], context)
        stop = steps[-1].first_event + len(steps[-1].events)
        stop -= count_opening_events(checkpoints[index + 1], context)
        event_indexes = range(max(start, first_event_index), max(stop, steps[-1].first_event + 1))
        key_events[index] = find_key_event(game, steps, event_indexes, side, direction)
        event_gains[index] = direction * compute_event_gain(game.log, key_events[index], side)

    # Only a gain of margin or a roll's result, such as a miss, explains a change in probability.
    roll_result_indexes = collect_roll_result_indexes(game.steps)
    eligible_indexes = [
        index
        for index, gain in event_gains.items()
        if min(gain, margin_gains[index]) >= 0
        and (gain > 0 or key_events[index] in roll_result_indexes)
    ]
    turn_index, summary = turn_indexes[0], UNDECIDED_SUMMARY
    if eligible_indexes:
        has_gain = event_gains[eligible_indexes[0]] > 0
        turn_index, summary = find_swing(
            checkpoints, eligible_indexes, context, side, direction, has_gain=has_gain
        )
    event_index = key_events[turn_index]
    text = format_turning_point(game, event_index, side, summary[0].upper() + summary[1:])
    return Debrief(text, event_index, unused_rule, unused_text)


def find_swing(
    checkpoints: list[Checkpoint],
    turn_indexes: list[int],
    context: RolloutContext,
    side: Side,
    direction: int,
    *,
    has_gain: bool,
) -> Swing:
    """Return the turn that most changed the win probability of `side` in `direction` (1 or -1).

    `turn_indexes` is in descending order of margin gain. If no change is measurable, return its
    first turn, without probabilities. `has_gain` is whether that turn's key event moved the margin.
    """
    sampled_indexes = sorted({0, *turn_indexes, *(index + 1 for index in turn_indexes)})

    reset_limits(context)
    sampled = [checkpoints[index] for index in sampled_indexes]
    first_pass = sample_wins(sampled, context, range(FIRST_PASS_ROLLOUTS), side)
    win_counts = dict(zip(sampled_indexes, (wins.count(1) for wins in first_pass), strict=True))
    ranked_indexes = sorted(
        turn_indexes, key=lambda index: direction * (win_counts[index] - win_counts[index + 1])
    )

    reset_limits(context)
    is_first_pass_usable = len(first_pass[0]) >= MIN_FIRST_PASS_ROLLOUTS
    candidates = ranked_indexes[: MAX_CANDIDATE_TURNS if is_first_pass_usable else 1]
    second_pass = resample_turns(checkpoints, candidates, context, SECOND_PASS_ROLLOUTS, side)
    if not second_pass or len(second_pass[candidates[0]][0]) < MIN_SECOND_PASS_ROLLOUTS:
        return Swing(candidates[0], "the fight is too big to work out the chances of winning.")
    differences = {
        index: estimate_paired_difference(after, before)
        for index, (before, after) in second_pass.items()
    }
    turn_index = max(candidates, key=lambda index: direction * differences[index].value)
    before, after = (estimate_win_rate(wins).value for wins in second_pass[turn_index])
    rates = [before, after, *(estimate_win_rate(wins).value for wins in first_pass if wins)]
    name, possessive = SIDE_NAMES[side]
    start, end = format_rounded_rate(before), format_rounded_rate(after)
    change = f"went from about {start} to {end}"
    lowest_rate = min(rate if direction > 0 else 1 - rate for rate in rates)
    is_one_sided = is_first_pass_usable and lowest_rate >= ONE_SIDED_PROBABILITY
    odds_clause = f"the odds {'favoured' if direction > 0 else 'were against'} {name} all along"
    if start == end or direction * (after - before) < 0:
        noun = "gain" if direction > 0 else "setback"
        summary = f"this turn was {possessive} biggest {noun}." if has_gain else UNDECIDED_SUMMARY
        return Swing(turn_indexes[0], f"{odds_clause}, and {summary}" if is_one_sided else summary)
    if is_one_sided:
        summary = f"{odds_clause}, and here {change}."
    elif differences[turn_index].clear:
        summary = f"{possessive} chance of winning {change}."
    elif not is_first_pass_usable:
        summary = f"the fight is too long to test every turn; here {possessive} chance {change}."
    else:
        summary = f"no one turn clearly decided it: {possessive} chance {change}."
    return Swing(turn_index, summary)


def format_rounded_rate(rate: float) -> str:
    """Format `rate` to the nearest 5%, since few rollouts support it."""
    return f"{round(rate * 20) * 5}%"


def reset_limits(context: RolloutContext) -> None:
    context.remaining_beats = BEATS_PER_PASS
    context.deadline = perf_counter() + TIMEOUT_SECONDS_PER_PASS


class EventCountTable(UnloggedTable):
    """A table that counts the events that it would log."""

    event_count = 0

    def log_event(self, *event: object, **details: object) -> None:
        self.event_count += 1


def count_opening_events(checkpoint: Checkpoint, context: RolloutContext) -> int:
    """Return the number of events between the start of a beat and its first request."""
    table = context.create_table(EventCountTable)
    start = checkpoint._replace(inputs=(), batches=())
    table.run_from_checkpoint(start, lambda request: None, opening=True)
    return table.event_count


def compute_event_gain(log: list[Event], index: int, side: Side) -> float:
    """Return the change in the margin of `side` at `log[index]`."""
    before, after = (log[max(0, index + offset)].board for offset in (-1, 0))
    return round(compute_position_margin(after, side) - compute_position_margin(before, side), 6)


def collect_roll_result_indexes(steps: Iterable[Step]) -> set[int]:
    """Return the log index of the event that follows each dice roll in `steps`."""
    return {
        step.first_event + 1 for step in steps if step.signature and step.signature.kind == "dice"
    }


def find_key_event(
    game: Game, steps: list[Step], event_indexes: range, side: Side, direction: int
) -> int:
    """Return the index of the event that moved the margin of `side` furthest in `direction`.

    If none did, as in a turn of misses, return the result of the last roll, or the last event.
    """
    log = game.log
    roll_result_indexes = collect_roll_result_indexes(steps)

    def rank_event(index: int) -> tuple[float, bool, bool, int]:
        gain = direction * compute_event_gain(log, index, side)
        return max(0, gain), index in roll_result_indexes, gain >= 0, index

    quotable_indexes = [
        index
        for index in event_indexes
        if is_displayed_event(log[index]) and log[index].rule not in {FIGHT, STALEMATE}
    ]
    return max(quotable_indexes or event_indexes, key=rank_event)


def format_turning_point(game: Game, event_index: int, side: Side, summary: str) -> str:
    log = game.log
    # The last event of a step holds the position at the next request, maybe in a later turn.
    is_last_of_step = event_index + 1 == len(log) or any(
        step.first_event == event_index + 1 for step in game.steps
    )
    position = log[max(0, event_index - is_last_of_step)].board
    title = format_turn_title(position.round, position.active)
    text = get_event_text(log[event_index], frozenset({side}))
    width = max(40, MAX_TEXT_LENGTH - len(title) - len(summary) - 3)
    return f"{title}: {shorten(text, width, placeholder='…')} {summary}"
