"""Derived values: dice and phases."""

from functools import lru_cache

from kit.engine import Dice, Roll
from kit.systems.action_points.pieces import DECLARING, EARLY, LATE, NPCS, PHASES, Combatant, Fight

PHASE_BY_TRAIT = {"normally": NPCS, "first": EARLY, "last": LATE}
PHASE_INDEXES = {phase: index for index, phase in enumerate((*PHASES, DECLARING))}


@lru_cache(maxsize=256)
def get_die(sides: int, bonus: int = 0) -> Dice:
    return Dice(1, sides, bonus)


def get_attack_dice(state: Fight, character: Combatant, foe: Combatant) -> Roll:
    return character.sheet.attack


def get_required_roll(state: Fight, character: Combatant, foe: Combatant) -> int:
    """Return the lowest total with which `character` hits `foe`."""
    return character.get_required_roll(foe)


def calculate_damage(state: Fight, character: Combatant, foe: Combatant) -> int:
    """Return the damage of a hit by `character`, before any Block."""
    return character.sheet.damage


def get_dodge_dice(state: Fight, character: Combatant) -> Dice:
    return get_die(state.rulings.dodge_die)


def get_rally_dice(character: Combatant) -> Dice:
    return get_die(12, character.willpower)


def get_npc_phase(state: Fight, character: Combatant) -> str:
    if character.surprised and state.rulings.surprised_npcs == "last":
        return LATE
    return PHASE_BY_TRAIT[character.sheet.acts]


def get_phase_index(character: Combatant) -> int:
    return PHASE_INDEXES[character.phase]
