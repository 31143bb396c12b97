"""Menus and legality checks."""

from kit.engine import HUMAN_ONLY, Move, Refusal
from kit.systems.turn_effects import (
    flow,  # flow: in annotations only
    options,
)
from kit.systems.turn_effects.pieces import Fight, Fighter, get_effect_kind

END_TURN_MOVE: Move = (options.END_TURN, None, None)


def build_turn_menu(state: Fight, character: Fighter) -> list[Move]:
    moves: list[Move] = []
    rulings, points = state.rulings, character.action_points
    for targeted_action, untargeted_action, cost in options.build_attack_actions(
        rulings.strike_cost, rulings.afflict_cost
    ):
        if points < cost:
            moves.append((untargeted_action, None, options.TOO_FEW_POINTS))
        else:
            moves += [(targeted_action, foe, None) for foe in state.against[character.side]]
    if character.quick_actions:
        is_full = character.barrier == character.barrier_cap
        moves.append((options.SHIELD, None, options.BARRIER_FULL if is_full else None))
        moves += [
            (options.TREAT, options.get_bane(effect_id, effect.kind.name), None)
            for effect_id, effect in character.effects.items()
            if effect.kind.harmful
        ] or [(options.TREAT_ANY, None, options.NO_BANE)]
    else:
        moves.append((options.SHIELD, None, options.NO_QUICK_ACTION))
        moves.append((options.TREAT_ANY, None, options.NO_QUICK_ACTION))
    moves.append((options.IMPROVISE, None, HUMAN_ONLY if points else options.TOO_FEW_POINTS))
    moves.append(END_TURN_MOVE)
    return moves


def build_effect_menu(state: Fight, character: Fighter) -> list[Move]:
    """Return a move for each effect still to resolve at `state.effect_timing`."""
    moves: list[Move] = []
    is_one_by_one = state.rulings.instances == "one-by-one"
    for effect_id, effect in character.effects.items():
        effect_kind = get_effect_kind(effect)
        required_count = effect.stacks if is_one_by_one else 1
        if (
            effect_kind.when == state.effect_timing
            and state.resolution_counts.get(effect_id, 0) < required_count
        ):
            moves.append((options.build_effect_action(effect_id, effect_kind.name), None, None))
    if state.rulings.order == "harmful-first":
        harmful_moves = [move for move in moves if character.effects[move[0].id].kind.harmful]
        if harmful_moves:
            return harmful_moves + [
                (move[0], None, options.HARMFUL_FIRST)
                for move in moves
                if move not in harmful_moves
            ]
    return moves


def find_refusal(
    system: flow.TurnEffects, state: Fight, character: Fighter, action: str
) -> Refusal | None:
    """Return the refusal for an `action` that is not on the current menu, if a rule gives one."""
    if effect := character.effects.get(action):
        return options.TIMING_REFUSALS.get(get_effect_kind(effect).when)
    if character is not state.active:
        return None
    refusals = {move[0].id: move[2] for move in system.turn_menu(state, character)}
    if action in refusals and state.effect_timing:
        return options.EFFECTS_FIRST if state.effect_timing == "start" else options.HAS_PASSED
    return None if action == options.IMPROVISE.id else refusals.get(action)
