"""Editable copies of the bundled notebooks."""

import shutil
from pathlib import Path

import nbformat
from nbformat.sign import NotebookNotary

from kit.hosts.server import NOTEBOOK_DIRECTORY


def copy_notebooks(output_directory: Path) -> list[Path]:
    """Copy each notebook missing from `output_directory`. Return existing paths that differ."""
    modified_paths = []
    for source in sorted(NOTEBOOK_DIRECTORY.glob("[!.]*")):
        destination = output_directory / source.name
        if not destination.exists():
            output_directory.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, destination)
        elif destination.read_bytes() != source.read_bytes():
            modified_paths.append(destination)
        if source.suffix == ".ipynb":
            # JupyterLab shows saved boards with their styles only in a notebook that it trusts.
            NotebookNotary().sign(nbformat.read(source, as_version=4))  # type: ignore[no-untyped-call]
    return modified_paths
