"""Menus and legality checks. A `get_*_refusal` function returns None for a legal move.

Functions that take `system` call other checks through it, so that a variant's overrides apply.
"""

from kit.engine import HUMAN_ONLY, Actor, Move, Refusal
from kit.systems.card_activations import (
    flow,  # flow: in annotations only
    options,
)
from kit.systems.card_activations.content import Card, Skill
from kit.systems.card_activations.pieces import Fight, Trigger, Unit

DECLINE_MOVE: Move = (options.DECLINE, None, None)
END_TURN_MOVE: Move = (options.END_TURN, None, None)


def build_next_menu(state: Fight, side: Actor) -> list[Move]:
    is_freeform = state.encounter.freeform
    return [
        (options.NEXT, character, None)
        for character in state.waiting
        if is_freeform or character.side == side.side
    ]


# During an activation


def build_turn_menu(system: flow.CardActivations, state: Fight, character: Unit) -> list[Move]:
    hand, used_actions = character.cards.hand, state.used_actions
    engaged_foes = state.list_engaged_foes(character)
    moves = system.list_attack_moves(state, character, engaged_foes)
    too_late = used_actions and state.rulings.burn_when == "first" and not state.relaxed
    burn_refusal = options.BURN_FIRST if too_late else None
    for card in dict.fromkeys(hand):
        if skill := card.skill:
            if card.timing == "activation":
                refusal = system.get_skill_refusal(state, character, card, skill, engaged_foes)
            else:
                refusal = options.WRONG_TIMING
            moves.append((options.PLAY if card.used_by == "play" else options.USE, card, refusal))
        if card.burn:
            moves.append((options.BURN, card, burn_refusal))
        moves.append((options.DISCARD, card, None))
    engage_refusal = disengage_refusal = cost_refusal = None if hand else options.TOO_FEW_CARDS
    if used_actions and state.rulings.repeats == "once":
        engage_refusal = options.NO_REPEATS if options.ENGAGE in used_actions else cost_refusal
        disengage_refusal = (
            options.NO_REPEATS if options.DISENGAGE in used_actions else cost_refusal
        )
    moves += (
        (options.ENGAGE, None, options.ALREADY_ENGAGED if engaged_foes else engage_refusal),
        (options.DISENGAGE, None, disengage_refusal if character.zone else options.NOT_ENGAGED),
        (options.IMPROVISE, None, cost_refusal or HUMAN_ONLY),
        END_TURN_MOVE,
    )
    return moves


def list_attack_moves(state: Fight, character: Unit, engaged_foes: list[Unit]) -> list[Move]:
    sheet, attack_count = character.sheet, state.used_actions.count(options.ATTACK)
    if attack_count and attack_count == sheet.uses:
        refusal = options.WEAPON_SPENT
    elif attack_count and state.rulings.repeats == "once":
        refusal = options.NO_REPEATS
    elif len(character.cards.hand) < sheet.cost:
        refusal = options.TOO_FEW_CARDS
    elif sheet.ranged == bool(engaged_foes):
        refusal = options.TOO_CLOSE if engaged_foes else options.NOBODY_IN_REACH
    else:
        return [
            (options.ATTACK, foe, None if foe.zone or not engaged_foes else options.OUT_OF_REACH)
            for foe in state.against[character.side]
        ]
    return [(options.ANY_ATTACK, None, refusal)]


def get_skill_refusal(
    system: flow.CardActivations,
    state: Fight,
    character: Unit,
    card: Card,
    skill: Skill,
    engaged_foes: list[Unit],
) -> Refusal | None:
    if card in state.used_actions:
        if state.used_actions.count(card) == skill.limit:
            return options.SKILL_SPENT
        if state.rulings.repeats == "once":
            return options.NO_REPEATS
    if card.cost and len(character.cards.hand) <= card.cost:
        return options.TOO_FEW_CARDS
    if not engaged_foes:
        if (skill.damage or skill.shove) and not skill.ranged:
            return options.NOBODY_IN_REACH
        if skill.shove and not system.list_targets(state, character, skill):
            return options.NOBODY_TO_SHOVE
        if skill.safe and not character.zone:
            return options.NOT_ENGAGED
    return None


def list_targets(state: Fight, character: Unit, skill: Skill) -> list[Unit]:
    if not skill.ranged:
        return state.list_engaged_foes(character)
    return [foe for foe in state.against[character.side] if foe.zone or not skill.shove]


def build_aim_menu(system: flow.CardActivations, state: Fight, character: Unit) -> list[Move]:
    assert state.aimed_card and state.aimed_card.skill
    return [
        (options.TARGET, foe, None)
        for foe in system.list_targets(state, character, state.aimed_card.skill)
    ]


def build_engage_menu(state: Fight, character: Unit) -> list[Move]:
    return [(options.ENGAGE_FOE, foe, None) for foe in state.against[character.side]]


def build_pay_menu(state: Fight, character: Unit) -> list[Move]:
    return [(options.PAY, card, None) for card in dict.fromkeys(character.cards.hand)]


# Reactions


def build_reaction_menu(system: flow.CardActivations, state: Fight, character: Unit) -> list[Move]:
    """Return only Decline if no card is usable, since logged refusals would reveal the Hand."""
    trigger, hand = state.trigger, character.cards.hand
    assert trigger
    if not (trigger.pending_burns or state.relaxed or "forced-move" in trigger.timings):
        for card in hand:  # fast path: usually no card matches
            if card.timing in trigger.timings:
                break
        else:
            return [DECLINE_MOVE]
    moves: list[Move] = []
    burn_refusal = system.get_burn_refusal(state, character, trigger)
    for card in dict.fromkeys(hand):
        if skill := card.skill:
            refusal = system.get_reaction_refusal(state, character, card, skill, trigger)
            moves.append((options.PLAY if card.used_by == "play" else options.USE, card, refusal))
        if card.burn:
            moves.append((options.BURN, card, burn_refusal))
        if state.relaxed:
            moves.append((options.DISCARD, card, None))
    return [*moves, DECLINE_MOVE] if None in [move[2] for move in moves] else [DECLINE_MOVE]


def matches_timing(state: Fight, card: Card, trigger: Trigger) -> bool:
    """Return whether the timing of `card` allows it as a reaction to `trigger`."""
    if card.timing in trigger.timings:
        return True
    if "forced-move" not in trigger.timings or card.skill is None:
        return False
    skill = card.skill
    only_leaves = skill.safe and not (skill.damage or skill.shove)
    return only_leaves and state.rulings.safe_when_forced == "always"


def get_reaction_refusal(
    system: flow.CardActivations,
    state: Fight,
    character: Unit,
    card: Card,
    skill: Skill,
    trigger: Trigger,
) -> Refusal | None:
    if not system.matches_timing(state, card, trigger):
        if card.timing != "activation":
            return options.WRONG_TIMING
        if skill.safe and "forced-move" in trigger.timings:
            return options.NOT_WHEN_FORCED
        return options.NOT_A_REACTION if state.active is character else options.NOT_YOUR_ACTIVATION
    if state.rulings.own_timing == "reactions-only" and card.face.kind != "Reaction":
        return options.ONLY_REACTIONS
    if skill.counter and not skill.block:
        if trigger.attacker is None:
            return options.NO_ATTACKER
        if not (character.zone and trigger.attacker.zone):
            return options.ATTACKER_TOO_FAR
    if skill.cost and not system.can_pay(state, character, skill):
        return options.CANNOT_PAY_NOW
    return options.TOO_FEW_CARDS if len(character.cards.hand) <= skill.cost else None


def can_pay(state: Fight, character: Unit, skill: Skill) -> bool:
    if state.active is character or state.relaxed:
        return True
    ruling = state.rulings.pay_off_turn
    return ruling == "always" or (ruling == "if-permitted" and skill.pay_any_time)


def get_burn_refusal(state: Fight, character: Unit, trigger: Trigger) -> Refusal | None:
    """Refuse a Burn in reaction to `trigger` unless it is granted or timing is relaxed."""
    if state.relaxed:
        return None
    if not trigger.pending_burns:
        return options.NO_BURN_WITHIN if trigger.reacted else options.NO_REACTIVE_BURN
    if character.cards.granted_burn_count and state.rulings.granted_burns_limit == "one-a-round":
        return options.ONE_GRANTED_BURN
    return None


def find_refusal(
    system: flow.CardActivations, state: Fight, character: Unit, action: str
) -> Refusal | None:
    """Return the refusal for an `action` that is not on the current menu, if a rule gives one."""
    trigger = state.trigger
    if action == "burn" and trigger and trigger.target is character:
        return system.get_burn_refusal(state, character, trigger)
    if action not in {"play", "use", "burn", "discard"} or state.relaxed:
        return None
    if state.active is not character:
        return options.NOT_YOUR_ACTIVATION
    return options.NOT_A_REACTION if trigger and action == "discard" else None
