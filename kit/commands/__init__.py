"""Subcommands of `turnkit`. Each imports lazily, to minimize startup time."""

from kit.imports import create_submodule_getter

__getattr__ = create_submodule_getter(__name__)
