"""Finding a game's rules class and files by its id."""

from pathlib import Path
from typing import Any

from kit.catalog.entries import GameEntry
from kit.catalog.entries import SystemType as SystemType
from kit.catalog.inheritance import merge_game_keys
from kit.catalog.registry import SYSTEM_ENTRIES, find_game, get_game, is_registered, list_games
from kit.engine import Encounter
from kit.engine.definition import GameDefinition
from kit.engine.model import find_match, get_matching_value


def list_game_ids() -> list[str]:
    return list(list_games())


def load_system_type(game_id: str) -> SystemType:
    """Return a game's rules class. Raise ValueError, with the closest id, if there is no game."""
    return get_game(game_id).system_type


def define_game(system_type: SystemType) -> GameDefinition:
    variant_name = None if is_registered(system_type.get_declared_type()) else system_type.__name__
    return GameDefinition(system_type.id, system_type, variant_name)


def get_system_type(encounter: Encounter[Any, Any]) -> SystemType:
    """Return the `System` subclass that `encounter` uses."""
    definition = encounter.definition
    return definition.system_type if definition else load_system_type(encounter.system)


def inherit_keys(data: dict[str, Any]) -> dict[str, Any]:
    """Return the encounter `data` with the inherited keys of the game that its `system` names.

    `system` becomes the id of the rules class, which for a data-only game is its base's.
    """
    key = find_match("system", data)
    game = find_game(data[key]) if key else None
    if not key or not game or game.origin == "system":
        return data
    return merge_game_keys(game, data | {key: game.system_type.id})


def list_scenario_files() -> dict[str, Path]:
    """Return every game's scenarios by name, such as "conflict-time/roxy"."""
    return {
        name: path
        for game in list_games().values()
        for name, path in game.list_scenario_files().items()
    }


def find_scenario(name: str) -> Path | None:
    """Return the file of the scenario `name`, or None."""
    game = find_game(name.partition("/")[0]) if "/" in name else None
    paths = game.list_scenario_files() if game else {}
    return paths.get(find_match(name, paths) or "")


def find_directory_game(directory: Path) -> GameEntry | None:
    """Return the known game whose resolved directory is `directory`, or None."""
    return next((game for game in list_games().values() if game.directory == directory), None)


def list_course_files() -> dict[str, Path]:
    """Return the files of the main courses, which are the bundled systems', by id."""
    return {game.id: game.course_file for game in SYSTEM_ENTRIES.values() if game.course_file}


def get_course_file(game_id: str) -> Path:
    """Return the course of any game. Raise ValueError, with the closest id, if it has none."""
    if (game := find_game(game_id)) and game.course_file:
        return game.course_file
    paths = {game.id: game.course_file for game in list_games().values() if game.course_file}
    return get_matching_value(game_id, paths, "course")
