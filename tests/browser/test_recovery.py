"""Damaged playtests in the browser's storage.

released_storage.json is the database that Turnkit 0.1.0 wrote for two playtests. "Roxy heals" is
intact. The save message for the note of "A duel" was dropped, so that piece is `undefined`.
"""

import json
from pathlib import Path

import pytest
from playwright.sync_api import expect

import kit
from tests.browser.harness import read_meter
from tests.browser.playtest_page import (
    PLAYTEST_NOTEBOOK,
    add_note,
    click_button,
    download_file,
    play_options,
    read_storage,
    start_roxy_playtest,
    wait_until_saved,
    write_storage,
)

RELEASED_STORAGE = json.loads(Path(__file__).with_name("released_storage.json").read_text("utf-8"))


def select_playtest(storage, row_id):
    rows = [row for row in storage["rows"] if row["id"] == row_id]
    return rows, [piece for piece in storage["pieces"] if piece[0][0] == row_id]


@pytest.fixture
def page(open_app):
    page = open_app(PLAYTEST_NOTEBOOK)
    expect(page.get_by_role("button", name="Start the fight")).to_be_visible()
    yield page
    assert page.errors == []


def test_released_rows_open_and_a_damaged_one_is_recovered(page, tmp_path):
    intact_id, damaged_id = (row["id"] for row in RELEASED_STORAGE["rows"])
    write_storage(page, **RELEASED_STORAGE)
    damaged = select_playtest(read_storage(page), damaged_id)
    page.reload()
    alert = page.get_by_role("alert")
    expect(alert).to_contain_text("A duel is damaged")
    raw_text = download_file(page, "Download the remains", tmp_path).read_text("utf-8")
    assert all(text in raw_text for _, text in damaged[1] if text)
    click_button(page, "Recover what is left")
    expect(alert).to_contain_text("any other notes are missing")
    expect(page.locator(".tk-round")).to_have_text("Round 3")
    click_button(page, "More")
    click_button(page, "Finish turn")
    wait_until_saved(page)
    assert select_playtest(read_storage(page), damaged_id) == damaged

    click_button(page, "Open")
    click_button(page, "Open Roxy heals")
    assert read_meter(page, "Roxy", "Healing Meter") == 1
    play_options(page, "end-turn")
    wait_until_saved(page)
    (row,), _ = select_playtest(read_storage(page), intact_id)
    assert row["previous"]["order"] == RELEASED_STORAGE["rows"][0]["order"]
    play_options(page, "slow")
    wait_until_saved(page)
    (row,), pieces = select_playtest(read_storage(page), intact_id)
    assert {key[-1] for key, _ in pieces} == {*row["order"], *row["previous"]["order"]}
    page.reload()
    wait_until_saved(page)
    game = kit.load(download_file(page, "Download", tmp_path))
    assert ([note.text for note in game.notes], game.round) == (["Très lent"], 4)


def test_corrupt_piece_offers_the_previous_version(page, tmp_path):
    start_roxy_playtest(page)
    play_options(page, "slow", "heal")
    add_note(page, "First")
    add_note(page, "Second")
    wait_until_saved(page)
    ((key, text),) = (piece for piece in read_storage(page)["pieces"] if "Second" in piece[1])
    write_storage(page, pieces=[(key, text.replace("Second", "Sec0nd"))])  # still valid JSON
    damaged = select_playtest(read_storage(page), key[0])
    page.reload()
    click_button(page, "Open the previous version")
    expect(page.get_by_role("alert")).to_contain_text("The last change is missing")
    play_options(page, "end-turn")
    wait_until_saved(page)
    assert [note.text for note in kit.load(download_file(page, "Download", tmp_path)).notes] == [
        "First"
    ]
    assert select_playtest(read_storage(page), key[0]) == damaged


def test_row_without_its_encounter_still_downloads(page, tmp_path):
    (header_key, _), *pieces = RELEASED_STORAGE["pieces"]
    write_storage(page, RELEASED_STORAGE["rows"][:1], [(header_key, None), *pieces])
    page.reload()
    click_button(page, "Recover what is left")
    expect(page.get_by_role("alert")).to_contain_text("its encounter is missing")
    assert "Très lent" in download_file(page, "Download the remains", tmp_path).read_text("utf-8")


def test_oversized_record_is_reported_and_the_last_version_kept(open_cells, tmp_path):
    page = open_cells(
        "from kit.play.records import encoder\n"
        "from kit.play.serialization import serialize_game\n"
        "app = kit.Playtest()\n"
        "app.play(kit.Game('conflict-time/roxy', seed=1))\n"
        "encoder.MAX_RECORD_BYTES = len(serialize_game(app.game).encode()) + 500\n"
        "app"
    )
    add_note(page, "Short")
    wait_until_saved(page)
    add_note(page, "Long " * 200)
    expect(page.get_by_role("alert")).to_contain_text("A playtest file holds at most")
    expect(page.locator(".tk-kept")).to_contain_text("is not saved")
    click_button(page, "Open")
    assert len(kit.load(download_file(page, "Download Roxy heals", tmp_path)).notes) == 1
