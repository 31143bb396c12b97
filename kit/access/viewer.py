"""Who is looking at a game, and what they may do to it."""

from dataclasses import dataclass
from typing import Literal

from kit.engine import SIDES, Side, require_match
from kit.play.game import Game

type ViewerName = Side | Literal["all"]

ALL_SIDES: frozenset[Side] = frozenset(SIDES)


@dataclass(frozen=True, slots=True)
class Viewer:
    sides: frozenset[Side]  # whose hidden cards and secret events are shown
    acting_sides: frozenset[Side]  # whose questions they may answer or correct
    is_gm: bool  # they may undo, amend, override and let a bot play for anyone


def parse_viewer_name(name: str | None) -> ViewerName | None:
    names: dict[str, ViewerName] = {"party": "party", "foes": "foes", "all": "all"}
    return names[require_match(name, names, "viewer")] if name else None


def resolve_viewer(game: Game, name: ViewerName | None) -> Viewer:
    """Return the viewer that `name` means at the game's position.

    None is a screen that everyone shares. It shows the side that people play or, if they play
    both, the side being asked. "party" is also the GM unless a person plays the foes.
    """
    if name == "all":
        return Viewer(ALL_SIDES, ALL_SIDES, is_gm=True)
    if name:
        own_side = frozenset({name})
        return Viewer(own_side, own_side, is_gm=name == "foes" or "foes" in game.bots)
    people = ALL_SIDES.difference(game.bots) or ALL_SIDES
    if not game.bots and game.pending:
        return Viewer(frozenset({game.pending.side}), people, is_gm=True)
    return Viewer(people, people, is_gm=True)


def connect_viewer(game: Game, name: ViewerName | None) -> None:
    """Prepare `game` for a viewer, so that its pauses reveal none of the foes' hidden cards."""
    if name == "party" and any(pile.seen_by == "foes" for pile in game.board.piles):
        game.session.runner.settings.conceals_reactions = True


def can_answer(game: Game, viewer: Viewer) -> bool:
    """Whether the pending question is for this viewer. The GM types the dice of a bot's side."""
    if (pending := game.pending) is None:
        return False
    return pending.side in viewer.acting_sides or (viewer.is_gm and pending.side in game.bots)
