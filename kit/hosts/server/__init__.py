"""Serves the notebooks as apps, and copies them for editing."""

from pathlib import Path

from kit.imports import create_submodule_getter

__getattr__ = create_submodule_getter(__name__)

MAX_VISITORS = 30

_PACKAGE_DIRECTORY = Path(__file__).parents[2]
# A wheel carries the notebooks inside the package; a checkout has them beside it.
NOTEBOOK_DIRECTORY = (
    _PACKAGE_DIRECTORY / "notebooks"
    if (_PACKAGE_DIRECTORY / "notebooks").is_dir()
    else _PACKAGE_DIRECTORY.parent / "notebooks"
)
