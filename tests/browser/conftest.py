import os
from contextlib import suppress

import pytest
from playwright.sync_api import Error, expect

from tests.browser.harness import (
    BIN_DIRECTORY,
    create_page,
    launch_chromium,
    run_app_server,
    run_server,
    write_notebook,
)
from tests.browser.proxy import run_proxy

expect.set_options(timeout=30_000)


@pytest.fixture(scope="session")
def browser():
    try:
        with launch_chromium() as browser:
            yield browser
    except Error as error:
        if os.environ.get("CI"):
            raise
        pytest.skip(f"Install Chromium, or run `playwright install chromium`: {error.message[:80]}")


@pytest.fixture
def open_tab(browser):
    """Yield a function that opens a URL. Teardown asserts that no request left loopback."""
    pages = []

    def open_tab(url, **device):
        page = create_page(browser, **device)
        pages.append(page)
        page.set_default_timeout(60_000)
        page.goto(url)
        return page

    yield open_tab
    for page in pages:
        with suppress(Error):
            page.goto("about:blank")  # unloading the page shuts down its kernel
        page.context.close()
    assert [url for page in pages for url in page.external_urls] == []


@pytest.fixture(scope="session")
def app(browser):
    with run_server(BIN_DIRECTORY / "turnkit") as process:
        yield process


@pytest.fixture
def open_app(app, open_tab):
    """Return a function that opens the bundled notebook `name` in Voila."""
    return lambda name, **device: open_tab(f"{app.url}/voila/render/{name}", **device)


@pytest.fixture
def proxy(app):
    with run_proxy(app.url) as proxy:
        yield proxy


@pytest.fixture(scope="session")
def scratch_app(browser, tmp_path_factory):
    directory = tmp_path_factory.mktemp("notebooks")
    with run_app_server(directory) as process:
        process.directory = directory
        yield process


@pytest.fixture
def open_cells(scratch_app, open_tab):
    """Return a function that writes `cells` to a notebook and opens it in Voila."""

    def open_cells(*cells, **device):
        write_notebook(scratch_app.directory / "scratch.ipynb", "import kit", *cells)
        return open_tab(f"{scratch_app.url}/voila/render/scratch.ipynb", **device)

    return open_cells
