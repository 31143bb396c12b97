"""The tactical bot. It weighs each AP by the damage that it would deal or prevent."""

from collections.abc import Callable
from typing import Any

from kit.engine import Choice, Move, Question
from kit.systems.action_points import options
from kit.systems.action_points.content import MAX_DYING_STACKS
from kit.systems.action_points.pieces import Combatant, Fight

type BotChoice = Choice[Fight, Any]


def choose_tactical_move(choice: BotChoice) -> Move:
    return STRATEGIES.get(choice.question, choose_first_move)(choice)


def choose_first_move(choice: BotChoice) -> Move:
    return choice.moves[0]


def choose_consequence(choice: BotChoice) -> Move:
    """Resolve Bleeding before Dying, so a rally's Health remains, unless Bleeding is lethal."""
    character = choice.state.affected
    assert character
    rally_first = character.get_stacks("dying") + 1 >= MAX_DYING_STACKS
    if choice.me.side != character.side:  # the GM chooses the order that is worse for the character
        rally_first = not rally_first
    return choice.first("dying" if rally_first else "bleeding") or choice.moves[0]


def choose_declaration(choice: BotChoice) -> Move:
    """Declare Slow after a low Defense roll, unless an ally is Dying or one hit downs a foe."""
    character, state = choice.me, choice.state
    fast, slow = choice.moves[0], choice.moves[-1]
    is_high_roll = (character.defense - character.sheet.defense) * 2 > state.rulings.defense_die
    if is_high_roll or any(not ally.health for ally in state.standing[character.side]):
        return fast
    foes = state.against[character.side]
    return fast if any(foe.health <= character.sheet.damage for foe in foes) else slow


def choose_turn_move(choice: BotChoice) -> Move:
    character: Combatant = choice.me
    state, moves = choice.state, choice.moves
    best_move, min_toughness = moves[-1], 1e9
    is_mental = character.sheet.mental
    for move in moves:
        action, target, _ = move
        if action is options.ATTACK:
            toughness = target.health + 2 * (target.willpower if is_mental else target.defense)
            if toughness < min_toughness:
                best_move, min_toughness = move, toughness
        elif action is options.TREAT:
            if not target.health or target.get_stacks("bleeding") > 1:
                return move
        elif (
            action is options.DRINK
            and character.sheet.health - character.health >= state.rulings.potion
        ):
            return move
    if character.ap < 2 * state.rulings.cost and is_in_danger(state, character):
        return moves[-1]  # keep the last AP for a reaction
    return best_move


def is_in_danger(state: Fight, character: Combatant) -> bool:
    is_low_on_health = character.health * 2 <= character.sheet.health
    return is_low_on_health and any(foe.side != character.side for foe in state.waiting)


def choose_hit_reaction(choice: BotChoice) -> Move:
    """Dodge if it saves more than an attack would deal, or if the AP has no other use."""
    character, state, moves = choice.me, choice.state, choice.moves
    assert state.attacker
    if moves[0][0] is options.BLOCK:
        return moves[0]
    damage = state.attacker.sheet.damage
    prevented_damage = damage * (1 - state.margin / state.rulings.dodge_die)
    if moves[1][0] is options.BLOCK and character.sheet.shield >= prevented_damage:
        return moves[1]
    if (
        character.health <= damage
        or prevented_damage * 2 > character.sheet.damage
        or character not in state.waiting
    ):
        return moves[0]
    return moves[1]


STRATEGIES: dict[Question, Callable[[BotChoice], Move]] = {
    options.WHICH_FIRST: choose_consequence,
    options.FAST_OR_SLOW: choose_declaration,
    options.WHAT_NOW: choose_turn_move,
    options.WHEN_HIT: choose_hit_reaction,
}


def explain_move(choice: BotChoice, move: Move, detail: str) -> str:
    """Return the template of the coach's reason for `move`, or "" for the generic wording."""
    action, target, _ = move
    if action is options.ATTACK and target.side == "foes" and detail.endswith("→ 0"):
        return "one hit takes {target} down ({odds} to hit, before any reaction)"
    if action is options.END_TURN and detail.startswith("Keep"):
        return "{me} keeps {me.ap} AP to react if an enemy attacks"
    if action is options.DECLINE and choice.me.ap:
        return "{me} keeps {me.ap} AP for later this round ({detail})"
    if action is options.NEXT and sum(other[0] is action for other in choice.moves) == 1:
        return "{target} can go now, with {target.ap} AP to spend"
    if choice.question is options.WHICH_FIRST:
        return "every consequence happens in turn, this one first ({detail})"
    return REASONS.get(action, "")


REASONS = {
    options.GO_FAST: "{me} can attack or Treat before the enemies’ turns",
    options.GO_SLOW: "{me} can react first, then spend whatever AP is left",
    options.NEXT: "allies go in any order, and {target} has {target.ap} AP to spend",
    options.ATTACK: "{me} hits {odds} of the time, before any reaction",
    options.TREAT: "it removes {target}’s worst consequence ({detail})",
    options.DRINK: "it heals {me} and costs no AP ({detail})",
    options.DODGE: "it turns this hit into a miss {odds} of the time",
    options.RESIST: "it turns this hit into a miss {odds} of the time",
    options.BLOCK: "the shield softens this hit and costs no AP ({detail})",
    options.COUNTER: "the miss lets {me} attack out of turn, with {odds} to hit",
}
