"""Editing a character's sheet during a fight."""

from dataclasses import fields
from typing import Any

from kit.engine.encounter import Sheet
from kit.engine.model import get_matching_value
from kit.engine.state import Character, State
from kit.engine.system import System


def list_editable_fields(sheet_type: type[Sheet]) -> dict[str, str]:
    """Return the title of each field that still has an effect once a fight has started."""
    fixed_fields = {
        *Sheet.model_fields,
        *sheet_type.single_fight_fields,
        *sheet_type.starting_fields,
    }
    return {
        name: field.title or name.replace("_", " ").capitalize()
        for name, field in sheet_type.model_fields.items()
        if name not in fixed_fields
    }


def find_editable_field(sheet_type: type[Sheet], name: str) -> str:
    """Return the field with this name or title. Raise ValueError if it cannot be edited."""
    editable = list_editable_fields(sheet_type)
    candidates = {field: field for field in sheet_type.model_fields}
    field = get_matching_value(
        name, {title: key for key, title in editable.items()} | candidates, "stat"
    )
    if field == "name":
        raise ValueError("To change a name, rename the character.")
    if field not in editable:
        raise ValueError(
            f"“{field}” is read only as a fight starts. Set a meter or an effect, or move the "
            f"character or a card, or choose from: {', '.join(editable)}."
        )
    return field


def is_unsigned_field(sheet_type: type[Sheet], name: str) -> bool:
    """Return whether field `name` is a non-negative number, for which "+1" is ambiguous."""
    return any(getattr(item, "ge", -1) >= 0 for item in sheet_type.model_fields[name].metadata)


def replace_sheet(
    system: System[Any, Any], state: State[Any], character: Character, sheet: Sheet
) -> list[str]:
    """Give `character` this sheet, and update every field that the system derives from it.

    Derived fields are found by creating a character from each sheet and comparing the two.
    A capped meter keeps its value, up to its new cap. Return the text of each that is lowered.
    """

    def create_character(source: Sheet) -> Any:
        source = source.model_copy(update={"meters": {}, "effects": {}})
        return system.initialize_character(state.encounter, character.name, character.side, source)

    old, new = create_character(character.get_base_sheet()), create_character(sheet)
    capped_meters = {meter.field: meter for meter in system.meters if meter.cap}
    old_caps = {meter: meter.get_maximum(character) for meter in capped_meters.values()}
    for name in {field.name for field in fields(character)} - capped_meters.keys():
        old_value, new_value = getattr(old, name, None), getattr(new, name, None)
        if old_value == new_value or isinstance(new_value, Character):
            continue
        if type(old_value) is type(new_value) is type(getattr(character, name)) is int:
            minimum = min(0, new_value) + character.get_field_offset(name)
            new_value = max(minimum, getattr(character, name) + new_value - old_value)
        setattr(character, name, new_value)
    character.sheet = sheet
    system.resolve_references(state, character)
    clamped_meters = []
    for meter, old_cap in old_caps.items():
        cap, value = meter.get_maximum(character), getattr(character, meter.field)
        if cap is not None and cap != old_cap and value > cap:
            setattr(character, meter.field, cap)
            clamped_meters.append(f"{meter.name} {value} → {cap}")
    return clamped_meters
