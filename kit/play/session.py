"""The state behind a `Game`. Every `Game` on one file shares one session."""

from collections.abc import Callable

from kit.engine.inputs import InputProvider
from kit.play.amendments import describe_steps
from kit.play.autosave import Autosave
from kit.play.cursor import Cursor
from kit.play.game_data import GameData
from kit.play.notices import emit_warning
from kit.play.records.encoder import RecordEncoder
from kit.play.rerun import Rerun


class Session:
    """A game's data, with its cursor, its listeners and its file."""

    def __init__(self, data: GameData) -> None:
        self.revision = 0  # rises whenever the game moves
        self.listeners: list[Callable[[], None]] = []  # called after every change
        self.autosave = Autosave()
        self.rerun: Rerun | None = None  # of a game with a file
        self.set_data(data)

    def set_data(self, data: GameData) -> None:
        self.data, self.runner, self.notes = data, data.runner, data.notes
        self.cursor, self.encoder = Cursor(data.runner.tree), RecordEncoder(data)
        self.revision += 1

    def play_from_head(self, person: InputProvider | None = None) -> None:
        self.runner.require_writable()
        dropped = self.runner.play_from_head(person)
        self.commit_move()
        if dropped:
            emit_warning(
                "\n  ".join(["Recorded steps that no longer happen:", *describe_steps(dropped)])
            )

    def show_head(self) -> None:
        self.revision += 1
        self.cursor.move_to_latest()

    def commit_move(self) -> None:
        """Call after the head has moved."""
        self.show_head()
        self.commit_change()
        if problem := self.runner.limit_problem:
            emit_warning(problem)

    def commit_change(self) -> None:
        """Call after anything that a record holds has changed."""
        if self.rerun and self.rerun.is_busy:
            return
        previous_problem = self.autosave.problem
        self.autosave.save_change(self.encoder.encode_record)
        self.notify_listeners()
        if self.autosave.problem and self.autosave.problem != previous_problem:
            emit_warning(self.autosave.problem)

    def notify_listeners(self) -> None:
        for listener in self.listeners[:]:
            listener()
