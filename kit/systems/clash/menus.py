"""Menus and legality checks, which `Clash` binds so that a variant can override them.

A function that depends on another overridable one takes `system` and calls it through that.
"""

from functools import lru_cache

from kit.engine import HUMAN_ONLY, Action, Actor, Move, Refusal
from kit.systems.clash import flow, options  # `flow` is circular: use it only in annotations
from kit.systems.clash.calculations import has_ambush, has_enemy_in_zone
from kit.systems.clash.pieces import AFTER, BEFORE, Fight, Fighter, Zone

END_TURN_MOVE: Move = (options.END_TURN, None, None)
NO_ACTIONS_MOVE: Move = (options.ANY_ATTACK, None, options.NO_ACTIONS)
IMPROVISE_MOVE: Move = (options.IMPROVISE, None, HUMAN_ONLY)
ALLY_PROPOSES_MOVE: Move = (options.ALLY_PROPOSES, None, HUMAN_ONLY)
PROPOSE_MOVE: Move = (options.PROPOSE, None, HUMAN_ONLY)
DECLINE_MOVE: Move = (options.DECLINE, None, None)
CONTINUE_MOVE: Move = (options.CONTINUE, None, None)

RESPONSE_IDS = {"clash", "clash-maneuver", "step-in", "opportunity", "gift", "propose"}
TURN_ACTION_IDS = {"attack", "maneuver", "move", "hide", "improvise"}

# Turns


def build_turn_menu(system: flow.Clash, state: Fight, character: Fighter) -> list[Move]:
    action_count = character.budget_owner.actions
    moves = system.action_menu(state, character) if action_count else [NO_ACTIONS_MOVE]
    for other in state.standing["party"]:
        if other.budget_owner.response and other is not character:
            moves.append(ALLY_PROPOSES_MOVE)
            break
    moves.append(END_TURN_MOVE)
    return moves


def build_action_menu(system: flow.Clash, state: Fight, character: Fighter) -> list[Move]:
    """Return the moves that cost one Action."""
    moves: list[Move]
    if character.effects and system.refuses_to_fight(state, character):
        moves = [(options.ANY_ATTACK, None, options.FLEEING)]
    elif foes := system.list_targets(state, character, character.range):
        moves = [(options.ATTACK, foe, None) for foe in foes]
        has_target_in_reach = character.range == character.reach or system.list_targets(
            state, character, character.reach
        )
        refusal = None if has_target_in_reach else options.NOBODY_IN_REACH
        moves.append((options.MANEUVER, None, refusal))
    else:
        moves = [(options.ANY_ATTACK, None, options.NOBODY_IN_RANGE)]
    if refusal := system.get_move_refusal(character):
        moves.append((options.ANY_MOVE, None, refusal))
    else:
        moves += list_zone_moves(state.zones, character.zone, character.pace)
    if state.zones[character.zone].cover:
        moves.append((options.HIDE, None, system.get_hide_refusal(state, character)))
    if "fleeing" in character.effects:
        moves += [
            (options.ESCAPE, None, system.get_escape_refusal(state, character)),
            (options.SURRENDER, None, None),
        ]
    moves.append(IMPROVISE_MOVE)
    return moves


@lru_cache(maxsize=256)
def list_zone_moves(zones: tuple[Zone, ...], origin: int, pace: int) -> tuple[Move, ...]:
    return tuple(
        (options.MOVE, zone, None) for zone in zones if 0 < abs(zone.index - origin) <= pace
    )


def build_pin_menu(system: flow.Clash, state: Fight, character: Fighter) -> list[Move]:
    # If an override leaves no enemy within Reach, the chosen Maneuver may target any enemy.
    foes = system.list_targets(state, character, character.reach) or state.against[character.side]
    return [(options.PIN, foe, None) for foe in foes]


def get_move_refusal(system: flow.Clash, character: Fighter) -> Refusal | None:
    """Return the refusal that prevents `character` from moving, or None."""
    if "pinned" in character.effects:
        return options.PINNED
    return None if character.pace else options.NO_PACE


def get_hide_refusal(state: Fight, character: Fighter) -> Refusal | None:
    if not state.zones[character.zone].cover:
        return options.NO_COVER
    if "hidden" in character.effects:
        return options.HIDDEN_ALREADY
    return options.ENEMY_IN_ZONE if has_enemy_in_zone(state, character, character.zone) else None


def get_action_refusal(
    system: flow.Clash, state: Fight, character: Fighter, action: str
) -> Refusal | None:
    if action in RESPONSE_IDS:
        return system.get_response_refusal(state, character)
    if action in {"next", "delay"} and character.follows:
        return options.FOLLOWING
    if action == "delay":
        return options.CANNOT_DELAY
    if action not in TURN_ACTION_IDS:
        return None
    if character is not state.active:
        is_after_ambush = (
            state.moment and state.round == state.encounter.round and has_ambush(state)
        )
        return options.NO_SURPRISE_ACTION if is_after_ambush else None
    if state.threat:
        return None
    if not character.budget_owner.actions:
        return options.NO_ACTIONS
    if action in {"attack", "maneuver"} and system.refuses_to_fight(state, character):
        return options.FLEEING
    if (
        action == "attack"
        and system.list_targets(state, character, character.range) != state.against[character.side]
    ):
        return options.NOT_A_TARGET
    if action == "maneuver" and not system.list_targets(state, character, character.reach):
        return options.NOBODY_IN_REACH
    if action == "hide":
        return system.get_hide_refusal(state, character)
    return system.get_move_refusal(character) if action == "move" else None


# Responses


def build_response_menu(character: Fighter, action: Action, refusal: Refusal | None) -> list[Move]:
    """Return the menu for one Response. A proposal is listed only if `action` is allowed."""
    if refusal:
        return [(action, None, refusal), CONTINUE_MOVE]
    if character.side == "party":
        return [(action, None, None), PROPOSE_MOVE, DECLINE_MOVE]
    return [(action, None, None), DECLINE_MOVE]


def get_response_refusal(system: flow.Clash, state: Fight, character: Fighter) -> Refusal | None:
    if character.effects:
        if "surprised" in character.effects:
            return options.SURPRISED
        if system.refuses_to_fight(state, character):
            return options.FLEEING
    if character is state.active:
        return options.OWN_TURN
    return None if character.budget_owner.response else options.NO_RESPONSE


def can_assist(system: flow.Clash, state: Fight, character: Fighter, ally: Fighter) -> bool:
    """Return whether to offer `character` a Response for `ally`, as each refusal is logged."""
    return (
        character is not ally
        and not character.out
        and not system.get_response_refusal(state, character)
    )


def build_clash_menu(system: flow.Clash, state: Fight, character: Fighter) -> list[Move]:
    assert state.threat
    refusal = system.get_response_refusal(state, character)
    moves = build_response_menu(character, options.CLASH, refusal)
    if not refusal and abs(state.threat.attacker.zone - character.zone) <= character.reach:
        moves.insert(1, (options.CLASH_TO_PIN, None, None))
    return moves


def build_step_in_menu(system: flow.Clash, state: Fight, character: Fighter) -> list[Move]:
    refusal = system.get_response_refusal(state, character) or system.get_step_in_refusal(
        state, character
    )
    return build_response_menu(character, options.STEP_IN, refusal)


def get_step_in_refusal(system: flow.Clash, state: Fight, character: Fighter) -> Refusal | None:
    assert state.threat
    if state.threat.unseen:
        return options.UNSEEN
    distance = abs(state.threat.target.zone - character.zone)
    if system.get_move_refusal(character):
        return options.BEYOND_REACH if distance > character.reach else None
    return options.BEYOND_PACE if distance > character.pace else None


def build_opportunity_menu(system: flow.Clash, state: Fight, character: Fighter) -> list[Move]:
    assert state.exposed
    refusal = system.get_response_refusal(state, character)
    if not refusal and abs(state.exposed.zone - character.zone) > character.range:
        refusal = options.OUT_OF_RANGE
    return build_response_menu(character, options.OPPORTUNITY, refusal)


def build_gift_menu(system: flow.Clash, state: Fight, character: Fighter) -> list[Move]:
    assert state.exposed
    refusal = system.get_response_refusal(state, character)
    if not refusal and abs(state.exposed.zone - character.zone) > character.sheet.gift_range:
        refusal = options.BEYOND_GIFT
    return build_response_menu(character, options.GIFT, refusal)


def build_vote_menu(state: Fight, voter: Actor) -> list[Move]:
    return [(options.AGREE, None, None), (options.OBJECT, None, None)]


def build_proposer_menu(system: flow.Clash, state: Fight, party: Actor) -> list[Move]:
    candidates = [
        ally for ally in state.standing["party"] if not system.get_response_refusal(state, ally)
    ]
    return [(options.PROPOSER, ally, None) for ally in candidates] or [CONTINUE_MOVE]


# Turn order


def build_opening_menu(system: flow.Clash, state: Fight, character: Fighter) -> list[Move]:
    return [*system.action_menu(state, character), (options.PASS, None, None)]


def build_order_menu(system: flow.Clash, state: Fight, party: Actor) -> list[Move]:
    group = system.list_current_group(state)
    moves: list[Move] = [(options.NEXT, character, None) for character in group]
    adventurers = [character for character in group if not character.follows]
    if adventurers and group[0].round_group == BEFORE:
        for character in state.waiting:
            if not character.follows and character.round_group == AFTER:
                refusal = options.HAS_DELAYED if character.delayed else options.FAILED_REFLEX
                moves.append((options.NEXT, character, refusal))
        moves.append((options.DELAY, None, None))
    if len(adventurers) > 1:
        moves.append((options.COMPETE, None, HUMAN_ONLY))
    return moves


def build_delay_menu(state: Fight, party: Actor) -> list[Move]:
    candidates = [
        character
        for character in state.waiting
        if character.round_group == BEFORE and not character.follows
    ]
    return [(options.DELAYER, character, None) for character in candidates]


def build_rival_menu(
    group: list[Fighter], rivals: list[Fighter], state: Fight, party: Actor
) -> list[Move]:
    candidates = [character for character in group if not character.out and character not in rivals]
    moves: list[Move] = [(options.RIVAL, character, None) for character in candidates]
    if sum(not character.out for character in rivals) >= (2 if candidates else 1):
        moves.append((options.NO_MORE_RIVALS, None, None))
    return moves


def build_tie_menu(rivals: list[Fighter], state: Fight, bearer: Actor) -> list[Move]:
    return [(options.NEXT, character, None) for character in rivals if not character.out]


# Morale


def build_close_to_death_menu(state: Fight, bearer: Actor) -> list[Move]:
    return [(options.CONFIRM_CLOSE_TO_DEATH, None, None), (options.DENY_CLOSE_TO_DEATH, None, None)]


def refuses_to_fight(system: flow.Clash, state: Fight, character: Fighter) -> bool:
    """Return whether `character` is Fleeing and not cornered."""
    return "fleeing" in character.effects and not system.is_cornered(state, character)


def is_cornered(system: flow.Clash, state: Fight, character: Fighter) -> bool:
    if not has_enemy_in_zone(state, character, character.zone):
        return False
    return bool(system.get_move_refusal(character)) or all(
        has_enemy_in_zone(state, character, zone.index) for zone in state.zones if zone.exit
    )


def get_escape_refusal(system: flow.Clash, state: Fight, character: Fighter) -> Refusal | None:
    if not state.zones[character.zone].exit:
        return options.NO_EXIT
    if has_enemy_in_zone(state, character, character.zone):
        return options.EXIT_BLOCKED
    return system.get_move_refusal(character)
