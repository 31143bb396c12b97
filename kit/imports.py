"""Deferred imports: submodules as attributes, and annotations for slow libraries.

An annotation that names a `TYPE_CHECKING` import makes `inspect.signature` raise `NameError`.
Use these aliases instead: they exist at run time, and reading a signature imports nothing.
"""

from collections.abc import Callable
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import icepool
    import matplotlib.axes
    import pandas

type Axes = matplotlib.axes.Axes
type DataFrame = pandas.DataFrame
type Die = icepool.Die[int]


def create_submodule_getter(package_name: str) -> Callable[[str], ModuleType]:
    """Return a module `__getattr__` that imports a submodule of `package_name` on first access."""

    def get_submodule(name: str) -> ModuleType:
        if (
            not name.isidentifier()
            or name.startswith("_")
            or not find_spec(f"{package_name}.{name}")
        ):
            raise AttributeError(f"module {package_name!r} has no attribute {name!r}")
        return import_module(f"{package_name}.{name}")

    return get_submodule
