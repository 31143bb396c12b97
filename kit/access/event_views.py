"""Events in the words that some sides may read, with their dice and the changes they made."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from kit.access.note_views import NoteView
from kit.access.redaction import get_event_text, is_displayed_event
from kit.engine import Rule, Side
from kit.engine.position import Event, Position
from kit.play.steps import Line, Step


class Roll(NamedTuple):
    sides: int  # 0 if unknown, as in a read-only game
    faces: tuple[int, ...]


class MeterChange(NamedTuple):
    character: str
    meter: str  # empty for leaving the fight, whose values are 0 and 1
    old: int
    new: int


class EventView(NamedTuple):
    event_index: int
    text: str
    rule: Rule
    notes: tuple[NoteView, ...] = ()
    roll: Roll | None = None
    changes: tuple[MeterChange, ...] = ()
    active: str | None = None  # whose turn it is


def iter_displayed_indexes(log: Sequence[Event], first: int, last: int) -> Iterator[int]:
    """Yield the indexes of the events worth showing, from `last` back to `first`."""
    indexes = range(last, first - 1, -1)
    return (index for index in indexes if index == last or is_displayed_event(log[index]))


def build_event_view(line: Line, index: int, sides: frozenset[Side]) -> EventView:
    """Return the text and rule of an event, which is all that the log shows."""
    return EventView(index, get_event_text(line.log[index], sides), line.log[index].rule)


def build_detailed_event_view(line: Line, index: int, sides: frozenset[Side]) -> EventView:
    event, step = line.log[index], line.find_step(index)
    return EventView(
        index,
        get_event_text(event, sides),
        event.rule,
        roll=get_roll(step) if step.first_event == index else None,
        changes=list_changes(line.log[max(0, index - 1)].board, event.board),
        active=event.board.active,
    )


def get_roll(step: Step) -> Roll | None:
    """Return the dice that the first event of `step` reports. A typed total has no faces."""
    if step.input is None or type(faces := step.input.value) is not tuple or not faces:
        return None
    count, sides = (step.signature and step.signature.dice) or (len(faces), 0)
    is_total = len(faces) < count or 0 < sides < faces[0]
    return None if is_total else Roll(sides, faces)


def list_changes(before: Position, after: Position) -> tuple[MeterChange, ...]:
    changes = []
    for old, new in zip(before.panels, after.panels, strict=False):
        if old is not new:
            changes += [
                MeterChange(new.name, meter.name, old_meter.value, meter.value)
                for old_meter, meter in zip(old.gauges, new.gauges, strict=False)
                if old_meter.value != meter.value
            ]
            if new.out and not old.out:
                changes.append(MeterChange(new.name, "", 0, 1))
    return tuple(changes)
