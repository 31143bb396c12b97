"""Applying the thresholds that overrides cross, in both directions."""

from typing import Any

from kit.engine.overrides import AnySystem, Remove, Restore, find_character
from kit.engine.rewind import Batch
from kit.engine.rules import OVERRIDE
from kit.engine.state import State
from kit.engine.table import Table


def list_arriving(system: AnySystem, state: State[Any]) -> frozenset[int]:
    """Return the indexes of the characters whom `settle_characters` would admit."""
    return frozenset(
        index
        for index, character in enumerate(state.characters)
        if character.out in {"down", "arriving"} and not system.is_down(character)
    )


def settle_characters(
    system: AnySystem, table: Table, state: State[Any], exempt_indexes: frozenset[int] = frozenset()
) -> None:
    """Admit characters and apply thresholds. Those at `exempt_indexes` are not eliminated."""
    arriving_indexes = list_arriving(system, state)
    for index, character in enumerate(state.characters):
        if index in arriving_indexes:
            system.admit_character(table, state, character)
            table.tell(OVERRIDE, "{} is in the fight.", character)
        if index not in exempt_indexes or not system.is_down(character):
            system.settle(table, state, character)


def apply_batch(system: AnySystem, table: Table, state: State[Any], batch: Batch) -> list[str]:
    """Apply the batch's overrides in order. Return the error of each that no longer applies."""
    errors = []
    for override in batch.overrides:
        try:
            if isinstance(override, Remove | Restore):
                character = find_character(state, override.who)
                if not character.out and state.characters.index(character) in batch.standing:
                    continue  # a removal and its restoration cancel out
            override.apply_change(system, state)
        except ValueError as error:
            errors.append(str(error))
        settle_characters(system, table, state, batch.standing)
    settle_characters(system, table, state)
    if all(state.standing.values()):
        state.winner = None
    return errors
