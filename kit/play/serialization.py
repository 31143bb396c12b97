"""Serialize a `Game` to a record, and load one from a file or from text."""

from os import PathLike

from kit.catalog.discovery import SystemType
from kit.play.files import FilePath
from kit.play.game import Game
from kit.play.records.decoder import decode_record
from kit.play.records.schema import parse_record
from kit.play.resume import load_session
from kit.play.session import Session


def load(path: FilePath, system: SystemType | None = None) -> Game:
    """Open a saved playtest or its report. Give `system` if it was played with a variant.

    If the rules no longer reproduce the fight, it opens read-only, and `read_only` says why.
    A file that cannot be read raises `BadFile`. To go on saving to it, use `Game(file=path)`.

    >>> import kit, tempfile
    >>> game = kit.Game("alternating/duel", seed=1)
    >>> game.choose("attack:Birch")
    >>> with tempfile.TemporaryDirectory() as directory:
    ...     game.save(f"{directory}/friday.json")
    ...     kit.load(f"{directory}/friday.json").log == game.log
    True
    """
    return Game.from_session(load_session(path, system))


def deserialize_game(
    content: str | bytes,
    source_name: str = "The record",
    system: SystemType | None = None,
    *,
    known_variant: SystemType | None = None,
) -> Game:
    """Like `load`, given the file's `content`. `source_name` prefixes error messages.

    `known_variant` is used in place of `system` only if the record was played with it.
    """
    record = parse_record(content, source_name)
    if known_variant and record.system.variant == known_variant.__name__:
        system = known_variant
    return Game.from_session(Session(decode_record(record, source_name, system)))


def serialize_game(game: Game) -> str:
    """Return the text that `game.save` writes."""
    return "".join(serialize_game_chunks(game))


def serialize_game_chunks(game: Game) -> list[str]:
    """Return the record's text in chunks. An unchanged chunk is the same object on each call."""
    return game.session.encoder.build_chunks()


def coerce_to_game(playtest: Game | FilePath) -> Game:
    """Return `playtest` if it is a `Game`, or else load the record or report at that path."""
    if isinstance(playtest, Game):
        return playtest
    if isinstance(playtest, str | PathLike):
        return load(playtest)
    type_name = type(playtest).__name__
    raise TypeError(
        f"Give a kit.Game, or the path of a record or report. This is of type {type_name}."
    )
