"""Turnkit: learn and playtest tabletop-RPG turn systems.

The public names are listed in `__init__.pyi`. Each name and each submodule is imported when first
used, so that the engine loads no widget library.
"""

import lazy_loader

_get_public_name, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


def __getattr__(name: str) -> object:
    if name in __all__:
        return _get_public_name(name)
    from kit.imports import create_submodule_getter  # noqa: PLC0415 - keeps `import kit` fast

    return create_submodule_getter(__name__)(name)
