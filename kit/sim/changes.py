"""The differences between two plans, each of which can be reverted alone."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, Literal, NamedTuple

from kit.catalog.discovery import get_system_type
from kit.engine import SIDES, Encounter, normalize_key
from kit.play import encounters
from kit.sim.plans import Plan

type Path = tuple[str | int, ...]  # keys and indexes into an encounter's dump

CONTENT_NOUNS = {"abilities": "ability", "effects": "effect", "cards": "card"}  # by table
LIST_NOUNS = {"abilities": "ability", "deck": "card", "hand": "card"}  # by the key's last word
IGNORED_KEYS = ("title", "about", "format", "bots")


class Change(NamedTuple):
    """A "structure" change is another system, roster or series, and always affects the fights."""

    kind: Literal["value", "system", "bot", "structure"]
    name: str  # as in `numbers`, or else the class name or the side
    path: Path = ()
    content: tuple[str, str] | None = None  # the noun and id of an ability, effect or card


def list_changes(plan: Plan, baseline: Plan) -> list[Change]:
    changes = [Change("bot", side) for side in SIDES if plan.bots[side] != baseline.bots[side]]
    system_type, baseline_type = get_declared_type(plan), get_declared_type(baseline)
    if len(plan.legs) != len(baseline.legs) or not (
        system_type.id == baseline_type.id or issubclass(system_type, baseline_type)
    ):
        return [*changes, Change("structure", "encounter")]
    if system_type is not baseline_type:
        changes.append(Change("system", system_type.__name__))
    for leg, baseline_leg in zip(plan.legs, baseline.legs, strict=True):
        changes += iter_value_changes(leg, baseline_leg)
    return list(dict.fromkeys(changes))


def get_declared_type(plan: Plan) -> Any:
    return plan.system_type.get_declared_type()


def iter_value_changes(leg: Encounter[Any, Any], baseline: Encounter[Any, Any]) -> Iterator[Change]:
    data, baseline_data = leg.model_dump(mode="json"), baseline.model_dump(mode="json")
    set_data, baseline_set_data = leg.dump_set_fields(), baseline.dump_set_fields()
    for path in iter_different_paths(data, baseline_data):
        table, *keys = path
        # A field that neither encounter sets differs only by its default, such as a stat's.
        if table in (*IGNORED_KEYS, "system") or (
            get_value(set_data, path) == get_value(baseline_set_data, path)
        ):
            continue
        if table in SIDES and keys:
            name = ".".join([data[table][keys[0]]["name"], *map(str, keys[1:])])
        else:
            name = format_path(path[table == "rulings" :])
        if table in SIDES and (not keys or keys[1:] == ["count"]):
            yield Change("structure", name)
        elif table in CONTENT_NOUNS and keys:
            yield Change("value", name, path, (CONTENT_NOUNS[str(table)], normalize_key(keys[0])))
        elif noun := get_list_noun(path[-1]):
            items, baseline_items = (get_value(dump, path) or () for dump in (data, baseline_data))
            ids = sorted({*map(normalize_key, items)} ^ {*map(normalize_key, baseline_items)})
            yield from [Change("value", name, path, (noun, id_)) for id_ in ids] or [
                Change("value", name, path)
            ]
        else:
            yield Change("value", name, path)


def get_list_noun(key: object) -> str | None:
    """Return the noun for the content that a list called `key` names, such as "card"."""
    return LIST_NOUNS.get(str(key).rpartition("_")[2])


def format_path(path: Path) -> str:
    """Return `path` as a name for `numbers`, in which indexes are one-based."""
    return ".".join(str(key + 1 if isinstance(key, int) else key) for key in path)


def iter_different_paths(value: Any, other: Any, path: Path = ()) -> Iterator[Path]:
    if value == other:
        return
    if len(path) == 1 and path[0] in CONTENT_NOUNS:  # an encounter without content has no table
        value, other = value or {}, other or {}
    if isinstance(value, dict) and isinstance(other, dict):
        for key in other | value:
            yield from iter_different_paths(value.get(key), other.get(key), (*path, key))
    elif (names := list_row_names(value)) and names == list_row_names(other):
        for index, (row, other_row) in enumerate(zip(value, other, strict=True)):
            yield from iter_different_paths(row, other_row, (*path, index))
    else:
        yield path


def list_row_names(value: Any) -> list[Any] | None:
    """Return each row's name, or None for a row without one, if `value` is a list of dicts."""
    is_table = isinstance(value, list) and all(isinstance(row, dict) for row in value)
    return [row.get("name") for row in value] if is_table else None


def get_value(data: Any, path: Path) -> Any:
    """Return the value at `path`, or None if there is none."""
    for key in path:
        try:
            data = data[key]
        except LookupError, TypeError:
            return None
    return data


def revert_change(plan: Plan, baseline: Plan, change: Change) -> Plan:
    """Return `plan` without a "value" or "system" change. Raise ValueError if that is invalid."""
    system_type = get_declared_type(baseline if change.kind == "system" else plan)
    legs = []
    for leg, baseline_leg in zip(plan.legs, baseline.legs, strict=True):
        data = leg.dump_set_fields()
        if change.path:
            set_value(data, change.path, get_value(baseline_leg.dump_set_fields(), change.path))
        legs.append(encounters.encounter(data, variant=system_type))  # it omits each None
    return replace(plan, legs=tuple(legs), system_type=get_system_type(legs[0]))


def set_value(data: Any, path: Path, value: Any) -> None:
    for key in path[:-1]:
        data = data.setdefault(key, {}) if isinstance(data, dict) else data[key]
    data[path[-1]] = value
