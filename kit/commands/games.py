"""The `--game` option of every command."""

# ruff: noqa: PLC0415

import os
import sys
import warnings
from argparse import ArgumentParser
from pathlib import Path


def add_game_option(parser: ArgumentParser, destination: str) -> None:
    parser.add_argument(
        "--game",
        type=Path,
        action="append",
        default=[],
        dest=destination,
        metavar="DIRECTORY",
        help="register a game directory, and run its rules.py; may be repeated",
    )


def register_games(paths: list[Path], *, validates_scenarios: bool) -> list[Path]:
    """Register the plug-ins and `paths`, and print any warning. Return the game directories."""
    from kit.catalog.directories import locate_game_directory
    from kit.catalog.registry import get_registry, load_game
    from kit.play.registration import register_game

    directories: dict[str, Path] = {}
    with warnings.catch_warnings(record=True, action="always") as caught_warnings:
        get_registry().discover_games()
        for directory in dict.fromkeys(map(locate_game_directory, paths)):
            if validates_scenarios:
                game_id = register_game(directory)
            else:
                get_registry().add_game(game := load_game(directory))
                game_id = game.id
            if directories.setdefault(game_id, directory) != directory:
                raise ValueError(
                    f"{directories[game_id]} and {directory} both have the id “{game_id}”. "
                    "Change id in one game.toml."
                )
    for warning in caught_warnings:
        print(f"turnkit: {warning.message}", file=sys.stderr)
    return list(directories.values())


def export_games(directories: list[Path]) -> None:
    """Add `directories` to the environment, from which each kernel registers them."""
    from kit.catalog.registry import GAMES_VARIABLE

    for directory in directories:
        if os.pathsep in str(directory):
            raise ValueError(f"{directory}: the path of a served game cannot hold “{os.pathsep}”.")
    inherited_paths = filter(None, os.environ.get(GAMES_VARIABLE, "").split(os.pathsep))
    paths = [Path(path).expanduser().resolve() for path in inherited_paths] + directories
    os.environ[GAMES_VARIABLE] = os.pathsep.join(map(str, paths))
