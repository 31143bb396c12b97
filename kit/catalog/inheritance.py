"""Merging the encounter keys of a game's `game.toml` into one of its encounters."""

from contextlib import suppress
from typing import Any, get_origin

from kit.catalog.entries import GameEntry
from kit.engine.model import find_match, index_rows_by_id, normalize_key


def merge_game_keys(game: GameEntry, data: dict[str, Any]) -> dict[str, Any]:
    """Return `data` merged into the inherited keys of `game`.

    Tables merge by id, and two entries with one id merge by key. Any other value is replaced.
    """
    fields = game.system_type.encounter_type.model_fields

    def index_rows(table: dict[str, Any]) -> dict[str, Any]:
        indexed = dict(table)
        for key, value in table.items():
            name = find_match(key, fields)
            is_table = not name or get_origin(fields[name].annotation) is dict  # or content
            if is_table and isinstance(value, list):
                with suppress(ValueError):  # validation reports a duplicate id, with its location
                    indexed[key] = index_rows_by_id(value)
        return indexed

    return merge_tables(index_rows(game.inherited_keys), index_rows(data), depth=3)


def merge_tables(base: dict[str, Any], overrides: dict[str, Any], depth: int) -> dict[str, Any]:
    """Merge `depth` levels of tables by normalized key, in the key order of `base`."""
    merged, unmatched_keys = dict(base), {normalize_key(key): key for key in base}
    for key, value in overrides.items():
        base_key = unmatched_keys.pop(normalize_key(key), None)
        if base_key is None:
            merged[key] = value
        elif depth > 1 and isinstance(base[base_key], dict) and isinstance(value, dict):
            merged[base_key] = merge_tables(base[base_key], value, depth - 1)
        else:
            merged[base_key] = value
    return merged
