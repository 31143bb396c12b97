"""Gives a Jupyter server that runs Voila as an extension the same settings as `turnkit`."""

import json
from pathlib import Path

from jupyter_core.paths import jupyter_config_dir

from kit.hosts.server.voila_app import KERNEL_SETTINGS, VOILA_SETTINGS

CONFIG_FILES = {
    "voila.json": {"VoilaConfiguration": VOILA_SETTINGS},
    "jupyter_server_config.json": {
        "MappingKernelManager": KERNEL_SETTINGS | {"cull_idle_timeout": 3600},  # for unsaved work
        "ServerApp": {
            "kernel_websocket_connection_class": "kit.hosts.server.voila_app.NoDelayConnection",
            "jinja_template_vars": {"start_path": "/voila/render/notebooks/start.ipynb"},
        },
    },
}

if __name__ == "__main__":
    config_directory = Path(jupyter_config_dir())
    config_directory.mkdir(parents=True, exist_ok=True)
    for name, settings in CONFIG_FILES.items():
        with (config_directory / name).open("x", encoding="utf-8") as file:  # never overwrites
            json.dump(settings, file, indent=2)
