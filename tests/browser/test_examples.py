"""The worked examples, played by clicks in the real app and in JupyterLab."""

import os
import subprocess

from playwright.sync_api import expect

from tests.browser.harness import (
    BIN_DIRECTORY,
    PHONE,
    ROOT,
    activate_button,
    build_jupyter_environment,
    choose_options,
    read_meter,
    run_server,
    write_notebook,
)


def find_board(page, text):
    return page.locator(".tk-host .tk-board").filter(has_text=text)


def heal_roxy(board, method="click"):
    meter_values = []
    for _ in range(4):
        choose_options(board, "slow", "heal", method=method)
        meter_values.append(
            (read_meter(board, "Roxy", "Healing Meter"), read_meter(board, "Roxy", "Stress"))
        )
        choose_options(board, "end-turn", method=method)
    assert meter_values == [(1, 6), (2, 6), (3, 6), (0, 2)]


def test_roxy_heals_on_a_phone(open_app):
    page = open_app("1-conflict-time.ipynb", **PHONE)
    board = find_board(page, "Roxy heals:")
    choose_options(board, "fast", method="tap")
    expect(board.locator('[data-option="heal"]')).to_have_attribute("aria-disabled", "true")
    board.locator('[data-option="heal"]').tap(force=True)
    expect(board.get_by_role("alert")).to_contain_text("A Fast Turn has no Focus Action")
    assert read_meter(board, "Roxy", "Healing Meter") == 0
    activate_button(board.get_by_role("button", name="Undo"), "tap")
    heal_roxy(board, "tap")
    assert page.evaluate("rendered_cells.scrollWidth") <= 375
    assert page.errors == []


def test_effect_order_changes_barrier_and_health(open_app):
    page = open_app("4-turn-effects.ipynb")
    for caption, first_option, expected in [
        ("the Brace", "brace", (2, 10)),
        ("Bleeding", "bleeding", (5, 7)),
    ]:
        board = find_board(page, f"Try {caption} first")
        choose_options(board, first_option)
        assert (
            read_meter(board, "Elaine", "Barrier"),
            read_meter(board, "Elaine", "Health"),
        ) == expected


def test_slow_turn_keeps_ap_to_dodge(open_app):
    board = find_board(open_app("2-action-points.ipynb"), "Go Slow, and keep AP to Dodge.")
    choose_options(board, "slow", "dodge", "dodge")
    assert (read_meter(board, "Ana", "AP"), read_meter(board, "Ana", "Health")) == (1, 14)


def test_step_in_protects_an_ally(open_app):
    board = find_board(open_app("3-clash.ipynb"), "Step in for Jo.")
    initial_hit_points = read_meter(board, "Jo", "Hit points")
    choose_options(board, "step-in")
    expect(board.locator(".tk-log")).to_contain_text("Ira steps in")
    assert read_meter(board, "Jo", "Hit points") == initial_hit_points


def test_reaction_blocks_parting_blows(open_app):
    board = find_board(open_app("5-card-activations.ipynb"), "Vi walks away.")
    choose_options(board, "disengage", "pay:quick-jab", "decline")
    assert read_meter(board, "Vi", "Health") == 0
    activate_button(board.get_by_role("button", name="Undo"))
    choose_options(board, "play:block")
    assert read_meter(board, "Vi", "Health") > 0


def test_roxy_heals_in_jupyterlab(open_tab, tmp_path):
    directory = tmp_path / "my notebooks"
    with run_server(
        BIN_DIRECTORY / "turnkit", "notebooks", directory, env=build_jupyter_environment(tmp_path)
    ) as lab:
        page = open_tab(f"{lab.url}/lab/tree/1-conflict-time.ipynb?token=test")
        expect(page.get_by_text("This is a picture of the board").first).to_be_attached()
        expect(page.get_by_text("| Idle")).to_be_visible()
        page.get_by_role("menuitem", name="Run", exact=True).click()
        page.get_by_text("Run All Cells", exact=True).click()
        expect(page.locator(".tk-host .tk-board")).to_have_count(4)
        page.get_by_role("heading", name="Roxy heals").scroll_into_view_if_needed()
        heal_roxy(find_board(page, "Roxy heals:"))


def test_saved_notebook_shows_static_board_without_kernel(open_tab, tmp_path):
    write_notebook(tmp_path / "mine.ipynb", 'import kit; kit.Board(kit.Game("alternating/duel"))')
    command = [BIN_DIRECTORY / "jupyter-lab", "--allow-root", f"--ServerApp.root_dir={tmp_path}"]
    with run_server(*command, env=build_jupyter_environment(tmp_path)) as lab:
        page = open_tab(f"{lab.url}/lab/tree/mine.ipynb?token=test")
        expect(page.get_by_text("| Idle")).to_be_visible()
        page.locator(".jp-Cell .cm-content").click()
        page.keyboard.press("Control+Enter")
        choose_options(page, "attack:Birch")
        static_fallback = page.get_by_text("This is a picture of the board")
        expect(static_fallback).to_be_hidden()
        with page.expect_response(
            lambda response: response.request.method == "PUT" and "contents" in response.url
        ):
            page.keyboard.press("Control+s")
        sessions_url = f"{lab.url}/api/sessions"
        for session in page.request.get(f"{sessions_url}?token=test").json():
            page.request.delete(f"{sessions_url}/{session['id']}?token=test")
        page.reload()
        expect(static_fallback).to_be_visible()
        expect(page.get_by_text("model not found")).to_be_hidden()


def test_app_works_with_binder_configuration(open_tab, tmp_path):
    """Voila runs as a Jupyter server extension, under a base URL, after binder/postBuild."""
    env = build_jupyter_environment(tmp_path)
    env["PATH"] = f"{BIN_DIRECTORY}{os.pathsep}{env['PATH']}"
    subprocess.run(["bash", "binder/postBuild"], cwd=ROOT, env=env, check=True)
    command = [BIN_DIRECTORY / "jupyter-lab", "--allow-root", "--ServerApp.base_url=/user/visitor/"]
    with run_server(*command, cwd=ROOT, env=env) as hub:
        page = open_tab(f"{hub.url}/user/visitor/voila/render/notebooks/start.ipynb?token=test")
        expect(page.get_by_text("import kit")).to_have_count(0)
        page.get_by_role("link", name="Conflict Time").first.click()
        heal_roxy(find_board(page, "Roxy heals:"))
        page.get_by_role("link", name="Turnkit").first.click()
        expect(page.get_by_role("heading", name="Turnkit")).to_be_visible()
