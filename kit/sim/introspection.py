"""The parts of one class or object that decide how it behaves, for a snapshot."""

import copyreg
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import fields
from functools import cached_property, lru_cache
from types import (
    BuiltinFunctionType,
    FunctionType,
    GetSetDescriptorType,
    MappingProxyType,
    MemberDescriptorType,
    MethodType,
    ModuleType,
)
from typing import Any

from pydantic import BaseModel

from kit.sim.habits import Habit
from kit.sim.libraries import is_library

type Members = Iterator[tuple[str, object]]  # each value with its label

CACHE_TYPE = type(lru_cache(len))
IGNORED_TYPES = frozenset({GetSetDescriptorType, MappingProxyType, MemberDescriptorType})
METHOD_TYPES = (FunctionType, classmethod, staticmethod, property)
# Class attributes that Python and pydantic fill in lazily, or that pickling does not preserve.
IGNORED_ATTRIBUTES = frozenset({"_abc_impl", "__annotate__", "__annotate_func__"})
MEMORY_ADDRESS = re.compile(r"0x[0-9a-f]+")


class UnverifiableError(Exception):
    """Something reachable has an input or a state that a snapshot cannot describe."""


def is_trusted(module_name: str) -> bool:
    return module_name.partition(".")[0] == "kit" or is_library(module_name)


def is_dunder(name: str) -> bool:
    return name.startswith("__") and name.endswith("__")


def get_library_name(value: Any) -> str | None:
    """Return the dotted name of a library's module, class or function, and otherwise None."""
    if isinstance(value, ModuleType):
        return value.__name__ if is_library(value.__name__) else None
    if not callable(value):
        return None
    module_name, name = getattr(value, "__module__", None), getattr(value, "__qualname__", "")
    if not module_name or not is_library(module_name):
        return None
    is_exported = getattr(sys.modules.get(module_name), name, None) is value
    is_builtin_type = isinstance(value, type) and module_name == "builtins"
    return f"{module_name}.{name}" if is_exported or is_builtin_type else None


def get_immutable_parts(value: Any) -> tuple[object, ...] | None:
    """Return the parts of an immutable object that is compared by value, and otherwise None."""
    value_type = type(value)
    if value_type is tuple:
        return "tuple", *value
    if isinstance(value, tuple) and not hasattr(value, "__dict__"):
        return value_type, *value
    if value_type in {range, slice}:
        return value_type, value.start, value.stop, value.step
    if value_type is frozenset:
        return value_type, *sort_elements(value)
    if value_type in {MethodType, BuiltinFunctionType}:
        return value_type, value.__self__, getattr(value, "__func__", value.__name__)
    if value_type in {classmethod, staticmethod}:
        return value_type, value.__func__
    if value_type is property:
        return value_type, value.fget, value.fset, value.fdel
    if value_type is cached_property:
        return value_type, value.func
    if value_type.__module__ == "typing":
        return (MEMORY_ADDRESS.sub("", repr(value)),)  # `Annotated` may hold a validator
    if value_type.__module__ == "dataclasses" and not getattr(value, "__dict__", True):
        return (value_type,)  # a sentinel, which pickling copies
    options = getattr(value_type, "__dataclass_params__", None)
    if options and options.frozen and options.eq:
        return value_type, *(getattr(value, field.name) for field in fields(value))
    if isinstance(value, BaseModel) and value.model_config.get("frozen"):
        values = (getattr(value, name) for name in value_type.model_fields)
        return value_type, frozenset(value.model_fields_set), value.__pydantic_private__, *values
    return None


def sort_elements(elements: set[Any] | frozenset[Any]) -> list[Any]:
    return sorted(elements, key=lambda element: MEMORY_ADDRESS.sub("", repr(element)))


def iter_class_members(class_: type) -> Members:
    label, namespaces = class_.__qualname__, [vars(base) for base in class_.__mro__[1:]]
    yield label, (type(class_), *class_.__bases__)
    for name, value in sorted(vars(class_).items()):
        if name in IGNORED_ATTRIBUTES or type(value) in IGNORED_TYPES:
            continue
        inherited = next((namespace[name] for namespace in namespaces if name in namespace), ...)
        if value is inherited:  # pickling drops it
            continue
        if not is_dunder(name) or isinstance(value, METHOD_TYPES):
            yield f"{label}.{name}", (name, value)
    if issubclass(class_, BaseModel):
        for name, field in class_.model_fields.items():
            default = field.default
            if type(default) in {dict, list, set}:  # each instance gets a copy
                default = get_state(default, label)
            yield f"{label}.{name}", (name, default, field.default_factory)


def get_state(instance: Any, label: str) -> tuple[object, ...]:
    """Return the contents of an object that may be mutable."""
    instance_type = type(instance)
    if instance_type is list:
        return tuple(instance)
    if instance_type in {dict, MappingProxyType}:
        return tuple(instance.items())
    if instance_type is set:
        return tuple(sort_elements(instance))
    if instance_type is CACHE_TYPE:
        return (instance.__wrapped__,)
    if instance_type is ContextVar:
        with suppress(LookupError):  # unset and without a default, which is reported below
            return (instance.get(),)
    if instance_type is Habit:  # `validated_system_ids` is only a cache
        return tuple(item for item in vars(instance).items() if item[0] != "validated_system_ids")
    try:
        reduce = copyreg.dispatch_table.get(instance_type)
        reduced = reduce(instance) if reduce else instance.__reduce_ex__(4)
    except TypeError:
        raise UnverifiableError(
            f"{label} holds a {instance_type.__qualname__}, whose state cannot be read"
        ) from None
    if isinstance(reduced, str):
        return (reduced,)
    # A designer's `__getstate__` may omit attributes that decide the result.
    attributes = None if is_trusted(instance_type.__module__) else object.__getstate__(instance)
    return *(tuple(part) if isinstance(part, Iterator) else part for part in reduced), attributes
