"""A position as the list of people's answers that lead to it, for a link or a browser's storage.

The same encounter, seed and bots give everything else. Dice must be rolled by the kit.
"""

from collections.abc import Iterable

from kit.engine.questions import Refused
from kit.play.game import Game

MAX_MOVES = 5000


def list_moves(game: Game, start_depth: int = 0) -> list[str]:
    """Return the answers after `start_depth` for every side that has no bot."""
    bots = game.bots
    return [
        step.input.value
        for step in game.tree.line[start_depth + 1 :]
        if step.input
        and type(step.input.value) is str
        and step.signature
        and step.signature.kind != "card"
        and step.signature.side not in bots
    ]


def replay_moves(game: Game, moves: Iterable[str]) -> bool:
    """Play `moves` up to the first that is refused. Return whether all of them were played."""
    try:
        for move in moves:
            is_text = game.pending is not None and game.pending.kind == "text"
            game.enter(move) if is_text else game.choose(move)
    except Refused:
        return False
    return True
