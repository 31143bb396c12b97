"""Pickling that preserves the identity of the constants of imported modules.

Rules test `action is ATTACK`. A plain pickle of a notebook's bot would copy the `ATTACK` that it
imported, and the test would be false in a worker. So each such constant is pickled as its address.
"""

import pickle
from collections import deque
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from importlib import import_module
from io import BytesIO
from types import FunctionType, ModuleType
from typing import Any

from pydantic import BaseModel

from kit.catalog.rules_modules import find_rules_source, load_rules_class
from kit.sim.snapshots import SCALAR_TYPES, Address

UNCOPIED_TYPES = (*SCALAR_TYPES, tuple, type, FunctionType, ModuleType)


def get_children(value: Any) -> tuple[object, ...]:
    """Return the objects that `value` holds, in an order that is the same in every process."""
    if isinstance(value, tuple | list):
        return tuple(value)
    if isinstance(value, dict):
        return *value, *value.values()
    if isinstance(value, staticmethod | classmethod):
        return (value.__func__,)
    if isinstance(value, FunctionType):
        cell_values = (cell.cell_contents for cell in value.__closure__ or ())
        return value.__defaults__, value.__kwdefaults__, *cell_values
    if isinstance(value, BaseModel):
        return tuple(getattr(value, name) for name in type(value).model_fields)
    if is_dataclass(type(value)):
        return tuple(getattr(value, field.name, None) for field in fields(value))
    return ()


def index_constants(imported_values: Mapping[Address, object]) -> dict[int, Address]:
    """Map the `id` of each object to be pickled by reference to its address.

    These are the module globals in `imported_values` that pickling would copy, and the dataclass
    and model instances nested in any of its values, such as a system's `actions` and `rules`.
    """
    addresses: dict[int, Address] = {}
    visited_ids, queue = set[int](), deque(imported_values.items())
    while queue:
        address, value = queue.popleft()
        is_copied_global = len(address) == 2 and not isinstance(value, UNCOPIED_TYPES)
        if is_copied_global or is_dataclass(type(value)) or isinstance(value, BaseModel):
            addresses.setdefault(id(value), address)
        if id(value) not in visited_ids:
            visited_ids.add(id(value))
            queue += [((*address, index), child) for index, child in enumerate(get_children(value))]
    return addresses


def serialize_object(root: object, imported_values: Mapping[Address, object]) -> bytes:
    """Pickle `root`, with a notebook's definitions by value and imported constants by address."""
    import cloudpickle  # type: ignore[import-untyped]  # noqa: PLC0415

    addresses = index_constants(imported_values)

    class AddressPickler(cloudpickle.Pickler):  # type: ignore[misc]
        def persistent_id(self, value: object) -> list[Any] | None:
            return [*addresses[id(value)]] if id(value) in addresses else None

    buffer = BytesIO()
    module_names = dict.fromkeys(address[0] for address in imported_values)
    pickle.dump([*dict.fromkeys(filter(None, map(find_rules_source, module_names)))], buffer)
    AddressPickler(buffer).dump(root)
    return buffer.getvalue()


class AddressUnpickler(pickle.Unpickler):
    def persistent_load(self, address: Address) -> object:
        module_name, *path = address
        value: object = import_module(module_name)
        for key in path:
            value = vars(value)[key] if isinstance(key, str) else get_children(value)[key]
        return value


def deserialize_object(payload: bytes) -> Any:
    buffer = BytesIO(payload)
    for source in pickle.load(buffer):  # a game's rules.py, which no import statement finds
        load_rules_class(source)
    return AddressUnpickler(buffer).load()
