"""A Position as JSON: in full, or as a delta from the previous one."""

from collections.abc import Mapping
from functools import cache
from typing import Any, get_args, get_origin, get_type_hints

from pydantic import TypeAdapter, ValidationError

from kit.engine.model import get_matching_value, normalize_key
from kit.engine.position import Face

SPLICE_KEY = "~"


def encode_value(value: Any, faces: dict[str, Face]) -> Any:
    """Return `value` with tuples as lists and each Face as its id. Add each Face to `faces`."""
    if type(value) is Face:
        return faces.setdefault(value.id, value).id
    return [encode_value(item, faces) for item in value] if isinstance(value, tuple) else value


def compute_delta(old: Any, new: Any, faces: dict[str, Face]) -> Any:
    """Return the JSON delta from `old` to `new`.

    A changed tuple is `{index: delta}`, or `{"~": [start, stop, *items]}` if its length changed.
    """
    if not (isinstance(old, tuple) and isinstance(new, tuple)) or type(new) is Face:
        return encode_value(new, faces)
    if len(old) == len(new):
        return {
            index: compute_delta(old_item, new_item, faces)
            for index, (old_item, new_item) in enumerate(zip(old, new, strict=True))
            if old_item is not new_item and old_item != new_item
        }
    prefix_length, suffix_length, min_length = 0, 0, min(len(old), len(new))
    while prefix_length < min_length and old[prefix_length] == new[prefix_length]:
        prefix_length += 1
    while (
        prefix_length + suffix_length < min_length
        and old[-1 - suffix_length] == new[-1 - suffix_length]
    ):
        suffix_length += 1
    if not prefix_length + suffix_length:
        return encode_value(new, faces)
    inserted = encode_value(new[prefix_length : len(new) - suffix_length], faces)
    return {SPLICE_KEY: [prefix_length, len(old) - suffix_length, *inserted]}


def apply_delta(value_type: Any, old: Any, delta: Any, faces: Mapping[str, Face]) -> Any:
    """Apply `delta` to `old`. A bad delta raises LookupError, TypeError or ValueError."""
    if value_type is Face:
        return get_matching_value(delta, faces, "card")
    field_types, item_type = get_member_types(value_type)
    if not (field_types or item_type):
        try:
            return get_type_adapter(value_type).validate_python(delta)
        except ValidationError:  # possibly an unnormalized literal, such as " Party"
            if not isinstance(delta, str):
                raise
            return get_type_adapter(value_type).validate_python(normalize_key(delta))
    if isinstance(delta, list):
        items = [
            apply_delta(item_type or field_types[index], None, item, faces)
            for index, item in enumerate(delta)
        ]
    elif not isinstance(delta, dict):
        raise TypeError(f"A delta of a tuple must be a list or a dict, not {delta!r}.")
    elif item_type and SPLICE_KEY in delta:
        start, stop, *inserted = delta[SPLICE_KEY]
        items = [
            *old[: int(start)],
            *apply_delta(value_type, None, inserted, faces),
            *old[int(stop) :],
        ]
    else:
        items = list(old)
        for key, item in delta.items():
            index = int(key)
            items[index] = apply_delta(item_type or field_types[index], items[index], item, faces)
    return value_type(*items) if field_types else tuple(items)


@cache
def get_member_types(value_type: Any) -> tuple[tuple[Any, ...], Any]:
    """Return the field types of a named tuple and the item type of a variable-length tuple."""
    if get_origin(value_type) is tuple:
        return (), get_args(value_type)[0]
    is_named_tuple = hasattr(value_type, "_fields")
    return tuple(get_type_hints(value_type).values()) if is_named_tuple else (), None


@cache
def get_type_adapter(value_type: Any) -> TypeAdapter[Any]:
    return TypeAdapter(value_type)
