"""The tactical bot."""

from collections.abc import Callable
from typing import Any

from kit.engine import Choice, Move, Question
from kit.systems.clash import options
from kit.systems.clash.pieces import Fight, Fighter

type ClashChoice = Choice[Fight, Any]


def choose_tactical_move(choice: ClashChoice) -> Move:
    """Attack the weakest enemy, pin for stronger allies, protect hurt ones, and exit if Fleeing."""
    if choice.question is options.TURN_ACTION:
        return choose_action(choice)
    strategy = STRATEGIES.get(choice.question)
    # The first move accepts a Clash, an Opportunity, a Gift or a proposal.
    return strategy(choice) if strategy else choice.moves[0]


def choose_action(choice: ClashChoice) -> Move:
    character, moves, state = choice.me, choice.moves, choice.state
    if "fleeing" in character.effects:
        return choose_escape_move(choice)
    best_move = moves[0]
    if best_move[0] is not options.ATTACK:
        return choose_approach_move(choice)
    for move in moves:
        action, foe, _ = move
        if action is options.ATTACK:
            if foe.hit_points < best_move[1].hit_points:
                best_move = move
        elif action is options.MANEUVER:
            if has_stronger_ally(state, character):
                return move
        elif character.actions != 1 or character.hit_points * 2 >= character.max_hit_points:
            break  # hide only with the last Action, and below half of max_hit_points
        elif action is options.HIDE:
            return move
    return best_move


def has_stronger_ally(state: Fight, character: Fighter) -> bool:
    """Return whether an ally with a larger damage die could take an Opportunity in this zone."""
    for ally in state.standing[character.side]:
        if (
            ally is not character
            and ally.budget_owner.response
            and abs(ally.zone - character.zone) <= ally.range
            and ally.damage.sides > character.damage.sides
            and "fleeing" not in ally.effects
        ):
            return True
    return False


def choose_approach_move(choice: ClashChoice) -> Move:
    foes = choice.state.against[choice.me.side]
    return find_move_toward(choice, [foe.zone for foe in foes]) or choice.moves[-1]


def find_move_toward(choice: ClashChoice, zones: list[int]) -> Move | None:
    """Return the move that ends closest to the nearest of `zones`, or None if none gets closer."""
    origin, best_move = choice.me.zone, None
    distance, destination = min([(abs(zone - origin), zone) for zone in zones], default=(0, origin))
    for move in choice.moves:
        if move[0] is options.MOVE and abs(destination - move[1].index) < distance:
            best_move, distance = move, abs(destination - move[1].index)
    return best_move


def choose_escape_move(choice: ClashChoice) -> Move:
    """Move toward an unblocked exit. At a blocked one, attack or surrender to avoid oscillating."""
    state, moves_by_action = choice.state, {move[0]: move for move in choice.moves}
    enemy_zones = [foe.zone for foe in state.against[choice.me.side]]
    exits = [zone.index for zone in state.zones if zone.exit and zone.index not in enemy_zones]
    is_blocked = state.zones[choice.me.zone].exit and choice.me.zone in enemy_zones
    return (
        moves_by_action.get(options.ESCAPE)
        or find_move_toward(choice, [] if is_blocked else exits)
        or moves_by_action.get(options.ATTACK)
        or moves_by_action.get(options.SURRENDER)
        or choice.moves[-1]
    )


def choose_weakest_target(choice: ClashChoice) -> Move:
    return min(choice.moves, key=lambda move: move[1].hit_points)


def choose_step_in(choice: ClashChoice) -> Move:
    """Step in for an ally who has at most half their hit points, and fewer than `choice.me`."""
    assert choice.state.threat
    ally = choice.state.threat.target
    should_step_in = (
        ally.hit_points * 2 <= ally.max_hit_points and ally.hit_points < choice.me.hit_points
    )
    return choice.moves[0 if should_step_in else -1]


def is_out_of_range(state: Fight, character: Fighter) -> bool:
    """Return whether every enemy would still be out of range after one move."""
    min_distance = min([abs(foe.zone - character.zone) for foe in state.against[character.side]])
    return min_distance > character.pace + character.range


def choose_next_character(choice: ClashChoice) -> Move:
    """Choose the first character, or delay if they cannot reach an enemy with one move."""
    first_move, last_move = choice.moves[0], choice.moves[-1]
    if (
        last_move[0] is options.DELAY
        and not first_move[1].follows
        and is_out_of_range(choice.state, first_move[1])
    ):
        return last_move
    return first_move


def choose_death_ruling(choice: ClashChoice) -> Move:
    character = choice.state.active
    assert character
    return choice.moves[0 if character.hit_points * 3 <= character.max_hit_points else -1]


STRATEGIES: dict[Question, Callable[[ClashChoice], Move]] = {
    options.SURPRISE_ACTION: choose_action,
    options.INITIATING_ACTION: choose_action,
    options.PIN_TARGET: choose_weakest_target,
    options.ALLY_THREATENED: choose_step_in,
    options.WHO_NEXT: choose_next_character,
    options.CLOSE_TO_DEATH: choose_death_ruling,
}


def explain_move(choice: ClashChoice, move: Move, detail: str) -> str:
    """Return the template of the coach's reason for `move`, or "" for the generic wording."""
    action = move[0]
    if action is options.MOVE and move is find_move_toward(
        choice, [foe.zone for foe in choice.state.against[choice.me.side]]
    ):
        return "it brings {me} closer to the enemy"
    if action is options.CLASH and "strikes back" in detail:
        return "{me} must defend anyway, and this way a win ({odds}) also strikes back"
    if action is options.NEXT and choice.question is options.WHO_NEXT:
        if any(other[0] is options.NEXT and other[1] is not move[1] for other in choice.moves):
            return "allies go in any order, and each gets a Turn"
        if any(other[0] is options.DELAY for other in choice.moves):
            return "{target} acts before the Adversaries this way, and a Delay would give that up"
        return "{target} has yet to take a Turn this Round"
    if action in {options.ATTACK, options.PIN} and "may Respond" in detail:
        verb = "hits" if action is options.ATTACK else "pins them"
        return f"{{me}} {verb} {{odds}} of the time, but a foe who wins a Clash can strike back"
    if action is options.ATTACK and f"· {choice.me.damage} damage" not in detail:
        return ""  # a variant has changed the damage
    return REASONS.get(action, "")


REASONS = {
    options.ATTACK: "{me} hits {odds} of the time, for {me.damage} damage",
    options.MANEUVER: "a pinned enemy cannot move, and is open to an ally’s sure hit",
    options.PIN: "{me} pins them {odds} of the time, opening them to an ally",
    options.MOVE: "a new zone changes who is within reach of {me}",
    options.HIDE: "once Hidden ({odds}), {me} can be targeted only from this zone",
    options.CLASH_TO_PIN: "a win ({odds}) pins the attacker, opening them to an ally",
    options.STEP_IN: "{me} faces the attack in place of {state.threat.target}, with {odds} to win",
    options.OPPORTUNITY: "it needs no roll to hit, and adds a damage die",
    options.GIFT: "it takes {me.sheet.gift_blocks} off the damage to {state.exposed}",
    options.DECLINE: "{me} has one Response a Round, and may need it later",
    options.DELAY: "waiting lets you see where the Adversaries go first",
}
