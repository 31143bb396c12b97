"""After only `import kit`, every documented path resolves and every signature can be read."""

import inspect
import json
import pkgutil
import re
import subprocess
import sys
from functools import cached_property
from operator import attrgetter
from pathlib import Path

import pytest

import kit

ROOT = Path(__file__).parents[1]
PLACEHOLDER_PATHS = {"kit.systems.my_game"}


def find_documented_paths():
    texts = [path.read_text("utf-8") for path in (ROOT / "README.md", *ROOT.glob("docs/*.md"))]
    for path in ROOT.glob("notebooks/*.ipynb"):
        texts += ["".join(cell["source"]) for cell in json.loads(path.read_bytes())["cells"]]
    return set(re.findall(r"\bkit(?:\.[A-Za-z_]\w*)+", "\n".join(texts))) - PLACEHOLDER_PATHS


def run_python(*arguments):
    process = subprocess.run([sys.executable, *arguments], capture_output=True, text=True)
    assert process.returncode == 0, process.stderr
    return process.stdout


def iter_public_callables(module):
    for name, value in vars(module).items():
        if name.startswith("_") or getattr(value, "__module__", None) != module.__name__:
            continue
        if inspect.isclass(value):
            # Internal control-flow exceptions keep a builtin's constructor, which has no signature.
            if name in kit.__all__ or not issubclass(value, BaseException):
                yield f"{module.__name__}.{name}", value
            for member_name, member in list(vars(value).items()):
                if isinstance(member, property | cached_property):
                    member = member.fget if isinstance(member, property) else member.func
                is_public = not member_name.startswith("_") or member_name.endswith("__")
                if is_public and inspect.isfunction(member := inspect.unwrap(member)):
                    yield f"{module.__name__}.{name}.{member_name}", member
        elif callable(value):
            yield f"{module.__name__}.{name}", value


def read_all_signatures(package):
    """Return each public callable's signature, reaching submodules only by attribute access."""
    signatures = {}
    for module_info in pkgutil.iter_modules(package.__path__):
        module = getattr(package, module_info.name)
        for path, value in iter_public_callables(module):
            signatures[path] = str(inspect.signature(value))
        if module_info.ispkg:
            signatures |= read_all_signatures(module)
    return signatures


def test_public_names_in_the_docs_exist():
    paths = {path for path in find_documented_paths() if path.split(".")[1] in kit.__all__}
    assert {"kit.Game", "kit.Lesson.cut"} <= paths
    assert all(callable(attrgetter(path.removeprefix("kit."))(kit)) for path in paths)


@pytest.mark.parametrize(
    "path",
    sorted(path for path in find_documented_paths() if path.split(".")[1] not in kit.__all__),
)
def test_documented_submodule_path_resolves_in_a_fresh_process(path):
    assert run_python("-c", f"import kit; print({path} is not None)") == "True\n"


def test_every_signature_is_readable_in_a_fresh_process():
    signatures, loaded_modules = json.loads(run_python(__file__))
    assert signatures["kit.export.frames.notes_frame"] == "(playtests: Playtests) -> DataFrame"
    assert {"kit.sim.runs.Run.to_frame", "kit.catalog.toml_files.BadFile"} <= set(signatures)
    assert {"pandas", "matplotlib"}.isdisjoint(loaded_modules)


def test_importing_kit_loads_no_subpackage():
    code = "import kit, sys; print(*sorted(m for m in sys.modules if m.startswith('kit')))"
    assert run_python("-c", code).split() == ["kit"]


@pytest.mark.parametrize("path", ["simulat", "views.tabels", "engine.Rulez", "play.__pycache__"])
def test_unknown_attribute_raises_attribute_error(path):
    with pytest.raises(AttributeError, match=path.rpartition(".")[2]):
        attrgetter(path)(kit)


if __name__ == "__main__":
    print(json.dumps([read_all_signatures(kit), list(sys.modules)]))
