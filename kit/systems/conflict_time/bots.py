"""The tactical bot."""

from kit.engine import Action, Choice, Move
from kit.systems.conflict_time import options
from kit.systems.conflict_time.pieces import Conflict, Fighter


def choose_tactical_move(choice: Choice[Conflict, Fighter]) -> Move:
    """Declare Slow and add Power to each attack, or Fast if one hit can down a character.

    Attack the target with the lowest damage capacity, and reserve Willpower for mental attacks.
    """
    question, moves, state, character = choice.question, choice.moves, choice.state, choice.me
    if question is options.WHAT_NOW:
        return choose_turn_move(state, character, moves)
    if question is options.FAST_OR_SLOW:
        action = options.FAST if is_lethal_hit_possible(state, character) else options.SLOW
        return find_move(moves, action)
    if question is options.BEFORE_ROLL or question is options.AFTER_ROLL:
        should_spend = should_spend_willpower(state, character)
        return find_move(moves, options.SPEND_WILLPOWER if should_spend else options.KEEP_WILLPOWER)
    return moves[0]  # use the listed order, resist, and block Wounds before Stress


def find_move(moves: list[Move], action: Action) -> Move:
    """Return the first of `moves` with `action`, or `moves[0]` if there is none."""
    for move in moves:
        if move[0] is action:
            return move
    return moves[0]


def get_damage_capacity(character: Fighter) -> int:
    """Return the minimum damage that downs `character`."""
    sheet = character.sheet
    return (
        sheet.max_stress - character.stress + sheet.max_wounds - character.wounds + character.guard
    )


def get_target_damage_capacity(move: Move) -> int:
    return get_damage_capacity(move[1])


def is_lethal_hit_possible(state: Conflict, character: Fighter) -> bool:
    """Return whether one clean hit can down `character` or one of their enemies."""
    clean_damage, own_capacity = 2 * character.sheet.damage, get_damage_capacity(character)
    for foe in state.against[character.side]:
        if get_damage_capacity(foe) <= clean_damage or own_capacity <= 2 * foe.sheet.damage:
            return True
    return False


def choose_turn_move(state: Conflict, character: Fighter, moves: list[Move]) -> Move:
    moves_by_action = {move[0]: move for move in moves}
    if options.GUARD in moves_by_action:
        return (
            moves_by_action.get(choose_focus_action(state, character))
            or moves_by_action[options.GUARD]
        )
    if options.ASSET in moves_by_action:
        return moves_by_action[options.ASSET]
    if options.COVER in moves_by_action:
        return moves_by_action[options.COVER]
    if (
        options.TAG in moves_by_action
        and character.power < 8
        and character.stress < character.sheet.max_stress // 2
    ):
        return moves_by_action[options.TAG]
    if options.ATTACK in moves_by_action:
        return min(
            [move for move in moves if move[0] is options.ATTACK], key=get_target_damage_capacity
        )
    return moves_by_action[options.END_TURN]


def choose_focus_action(state: Conflict, character: Fighter) -> Action:
    """Heal if the boxes still to mark would restore more than as many Guards would stop."""
    rulings = state.rulings
    unmarked_boxes = character.box_count - character.healing
    if min(character.stress, rulings.healing_stress) > unmarked_boxes * rulings.guard_gain:
        return options.HEAL
    if not character.willpower and has_mental_enemy(state, character):
        return options.WILLPOWER
    return options.GUARD


def has_mental_enemy(state: Conflict, character: Fighter) -> bool:
    return any(foe.sheet.mental for foe in state.against[character.side])


def should_spend_willpower(state: Conflict, character: Fighter) -> bool:
    if state.rolled:
        return 0 < state.needed - state.rolled <= character.willpower
    return character.willpower > 1 or not has_mental_enemy(state, character)


def explain_move(choice: Choice[Conflict, Fighter], move: Move, detail: str) -> str:
    """Return the template of the coach's reason for `move`, or "" for the generic wording."""
    action, state = move[0], choice.state
    if action is options.FAST and is_lethal_hit_possible(state, choice.me):
        return "one good hit could take someone down now, and Fast acts before Slow"
    if action in {options.ASSET, options.TAG} and "→" in detail:
        return "it gives this turn’s attack better dice: {detail}"
    if action is options.ATTACK and f" {choice.me.sheet.damage}+ damage" in detail:
        return "{me} hits {odds} of the time, for {me.sheet.damage}+ damage"
    if action is options.NEXT and sum(other[0] is action for other in choice.moves) == 1:
        return "{target} has yet to take a turn in this phase"
    if choice.question is options.AFTER_ROLL:
        return "the roll needs {state.needed} ({detail})"
    return REASONS.get(action, "")


REASONS = {
    options.FAST: "{me} gets to act before everyone who goes Slow",
    options.SLOW: "{me} acts later but gets a Focus Action too, to Guard or Heal",
    options.NEXT: "allies in one phase go in any order, and each gets a turn",
    options.ATTACK: "{me} hits {odds} of the time",
    options.COVER: "{me} is harder to hit until their next turn",
    options.FALL_BACK: "{me} gives up attacking, to be harder to hit until their next turn",
    options.HEAL: "a full Healing Meter removes Stress ({detail})",
    options.GUARD: "Guard lasts until needed, and each point stops 1 Stress or 1 Wound",
    options.WILLPOWER: "a saved point can add to a roll or resist a mental attack",
    options.END_TURN: "it passes play on ({detail})",
    options.SPEND_WILLPOWER: "with the extra point, {me} hits {odds} of the time",
    options.KEEP_WILLPOWER: "{me} hits {odds} of the time without it, and can use it later",
    options.RESIST: "1 Willpower cancels the whole attack, with no roll",
    options.ENDURE: "{me} keeps their Willpower for later",
    options.BLOCK_WOUND: "Stress can be healed, but Wounds last and take you down",
    options.BLOCK_STRESS: "Stress beyond your limit turns into Wounds",
    options.KEEP_GUARD: "Stress can be healed, so Guard is worth keeping for Wounds",
}
