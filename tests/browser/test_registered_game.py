"""A new game, served with `--game`, in each app."""

import subprocess

from playwright.sync_api import expect

from tests.browser.harness import (
    BIN_DIRECTORY,
    activate_button,
    build_jupyter_environment,
    choose_options,
    find_button,
    read_meter,
    run_server,
)

TURNKIT = BIN_DIRECTORY / "turnkit"


def test_new_game_is_served_in_each_app(open_tab, tmp_path):
    subprocess.run([TURNKIT, "new", "embers"], cwd=tmp_path, check=True)
    with run_server(TURNKIT, "--game", "embers", cwd=tmp_path) as server:
        page = open_tab(server.url)
        links = page.get_by_role("group", name="Embers")
        links.get_by_role("link", name="Lessons").click()
        choose_options(page, "strike:Dummy")
        expect(page).to_have_url(f"{server.url}/voila/render/course.ipynb#embers/lesson-strike")
        health = read_meter(page, "Dummy", "Health")
        assert health < 30
        page.reload()
        expect(page.get_by_role("meter", name="Dummy: Health")).to_have_attribute(
            "aria-valuenow", str(health)
        )

        page.get_by_role("link", name="All courses").click()
        expect(page.get_by_text("1 of 2 done")).to_be_visible()
        expect(page.get_by_role("link", name="Start here")).to_be_visible()
        links.get_by_role("link", name="Play a fight").click()
        activate_button(page.locator('[data-value="embers/skirmish"]'))
        choose_options(page, "ignite:Imp 1")
        assert read_meter(page, "Ash", "Actions") == 0

        page.goto(f"{server.url}/voila/render/playtest.ipynb")
        page.get_by_label("Start from").select_option(label="Embers: A skirmish")
        find_button(page, "Abilities: strike, ignite", exact=False).click()
        expect(page.get_by_label("Abilities, as TOML")).to_be_visible()
        assert page.errors == []


def test_game_reaches_a_jupyterlab_kernel(open_tab, tmp_path):
    subprocess.run([TURNKIT, "new", "embers"], cwd=tmp_path, check=True)
    command = TURNKIT, "notebooks", "--game", "embers"
    with run_server(*command, cwd=tmp_path, env=build_jupyter_environment(tmp_path)) as lab:
        page = open_tab(f"{lab.url}/lab/tree/course.ipynb?token=test")
        expect(page.get_by_text("| Idle")).to_be_visible()
        page.get_by_role("menuitem", name="Run", exact=True).click()
        page.get_by_text("Run All Cells", exact=True).click()
        activate_button(page.locator('.tk-host [data-value="embers"]'))
        expect(page.get_by_text("Hurt the Dummy.")).to_be_visible()
