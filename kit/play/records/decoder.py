"""Decode a record into game data, which is playable if the current rules reproduce it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, cast

from kit.bots.resolution import CUSTOM_BOT_NAME
from kit.catalog.discovery import SystemType
from kit.engine import Rule
from kit.engine.inputs import Input
from kit.engine.live_table import StepResult
from kit.engine.model import find_match, format_validation_error, get_matching_value, require_match
from kit.engine.position import Event, Position
from kit.engine.rulings import Setting
from kit.play.encounters import BadFile
from kit.play.game_data import GameData
from kit.play.journal import Journal
from kit.play.notes import Note, NoteList
from kit.play.records.deltas import apply_delta
from kit.play.records.schema import Record, StepEntry
from kit.play.records.verification import verify_record
from kit.play.runner import PlayPosition, Runner
from kit.play.steps import StepTree


@dataclass(frozen=True)
class RecordedSystemInfo:
    """The system metadata stored in a record, for a read-only game."""

    id: str
    title: str
    about: str
    credit: str
    variant: str | None
    rules: tuple[Rule, ...]


class RecordedEncounterInfo:
    """The encounter and rulings stored in a record, for a read-only game."""

    def __init__(self, record: Record) -> None:
        self._data, self._settings = record.encounter, tuple(record.settings)
        self.rulings, self.system = self, record.system.id
        self.title = str(record.encounter.get("title", "A fight"))
        self.about = str(record.encounter.get("about", ""))

    def list_settings(self) -> tuple[Setting, ...]:
        return self._settings

    def model_dump(self, **_: object) -> dict[str, Any]:
        return self._data


def decode_record(record: Record, source_name: str, variant: SystemType | None) -> GameData:
    """Return the game in `record`: playable if the current rules reproduce it, else read-only."""
    tree, notes = decode_steps_and_notes(record, source_name)
    bot_names = record.bots
    if isinstance(verified := verify_record(record, tree, variant), str):
        system: Any = RecordedSystemInfo(**dict(record.system), rules=decode_rules(record))
        encounter = cast("Any", RecordedEncounterInfo(record))
        runner = Runner(encounter, system, record.seed, record.fight, record.ask)
        runner.read_only = verified
        runner.settings.bots = dict.fromkeys(bot_names, cast("Any", None))
    else:
        runner, known_bot_names = verified, [*verified.system.bots, CUSTOM_BOT_NAME]
        bot_names = {
            side: find_match(name, known_bot_names) or name for side, name in bot_names.items()
        }
    runner.tree = tree
    position = PlayPosition(record.head, record.branch, record.dice, bot_names)
    runner.set_position(position, [tree.steps[index] for index in record.redo])
    journal = None
    if entry := record.journal:
        journal = Journal(entry.calls, entry.settings, entry.opening_cell)
    note_list = NoteList(tree)
    note_list.items, note_list.retired = notes, tuple(record.retired_notes)
    made_ids = [call.result or 0 for call in journal.calls if not call.is_move] if journal else []
    note_list.last_id = max([0, *made_ids, *(note.id for note in notes)])
    return GameData(runner, note_list, journal)


def decode_steps_and_notes(record: Record, source_name: str) -> tuple[StepTree, tuple[Note, ...]]:
    """Return the step tree and the notes exactly as `record` stores them."""

    @contextmanager
    def wrap_damage_errors(location: str) -> Iterator[None]:
        try:
            yield
        except (LookupError, TypeError, ValueError) as error:
            cause = format_validation_error(error) if isinstance(error, ValueError) else ""
            message = f"{source_name}: {location} is damaged, and does not fit the rest. {cause}"
            raise BadFile(message.strip()) from None

    tree, notes = StepTree(), {}
    rules = {rule.id: rule for rule in decode_rules(record)}
    faces = {face.id: face for face in record.cards}
    for step_id, entry in enumerate(record.steps):
        with wrap_damage_errors(f"step {step_id}"):
            parent = tree.steps[cast("int", entry.parent)] if step_id else None
            position, events = parent and parent.events[-1].board, []
            for text, rule, delta, *secret in entry.events:
                position = validate_position(apply_delta(Position, position, delta, faces))
                events.append(
                    Event(text, get_matching_value(rule, rules, "rule"), position, *secret)
                )
            step = tree.add_step(
                parent, StepResult(decode_input(entry) if step_id else None, None, events)
            )
            step.paused = entry.paused and parent is not None
    steps = tree.steps
    for step, entry in zip(steps, record.steps, strict=True):
        with wrap_damage_errors(f"step {step.id}"):
            step.copies = [steps[copy_id] for copy_id in entry.copies]
    for note_entry in record.notes:
        with wrap_damage_errors(f"note {note_entry.id}"):
            note_step, event = None, None
            if note_entry.step is not None:
                note_step = steps[note_entry.step]
                event = note_step.first_event + range(len(note_step.events))[note_entry.event or 0]
            require_valid(note_entry.id not in notes, "Its id is a duplicate.")
            notes[note_entry.id] = Note(
                note_entry.id, note_entry.text, note_entry.tags, note_entry.author, note_step, event
            )
    with wrap_damage_errors("“branches”"):
        for branch, name in zip(tree.branches, record.branches, strict=True):
            branch.name = name
    with wrap_damage_errors("“amendments”"):
        for step_id, ranges in record.amendments.items():
            for runs in ranges:
                require_valid(
                    all(0 < start < stop <= len(steps) for start, stop in runs),
                    "A range of step ids is out of bounds.",
                )
                require_valid(
                    sum(stop - start for start, stop in runs) < len(steps),
                    "Ranges of step ids overlap.",
                )
            tree.amendments[steps[step_id].id] = ranges
    with wrap_damage_errors("“journal”"):
        for call in record.journal.calls if record.journal else ():
            require_valid(
                min(call.position[:2]) >= 0
                and (not call.is_move or 0 <= (call.result or 0) < len(steps)),
                "A call’s position or result is out of range.",
            )
            require_valid(
                tree.branches[call.position.branch].contains_step(steps[call.position.head]),
                "A call’s head is not on its branch.",
            )
    with wrap_damage_errors("“head”, “branch” or “redo”"):
        require_valid(
            tree.branches[record.branch].contains_step(steps[record.head]),
            "The head is not on the branch.",
        )
        require_valid(
            all(step_id < len(steps) for step_id in record.redo), "A redo step id is out of range."
        )
    return tree, tuple(notes.values())


def decode_rules(record: Record) -> tuple[Rule, ...]:
    return tuple(Rule(**dict(entry)) for entry in record.rules)


def require_valid(condition: object, message: str) -> None:
    if not condition:
        raise ValueError(message)


def decode_input(entry: StepEntry) -> Input:
    value = entry.override or entry.value
    if entry.key is None or value is None:
        raise ValueError("It needs a key, and a value or an override.")
    return Input(entry.key, value, entry.by, entry.conceals_reactions)


def validate_position(position: Position) -> Position:
    """Return `position` with canonical names in its phases.

    Raise ValueError for an unknown character name or zone index.
    """
    names = {character.name for character in position.panels}
    if not all(names.issuperset(phase.names) for phase in position.phases):
        ordered_names = [character.name for character in position.panels]
        phases = [
            phase._replace(
                names=tuple(require_match(name, ordered_names, "character") for name in phase.names)
            )
            for phase in position.phases
        ]
        position = position._replace(phases=tuple(phases))
    zone_count = max(1, len(position.zones))
    for character in position.panels:
        if not 0 <= character.zone < zone_count:
            raise ValueError(
                f"Zone index {character.zone} of {character.name!r} is outside range({zone_count})."
            )
    return position
