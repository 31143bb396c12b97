"""The moves that each question offers, and the refusal of each illegal move.

A function with a `system` parameter is bound as a method, and calls a variant's overrides.
"""

from kit.engine import HUMAN_ONLY, Actor, Move, Refusal
from kit.systems.conflict_time import flow, options  # flow: in annotations only
from kit.systems.conflict_time.pieces import Conflict, Fighter


def build_declare_menu(state: Conflict, character: Fighter) -> list[Move]:
    return [(options.FAST, None, None), (options.SLOW, None, None)]


def build_order_menu(state: Conflict, side: Actor) -> list[Move]:
    waiting = state.waiting
    return [
        (options.NEXT, character, None)
        for character in waiting
        if character.phase_index == waiting[0].phase_index and character.side == side.side
    ]


def build_turn_menu(system: flow.ConflictTime, state: Conflict, character: Fighter) -> list[Move]:
    moves: list[Move]
    if character.actions:
        moves = [(options.ATTACK, foe, None) for foe in state.against[character.side]]
    else:
        moves = [(options.ANY_ATTACK, None, options.NO_ACTION)]
    if character.sheet.assets:
        moves.append((options.ASSET, None, system.get_asset_refusal(state, character)))
    if character.sheet.tags:
        moves.append((options.TAG, None, system.get_tag_refusal(state, character)))
    focus_refusal = system.get_focus_refusal(state, character)
    moves += (
        (options.HEAL, None, focus_refusal or system.get_heal_refusal(state, character)),
        (options.GUARD, None, focus_refusal),
        (options.WILLPOWER, None, focus_refusal),
        (options.COVER, None, system.get_cover_refusal(state, character)),
    )
    if character.actions:
        moves += (options.FALL_BACK, None, None), (options.IMPROVISE, None, HUMAN_ONLY)
    moves.append((options.END_TURN, None, None))
    return moves


def get_asset_refusal(state: Conflict, character: Fighter) -> Refusal | None:
    if not character.minors:
        return options.NO_MINOR
    if not character.actions:
        return options.TOO_LATE
    return options.NO_ASSET if character.assets >= character.sheet.assets else None


def get_tag_refusal(state: Conflict, character: Fighter) -> Refusal | None:
    if not character.minors:
        return options.NO_MINOR
    if not character.actions:
        return options.TOO_LATE
    if character.tags >= character.sheet.tags:
        return options.NO_TAG
    stress_capacity = character.sheet.max_stress - character.stress
    if state.rulings.guard_tags == "absorbed":
        stress_capacity += character.guard
    return options.TOO_STRESSED if stress_capacity < state.rulings.tag_stress else None


def get_cover_refusal(state: Conflict, character: Fighter) -> Refusal | None:
    if character.turn == "Fast" and state.rulings.small_moves == "slow":
        return options.TOO_FAST_TO_MOVE
    if not character.minors:
        return options.NO_MINOR
    return options.IN_COVER if "in-cover" in character.effects else None


def get_focus_refusal(state: Conflict, character: Fighter) -> Refusal | None:
    if character.focus:
        is_too_early = character.actions and state.rulings.focus_timing == "after-action"
        return options.ACTION_FIRST if is_too_early else None
    if character.focused_on:
        return options.FOCUS_SPENT
    return options.TOO_FAST_TO_FOCUS if character.turn == "Fast" else options.NO_FOCUS


def get_heal_refusal(state: Conflict, character: Fighter) -> Refusal | None:
    return (
        options.UNHURT if not character.stress and state.rulings.heal_unhurt == "refused" else None
    )


# The next three menus start with a point to spend, but a GM override can remove it.


def build_willpower_menu(state: Conflict, character: Fighter) -> list[Move]:
    refusal = None if character.willpower else options.NO_WILLPOWER
    return [(options.SPEND_WILLPOWER, None, refusal), (options.KEEP_WILLPOWER, None, None)]


def build_resist_menu(state: Conflict, character: Fighter) -> list[Move]:
    refusal = None if character.willpower else options.NO_WILLPOWER
    return [(options.RESIST, None, refusal), (options.ENDURE, None, None)]


def build_guard_menu(state: Conflict, character: Fighter) -> list[Move]:
    if not character.guard:
        return [(options.ENDURE, None, None)]
    moves: list[Move] = [(options.BLOCK_WOUND, None, None)] if state.wounds else []
    moves.append((options.BLOCK_STRESS, None, None))
    if state.rulings.guard_use == "saved":
        moves.append((options.KEEP_GUARD, None, None))
    return moves


def get_unlisted_refusal(state: Conflict, character: Fighter, action: str) -> Refusal | None:
    is_active = character is state.active
    match action:
        case "fast" | "slow" if character.turn:
            return options.LOCKED
        case "fast" | "slow" if character not in state.waiting:
            return options.LATE
        case "heal" | "guard" | "willpower" if character.turn == "Fast":
            return options.TOO_FAST_TO_FOCUS
        case "attack" | "fall-back" | "improvise" if is_active and not character.actions:
            return options.NO_ACTION
        case "asset" if not character.sheet.assets:
            return options.NO_ASSET
        case "tag" if not character.sheet.tags:
            return options.NO_TAG
        case "spend-willpower" | "resist" if not character.willpower:
            return options.NO_WILLPOWER
    return None
