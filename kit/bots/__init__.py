"""Bots, apart from each system's own."""

from kit.imports import create_submodule_getter

__getattr__ = create_submodule_getter(__name__)
