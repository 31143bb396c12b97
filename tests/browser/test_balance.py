"""The balance app, on a phone."""

from playwright.sync_api import expect

from tests.browser.accessibility import list_violations
from tests.browser.harness import PHONE, activate_button, find_button

ENCOUNTER_TOML = (
    b'system = "conflict-time"\n[[party]]\nname = "Zed"\ndamage = 6\n[[foes]]\nname = "Rat"\n'
)


def test_upload_change_run_and_open_a_fight(open_app):
    page = open_app("balance.ipynb", **PHONE)
    file = {"name": "mine.toml", "mimeType": "text/plain", "buffer": ENCOUNTER_TOML}
    page.get_by_label("Upload your own").set_input_files(file)
    expect(page.get_by_text("Zed against Rat.")).to_be_visible()

    page.get_by_label("Number", exact=True).select_option("damage")
    page.get_by_label("New value (now 6)").fill("many")
    activate_button(page.get_by_label("New value (now 6)"), "key")
    expect(page.get_by_role("alert")).to_contain_text("a hit deals: This should be")
    page.get_by_label("New value (now 6)").fill("1")
    activate_button(find_button(page, "A habit"), "tap")
    page.get_by_label("Option").select_option("fast")
    page.get_by_label("Fights", exact=True).select_option("200")
    activate_button(find_button(page, "Run"), "tap")

    expect(page.locator(".verdict")).to_have_text("The party wins most with “As written”.")
    expect(page.locator(".verdict")).to_be_in_viewport()
    expect(page.locator(".tk-banner li")).to_have_text(
        ["The party, Stress that a hit deals: 6 → 1", "The party: always “Fast Turn”"]
    )
    expect(page.get_by_role("img", name="Rounds in a fight")).to_be_visible()

    activate_button(find_button(page, "Lost only when changed"), "tap")
    expect(page.get_by_text("changed: the foes win")).to_be_in_viewport()
    activate_button(find_button(page, "Next"), "tap")
    expect(page.get_by_role("meter", name="Zed: Stress", exact=True)).to_be_visible()
    assert list_violations(page) == []
    assert page.evaluate("rendered_cells.scrollWidth") <= 375
    assert page.errors == []
