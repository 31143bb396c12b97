"""Phases, notes, badges and option previews for the board. None of it runs in a simulation."""

from collections.abc import Iterator, Sequence
from typing import Any

from kit.engine import Action, Badge, compute_success_probability, format_percentage
from kit.engine.previews import describes_steps
from kit.systems.action_points import flow, options  # flow: in annotations only
from kit.systems.action_points.content import CONSEQUENCES, MAX_DYING_STACKS
from kit.systems.action_points.pieces import EARLY, FAST, LATE, PHASES, SLOW, Combatant, Fight

TRAIT_SUMMARIES = {"first": "Before the Fast players", "last": "After the Slow players"}
HIT_STEPS = ("resolve_attack", "resolve_hit", "apply_damage")
TURN_STEPS = ("take_turn", "perform_action")
STEPS_BY_ACTION_ID = {
    "attack": (*TURN_STEPS, *HIT_STEPS),
    "treat": (*TURN_STEPS, "treat_ally"),
    "potion": TURN_STEPS,
    "dodge": ("resolve_hit", "roll_dodge"),
    "resist": ("resolve_hit", "roll_dodge"),
    "block": ("resolve_hit", "block_damage", "apply_damage"),
    "counter": ("offer_counter", *HIT_STEPS),
    "decline": ("resolve_hit", "apply_damage"),
    "dying": ("resolve_consequence", "resolve_dying"),
    "bleeding": ("resolve_consequence", "resolve_bleeding", "apply_damage"),
    "stunned": ("resolve_consequence", "resolve_stunned"),
}


@describes_steps(STEPS_BY_ACTION_ID)
def format_preview(
    system: flow.ActionPoints, state: Fight, character: Any, action: Action, target: Any
) -> str:
    attacker, rulings = state.attacker, state.rulings
    match action.id:
        case "fast":
            return "Act before the NPCs"
        case "slow":
            return "React first, then spend what is left"
        case "next":
            return f"{target.ap} AP"
        case "attack":
            return format_attack_preview(system, state, character, target)
        case "treat":
            return f"Ends {CONSEQUENCES[target.list_consequences()[0]].name}"
        case "potion":
            return f"+{min(rulings.potion, character.sheet.health - character.health)} Health"
        case "end-turn" if not system.get_action_refusal(state, character):
            is_spending_closed = character.phase == SLOW and rulings.after_slow == "closed"
            if is_spending_closed or not any(foe.side != character.side for foe in state.waiting):
                return f"{character.ap} AP will go unspent"
            return f"Keep {character.ap} AP to react"
        case "dodge" | "resist":
            dice, required_roll = system.get_dodge_dice(state, character), state.margin + 1
            odds = (
                f"{format_percentage(compute_success_probability(dice, required_roll))} to escape"
            )
            return f"{odds} · {required_roll}+ on a {dice}" if state.margin else odds
        case "block" if attacker:
            damage = system.calculate_damage(state, attacker, character)
            return f"Take {max(0, damage - character.sheet.shield)} damage"
        case "counter" if attacker:
            return format_attack_preview(system, state, character, attacker)
        case "decline" if attacker and state.margin >= 0:
            return f"Take {system.calculate_damage(state, attacker, character)} damage"
        case "decline":
            return f"Keep {character.ap} AP"
        case key if key in options.CONSEQUENCE_ACTIONS and state.affected:
            return format_consequence_preview(system, state, state.affected, key)
    return ""


def format_attack_preview(
    system: flow.ActionPoints, state: Fight, character: Combatant, foe: Combatant
) -> str:
    dice = system.get_attack_dice(state, character, foe)
    required_roll = system.get_required_roll(state, character, foe)
    if not (probability := compute_success_probability(dice, required_roll)):
        return f"Cannot hit · {dice} never reaches {character.targeted_meter_name} {required_roll}"
    remaining_health = max(0, foe.health - system.calculate_damage(state, character, foe))
    harm = f"Health {foe.health} → {remaining_health}" if foe.health else "adds Dying"
    reaction = " · foe may react" if can_react_to_hit(system, state, character, foe) else ""
    return f"{format_percentage(probability)} to hit · {harm} on a hit{reaction}"


def can_react_to_hit(
    system: flow.ActionPoints, state: Fight, character: Combatant, foe: Combatant
) -> bool:
    """Return whether `foe` could Dodge, Resist or Block a hit by `character`."""
    can_block = bool(foe.sheet.shield) and not (foe.has_blocked or character.sheet.mental)
    return system.get_reaction_refusal(state, foe, is_free=can_block) is None


def format_consequence_preview(
    system: flow.ActionPoints, state: Fight, character: Combatant, key: str
) -> str:
    if key == "stunned":
        return f"Lose {character.get_stunned_ap_loss(state.rulings.cost)} AP"
    if key == "bleeding" and character.health:
        return f"Lose {min(character.health, character.get_stacks(key))} Health"
    stacks = character.get_stacks("dying") + 1
    failure_text = "go down" if stacks >= MAX_DYING_STACKS else f"sink to Dying ×{stacks}"
    if key == "bleeding":
        return f"At 0 Health, so {failure_text}"
    odds = compute_success_probability(system.get_rally_dice(character), state.rulings.rally)
    if not odds:
        return f"Cannot rally, so {failure_text}"
    return f"{format_percentage(odds)} to rally to 1 Health" + (
        f", or {failure_text}" if odds < 1 else ""
    )


def iter_phases(state: Fight) -> Iterator[tuple[str, Sequence[Combatant]]]:
    order = [*state.acted, *([state.active] if state.active else []), *state.waiting]
    yield state.moment or "Opening", ()  # the four steps share one box, to fit a narrow screen
    for name in PHASES:
        if name not in {EARLY, LATE} or any(
            character.phase == name for character in state.characters
        ):
            yield name, [character for character in order if character.phase == name]


def get_note(character: Combatant) -> str:
    return character.phase if character.phase in {EARLY, FAST, SLOW, LATE} else ""


def iter_trait_badges(character: Combatant) -> Iterator[Badge]:
    sheet = character.sheet
    if character.surprised:
        yield Badge("Surprised", 1, "first round", "No Fast Turn", harmful=True)
    if sheet.acts in TRAIT_SUMMARIES:
        yield Badge(f"Acts {sheet.acts}", summary=TRAIT_SUMMARIES[sheet.acts])
    if sheet.mental:
        yield Badge("Mental attack", summary="Aims at Willpower")
    if sheet.shield:
        timing = "used this round" if character.has_blocked else "once a round"
        yield Badge("Shield", 1, timing, f"Block {sheet.shield} damage")
    if sheet.counters:
        yield Badge("Counter", 1, "when missed", "Attack back")


def format_clock(state: Fight) -> str:
    round_count = state.round if state.stage == "over" else state.round - 1
    seconds = round_count * state.rulings.seconds
    return f"{seconds} second{'' if seconds == 1 else 's'} in"
