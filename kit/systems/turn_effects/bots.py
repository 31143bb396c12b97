"""The tactical bot."""

from kit.engine import Choice, Move
from kit.systems.turn_effects import options
from kit.systems.turn_effects.menus import END_TURN_MOVE
from kit.systems.turn_effects.pieces import Fight, Fighter, get_effect_kind

EXPECTED_TRIGGER_COUNT = 1.5  # per untreated instance of a Bane
TWO_TRIGGER_THRESHOLD = 10  # the Health plus Barrier at which a new Bane should trigger twice


def choose_tactical_move(choice: Choice[Fight, Fighter]) -> Move:
    """Choose an effect order, else a Quick Action, else an attack, else end the Turn."""
    if choice.question is options.EFFECT_ORDER_QUESTION:
        return choose_next_effect(choice)
    character = choice.me
    return (
        (choose_quick_action(choice) if character.quick_actions else None)
        or (choose_attack(choice) if character.action_points else None)
        or END_TURN_MOVE
    )


def choose_next_effect(choice: Choice[Fight, Fighter]) -> Move:
    """Resolve a gain first only if it offsets pending damage, since a capped gain is wasted."""
    character, total_harm, harmful_move = choice.me, 0, None
    for move in choice.moves:
        effect = character.effects[move[0].id]
        if effect.kind.harmful:
            total_harm += get_effect_kind(effect).amount * effect.stacks
            harmful_move = move
    for move in choice.moves:
        operation = get_effect_kind(character.effects[move[0].id]).does
        if operation == "barrier" and total_harm > character.barrier != character.barrier_cap:
            return move
        if (
            operation == "heal"
            and total_harm >= character.health + character.barrier
            and character.health < character.sheet.health
        ):
            return move
    return harmful_move or choice.moves[0]


def choose_quick_action(choice: Choice[Fight, Fighter]) -> Move | None:
    """Return the Treat or Shield move that prevents the most expected damage."""
    character, rulings = choice.me, choice.state.rulings
    best_move, best_score = None, 0.0
    for move in choice.moves:
        if move[0] is options.TREAT:
            effect = character.effects[move[1].id]
            treated_count = min(effect.stacks, rulings.treat_instances)
            score = get_effect_kind(effect).amount * treated_count * EXPECTED_TRIGGER_COUNT
        elif move[0] is options.SHIELD:
            score = rulings.shield_barrier
        else:
            continue
        if score > best_score:
            best_move, best_score = move, score
    return best_move


def choose_attack(choice: Choice[Fight, Fighter]) -> Move | None:
    """Return Strike or Afflict on the weakest enemy, by expected damage per Action Point."""
    character, state, rulings = choice.me, choice.state, choice.state.rulings
    foe = min(state.against[character.side], key=lambda foe: foe.health + foe.barrier)
    bane, armor, remaining_points = character.bane, foe.sheet.armor, foe.health + foe.barrier
    strike_damage = character.sheet.damage.mean - armor
    stacks = foe.effects[character.inflicts].stacks if character.inflicts in foe.effects else 0
    trigger_count = 2 if remaining_points - 2 * stacks * bane.amount >= TWO_TRIGGER_THRESHOLD else 1
    afflict_damage = (
        bane.amount * trigger_count - (armor if bane.does == "damage" else 0) if bane.harmful else 0
    )
    preferred_action_id = (
        "afflict"
        if afflict_damage * rulings.strike_cost > strike_damage * rulings.afflict_cost
        else "strike"
    )
    fallback_move = None
    for move in choice.moves:
        if move[1] is foe:
            if move[0].id == preferred_action_id:
                return move
            fallback_move = move
    return fallback_move


def explain_move(choice: Choice[Fight, Fighter], move: Move, detail: str) -> str:
    """Return the template of the coach's reason for `move`, or "" for the generic wording."""
    action, character = move[0], choice.me
    if choice.question is options.EFFECT_ORDER_QUESTION:
        is_harmful = character.effects[action.id].kind.harmful
        if all(character.effects[other[0].id].kind.harmful == is_harmful for other in choice.moves):
            return "every effect happens in turn, starting with this one ({detail})"
        if is_harmful:
            return "with the harm first, a gain after it can make up for it"
        return "this way the gain comes before the harm ({detail})"
    if action.id == "strike" and "take them down" in detail:
        return "this blow takes {target} down {odds} of the time"
    if action.id == "afflict" and character.bane.harmful:
        return "each instance of {me.bane.name} harms them on their own Turn"
    if action.id == "strike" and f"{character.sheet.damage} damage" not in detail:
        return ""  # a variant has changed the damage
    return REASONS.get(action.id, "")


REASONS = {
    "strike": "{me} deals {me.sheet.damage} damage at once, less any Armor",
    "shield": "Barrier takes damage in place of Health ({detail})",
    "treat": "it leaves {me} with less {target.name} to suffer ({detail})",
}
