"""Abilities and effects as data, and the one interpreter that plays them in every system."""

from kit.imports import create_submodule_getter

__getattr__ = create_submodule_getter(__name__)
