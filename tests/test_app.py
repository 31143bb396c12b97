"""The `turnkit` command, and the documentation generated from the code."""

import socket
import subprocess

import pytest

import kit
from kit.hosts.server import NOTEBOOK_DIRECTORY
from kit.hosts.server.copies import copy_notebooks
from tests.browser.harness import BIN_DIRECTORY, ROOT
from tests.support import SYSTEMS


def test_copy_notebooks_preserves_modified_files(tmp_path, monkeypatch):
    monkeypatch.setenv("JUPYTER_DATA_DIR", str(tmp_path / "jupyter"))
    output_directory = tmp_path / "mine"
    assert copy_notebooks(output_directory) == []
    (output_directory / "start.ipynb").write_text("my own")
    (output_directory / "1-conflict-time.ipynb").unlink()
    assert copy_notebooks(output_directory) == [output_directory / "start.ipynb"]
    assert (output_directory / "start.ipynb").read_text() == "my own"
    assert {path.name for path in NOTEBOOK_DIRECTORY.glob("*.ipynb")} <= {
        path.name for path in output_directory.iterdir()
    }


def test_port_in_use_exits_with_error_message():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        command = [BIN_DIRECTORY / "turnkit", "--no-browser", f"--port={port}"]
        result = subprocess.run(command, capture_output=True, text=True, check=False, timeout=60)
    assert result.returncode == 1
    assert result.stderr.startswith(f"turnkit: Cannot use port {port}")


@pytest.mark.parametrize("system", SYSTEMS)
def test_rules_pages_match_generated_markdown(system):
    actual = (ROOT / "docs" / "rules" / f"{system}.md").read_text(encoding="utf-8")
    assert actual == kit.rules(system).markdown(), "Run: python docs/regenerate.py"
