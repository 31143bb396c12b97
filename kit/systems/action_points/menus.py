"""The moves that each question offers, and the refusal of each illegal move.

A function with a `system` parameter is bound as a method, and calls a variant's overrides.
"""

from kit.engine import HUMAN_ONLY, Actor, Move, Refusal
from kit.systems.action_points import flow, options  # flow: in annotations only
from kit.systems.action_points.pieces import DECLARING, SLOW, Combatant, Fight

IMPROVISE_MOVE: Move = (options.IMPROVISE, None, HUMAN_ONLY)
END_TURN_MOVE: Move = (options.END_TURN, None, None)
DECLINE_MOVE: Move = (options.DECLINE, None, None)


def build_consequence_menu(state: Fight, chooser: Actor) -> list[Move]:
    assert state.affected
    effects = state.affected.effects
    return [
        (options.CONSEQUENCE_ACTIONS[key], None, None)
        for key in state.pending_consequences
        if key in effects
    ]


def build_declare_menu(state: Fight, character: Combatant) -> list[Move]:
    fast_refusal = options.SURPRISED if character.surprised else None
    return [(options.GO_FAST, None, fast_refusal), (options.GO_SLOW, None, None)]


def get_action_refusal(state: Fight, character: Combatant) -> Refusal | None:
    """Return the refusal that applies to every action that costs AP, or None."""
    return options.NO_AP_TO_ACT if character.ap < state.rulings.cost else None


def get_reaction_refusal(
    state: Fight, character: Combatant, *, is_free: bool = False
) -> Refusal | None:
    """Return the refusal that applies to every reaction, or None. A `free` one costs no AP."""
    rulings = state.rulings
    if character is state.active and rulings.own_turn_reactions == "no":
        return options.OWN_TURN
    if is_free:
        return None
    if character.ap < rulings.cost:
        return options.NO_AP_TO_REACT
    if character.phase == SLOW and rulings.after_slow == "closed" and character in state.acted:
        return options.SPENDING_CLOSED
    return None


def build_next_menu(state: Fight, side: Actor) -> list[Move]:
    phase = state.waiting[0].phase
    return [
        (options.NEXT, character, None) for character in state.waiting if character.phase == phase
    ]


def build_turn_menu(system: flow.ActionPoints, state: Fight, character: Combatant) -> list[Move]:
    moves: list[Move]
    if refusal := system.get_action_refusal(state, character):
        moves = [(options.ANY_ATTACK, None, refusal), (options.ANY_TREAT, None, refusal)]
    else:
        moves = [(options.ATTACK, foe, None) for foe in state.against[character.side]]
        moves += [
            (options.TREAT, ally, None)
            for ally in state.standing[character.side]
            if ally.effects and ally.list_consequences()
        ] or [(options.ANY_TREAT, None, options.NOBODY_TO_TREAT)]
    if character.potions:
        potion_refusal = options.UNHURT if character.health == character.sheet.health else None
        moves.append((options.DRINK, None, potion_refusal))
    moves += (options.IMPROVISE, None, refusal) if refusal else IMPROVISE_MOVE, END_TURN_MOVE
    return moves


def build_hit_menu(system: flow.ActionPoints, state: Fight, character: Combatant) -> list[Move]:
    assert state.attacker
    refusal = system.get_reaction_refusal(state, character)
    if not refusal and state.margin >= state.rulings.dodge_die:
        refusal = options.UNBEATABLE_ROLL
    if state.attacker.sheet.mental:
        return [(options.RESIST, None, refusal), DECLINE_MOVE]
    if not character.sheet.shield:
        return [(options.DODGE, None, refusal), DECLINE_MOVE]
    repeat_refusal = options.BLOCKED_ALREADY if character.has_blocked else None
    block_refusal = system.get_reaction_refusal(state, character, is_free=True) or repeat_refusal
    return [(options.DODGE, None, refusal), (options.BLOCK, None, block_refusal), DECLINE_MOVE]


def build_miss_menu(system: flow.ActionPoints, state: Fight, character: Combatant) -> list[Move]:
    return [(options.COUNTER, None, system.get_reaction_refusal(state, character)), DECLINE_MOVE]


def get_unlisted_refusal(
    system: flow.ActionPoints, state: Fight, character: Combatant, action: str
) -> Refusal | None:
    if action in {"fast", "slow"}:
        if character.side == "foes":
            return options.NPCS_DO_NOT_DECLARE
        if action == "fast" and character.surprised:
            return options.SURPRISED
        if character.phase != DECLARING:
            return options.DECLARED
        return None if state.moment == DECLARING else options.TOO_EARLY
    if action in {"attack", "treat", "potion", "improvise"}:
        if character is not state.active:
            return options.NOT_YOUR_TURN
        return None if action == "potion" else system.get_action_refusal(state, character)
    if action in {"dodge", "resist", "counter", "block"}:
        return system.get_reaction_refusal(state, character, is_free=action == "block")
    return None
