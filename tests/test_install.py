"""The contents of the built wheel."""

import subprocess
import sys
from zipfile import ZipFile

from tests.browser.harness import ROOT


def test_wheel_contains_notebooks_and_data_files(tmp_path):
    command = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(command, cwd=ROOT, check=True, capture_output=True)
    packaged_paths = ZipFile(next(tmp_path.glob("*.whl"))).namelist()
    expected_paths = [f"kit/notebooks/{path.name}" for path in ROOT.glob("notebooks/*.ipynb")]
    for extension in ("toml", "css", "js"):
        expected_paths += [
            path.relative_to(ROOT).as_posix() for path in ROOT.glob(f"kit/**/*.{extension}")
        ]
    assert set(expected_paths) - set(packaged_paths) == set()
    assert any(name.endswith("voila/templates/turnkit/index.html.j2") for name in packaged_paths)
