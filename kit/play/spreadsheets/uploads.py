"""Apply a spreadsheet that was uploaded to an app to the app's current encounter."""

import re
import warnings
from pathlib import PurePath
from typing import Any

from kit.catalog.discovery import SystemType
from kit.engine import Encounter
from kit.engine.encounter import SIDES
from kit.engine.model import normalize_key
from kit.play.encounters import BadFile, validate_encounter
from kit.play.notices import PlaytestWarning, emit_warning
from kit.play.spreadsheets.grids import ZIP_PREFIX, decode_grids
from kit.play.spreadsheets.readers import (
    ID_KEYS,
    ROSTER,
    get_grid_kind,
    list_untitled_tables,
    parse_roster,
    parse_table,
)
from kit.play.spreadsheets.rows import TABLE_KEYS
from kit.play.spreadsheets.worksheets import SIDES_BY_NAME, is_header

SUFFIXES = (".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods")


def is_spreadsheet(content: bytes, file_name: str) -> bool:
    return content.startswith(ZIP_PREFIX) or file_name.lower().endswith(SUFFIXES)


def apply_spreadsheet(
    content: bytes, file_name: str, data: dict[str, Any], system: SystemType
) -> tuple[Encounter[Any, Any], list[str]]:
    """Return the encounter `data` updated from `content`, and the notices to display.

    A roster replaces the sides that it names. Abilities, cards and effects are merged by id.
    """
    with warnings.catch_warnings(record=True, action="always") as caught_warnings:
        changes = read_changes(content, file_name)
        new_data = data | {
            key: value if key in SIDES else merge_table(data.get(key, {}), value)
            for key, value in changes.items()
        }
        clear_stale_references(new_data, system.encounter_type.character_fields)
        try:
            encounter = validate_encounter(new_data, file_name, system)
        except BadFile as error:
            message = str(error).removeprefix(f"{file_name}: ")
            raise BadFile(message if message.startswith(file_name) else str(error)) from None
    notices = [str(item.message) for item in caught_warnings if item.category is PlaytestWarning]
    return encounter, [f"Loaded the {' and '.join(changes)} from {file_name}.", *notices]


def read_changes(content: bytes, file_name: str) -> dict[str, Any]:
    """Return the rows in `content` by encounter key. `file_name` decides what the file omits."""
    words = re.findall(r"[a-z]+", PurePath(file_name).stem.lower())
    default_kind = next((key for key in TABLE_KEYS if key in words[-1:]), ROSTER)
    default_side = next((SIDES_BY_NAME[w] for w in reversed(words) if w in SIDES_BY_NAME), "party")
    grids = decode_grids(content, file_name, lambda cells: is_header(cells, ID_KEYS[default_kind]))
    kinds = set(filter(None, map(get_grid_kind, grids)))
    if not kinds or list_untitled_tables(grids, default_kind):
        kinds.add(default_kind)
    changes: dict[str, Any] = {}
    for row in parse_roster(grids, file_name) if ROSTER in kinds else ():
        changes.setdefault(row.side or default_side, []).append(row)
    return changes | {key: parse_table(grids, file_name, key) for key in TABLE_KEYS if key in kinds}


def merge_table(table: dict[str, Any], rows: dict[str, Any]) -> dict[str, Any]:
    ids = {normalize_key(key): key for key in table}
    return table | {ids.get(row_id, row_id): row for row_id, row in rows.items()}


def clear_stale_references(data: dict[str, Any], field_names: tuple[str, ...]) -> None:
    """Delete each of `field_names` from `data` if it names a character that is not in `data`."""
    names = {normalize_key(sheet.get("name")) for side in SIDES for sheet in data.get(side, ())}
    for field_name in filter(data.get, field_names):
        key = normalize_key(data[field_name])
        if not names & {key, re.sub(r"-\d+$", "", key)}:
            emit_warning(f"Cleared {field_name}: “{data.pop(field_name)}” is not in the roster.")
