"""The names outside itself that a code object uses, read from its bytecode."""

import dis
from functools import lru_cache
from itertools import takewhile
from types import CodeType
from typing import NamedTuple

GLOBAL_OPERATIONS = frozenset({"LOAD_GLOBAL", "STORE_GLOBAL", "DELETE_GLOBAL", "LOAD_NAME"})


class Import(NamedTuple):
    """The arguments of `__import__` for one import statement."""

    module_name: str
    names: tuple[str, ...]
    level: int


class References(NamedTuple):
    paths: tuple[tuple[str, ...], ...]  # a global name, then the attributes read from it
    imports: tuple[Import, ...]
    assigned_nonlocals: frozenset[str]


@lru_cache(maxsize=4096)
def find_references(code: CodeType) -> References:
    """Return the references of `code` and of the code nested in it, in order of appearance."""
    instructions = [item for item in dis.get_instructions(code) if item.opname != "EXTENDED_ARG"]
    paths, imports, assigned = [], [], set()
    for index, instruction in enumerate(instructions):
        operation, name = instruction.opname, instruction.argval
        if operation in GLOBAL_OPERATIONS:
            loads = takewhile(lambda item: item.opname == "LOAD_ATTR", instructions[index + 1 :])
            paths.append((name, *(load.argval for load in loads)))
        elif operation == "IMPORT_NAME":
            level, names = (load.argval for load in instructions[index - 2 : index])
            imports.append(Import(name, names or (), level))
        elif operation in {"STORE_DEREF", "DELETE_DEREF"}:
            assigned.add(name)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            nested = find_references(constant)
            paths += nested.paths
            imports += nested.imports
            assigned |= nested.assigned_nonlocals
    return References(
        tuple(dict.fromkeys(paths)), tuple(imports), frozenset(assigned & {*code.co_freevars})
    )
