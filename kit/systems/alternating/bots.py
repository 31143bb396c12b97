"""The tactical bot."""

from kit.engine import Choice, Move
from kit.systems.alternating.pieces import Fight, Fighter


def choose_tactical_move(choice: Choice[Fight, Fighter]) -> Move:
    """Attack the target with the lowest Health."""
    return min(choice.moves, key=lambda move: move[1].health)
