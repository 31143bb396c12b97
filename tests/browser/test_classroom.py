"""Concurrent sessions on one server."""

import signal

import psutil
from playwright.sync_api import expect

from tests.browser.harness import (
    BIN_DIRECTORY,
    choose_options,
    list_kernels,
    read_meter,
    run_server,
    wait_until,
)

MAX_VISITORS = 20
NOTEBOOK_PATH = "/voila/render/1-conflict-time.ipynb"


def test_sessions_are_isolated_and_limited_to_max_visitors(open_tab):
    with run_server(BIN_DIRECTORY / "turnkit", f"--visitors={MAX_VISITORS}") as app:
        pages = [open_tab("about:blank") for _ in range(MAX_VISITORS)]
        for page in pages:
            page.evaluate(
                "url => void setTimeout(() => location.assign(url))", app.url + NOTEBOOK_PATH
            )
        boards = [page.locator(".tk-board").filter(has_text="Roxy heals:") for page in pages]
        for board in boards:
            board.wait_for(timeout=180_000)
        for index, board in enumerate(boards):
            choose_options(board, "slow", "heal" if index % 2 else "guard")
        assert [read_meter(board, "Roxy", "Healing Meter") for board in boards] == [0, 1] * 10

        rejected_page = open_tab(app.url + NOTEBOOK_PATH)
        expect(rejected_page.get_by_role("heading")).to_have_text("Sorry, the table is full")
        rejected_page.goto("about:blank")
        assert len(list_kernels(app)) == MAX_VISITORS

        for page in pages:
            page.goto("about:blank")
        wait_until(lambda: not list_kernels(app))


def test_sigint_stops_the_server_and_its_kernels(open_tab):
    def restore_sigint_handler():
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with run_server(BIN_DIRECTORY / "turnkit", preexec_fn=restore_sigint_handler) as app:
        expect(open_tab(app.url).get_by_role("link", name="Start here")).to_be_visible()
        started_kernels = list_kernels(app)
        app.send_signal(signal.SIGINT)
        assert app.wait(30) == 0
    assert len(started_kernels) == 1
    assert psutil.wait_procs(started_kernels, timeout=10)[1] == []


def test_file_requests_are_rejected(app, open_tab):
    page = open_tab("about:blank")
    for path in ["files/start.ipynb", "files/..%2Fpyproject.toml", "render/..%2Fpyproject.toml"]:
        assert page.request.get(f"{app.url}/voila/{path}").status in {403, 404}
