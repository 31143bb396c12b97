"""Encode a game as the text of a record, caching the parts that have not changed."""

import json
from collections.abc import Callable, Iterable
from dataclasses import asdict
from functools import partial
from itertools import batched
from typing import Any

from kit.catalog.discovery import (
    define_game,
)
from kit.engine import Face, System
from kit.engine.overrides import Override
from kit.engine.rules import index_rules_by_id
from kit.play.encounters import BadFile
from kit.play.game_data import GameData
from kit.play.journal import Call
from kit.play.notes import Note
from kit.play.records.deltas import compute_delta
from kit.play.records.schema import FORMAT, MAX_RECORD_BYTES
from kit.play.steps import Step

STEPS_PER_CHUNK = 32
CALLS_PER_CHUNK = 64

encode_compact_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


class RecordEncoder:
    def __init__(self, data: GameData) -> None:
        self.data, self.runner = data, data.runner
        data.runner.tree.dirty_step_ids.update(range(len(data.runner.tree.steps)))
        self.rules = index_rules_by_id(data.runner.system.rules)
        self.faces: dict[str, Face] = {}
        self.step_lines: list[str] = []  # one for each step
        self.step_chunks: list[str] = []
        self.chunk_cache: dict[str, tuple[object, str]] = {}
        self.utf8_cache: dict[str, bytes] = {}

    def build_chunks(self) -> list[str]:
        """Return the record in chunks. An unchanged chunk is the same object on each call."""
        runner, tree, notes = self.runner, self.runner.tree, self.data.notes
        self.update_step_chunks()
        names = [branch.name for branch in tree.branches]
        journal = self.data.journal
        position, redo_stack = (journal and journal.saved) or (
            runner.get_position(),
            runner.redo_stack,
        )
        position_fields = {
            "dice": position.dice,
            "bots": position.bots,
            "head": position.head,
            "branch": position.branch,
            "redo": [step.id for step in redo_stack],
        }
        ending = f"\n],\n{encode_compact_json(position_fields)[1:]}\n"
        chunks = [
            self.get_cached_chunk("header", None, self.format_header),
            self.get_cached_chunk("tables", (len(self.rules), len(self.faces)), self.format_tables),
            self.get_cached_chunk(
                "notes",
                notes.items,
                lambda: format_list_member("notes", map(build_note_entry, notes.items)),
            ),
            self.get_cached_chunk(
                "retired", notes.retired, lambda: format_member("retired_notes", notes.retired)
            ),
            *self.build_journal_chunks(),
            self.get_cached_chunk(
                "branches", (names, dict(tree.amendments)), lambda: self.format_branches(names)
            ),
            *self.step_chunks,
            self.get_cached_chunk("ending", ending, lambda: ending),
        ]
        # A character is at most 4 bytes, so only a long record needs to be encoded.
        if sum(map(len, chunks)) * 4 > MAX_RECORD_BYTES < sum(map(len, self.encode_chunks(chunks))):
            raise BadFile(f"A playtest file holds at most {MAX_RECORD_BYTES:,} bytes.")
        return chunks

    def encode_record(self) -> bytes:
        """Return the record as UTF-8."""
        return b"".join(self.encode_chunks(self.build_chunks()))

    def encode_chunks(self, chunks: list[str]) -> list[bytes]:
        previous = self.utf8_cache
        self.utf8_cache = {chunk: previous.get(chunk) or chunk.encode() for chunk in chunks}
        return [self.utf8_cache[chunk] for chunk in chunks]

    def build_journal_chunks(self) -> list[str]:
        if (journal := self.data.journal) is None:
            return ['"journal":null,\n']
        blocks = [
            self.get_cached_chunk(
                f"calls {index}", calls, partial(format_calls, calls, is_first=not index)
            )
            for index, calls in enumerate(batched(journal.calls, CALLS_PER_CHUNK, strict=False))
        ]
        fields = encode_compact_json(
            {"settings": journal.settings, "opening_cell": journal.opening_cell_id}
        )
        return [f'"journal":{fields[:-1]},"calls":[', *blocks, "]},\n"]

    def get_cached_chunk(self, name: str, version: object, build_text: Callable[[], str]) -> str:
        """Return the chunk `name`, calling `build_text` only if `version` has changed."""
        if name not in self.chunk_cache or self.chunk_cache[name][0] != version:
            self.chunk_cache[name] = version, build_text()
        return self.chunk_cache[name][1]

    def format_header(self) -> str:
        runner, system = self.runner, self.runner.system
        metadata = {name: getattr(system, name) for name in ("id", "title", "about", "credit")}
        return (
            f'{{"turnkit":"playtest","format":{FORMAT},\n'
            + format_member("system", metadata | {"variant": get_variant_name(system)})
            + format_member("encounter", runner.encounter.model_dump(mode="json"))
            + format_list_member(
                "settings",
                (setting._asdict() for setting in runner.encounter.rulings.list_settings()),
            )
            + "".join(
                format_member(name, getattr(runner, name)) for name in ("seed", "fight", "ask")
            )
        )

    def format_tables(self) -> str:
        rules = format_list_member("rules", map(asdict, self.rules.values()))
        return rules + format_list_member("cards", (face._asdict() for face in self.faces.values()))

    def format_branches(self, names: list[str]) -> str:
        amendments = format_member("amendments", self.runner.tree.amendments)
        return format_member("branches", names) + amendments + '"steps":['

    def update_step_chunks(self) -> None:
        tree = self.runner.tree
        dirty_ids = sorted(tree.dirty_step_ids)
        for step_id in dirty_ids:
            line = encode_compact_json(self.build_step_entry(tree.steps[step_id]))
            self.step_lines[step_id : step_id + 1] = [f",\n{line}" if step_id else f"\n{line}"]
        for index in dict.fromkeys(step_id // STEPS_PER_CHUNK for step_id in dirty_ids):
            lines = self.step_lines[index * STEPS_PER_CHUNK : (index + 1) * STEPS_PER_CHUNK]
            self.step_chunks[index : index + 1] = ["".join(lines)]
        tree.dirty_step_ids.clear()

    def build_step_entry(self, step: Step) -> dict[str, Any]:
        entry: dict[str, Any] = {}
        previous_position = None
        if step.parent and step.input:
            key, value, by, conceals_reactions = step.input
            entry = {"parent": step.parent.id, "key": key}
            if isinstance(value, Override):
                entry["override"] = value.model_dump(mode="json")
            else:
                entry["value"] = value
            entry["by"] = by
            if conceals_reactions:
                entry["conceals_reactions"] = True
            previous_position = step.parent.events[-1].board
        if step.paused:
            entry["paused"] = True
        if step.copies:
            entry["copies"] = [copy.id for copy in step.copies]
        entry["events"] = []
        for text, rule, position, secret in step.events:
            self.rules.setdefault(rule.id, rule)
            event = [text, rule.id, compute_delta(previous_position, position, self.faces)]
            entry["events"].append([*event, secret] if secret else event)
            previous_position = position
        return entry


def get_variant_name(system: System[Any, Any]) -> str | None:
    """Return the name of the system's class, or None for a bundled system."""
    if not isinstance(system, System):  # a RecordedSystemInfo
        return system.variant
    return define_game(type(system)).variant_name


def build_note_entry(note: Note) -> dict[str, Any]:
    step, event = note.step, note.event
    return {
        "id": note.id,
        "step": step and step.id,
        "event": None if step is None or event is None else event - step.first_event,
        "text": note.text,
        "tags": note.tags,
        "author": note.author,
    }


def format_calls(calls: Iterable[Call], *, is_first: bool) -> str:
    return "".join(f",\n{encode_compact_json(call)}" for call in calls)[is_first:]


def format_member(name: str, value: object) -> str:
    return f'"{name}":{encode_compact_json(value)},\n'


def format_list_member(name: str, items: Iterable[object]) -> str:
    """Format a JSON member with one list item per line, so that records can be diffed."""
    lines = ",".join(f"\n{encode_compact_json(item)}" for item in items)
    return f'"{name}":[{lines}],\n'
