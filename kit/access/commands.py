"""Everything that a client can ask of a game, and the check that it may."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal

from kit.access.redaction import is_step_hidden
from kit.access.viewer import Viewer, can_answer
from kit.engine import Side
from kit.engine.overrides import Override
from kit.engine.questions import Refused
from kit.play.game import Game
from kit.play.input_settings import DiceMode


@dataclass(frozen=True)
class Choose:
    option_id: str


@dataclass(frozen=True)
class Enter:
    text: str


@dataclass(frozen=True)
class Autoplay:
    scope: Literal["turn", "round"]


@dataclass(frozen=True)
class AddNote:
    text: str
    tags: Iterable[str]
    author: str
    event_index: int | None  # in the viewed line; None is the whole playtest


@dataclass(frozen=True)
class EditNote:
    note_id: int
    text: str
    tags: str
    author: str


@dataclass(frozen=True)
class DeleteNote:
    note_id: int


@dataclass(frozen=True)
class Navigate:
    action: Literal["undo", "redo", "restart"]


@dataclass(frozen=True)
class GoTo:
    step_id: int


@dataclass(frozen=True)
class SwitchBranch:
    tip_id: int


@dataclass(frozen=True)
class NameBranch:
    name: str


@dataclass(frozen=True)
class Amend:
    step_id: int
    values: tuple[str, ...] = ()  # none strikes an override out


@dataclass(frozen=True)
class ApplyOverride:
    override: Override


@dataclass(frozen=True)
class SetPlayers:
    dice: DiceMode | None = None
    bots: Mapping[Side, str] = field(default_factory=dict)  # "" hands a side to people


type Answer = Choose | Enter | Autoplay
type GmCommand = (
    EditNote
    | DeleteNote
    | Navigate
    | GoTo
    | SwitchBranch
    | NameBranch
    | Amend
    | ApplyOverride
    | SetPlayers
)
type Command = Answer | AddNote | GmCommand


def dispatch_command(game: Game, viewer: Viewer, command: Command) -> None:
    """Check the viewer's permission, then the rules. Raise `Refused` if either forbids it."""
    match command:
        case Choose() | Enter() | Autoplay():
            if game.pending and not can_answer(game, viewer):
                raise Refused("This question is for the other side.")
            apply_answer(game, viewer, command)
        case AddNote(text, tags, author, index):
            step = None if index is None else game.viewed_line.find_step(index)
            game.note(text, tags=tags, author=author, step=step, event=index)
        case _ if viewer.is_gm:
            apply_gm_command(game, viewer, command)
        case _:
            raise Refused("Only the GM can do that.")


def apply_answer(game: Game, viewer: Viewer, command: Answer) -> None:
    match command:
        case Choose(option_id):
            game.choose(option_id)
        case Enter(text):
            game.enter(text)
        case Autoplay(scope):
            finish = game.finish_turn if scope == "turn" else game.finish_round
            finish(side=None if viewer.is_gm else min(viewer.acting_sides))


def apply_gm_command(game: Game, viewer: Viewer, command: GmCommand) -> None:
    match command:
        case EditNote(note_id, text, tags, author):
            game.edit_note(note_id, text, tags=tags, author=author)
        case DeleteNote(note_id):
            game.delete_note(note_id)
        case Navigate(action):
            {"undo": game.undo, "redo": game.redo, "restart": game.restart}[action]()
        case GoTo(step_id):
            game.goto(step_id)
        case SwitchBranch(tip_id):
            game.switch(game.tree.get_step(tip_id).branch)
        case NameBranch(name):
            game.name_branch(name)
        case Amend(step_id, values):
            if is_step_hidden(game.tree.get_step(step_id), viewer):
                raise Refused("That step would show the other side’s cards.")
            game.amend(step_id, *values)
        case ApplyOverride(override):
            game.apply_override(override)
        case SetPlayers(dice, bots):
            if dice:
                game.set_dice(dice)
            if bots:
                game.set_bots(
                    {side: name for side, name in (game.bot_names | dict(bots)).items() if name}
                )
