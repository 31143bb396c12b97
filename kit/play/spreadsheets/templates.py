"""Write an encounter's characters as a CSV roster that reads back to the same sheets."""

import csv
import json
from contextlib import suppress
from io import StringIO
from typing import Any

from kit.engine import Encounter
from kit.engine.encounter import SIDES
from kit.play.spreadsheets.cells import SPECIAL_TEXT_PATTERN, parse_cell

ROSTER_SUFFIX = "-roster.csv"


def format_roster(encounter: Encounter[Any, Any]) -> str:
    """Return CSV text with a row for each sheet and a column for each field, after a BOM."""
    fields = type(encounter.party[0]).model_fields
    names = sorted(fields, key=lambda name: name in {"meters", "effects"})
    output = StringIO()
    writer = csv.writer(output)
    writer.writerow(["Side", *(name.replace("_", " ").capitalize() for name in names)])
    for side in SIDES:
        for sheet in getattr(encounter, side):
            data = sheet.model_dump(mode="json")
            cells = [
                format_cell(data[name], fields[name].annotation)
                if data[name] not in ([], {}) or fields[name].default
                else ""
                for name in names
            ]
            writer.writerow([side, *cells])
    return "\ufeff" + output.getvalue()


def format_cell(value: Any, annotation: Any) -> str:
    """Return text that `parse_cell` reads as `value`, and no spreadsheet program evaluates."""
    if value is None:
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, str):
        return escape_text(value)
    if not isinstance(value, list | dict):
        return str(value)
    items = [f"{key} {item}" for key, item in value.items()] if isinstance(value, dict) else value
    text = escape_text(", ".join(map(str, items)) or "none")
    with suppress(ValueError):
        if parse_cell(text, annotation) == value:
            return text
    return format_inline_toml(value)


def escape_text(text: str) -> str:
    return f"'{text}" if SPECIAL_TEXT_PATTERN.fullmatch(text) else text


def format_inline_toml(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(format_inline_toml, value))}]"
    if isinstance(value, dict):
        entries = [
            f"{format_inline_toml(key)} = {format_inline_toml(item)}"
            for key, item in value.items()
            if item is not None
        ]
        return f"{{{', '.join(entries)}}}"
    return json.dumps(value, ensure_ascii=False)
