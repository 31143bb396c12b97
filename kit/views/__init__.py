"""Pure functions from data to HTML and text, for live widgets and saved outputs alike."""

from kit.imports import create_submodule_getter

__getattr__ = create_submodule_getter(__name__)
