"""Reports, summaries and DataFrames of a whole playtest. Nothing in them is redacted."""

from kit.imports import create_submodule_getter

__getattr__ = create_submodule_getter(__name__)
