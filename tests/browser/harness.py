"""Loopback servers and Chromium, for the browser tests and the benchmarks."""

import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import nbformat
import psutil
from playwright.sync_api import sync_playwright

ROOT = Path(__file__).parents[2]
BIN_DIRECTORY = Path(sys.executable).parent
PHONE = {"viewport": {"width": 375, "height": 667}, "has_touch": True, "is_mobile": True}
# Not a Playwright route, which would also drop the message with which a page stops its kernel.
LOOPBACK_ONLY = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
DESKTOP = {"viewport": {"width": 1200, "height": 900}}


def find_free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def run_server(*command, **options):
    """Run `command` on a free --port. Once it listens, yield its process with `url` set."""
    port = find_free_port()
    process = subprocess.Popen([*map(str, command), "--no-browser", f"--port={port}"], **options)
    process.url = f"http://127.0.0.1:{port}"
    try:
        for _ in range(1200):
            assert process.poll() is None, f"{command[0]} exited with code {process.returncode}"
            with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                break
            time.sleep(0.05)
        yield process
    finally:
        process.send_signal(signal.SIGTERM)
        process.wait(30)


def run_app_server(directory):
    """Return a context manager that runs Turnkit's Voila server on the notebooks in `directory`."""
    code = (
        "import sys; from kit.hosts.server.voila_app import serve_notebooks; "
        "serve_notebooks(int(sys.argv[-1].split('=')[1]), browser=False, directory=sys.argv[1])"
    )
    return run_server(sys.executable, "-c", code, directory)


def build_jupyter_environment(home):
    """Return environment variables that isolate Jupyter's directories under `home`."""
    variable_names = ["JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR"]
    return (
        os.environ | {name: str(home / name) for name in variable_names} | {"JUPYTER_TOKEN": "test"}
    )


def write_notebook(path, *cells):
    kernelspec = {"name": "python3", "display_name": "Python 3", "language": "python"}
    cells = [nbformat.v4.new_code_cell(cell) for cell in cells]
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernelspec}), path)


@contextmanager
def launch_chromium():
    """Yield a browser: the Chromium on PATH if there is one, otherwise Playwright's build."""
    executable_path = next(filter(None, map(shutil.which, ["chromium", "google-chrome"])), None)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable_path, args=[LOOPBACK_ONLY])


def create_page(browser, **device):
    """Return a page that records non-loopback requests in `external_urls`, errors in `errors`."""
    page = browser.new_context(**(device or DESKTOP)).new_page()
    page.external_urls, page.errors = [], []
    page.on("pageerror", lambda error: page.errors.append(str(error)))

    def record_external_request(request):
        if re.match(r"https?://(?!127\.0\.0\.1[:/])", request.url):
            page.external_urls.append(request.url)

    page.context.on("request", record_external_request)
    return page


def find_button(page, name, *, exact=True):
    return page.get_by_role("button", name=name, exact=exact)


def activate_button(button, method="click"):
    """Activate `button` by `method` ("click", "tap" or "key") and wait for the kernel's reply."""
    host = button.locator("xpath=ancestor::*[contains(@class, 'tk-host')]").element_handle()
    button.press("Enter") if method == "key" else getattr(button, method)()
    host.wait_for_selector(":scope:not([aria-busy])", state="attached")


def iter_option_buttons(board, option):
    """Yield the buttons that choose `option`: its action if that has a panel, then itself."""
    button = board.locator(f'[data-option="{option}"]')
    button.wait_for(state="attached")
    opener = board.locator(f'[data-open="action:{option.partition(":")[0]}"]')
    if opener.is_visible():
        yield opener
    yield button


def click_menu_item(board, name, method="click"):
    """Open the More menu of `board`, and activate the button called `name`."""
    activate_button(find_button(board, "More"), method)
    activate_button(find_button(board, name), method)


def choose_options(board, *options, method="click"):
    for option in options:
        for button in iter_option_buttons(board, option):
            activate_button(button, method)


def read_meter(board, character_name, meter_name):
    meter = board.get_by_role("meter", name=f"{character_name}: {meter_name}", exact=True)
    return int(meter.get_attribute("aria-valuenow"))


def list_kernels(process):
    return psutil.Process(process.pid).children()


def wait_until(predicate, timeout_seconds=60):
    """Poll `predicate` until it is true. Fail after `timeout_seconds`."""
    deadline = time.monotonic() + timeout_seconds
    while not predicate():
        assert time.monotonic() < deadline, f"predicate still false after {timeout_seconds} s"
        time.sleep(0.1)
