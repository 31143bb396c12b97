"""Twenty playtests through a proxy that drops, repeats and delays seeded random messages."""

import random

import pytest
from playwright.sync_api import expect

import kit
from kit.play import serialization
from tests.browser.harness import activate_button, choose_options
from tests.browser.playtest_page import (
    PLAYTEST_NOTEBOOK,
    download_file,
    read_storage,
    upload_file,
    wait_until_saved,
)
from tests.browser.proxy import DELIVER, DISCONNECT, DROP, REPEAT
from tests.support import list_allowed_options

SYSTEMS = ["conflict-time", "action-points", "turn-effects", "card-activations", "clash"]
PLAYTESTS_PER_SYSTEM = 4
ACTIONS = ["First note", "Second note", *[None] * 4]  # None is a move

# Whenever the page says "saved", `savedView` becomes what the board has shown: the number of
# events, and the number of notes that it has accepted, each of which closes the note form.
OBSERVE_SAVED_VIEW = """() => {
  let noteCount = 0;
  let wasWriting = false;
  function recordView() {
    const isWriting = Boolean(document.querySelector(".tk-writer"));
    noteCount += wasWriting && !isWriting;
    wasWriting = isWriting;
    const eventCount = Number(document.querySelector(".tk-stepper input").max) + 1;
    if (document.querySelector(".tk-kept").textContent.includes("is saved in this browser"))
      window.savedView = { eventCount, noteCount };
  }
  const changes = { subtree: true, childList: true, characterData: true, attributes: true };
  new MutationObserver(recordView).observe(document.body, changes);
  recordView();
}"""


def create_rule(seed):
    """Return a proxy rule that applies a fault to 1 message in 5, of any type and direction."""
    rng = random.Random(seed)

    def choose_fault(_direction, _payload):
        delay = rng.uniform(0.05, 0.8)
        faults = [DELIVER, DROP, REPEAT, (0, delay), (delay,), DISCONNECT]
        return rng.choices(faults, weights=[80, 7, 3, 3, 6.5, 0.5])[0]

    return choose_fault


def submit_note(page, text):
    activate_button(page.get_by_role("button", name="Note", exact=True))
    page.get_by_label("Your note").fill(text)
    activate_button(page.get_by_role("button", name="Add note"))
    expect(page.get_by_label("Your note")).to_have_count(0)


def choose_random_option(page, game, rng):
    """Make the same move in `page` and in `game`, and check that both then show the same events."""
    option = rng.choice([option for option in list_allowed_options(game) if option != "improvise"])
    choose_options(page, option)
    game.choose(option)
    assert int(page.get_by_role("slider").get_attribute("max")) + 1 == len(game.log)


@pytest.mark.parametrize("system", SYSTEMS)
def test_reload_keeps_everything_reported_as_saved(system, proxy, open_tab, tmp_path):
    page = open_tab(f"{proxy.url}/voila/render/{PLAYTEST_NOTEBOOK}")
    for index in range(PLAYTESTS_PER_SYSTEM):
        seed = SYSTEMS.index(system) * PLAYTESTS_PER_SYSTEM + index
        rng, title = random.Random(seed), f"Playtest {seed}"
        encounter = kit.encounter(f"{system}/skirmish", title=title)
        game = kit.Game(encounter, seed=seed, bots={"foes": "tactical"})
        upload_file(page, "start.json", serialization.serialize_game(game).encode())
        expect(page.locator(".tk-title")).to_contain_text(title)
        wait_until_saved(page)
        page.evaluate(OBSERVE_SAVED_VIEW)

        proxy.rule = create_rule(seed)
        for note_text in rng.sample(ACTIONS, len(ACTIONS)):
            if note_text:
                submit_note(page, game.note(note_text).text)
            else:
                choose_random_option(page, game, rng)
        if index % 2:  # even indexes reload immediately, possibly during a save
            wait_until_saved(page)
            assert page.evaluate("savedView") == {"eventCount": len(game.log), "noteCount": 2}
        saved_view = page.evaluate("savedView")
        proxy.rule = None
        page.reload()

        wait_until_saved(page)
        resumed = kit.load(download_file(page, "Download", tmp_path))
        assert resumed.encounter.title == title
        assert len(resumed.log) >= saved_view["eventCount"]
        assert len(resumed.notes) >= saved_view["noteCount"]
        assert resumed.log == game.log[: len(resumed.log)]
        expected_notes = [note.text for note in game.notes[: len(resumed.notes)]]
        assert [note.text for note in resumed.notes] == expected_notes
        choose_random_option(page, resumed, rng)
        submit_note(page, "After the reload")

    assert len(read_storage(page)["rows"]) == PLAYTESTS_PER_SYSTEM
    assert proxy.fault_count >= 20
    page.goto("about:blank")  # while the proxy can still relay the kernel's shutdown
