"""Boards and the Playtest app behind a proxy that drops, repeats and delays chosen messages."""

from subprocess import DEVNULL

import pytest
from playwright.sync_api import expect

import kit
from kit.play import serialization
from tests.browser.harness import (
    BIN_DIRECTORY,
    build_jupyter_environment,
    read_meter,
    run_server,
    write_notebook,
)
from tests.browser.playtest_page import (
    PLAYTEST_NOTEBOOK,
    add_note,
    click_button,
    download_file,
    expand_section,
    play_options,
    read_storage,
    start_roxy_playtest,
    upload_file,
    wait_until_idle,
    wait_until_saved,
)
from tests.browser.proxy import DELIVER, DISCONNECT, DROP, REPEAT, TO_KERNEL, TO_PAGE, run_proxy

CLICK_PATTERN = rb'"revision"'
VIEW_PATTERN = rb'"lines"'
SAVE_PATTERN = rb'"checksum"'
DELAY = (1.0,)


@pytest.fixture
def page(proxy, open_tab):
    page = open_tab(f"{proxy.url}/voila/render/{PLAYTEST_NOTEBOOK}")
    expect(page.get_by_role("button", name="Start the fight")).to_be_visible()
    yield page
    page.goto("about:blank")  # while the proxy can still relay the kernel's shutdown


def list_note_texts(page, directory):
    wait_until_saved(page)
    return [note.text for note in kit.load(download_file(page, "Download", directory)).notes]


def test_playtest_is_complete_after_dropped_save_and_reconnection(page, proxy, tmp_path):
    start_roxy_playtest(page)
    proxy.inject_once(TO_PAGE, SAVE_PATTERN, DISCONNECT)
    add_note(page, "Lost on the way")
    play_options(page, "slow", "heal")
    add_note(page, "After")
    wait_until_saved(page)
    page.reload()
    assert read_meter(page, "Roxy", "Healing Meter") == 1
    assert list_note_texts(page, tmp_path) == ["Lost on the way", "After"]
    assert proxy.fault_count == 1


def test_status_is_not_saved_while_the_board_is_ahead_of_storage(page, proxy, tmp_path):
    start_roxy_playtest(page)
    play_options(page, "slow")
    proxy.rule = lambda _, payload: DROP if SAVE_PATTERN in payload else DELIVER
    page.locator('[data-option="heal"]').click()
    expect(page.get_by_role("meter", name="Roxy: Healing")).to_have_attribute("aria-valuenow", "1")
    assert "is saving" in page.locator(".tk-kept").inner_text()

    # Another playtest starts before the first one's last save has arrived.
    page.get_by_role("button", name="Set up").click()
    page.get_by_label("Title of this").fill("Second")
    page.get_by_label("Title of this").blur()
    page.get_by_role("button", name="Start the fight").click()
    expect(page.locator(".tk-title")).to_contain_text("Second")
    assert "is saving" in page.locator(".tk-kept").inner_text()
    proxy.rule = None
    click_button(page, "Open")
    game = kit.load(download_file(page, "Download Roxy heals", tmp_path))
    assert game.meters("Roxy")["Healing Meter"] == 1


def test_save_that_fails_its_checksum_is_fetched_again(page, proxy, tmp_path):
    start_roxy_playtest(page)
    page.evaluate("""() => {
      const { encode } = TextEncoder.prototype;
      TextEncoder.prototype.encode = function (text) {
        if (!text.startsWith('"notes"')) return encode.call(this, text);
        TextEncoder.prototype.encode = encode;
        return encode.call(this, text.slice(1));
      };
    }""")
    payloads = []
    proxy.rule = lambda _, payload: payloads.append(payload) or DELIVER
    add_note(page, "Checked")
    assert list_note_texts(page, tmp_path) == ["Checked"]
    assert sum(SAVE_PATTERN in payload for payload in payloads) == 2


def test_board_takes_notes_and_typed_dice_after_every_fault(scratch_app, open_tab):
    write_notebook(
        scratch_app.directory / "faults.ipynb",
        "import kit; game = kit.Game('alternating/duel', dice='typed'); kit.Board(game)",
        "kit.Notes(game)",
    )
    faults = [(TO_PAGE, VIEW_PATTERN, fault) for fault in (DISCONNECT, DROP, REPEAT, DELAY)]
    faults += [(TO_KERNEL, CLICK_PATTERN, fault) for fault in (DISCONNECT, DROP, REPEAT, DELAY)]
    with run_proxy(scratch_app.url) as proxy:
        page = open_tab(f"{proxy.url}/voila/render/faults.ipynb")
        board, notes = page.locator(".tk-host").first, page.locator(".tk-notes")
        for index, (direction, pattern, fault) in enumerate(faults):
            play_options(board, f"attack:{'Ash' if index % 2 else 'Birch'}")
            notes.get_by_label("Your note").fill(f"Note {index}")
            expect(notes).to_contain_text(f"A note on: {'Birch' if index % 2 else 'Ash'}: Attack")
            proxy.inject_once(direction, pattern, fault)
            click_button(page, "Add note")
            expect(notes).to_contain_text(f"Notes ({index + 1})")
            board.get_by_role("textbox").fill("1")
            click_button(page, "Enter")
            expect(board.locator(".tk-prompt")).to_contain_text("what do you do?")
        assert proxy.fault_count == len(faults)

        # An update that no click on this widget caused, first dropped and then delayed.
        for fault, option in (DROP, "attack:Birch"), (DELAY, "attack:Ash"):
            proxy.inject_once(TO_PAGE, rb"tk-notes", fault)
            play_options(board, option)
            expect(notes).to_contain_text(f"Attack {option.removeprefix('attack:')}")
            board.get_by_role("textbox").fill("1")
            click_button(page, "Enter")
        page.wait_for_timeout(1000 * DELAY[0])
        expect(notes).to_contain_text("A note on: Birch rolls")
        expect(notes).to_contain_text(f"Notes ({len(faults)})")
        page.goto("about:blank")


def test_transfers_survive_lost_and_repeated_messages(page, proxy, tmp_path):
    game = kit.Game("alternating/duel", seed=1)
    game.note("Uploaded")
    proxy.inject_once(TO_KERNEL, rb'"offset":1000000', DROP)
    upload_file(page, "long.json", serialization.serialize_game(game).encode() + b" " * 2_100_000)
    assert list_note_texts(page, tmp_path) == ["Uploaded"]
    proxy.inject_once(TO_PAGE, rb"Nothing was opened", DROP)
    upload_file(page, "bad.json", b"{")
    expect(page.get_by_role("alert")).to_contain_text("bad.json")

    click_button(page, "Share")
    downloads = []
    page.on("download", lambda event: downloads.append(event.suggested_filename))
    for fault, name in (REPEAT, "Record"), (DROP, "Markdown"):
        proxy.inject_once(TO_PAGE, rb'"whole"', fault)
        assert "Uploaded" in download_file(page, f"Download {name}", tmp_path).read_text("utf-8")
    assert downloads == ["a-duel.json", "a-duel.md"]

    for pattern in rb'"hello"', rb'"resume"':
        proxy.inject_once(TO_KERNEL, pattern, DROP)
        page.reload()
        assert list_note_texts(page, tmp_path) == ["Uploaded"]
    assert proxy.fault_count == 6


def test_ipywidgets_and_drafts_resynchronize(page, proxy):
    title = page.get_by_label("Title of this")
    for text, direction, pattern, fault in [
        ("Lost edit", TO_KERNEL, rb"Lost edit", DROP),
        ("Lost socket", TO_KERNEL, rb"Lost socket", DISCONNECT),
        ("Lost status", TO_PAGE, rb'"idle"', DROP),
        ("Lost draft", TO_PAGE, rb'"draft".*Lost draft', DROP),
    ]:
        proxy.inject_once(direction, pattern, fault)
        title.fill(text)
        title.blur()
        page.wait_for_function(
            "text => localStorage['turnkit-encounter']?.includes(text)", arg=text
        )
        expect(title).to_have_value(text)

    proxy.inject_once(TO_PAGE, rb'"method": ?"update".*"children"', DROP)
    expand_section(page, "Party")
    proxy.inject_once(TO_PAGE, rb"ButtonModel", DROP)
    expand_section(page, "Roxy")
    expect(page.get_by_label("Base Power")).to_be_visible()
    proxy.inject_once(TO_PAGE, rb'"_anywidget_id": ?"[\w.]*Board"', DROP)
    click_button(page, "Start the fight")
    play_options(page, "slow")
    wait_until_idle(page)
    expect(page.locator(".tk-log")).to_contain_text("declares a Slow Turn")
    assert proxy.fault_count == 7


def test_kernel_that_outlives_its_page_saves_to_the_same_row(open_tab, tmp_path):
    write_notebook(tmp_path / "app.ipynb", "import kit; kit.Playtest()")
    command = BIN_DIRECTORY / "jupyter-lab", "--allow-root", f"--ServerApp.root_dir={tmp_path}"
    with (
        run_server(*command, env=build_jupyter_environment(tmp_path), stderr=DEVNULL) as lab,
        run_proxy(lab.url) as proxy,
    ):
        page = open_tab(f"{proxy.url}/doc/tree/app.ipynb?token=test")
        page.get_by_text("| Idle").wait_for()
        page.locator(".jp-Cell .cm-content").first.click()
        page.keyboard.press("Control+Enter")
        start_roxy_playtest(page)
        with page.expect_response(
            lambda response: response.request.method == "PUT" and "/contents/" in response.url
        ):
            page.keyboard.press("Control+s")
        proxy.inject_once(TO_PAGE, SAVE_PATTERN, DISCONNECT)
        add_note(page, "Before the reload")
        wait_until_saved(page)
        page.reload()
        add_note(page, "After the reload")
        assert list_note_texts(page, tmp_path) == ["Before the reload", "After the reload"]
        assert (len(read_storage(page)["rows"]), proxy.fault_count) == (1, 1)


def test_pending_note_is_not_reported_saved_and_keeps_input(page, proxy, tmp_path):
    start_roxy_playtest(page)
    click_button(page, "Notes")
    wait_until_saved(page)
    field = page.get_by_label("Your note").first
    proxy.rule = lambda _, payload: DROP if CLICK_PATTERN in payload else DELIVER
    field.fill("First")
    page.get_by_role("button", name="Add note").click()
    assert "is saving" in page.locator(".tk-kept").inner_text()
    assert not field.is_editable()
    proxy.rule = None
    expect(field).to_have_value("")
    field.fill("Second")
    click_button(page, "Add note")
    assert list_note_texts(page, tmp_path) == ["First", "Second"]


def test_playtest_deleted_in_another_tab_is_reported_unsaved(page):
    start_roxy_playtest(page)
    with page.expect_popup() as popup:
        page.evaluate("void open(location.href)")
    other_tab = popup.value
    wait_until_saved(other_tab)
    click_button(other_tab, "Open")
    other_tab.on("dialog", lambda dialog: dialog.accept())
    other_tab.get_by_role("button", name="Delete Roxy heals").click()
    expect(page.locator(".tk-kept")).to_contain_text("is not saved")
    other_tab.goto("about:blank")
    play_options(page, "slow")
    wait_until_saved(page)


def test_clicking_a_note_scrolls_to_its_event(page):
    start_roxy_playtest(page)
    add_note(page, "At the start")
    play_options(page, "slow", "heal")
    page.set_viewport_size({"width": 375, "height": 600})
    click_button(page, "Notes")
    page.locator(".tk-notes").get_by_text("At the start").click()
    expect(page.get_by_role("button", name="Back to now")).to_be_in_viewport()
