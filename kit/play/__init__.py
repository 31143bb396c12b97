"""Playing one game: loading its encounter, stepping, undoing and branching."""

from kit.imports import create_submodule_getter

__getattr__ = create_submodule_getter(__name__)
