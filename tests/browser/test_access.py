"""Each app, in both themes, is accessible, fits a phone and makes no external request."""

import pytest
from playwright.sync_api import expect

from kit.hosts.server import NOTEBOOK_DIRECTORY
from tests.browser.accessibility import list_violations
from tests.browser.harness import PHONE

NOTEBOOK_NAMES = sorted(path.name for path in NOTEBOOK_DIRECTORY.glob("*.ipynb"))


@pytest.mark.parametrize("scheme", ["light", "dark"])
@pytest.mark.parametrize("name", NOTEBOOK_NAMES)
def test_app_is_accessible(open_app, name, scheme):
    page = open_app(name, **PHONE, color_scheme=scheme)
    expect(page.locator(".tk").first).to_be_visible(timeout=90_000)
    expect(page.locator("body")).to_have_attribute(
        "data-jp-theme-name", f"JupyterLab {scheme.title()}"
    )
    page.wait_for_load_state("networkidle")
    assert list_violations(page) == []
    assert page.evaluate("rendered_cells.scrollWidth") <= 375
    assert page.get_by_text("There was an error when executing").count() == 0
    assert name == "start.ipynb" or page.locator('a[href="start.ipynb"]').count()
