"""Text for players: previews with their odds, phases, zone labels, notes and badges."""

from collections.abc import Iterator, Sequence
from typing import Any

from kit.engine import Action, Badge, compute_success_probability, format_percentage
from kit.engine.previews import describes_steps
from kit.systems.clash import flow, options  # `flow` is circular: use it only in annotations
from kit.systems.clash.calculations import compute_win_chance, has_ambush
from kit.systems.clash.pieces import INITIATION, PHASES, SURPRISE, UNTESTED, Fight, Fighter, Zone

PIN_OUTCOME = "for an Opportunity"
TURN_STEPS = ("take_turn", "resolve_action")
CONTEST_STEPS = ("resolve_threat", "resolve_contest", "roll_opposed_test", "apply_aim")
HIT_STEPS = ("resolve_hit", "roll_damage", "apply_damage")
STEPS_BY_ACTION_ID = {
    "attack": (*TURN_STEPS, *CONTEST_STEPS, *HIT_STEPS),
    "maneuver": (*TURN_STEPS, *CONTEST_STEPS),
    "hide": (*TURN_STEPS, "attempt_hide", "roll_stealth", "roll_test"),
    "clash": (*CONTEST_STEPS, *HIT_STEPS),
    "clash-maneuver": CONTEST_STEPS,
    "step-in": ("offer_step_in", *CONTEST_STEPS, *HIT_STEPS),
    "decline": CONTEST_STEPS,
    "opportunity": ("offer_opportunity", *HIT_STEPS),
    "gift": ("offer_gift",),
}
FIXED_PREVIEWS = {
    options.DELAY: "Act after the Adversaries",
    options.COMPETE: "Best Reflex result first",
    options.PROPOSE: "All must agree",
    options.ALLY_PROPOSES: "A friend proposes one",
    options.ESCAPE: "Leave the Conflict",
    options.SURRENDER: "Leave the Conflict",
}


def format_zone_features(zone: Zone) -> str:
    return ", ".join(["Cover"] * zone.cover + ["exit"] * zone.exit)


@describes_steps(STEPS_BY_ACTION_ID)
def format_preview(
    system: flow.Clash, state: Fight, character: Any, action: Action, target: Any
) -> str:
    match action:
        case options.ATTACK:
            outcome = f"{system.get_damage_dice(character, 0)} damage on a hit"
            return format_attack_preview(system, state, character, [target], "hit", outcome)
        case options.PIN:
            return format_attack_preview(system, state, character, [target], "pin", PIN_OUTCOME)
        case options.MANEUVER:
            foes = system.list_targets(state, character, character.reach)
            return format_attack_preview(system, state, character, foes, "pin", PIN_OUTCOME)
        case options.MOVE:
            enemy_names = ", ".join(
                foe.name for foe in state.against[character.side] if foe.zone == target.index
            )
            return " · ".join(
                filter(None, [format_zone_features(target), enemy_names and f"meets {enemy_names}"])
            )
        case options.HIDE:
            dice = system.build_test_dice(character.sheet.guile, 0)
            required_roll = system.get_success_threshold(dice, state.rulings.difficulty)
            return format_odds([compute_success_probability(dice, required_roll)], "be Hidden")
        case options.CLASH | options.CLASH_TO_PIN | options.STEP_IN:
            return format_clash_preview(system, state, character, action)
        case options.DECLINE if (
            state.threat and state.threat.target is character and not state.exposed
        ):
            defense_chance = compute_defense_chance(system, state, character, character.zone)
            return format_odds([defense_chance], "fend it off")
        case options.OPPORTUNITY:
            return f"A sure hit · {system.get_damage_dice(character, 1)} damage"
        case options.GIFT:
            return f"Blocks {character.sheet.gift_blocks} damage"
        case options.IMPROVISE if state.moment == SURPRISE:
            return "Any Test has Advantage"
        case options.RIVAL | options.NEXT if target.reflex_result is not None:
            return f"Reflex result {target.reflex_result}"
    return FIXED_PREVIEWS.get(action, "")


def format_odds(chances: Sequence[float], verb: str, *facts: str) -> str:
    """Return the distinct `chances` to `verb`, followed by `facts` unless every chance is 0."""
    if not any(chances):
        return f"Cannot {verb}"
    odds = " or ".join(dict.fromkeys(map(format_percentage, filter(None, chances))))
    if not all(chances):
        odds = f"{odds} or no chance"
    return " · ".join(filter(None, [f"{odds} to {verb}", *facts]))


def format_attack_preview(
    system: flow.Clash,
    state: Fight,
    character: Fighter,
    targets: Sequence[Fighter],
    verb: str,
    outcome: str,
) -> str:
    chances = [compute_attack_chance(system, state, character, foe) for foe in targets]
    foes = state.against[character.side]
    can_respond = any(not system.get_response_refusal(state, foe) for foe in foes)
    return format_odds(chances, verb, outcome, "foe may Respond" if can_respond else "")


def compute_attack_chance(
    system: flow.Clash, state: Fight, character: Fighter, foe: Fighter
) -> float:
    prowess = system.build_test_dice(
        character.prowess, system.get_attack_advantage(state, character)
    )
    defense = system.build_test_dice(
        foe.defense, system.get_defense_advantage(state, foe, foe.zone)
    )
    return compute_win_chance(prowess, defense)


def compute_defense_chance(
    system: flow.Clash, state: Fight, character: Fighter, zone: int
) -> float:
    assert state.threat
    prowess = system.build_test_dice(state.threat.attacker.prowess, state.threat.advantage)
    defense = system.build_test_dice(
        character.defense, system.get_defense_advantage(state, character, zone)
    )
    return compute_win_chance(defense, prowess)


def format_clash_preview(
    system: flow.Clash, state: Fight, character: Fighter, action: Action
) -> str:
    assert state.threat
    zone = system.get_step_in_zone(character, state.threat.target)
    if action is options.CLASH_TO_PIN:
        outcome = PIN_OUTCOME
    elif abs(state.threat.attacker.zone - zone) <= character.range:
        outcome = f"a win strikes back for {system.get_damage_dice(character, 0)}"
    else:
        outcome = (
            "too far to strike back" if system.get_move_refusal(character) else "closes in on them"
        )
    return format_odds([compute_defense_chance(system, state, character, zone)], "win", outcome)


def iter_phases(state: Fight) -> Iterator[tuple[str, Sequence[Fighter]]]:
    """Yield each phase with its members. Opening phases appear only until Initiative is set."""
    is_opening = state.stage == "new" or state.moment in {SURPRISE, INITIATION}
    if is_opening:
        if has_ambush(state):
            yield SURPRISE, ()
        if has_ambush(state) or state.encounter.initiator:
            yield INITIATION, ()
    active = [state.active] if state.active else []
    characters = [*state.acted, *active, *state.waiting]
    if state.stage in {"new", "opened"}:
        characters = [character for character in state.characters if not character.out]
    for group, name in enumerate(PHASES):
        members = [character for character in characters if character.round_group == group]
        if group != UNTESTED or members or is_opening or state.moment == name:
            yield name, members


def list_zone_labels(state: Fight) -> tuple[str, ...]:
    return tuple(f"{zone} (Cover)" if zone.cover else zone.id for zone in state.zones)


def format_note(character: Fighter) -> str:
    if character.follows:
        return f"Follows {character.follows}"
    if character.sheet.leader:
        return "Leader"
    return "Delayed" if character.delayed else ""


def iter_wound_badges(character: Fighter) -> Iterator[Badge]:
    if character.wounds and character.hit_points:
        summary = f"A pool of {character.pool_size} hit points emptied"
        yield Badge("Wound", character.wounds, "", summary, True)
