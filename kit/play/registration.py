"""`register_game`: add a game to the catalog, and validate its scenarios."""

import warnings

from kit.catalog.directories import GAME_FILE
from kit.catalog.entries import GameEntry
from kit.catalog.registry import GameSource, get_registry, load_game
from kit.play.encounters import BadFile, encounter, validate_inherited_keys


def register_game(source: GameSource) -> str:
    """Make a game directory or a `System` subclass known to every feature, and return its id.

    This runs the directory's `rules.py`. Call it again to load edits. An invalid `game.toml`
    raises `BadFile`, and leaves the catalog unchanged; an invalid scenario gives a warning.

    >>> register_game("no-such-game")  # doctest: +ELLIPSIS
    Traceback (most recent call last):
    kit.catalog.toml_files.BadFile: no-such-game: there is no such directory. ...
    """
    registry = get_registry()
    registry.discover_games()
    game, previous_games = load_game(source), registry.games
    registry.add_game(game)
    try:
        scenario_errors = validate_game(game)
    except BaseException:
        registry.games = previous_games
        raise
    for error in scenario_errors:
        warnings.warn(str(error), stacklevel=2)
    return game.id


def validate_game(game: GameEntry) -> list[BadFile]:
    """Return the error of each invalid scenario. Raise `BadFile` if `game.toml` causes one.

    Inherited keys are validated through the scenarios, whose characters they may name.
    """
    scenario_errors, names = [], game.list_scenario_files()
    if game.inherited_keys and not names:
        validate_inherited_keys(game)
    for name in names:
        try:
            encounter(name)
        except BadFile as error:
            if game.directory and str(error).startswith(f"{game.directory / GAME_FILE}:"):
                raise
            scenario_errors.append(error)
    return scenario_errors
