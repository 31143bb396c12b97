"""Values derived from the state."""

from itertools import zip_longest

from kit.engine import Roll
from kit.systems.alternating.pieces import Fight, Fighter


def build_turn_order(state: Fight) -> list[Fighter]:
    """Return all characters with the sides interleaved, starting with `state.rulings.first`."""
    first = [character for character in state.characters if character.side == state.rulings.first]
    second = [character for character in state.characters if character not in first]
    return [character for pair in zip_longest(first, second) for character in pair if character]


def get_attack_numbers(state: Fight, character: Fighter, foe: Fighter) -> tuple[Roll, int, Roll]:
    """Return the dice to hit, the lowest total that hits, and the damage dice."""
    return character.sheet.attack, foe.sheet.armor, character.sheet.damage
