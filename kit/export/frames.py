"""Events and notes as DataFrames. pandas loads on first use."""

from collections.abc import Callable, Iterable, Iterator
from os import PathLike

from kit.access.redaction import get_event_text
from kit.engine.position import Event
from kit.export.copies import Fingerprint, select_events, select_notes
from kit.export.files import list_playtest_files
from kit.imports import DataFrame
from kit.play.encounters import BadFile
from kit.play.files import FilePath
from kit.play.game import Game
from kit.play.serialization import load

type Playtests = Game | FilePath | Iterable[Game | FilePath]
type Row = tuple[object, ...]
type NamedGames = Iterable[tuple[str, Game]]

PLAYTEST_COLUMNS = {"playtest": "str", "system": "str"}
LOCATION_COLUMNS = {
    "event": "Int64",
    "round": "Int64",
    "turn": "str",
    "rule": "str",
    "origin": "str",
}
EVENT_COLUMNS = PLAYTEST_COLUMNS | LOCATION_COLUMNS | {"text": "str", "step": "Int64", "by": "str"}
NOTE_COLUMNS = PLAYTEST_COLUMNS | {"note": "Int64", "text": "str", "tags": "str", "author": "str"}
NOTE_COLUMNS |= (
    {"branch": "str", "in_play": "bool"}
    | LOCATION_COLUMNS
    | {"event_text": "str", "corrected_text": "str"}
)


def events_frame(playtests: Playtests) -> DataFrame:
    """Return a row per event of the current branch of a game, file, directory or list of them.

    Undone steps and other branches are excluded. `BadFile` names every unreadable file.

    >>> import kit
    >>> kit.events_frame(kit.Game("alternating/duel"))[["round", "rule", "text"]]
       round   rule               text
    0      1  fight  The fight begins.
    1      1  turns    Round 1 begins.
    """
    return build_events_frame(iter_named_games(playtests))


def notes_frame(playtests: Playtests) -> DataFrame:
    """Return a row per note of every branch of a game, file, directory or list of them.

    `in_play` is false for a note on an undone step or on another branch.

    >>> import kit
    >>> game = kit.Game("alternating/duel")
    >>> note = game.note("Who starts?", tags=["confusing", "slow"])
    >>> kit.notes_frame(game)[["round", "text", "tags"]]
       round         text             tags
    0      1  Who starts?  confusing, slow
    """
    return build_notes_frame(iter_named_games(playtests))


def build_events_frame(games: NamedGames) -> DataFrame:
    def iter_rows(game: Game) -> Iterator[tuple[object, ...]]:
        for step in game.tree.line:
            for event_index, event in enumerate(step.events, step.first_event):
                yield *get_event_cells(event_index, event), step.id, step.input and step.input.by

    return build_frame(games, iter_rows, select_events, EVENT_COLUMNS)


def build_notes_frame(games: NamedGames) -> DataFrame:
    def iter_rows(game: Game) -> Iterator[tuple[object, ...]]:
        for note in game.notes:
            fields = note.id, note.text, ", ".join(note.tags), note.author
            if note.step is None or note.event is None or note.marked_event is None:
                yield *fields, None, True, *[None] * len(LOCATION_COLUMNS), None, None
            elif (event_index := game.find_event_index(note)) is not None:
                *location, text = get_event_cells(event_index, game.tree.log[event_index])
                original = get_event_text(note.marked_event)
                corrected = text if text != original else None
                yield *fields, game.tree.branch.name, True, *location, original, corrected
            else:
                yield (
                    *fields,
                    note.step.branch.name,
                    False,
                    *get_event_cells(note.event, note.marked_event),
                    None,
                )

    return build_frame(games, iter_rows, select_notes, NOTE_COLUMNS)


def get_event_cells(event_index: int, event: Event) -> tuple[object, ...]:
    position, rule = event.board, event.rule
    return event_index, position.round, position.active, rule.id, rule.origin, get_event_text(event)


def build_frame(
    games: NamedGames,
    iter_rows: Callable[[Game], Iterable[Row]],
    select_rows: Callable[[list[Fingerprint], list[list[Row]]], Iterable[Row]],
    columns: dict[str, str],
) -> DataFrame:
    import pandas as pd  # noqa: PLC0415

    files, rows_by_file = [], []
    for name, game in games:
        files.append(Fingerprint.from_game(name, game))
        rows_by_file.append([(name, game.encounter.system, *row) for row in iter_rows(game)])
    data = list(select_rows(files, rows_by_file))
    return pd.DataFrame(data, columns=list(columns)).astype(columns)


def iter_named_games(playtests: Playtests) -> NamedGames:
    """Lazily yield (name, game). The name is the file name, or else the encounter's title."""
    errors = []
    for source in [playtests] if isinstance(playtests, Game | str | PathLike) else playtests:
        if isinstance(source, Game):
            yield source.file.name if source.file else source.encounter.title, source
            continue
        for path in list_playtest_files(source, all_reports=True):
            try:
                yield path.name, load(path)
            except BadFile as error:
                errors.append(str(error))
    if errors:
        raise BadFile("\n".join(errors))
