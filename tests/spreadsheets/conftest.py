from pathlib import Path

import pytest


@pytest.fixture
def write_file(tmp_path, monkeypatch):
    """Return a function that writes text or bytes to a file, and returns its relative path."""
    monkeypatch.chdir(tmp_path)

    def write_content(content, name="roster.csv"):
        Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    return write_content
