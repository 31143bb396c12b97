"""The moves that each question offers."""

from typing import Any

from kit.engine import Actor, Character, Move
from kit.engine.content.menus import find_block, list_turn_moves
from kit.systems.generic.pieces import Combatant, Fight


def build_turn_menu(system: Any, state: Fight, character: Combatant) -> list[Move]:
    moves, options = list_turn_moves(system, state, character), system.game.options
    budget = options.main_budget
    if character.effects and (refusal := find_block(system.content, character, "improvise")):
        moves.append((options.improvise, None, refusal))
    elif budget and not getattr(character, budget.field):
        moves.append((options.improvise, None, options.nothing_left))
    else:
        moves.append(options.improvise_move)
    # With no budget to keep, ending the turn unused gains nothing, so only a person may.
    moves.append(options.end_moves[not budget and moves[0][2] is None])
    return moves


def build_speed_menu(system: Any, state: Fight, character: Combatant) -> list[Move]:
    options = system.game.options
    return [(options.fast, None, None), (options.slow, None, None)]


def build_next_menu(system: Any, state: Fight, chooser: Actor) -> list[Move]:
    """Offer everyone yet to act, except that nobody takes two turns in a row if that can be helped.

    A side as a whole picks only among its own.
    """
    if isinstance(chooser, Character):
        candidates = [other for other in state.waiting if other is not chooser]
    else:
        candidates = [other for other in state.waiting if other.side == chooser.side]
    return [(system.game.options.next, other, None) for other in candidates or state.waiting]
