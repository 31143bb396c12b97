"""Everything that a record holds, as objects."""

from dataclasses import dataclass

from kit.play.journal import Journal
from kit.play.notes import NoteList
from kit.play.runner import Runner


@dataclass(slots=True)
class GameData:
    runner: Runner
    notes: NoteList
    journal: Journal | None = None  # of a game that has been played with a file
