"""The known games: bundled systems, bundled samples, plug-ins and registered games."""

import os
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from types import ModuleType
from weakref import WeakSet

from kit.catalog.directories import (
    GAME_FILE,
    load_game_directory,
    locate_game_directory,
    normalize_game_id,
    validate_system_type,
)
from kit.catalog.entries import GameEntry, Origin, SystemType
from kit.engine import System, normalize_key
from kit.engine.model import get_matching_value
from kit.systems import REGISTRY

type GameSource = str | os.PathLike[str] | SystemType | ModuleType

ENTRY_POINT_GROUP = "turnkit.games"
GAMES_VARIABLE = "TURNKIT_GAMES"  # game directories, separated by os.pathsep
PACKAGE_DIRECTORY = Path(__file__).resolve().parent.parent
SYSTEM_ENTRIES = {
    game_id: GameEntry(
        game_id,
        "system",
        partial(resolve_name, class_path),
        PACKAGE_DIRECTORY / "systems" / game_id.replace("-", "_"),
    )
    for game_id, class_path in REGISTRY.items()
}


class Registry:
    """Games by id. Samples and plug-ins load when a lookup first goes past the bundled systems."""

    def __init__(self) -> None:
        self.games = dict(SYSTEM_ENTRIES)
        self.load_errors: list[str] = []
        self.rules_classes = WeakSet[SystemType]()  # includes those that an edit has replaced
        self.is_discovered = False

    def discover_games(self) -> None:
        """Load the samples and plug-ins once. A broken one gives a warning, and is skipped."""
        if self.is_discovered:
            return
        self.is_discovered = True
        for label, origin, get_source in iter_game_sources():
            try:
                self.add_game(load_game(get_source(), origin))
            except (Exception, SystemExit) as error:  # importing a plug-in runs its code
                cause = error if isinstance(error, ValueError) else repr(error)
                self.load_errors.append(f"{label} was not loaded. {cause}")
                warnings.warn(self.load_errors[-1], stacklevel=2)

    def add_game(self, game: GameEntry) -> None:
        """Add `game`, in place of any game with its id or its directory."""
        self.discover_games()
        self.games = {
            game_id: other
            for game_id, other in self.games.items()
            if game_id == game.id or not game.directory or other.directory != game.directory
        } | {game.id: game}
        if game.origin == "registered":
            self.rules_classes.add(game.system_type)


REGISTRY_STATE = Registry()


def get_registry() -> Registry:
    return REGISTRY_STATE


def iter_game_sources() -> Iterator[tuple[str, Origin, Callable[[], GameSource]]]:
    """Yield a label, an origin and a loader for each sample, entry point and `--game`."""
    from importlib.metadata import entry_points  # noqa: PLC0415 - slow to import

    for path in sorted(PACKAGE_DIRECTORY.glob(f"games/*/{GAME_FILE}")):
        yield f"The sample “{path.parent.name}”", "sample", partial(Path, path)
    for entry_point in sorted(entry_points(group=ENTRY_POINT_GROUP), key=lambda item: item.name):
        label = f"The plug-in “{entry_point.name}” ({entry_point.value})"
        yield label, "registered", entry_point.load
    for directory in filter(None, os.environ.get(GAMES_VARIABLE, "").split(os.pathsep)):
        yield f"The game in {directory}", "registered", partial(Path, directory)


def load_game(source: GameSource, origin: Origin = "registered") -> GameEntry:
    """Return the entry for a game directory, a package that is one, or a `System` subclass."""
    if isinstance(source, type) and issubclass(source, System):
        validate_system_type(source)
        try:
            game_id = normalize_game_id(source.id)
        except ValueError as error:
            raise ValueError(f"{source.__name__}.id: {error}") from None
        return GameEntry(game_id, origin, lambda: source)
    if isinstance(source, ModuleType) and hasattr(source, "__path__"):
        return load_game(next(iter(source.__path__)), origin)
    if not isinstance(source, str | os.PathLike):
        raise TypeError(f"A game is a directory or a System subclass, not {source!r:.80}.")
    return load_game_directory(locate_game_directory(Path(source)), origin, get_game)


def list_games() -> dict[str, GameEntry]:
    """Return every game by id: bundled systems, then samples, then registered games."""
    get_registry().discover_games()
    return get_registry().games


def find_game(game_id: object) -> GameEntry | None:
    if not isinstance(game_id, str):
        return None
    key = normalize_key(game_id)
    return SYSTEM_ENTRIES.get(key) or list_games().get(key)


def get_game(game_id: str) -> GameEntry:
    """Return the game with `game_id`. Raise ValueError, with the closest id, if there is none."""
    return find_game(game_id) or get_matching_value(game_id, list_games(), "system")


def is_registered(system_type: SystemType) -> bool:
    """Return whether `system_type` is a bundled or registered game's class, and so no variant."""
    bundled = SYSTEM_ENTRIES.get(system_type.id)
    return (
        system_type is bundled.system_type
        if bundled
        else system_type in get_registry().rules_classes
    )
