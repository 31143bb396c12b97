"""Compare two event logs by rule and position, ignoring wording and presentation."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest

from kit.engine import normalize_key
from kit.engine.position import CharacterSnapshot, Event, Position

type FieldComparison = tuple[str, object, object]  # label, old value, new value


def find_first_difference(
    old_events: Sequence[Event], new_events: Sequence[Event], *, compare_effect_names: bool = False
) -> tuple[int, str] | None:
    """Return the index and a description of the first event whose rule or position differs.

    `compare_effect_names` is off by default, because a later version may reword those names.
    """
    for index, (old, new) in enumerate(zip_longest(old_events, new_events)):
        if old is None:
            return index, f"“{new.text}” is new."
        if new is None:
            return index, f"“{old.text}” no longer happens."
        if old.rule.id != new.rule.id:
            return index, (
                f"“{old.text}” (rule {old.rule.id}) is now “{new.text}” (rule {new.rule.id})."
            )
        for label, before, after in iter_position_fields(
            old.board, new.board, compare_effect_names
        ):
            if before != after and (
                isinstance(before, int) or normalize_key(before) != normalize_key(after)
            ):
                return index, f"After “{old.text}”, {label} was {before} and is now {after}."
    return None


def iter_position_fields(
    old: Position, new: Position, compare_effect_names: bool
) -> Iterator[FieldComparison]:
    if old == new:
        return
    yield "the round", old.round, new.round
    yield "the one acting", old.active or "nobody", new.active or "nobody"
    yield "the winner", old.winner or "nobody", new.winner or "nobody"
    yield "the number of characters", len(old.panels), len(new.panels)
    for old_character, new_character in zip(old.panels, new.panels, strict=False):
        yield from iter_character_fields(old_character, new_character)
        if compare_effect_names:
            names = [
                ", ".join(badge.name for badge in character.badges)
                for character in (old_character, new_character)
            ]
            yield f"what is on {old_character.name}", names[0], names[1]
    piles = {pile[:2]: pile for pile in new.piles}
    for pile in old.piles:
        before, after = (
            ", ".join(sorted(face.id for face in version.cards)) or "empty"
            for version in (pile, piles.get(pile[:2], pile))
        )
        yield f"{pile.owner}’s {pile.name}", before, after


def iter_character_fields(
    old: CharacterSnapshot, new: CharacterSnapshot
) -> Iterator[FieldComparison]:
    character_name = old.name
    yield "a character", character_name, new.name
    yield character_name, old.out or "in the fight", new.out or "in the fight"
    yield f"{character_name}’s zone", old.zone + 1, new.zone + 1
    # Meters may have been reordered or renamed.
    new_values = {meter.name: meter.value for meter in new.gauges}
    old_names = {meter.name for meter in old.gauges}
    renamed_values = (value for name, value in new_values.items() if name not in old_names)
    for meter in old.gauges:
        value = (
            new_values[meter.name]
            if meter.name in new_values
            else next(renamed_values, meter.value)
        )
        yield f"{character_name}’s {meter.name}", meter.value, value
    new_stacks = {badge.name: badge.stacks for badge in new.badges}
    old_stacks = {badge.name: badge.stacks for badge in old.badges}
    for name in filter(new_stacks.__contains__, old_stacks):
        yield f"{character_name}’s {name}", old_stacks[name], new_stacks[name]
