"""Duplicate detection among playtest files, so that each note and event is exported once."""

from collections.abc import Iterator, Sequence
from pathlib import PurePath
from typing import NamedTuple

from kit.play.game import Game


class Fingerprint(NamedTuple):
    """The fields that determine whether two files hold the same playtest."""

    file: PurePath
    fight: tuple[int, int, str]  # seed, fight index, encounter
    inputs: list[str]  # of the current branch
    note_digests: list[str]
    retired_notes: frozenset[str]

    @classmethod
    def from_game(cls, file_name: str, game: Game) -> Fingerprint:
        return cls(
            PurePath(file_name),
            (game.seed, game.fight, repr(game.encounter.model_dump(mode="json"))),
            [repr(step.input) for step in game.steps],
            [note.digest for note in game.notes],
            frozenset(game.session.notes.retired),
        )

    @property
    def is_report(self) -> bool:
        return self.file.suffix.lower() == ".html"

    def is_prefix_of(self, other: Fingerprint) -> bool:
        return self.inputs == other.inputs[: len(self.inputs)]

    def is_copy_of(self, other: Fingerprint) -> bool:
        """Two playtests can share a seed, so their names, or moves and notes, must agree too."""
        suffixes = {self.file.suffix.lower(), other.file.suffix.lower()}
        if self is other or self.fight != other.fight or not suffixes <= {".json", ".html"}:
            return False
        shorter, longer = sorted((self.file.stem, other.file.stem), key=len)
        if longer.startswith(shorter) and not longer[len(shorter) :][:1].isalnum():
            return True
        has_report = self.is_report or other.is_report
        has_same_moves = self.is_prefix_of(other) or other.is_prefix_of(self)
        return (
            has_report
            and has_same_moves
            and not {*self.note_digests}.isdisjoint(other.note_digests)
        )


def iter_copies(
    files: Sequence[Fingerprint],
) -> Iterator[tuple[Fingerprint, list[Fingerprint], list[Fingerprint]]]:
    """Yield each file with its copies that take precedence, and those that do not.

    A record takes precedence over a report, and then a shorter name over a longer one.
    """
    ranks = {
        id(file): (file.is_report, len(file.file.stem), index) for index, file in enumerate(files)
    }
    for file in files:
        copies = [other for other in files if file.is_copy_of(other)]
        preferred = [other for other in copies if ranks[id(other)] < ranks[id(file)]]
        yield file, preferred, [other for other in copies if ranks[id(other)] > ranks[id(file)]]


def select_notes[Row](files: Sequence[Fingerprint], rows: Sequence[list[Row]]) -> Iterator[Row]:
    """Yield each note's row, unless a preferred copy has the note or has edited or deleted it."""
    for (file, preferred, _), own_rows in zip(iter_copies(files), rows, strict=True):
        known = {
            digest for copy in preferred for digest in (*copy.note_digests, *copy.retired_notes)
        }
        for digest, row in zip(file.note_digests, own_rows, strict=True):
            if digest not in known:
                yield row


def select_events[Row](files: Sequence[Fingerprint], rows: Sequence[list[Row]]) -> Iterator[Row]:
    """Yield each file's rows, unless a copy contains or supersedes its current branch."""
    for (file, preferred, others), own_rows in zip(iter_copies(files), rows, strict=True):
        is_continued = any(
            file.is_prefix_of(copy) and file.inputs != copy.inputs for copy in others
        )
        is_superseded = any(
            file.is_prefix_of(copy) or (file.is_report and not copy.is_prefix_of(file))
            for copy in preferred
        )
        if not (is_continued or is_superseded):
            yield from own_rows
