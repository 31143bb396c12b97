"""Regenerate the rules pages, the key reference and the notebooks' outputs from the code.

python docs/regenerate.py [NOTEBOOK...]
"""

import sys
from pathlib import Path

import key_reference
import nbformat
from nbclient import NotebookClient

import kit
from kit.systems import REGISTRY

ROOT = Path(__file__).parents[1]


def execute_notebook(path: Path) -> None:
    """Execute and overwrite `path`. Keep only widgets' static output, which needs no kernel."""
    notebook = nbformat.read(path, as_version=4)
    kept_metadata = {key: notebook.metadata[key] for key in ("title", "kernelspec")}
    NotebookClient(
        notebook,
        record_timing=False,
        store_widget_state=False,
        resources={"metadata": {"path": path.parent}},
    ).execute()
    notebook.metadata = kept_metadata | {"language_info": {"name": "python"}}
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            output.get("data", {}).pop("application/vnd.jupyter.widget-view+json", None)
            output.get("metadata", {}).pop("application/vnd.jupyter.widget-view+json", None)
    nbformat.write(notebook, path)


if __name__ == "__main__":
    notebook_paths = [Path(name) for name in sys.argv[1:]]
    for system in [] if notebook_paths else REGISTRY:
        page_path = ROOT / "docs" / "rules" / f"{system}.md"
        page_path.write_text(kit.rules(system).markdown(), encoding="utf-8")
    if not notebook_paths:
        key_reference.PAGE_PATH.write_text(key_reference.generate_page(), encoding="utf-8")
    for path in notebook_paths or sorted(ROOT.glob("notebooks/*.ipynb")):
        execute_notebook(path)
        print(path.name)
