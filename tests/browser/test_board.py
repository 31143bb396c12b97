"""System-independent behavior of the board in a browser."""

import pytest
from playwright.sync_api import expect

from tests.browser.harness import (
    PHONE,
    activate_button,
    choose_options,
    click_menu_item,
    find_button,
    list_kernels,
    read_meter,
    wait_until,
    write_notebook,
)

ROXY_GAME_CELL = 'game = kit.Game("conflict-time/roxy", seed=1, bots={"foes": "tactical"})'
SLOW_KERNEL_CELL = "import time; game.listeners.append(lambda: time.sleep(0.3))"


@pytest.mark.parametrize("setup_cell", ["", SLOW_KERNEL_CELL], ids=["fast", "slow"])
def test_double_click_ends_one_turn(open_cells, setup_cell):
    page = open_cells(
        'game = kit.Game("turn-effects/elaine", seed=1)', setup_cell, "kit.Board(game)"
    )
    choose_options(page, "brace")
    page.locator('[data-option="end-turn"]').dblclick(delay=60)
    expect(page.locator(".tk-prompt")).to_contain_text("Raider")
    activate_button(find_button(page, "Undo", exact=False))
    expect(page.locator(".tk-prompt")).to_have_text("Elaine, what do you do?")


@pytest.mark.parametrize("setup_cell", ["", SLOW_KERNEL_CELL], ids=["fast", "slow"])
def test_quick_repeats_of_an_action_and_of_undo_all_count(open_cells, setup_cell):
    page = open_cells(ROXY_GAME_CELL, setup_cell, "kit.Board(game)")
    choose_options(page, "slow")
    page.locator('[data-option="asset"]').dblclick(delay=60)
    expect(page.get_by_role("meter", name="Roxy: Minor")).to_have_attribute("aria-valuenow", "1")
    choose_options(page, "heal", "end-turn", "fast")
    find_button(page, "Undo").click(click_count=5, delay=60)
    expect(page.get_by_role("meter", name="Roxy: Minor")).to_have_attribute("aria-valuenow", "3")
    expect(page.locator(".tk-ahead")).to_be_visible()
    expect(page.locator(".tk-prompt")).to_have_text("Roxy, what do you do?")


def test_target_is_chosen_from_the_list_or_on_the_board(open_cells):
    page = open_cells(
        'foes = [{"name": "Rat", "count": 30, "armor": 1}]',
        'kit.Board(kit.Game(kit.encounter("alternating/duel", foes=foes), dice="typed"))',
        **PHONE,
    )
    action, rat = (
        page.locator('[data-action="attack"]'),
        page.get_by_role("group", name="Rat 2", exact=True),
    )
    expect(action).to_have_count(1)
    expect(page.locator('[data-option="attack:Rat 2"]')).to_be_hidden()
    action.tap()
    expect(rat).to_have_attribute("data-chance", "100%")
    page.keyboard.press("Escape")
    expect(page.locator("[data-chance]")).to_have_count(0)
    choose_options(page, "attack:Rat 30")
    expect(page.locator(".tk-recent")).to_contain_text("Rat 30")
    activate_button(find_button(page, "Undo"))
    action.click()
    activate_button(rat)
    expect(page.locator(".tk-recent")).to_contain_text("Rat 2")
    expect(page.locator(".tk-prompt")).to_contain_text("Roll d20")


def test_double_click_on_an_action_chooses_no_target(open_cells):
    page = open_cells('kit.Board(kit.Game("alternating/skirmish", seed=1))')
    page.locator('[data-action="attack"]').dblclick(delay=60)
    expect(page.get_by_text("Attack whom?")).to_be_visible()
    expect(find_button(page, "Undo")).to_be_disabled()


def test_widgets_in_ipywidgets_containers_share_one_game(open_cells):
    page = open_cells(
        ROXY_GAME_CELL,
        "from ipywidgets import Button, HBox, Tab, VBox\n"
        "cell = Button(description='From Python')\n"
        "cell.on_click(lambda _: game.choose('heal'))\n"
        "tabs = Tab([kit.Meters(game), kit.Log(game)], titles=['Meters', 'Story'])\n"
        "VBox([kit.TurnOrder(game), HBox([kit.RoundControls(game), tabs]), cell])",
    )
    choose_options(page, "slow")
    expect(page.locator("[aria-current=step]")).to_contain_text("Slow players")
    find_button(page, "From Python", exact=False).click()
    expect(page.locator('[data-option="heal"]')).to_have_attribute("aria-disabled", "true")
    expect(page.get_by_role("meter", name="Roxy: Healing")).to_have_attribute("aria-valuenow", "1")
    page.get_by_text("Story").click()
    latest_entry = page.locator(".tk-log li").first
    latest_entry.locator("summary").click()
    expect(latest_entry.get_by_text("The game’s own text says that much.")).to_be_visible()


def test_keyboard_plays_and_navigates_history(open_cells):
    page = open_cells(ROXY_GAME_CELL, "kit.Board(game)")
    for option in ("slow", "heal"):
        choose_options(page, option, method="key")
        expect(page.locator("[data-option]:focus")).to_have_count(1)
    find_button(page, "Replay").wait_for()
    activate_button(find_button(page, "Back"), "key")
    assert read_meter(page, "Roxy", "Healing Meter") == 0
    activate_button(page.locator("[data-do=next]"), "key")
    assert read_meter(page, "Roxy", "Healing Meter") == 1
    page.get_by_role("slider").press("Home")
    expect(page.locator(".tk-recent")).to_contain_text("The fight begins.")
    activate_button(find_button(page, "Back to now", exact=False), "key")
    click_menu_item(page, "Finish round", "key")
    expect(page.locator(".tk-round")).to_have_text("Round 4")
    click_menu_item(page, "Restart", "key")
    expect(page.locator(".tk-round")).to_have_text("Round 3")


def test_typed_dice_are_validated_and_applied(open_cells):
    page = open_cells('kit.Board(kit.Game("alternating/duel", dice="typed"))')
    choose_options(page, "attack:Birch")
    page.keyboard.type("21\n")
    expect(page.get_by_role("alert")).to_contain_text("from 1 to 20")
    page.get_by_role("textbox").fill("9")
    page.keyboard.press("Enter")
    expect(page.locator(".tk-prompt")).to_contain_text("for damage")
    page.keyboard.type("5\n")
    expect(page.get_by_role("meter", name="Birch")).to_have_attribute("aria-valuenow", "13")


def test_exception_and_kernel_exit_show_messages(open_cells):
    page = open_cells(
        "import os\n"
        "from kit.systems.conflict_time import ConflictTime\n"
        "class Broken(ConflictTime):\n"
        "    def take_turn(self, table, state, me):\n"
        "        os._exit(1) if state.waiting == [] or me.turn == 'Slow' else 1 / 0",
        ROXY_GAME_CELL[:-1] + ", system=Broken)",
        "kit.Board(game)",
    )
    choose_options(page, "fast")
    expect(page.get_by_role("alert")).to_contain_text("ZeroDivisionError")
    page.locator('[data-option="slow"]').click()
    expect(page.get_by_text("This page has stopped")).to_be_visible()


def test_board_renders_after_model_load_timeout(scratch_app, open_tab):
    """The widget manager's 2 s model timeout expires while the models are loading."""
    write_notebook(
        scratch_app.directory / "stall.ipynb", "import kit", ROXY_GAME_CELL, "kit.Board(game)"
    )
    page = open_tab("about:blank")
    page.add_init_script("""
        const originalSetTimeout = setTimeout;
        window.setTimeout = (callback, ms, ...args) =>
            originalSetTimeout(callback, ms === 100 ? 3000 : ms, ...args);
    """)
    page.goto(f"{scratch_app.url}/voila/render/stall.ipynb")
    choose_options(page, "slow", "heal")
    assert read_meter(page, "Roxy", "Healing Meter") == 1


@pytest.mark.parametrize(
    ("scheme", "expected_rgb"), [("light", "255, 255, 255"), ("dark", "31, 34, 39")]
)
def test_board_uses_the_color_scheme(open_cells, scheme, expected_rgb):
    page = open_cells(ROXY_GAME_CELL, "kit.Board(game)", color_scheme=scheme)
    expect(page.locator(".tk-controls")).to_have_css("background-color", f"rgb({expected_rgb})")


def test_closing_the_tab_shuts_down_its_kernel(app, open_tab):
    existing_kernels = set(list_kernels(app))
    page = open_tab(app.url)
    expect(page.get_by_role("heading", name="Turnkit")).to_be_visible()
    page.wait_for_function("window.jupyterapp?.serviceManager.isReady")
    (kernel,) = set(list_kernels(app)) - existing_kernels
    page.wait_for_timeout(1000)
    page.close(run_before_unload=True)
    wait_until(lambda: not kernel.is_running(), timeout_seconds=30)


def test_note_form_takes_the_focus_and_keeps_its_draft_while_closed(open_cells):
    page = open_cells(ROXY_GAME_CELL, "kit.Board(game)")
    activate_button(find_button(page, "Note"))
    expect(page.get_by_label("Your note")).to_be_focused()
    page.keyboard.type("Too slow")
    activate_button(find_button(page, "Note"))
    expect(page.get_by_label("Your note")).to_be_hidden()
    choose_options(page, "slow")
    activate_button(find_button(page, "Note"))
    expect(page.get_by_label("Your note")).to_have_value("Too slow")
