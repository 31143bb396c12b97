"""Lessons: declarative tasks that are evaluated against a Game."""

from kit.imports import create_submodule_getter

__getattr__ = create_submodule_getter(__name__)
