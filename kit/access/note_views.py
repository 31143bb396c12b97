"""Notes, with their events in the words that some sides may read."""

from typing import NamedTuple

from kit.access.redaction import get_event_text
from kit.access.viewer import ALL_SIDES
from kit.engine import Rule, Side
from kit.engine.position import Event
from kit.play.game import Game
from kit.play.notes import Note

WHOLE_PLAYTEST = "The whole playtest"


class NoteView(NamedTuple):
    id: int
    text: str
    tags: tuple[str, ...]
    author: str
    rule: Rule | None
    location: str


def build_note_view(note: Note, location: str) -> NoteView:
    return NoteView(note.id, *note.content, note.rule, location)


def describe_origin(note: Note, event: Event, sides: frozenset[Side]) -> str:
    """Return what the note was written on, if a correction has changed that into `event`."""
    if note.marked_event is None:
        return ""
    original = get_event_text(note.marked_event, sides)
    if original == get_event_text(event, sides):
        return ""
    return f"From the earlier line, where it was on: {original}"


def describe_location(game: Game, note: Note, sides: frozenset[Side] = ALL_SIDES) -> str:
    if note.step is None or note.marked_event is None:
        return WHOLE_PLAYTEST
    index = game.find_event_index(note)
    event = note.marked_event if index is None else game.tree.log[index]
    parts = [
        f"Round {event.board.round}",
        get_event_text(event, sides),
        describe_origin(note, event, sides),
    ]
    if index is None and game.tree.is_ahead(note.step):
        parts.insert(1, "on an undone step")
    elif index is None:
        parts.insert(1, f"from an earlier line, the branch “{note.step.branch.name}”")
    return " · ".join(filter(None, parts))
