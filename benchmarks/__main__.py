"""Print the duration of each feature by interface, system and playtest size.

python -m benchmarks [Python] [Command] [Voila] [JupyterLab] [Apps] [usual] [large] [SYSTEM...]
"""

import sys
from collections import defaultdict
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from subprocess import DEVNULL
from tempfile import TemporaryDirectory

from benchmarks import in_browser, in_python
from benchmarks.playtests import SIZES, generate_playtest
from kit.catalog.discovery import list_course_files
from kit.play.encounters import to_toml
from kit.systems import REGISTRY
from tests.browser.harness import (
    BIN_DIRECTORY,
    build_jupyter_environment,
    launch_chromium,
    run_app_server,
    run_server,
)


def start_interfaces(stack, directory):
    """Start the browser and servers on `stack`. Return each interface's benchmark by name."""
    browser, app = (
        stack.enter_context(launch_chromium()),
        stack.enter_context(run_app_server(directory)),
    )
    lab_command = [BIN_DIRECTORY / "turnkit", "notebooks", directory]
    lab = stack.enter_context(
        run_server(
            *lab_command, env=build_jupyter_environment(directory), stdout=DEVNULL, stderr=DEVNULL
        )
    )
    open_in_voila = partial(in_browser.open_in_voila, browser, app, directory)
    open_in_lab = partial(in_browser.open_in_lab, browser, lab, directory)
    return {
        "Python": in_python.measure_api,
        "Command": in_python.measure_cli,
        "Voila": lambda record_path, _: in_browser.measure_board(open_in_voila, record_path),
        "JupyterLab": lambda record_path, _: in_browser.measure_board(open_in_lab, record_path),
        "Apps": lambda record_path, _: in_browser.measure_apps(open_in_voila, record_path),
    }


def format_cell(duration_ms, baseline_ms=None):
    text = f"{duration_ms:.1f}" if duration_ms < 100 else f"{duration_ms:,.0f}"
    return f"{text} ({duration_ms / baseline_ms:.1f}x)" if baseline_ms else text


def run_benchmarks(filters):
    systems = [name for name in REGISTRY if name in filters] or list(list_course_files())
    rows = defaultdict(list)
    with ExitStack() as stack:
        directory = Path(stack.enter_context(TemporaryDirectory()))
        interfaces = start_interfaces(stack, directory)
        for size in [size for size in SIZES if size.name in filters] or SIZES:
            for system in systems:
                print(size.name, system, file=sys.stderr)
                game, record_path = (
                    generate_playtest(system, size),
                    directory / f"{system}-{size.name}.json",
                )
                game.save(record_path)
                record_path.with_suffix(".toml").write_text(
                    to_toml(game.encounter), encoding="utf-8"
                )
                for interface in [name for name in interfaces if name in filters] or interfaces:
                    for feature, *times in interfaces[interface](record_path, size):
                        rows[feature, interface, size.name].append(format_cell(*times))
                        print(" ", feature, interface, format_cell(*times), file=sys.stderr)
    print("| Feature | Through | Size |", " | ".join(systems), "|")
    print("|---" * (3 + len(systems)) + "|")
    for key in sorted(rows, key=lambda key: (key[0], list(interfaces).index(key[1]))):
        print("|", " | ".join([*key, *rows[key]]), "|")


run_benchmarks(sys.argv[1:])
