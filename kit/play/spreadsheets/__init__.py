"""Rosters, abilities, cards and effects in CSV, xlsx and ods files."""

from kit.imports import create_submodule_getter

__getattr__ = create_submodule_getter(__name__)
