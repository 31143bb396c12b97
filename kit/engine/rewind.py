"""Checkpoints, and deciding when an override rewinds play to an earlier one.

Two kinds of override rewind. One that reverses the previous override returns to the pause before
it. One that revives a character whom a recent override eliminated, or reopens a finished fight,
returns to that elimination, where every override made since is applied as one `Batch`. So a system
needs no code to undo its own thresholds or its `close_fight`.
"""

from typing import Any, NamedTuple

from kit.engine.inputs import Input
from kit.engine.overrides import Change, End, Override
from kit.engine.rng import StreamKey
from kit.engine.state import State


class Batch(NamedTuple):
    """Overrides that a replay applies together, eliminating nobody in `standing` in between."""

    input_count: int  # it follows this many inputs of the beat
    at_ending: bool  # it applies as the rules end the fight, and not at the next pause
    overrides: tuple[Override, ...]
    standing: frozenset[int]  # indexes into `State.characters`


class ResumePoint(NamedTuple):
    """A pause at which an override eliminated a character, or the end of the fight."""

    checkpoint: Checkpoint
    at_ending: bool
    standing: frozenset[int]  # at that moment
    overrides: tuple[Override, ...] = ()  # made since


class OverrideHistory(NamedTuple):
    """The earlier changes that the next override can reverse."""

    last_change: tuple[Change, Checkpoint] | None = None  # with the pause before it
    resume_points: tuple[ResumePoint, ...] = ()
    has_ending: bool = False  # the last resume point is where the fight ended

    def after_input(self, new_input: Input) -> OverrideHistory:
        """Return the history after `new_input`. A choice makes earlier eliminations final."""
        if isinstance(new_input.value, Override):
            if new_input.value.follows_override:
                return self
            return OverrideHistory(None, self.resume_points[-1:] * self.has_ending, self.has_ending)
        if new_input.by == "dice":
            return self
        return OverrideHistory(self.last_change if new_input.by == "bot" else None)

    def add_resume_point(self, point: ResumePoint, *, is_ending: bool) -> OverrideHistory:
        return OverrideHistory(self.last_change, (*self.resume_points, point), is_ending)

    def add_override(
        self, override: Override, change: Change, before: Checkpoint
    ) -> OverrideHistory:
        points = tuple(
            point._replace(overrides=(*point.overrides, override)) for point in self.resume_points
        )
        last_change = (change, before) if change.old != change.new else None
        return OverrideHistory(last_change, points, self.has_ending)

    def find_reversal(self, change: Change) -> Checkpoint | None:
        """Return the pause before the last override, if `change` reverses that override."""
        if self.last_change is None:
            return None
        previous, checkpoint = self.last_change
        return (
            checkpoint if (change.target, change.new) == (previous.target, previous.old) else None
        )

    def find_resumption(self, state: State[Any], arriving: frozenset[int]) -> Checkpoint | None:
        """Return the checkpoint to replay if the `arriving` indexes reverse an elimination."""
        standing = list_standing(state) | arriving
        sides = {state.characters[index].side for index in standing}
        has_arrival_on_losing_side = any(
            state.characters[index].side != state.winner for index in arriving
        )
        if not has_arrival_on_losing_side or (
            state.winner and not (self.has_ending and len(sides) == 2)
        ):
            return None
        points = self.resume_points
        matching_indexes = [
            index for index, point in enumerate(points) if point.standing & arriving
        ]
        if not (matching_indexes or state.winner):
            return None
        index = matching_indexes[-1] if matching_indexes else len(points) - 1
        *earlier, point = (
            point._replace(
                overrides=tuple(
                    override for override in point.overrides if type(override) is not End
                )
            )
            for point in points[: index + 1]
        )
        start = point.checkpoint
        batch = Batch(len(start.inputs), point.at_ending, point.overrides, standing)
        remaining = tuple(earlier) if point.at_ending else (*earlier, point)
        history = OverrideHistory(self.last_change, remaining)
        return start._replace(batches=(*start.batches, batch), history=history)


class Checkpoint(NamedTuple):
    """The state at the start of a beat, and the inputs that lead from it to a request."""

    state: State[Any]
    counts: dict[StreamKey, int]
    beat: int = 0
    conceals_reactions: bool = False  # see `Input`
    inputs: tuple[Input, ...] = ()
    batches: tuple[Batch, ...] = ()
    history: OverrideHistory = OverrideHistory()  # at the request


def list_standing(state: State[Any]) -> frozenset[int]:
    return frozenset(index for index, character in enumerate(state.characters) if not character.out)
