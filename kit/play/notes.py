"""Notes on one event of a playtest, or on the entire playtest."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from difflib import SequenceMatcher
from operator import attrgetter
from typing import Annotated

from pydantic import Field

from kit.engine import Model, Name, Rule
from kit.engine.model import find_match
from kit.engine.position import Event
from kit.engine.questions import Refused
from kit.play.answers import validate_fields
from kit.play.cells import compute_digest
from kit.play.notices import emit_warning
from kit.play.steps import Line, Step, StepTree

type NoteContent = tuple[str, tuple[str, ...], str]  # text, tags and author

TAGS = ("confusing", "slow", "fun", "balance", "rules question")
MAX_NOTES = 10_000
MIN_SIMILARITY, MIN_STRICT_SIMILARITY = 0.6, 0.88  # of a note and its rewording


class NoteFields(Model):
    text: Annotated[str, Field(max_length=10_000)] = ""
    tags: Annotated[tuple[Name, ...], Field(max_length=20)] = ()
    author: Annotated[str, Field(max_length=80)] = ""


@dataclass(frozen=True, slots=True, repr=False)
class Note:
    """A comment on one event of a step or, if both are None, on the entire playtest.

    >>> import kit
    >>> kit.Game("alternating/duel").note("Who starts?", tags=["Confusing"], author="Sam")
    <Note 1 by Sam on “Round 1 begins.”: Who starts? [confusing]>
    """

    id: int
    text: str
    tags: tuple[str, ...]
    author: str
    step: Step | None
    event: int | None  # its index in the log of the step's own line

    @property
    def content(self) -> NoteContent:
        return self.text, self.tags, self.author

    @property
    def digest(self) -> str:
        """Identifies this version of the note in every copy of its playtest."""
        return compute_digest(repr((self.id, self.content, self.step and self.step.id, self.event)))

    @property
    def marked_event(self) -> Event | None:
        """The event to which the note was attached."""
        if self.step is None or self.event is None:
            return None
        return self.step.events[self.event - self.step.first_event]

    @property
    def rule(self) -> Rule | None:
        return self.marked_event.rule if self.marked_event else None

    def __repr__(self) -> str:
        target = f"“{self.marked_event.text}”" if self.marked_event else "the whole playtest"
        parts = [self.text] * bool(self.text) + [f"[{tag}]" for tag in self.tags]
        return (
            f"<Note {self.id}{self.author and ' by '}{self.author} on {target}: {' '.join(parts)}>"
        )


def group_notes_by_rule(notes: Iterable[Note]) -> dict[Rule | None, list[Note]]:
    """Group `notes` by rule, largest group first. Notes with no event have the key None."""
    grouped: dict[Rule | None, list[Note]] = {}
    for note in notes:
        grouped.setdefault(note.rule, []).append(note)
    return dict(sorted(grouped.items(), key=lambda pair: -len(pair[1])))


class NoteList:
    """The notes of every branch of one tree, oldest first."""

    def __init__(self, tree: StepTree) -> None:
        self.tree = tree
        self.items: tuple[Note, ...] = ()
        self.retired: tuple[str, ...] = ()  # the digests of versions since edited or deleted
        self.last_id = 0  # ids are not reused, so a stale tap cannot reach another note
        self.replaceable_ids: set[int | None] = set()  # made by calls that an edit has replaced
        self.rewordable_ids: set[int | None] = set()  # made by the call that is being rerun
        self.is_in_place = False  # whether that call runs at its recorded position

    def add_note(self, content: NoteContent, step: Step | None, event: int | None) -> Note:
        """Add a note, unless the same text, tags and author are on that event already."""
        if len(self.items) >= MAX_NOTES:
            raise Refused(f"A playtest holds at most {MAX_NOTES:,} notes.")
        note = Note(self.last_id + 1, *content, step, event)
        for old in [old for old in self.items if old.id in self.rewordable_ids]:
            if is_rewording(old.text, note.text, strict=not self.is_in_place):
                target = note if self.is_in_place else old
                reworded = Note(old.id, *content, target.step, target.event)
                self.replace_note(old, reworded)
                if old.text != note.text:
                    emit_warning(f"Note {old.id} now has this call’s text. It read: {old.text}")
                return reworded
        for old in [old for old in self.items if old.content == content]:
            if note.text and self.is_same_event(old, note):
                return old
            if old.id in self.replaceable_ids:
                self.replace_note(old, None)  # its call now makes it here
                break
        self.items, self.last_id = (*self.items, note), note.id
        return note

    def replace_note(self, old: Note, new: Note | None) -> None:
        if new != old:
            self.items = tuple(filter(None, (new if note is old else note for note in self.items)))
            self.retired += (old.digest,)

    def require_note(self, note: Note | int) -> Note:
        note_id = note.id if isinstance(note, Note) else note
        if match := next((item for item in self.items if item.id == note_id), None):
            return match
        raise Refused(f"There is no note {note_id}. It may have been deleted.")

    def resolve_target(
        self, step: Step | int | None, event: int | None
    ) -> tuple[Step | None, int | None]:
        """Return the step and the event index that these arguments of `Game.note` select."""
        tree = self.tree
        if step is not None:
            step = tree.get_step(step)
            event = step.first_event if event is None else event
            if not 0 <= event - step.first_event < len(step.events):
                raise Refused(f"Event {event} is not one of step {step.id}’s.")
            return step, event
        if event is None:
            return None, None
        if not 0 <= event < len(tree.log):
            raise Refused(f"There is no event {event}. The log runs from 0 to {len(tree.log) - 1}.")
        return tree.current.find_step(event), event

    def is_same_event(self, old: Note, new: Note) -> bool:
        if (old.step, old.event) == (new.step, new.event):
            return True
        line = self.tree.current
        return find_event_index(old, line) == find_event_index(new, line) is not None


def is_rewording(old: str, new: str, *, strict: bool) -> bool:
    """With `strict`, only a corrected typo counts, since the cell may be reused for a new note."""
    if not old or (strict and re.findall(r"\d+", old) != re.findall(r"\d+", new)):
        return False
    return SequenceMatcher(None, old, new).ratio() >= (
        MIN_STRICT_SIMILARITY if strict else MIN_SIMILARITY
    )


def find_event_index(note: Note, line: Line) -> int | None:
    """Return the index of the note's event in the log of `line`, or None if it has none.

    It follows the note through amendments, so compare the event found with `note.marked`.
    """
    if note.step is None or note.event is None or note.step in line:
        return note.event
    copies, seen = note.step.copies[:], {note.step}
    for copy in copies:
        if copy in line:
            return find_counterpart(note.step, note.event, copy)
        if copy not in seen:
            seen.add(copy)
            copies += copy.copies
    return None


def validate_content(text: str, tags: Iterable[str], author: str) -> NoteContent:
    """Return a note's validated text, canonical tags and author."""
    if isinstance(tags, str):
        tags = [tag for tag in tags.split(",") if tag.strip()]
    fields = validate_fields(NoteFields, text=text, tags=tags, author=author)
    if not fields.text and not fields.tags:
        raise Refused("A note needs some words or a tag.")
    canonical_tags = dict.fromkeys(find_match(tag, TAGS) or tag for tag in fields.tags)
    return fields.text, tuple(canonical_tags), fields.author


def find_counterpart(step: Step, event_index: int, copy: Step) -> int | None:
    """Return the log index of the event in `copy` that stands for this event of `step`.

    That is the one with the same text, or else with other numbers. A step's first event stands
    for its input, and so always has a counterpart.
    """
    *earlier, event = step.events[: event_index - step.first_event + 1]
    for get_key in attrgetter("text"), mask_numbers:
        matches = [
            index for index, other in enumerate(copy.events) if get_key(other) == get_key(event)
        ]
        if matches:
            repeat_count = sum(get_key(other) == get_key(event) for other in earlier)
            return copy.first_event + matches[min(repeat_count, len(matches) - 1)]
    return None if earlier else copy.first_event


def mask_numbers(event: Event) -> str:
    return re.sub(r"\d+", "#", event.text)
