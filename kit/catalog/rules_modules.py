"""Importing a game directory's `rules.py`, in this process or in a simulation worker."""

import linecache
import sys
from hashlib import sha256
from pathlib import Path
from traceback import extract_tb
from types import ModuleType
from typing import NamedTuple

from kit.catalog.entries import SystemType
from kit.catalog.toml_files import BadFile
from kit.engine import System, require_match

SOURCE_ATTRIBUTE = "__rules_source__"


class RulesSource(NamedTuple):
    """Everything that another process needs to create the same module."""

    module_name: str  # holds a digest, so an edited file gives a new module
    path: str
    content: bytes
    class_name: str
    attributes: tuple[tuple[str, str], ...]  # id, title, about and credit from game.toml


def read_rules_source(path: Path, class_name: str, attributes: dict[str, str]) -> RulesSource:
    contents = [file.read_bytes() for file in sorted(path.parent.glob("[!.]*.py"))]
    digest = sha256(ascii((str(path), contents, class_name, attributes)).encode()).hexdigest()
    module_name = f"turnkit_rules_{digest[:12]}"
    return RulesSource(
        module_name, str(path), path.read_bytes(), class_name, (*attributes.items(),)
    )


def load_rules_class(source: RulesSource) -> SystemType:
    """Run `source` once, and return its class. Raise `BadFile`, with the line, if it fails."""
    module = sys.modules.get(source.module_name) or execute_module(source)
    classes = {
        name: value
        for name, value in vars(module).items()
        if isinstance(value, type)
        and issubclass(value, System)
        and value.__module__.partition(".")[0] == source.module_name
    }
    system_type = classes[require_match(source.class_name, classes, "System subclass")]
    for name, value in source.attributes:
        setattr(system_type, name, value)
    return system_type


def execute_module(source: RulesSource) -> ModuleType:
    """Run `source` as a package, so that `from . import bots` finds the files beside it."""
    module = sys.modules[source.module_name] = ModuleType(source.module_name)
    module.__file__, module.__path__ = source.path, [str(Path(source.path).parent)]
    module.__package__ = source.module_name
    setattr(module, SOURCE_ATTRIBUTE, source)
    linecache.checkcache(source.path)
    try:
        exec(compile(source.content, source.path, "exec"), vars(module))
    except (Exception, SystemExit) as error:
        del sys.modules[source.module_name]
        frames = [item for item in extract_tb(error.__traceback__) if item.filename == source.path]
        location = f"line {frames[-1].lineno}: " if frames else ""
        raise BadFile(f"{source.path}: {location}{type(error).__name__}: {error}") from error
    return module


def find_rules_source(module_name: str) -> RulesSource | None:
    """Return the source of the rules module that is, or contains, the module `module_name`."""
    return getattr(sys.modules.get(module_name.partition(".")[0]), SOURCE_ATTRIBUTE, None)
