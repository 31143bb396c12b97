"""An encounter's parameters by name, such as `healing_boxes`, `Roxy.damage` and `foes.health`."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from kit.catalog.discovery import SystemType, get_system_type
from kit.engine import SIDES, Dice, DiceExpression, Encounter, Model, normalize_key, require_match
from kit.engine.model import find_match
from kit.play import encounters
from kit.play.encounters import EncounterSource

NON_PARAMETER_KEYS = {"format", "system", "title", "about", "bots", "rulings", *SIDES}
TEXT_KEYS = {"name", "text", "effect", "remove_effect", "meter", "blocks", "rules"}


def numbers_of(
    source: EncounterSource, *, system: SystemType | None = None
) -> dict[str, int | str]:
    """Return the current value of each ruling, and of each integer or dice field of each sheet.

    The numbers of the encounter's own tables follow, such as "abilities.ignite.uses".

    >>> numbers = numbers_of("alternating/duel")
    >>> numbers["first"], numbers["Ash.health"], numbers["Birch.damage"]
    ('party', 20, 'd8+2')
    """
    encounter = encounters.encounter(source, variant=system)
    numbers = {setting.name: setting.value for setting in encounter.rulings.list_settings()}
    for sheet in encounter.party + encounter.foes:
        for key, value in sheet:
            if type(value) in {int, Dice, DiceExpression}:
                numbers[f"{sheet.name}.{key}"] = value if type(value) is int else str(value)
    return numbers | get_table_numbers(encounter)


def get_table_numbers(encounter: Encounter[Any, Any]) -> dict[str, int | str]:
    """Return the numbers that are set in the encounter's own tables, by path."""
    data = encounter.dump_set_fields()
    return dict(
        item
        for key in list_table_keys(encounter)
        for item in iter_table_numbers(key, data.get(key))
    )


def list_table_keys(encounter: Encounter[Any, Any]) -> list[str]:
    """Return the keys of the encounter's own tables, such as `stats` and `abilities`."""
    return [
        key for key, value in encounter if type(value) is dict and key not in NON_PARAMETER_KEYS
    ]


def iter_table_numbers(name: str, value: Any) -> Iterator[tuple[str, int | str]]:
    """Yield the name and value of each integer, and each text with a digit, in `value`."""
    if name.rpartition(".")[2] in TEXT_KEYS:
        return
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value, 1):
            yield from iter_table_numbers(f"{name}.{key}", item)
    elif type(value) is int or (type(value) is str and any(map(str.isdecimal, value))):
        yield name, value


def find_table_key(encounter: Encounter[Any, Any], name: object) -> str | None:
    """Return the table in which `name` is a path. A character's name takes precedence."""
    owner = str(name).rpartition(".")[0]
    if find_match(owner, [sheet.name for sheet in encounter.party + encounter.foes]):
        return None
    return find_match(owner.partition(".")[0], list_table_keys(encounter))


def set_table_number(encounter: Encounter[Any, Any], data: Any, name: str, value: Any) -> None:
    """Set the path `name` in `data`, a dump of `encounter`. A list's index is one-based."""
    parts = name.split(".")
    node: Any = encounter
    for depth, part in enumerate(parts, 1):
        is_last, parent = depth == len(parts), ".".join(parts[: depth - 1])
        key: Any
        if isinstance(node, Model):
            key = require_match(part, type(node).model_fields, f"key of {parent}")
            node = getattr(node, key)
        elif isinstance(node, dict) and is_last and depth > 2:  # a new cost or modifier is valid
            key = find_match(part, node) or part
        elif isinstance(node, dict):
            node = node[key := require_match(part, node, f"entry of {parent}")]
        elif type(node) is tuple:
            numbers = [str(index + 1) for index in range(len(node))]
            node = node[key := int(require_match(part, numbers, f"item of {parent}")) - 1]
        else:
            raise ValueError(f"There is no number “{name:.100}”: {parent} has no keys.")
        if is_last:
            data[key] = value
        else:
            data = data.setdefault(key, {}) if isinstance(data, dict) else data[key]


def apply_numbers(
    legs: Sequence[Encounter[Any, Any]], system_type: SystemType, numbers: Mapping[str, Any]
) -> list[Encounter[Any, Any]]:
    """Return copies of `legs` with `numbers` applied. A named character must be in at least one."""
    sheet_names = [sheet.name for leg in legs for sheet in leg.party + leg.foes]
    for name in numbers:
        owner = str(name).rpartition(".")[0]
        if owner and not any(find_table_key(leg, name) for leg in legs):
            tables = [key for key in list_table_keys(legs[0]) if getattr(legs[0], key)]
            require_match(
                owner, dict.fromkeys([*SIDES, *sheet_names, *tables]), "side or character"
            )
    return [
        encounters.encounter(leg, variant=system_type, **build_updates(leg, numbers))
        for leg in legs
    ]


def build_updates(encounter: Encounter[Any, Any], numbers: Mapping[str, Any]) -> dict[str, Any]:
    """Convert `numbers` into keyword arguments for `kit.encounter`."""
    ruling_fields = type(encounter.rulings).model_fields
    top_level_keys = [key for key in type(encounter).model_fields if key not in NON_PARAMETER_KEYS]
    sheet_fields = type(encounter.party[0]).model_fields
    meter_names = [meter.name for meter in get_system_type(encounter).meters]
    data, updates = encounter.dump_set_fields(), dict[str, Any]()
    # Sides are applied first, so that a character's value overrides its side's.
    for name in sorted(
        numbers, key=lambda name: normalize_key(str(name).rpartition(".")[0]) not in SIDES
    ):
        value = numbers[name]
        owner, _, key = str(name).rpartition(".")
        if table := find_table_key(encounter, name):
            set_table_number(encounter, data, str(name), value)
            updates[table] = data[table]
            continue
        if not owner:
            key = require_match(key, [*ruling_fields, *top_level_keys], "ruling")
            (updates.setdefault("rulings", {}) if key in ruling_fields else updates)[key] = value
            continue
        key = require_match(
            key, [*sheet_fields, *meter_names], "number or meter"
        )  # prefers an exact match
        for side in SIDES:
            for sheet in updates.setdefault(side, data[side]):
                if normalize_key(owner) not in {side, normalize_key(sheet["name"])}:
                    continue
                if key in sheet_fields:
                    sheet[key] = value
                else:
                    initial_meters = sheet.setdefault("meters", {})
                    initial_meters[find_match(key, initial_meters) or key] = value
    return updates
