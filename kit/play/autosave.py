"""Saving a game after every change, and reporting when that fails."""

from collections.abc import Callable
from pathlib import Path

from kit.play.encounters import BadFile
from kit.play.files import FileTracker


class Autosave:
    def __init__(self) -> None:
        self.files = FileTracker()
        self.file: Path | None = None
        self.error: str | None = None  # why the last change is not saved
        self.diversion: str | None = None  # why `file` is not the one that was asked for

    @property
    def problem(self) -> str | None:
        return self.error or self.diversion

    def save_change(self, encode_record: Callable[[], bytes]) -> None:
        if (file := self.file) is None:
            return
        try:
            self.file, self.error = self.files.save_without_overwrite(file, encode_record()), None
        except (OSError, BadFile) as error:
            cause = f"{error.strerror}." if isinstance(error, OSError) else error
            self.error = (
                f"Not saved to {file.name}: {cause} The game is still whole in memory. "
                "Each change tries again, or you can save it somewhere else."
            )
            return
        if self.file != file:
            self.diversion = (
                f"{file.name} was changed by another game or program, and that version is still "
                f"there. This game is now being saved as {self.file.name}."
            )
