"""Running a notebook's calls again on a game that has a file, without making them twice.

While calls are being matched against the journal, the game shows the position that the first run
saw, so that code which reads it behaves the same. The record keeps its own position, to which the
game returns when the matches or the cell end.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import wraps
from itertools import islice
from threading import RLock
from typing import Any, cast

import kit
from kit.engine.overrides import Override
from kit.engine.questions import Refused
from kit.engine.roll_text import normalize_typed_text
from kit.play import encounters
from kit.play.cells import Cell, CellRun, compute_digest, is_widget_callback
from kit.play.journal import PROGRAM_PREFIX, Call, Journal
from kit.play.notices import emit_warning
from kit.play.runner import PlayPosition, Runner
from kit.play.steps import Branch, Step

type Session = kit.play.session.Session  # lazy, because that module imports this one

REPEAT_NOTICE = (
    "The playtest has this cell’s moves already, so they were not made again. To make them a "
    "second time, use the board, or a new cell that starts with game = kit.Game(file=...)."
)
APPEND_NOTICE = (
    "These moves do not begin as the recorded ones do, so they follow the last step of the "
    "playtest. If that is what you meant, kit.Game(file=...) alone does it without this warning."
)
SCRATCH_NOTICE = (
    "This move is not allowed in place of the one that the cell made before, so it follows the "
    "last step of the playtest. From now on, so does each new move in this cell."
)


def normalize_argument(value: object) -> object:
    """Reduce an argument to what stays the same when its code is run again."""
    if isinstance(value, Step):
        return f"depth {value.depth}"  # an amendment changes the id
    if isinstance(value, Branch):
        return value.first.id
    if isinstance(value, Override):
        return value.model_dump_json(exclude={"follows_override"})
    if isinstance(value, Mapping):
        return sorted((str(key), normalize_argument(item)) for key, item in value.items())
    if isinstance(value, set | frozenset):
        return sorted(map(str, value))
    if isinstance(value, list | tuple):
        return list(map(normalize_argument, value))
    return value if isinstance(value, str | int | None) else callable(value)  # a bot, or a note


def digest_call(name: str, arguments: Iterable[object], keywords: Mapping[str, object]) -> str:
    values = [
        value if isinstance(value, Step | None) else encounters.convert_to_builtins(value)
        for value in arguments
    ]
    if name in {"choose", "enter"}:
        values += [keywords["option"]] if "option" in keywords else []
        return compute_digest(normalize_typed_text(" ".join(map(str, values))))
    name = "finish" if name.startswith("finish") else name  # a step does not say which it was
    return compute_digest(repr((name, normalize_argument(values), normalize_argument(keywords))))


def infer_calls(runner: Runner) -> list[Call]:
    """Return the calls that would make the steps of a record that has no journal."""
    tree, settings, calls = runner.tree, runner.settings, []
    copies = {copy for step in tree.steps for copy in step.copies}

    def add_call(head: Step, name: str, *arguments: object) -> None:
        branch_index = tree.branches.index(head.branch)
        position = PlayPosition(head.id, branch_index, settings.dice, settings.bot_names)
        calls.append(
            Call(digest_call(name, arguments, {}), True, position, Cell("", PROGRAM_PREFIX))
        )

    previous = None
    for step in tree.steps:
        if not (step.paused and step.parent and step.input) or step in copies:
            continue
        if previous and previous.depth >= step.depth and previous.branch.contains_step(step.parent):
            for undone in islice(previous.iter_path_to_root(), previous.depth - step.parent.depth):
                if undone.paused:
                    add_call(undone, "undo")
        value, by = step.input.value, step.input.by
        if by == "bot":
            add_call(step.parent, "finish")
        elif step.is_override:
            add_call(step.parent, "apply_override", value)
        else:
            add_call(step.parent, "choose", "roll" if by == "dice" else value or "skip")
        previous = step
    return calls


class Rerun:
    """Passes the calls on one game through its journal."""

    def __init__(self, session: Session, journal: Journal) -> None:
        self.session, self.journal = session, journal
        self.is_busy = False  # a call is under way, and is saved when it returns
        self.is_suspended = False
        self.lock = RLock()

    def seek_position(self, position: PlayPosition | None) -> None:
        """Show an earlier position or, given None, the record's own."""
        runner, journal = self.session.runner, self.journal
        if position:
            journal.saved = journal.saved or (runner.get_position(), runner.redo_stack)
            runner.set_position(position, [])
        elif saved := journal.saved:
            journal.saved = None
            runner.set_position(*saved)
        else:
            return
        self.session.show_head()
        self.session.notify_listeners()

    def begin_cell(self, run: CellRun) -> None:
        if self.journal.begin_cell(run):
            self.seek_position(self.journal.next_position)

    def end_cell(self, *, succeeded: bool) -> None:
        journal = self.journal
        if journal.is_repeat and journal.matched_move_count:
            emit_warning(REPEAT_NOTICE)
        unmatched_count = journal.count_unmatched_moves() if succeeded and journal.owns_moves else 0
        if count := unmatched_count + journal.skipped_move_count:
            emit_warning(
                f"Moves that the notebook no longer makes here, and that stay in the playtest: "
                f"{count}. To take them back, use Undo or game.amend."
            )
            if unmatched_count and not journal.call_count:
                journal.release_calls()
        journal.end_cell()
        self.seek_position(None)

    def leave_history(self) -> None:
        """Return to the record's own position, unless the end of the running cell will."""
        if not self.journal.in_cell:
            self.seek_position(None)

    @contextmanager
    def suspend_journal(self) -> Iterator[None]:
        """Make calls at the record's own position and outside the journal, as a board does."""
        was_suspended, self.is_suspended = self.is_suspended, True
        try:
            self.seek_position(None)
            yield
        finally:
            self.is_suspended = was_suspended

    def take_repeat(self, digest: str) -> Call | None:
        if call := self.journal.take_match(digest):
            self.seek_position(self.journal.next_position)
        return call

    def make_move(self, digest: str, function: Callable[[], Any]) -> Any:
        """Make a move that matches no recorded call: in place of the next one, or at the end."""
        runner, journal = self.session.runner, self.journal
        is_edit = journal.is_edit()
        notice = "" if is_edit else self.describe_append()
        self.seek_position(journal.next_position if is_edit else None)
        try:
            position, result = runner.get_position(), self.run_unsaved(function)
        except Refused:
            if not (is_edit and journal.can_become_scratch()):
                raise
            self.seek_position(None)
            position, result = runner.get_position(), self.run_unsaved(function)
            is_edit, notice = False, SCRATCH_NOTICE
        call = Call(digest, True, position, journal.cell, runner.tree.head.id)
        replaced = journal.record_call(call, is_edit=is_edit)
        self.session.notes.replaceable_ids |= {old.result for old in replaced if not old.is_move}
        if saved := journal.saved:
            journal.saved, notice = None, self.describe_branch(runner.tree.steps[saved[0].head])
        self.session.commit_change()
        if notice:
            emit_warning(notice)
        return result

    def make_annotation(self, digest: str, function: Callable[[], Any]) -> Any:
        """Make a call that does not move the game: at its position in a rerun, or at the end."""
        journal, notes = self.journal, self.session.notes
        position = journal.next_position or self.session.runner.get_position()
        self.seek_position(journal.next_position if journal.is_rerun else None)
        notes.rewordable_ids = journal.list_note_ids()
        notes.is_in_place = journal.is_rerun or position.head == self.session.runner.tree.head.id
        try:
            result = self.run_unsaved(function)
        finally:
            notes.rewordable_ids = set()
        call = Call(digest, False, position, journal.cell, getattr(result, "id", None))
        journal.record_call(call, is_edit=False)
        self.session.commit_change()
        return result

    def run_unsaved(self, function: Callable[[], Any]) -> Any:
        self.is_busy = True
        try:
            return function()
        finally:
            self.is_busy = False

    def describe_append(self) -> str:
        """Return a notice if code that may be an edited rerun is about to add a move."""
        journal = self.journal
        return APPEND_NOTICE if not journal.cell.id and journal.has_moves(journal.cursor) else ""

    def describe_branch(self, old_head: Step) -> str:
        branch = self.session.runner.tree.branch
        if branch.contains_step(old_head):
            return ""
        return (
            "This move differs from the one recorded at this point, so play goes on from here in "
            f"“{branch.name}”: run any later cells again. The earlier line, with any moves made on "
            f"a board, is kept as “{old_head.branch.name}”."
        )


def journal_calls[F: Callable[..., Any]](
    *, is_move: bool = True, on_repeat: Callable[..., object] | None = None
) -> Callable[[F], F]:
    """Decorate a method that changes a record, so that a rerun does not make the change again.

    A repeated call returns `on_repeat(game, call, *arguments, **keywords)`, or else None.
    """

    def decorate_method(method: F) -> F:
        @wraps(method)
        def call_once(game: Any, *arguments: Any, **keywords: Any) -> Any:
            if (rerun := game.session.rerun) is None:
                return method(game, *arguments, **keywords)
            with rerun.lock:
                if rerun.is_busy:
                    return method(game, *arguments, **keywords)
                if rerun.is_suspended or is_widget_callback():
                    with rerun.suspend_journal():
                        return method(game, *arguments, **keywords)
                digest = digest_call(method.__name__, arguments, keywords)
                if call := rerun.take_repeat(digest):
                    return on_repeat and on_repeat(game, call, *arguments, **keywords)
                make_call = rerun.make_move if is_move else rerun.make_annotation
                return make_call(digest, lambda: method(game, *arguments, **keywords))

        return cast("F", call_once)

    return decorate_method
