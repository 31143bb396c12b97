"""Reading a game directory: `game.toml`, and the class in `rules.py` that it names."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, Field

from kit.catalog.entries import GameEntry, Origin, SystemType
from kit.catalog.inheritance import merge_game_keys
from kit.catalog.rules_modules import load_rules_class, read_rules_source
from kit.catalog.toml_files import (
    MAX_ENCOUNTER_BYTES,
    BadFile,
    parse_encounter_toml,
    wrap_file_errors,
)
from kit.engine import Model, Name, normalize_key
from kit.engine.model import find_match
from kit.systems import REGISTRY

GAME_FILE, RULES_FILE = "game.toml", "rules.py"
REQUIRED_ATTRIBUTES = (
    "id", "title", "about", "credit", "rules", "meters", "bots", "turn_rule", "down_rule",
    "encounter_type", "character_type", "state_type",
)  # fmt: skip


def normalize_game_id(text: str) -> str:
    """Return `text` as an id. Raise ValueError if it is malformed or a bundled system's."""
    game_id = normalize_key(text)
    if not re.fullmatch(r"\w[\w-]{0,59}", game_id):
        raise ValueError(f"An id has 1 to 60 letters, digits and hyphens, unlike “{text:.80}”.")
    if game_id in REGISTRY:
        raise ValueError(f"“{game_id}” is the id of a bundled system. Choose another id.")
    return game_id


class GameHeader(Model):
    """The keys of `game.toml` that describe the game. Its scenarios inherit every other key."""

    id: Annotated[str, AfterValidator(normalize_game_id)]
    title: Name | None = None
    about: Annotated[str, Field(max_length=5000)] = ""
    credit: Annotated[str, Field(max_length=5000)] = ""
    system: Name | None = None  # the base, "generic" by default
    rules_class: Name | None = None  # the name of a class in rules.py


def locate_game_directory(path: Path) -> Path:
    """Return the absolute game directory that `path` is, or whose `game.toml` it is."""
    directory = path.expanduser().resolve()
    directory = directory.parent if directory.name == GAME_FILE else directory
    if not (directory / GAME_FILE).is_file():
        cause = f"it has no {GAME_FILE}" if directory.is_dir() else "there is no such directory"
        raise BadFile(f"{path}: {cause}. “turnkit new NAME” writes a game directory.")
    return directory


def find_game_directory(path: Path) -> Path | None:
    """Return the game directory that is `path`, or holds it directly or under `scenarios`."""
    directory = (path if path.is_dir() else path.parent).resolve()
    directory = directory.parent if directory.name.lower() == "scenarios" else directory
    return directory if (directory / GAME_FILE).is_file() else None


def read_game_file(directory: Path) -> tuple[GameHeader, dict[str, Any]]:
    """Return the header and the encounter keys of `game.toml`, without running any code."""
    path = directory / GAME_FILE
    with path.open("rb") as file:
        data = parse_encounter_toml(file.read(MAX_ENCOUNTER_BYTES + 1), str(path))
    header = {
        key: data.pop(key)
        for key, value in list(data.items())
        if (field := find_match(key, GameHeader.model_fields))
        and not (field == "rules" and isinstance(value, dict))  # [rules] is an encounter key
    }
    with wrap_file_errors(str(path)):
        defaults = {} if find_match("id", header) else {"id": directory.name}
        return GameHeader.model_validate(defaults | header), data


def load_game_directory(
    directory: Path, origin: Origin, get_base: Callable[[str], GameEntry]
) -> GameEntry:
    """Return the game in `directory`, running its `rules.py`. Raise `BadFile` if it is invalid."""
    header, keys = read_game_file(directory)
    title = header.title or header.id.replace("-", " ").capitalize()
    metadata = {"title": title, "about": header.about, "credit": header.credit}
    game_file, rules_file = directory / GAME_FILE, directory / RULES_FILE
    if bool(header.rules_class) != rules_file.is_file():
        cause = (
            f"there is no {RULES_FILE} beside this file."
            if header.rules_class
            else f'name the class in {RULES_FILE}, such as "MyGame", or remove that file.'
        )
        raise BadFile(f"{game_file}: rules_class: {cause}")
    base = None
    if header.system or not header.rules_class:
        with wrap_file_errors(f"{game_file}: system"):
            if normalize_key(header.system) == header.id:
                raise ValueError('This key names the base system, such as "generic".')
            base = get_base(header.system or "generic")
        keys = merge_game_keys(base, keys) if base.inherited_keys else keys
    if base and not header.rules_class:
        return GameEntry(header.id, origin, base.load_system_type, directory, metadata, keys)
    class_name = str(header.rules_class).rpartition(":")[2]  # "rules.py:MyGame" is accepted too
    source = read_rules_source(rules_file, class_name, {"id": header.id} | metadata)
    try:
        system_type = load_rules_class(source)
        validate_system_type(system_type)
        if base and not issubclass(system_type, base.system_type):
            raise ValueError(f"{class_name} is not a subclass of the system “{base.id}”.")
    except BadFile:
        raise
    except ValueError as error:
        raise BadFile(f"{game_file}: rules_class: {error}") from None
    return GameEntry(header.id, origin, lambda: system_type, directory, metadata, keys)


def validate_system_type(system_type: SystemType) -> None:
    """Raise ValueError if `system_type` lacks a required attribute or method."""
    missing_names = [name for name in REQUIRED_ATTRIBUTES if not hasattr(system_type, name)]
    missing_names += sorted(system_type.__abstractmethods__)
    if missing_names:
        raise ValueError(f"{system_type.__name__} does not define {', '.join(missing_names)}.")
