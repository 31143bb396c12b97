"""Previews and board data. Simulations never call these, and no preview reveals a hidden card."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from kit.engine import Action, Cards, compute_success_probability, format_percentage
from kit.engine.previews import describes_steps
from kit.systems.card_activations import (
    flow,  # flow: in annotations only
    options,
)
from kit.systems.card_activations.content import Card, Skill
from kit.systems.card_activations.pieces import GM, Fight, Trigger, Unit

REFILL_PHASE = "Refill"
OUTCOME_STEPS = ("resolve_hit", "resolve_challenge", "resolve_parting_blows", "force_move")
TARGET_STEPS = ("aim_skill", "resolve_targeted_skill", *OUTCOME_STEPS)
SKILL_STEPS = ("take_turn", "use_skill", "apply_user_effects", "apply_reaction", *TARGET_STEPS)
STEPS_BY_ACTION_ID = {
    "attack": ("take_turn", "resolve_attack", "resolve_hit"),
    "target": TARGET_STEPS,
    "play": SKILL_STEPS,
    "use": SKILL_STEPS,
    "disengage": ("take_turn", "resolve_disengage", "resolve_parting_blows", "resolve_hit"),
    "burn": ("burn_card", "burn_reactively", "resolve_challenge"),
    "decline": OUTCOME_STEPS,
}

type Phases = Iterable[tuple[str, Sequence[Unit]]]


def list_phases(state: Fight, turn_phases: Phases) -> Phases:
    """Return the refill phase, followed by `turn_phases` under this system's name for them."""
    name = "Spotlight" if state.encounter.freeform else "Activations"
    return [(REFILL_PHASE, []), *((name, members) for _, members in turn_phases)]


def iter_piles(state: Fight) -> Iterator[Cards]:
    holders = [
        (character.name, character.side, character.cards)
        for character in state.characters
        if character.side == "party"
    ]
    for name, side, cards in [*holders, (GM.name, GM.side, state.gm_piles)]:
        yield name, "Deck", cards.deck, "nobody", False
        yield name, "Hand", cards.hand, side, True
        yield name, "Burned", cards.burned, "all", True
        yield name, "Discard", cards.discard, "all", False
        yield name, "Exhaust", cards.exhaust, "all", False


def format_note(character: Unit) -> str:
    sheet = character.sheet
    weapon = f"{sheet.weapon} (ranged)" if sheet.ranged else sheet.weapon
    return f"{weapon} · Armor {sheet.armor}" if sheet.armor else weapon


@describes_steps(STEPS_BY_ACTION_ID)
def preview_option(
    system: flow.CardActivations, state: Fight, character: Any, action: Action, target: Any
) -> str:
    if action is options.ATTACK:
        damage = system.calculate_damage(character, character.sheet.damage, character.sheet.ranged)
        limit = f" · {character.sheet.use_limit_text} an activation" if character.sheet.uses else ""
        loss = system.calculate_health_loss(target, damage)
        return f"{loss} damage{limit}{format_reaction_note(target)}"
    if action is options.TARGET:
        assert state.aimed_card and state.aimed_card.skill
        return preview_skill(system, state, character, target, state.aimed_card.skill)
    if action is options.DISENGAGE:
        return preview_parting_blows(system, state, character)
    if state.trigger and action in {options.PLAY, options.USE, options.BURN, options.DECLINE}:
        return preview_reaction(system, state, state.trigger, action, target)
    if action is options.PLAY or action is options.USE:
        foes = system.list_targets(state, character, target.skill)
        if len(foes) == 1 and (
            skill_preview := preview_skill(system, state, character, foes[0], target.skill)
        ):
            if target.skill.challenge != "none":  # the odds come first
                return skill_preview.replace(" damage", f" damage to {foes[0]}", 1)
            return f"{foes[0]}: {skill_preview}"
        return ". ".join(target.skill.describe_effects())
    if action is options.BURN:
        return str(target.burn)
    return {
        options.DISCARD: "No effect, and no new card until you refill",
        options.ENGAGE: "Join the melee",
        options.END_TURN: "Keep your cards",
    }.get(action, "")


def preview_skill(
    system: flow.CardActivations, state: Fight, character: Unit, foe: Unit, skill: Skill
) -> str:
    parts = []
    if skill.challenge != "none":
        challenge = system.build_challenge(foe, skill)
        dice = system.get_challenge_dice(challenge)
        required_roll = system.calculate_required_roll(challenge)
        failure_chance = 1 - compute_success_probability(dice, required_roll)
        parts.append(format_odds(failure_chance, f"deal {skill.damage} damage"))
    elif skill.damage:
        damage = system.calculate_damage(character, skill.damage, skill.ranged)
        parts.append(f"{system.calculate_health_loss(foe, damage)} damage")
    if skill.shove:
        parts += ["forced out", preview_parting_blows(system, state, foe)]
    return " · ".join(parts) + format_reaction_note(foe) if parts else ""


def format_odds(probability: float, verb: str) -> str:
    return f"{format_percentage(probability)} to {verb}" if probability else f"Cannot {verb}"


def format_reaction_note(foe: Unit) -> str:
    """Say that `foe` may react. It depends only on the size of their Hand, which is public."""
    return " · foe may react" if foe.cards.hand else ""


def preview_parting_blows(system: flow.CardActivations, state: Fight, character: Unit) -> str:
    if not (hit_count := system.count_parting_hits(state, character)):
        return "No Parting Blows"
    loss = system.calculate_health_loss(character, state.rulings.parting_damage)
    return f"Parting Blows: {hit_count * loss} damage"


def preview_reaction(
    system: flow.CardActivations, state: Fight, trigger: Trigger, action: Action, card: Card | None
) -> str:
    """Describe the outcome of `trigger` if `action` were the last reaction to it."""
    character, gain = trigger.target, 0
    if card and action is options.BURN:
        if not trigger.attribute:
            return str(card.burn)
        after_burn = replace(
            character, cards=replace(character.cards, burned=[*character.cards.burned, card])
        )
        after_burn.base_might = character.base_might
        after_burn.base_agility = character.base_agility
        trigger = replace(trigger, target=after_burn)
    elif card and card.skill:
        gain = card.skill.block + card.skill.bonus
        if not gain:
            return ". ".join(card.skill.describe_effects())
    if trigger.attribute:
        required_roll = system.calculate_required_roll(trigger) - gain
        if trigger.rolled:
            return "You pass" if trigger.rolled >= required_roll else "You fail"
        dice = system.get_challenge_dice(trigger)
        return format_odds(compute_success_probability(dice, required_roll), "pass")
    if "hit" in trigger.timings:
        damage = trigger.amount - trigger.reaction_bonus - gain
        return f"Lose {system.calculate_health_loss(character, damage)} Health"
    return (
        preview_parting_blows(system, state, character)
        if "forced-move" in trigger.timings and not trigger.safe
        else ""
    )
