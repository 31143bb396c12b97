"""The Playtest app end to end, and its protection against data loss."""

import os
import re

import pytest
from playwright.sync_api import expect

import kit
from tests.browser.harness import (
    BIN_DIRECTORY,
    PHONE,
    activate_button,
    list_kernels,
    read_meter,
    run_server,
)
from tests.browser.playtest_page import (
    PLAYTEST_NOTEBOOK,
    click_button,
    download_file,
    expand_section,
    play_options,
    select_option,
    start_roxy_playtest,
    upload_file,
    wait_until_idle,
)


def enter_dice(page, faces):
    page.locator(".tk-now").get_by_label("The number on each die").fill(faces)
    click_button(page, "Enter")


def test_playtest_end_to_end(app, open_app, browser, tmp_path):
    existing_kernels = set(list_kernels(app))
    page = open_app(PLAYTEST_NOTEBOOK)

    # Edit the encounter. An invalid value is reported, and the draft persists across a reload.
    page.get_by_label("Start from").select_option(label="Conflict Time: Roxy heals")
    expect(page.get_by_label("Title of this")).to_have_value("Roxy heals")
    page.get_by_label("Title of this").fill("Friday")
    expand_section(page, "Party")
    expand_section(page, "Roxy")
    page.get_by_label("Name", exact=True).fill("Zoë <b>")
    page.get_by_label("Base Power").fill("500")
    page.get_by_label("Base Power").blur()
    expect(page.get_by_role("alert")).to_contain_text("Party › Zoë <b> › Base Power")
    page.wait_for_function("sessionStorage['turnkit-encounter']?.includes('500')")
    page.reload()
    expand_section(page, "Party: Zoë <b>")
    expand_section(page, "Zoë <b>")
    expect(page.get_by_label("Base Power")).to_have_value("500")
    page.get_by_label("Base Power").fill("4")
    toml_path = download_file(page, "Download TOML", tmp_path)
    assert kit.encounter(toml_path).party[0].power == 4
    select_option(page, "Dice and cards", "We type in real ones")
    click_button(page, "Start the fight")

    # Enter typed dice, then amend the input three steps back from Guard to Heal.
    play_options(page, "slow", "slow", "guard", "attack:Scarecrow")
    enter_dice(page, "2")
    play_options(page, "end-turn")
    click_button(page, "Fix a step")
    step_select = page.get_by_label("Step to fix")
    step_select.select_option(
        step_select.locator("option", has_text="guard").get_attribute("value")
    )
    activate_button(page.locator('[data-do="amend"][data-value="heal"]'))
    assert read_meter(page, "Zoë <b>", "Healing Meter") == 1
    expect(page.locator(".tk-log")).to_contain_text("rolls d10")

    # Kill the kernel. The page reports it, the record still downloads, and a reload resumes.
    wait_until_idle(page)
    for kernel in set(list_kernels(app)) - existing_kernels:
        kernel.kill()
    page.locator('[data-option="end-turn"]').click()
    assert (
        kit.load(download_file(page, "Download", tmp_path)).meters("Zoë <b>")["Healing Meter"] == 1
    )
    expect(page.get_by_text("This page has stopped")).to_be_visible()
    page.reload()
    play_options(page, "end-turn")
    for _ in range(2):
        play_options(page, "slow", "slow", "heal", "end-turn", "end-turn")

    click_button(page, "GM tools")
    select_option(page, "Character", "Scarecrow")
    page.get_by_label("New value").fill("3")
    page.get_by_label("Reason").fill("Fell in the fire")
    click_button(page, "Apply")
    expect(page.locator(".tk-log .override")).to_contain_text("Fell in the fire")

    # Add a note tagged "confusing", and reload again.
    click_button(page, "Notes")
    page.get_by_role("textbox").first.fill("=Why no healing yet? $x$")
    click_button(page, "confusing")
    page.reload()
    assert read_meter(page, "Zoë <b>", "Stress") == 6
    click_button(page, "Branches")
    page.get_by_label("Name it").fill("As it really went")
    click_button(page, "Rename")
    expect(page.get_by_role("button", name=re.compile("Switch to"))).to_have_count(1)

    # Three Heals would have filled a three-box meter, taking 4 of her 6 Stress.
    click_button(page, "What if")
    expand_section(page, "Rulings")
    page.get_by_label("Boxes on the Healing Meter").fill("3")
    click_button(page, "Replay with these changes")
    expect(page.get_by_text("held fixed")).to_be_visible()
    expect(page.get_by_text("6 → 2")).to_be_visible()

    click_button(page, "Share")
    report_path = download_file(page, "Download Report", tmp_path)
    assert "Why no healing yet?" in download_file(page, "Download Markdown", tmp_path).read_text(
        "utf-8"
    )
    assert "confusing" in download_file(page, "Download Notes CSV", tmp_path).read_text("utf-8")
    game = kit.load(report_path)
    assert [(note.text, note.tags) for note in game.notes] == [
        ("=Why no healing yet? $x$", ("confusing",))
    ]
    assert game.replay({"healing_boxes": 3}).variant.meters("Zoë <b>")["Stress"] == 2
    assert page.errors == []

    with browser.new_context(offline=True) as offline_context:
        report_page = offline_context.new_page()
        report_page.goto(report_path.as_uri())
        expect(report_page.get_by_text("=Why no healing yet? $x$").first).to_be_visible()
        initial_text = report_page.inner_text("body")
        report_page.get_by_role("button", name="Next").first.click()
        assert report_page.inner_text("body") != initial_text


def test_two_tabs_never_overwrite_each_other(open_app):
    first_tab = open_app(PLAYTEST_NOTEBOOK)
    start_roxy_playtest(first_tab)
    with first_tab.expect_popup() as popup:
        first_tab.evaluate(
            "void open(location.href)"
        )  # copies sessionStorage, as Duplicate Tab does
    second_tab = popup.value
    play_options(second_tab, "slow", "heal")
    play_options(first_tab, "slow", "guard")
    expect(first_tab.locator(".tk-kept")).to_contain_text("saves a copy of its own")
    for page in (first_tab, second_tab):
        page.reload(wait_until="commit")
    for page, meter in [(first_tab, "Guard"), (second_tab, "Healing Meter")]:
        assert read_meter(page, "Roxy", meter) == 1
    assert read_meter(first_tab, "Roxy", "Healing Meter") == 0
    second_tab.goto("about:blank")


@pytest.fixture
def binder_app(browser):
    with run_server(
        BIN_DIRECTORY / "turnkit", env=os.environ | {"BINDER_REF_URL": "a-test"}
    ) as process:
        yield process


def test_download_and_upload_on_a_phone_on_binder(binder_app, open_tab, tmp_path):
    page = open_tab(f"{binder_app.url}/voila/render/{PLAYTEST_NOTEBOOK}", **PHONE)
    start_roxy_playtest(page)
    expect(page.get_by_text("Not downloaded yet")).to_be_visible()
    record = download_file(page, "Download", tmp_path).read_bytes()
    expect(page.get_by_text("Not downloaded yet")).to_have_count(0)
    play_options(page, "slow", "heal")
    expect(page.get_by_text("Not downloaded yet")).to_be_visible()

    # Invalid uploads change nothing. A valid one, padded to several chunks, keeps the old playtest.
    upload_file(page, "cut.json", record[: len(record) // 2])
    expect(page.get_by_role("alert")).to_contain_text("cut.json")
    page.get_by_label("Choose a file").evaluate(
        """(input) => {
          const transfer = new DataTransfer();
          transfer.items.add(new File([new Uint8Array(300e6)], "film.mp4"));
          input.files = transfer.files;
          input.dispatchEvent(new Event("change"));
        }"""
    )
    expect(page.get_by_role("alert")).to_contain_text("film.mp4 is too large")
    click_button(page, "Play")
    assert read_meter(page, "Roxy", "Healing Meter") == 1
    upload_file(page, "good.json", record + b" " * 2_500_000)
    assert read_meter(page, "Roxy", "Healing Meter") == 0
    click_button(page, "Open")
    expect(page.get_by_role("button", name="Open Roxy heals")).to_have_count(2)
    page.get_by_role("button", name="Open Roxy heals").last.click()
    assert read_meter(page, "Roxy", "Healing Meter") == 1
    assert page.evaluate("rendered_cells.scrollWidth") <= 375
    click_button(page, "Open")
    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Delete Roxy heals").first.click()
    expect(page.get_by_role("button", name="Open Roxy heals")).to_have_count(1)


def test_exceeded_storage_quota_is_reported_immediately(app, open_tab, tmp_path):
    page = open_tab("about:blank")
    devtools = page.context.new_cdp_session(page)
    devtools.send("Storage.overrideQuotaForOrigin", {"origin": app.url, "quotaSize": 1})
    page.goto(f"{app.url}/voila/render/{PLAYTEST_NOTEBOOK}")
    click_button(page, "Start the fight")
    expect(page.get_by_role("alert")).to_contain_text("storage is full")
    play_options(page, "slow")
    download_label = page.get_by_role("alert").get_by_role("button").inner_text()
    assert len(kit.load(download_file(page, download_label, tmp_path)).steps) == 1

    devtools.send("Storage.overrideQuotaForOrigin", {"origin": app.url})
    play_options(page, "fast")
    expect(page.get_by_role("alert")).to_have_count(0)
    click_button(page, "Open")
    assert (
        len(kit.load(download_file(page, download_label, tmp_path)).steps) == 2
    )  # from the stored list
