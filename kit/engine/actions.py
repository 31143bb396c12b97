"""The actions that a system class is known to have before any fight is played."""

from collections.abc import Iterator
from types import FunctionType, ModuleType

from kit.engine.questions import Action, iter_actions


def iter_system_actions(system_type: type) -> Iterator[Action]:
    """Yield the declared `actions` of each class in the MRO of `system_type`.

    For a class that declares none, such as a variant in a notebook, yield the actions among the
    globals that its methods can reach, directly or through an imported module.
    """
    for class_type in system_type.__mro__:
        if "actions" in vars(class_type):
            yield from vars(class_type)["actions"]
            continue
        members = (getattr(member, "__func__", member) for member in vars(class_type).values())
        functions = (member for member in members if isinstance(member, FunctionType))
        for namespace in {id(item.__globals__): item.__globals__ for item in functions}.values():
            modules = [vars(item) for item in namespace.values() if isinstance(item, ModuleType)]
            yield from iter_actions([namespace, *modules])
