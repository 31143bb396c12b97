"""The ipywidgets host, for JupyterLab and Voila."""

from kit.imports import create_submodule_getter

__getattr__ = create_submodule_getter(__name__)
