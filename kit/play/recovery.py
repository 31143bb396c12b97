"""Open as much as possible of a record from which some text is missing.

Records of every format have each top-level member, step and note on lines of their own, so the
text on either side of a gap can still be parsed.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from kit.catalog.discovery import (
    load_system_type,
)
from kit.play import serialization
from kit.play.encounters import BadFile, get_format_version, validate_encounter
from kit.play.game import Game
from kit.play.migrations import MIGRATIONS, RecordData

MEMBER = re.compile(r'^(?:\{"turnkit":"playtest",)?"(\w+)":', re.MULTILINE)
ENDING = re.compile(r'^"dice":.*', re.MULTILINE)
NOTE = re.compile(r'^(?=\{"id":\d+,"step":)', re.MULTILINE)
ROOT_STEP = re.compile(r'^\{"events":', re.MULTILINE)
ANY_STEP = re.compile(r'^\{"(?:events|parent)":', re.MULTILINE)
DETACHED_TAG = "step lost"

decode_json = json.JSONDecoder().raw_decode


class Recovery(NamedTuple):
    game: Game
    report: list[str]  # sentences that say what was recovered and what is missing


def recover_record(text: str, source_name: str) -> Recovery:
    """Return the game in the damaged record `text`, up to its first missing step.

    Raise `BadFile` if `text` lacks the encounter, or if what remains does not load.
    """
    members, steps, notes = parse_members(text), parse_steps(text), parse_notes(text)
    if not {"format", "system", "encounter", "seed", "fight", "ask"} <= members.keys():
        raise BadFile(
            f"{source_name}: its encounter is missing, so no step can be replayed. "
            f"The remains hold {format_count(len(notes), 'readable note')}."
        )
    has_all_steps = len(members.get("steps", ())) == len(steps) > 0
    has_all_notes = "notes" in members
    try:
        data = repair_record(members, steps, notes)
    except (LookupError, TypeError, ValueError) as error:
        raise BadFile(f"{source_name}: what remains is not a valid record ({error}).") from None
    game = serialization.deserialize_game(json.dumps(data), source_name)

    step_count = len(game.tree.steps) - 1
    report = [
        f"Recovered the encounter, {format_count(step_count, 'step')} "
        f"and {format_count(len(notes), 'note')}."
    ]
    if not has_all_steps:
        unused_count = len(ANY_STEP.findall(text)) - len(steps)
        report.append(f"Any {'further ' * bool(step_count)}steps that were played are missing.")
        if unused_count:
            report.append(
                f"The remains hold {format_count(unused_count, 'later step')}, "
                "which cannot be replayed across the gap."
            )
    if not has_all_notes:
        report.append("The list of notes is damaged, so any other notes are missing.")
    if detached_count := sum((note["step"] or 0) > step_count for note in notes):
        report.append(
            f"Moved {format_count(detached_count, 'note')} from missing steps to the whole "
            f"playtest, tagged “{DETACHED_TAG}”."
        )
    if "branches" not in members:
        report.append("The names of branches, and any correction’s waiting steps, are missing.")
    if "head" not in members:
        report.append("The settings for dice and bots are missing: check them under Dice and bots.")
    return Recovery(game, report)


def format_count(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def parse_members(text: str) -> RecordData:
    """Return the top-level members that are complete, in the current format."""
    members: RecordData = {}
    for match in MEMBER.finditer(text):
        with suppress(ValueError):
            members[match[1]] = decode_json(text, match.end())[0]
    if ending := ENDING.search(text):
        with suppress(ValueError):
            members |= json.loads("{" + ending[0])
    while "format" in members and (migrate := MIGRATIONS.get(get_format_version(members))):
        members = migrate(members)
    return {name: value for name, value in members.items() if value is not None}


def parse_steps(text: str) -> list[RecordData]:
    """Return the steps before the first gap. Ids are indexes, so no later step is usable."""
    steps: list[RecordData] = []
    match = ROOT_STEP.search(text)
    with suppress(ValueError):
        while match:
            step, end = decode_json(text, match.start())
            steps.append(step)
            match = ANY_STEP.match(text, end + 2) if text.startswith(",\n", end) else None
    return steps


def parse_notes(text: str) -> list[RecordData]:
    notes = []
    for match in NOTE.finditer(text):
        with suppress(ValueError):
            notes.append(decode_json(text, match.start())[0])
    return notes


def repair_record(
    members: RecordData, steps: list[RecordData], notes: list[RecordData]
) -> RecordData:
    """Return a complete record in which nothing refers to a step beyond `steps`."""
    steps = steps or [play_opening(members)]
    step_count = len(steps)
    data = {"turnkit": "playtest", "dice": "rolled", "bots": {}, "retired_notes": []} | members
    data |= {
        "steps": [
            step | {"copies": [copy for copy in step.get("copies", ()) if copy < step_count]}
            for step in steps
        ],
        "notes": [
            note if (note["step"] or 0) < step_count else detach_note(note) for note in notes
        ],
        "amendments": {
            step_id: ranges
            for step_id, ranges in members.get("amendments", {}).items()
            if int(step_id) < step_count
            and all(stop <= step_count for runs in ranges for _, stop in runs)
        },
        "journal": None,
    }
    branch_indexes = list_branch_indexes(steps)
    default_names = ["Main", *(f"Branch {index + 2}" for index in range(max(branch_indexes)))]
    data["branches"] = members.get("branches", default_names)[: len(default_names)]
    if "head" not in members or len(members.get("steps", ())) != step_count:
        head = min(members.get("head", step_count), step_count - 1)
        data |= {"head": head, "branch": branch_indexes[head], "redo": []}
    return build_placeholders(steps) | data


def detach_note(note: RecordData) -> RecordData:
    return note | {"step": None, "event": None, "tags": [DETACHED_TAG, *note["tags"][:19]]}


def play_opening(members: RecordData) -> RecordData:
    """Return the root step, which has no input and so follows from the encounter."""
    encounter = validate_encounter(
        members["encounter"], "its encounter", load_system_type(members["system"]["id"])
    )
    game = Game(encounter, seed=members["seed"], fight=members["fight"], ask=members["ask"])
    opening: RecordData = json.loads(serialization.serialize_game(game))["steps"][0]
    return opening


def list_branch_indexes(steps: list[RecordData]) -> list[int]:
    """Return each step's branch index. As in `StepTree`, a second child starts a branch."""
    indexes, parent_ids, branch_count = [0], set(), 1
    for step in steps[1:]:
        starts_branch = step["parent"] in parent_ids
        indexes.append(branch_count if starts_branch else indexes[step["parent"]])
        branch_count += starts_branch
        parent_ids.add(step["parent"])
    return indexes


def build_placeholders(steps: list[RecordData]) -> RecordData:
    """Return stand-ins for the rule and card tables. Replay replaces them with the real entries."""
    events = [event for step in steps for event in step["events"]]
    rule_ids = dict.fromkeys(event[1] for event in events)
    card_ids = dict.fromkeys(iter_strings([event[2] for event in events]))
    return {
        "rules": [{"id": key, "title": key, "text": "", "origin": "house"} for key in rule_ids],
        "cards": [{"id": key, "name": key, "kind": "", "lines": []} for key in card_ids],
    }


def iter_strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from iter_strings(item)
