"""Values derived from the state."""

from functools import lru_cache
from itertools import zip_longest

from kit.engine.content.formulas import Formula, locate_errors
from kit.systems.generic.content import GameRules
from kit.systems.generic.pieces import Combatant, Fight


def list_by_side(state: Fight) -> list[Combatant]:
    """Return all characters as listed, with the side `state.rulings.first` before the other."""
    first = state.rulings.first
    return sorted(state.characters, key=lambda character: character.side != first)


def list_alternating(state: Fight) -> list[Combatant]:
    first = [character for character in state.characters if character.side == state.rulings.first]
    second = [character for character in state.characters if character.side != state.rulings.first]
    return [character for pair in zip_longest(first, second) for character in pair if character]


def list_by_initiative(state: Fight) -> list[Combatant]:
    return sorted(list_by_side(state), key=lambda character: -(character.initiative or 0))


def list_by_speed(state: Fight) -> list[Combatant]:
    return sorted(list_by_side(state), key=lambda character: character.speed != "Fast")


def get_fast_loss(state: Fight, full_budget: int) -> int:
    """Return how much a Fast turn loses of `full_budget`. It always keeps at least 1."""
    return max(0, min(state.rulings.fast_penalty, full_budget - 1))


@lru_cache(maxsize=256)
def bind_initiative(game: GameRules, text: int | str) -> Formula:
    with locate_errors("rulings", "initiative"):
        return game.binder.bind_expression(text)
