"""What a page shows, and how it recovers, when it loses its connection, kernel or server."""

import os
import re
import socket
import subprocess
import sys
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from tests.browser.accessibility import list_violations
from tests.browser.harness import (
    BIN_DIRECTORY,
    DESKTOP,
    PHONE,
    ROOT,
    build_jupyter_environment,
    choose_options,
    find_button,
    find_free_port,
    list_kernels,
    read_meter,
    run_server,
    wait_until,
    write_notebook,
)
from tests.browser.playtest_page import start_roxy_playtest, wait_until_saved
from tests.browser.proxy import DELIVER, DISCONNECT, DROP, run_proxy

SMALL_PHONE = PHONE | {"viewport": {"width": 375, "height": 667}}
GAME_CELL = 'import kit; game = kit.Game("conflict-time/roxy", seed=1, bots={"foes": "tactical"})'
BOARD_CELLS = GAME_CELL, "kit.Board(game)", "kit.Notes(game)"
SPACER_CELL = "from IPython.display import HTML; HTML('<div style=\"height: 2000px\"></div>')"
SERVER_CODE = (
    "import sys; from kit.hosts.server.voila_app import serve_notebooks; "
    "serve_notebooks(int(sys.argv[1]), browser=False, directory=sys.argv[2])"
)
SAVE_PATTERN = rb'"checksum"'
RELOAD_DELAY_MS = 4000  # longer than the two kernel checks that precede an automatic reload


@contextmanager
def run_voila(directory, port):
    """Serve `directory` on `port`, and assert afterwards that the server printed no traceback."""
    command = [sys.executable, "-c", SERVER_CODE, str(port), directory]
    log_path = directory / "stderr.txt"
    with (
        log_path.open("w") as log,
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log) as process,
    ):
        try:
            assert process.stdout.readline().startswith(b"Turnkit is at")
            process.url, process.directory = f"http://127.0.0.1:{port}", directory
            yield process
        finally:
            process.terminate()
    assert "Traceback" not in log_path.read_text()


@pytest.fixture(scope="module")
def server(browser, tmp_path_factory):
    with run_voila(tmp_path_factory.mktemp("connection"), find_free_port()) as process:
        yield process


@pytest.fixture
def proxy(server):
    with run_proxy(server.url) as proxy:
        yield proxy


@pytest.fixture
def open_notebook(server, proxy, open_tab):
    """Return a function that opens `cells` through `proxy`."""

    def open_notebook(*cells, **device):
        write_notebook(server.directory / "test.ipynb", *cells)
        page = open_tab(f"{proxy.url}/voila/render/test.ipynb", **device)
        wait_for_widgets(page)
        return page

    return open_notebook


@pytest.fixture(scope="module")
def binder(browser, tmp_path_factory):
    """JupyterLab and the Voila extension under a base URL, configured by binder/postBuild."""
    directory = tmp_path_factory.mktemp("binder")
    env = build_jupyter_environment(directory)
    env["PATH"] = f"{BIN_DIRECTORY}{os.pathsep}{env['PATH']}"
    subprocess.run(["bash", "binder/postBuild"], cwd=ROOT, env=env, check=True)
    for name in ("app", "lab"):
        write_notebook(directory / f"{name}.ipynb", *BOARD_CELLS, SPACER_CELL)
    command = [BIN_DIRECTORY / "jupyter-lab", "--allow-root", "--ServerApp.base_url=/user/visitor/"]
    log_path = directory / "stderr.txt"
    with (
        log_path.open("w") as log,
        run_server(*command, cwd=directory, env=env, stderr=log) as process,
    ):
        process.url += "/user/visitor"
        yield process
    assert "Traceback" not in log_path.read_text()


@contextmanager
def refuse_connections(proxy):
    """Close the websocket at its next message, and make `proxy` refuse new connections."""
    with socket.socket() as closed_socket:
        closed_socket.bind(("127.0.0.1", 0))
        server_port, proxy.target_port = proxy.target_port, closed_socket.getsockname()[1]
        proxy.rule = lambda *_: DISCONNECT
        yield
        proxy.rule, proxy.target_port = None, server_port


def wait_for_widgets(page):
    page.locator(".tk-host button").first.wait_for(state="attached")


@contextmanager
def expect_reload(page):
    with page.expect_event("load"):
        yield
    wait_for_widgets(page)
    expect(find_notice(page)).to_have_count(0)


def assert_no_reload(page):
    time_origin = page.evaluate("performance.timeOrigin")
    page.wait_for_timeout(RELOAD_DELAY_MS)
    assert page.evaluate("performance.timeOrigin") == time_origin


def set_hidden(page, *, is_hidden):
    """Emulate the Page Visibility API, because a headless page is always visible."""
    page.evaluate(
        """(value) => {
          Object.defineProperty(document, "hidden", { value, configurable: true });
          document.dispatchEvent(new Event("visibilitychange"));
        }""",
        is_hidden,
    )


def get_kernel_id(page):
    return page.evaluate("jupyterapp.widgetManager.kernel.id")


def kill_kernel(server, kernel_id):
    (kernel,) = [kernel for kernel in list_kernels(server) if kernel_id in str(kernel.cmdline())]
    kernel.kill()


def shut_down_kernel(page, base_url):
    """Shut down the kernel of a Voila `page`, as the culler does."""
    cookies = {cookie["name"]: cookie["value"] for cookie in page.context.cookies()}
    url = f"{base_url}/api/kernels/{get_kernel_id(page)}?token=test"
    headers = {"X-XSRFToken": cookies.get("_xsrf", "")}  # needed by a server that has no token
    assert page.request.delete(url, headers=headers).status == 204


def find_notice(page):
    return page.locator(".tk-lost")


def find_board(page):
    return page.locator(".tk-host").first


def assert_notice_is_readable(page):
    notice = find_notice(page)
    expect(notice).to_have_count(1)
    expect(notice).to_be_in_viewport(ratio=1)
    assert notice.get_by_role("button").bounding_box()["height"] >= 44
    font_sizes = notice.locator("*").evaluate_all(
        "elements => elements.map((element) => parseFloat(getComputedStyle(element).fontSize))"
    )
    assert min(font_sizes) >= 12
    assert list_violations(page, ".tk-lost") == []


def test_click_is_retransmitted_after_the_client_stops_reconnecting(open_notebook, proxy):
    page = open_notebook(*BOARD_CELLS, SPACER_CELL, **SMALL_PHONE)
    choose_options(page, "slow")
    set_hidden(page, is_hidden=True)
    page.evaluate("Math.random = () => 0")  # JupyterLab's client makes its 7 attempts with no delay
    with refuse_connections(proxy):
        page.locator('[data-option="heal"]').tap()
        page.wait_for_function("jupyterapp.widgetManager.kernel.connectionStatus == 'disconnected'")
        page.context.set_offline(True)
        set_hidden(page, is_hidden=False)
        page.locator('[style="height: 2000px"]').evaluate("spacer => spacer.scrollIntoView()")
        expect(find_board(page)).not_to_be_in_viewport()
        expect(find_notice(page)).to_contain_text("Connection lost")
        expect(find_notice(page)).not_to_contain_text(re.compile("Python|kernel|cell"))
        expect(find_board(page)).to_have_css("opacity", "0.5")
        assert_notice_is_readable(page)
        box = find_notice(page).bounding_box()
        assert box["y"] + box["height"] < SMALL_PHONE["viewport"]["height"] / 4
    page.context.set_offline(False)
    expect(find_notice(page)).to_have_count(0)
    expect(find_board(page)).not_to_have_attribute("aria-busy", "true")
    expect(find_board(page)).to_have_css("opacity", "1")
    assert read_meter(page, "Roxy", "Healing Meter") == 1


def test_slow_reply_is_distinguished_from_a_half_open_socket(open_notebook, proxy, tmp_path):
    release_path = tmp_path / "release"
    blocking_cell = (
        "import os, time\n"
        "def wait_for_release():\n"
        f"    while not os.path.exists({str(release_path)!r}): time.sleep(0.05)\n"
        "game.listeners.append(wait_for_release)"
    )
    page = open_notebook(*BOARD_CELLS, blocking_cell)
    with page.expect_response(re.compile("no_track_activity")):
        page.locator('[data-option="slow"]').click()
    page.wait_for_timeout(3500)  # longer than the timeout of a ping
    assert "Still working" in find_notice(page).inner_text()
    expect(find_board(page)).to_have_css("opacity", "1")
    release_path.touch()
    expect(find_notice(page)).to_have_count(0)

    with page.expect_websocket():
        proxy.rule = lambda *_: DROP
        page.locator('[data-option="heal"]').click()
        expect(find_notice(page)).to_contain_text("Connection lost")
    proxy.rule = None
    expect(find_notice(page)).to_have_count(0)
    expect(page.get_by_role("meter", name="Roxy: Healing")).to_have_attribute("aria-valuenow", "1")


def test_page_reloads_only_when_visible_and_never_in_a_loop(open_notebook, server):
    page = open_notebook(*BOARD_CELLS)
    requests = []
    page.on("request", lambda request: "/api/" in request.url and requests.append(request.url))
    set_hidden(page, is_hidden=True)
    shut_down_kernel(page, server.url)
    expect(find_board(page)).to_have_css("opacity", "0.5")
    assert_no_reload(page)
    assert requests == []
    with expect_reload(page):
        set_hidden(page, is_hidden=False)

    shut_down_kernel(page, server.url)
    assert_no_reload(page)
    with expect_reload(page):
        find_button(page, "Reload").click()
    choose_options(page, "slow")


def test_balance_result_prevents_a_reload(open_notebook, server):
    page = open_notebook("import kit; kit.Balance('alternating/duel')")
    page.locator(".tk-balance form .primary").last.click()
    page.locator('[data-do="open"]').first.wait_for(state="attached")
    shut_down_kernel(page, server.url)
    expect(find_notice(page)).to_contain_text("Copy or download")


def test_playtest_reloads_only_when_saved(open_notebook, proxy, server):
    page = open_notebook("import kit; kit.Playtest()", **SMALL_PHONE)
    start_roxy_playtest(page)
    choose_options(page, "slow", "heal")
    wait_until_saved(page)
    with expect_reload(page):
        kill_kernel(server, get_kernel_id(page))
    assert read_meter(page, "Roxy", "Healing Meter") == 1

    wait_until_saved(page)
    proxy.rule = lambda _, payload: DROP if SAVE_PATTERN in payload else DELIVER
    choose_options(page, "end-turn")
    shut_down_kernel(page, server.url)
    expect(find_notice(page)).to_contain_text("Copy or download")
    with page.expect_download():
        find_button(page, "Download").tap()


def test_page_reloads_after_the_server_restarts(open_tab, tmp_path):
    write_notebook(tmp_path / "test.ipynb", *BOARD_CELLS)
    port = find_free_port()
    with run_voila(tmp_path, port) as server:
        page = open_tab(f"{server.url}/voila/render/test.ipynb")
        choose_options(page, "slow")
    expect(find_notice(page)).to_contain_text("Connection lost")
    expect(find_board(page)).to_have_css("opacity", "0.5")
    with run_voila(tmp_path, port):
        expect(find_notice(page)).to_have_count(0)
        choose_options(page, "slow", "heal")
        assert read_meter(page, "Roxy", "Healing Meter") == 1


def test_missing_pages_link_to_the_start_page(server, open_tab):
    page = open_tab("about:blank")
    for path in [
        "missing",
        "voila/render/missing.ipynb",
        "voila/render/missing",
        "voila/templates/missing",
        "api/kernels/0-0-0-0-0/channels",
    ]:
        assert page.goto(f"{server.url}/{path}").status == 404
        expect(page.get_by_role("heading")).to_have_text("There is no such page")
        expect(page.get_by_role("link")).to_have_attribute("href", "/voila/render/start.ipynb")


def test_abandoned_page_reloads_at_the_next_click_under_a_base_url(binder, open_tab):
    page = open_tab(f"{binder.url}/voila/render/app.ipynb?token=test")
    choose_options(page, "slow")
    page.evaluate("() => { const { now } = Date; Date.now = () => now() + 600_000; }")
    shut_down_kernel(page, binder.url)
    assert_no_reload(page)
    with expect_reload(page):
        page.locator('[data-option="heal"]').click()
    choose_options(page, "slow")
    assert page.goto(f"{binder.url}/voila/render/missing.ipynb").status == 404
    start_path = "/user/visitor/voila/render/notebooks/start.ipynb"
    expect(page.get_by_role("link")).to_have_attribute("href", start_path)


def test_restart_during_an_outage_keeps_typed_text(binder, open_tab):
    with run_proxy(binder.url) as proxy:
        url = f"{proxy.url}/user/visitor/voila/render/app.ipynb?token=test"
        page = open_tab(url, **DESKTOP, color_scheme="dark")
        expect(page.locator("body")).to_have_attribute("data-jp-theme-light", "false")
        page.get_by_label("Your note").fill("Half a thought")
        with refuse_connections(proxy):
            page.locator('[data-option="slow"]').click()
            existing_kernels = set(list_kernels(binder))
            kill_kernel(binder, get_kernel_id(page))
            wait_until(lambda: set(list_kernels(binder)) - existing_kernels)
        expect(find_notice(page)).to_contain_text("Copy or download")
        assert_notice_is_readable(page)
        assert_no_reload(page)
        expect(page.get_by_label("Your note")).to_have_value("Half a thought")


def test_jupyterlab_notice_stays_in_view_until_the_cell_runs_again(binder, open_tab):
    def run_all_cells():
        expect(page.get_by_text("| Idle")).to_be_visible()
        page.get_by_role("menuitem", name="Run", exact=True).click()
        page.get_by_text("Run All Cells", exact=True).click()

    page = open_tab(f"{binder.url}/lab/tree/lab.ipynb?token=test")
    run_all_cells()
    choose_options(page, "slow")
    (session,) = page.request.get(f"{binder.url}/api/sessions?token=test").json()
    kill_kernel(binder, session["kernel"]["id"])
    page.get_by_role("dialog").get_by_role("button").last.click()
    expect(find_notice(page)).to_contain_text("run the cell again")
    expect(find_board(page)).to_have_css("opacity", "0.5")
    find_button(find_notice(page), "Close").click()
    expect(find_notice(page)).to_have_count(0)
    page.locator('[data-option="heal"]').click()
    notice_box, board_box = find_notice(page).bounding_box(), find_board(page).bounding_box()
    assert board_box["y"] <= notice_box["y"] < board_box["y"] + board_box["height"]
    page.locator(".jp-WindowedPanel-outer").evaluate("panel => panel.scrollTo(0, 1500)")
    assert_notice_is_readable(page)

    run_all_cells()
    expect(find_notice(page)).to_have_count(0)
    choose_options(page, "slow", "heal")
    expect(find_board(page)).to_have_css("opacity", "1")
