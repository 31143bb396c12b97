"""Previews and board text. Simulations never call these functions."""

from typing import Any

from kit.engine import Action, Meter, compute_distribution, format_percentage
from kit.engine.previews import describes_steps
from kit.systems.turn_effects import flow  # flow: in annotations only
from kit.systems.turn_effects.pieces import (
    ACTION_POINTS,
    BARRIER,
    HEALTH,
    Fight,
    Fighter,
    get_effect_kind,
)

TURN_STEPS = ("take_turn", "take_actions", "perform_action")
STEPS_BY_ACTION_ID = {
    "strike": (*TURN_STEPS, "resolve_strike", "deal_damage"),
    "afflict": (*TURN_STEPS, "resolve_afflict", "resolve_effect"),
    "shield": (*TURN_STEPS, "resolve_shield"),
    "treat": (*TURN_STEPS, "resolve_treat"),
    "end-turn": (),
}


@describes_steps(STEPS_BY_ACTION_ID, default_steps=("resolve_effect", "deal_damage"))
def preview_option(
    system: flow.TurnEffects, state: Fight, character: Fighter, action: Action, target: Any
) -> str:
    if state.effect_timing:
        return preview_effect(system, state, character, action.id)
    match action.id:
        case "strike":
            return preview_strike(system, state, character, target)
        case "afflict":
            bane = character.bane
            effect = target.effects.get(character.inflicts)
            stacks = effect.stacks + 1 if effect else 1
            return (
                f"{bane.name} ×{stacks} · "
                f"{bane.describe_behavior(stacks)} at {bane.describe_timing()}"
            )
        case "shield":
            return format_meter_change(character, BARRIER, state.rulings.shield_barrier)
        case "treat":
            stacks = character.effects[target.id].stacks
            return f"×{stacks} → ×{max(0, stacks - state.rulings.treat_instances)}"
        case "end-turn":
            due_names = [
                effect.kind.name
                for effect in character.effects.values()
                if get_effect_kind(effect).when == "end"
            ]
            return f"Then: {', '.join(due_names)}" if due_names else ""
    return ""


def preview_effect(
    system: flow.TurnEffects, state: Fight, character: Fighter, effect_id: str
) -> str:
    effect_kind = get_effect_kind(character.effects[effect_id])
    instances = state.count_resolving_instances(character, effect_id)
    amount = effect_kind.amount * instances
    match effect_kind.does:
        case "barrier":
            return format_meter_change(character, BARRIER, amount)
        case "heal":
            return format_meter_change(character, HEALTH, amount)
        case "drain":
            return format_meter_change(character, ACTION_POINTS, -amount)
        case _:
            _, barrier, health = system.split_damage(
                state, character, amount, effect_kind.does == "ap-damage"
            )
            losses = (BARRIER, barrier), (HEALTH, health)
            changes = [
                format_meter_change(character, meter, -loss) for meter, loss in losses if loss
            ] or ["no harm"]
            return " · ".join([effect_kind.describe_behavior(instances), *changes])


def preview_strike(system: flow.TurnEffects, state: Fight, character: Fighter, foe: Fighter) -> str:
    dice = system.get_damage_dice(state, character, foe)
    rolls = compute_distribution(dice)
    losses = [
        (system.split_damage(state, foe, roll, False)[2], weight) for roll, weight in rolls.items()
    ]
    can_take_down = max(losses)[0] >= foe.health
    min_loss, outcome_text = (
        (foe.health, "to take them down") if can_take_down else (1, "to reach Health")
    )
    probability = sum(weight for loss, weight in losses if loss >= min_loss) / rolls.denominator()
    damage = f"{dice} damage{format_armor(system, state, foe, list(rolls))}"
    if not probability:
        return f"Cannot reach Health · {damage}"
    return (
        f"{format_percentage(probability)} {outcome_text} · {damage}"
        if can_take_down or probability < 1
        else damage
    )


def format_armor(system: flow.TurnEffects, state: Fight, foe: Fighter, rolls: list[int]) -> str:
    """Describe the damage that the Armor of `foe` absorbs from each of `rolls`."""
    amounts = [system.split_damage(state, foe, roll, False)[0] for roll in rolls]
    low, high = min(amounts), max(amounts)
    for armor in foe.sheet.armor, high:
        if amounts == [max(0, min(roll, armor)) for roll in rolls]:
            return f", less {armor} Armor" if armor else ""
    return f", less {low} to {high} Armor"


def format_meter_change(character: Fighter, meter: Meter, delta: int) -> str:
    """Describe the result of adding `delta` to `meter`, clamped to its range."""
    before, maximum = getattr(character, meter.field), meter.get_maximum(character)
    after = max(0, before + delta if maximum is None else min(max(maximum, before), before + delta))
    return (
        f"{meter.name} {before} → {after}" if after != before else f"{meter.name} stays at {after}"
    )


def format_note(character: Fighter) -> str:
    return f"Armor {character.sheet.armor}" if character.sheet.armor else ""


def format_clock(state: Fight) -> str:
    minutes, seconds = divmod(state.turns * state.rulings.turn_seconds, 60)
    return f"{minutes} min {seconds} s" if minutes else f"{seconds} s"
