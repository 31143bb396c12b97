"""A form section that edits one table of content, such as `[abilities]`, as TOML text."""

import json
from collections.abc import Callable
from typing import Any

import tomli_w
from ipywidgets import Widget

from kit.engine.model import find_match
from kit.hosts.notebook.playtest.containers import Collapsible
from kit.hosts.notebook.playtest.fields import create_text_input
from kit.hosts.notebook.playtest.models import Data
from kit.play.encounters import BadFile, convert_to_builtins, parse_encounter_toml

TEXT_ROW_COUNT = 14


def parse_table(text: str, name: str) -> Any:
    """Return the table `name`, which must be the only top-level key of `text`."""
    data = parse_encounter_toml(text.encode(), name)
    if unexpected_keys := [key for key in data if key != find_match(name, data)]:
        raise BadFile(f"{name}: “{unexpected_keys[0]}” must be under a [{name}] heading.")
    table: object = next(iter(data.values()), {})
    if not isinstance(table, dict):
        raise BadFile(f"{name}: Write it as a table, under [{name}] in single brackets.")
    return json.loads(json.dumps(table, default=str))  # a draft is JSON, which has no dates


def create_toml_section(data: Data, name: str, on_change: Callable[[], None]) -> Collapsible:
    """Return a section that edits `data[name]`. Text that does not parse is stored as it is."""

    def handle_edit(change: Any) -> None:
        try:
            data[name] = parse_table(change.new, name)
        except BadFile:
            data[name] = change.new
        on_change()

    def create_children() -> list[Widget]:
        table = convert_to_builtins(data.get(name, {}))
        text = table if isinstance(table, str) else tomli_w.dumps({name: table})
        widget = create_text_input(f"{name.capitalize()}, as TOML", text, multiline=True)
        widget.rows = TEXT_ROW_COUNT
        widget.observe(handle_edit, "value")
        return [widget]

    def format_heading() -> str:
        ids = ", ".join(table) if isinstance(table := data.get(name), dict) else ""
        return name.capitalize() + (ids and f": {ids}")

    return Collapsible(format_heading, create_children)
