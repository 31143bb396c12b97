"""A process-independent description of all the code and data reachable from an object.

Two processes with equal snapshots of a function and its arguments compute the same result, and a
call that leaves the snapshot unchanged has kept no state. The traversal follows bytecode, globals,
closures, defaults, classes and instances, and stops at libraries.
"""

import builtins
import sys
from functools import lru_cache
from hashlib import sha256
from itertools import zip_longest
from types import CodeType, FunctionType, ModuleType
from typing import Any

from kit.sim.introspection import (
    IGNORED_ATTRIBUTES,
    Members,
    UnverifiableError,
    get_immutable_parts,
    get_library_name,
    get_state,
    is_dunder,
    is_trusted,
    iter_class_members,
)
from kit.sim.libraries import is_library, is_pure
from kit.sim.references import find_references

# A module name, then attribute names, then indexes into `pickling.get_children`.
type Address = tuple[str, *tuple[str | int, ...]]
type Entry = tuple[str, str]  # a label for messages, and the description of its value

SCALAR_TYPES = frozenset({type(None), type(...), bool, int, float, complex, str, bytes})
# Described by name: a plan holds its classes, so a worker needs no registered game; and the
# parser's classes hold lark's own state.
OPAQUE_MODULES = frozenset({"kit.catalog.registry", "kit.engine.grammar"})


class Snapshot:
    """The `entries` that describe `root`, in breadth-first order.

    An immutable value is described inline. Any other object is a numbered node with entries of its
    own, so the description also records which references share an object.
    """

    def __init__(self, root: object) -> None:
        self.entries: list[Entry] = []
        # The reachable globals and class attributes that a worker obtains by importing a module.
        self.imported_values: dict[Address, object] = {}
        self._descriptions: dict[int, tuple[str, object]] = {}  # holding the object reserves its id
        self._nodes: list[tuple[object, str, bool]] = [([root], "the encounter or a bot", False)]
        # `_is_trusted`: the node belongs to Turnkit or a library, so it may use any library.
        for node, node_label, is_node_trusted in self._nodes:
            self._is_trusted = is_node_trusted
            for label, value in self._iter_members(node, node_label):
                self._label = label
                self.entries.append((label, self._describe_value(value)))

    @property
    def digest(self) -> bytes:
        return sha256(ascii([description for _, description in self.entries]).encode()).digest()

    def find_difference(self, entries: list[Entry]) -> str:
        """Return the label of the first entry whose description differs in `entries`."""
        pairs = zip_longest(self.entries, entries, fillvalue=("", ""))
        return next(entry[0] or other[0] for entry, other in pairs if entry[1] != other[1])

    def _describe_value(self, value: Any) -> str:
        if type(value) in SCALAR_TYPES:
            return repr(value)
        if known := self._descriptions.get(id(value)):
            return known[0]
        if name := get_library_name(value):
            self._require_pure(name)
            return name
        if type(value) is FunctionType and value.__module__ in OPAQUE_MODULES:
            return value.__qualname__
        if type(value) is CodeType:
            description = digest_code(value)
        elif (parts := get_immutable_parts(value)) is not None:
            description = f"({','.join(map(self._describe_value, parts))})"
        else:
            description = f"#{len(self._nodes)}"
            self._nodes.append((value, self._label, self._is_trusted))
        self._descriptions[id(value)] = description, value
        return description

    def _require_pure(self, name: str) -> None:
        if not self._is_trusted and not is_pure(name):
            raise UnverifiableError(
                f"{self._label} uses {name}, whose results can differ between processes"
            )

    def _iter_members(self, node: Any, label: str) -> Members:
        if isinstance(node, FunctionType):
            yield from self._iter_function_members(node)
        elif isinstance(node, type):
            self._is_trusted = is_trusted(node.__module__)
            self._record_class_attributes(node)
            yield from iter_class_members(node)
        elif isinstance(node, ModuleType):
            self._is_trusted = is_trusted(node.__name__)
            for name in sorted(name for name in vars(node) if not is_dunder(name)):
                yield f"{node.__name__}.{name}", (name, self._read_global(vars(node), name))
        else:
            yield label, type(node)
            yield label, get_state(node, label)

    def _iter_function_members(self, function: FunctionType) -> Members:
        code, namespace = function.__code__, function.__globals__
        module_name, label = namespace.get("__name__", ""), function.__qualname__
        self._is_trusted, references = is_trusted(module_name), find_references(code)
        if references.assigned_nonlocals:  # pickling separates the closures that share a cell
            raise UnverifiableError(
                f"{label} keeps state in nonlocal {min(references.assigned_nonlocals)}"
            )
        keyword_defaults = sorted((function.__kwdefaults__ or {}).items())
        yield label, (code, function.__defaults__, *keyword_defaults)
        for name, value in sorted(vars(function).items()):
            if not is_dunder(name):
                yield f"{label}.{name}", (name, value)
        for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
            yield f"{name} in {label}", cell.cell_contents
        if is_library(module_name):  # a decorator's wrapper, whose closure holds the function
            return
        for name, *attributes in references.paths:
            self._label = label
            builtin = getattr(builtins, name, ...)
            value = self._read_global(namespace, name) if name in namespace else builtin
            value = self._resolve_attributes(value, attributes)
            yield f"{'.'.join([name, *attributes])} in {label}", value
        for imported_name, names, level in references.imports:
            self._label = label
            if not level and is_library(imported_name):
                for name in [f"{imported_name}.{name}" for name in names] or [imported_name]:
                    self._require_pure(name)
                continue
            module = __import__(imported_name, namespace, None, names, level)
            for path in [[name] for name in names] or [[]]:
                yield f"{imported_name} in {label}", self._resolve_attributes(module, path)

    def _resolve_attributes(self, value: Any, attributes: list[str]) -> object:
        """Follow `attributes` through modules, so that only the globals in use are described."""
        for name in attributes:
            if not isinstance(value, ModuleType):
                break
            module, value = value, getattr(value, name, ...)
            if is_library(module.__name__):
                self._require_pure(f"{module.__name__}.{name}")
                if not callable(value) and type(value) not in {*SCALAR_TYPES, ModuleType}:
                    return name
            elif name in vars(module):
                self._read_global(vars(module), name)
        return value

    def _read_global(self, namespace: dict[str, Any], name: str) -> object:
        """Return the global, and record it in `imported_values` if its module is importable."""
        value, module_name = namespace[name], namespace.get("__name__", "__main__")
        is_imported = getattr(sys.modules.get(module_name), "__dict__", None) is namespace
        if is_imported and module_name != "__main__":
            self.imported_values[module_name, name] = value
        return value

    def _record_class_attributes(self, class_: type) -> None:
        """Record the attributes of `class_` in `imported_values`, if the class is importable."""
        module_name, path = class_.__module__, class_.__qualname__.split(".")
        resolved: object = sys.modules.get(module_name)
        for name in path:
            resolved = getattr(resolved, "__dict__", {}).get(name)
        if resolved is class_ and module_name != "__main__":
            for name, value in vars(class_).items():
                is_method = isinstance(value, FunctionType) and name not in IGNORED_ATTRIBUTES
                if is_method or not is_dunder(name):
                    keys: list[str | int] = [*path, name]
                    self.imported_values[module_name, *keys] = value


@lru_cache(maxsize=4096)
def digest_code(code: CodeType) -> str:
    """Digest what `code` does, without its file name and line numbers."""
    parts = (
        code.co_code, code.co_exceptiontable, code.co_names, code.co_varnames, code.co_flags,
        code.co_argcount, code.co_kwonlyargcount, Snapshot(code.co_consts).digest,
    )  # fmt: skip
    return sha256(ascii(parts).encode()).hexdigest()
