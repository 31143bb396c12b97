"""Which games exist, with their scenarios and courses. Only this package imports `kit.systems`."""

from kit.imports import create_submodule_getter

__getattr__ = create_submodule_getter(__name__)
