"""The Python calls that made a playtest, so that running them again repeats none.

A cursor walks the recorded calls. A call that matches the next one has been made already. One that
does not is an edit if its code made recorded moves, and otherwise a new call.
"""

from collections.abc import Iterable
from typing import NamedTuple

from kit.play.cells import Cell, CellRun
from kit.play.runner import PlayPosition
from kit.play.steps import Step

PROGRAM_PREFIX = "program "  # starts `Cell.source` for a call made outside a notebook


class Call(NamedTuple):
    digest: str  # of the method and its arguments
    is_move: bool  # False for a note or a branch's name
    position: PlayPosition  # before the call
    # Outside a notebook, `source` tells one run of a program from another. In one, it is empty if
    # the cell has since been rewritten to make other moves.
    cell: Cell
    result: int | None = None  # the id of the note made, or of the head after a move
    readers: tuple[Cell, ...] = ()  # the cells that ran just before it and made no call


class Journal:
    def __init__(self, calls: Iterable[Call], settings: str, opening_cell_id: str = "") -> None:
        self.calls = list(calls)
        self.settings = settings  # a digest of the `dice` and `bots` last given to `Game`
        self.opening_cell_id = opening_cell_id  # of the cell that created the file
        # The record's own position and redo stack, while the game shows an earlier position.
        self.saved: tuple[PlayPosition, list[Step]] | None = None
        self.cursor = self.cursor_before_cell = len(self.calls)  # the call expected next
        self.has_foreign_ids = False  # the recorded cell ids are another notebook's
        self.readers: list[Cell] = []  # since the last new call
        self.cell_count = 0  # begun since the game was opened, the opening cell included
        self.has_rerun_cell = False  # a cell after the opening one has repeated moves in order

        # The running code
        self.cell = Cell("", f"{PROGRAM_PREFIX}{len(self.calls)}")
        self.in_cell = False
        self.can_match = True  # False in a new cell, whose calls are all new
        self.is_rerun = False  # it is known to have made the calls up to the cursor
        self.owns_moves = False  # it is a cell that stands for the moves at the cursor
        self.is_repeat = False  # it is an unchanged cell that may be meant to move again
        self.matched_move_count = self.call_count = self.skipped_move_count = 0

    @property
    def next_position(self) -> PlayPosition | None:
        return self.calls[self.cursor].position if self.cursor < len(self.calls) else None

    def has_moves(self, start: int, stop: int | None = None) -> bool:
        return any(call.is_move for call in self.calls[start:stop])

    def is_own(self, call: Call) -> bool:
        return bool(self.cell.id and call.cell.source) and call.cell.id == self.cell.id

    def begin_cell(self, run: CellRun) -> bool:
        """Move the cursor to the cell's recorded calls. Return whether it runs at that position."""
        cell, calls = run.cell, self.calls
        self.cell, self.in_cell, self.cursor_before_cell = cell, True, self.cursor
        self.can_match, self.cell_count = True, self.cell_count + 1
        self.matched_move_count = self.call_count = self.skipped_move_count = 0
        indexes = [index for index, call in enumerate(calls) if self.is_own(call)] or [
            index
            for index, call in enumerate(calls[self.cursor :], self.cursor)
            if call.cell.source == cell.source and not self.can_compare_ids(call)
        ]
        if not indexes:
            return self.begin_unrecorded_cell(run)
        start, is_scratch = indexes[0], any(call.cell == (cell.id, "") for call in calls)
        is_unchanged = calls[start].cell.source == cell.source
        is_copy = bool(cell.id) and calls[start].cell.id not in {"", cell.id}
        self.is_repeat = is_unchanged and (start < self.cursor or is_copy) and not run.is_queued
        self.is_rerun = start >= self.cursor and not self.has_moves(self.cursor, start)
        has_own_moves = any(calls[index].is_move for index in indexes)
        self.owns_moves = has_own_moves and not (cell.id and is_scratch)
        if run.is_queued:
            skipped = calls[self.cursor : start]
            self.skipped_move_count = sum(
                call.is_move and bool(call.cell.source) for call in skipped
            )
        self.cursor = start
        return is_unchanged or self.is_rerun or self.owns_moves

    def begin_unrecorded_cell(self, run: CellRun) -> bool:
        """A cell with no recorded calls is new, unless the notebook is being run in order."""
        if self.cursor == len(self.calls):
            return False
        cell, call = self.cell, self.calls[self.cursor]
        is_in_order = (
            (run.is_queued and self.cell_count > 1)
            or call.cell.source in run.source_prefixes
            or (not cell.id and self.cursor > 0)
        )
        self.is_rerun = is_in_order or self.has_rerun_cell
        # Calls made outside a notebook have no cell to tell by.
        self.can_match = self.is_rerun or not cell.id or call.cell.source.startswith(PROGRAM_PREFIX)
        self.is_repeat = bool(cell.id) and not self.is_rerun and self.cell_count > 1
        return is_in_order or any(
            (cell.id and reader.id == cell.id)
            or (reader.source == cell.source and not self.can_compare_ids(call))
            for reader in call.readers
        )

    def can_compare_ids(self, call: Call) -> bool:
        return bool(self.cell.id and call.cell.id) and not self.has_foreign_ids

    def count_unmatched_moves(self) -> int:
        """Return how many of the running cell's recorded moves lie beyond the cursor."""
        return sum(call.is_move and self.is_own(call) for call in self.calls[self.cursor :])

    def end_cell(self) -> None:
        if self.in_cell and not self.call_count and self.cell not in self.readers:
            self.readers.append(self.cell)
        self.has_rerun_cell |= self.matched_move_count > 0 and self.cell_count > 1
        self.cursor = min(max(self.cursor, self.cursor_before_cell), len(self.calls))
        self.in_cell = self.is_rerun = self.owns_moves = self.is_repeat = False

    def take_match(self, digest: str) -> Call | None:
        """Return the recorded call that this one repeats, and move the cursor past it."""
        self.call_count += 1
        window = self.get_window() if self.can_match else range(0)
        index = next((index for index in window if self.calls[index].digest == digest), None)
        if index is None and not (self.in_cell or self.is_rerun):
            index = self.find_run(digest)
        if index is None:
            return None
        call = self.calls[index]
        if self.in_cell:
            self.calls[index] = call._replace(
                cell=Cell(self.cell.id or call.cell.id, self.cell.source)
            )
        else:
            self.cell = Cell("", call.cell.source)
        self.cursor, self.is_rerun = index + 1, True
        self.matched_move_count += call.is_move
        return call

    def get_window(self) -> range:
        """Return the indexes from the cursor to the next move. A note's call may be deleted."""
        indexes = range(self.cursor, len(self.calls))
        stop = next((index + 1 for index in indexes if self.calls[index].is_move), indexes.stop)
        return range(self.cursor, stop)

    def find_run(self, digest: str) -> int | None:
        """Return the index of the latest run of a program that started with this call."""
        calls = self.calls
        for index in range(len(calls) - 1, self.cursor, -1):
            if calls[index].digest == digest and calls[index].cell != calls[index - 1].cell:
                return index
        return None

    def is_edit(self) -> bool:
        """Whether an unmatched move takes the place of recorded ones."""
        return (self.is_rerun or self.owns_moves) and self.has_moves(self.cursor)

    def can_become_scratch(self) -> bool:
        """Whether the running cell made the latest moves, and has repeated none of them."""
        later_moves = [call for call in self.calls[self.cursor :] if call.is_move]
        return self.in_cell and not self.matched_move_count and all(map(self.is_own, later_moves))

    def release_calls(self) -> None:
        """Keep the running cell's recorded calls, but stop matching the cell against them."""
        self.calls = [
            call._replace(cell=Cell(call.cell.id, "")) if self.is_own(call) else call
            for call in self.calls
        ]
        self.is_rerun = self.owns_moves = False

    def list_note_ids(self) -> set[int | None]:
        """Return the notes that the running code made before its next move, and has not matched."""
        calls = [self.calls[index] for index in self.get_window()]
        return {
            call.result
            for call in calls
            if not call.is_move and (self.is_own(call) or not self.cell.id)
        }

    def record_call(self, call: Call, *, is_edit: bool) -> list[Call]:
        """Add a call that matched none. Return the calls that it replaces."""
        replaced, is_last = [], self.cursor == len(self.calls)
        readers = tuple(self.readers) if is_last else ()
        if is_edit:
            replaced = self.calls[self.cursor :]
            readers = replaced[0].readers
            del self.calls[self.cursor :]
        elif call.is_move and self.has_moves(self.cursor):
            self.release_calls()
            self.cursor, readers = len(self.calls), tuple(self.readers)
        self.calls.insert(self.cursor, call._replace(cell=self.cell, readers=readers))
        self.cursor_before_cell += self.cursor < self.cursor_before_cell
        self.cursor += 1
        self.readers, self.is_repeat = [], False
        return replaced
