"""Load encounters from a bundled scenario name, a TOML file or a mapping."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from math import isnan
from os import PathLike
from pathlib import Path
from types import MappingProxyType
from typing import Any

import tomli_w

from kit.catalog.directories import GAME_FILE, find_game_directory
from kit.catalog.discovery import (
    SystemType,
    define_game,
    find_directory_game,
    find_scenario,
    get_system_type,
    inherit_keys,
    list_scenario_files,
    load_system_type,
)
from kit.catalog.entries import GameEntry
from kit.catalog.registry import find_game
from kit.catalog.toml_files import MAX_ENCOUNTER_BYTES as MAX_ENCOUNTER_BYTES
from kit.catalog.toml_files import BadFile as BadFile
from kit.catalog.toml_files import decode_utf8 as decode_utf8
from kit.catalog.toml_files import parse_encounter_toml as parse_encounter_toml
from kit.catalog.toml_files import wrap_file_errors as wrap_file_errors
from kit.engine import Encounter, normalize_key, require_match
from kit.engine.model import find_match
from kit.play.spreadsheets.binding import bind_rows
from kit.play.spreadsheets.rows import Row

type EncounterSource = str | PathLike[str] | Mapping[str, Any] | Encounter[Any, Any]

MAX_NESTING_DEPTH = 20


def scenarios() -> list[str]:
    """Return the names of the scenarios of every bundled and registered game.

    >>> "alternating/duel" in scenarios()
    True
    """
    return list(list_scenario_files())


def encounter(
    source: EncounterSource = MappingProxyType({}),
    /,
    *,
    variant: SystemType | None = None,
    **changes: Any,
) -> Encounter[Any, Any]:
    """Return a validated encounter from a bundled name, a TOML file, a dict or an encounter.

    `changes` replace its top-level keys, except that `rulings` are merged with its own.
    With no `source`, `changes` define the entire encounter.
    `variant` is a subclass of the system, which every feature then uses for this encounter.

    >>> encounter("alternating/duel", rulings={"first": "foes"}).rulings.first
    'foes'
    """
    if isinstance(source, Encounter):
        own_data = None
        if variant is None and changes.get("system", source.system) == source.system:
            variant = get_system_type(source)
        if not changes and variant and type(source) is variant.encounter_type:
            definition = define_game(variant)
            return source if source.definition == definition else source.with_definition(definition)
        source_name, data = source.title, source.model_dump(exclude_unset=True)
    else:
        source_name = "The encounter" if isinstance(source, Mapping) else str(source)
        own_data = read_encounter_data(source)
        data = inherit_keys(own_data)
    if changes.get("rulings") is None:
        changes.pop("rulings", None)
    merged_data = merge_changes(
        data, {key: convert_to_builtins(value) for key, value in changes.items()}
    )
    merged_data = {key: value for key, value in merged_data.items() if value is not None}
    if changes.get("system", data.get("system")) != data.get("system"):
        own_data, merged_data = merged_data, inherit_keys(merged_data)
    with attribute_inherited_errors(own_data or {}, source_name):
        return validate_encounter(merged_data, source_name, variant)


def from_toml(
    content: bytes, source_name: str, variant: SystemType | None = None
) -> Encounter[Any, Any]:
    """Return the encounter in the TOML `content`. `source_name` prefixes error messages."""
    data = parse_encounter_toml(content, source_name)
    with attribute_inherited_errors(data, source_name):
        return validate_encounter(inherit_keys(data), source_name, variant)


def read_encounter_data(source: str | PathLike[str] | Mapping[str, Any]) -> dict[str, Any]:
    """Return the keys that `source` sets. A game's scenario gets that game's id as `system`."""
    if isinstance(source, Mapping):
        return dict(convert_to_builtins(dict(source)))
    data = parse_encounter_toml(read_encounter_file(source), str(source))
    path = (isinstance(source, str) and find_scenario(source)) or Path(source).expanduser()
    if path.absolute().parent.name.lower() != "scenarios":
        return data
    if not (directory := find_game_directory(path)):
        return data
    if not (game := find_directory_game(directory)):
        raise build_unregistered_error(source, directory)
    system_key = find_match("system", data) or "system"
    declared_game = find_game(data.get(system_key))
    is_base = (
        declared_game
        and declared_game.origin == "system"
        and issubclass(game.system_type, declared_game.system_type)
    )
    if is_base or system_key not in data:
        data[system_key] = game.id
    title = normalize_key(path.stem).replace("-", " ").capitalize()[:80]
    return data if find_match("title", data) else data | {"title": title}


def build_unregistered_error(source: object, directory: Path) -> BadFile:
    return BadFile(
        f"{source}: its game is not registered. "
        f"Pass --game {directory}, or call kit.register_game({str(directory)!r})."
    )


def validate_inherited_keys(game: GameEntry) -> Encounter[Any, Any]:
    """Return an encounter of the keys in the `game.toml` of `game`, with placeholder characters."""
    placeholders = {"party": [{"name": "A"}], "foes": [{"name": "B"}]}
    source_name = str((game.directory or Path()) / GAME_FILE)
    data = merge_changes(placeholders, game.inherited_keys)
    return validate_encounter(data, source_name, game.system_type)


@contextmanager
def attribute_inherited_errors(own_data: dict[str, Any], source_name: str) -> Iterator[None]:
    """Name `game.toml` in a `BadFile` whose cause also occurs without the keys of `own_data`."""
    try:
        yield
    except BadFile as error:
        game = find_game(own_data.get(find_match("system", own_data) or ""))
        if game and game.inherited_keys:
            try:
                validate_inherited_keys(game)
            except BadFile as game_error:
                cause = str(error).removeprefix(source_name).partition("\n")[0]
                if str(game_error).partition("\n")[0].endswith(cause):
                    raise game_error from None
        raise


def to_toml(encounter: Encounter[Any, Any]) -> str:
    """Serialize `encounter` as TOML."""
    data = encounter.model_dump(mode="json", exclude_unset=True, exclude_none=True)
    return tomli_w.dumps({"format": encounter.format} | data)


def convert_to_builtins(value: Any, depth: int = 0) -> Any:
    """Convert pandas and NumPy data to builtins. Omit missing values, so that defaults apply.

    Integral floats become ints, because pandas stores an int column with missing values as floats.
    """
    if depth > MAX_NESTING_DEPTH:
        raise BadFile(f"The encounter is nested more than {MAX_NESTING_DEPTH} deep.")
    if isinstance(value, Row):
        return value
    if hasattr(value, "columns"):
        value = value.dropna(how="all").to_dict("records")
    elif hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        converted = {key: convert_to_builtins(item, depth + 1) for key, item in value.items()}
        return {key: item for key, item in converted.items() if item is not None}
    if isinstance(value, list | tuple):
        return [convert_to_builtins(item, depth + 1) for item in value]
    if isinstance(value, float) and value.is_integer():
        return int(value)
    is_missing = isnan(value) if isinstance(value, float) else type(value).__name__ == "NAType"
    return None if is_missing else value


def read_encounter_file(source: str | PathLike[str]) -> bytes:
    """Return the bytes of the scenario or the file that `source` names."""
    path = (isinstance(source, str) and find_scenario(source)) or Path(source)
    try:
        with path.expanduser().open("rb") as file:
            return file.read(MAX_ENCOUNTER_BYTES + 1)
    except OSError as error:
        if isinstance(source, str) and not path.suffix:
            game_id = source.partition("/")[0]
            if game_id and Path(game_id, GAME_FILE).is_file() and not find_game(game_id):
                raise build_unregistered_error(source, Path(game_id)) from None
            try:
                require_match(source, list_scenario_files(), "scenario")
            except ValueError as match_error:
                raise BadFile(str(match_error)) from None
        raise BadFile(f"{source}: {error.strerror}.") from None


def get_format_version(data: dict[str, Any]) -> str:
    """Return the `format` value of `data` as a normalized string. It defaults to 1."""
    return str(data.get("format", 1)).strip().removesuffix(".0")[:20]


def merge_changes(data: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """Return `data` updated with `changes`, matching normalized keys. `rulings` is merged."""
    merged = dict(data)
    for key, value in changes.items():
        current = merged.pop(find_match(key, merged) or key, None)
        should_merge = key == "rulings" and isinstance(current, dict) and isinstance(value, Mapping)
        merged[key] = merge_changes(current, dict(value)) if should_merge else value
    return merged


def validate_encounter(
    data: dict[str, Any], source_name: str, variant: SystemType | None
) -> Encounter[Any, Any]:
    """Return the encounter that `data` defines, or raise `BadFile`."""
    normalized_data = {normalize_key(key): value for key, value in data.items()}
    with wrap_file_errors(source_name):
        if get_format_version(normalized_data) != "1":
            raise ValueError(
                f"it has format {normalized_data['format']}, and this Turnkit reads format 1."
            )
        if variant is None and "system" not in normalized_data:
            raise ValueError('it names no system. Add a line such as system = "conflict-time".')
        system = variant or load_system_type(normalized_data["system"])
        declared_game = find_game(normalized_data.get("system"))
        declared_id = declared_game and declared_game.id
        if (
            declared_id
            and declared_id != system.id
            and not issubclass(system, load_system_type(declared_id))
        ):
            raise ValueError(f"it is for “{declared_id}”, not “{system.id}”.")
        with bind_rows(data, system.get_declared_type()) as (data, system):
            validated = system.encounter_type.model_validate(
                merge_changes(data, {"system": system.id, "format": 1})
            )
            for bot in validated.bots.values():
                require_match(bot, system.bots, "bot")
            system().validate_state(system().create_state(validated, validated.iter_characters()))
    return validated.with_definition(define_game(system))
