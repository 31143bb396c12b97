"""Hosts carry messages and HTML between controllers and pages."""

from kit.imports import create_submodule_getter

__getattr__ = create_submodule_getter(__name__)
