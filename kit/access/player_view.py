"""What one viewer sees of a game at its cursor, with no reference back to the game."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from kit.access.event_views import (
    EventView,
    build_detailed_event_view,
    build_event_view,
    iter_displayed_indexes,
)
from kit.access.note_views import NoteView, build_note_view, describe_origin
from kit.access.redaction import redact_position
from kit.access.viewer import Viewer, can_answer
from kit.engine import WHOLE_SIDE, Rulings, Side
from kit.engine.position import Position
from kit.engine.questions import Decision
from kit.play.amendments import describe_steps
from kit.play.game import Game

DEFAULT_EVENT_LIMIT = 12
MAX_NEW_EVENTS = 30
MAX_LISTED_STEPS = 100


class AmendmentView(NamedTuple):
    summary: str
    groups: dict[str, list[str]]  # descriptions of the steps, by heading


class EventRange(NamedTuple):
    """Indexes into the viewed line's log."""

    current: int  # the cursor
    first_recent: int  # the first event since a person last acted
    last: int  # the last event to show


@dataclass(frozen=True, slots=True)
class PlayerView:
    is_live: bool  # whether a kernel is there to answer clicks
    revision: int
    sides: frozenset[Side]
    rulings: Rulings
    event_range: EventRange
    other_line_name: str  # of the viewed line, unless it is the one in play
    position: Position  # at the cursor
    previous_position: Position  # against which changes are marked
    head_position: Position  # at the pending decision
    events: Sequence[EventView]  # from the cursor back
    new_events: Sequence[EventView]  # in order, from `first_new_index` to the cursor; never empty
    last_action: EventView | None  # the last thing that a person did
    last_event_text: str
    decision: Decision | None  # if it is for this viewer
    waiting_for: str  # otherwise, who is asked
    is_read_only: bool
    can_undo: bool
    can_redo: bool
    can_edit: bool
    steps_ahead: int
    amendment: AmendmentView | None
    notices: Sequence[str]
    watched: tuple[str, ...] = ()  # whose meters a lesson is about

    @property
    def is_looking_back(self) -> bool:
        return self.event_range.current < self.event_range.last or bool(self.other_line_name)

    @property
    def first_new_index(self) -> int:
        current, first_recent, _ = self.event_range
        return current if self.is_looking_back else first_recent


def get_event_range(game: Game) -> EventRange:
    line = game.viewed_line
    step = game.tree.find_last_paused_step(line.steps[-1])
    return EventRange(game.cursor, step.first_event if step else 0, len(line.log) - 1)


def build_player_view(
    game: Game,
    viewer: Viewer,
    *,
    is_live: bool = False,
    event_limit: int = DEFAULT_EVENT_LIMIT,
    event_range: EventRange | None = None,
) -> PlayerView:
    line, sides, pending = game.viewed_line, viewer.sides, game.pending
    log, is_other_line = line.log, line is not game.tree.current
    current, first_recent, last = event_range = event_range or get_event_range(game)
    first_new = current if current < last or is_other_line else first_recent

    events = [
        build_event_view(line, index, sides)
        for index in islice(iter_displayed_indexes(log, 0, current), event_limit)
    ]
    new_indexes = iter_displayed_indexes(log, min(first_new, current), current)
    new_events = [
        build_detailed_event_view(line, index, sides)
        for index in islice(new_indexes, MAX_NEW_EVENTS)
    ]
    position = redact_position(log[current].board, sides)
    is_at_head = log[current].board is game.board
    decision = pending if can_answer(game, viewer) else None
    # Who is asked about a reaction would reveal that they hold one.
    waiting_for = WHOLE_SIDE[pending.side].name if pending and not decision else ""
    return PlayerView(
        is_live=is_live,
        revision=game.revision,
        sides=sides,
        rulings=game.encounter.rulings,
        event_range=event_range,
        other_line_name=line.steps[-1].branch.name if is_other_line else "",
        position=position,
        previous_position=log[max(0, first_new - 1)].board._replace(piles=()),
        head_position=position if is_at_head else redact_position(game.board, sides),
        events=attach_notes(events, game, sides),
        new_events=new_events[::-1],
        last_action=(
            build_event_view(line, first_recent, sides) if 0 < first_recent <= last else None
        ),
        last_event_text=log[-1].text,
        decision=decision,
        waiting_for=waiting_for,
        is_read_only=bool(game.read_only),
        can_undo=viewer.is_gm and game.can_undo,
        can_redo=viewer.is_gm and game.can_redo,
        can_edit=viewer.is_gm and not game.read_only,
        steps_ahead=game.steps_ahead if viewer.is_gm else 0,
        amendment=build_amendment_view(game) if viewer.is_gm else None,
        notices=list_notices(game, viewer),
    )


def attach_notes(events: list[EventView], game: Game, sides: frozenset[Side]) -> list[EventView]:
    line, notes = game.viewed_line, dict[int, tuple[NoteView, ...]]()
    for note in game.notes:
        index = game.find_event_index(note, line)
        if index is not None and events[-1].event_index <= index <= events[0].event_index:
            view = build_note_view(note, describe_origin(note, line.log[index], sides))
            notes[index] = (*notes.get(index, ()), view)
    if not notes:
        return events
    return [event._replace(notes=notes.get(event.event_index, ())) for event in events]


def build_amendment_view(game: Game) -> AmendmentView | None:
    if (amendment := game.amendment) is None:
        return None
    groups = {"No longer happening": amendment.dropped, "Waiting": amendment.waiting}
    return AmendmentView(
        amendment.summary,
        {
            f"{heading} ({len(steps)})": describe_steps(steps, MAX_LISTED_STEPS)
            for heading, steps in groups.items()
            if steps
        },
    )


def list_notices(game: Game, viewer: Viewer) -> list[str]:
    read_only = game.read_only and f"Read-only. {game.read_only if viewer.is_gm else ''}".strip()
    return list(filter(None, [read_only, game.save_problem, game.limit_problem]))
