"""Phases, notes, badges and option previews for the board. None of it runs in a simulation."""

from collections.abc import Iterator, Sequence
from copy import copy
from typing import Any

from kit.engine import Action, Badge, Dice, compute_distribution, format_percentage
from kit.engine.previews import describes_steps
from kit.systems.conflict_time import flow, options  # flow: in annotations only
from kit.systems.conflict_time.calculations import AT_A_COST, MISS
from kit.systems.conflict_time.content import DANGER_EFFECTS
from kit.systems.conflict_time.pieces import DECLARING, PHASES, Conflict, Fighter, Harm, Turn

TURN_STEPS = ("take_turn", "perform_action")
MINOR_STEPS = (*TURN_STEPS, "perform_minor_action")
FOCUS_STEPS = (*TURN_STEPS, "focus_action")
ROLL_STEPS = ("resolve_attack", "roll_attack", "spend_willpower")
STEPS_BY_ACTION_ID = {
    "attack": (*TURN_STEPS, "perform_main_action", *ROLL_STEPS, "take_harm"),
    "asset": (*MINOR_STEPS, "roll_attack"),
    "tag": (*MINOR_STEPS, "roll_attack"),
    "cover": (*MINOR_STEPS, "add_danger_effect"),
    "fall-back": (*TURN_STEPS, "perform_main_action", "add_danger_effect"),
    "heal": (*FOCUS_STEPS, "settle"),
    "guard": (*FOCUS_STEPS, "guard_stress", "guard_wounds", "spend_guard"),
    "willpower": FOCUS_STEPS,
    "spend-willpower": ROLL_STEPS,
    "keep-willpower": ROLL_STEPS,
    "resist": ("resist_attack",),
    "take-hit": ("take_harm",),
}


def iter_phases(state: Conflict) -> Iterator[tuple[str, Sequence[Fighter]]]:
    characters = [*state.acted, *([state.active] if state.active else []), *state.waiting]
    yield DECLARING, [character for character in characters if not character.turn]
    declared = [character for character in characters if character.turn]
    for index, name in enumerate(PHASES):
        yield name, [character for character in declared if character.phase_index == index]


def get_note(character: Fighter) -> str:
    return character.turn


def iter_power_badges(character: Fighter) -> Iterator[Badge]:
    for name, count in ("Asset", character.assets), ("Spell Tag", character.tags):
        if count:
            yield Badge(name, count, "on this Action", f"Power +{count}")


@describes_steps(STEPS_BY_ACTION_ID)
def format_preview(
    system: flow.ConflictTime, state: Conflict, character: Any, action: Action, target: Any
) -> str:
    rulings = state.rulings
    match action:
        case options.FAST:
            return f"Act early · {format_allowance(system, state, character, 'Fast')}"
        case options.SLOW:
            return f"Act late · {format_allowance(system, state, character, 'Slow')}"
        case options.ATTACK:
            return format_attack_preview(system, state, character, target)
        case options.ASSET | options.TAG:
            dice = system.get_power_dice(character.power, 0)
            next_dice = system.get_power_dice(character.power + 1, 0)
            return f"{dice} → {next_dice}" if dice != next_dice else f"Stays at {dice}"
        case options.COVER | options.FALL_BACK:
            gain = DANGER_EFFECTS["in-cover" if action is options.COVER else "far-back"].danger
            danger_class = character.danger_class
            return f"Harder to hit · Danger Class {danger_class} → {danger_class + gain}"
        case options.HEAL if character.healing + 1 < character.box_count:
            return f"Mark box {character.healing + 1} of {character.box_count}"
        case options.HEAL:
            remaining_stress = max(0, character.stress - rulings.healing_stress)
            return f"Mark the last box: Stress {character.stress} → {remaining_stress}"
        case options.GUARD:
            return f"Stop the next {rulings.guard_gain} Stress or Wound"
        case options.WILLPOWER:
            return f"Save {rulings.willpower_gain} to boost a roll or to resist"
        case options.END_TURN:
            return format_end_turn_preview(state)
        case options.SPEND_WILLPOWER | options.KEEP_WILLPOWER:
            extra_bonus = int(action is options.SPEND_WILLPOWER)
            if state.rolled:
                return f"Total {state.rolled + state.bonus + extra_bonus}"
            assert state.target
            dice = system.get_power_dice(character.power, state.bonus + extra_bonus)
            return format_hit_odds(system, state, character, state.target, dice)
        case options.RESIST:
            return "No harm"
        case options.ENDURE:
            return f"{state.harm}{', less Guard' if character.guard else ''}"
    return ""


def format_allowance(
    system: flow.ConflictTime, state: Conflict, character: Fighter, turn: Turn
) -> str:
    """Return the budgets that `character` would have after declaring `turn`."""
    declared = copy(character)
    declared.turn = turn
    actions, minors, focus = system.get_allowance(state, declared)
    text = f"{actions} Action{'s' * (actions != 1)} · {minors} Minor"
    return f"{text} · {focus} Focus" if focus else text


def format_attack_preview(
    system: flow.ConflictTime, state: Conflict, character: Fighter, foe: Fighter
) -> str:
    forced_bonus = character.willpower if state.rulings.willpower_roll == "next" else 0
    if state.rulings.willpower_spending == "one":
        forced_bonus = min(forced_bonus, 1)
    dice, sheet = system.get_power_dice(character.power, forced_bonus), character.sheet
    damage = system.calculate_damage(state, character, foe, AT_A_COST)
    harm = [f"{damage}+ damage"] if damage else []
    if sheet.wounding or not harm:
        harm.append(str(Harm(0, sheet.wounding)))
    return format_hit_odds(system, state, character, foe, dice, f"{', '.join(harm)} on a hit")


def format_hit_odds(
    system: flow.ConflictTime,
    state: Conflict,
    character: Fighter,
    foe: Fighter,
    dice: Dice,
    outcome: str = "",
) -> str:
    totals = compute_distribution(dice)
    hit_weight = sum(
        weight
        for total, weight in totals.items()
        if system.get_success_level(state, total - foe.danger_class) != MISS
    )
    if not (probability := hit_weight / totals.denominator()):
        return f"Cannot hit · {dice} never reaches {foe.danger_class}"
    reaction = "foe may resist" if character.sheet.mental and foe.willpower else ""
    facts = f"{format_percentage(probability)} to hit", str(dice), outcome, reaction
    return " · ".join(filter(None, facts))


def format_end_turn_preview(state: Conflict) -> str:
    if not state.waiting:
        return "The round ends"
    next_character, *others = state.waiting
    if others and others[0].phase_index == next_character.phase_index:
        return f"{PHASES[next_character.phase_index]} are next"
    return f"{next_character} is next"
