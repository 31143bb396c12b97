"""First-visit load time of each bundled app, against the one-Button baseline page.

python -m benchmarks.pages
"""

import shutil
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.clicks import BASELINE_CELL, time_page_load
from kit.hosts.server import NOTEBOOK_DIRECTORY
from tests.browser.harness import launch_chromium, run_app_server, write_notebook

SAMPLE_COUNT = 3


def run_benchmark():
    with (
        TemporaryDirectory() as directory,
        run_app_server(directory) as app,
        launch_chromium() as browser,
    ):
        shutil.copytree(NOTEBOOK_DIRECTORY, directory, dirs_exist_ok=True)
        write_notebook(Path(directory, "floor.ipynb"), BASELINE_CELL)

        def measure_load_seconds(name, selector):
            page, duration = time_page_load(browser, f"{app.url}/voila/render/{name}", selector)
            page.wait_for_timeout(300)
            page.goto("about:blank")
            page.wait_for_timeout(500)  # for its kernel to stop
            page.context.close()
            return duration

        print("| Page | Seconds | One Button | Ratio |\n|---|---|---|---|")
        for path in sorted(NOTEBOOK_DIRECTORY.glob("*.ipynb")):
            samples = [
                (
                    measure_load_seconds(path.name, ".tk"),
                    measure_load_seconds("floor.ipynb", ".widget-button"),
                )
                for _ in range(SAMPLE_COUNT)
            ]
            measured, baseline = map(median, zip(*samples, strict=True))
            print(
                f"| {path.stem} | {measured:.2f} | {baseline:.2f} | {measured / baseline:.2f}x |",
                flush=True,
            )


if __name__ == "__main__":
    run_benchmark()
