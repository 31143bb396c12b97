"""Derived values."""

from kit.engine import Roll
from kit.systems.turn_effects.pieces import Fight, Fighter


def get_damage_dice(state: Fight, character: Fighter, foe: Fighter) -> Roll:
    return character.sheet.damage


def split_damage(
    state: Fight, character: Fighter, damage: int, piercing: bool
) -> tuple[int, int, int]:
    """Return the parts of `damage` that Armor, Barrier and Health would absorb."""
    if damage <= 0:
        return 0, 0, 0
    armor = 0 if piercing else min(damage, character.sheet.armor)
    damage -= armor
    if not character.barrier or (piercing and state.rulings.ap_damage == "bypass"):
        return armor, 0, damage
    if damage <= character.barrier:
        return armor, damage, 0
    return (
        armor,
        character.barrier,
        damage - character.barrier if state.rulings.overflow == "health" else 0,
    )
