"""`Game`: the public API of one fight. Each method delegates to a part of its session."""

import operator
import secrets
from collections.abc import Callable, Iterable, Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from pathlib import Path
from types import EllipsisType
from typing import Any, Self

from kit.bots.resolution import Bots
from kit.catalog.discovery import (
    SystemType,
    define_game,
    get_system_type,
)
from kit.engine import (
    Bot,
    Dice,
    DiceExpression,
    Encounter,
    Refusal,
    Side,
    State,
    System,
    overrides,
    require_match,
)
from kit.engine.inputs import Value
from kit.engine.overrides import Override
from kit.engine.position import Event, Position
from kit.engine.questions import Decision, Refused
from kit.engine.state import Winner
from kit.play import answers, encounters, files, history, resume
from kit.play.amendments import Amendment, get_amendment
from kit.play.answers import validate_fields
from kit.play.carryover import carry_party_over
from kit.play.encounters import EncounterSource, convert_to_builtins
from kit.play.game_data import GameData
from kit.play.input_settings import DiceMode
from kit.play.journal import Call
from kit.play.notes import Note, NoteList, find_event_index, validate_content
from kit.play.replay import Replay, replay_inputs
from kit.play.rerun import journal_calls
from kit.play.runner import AskMode, Runner
from kit.play.session import Session
from kit.play.steps import Branch, Line, Step, StepTree


def rebind_bots(game: Game, _: Call, bots: Bots) -> None:
    """Take the functions from a repeated `set_bots`, since a record holds only their names."""
    game.session.runner.settings.bind_bots(bots)


def get_repeated_amendment(game: Game, call: Call, *_: object, **__: object) -> Amendment:
    return get_amendment(game.tree, game.tree.steps[call.result or 0]) or Amendment([], [], [])


def get_repeated_note(game: Game, call: Call, *_: object, **__: object) -> Note:
    """Return the note that a repeated call made, or an empty one if it has been deleted."""
    deleted = Note(call.result or 0, "", (), "", None, None)
    return next((note for note in game.notes if note.id == call.result), deleted)


class SessionAttribute[T]:
    """A read-only attribute of `Game`, found at a dotted path in its session."""

    def __init__(self, path: str) -> None:
        self.get_value = operator.attrgetter(f"session.{path}")

    def __get__(self, game: object, owner: type) -> T:
        value: T = self if game is None else self.get_value(game)  # type: ignore[assignment]
        return value

    def __set__(self, game: object, value: T) -> None:
        raise AttributeError("This attribute of Game is read-only.")


class Game:
    """One fight, which pauses whenever a person has to decide.

    `source` is a bundled name, a TOML path or an encounter. Sides without a bot are asked.
    With `dice="typed"`, rolls and draws are asked too. `ask="always"` also asks about
    reactions that nobody can take. `seed` and `fight` determine the random numbers.

    With a `file`, the game is saved after every change, and the same call resumes it. The calls
    that made the record are not made again when their code is rerun. Given only the `file`, play
    goes on from the end. If the file holds another fight, `BadFile` says how they differ.

    >>> game = Game("alternating/duel", dice="typed")
    >>> game.pending
    <Ash, what do you do? [attack:Birch, improvise]>
    >>> game.choose("attack:Birch")
    >>> game.enter(15)
    >>> game.enter(6)
    >>> game.meters("Birch")
    {'Health': 12}
    """

    encounter = SessionAttribute[Encounter[Any, Any]]("runner.encounter")
    system = SessionAttribute[System[Any, Any]]("runner.system")
    seed = SessionAttribute[int]("runner.seed")
    fight = SessionAttribute[int]("runner.fight")
    ask = SessionAttribute[AskMode]("runner.ask")
    dice = SessionAttribute[DiceMode]("runner.settings.dice")
    bots = SessionAttribute[dict[Side, Bot]]("runner.settings.bots")
    tree = SessionAttribute[StepTree]("runner.tree")
    state = SessionAttribute[State[Any]]("runner.state")
    pending = SessionAttribute[Decision | None]("runner.pending")
    characters = SessionAttribute[list[str]]("runner.character_names")
    amendment = SessionAttribute[Amendment | None]("runner.amendment")
    read_only = SessionAttribute[str | None]("runner.read_only")
    limit_problem = SessionAttribute[str | None]("runner.limit_problem")
    save_problem = SessionAttribute[str | None]("autosave.problem")
    file = SessionAttribute[Path | None]("autosave.file")
    revision = SessionAttribute[int]("revision")
    listeners = SessionAttribute[list[Callable[[], None]]]("listeners")
    cursor = SessionAttribute[int]("cursor.event_index")
    viewed_line = SessionAttribute[Line]("cursor.line")

    def __init__(
        self,
        source: EncounterSource | None = None,
        *,
        seed: int | None = None,
        rulings: Mapping[str, Any] | None = None,
        dice: DiceMode | None = None,
        bots: Bots = None,
        system: SystemType | None = None,
        ask: AskMode = "needed",
        fight: int = 0,
        file: files.FilePath | None = None,
    ) -> None:
        ask = (
            "always"
            if require_match(ask, ["needed", "always"], "way to ask") == "always"
            else "needed"
        )
        seed, fight = seed if seed is None else operator.index(seed), operator.index(fight)
        if system is not None and not isinstance(system, type):
            raise TypeError("“system” takes a subclass. An encounter names its own system.")
        if source is None:
            if file is None or rulings or seed is not None:
                raise TypeError("Give an encounter, or just the file of a playtest to resume.")
            loaded = resume.load_for_resume(file, system)
            self.session: Session = resume.resume_file(loaded, file, dice, bots, is_rerun=False)
            return
        changes = {"rulings": rulings} if rulings else {}
        encounter = encounters.encounter(source, variant=system, **changes)
        requested_system, system = system, get_system_type(encounter)
        has_record = (
            file is not None
            and files.resolve_path(file).exists()
            and bool(files.read_record_file(file))
        )
        if file is not None and has_record:
            is_bundled = define_game(system).variant_name is None
            loaded = resume.load_for_resume(file, requested_system if is_bundled else system)
            options = {"seed": seed, "fight": fight, "ask": ask}
            if resume.holds_fight(loaded.data, file, encounter, options):
                self.session = resume.resume_file(loaded, file, dice, bots, is_rerun=True)
                return
        seed = secrets.randbelow(1_000_000) if seed is None else seed
        runner = Runner(encounter, system(), seed, fight, ask)
        runner.settings.set_dice(dice or "rolled")
        runner.settings.set_bots(bots)
        runner.run_until_pause(None)
        self.session = Session(GameData(runner, NoteList(runner.tree)))
        self.session.commit_move()
        if file is not None:
            self.session = resume.start_file(
                self.session, file, dice, bots, replaces_file=has_record
            )

    @classmethod
    def from_session(cls, session: Session) -> Self:
        game = object.__new__(cls)
        game.session = session
        return game

    def __repr__(self) -> str:
        status = self.pending.prompt if self.pending else self.tree.log[-1].text
        label = "Read-only game" if self.read_only else "Game"
        return f"<{label}: {self.encounter.title}, round {self.round}. {status}>"

    # The position

    @property
    def board(self) -> Position:
        return self.tree.log[-1].board

    @property
    def round(self) -> int:
        return self.board.round

    @property
    def winner(self) -> Winner | None:
        """ "party", "foes" or "stalemate" once the fight is over."""
        return self.board.winner

    @property
    def log(self) -> list[Event]:
        """The events of the line in play."""
        return self.tree.log[:]

    @property
    def steps(self) -> list[Step]:
        """The inputs of the line in play."""
        return self.tree.line[1:]

    @property
    def bot_names(self) -> dict[Side, str]:
        """The bot of each side that has one. A function is called "custom"."""
        names = self.session.runner.settings.bot_names
        return {side: name for side, name in names.items() if side in self.bots}

    def meters(self, who: str) -> dict[str, int]:
        character = self.board.panels[answers.find_character_index(self.session.runner, who)]
        return {meter.name: meter.value for meter in character.gauges}

    def why_not(self, who: str, option: str) -> Refusal | None:
        """Return why `who` cannot take `option` now, or None if they can."""
        return answers.find_refusal(self.session.runner, who, option)

    def look(self, event: int, line: Line | None = None) -> None:
        """Have the widgets show an event of the log, or of another `line`. Play does not move."""
        self.session.cursor.move_to(event, line)
        self.session.notify_listeners()

    # Playing

    @journal_calls()
    def choose(self, option: str, *, who: str | None = None) -> None:
        """Answer the pending decision. Raises `Refused`, also if it is not `who` who is asked."""
        pending = self.session.runner.require_pending()
        if refusal := self.why_not(who or pending.who, option):
            raise Refused(refusal.text, refusal.rule)
        self._submit_input(answers.resolve_answer(pending, option))

    @journal_calls()
    def enter(self, *typed: int | str) -> None:
        """Give the faces or the total of real dice, the name of a drawn card, or some words."""
        pending = self.session.runner.require_pending()
        if pending.kind == "choice":
            raise Refused(f"Nothing is to be typed now. The question is: {pending.prompt}")
        self._submit_input(answers.join_typed_values(typed))

    @journal_calls()
    def finish_turn(self, *, side: Side | None = None) -> None:
        """Let the tactical bot play the rest of this turn, or until a question not for `side`."""
        runner = self.session.runner
        runner.require_pending()
        beat = runner.get_checkpoint(self.tree.head).beat
        self.session.play_from_head(
            runner.make_autoplay_source(lambda: runner.table.checkpoint.beat == beat, side)
        )

    @journal_calls()
    def finish_round(self, *, side: Side | None = None) -> None:
        """Let the tactical bot play the rest of this round, or until a question not for `side`."""
        runner, current_round = self.session.runner, self.round
        runner.require_pending()
        source = runner.make_autoplay_source(
            lambda: runner.table.state.round == current_round, side
        )
        self.session.play_from_head(source)

    @journal_calls()
    def set_dice(self, dice: DiceMode) -> None:
        """From now on, have rolls and draws "typed" in or "rolled" by the kit."""
        self.session.runner.require_writable()
        self.session.runner.settings.set_dice(dice)
        self.session.play_from_head()

    @journal_calls(on_repeat=rebind_bots)
    def set_bots(self, bots: Bots) -> None:
        """From now on, let these bots play, and ask people about any other side."""
        self.session.runner.require_writable()
        settings = self.session.runner.settings
        previous = settings.bots, settings.bot_names, dict(settings.custom_bots)
        settings.set_bots(bots)
        try:
            self.session.play_from_head()
        except Exception:
            settings.bots, settings.bot_names, settings.custom_bots = previous
            raise

    def _submit_input(self, value: Value | None) -> None:
        self.session.play_from_head(self.session.runner.make_person_source(value, self.tree.head))

    # The GM's overrides

    @journal_calls()
    def apply_override(self, override: Override) -> None:
        """Apply an override given as data. The methods below construct one from arguments."""
        self._submit_input(override)

    def _submit_override(self, override_type: type[Override], **fields: object) -> None:
        self.apply_override(validate_fields(override_type, **fields))

    def override(self, who: str, meter: str, value: int, *, reason: str = "") -> None:
        """Set a meter. This can fell or revive someone. A budget may go above its cap."""
        self._submit_override(overrides.SetMeter, who=who, meter=meter, value=value, reason=reason)

    def set_stat(self, who: str, field: str, value: object, *, reason: str = "") -> None:
        """Change a field of a character's sheet, such as a maximum. None restores its default."""
        value = (
            str(value) if isinstance(value, Dice | DiceExpression) else convert_to_builtins(value)
        )
        self._submit_override(overrides.SetStat, who=who, field=field, value=value, reason=reason)

    def set_effect(self, who: str, effect: str, stacks: int = 1, *, reason: str = "") -> None:
        """Set the number of `stacks` of `effect` on `who`. 0 removes the effect."""
        self._submit_override(
            overrides.SetEffect, who=who, effect=effect, stacks=stacks, reason=reason
        )

    def add(self, sheet: Mapping[str, Any], side: Side = "foes", *, reason: str = "") -> None:
        """Add a character, written as in an encounter. They act from the next round."""
        self.session.runner.require_writable()
        fields = validate_fields(
            type(self.encounter.party[0]), **convert_to_builtins(dict(sheet))
        ).dump_set_fields()
        self._submit_override(overrides.Add, sheet=fields, side=side, reason=reason)

    def remove(self, who: str, *, reason: str = "") -> None:
        """Take a character out of the fight."""
        self._submit_override(overrides.Remove, who=who, reason=reason)

    def restore_character(self, who: str, *, reason: str = "") -> None:
        """Bring back a character who was removed, fled or surrendered."""
        self._submit_override(overrides.Restore, who=who, reason=reason)

    def rename_character(self, who: str, name: str, *, reason: str = "") -> None:
        """Call a character `name` from here on. Earlier events and all their dice are unchanged."""
        self._submit_override(overrides.Rename, who=who, name=name, reason=reason)

    def place(self, who: str, zone: str, *, reason: str = "") -> None:
        """Move `who` to `zone` without triggering any rule."""
        self._submit_override(overrides.Place, who=who, zone=zone, reason=reason)

    def move_card(self, who: str, card: str, source: str, to: str, *, reason: str = "") -> None:
        """Move a card between two of someone's piles."""
        self._submit_override(
            overrides.MoveCard, who=who, card=card, source=source, to=to, reason=reason
        )

    def end(self, winner: Winner = "stalemate", *, reason: str = "") -> None:
        """End the fight."""
        self._submit_override(overrides.End, winner=winner, reason=reason)

    # Undo, branches and corrections

    @property
    def can_undo(self) -> bool:
        return history.find_undo_target(self.session.runner) is not None

    @property
    def can_redo(self) -> bool:
        return bool(self.session.runner.redo_stack or self.steps_ahead) and not self.read_only

    @property
    def steps_ahead(self) -> int:
        """How many recorded steps of the branch in play lie beyond the position."""
        return self.tree.branch.tip.depth - self.tree.head.depth

    @property
    def branches(self) -> list[Branch]:
        """All branches, oldest first."""
        return self.tree.branches[:]

    @journal_calls()
    def undo(self) -> None:
        """Go back to before the last thing that a person did. At the start, do nothing."""
        if step := history.find_undo_target(self.session.runner):
            self.goto(step)

    @journal_calls()
    def redo(self) -> None:
        """Reverse the last undo, restart or goto, or else advance along the current branch."""
        if self.can_redo:
            history.redo_move(self.session.runner)
            self.session.commit_move()

    @journal_calls()
    def restart(self) -> None:
        """Go back to the first decision, with the same seed."""
        if step := history.find_restart_target(self.session.runner):
            self.goto(step)

    @journal_calls()
    def goto(self, step: Step | int) -> None:
        """Go to the first pause after a step, on any branch."""
        history.go_to_step(self.session.runner, self.tree.get_step(step))
        self.session.commit_move()

    @journal_calls()
    def switch(self, branch: Branch | str) -> None:
        """Go to the end of a branch."""
        history.switch_branch(self.session.runner, branch)
        self.session.commit_move()

    @journal_calls(is_move=False)
    def name_branch(self, name: str, branch: Branch | str | None = None) -> None:
        """Name a branch; by default, the one in play."""
        history.rename_branch(self.session.runner, name, branch)
        self.session.commit_change()

    def decision_at(self, step: Step | int) -> Decision | None:
        """Return the question that `step` answered or interrupted, or None after the fight."""
        return history.get_decision_at(self.session.runner, step)

    @journal_calls(on_repeat=get_repeated_amendment)
    def amend(self, step: Step | int, *value: int | str | Override) -> Amendment:
        """Correct an earlier step on a new branch, and play again the later inputs that still fit.

        Give an option's id, or the faces, card or words. For an override, give its new value,
        or nothing to strike it out. Play pauses at a question that is new or whose old answer
        is now refused, and takes up the remaining inputs once that is answered.
        """
        amendment = history.amend_step(self.session.runner, self.tree.get_step(step), value)
        self.session.commit_move()
        return amendment

    # Notes

    @property
    def notes(self) -> list[Note]:
        """The notes of every branch, oldest first."""
        return list(self.session.notes.items)

    @journal_calls(is_move=False, on_repeat=get_repeated_note)
    def note(
        self,
        text: str = "",
        *,
        tags: Iterable[str] = (),
        author: str = "",
        step: Step | int | EllipsisType | None = ...,
        event: int | None = None,
    ) -> Note:
        """Add a note on the event being looked at, or else on the last thing that a person did.

        Give a `step` or an `event` to put it elsewhere, or `step=None` for the whole playtest.
        The same words, tags and author on the same event are the same note.
        """
        session = self.session
        session.runner.require_writable()
        if step is ...:
            step, event = session.cursor.find_note_target() if event is None else (None, event)
        content = validate_content(text, tags, author)
        note = session.notes.add_note(content, *session.notes.resolve_target(step, event))
        session.commit_change()
        return note

    @journal_calls(is_move=False, on_repeat=get_repeated_note)
    def edit_note(
        self,
        note: Note | int,
        text: str | None = None,
        *,
        tags: Iterable[str] | None = None,
        author: str | None = None,
    ) -> Note:
        """Change whichever parts of a note are given, and return it as it now is."""
        self.session.runner.require_writable()
        old = self.session.notes.require_note(note)
        text, tags, author = validate_content(
            old.text if text is None else text,
            old.tags if tags is None else tags,
            old.author if author is None else author,
        )
        new = replace(old, text=text, tags=tags, author=author)
        self.session.notes.replace_note(old, new)
        self.session.commit_change()
        return new

    @journal_calls(is_move=False)
    def delete_note(self, note: Note | int) -> None:
        self.session.runner.require_writable()
        self.session.notes.replace_note(self.session.notes.require_note(note), None)
        self.session.commit_change()

    def find_event_index(self, note: Note, line: Line | None = None) -> int | None:
        """Return the index of the note's event in the log of `line`, by default the current one."""
        return find_event_index(note, line or self.tree.current)

    def show_note(self, note: Note | int) -> None:
        """Look at a note's moment, on whichever line has it. The line in play stays the same."""
        note = self.session.notes.require_note(note)
        if (event_index := self.find_event_index(note)) is not None:
            self.look(event_index)
        elif note.step and note.event is not None:
            self.session.cursor.move_off_line(note.step, note.event)
            self.session.notify_listeners()

    # Files, replays and the next fight

    def save(self, path: files.FilePath) -> None:
        """Write the whole playtest to a file. Raises `OSError` if that fails.

        Another playtest already there is kept as a `.bak` file. Any other file is left alone,
        and `BadFile` says so.
        """
        resume.save_session(self.session, path)

    def bypass_journal(self) -> AbstractContextManager[None]:
        """Return a context whose calls are a person's own, and never a rerun of earlier code."""
        return self.session.rerun.suspend_journal() if self.session.rerun else nullcontext()

    def replay(
        self,
        rulings: Mapping[str, Any] | None = None,
        *,
        encounter: EncounterSource | None = None,
        system: SystemType | None = None,
    ) -> Replay:
        """Play this line's inputs again under other rulings, numbers or rules.

        Every choice is held fixed, so it stops where one no longer fits. This game is unchanged.
        """
        self.session.runner.require_writable()
        variant = Game(
            self.encounter if encounter is None else encounter,
            seed=self.seed,
            rulings=rulings,
            dice="typed",
            system=system or type(self.system),
            ask=self.ask,
            fight=self.fight,
        )
        outcome = replay_inputs(self.session.runner, variant.session.runner)
        variant.session.commit_move()
        return Replay(self, variant, *outcome)

    def next_fight(self, source: EncounterSource) -> Encounter[Any, Any]:
        """Return the encounter `source` with this fight's party, in its final state."""
        self.session.runner.require_writable()
        if self.pending:
            raise Refused("The fight is not over. Finish it, or have the GM end it, first.")
        encounter = encounters.encounter(source, variant=type(self.system))
        return carry_party_over(self.system, self.state, encounter)
