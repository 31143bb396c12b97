"""Which modules a snapshot identifies by name, and which of those a designer's code may use."""

import sys
from functools import cache

# Their results depend only on their arguments.
PURE_LIBRARIES = frozenset({
    "abc", "annotated_types", "array", "bisect", "builtins", "cmath", "collections", "contextlib",
    "copy", "copyreg", "dataclasses", "enum", "fractions", "functools", "hashlib", "heapq",
    "itertools", "math", "numbers", "numpy", "operator", "pydantic", "pydantic_core",
    "re", "reprlib", "statistics", "string", "struct", "textwrap", "types", "typing",
    "unicodedata",
})  # fmt: skip
IMPURE_PREFIXES = (
    "builtins.__import__.", "builtins.eval.", "builtins.exec.", "builtins.globals.",
    "builtins.hash.", "builtins.input.", "numpy.random.",
)  # fmt: skip
LIBRARIES = PURE_LIBRARIES | sys.stdlib_module_names | {"icepool", "markupsafe", "pandas"}


def is_library(name: str) -> bool:
    """Whether the dotted `name` is in a library, whose code a snapshot does not read."""
    return name.partition(".")[0] in LIBRARIES


@cache
def is_pure(name: str) -> bool:
    """Whether the library object with this dotted `name` neither has nor holds any hidden input."""
    package_name = name.partition(".")[0].lstrip("_")  # `_operator` implements `operator`
    return package_name in PURE_LIBRARIES and not any(
        f"{name}.".startswith(prefix) or prefix.startswith(f"{name}.") for prefix in IMPURE_PREFIXES
    )
