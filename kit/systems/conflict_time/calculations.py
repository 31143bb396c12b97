"""Derived values: phases, turn budgets, dice and success levels."""

from functools import lru_cache

from kit.engine import Dice
from kit.systems.conflict_time.pieces import Conflict, Fighter

MISS, AT_A_COST, CLEAN, CRITICAL = range(4)  # each success level is also its damage multiplier
DICE_BY_POWER = ((1, 4), (1, 6), (1, 8), (1, 10), (2, 6), (2, 8), (2, 10), (3, 8), (3, 10), (4, 8))


@lru_cache(maxsize=1024)
def get_power_dice(power: int, bonus: int = 0) -> Dice:
    """Return the dice for `power`, plus `bonus`. Any Power above 10 rolls the dice of 10."""
    return Dice(*DICE_BY_POWER[min(power, len(DICE_BY_POWER)) - 1], bonus)


def get_phase_index(character: Fighter) -> int:
    """Return the index in PHASES for the side and declared turn of `character`."""
    return (0 if character.turn == "Fast" else 2) + (character.side == "foes")


def get_allowance(state: Conflict, character: Fighter) -> tuple[int, int, int]:
    """Return the numbers of Actions, Minor Actions and Focus Actions for the declared turn."""
    if character.turn == "Fast":
        return 1, state.rulings.fast_minors, 0
    return 1, state.rulings.slow_minors, 1


def get_success_level(state: Conflict, margin: int) -> int:
    """Return the success level for `margin`, the roll's total minus the Danger Class."""
    if margin < 0:
        return MISS
    if margin >= state.rulings.critical_margin:
        return CRITICAL
    return CLEAN if margin >= state.rulings.clean_margin else AT_A_COST


def calculate_damage(state: Conflict, character: Fighter, foe: Fighter, success_level: int) -> int:
    """Return the Stress that a hit by `character` deals, before Guard."""
    return character.sheet.damage * success_level
