"""Derived values and the activation order."""

from itertools import zip_longest

from kit.engine import Dice
from kit.systems.card_activations.content import Skill, Timing
from kit.systems.card_activations.pieces import Fight, Trigger, Unit

D6 = Dice(1, 6)
HIT_TIMINGS: tuple[Timing, ...] = ("hit",)
TIMINGS_BY_ATTRIBUTE: dict[str, tuple[Timing, ...]] = {
    "might": ("challenge", "might-challenge"),
    "agility": ("challenge", "agility-challenge"),
}


def sort_waiting(state: Fight) -> None:
    """Reorder `state.waiting` by side, starting with `state.next_side`."""
    side = state.next_side
    first = [character for character in state.waiting if character.side == side]
    second = [character for character in state.waiting if character.side != side]
    if state.rulings.order == "alternate":
        state.waiting = [
            character for pair in zip_longest(first, second) for character in pair if character
        ]
    else:
        state.waiting = first + second


def calculate_damage(character: Unit, base_damage: int, ranged: bool) -> int:
    return base_damage + (character.agility if ranged else character.might)


def calculate_health_loss(character: Unit, damage: int) -> int:
    """Return the Health that a Hit of `damage` removes, after Armor."""
    loss = damage - character.sheet.armor
    return loss if loss > 0 else 0


def build_challenge(target: Unit, skill: Skill) -> Trigger:
    """Return the trigger for the Challenge that `skill` imposes on `target`."""
    timings = TIMINGS_BY_ATTRIBUTE[skill.challenge]
    return Trigger(target, timings, skill.difficulty, None, skill.challenge)


def get_challenge_dice(challenge: Trigger) -> Dice:
    return D6


def calculate_required_roll(challenge: Trigger) -> int:
    """Return the lowest roll that passes `challenge`."""
    attribute: int = getattr(challenge.target, challenge.attribute)
    return challenge.amount - attribute - challenge.reaction_bonus


def count_parting_hits(state: Fight, character: Unit) -> int:
    enemy_count = len(state.list_engaged_foes(character))
    return enemy_count if state.rulings.parting_blows == "each-enemy" else min(enemy_count, 1)
