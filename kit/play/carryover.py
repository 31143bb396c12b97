"""Carry the party's state over from the end of one fight into the next encounter."""

from collections.abc import Mapping
from typing import Any

from kit.catalog.discovery import get_system_type
from kit.engine import Character, Encounter, Sheet, State, System, normalize_key
from kit.engine.encounter import generate_unique_name
from kit.engine.questions import Refused
from kit.play import encounters


def carry_party_over(
    system: System[Any, Any], state: State[Any], encounter: Encounter[Any, Any]
) -> Encounter[Any, Any]:
    """Return `encounter` with its party replaced by the party in the final `state`.

    Budgets are reset and effects with a duration are dropped. Characters who are down stay down,
    and those that the GM removed are omitted. A reference to a character who is not in the next
    fight is dropped.
    """
    party = [
        character
        for character in state.characters
        if character.side == "party" and character.out != "removed"
    ]
    if all(map(system.is_down, party)):
        raise Refused(
            "Nobody in the party is left standing, so there is no next fight. "
            "Revive or restore a character first."
        )
    names = {
        normalize_key(state.get_original_name(character.name)): character.name
        for character in party
    }
    names |= {normalize_key(character.name): character.name for character in party}
    entries = list(encounter.iter_characters())
    listed_sheets = {
        names.get(normalize_key(name)): sheet for name, side, sheet in entries if side == "party"
    }
    sheets = [
        build_sheet(character, listed_sheets.get(character.name), names) for character in party
    ]
    foes, foe_names = rename_clashing_foes(
        encounter, {normalize_key(character) for character in party}
    )
    changes = resolve_names(encounter, names | foe_names) | {"foes": foes}
    # Card and effect definitions carry over, unless `encounter` redefines them.
    changes |= {
        name: value | getattr(encounter, name)
        for name in type(encounter).model_fields.keys() - Encounter.model_fields.keys()
        if isinstance(value := getattr(state.encounter, name), dict)
    }
    base_encounter = encounters.encounter(encounter, variant=type(system), party=sheets, **changes)
    system = get_system_type(base_encounter)()  # the merged content may have another class
    initial_characters = system.create_state(
        base_encounter, base_encounter.iter_characters()
    ).characters
    effect_kinds = base_encounter.get_effect_kinds()
    for character, initial, sheet in zip(party, initial_characters, sheets, strict=False):
        sheet["meters"] = {
            meter.name: meter.set_value(initial, value)
            for meter in system.meters
            if meter.carries_over
            and not meter.budget
            and (value := getattr(character, meter.field)) != getattr(initial, meter.field)
        }
        sheet["effects"] = {
            key: effect.stacks
            for key, effect in character.effects.items()
            if key in effect_kinds and effect.remaining_triggers is None
        }
    return encounters.encounter(base_encounter, variant=type(system), party=sheets)


def rename_clashing_foes(
    encounter: Encounter[Any, Any], party_names: set[str]
) -> tuple[list[dict[str, Any]], dict[str, str]]:
    """Return the foes' sheets, with a number for any that has a name in `party_names`.

    Also return each foe's name in that fight, by their normalized name in `encounter`.
    """
    foes = [(name, sheet) for name, side, sheet in encounter.iter_characters() if side == "foes"]
    used_names = party_names | {normalize_key(name) for name, _ in foes}
    names = {}
    for name, sheet in foes:
        is_taken = normalize_key(name) in party_names
        names[normalize_key(name)] = (
            generate_unique_name(sheet.name, used_names, first=2) if is_taken else name
        )
        used_names.add(normalize_key(names[normalize_key(name)]))
    sheets = []
    for sheet in encounter.foes:
        data = sheet.model_dump(exclude_unset=True) | resolve_names(sheet, names)
        own_names = [name for name, own_sheet in foes if own_sheet is sheet]
        if party_names.isdisjoint(map(normalize_key, [sheet.name, *own_names])):
            sheets.append(data)
        else:
            sheets += [
                data | {"name": names[normalize_key(name)], "count": 1} for name in own_names
            ]
    return sheets, names


def build_sheet(
    character: Character, listed_sheet: Sheet | None, names: Mapping[str, str]
) -> dict[str, Any]:
    """Return the character's sheet, with the per-fight fields taken from `listed_sheet`."""
    per_fight_fields = {"zone", *character.sheet.single_fight_fields}
    sheet = character.get_base_sheet().model_dump(
        exclude_unset=True, exclude={"count", "meters", "effects", *per_fight_fields}
    )
    if listed_sheet:
        sheet |= listed_sheet.model_dump(exclude_unset=True, include=per_fight_fields)
    return sheet | resolve_names(character.sheet, names) | {"name": character.name}


def resolve_names(model: Sheet | Encounter[Any, Any], names: Mapping[str, str]) -> dict[str, Any]:
    """Return each of the model's references as its current name, or None if not in `names`."""
    references = {field: getattr(model, field) for field in model.character_fields}
    return {field: names.get(normalize_key(name)) for field, name in references.items() if name}
