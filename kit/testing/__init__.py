"""Tests that any game can run on itself. `ConformanceSuite` requires pytest."""

import sys

from kit.imports import create_submodule_getter

if pytest := sys.modules.get("pytest"):
    pytest.register_assert_rewrite(f"{__name__}.conformance")

__getattr__ = create_submodule_getter(__name__)
