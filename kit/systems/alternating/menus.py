"""The moves that each question offers."""

from kit.engine import HUMAN_ONLY, Move
from kit.systems.alternating.options import ATTACK, IMPROVISE
from kit.systems.alternating.pieces import Fight, Fighter

IMPROVISE_MOVE: Move = (IMPROVISE, None, HUMAN_ONLY)


def build_turn_menu(state: Fight, character: Fighter) -> list[Move]:
    moves: list[Move] = [(ATTACK, foe, None) for foe in state.against[character.side]]
    moves.append(IMPROVISE_MOVE)
    return moves
