"""The events between two decisions, played on the board."""

from playwright.sync_api import expect

import kit
from tests.browser.harness import activate_button, choose_options, find_button, read_meter

ENCOUNTER_CHANGES = {
    "party": [{"name": "Ash", "armor": 1}],
    "foes": [{"name": "Birch", "armor": 1}],
}
GAME_OPTIONS = {"seed": 1, "bots": {"foes": "tactical"}}
# Record each event as it is played, with its dice and with what the two meters draw.
OBSERVE_FRAMES = """() => {
  window.playedFrames = [];
  new MutationObserver(() => {
    const event = document.querySelector("[data-current]");
    if (!event || playedFrames.at(-1)?.text === event.textContent) return;
    const meters = [...document.querySelectorAll("[role=meter]")];
    playedFrames.push({
      text: event.textContent,
      faces: [...event.querySelectorAll(".tk-die")].map((die) => Number(die.dataset.face)),
      values: meters.map((meter) => Number(getComputedStyle(meter).getPropertyValue("--now"))),
      deltas: meters.map((meter) => meter.dataset.delta ?? ""),
    });
  }).observe(document.body, { subtree: true, attributes: true });
}"""


def open_duel(open_cells, **device):
    """Return the page of a duel in which both sides always hit."""
    encounter = f'kit.encounter("alternating/duel", **{ENCOUNTER_CHANGES})'
    page = open_cells(f"kit.Board(kit.Game({encounter}, **{GAME_OPTIONS}))", **device)
    page.locator(".tk-board").wait_for()
    page.evaluate(OBSERVE_FRAMES)
    return page


def test_events_play_in_order_on_the_meters_that_they_change(open_cells):
    page = open_duel(open_cells)
    game = kit.Game(kit.encounter("alternating/duel", **ENCOUNTER_CHANGES), **GAME_OPTIONS)
    first_index = len(game.log)
    game.choose("attack:Birch")
    choose_options(page, "attack:Birch")
    assert read_meter(page, "Ash", "Health") == game.meters("Ash")["Health"] < 20
    expect(page.locator("[data-playing]")).to_have_count(0)
    frames, events = page.evaluate("playedFrames"), game.log[first_index:]
    assert len(frames) == len(events)
    previous_values = [20, 20]
    for frame, event in zip(frames, events, strict=True):
        assert frame["text"].startswith(event.text)
        values = [panel.gauges[0].value for panel in event.board.panels]
        losses = [old - new for old, new in zip(previous_values, values, strict=True)]
        assert frame["values"] == values
        assert frame["deltas"] == [f"−{loss}" if loss else "" for loss in losses]
        previous_values = values
    rolls = [list(step.input.value) for step in game.steps if step.input.by == "dice"]
    assert [frame["faces"] for frame in frames if frame["faces"]] == rolls


def test_playback_can_be_skipped_stepped_and_played_through(open_cells):
    page = open_duel(open_cells)
    playing = page.locator("[data-playing]")
    choose_options(page, "attack:Birch")
    find_button(page, "Skip").click()
    assert playing.count() == 0
    find_button(page, "Replay").click()
    activate_button(find_button(page, "Next"))
    expect(page.locator(".tk-past")).to_be_visible()
    assert read_meter(page, "Ash", "Health") == 20
    activate_button(find_button(page, "Back to now"))
    choose_options(page, "attack:Birch")
    assert playing.count() == 1
    choose_options(page, "attack:Birch")
    expect(page.locator(".tk-round")).to_have_text("Round 3")
    expect(page.locator(".tk-prompt")).to_have_text("The foes win.")
    activate_button(find_button(page, "Undo"))
    assert playing.count() == 0


def test_reduced_motion_shows_the_result_at_once(open_cells):
    page = open_duel(open_cells, reduced_motion="reduce")
    choose_options(page, "attack:Birch")
    assert page.evaluate("[playedFrames, document.getAnimations()]") == [[], []]
    expect(page.locator(".tk-die").first).to_be_visible()
