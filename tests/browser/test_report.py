"""The report, opened from disk with no kernel and no network."""

import pytest
from playwright.sync_api import expect

import kit
from tests.browser.harness import PHONE, read_meter
from tests.support import SYSTEMS, play_inputs

MARKUP = "</script><img src=x> $5 **龍** تنين"


@pytest.fixture
def open_report(open_tab, tmp_path):
    def open_report(game, **device):
        kit.report(game, tmp_path / "report.html")
        page = open_tab((tmp_path / "report.html").as_uri(), **device)
        expect(page.locator("#player")).to_be_visible()
        return page

    return open_report


def create_duel_game():
    return play_inputs(kit.Game("alternating/duel", dice="typed"), "attack:Birch", 15, 6)


def test_buttons_keys_and_slider_step_the_replay(open_report):
    game = create_duel_game()
    page, event_count = open_report(game), len(game.log)
    counter = page.locator("#count")
    assert read_meter(page, "Birch", "Health") == 20
    page.get_by_role("button", name="Next", exact=True).click()
    expect(page.locator("#event")).to_contain_text("Round 1 begins.")
    page.keyboard.press("ArrowRight")
    expect(counter).to_have_text(f"3/{event_count}")
    page.get_by_role("slider").fill(str(event_count - 1))
    assert read_meter(page, "Birch", "Health") == 12
    page.get_by_role("slider").press("ArrowLeft")
    expect(counter).to_have_text(f"{event_count - 1}/{event_count}")
    page.get_by_role("button", name="Back a round").click()
    expect(counter).to_have_text(f"1/{event_count}")
    assert page.errors == []


def test_note_jumps_to_its_event_on_any_branch(open_report):
    game = play_inputs(create_duel_game(), "attack:Ash", 15, 1)
    game.note("Old line", event=len(game.log) - 1)
    game.goto(game.steps[1])
    play_inputs(game, 2)
    game.note("New line", event=len(game.log) - 1)
    page = open_report(game, **PHONE)
    for note_text, expected_health in ("Old line", 12), ("New line", 16):
        page.locator("#notes").get_by_text(note_text).tap()
        expect(page.locator("#here")).to_have_text(note_text)
        expect(page.locator("#here")).to_be_in_viewport()
        assert read_meter(page, "Birch", "Health") == expected_health


def test_note_on_undone_step_is_reachable(open_report):
    game = create_duel_game()
    game.note("Undone", event=len(game.log) - 1)
    game.undo()
    page = open_report(game)
    page.get_by_role("slider").press("End")
    assert read_meter(page, "Birch", "Health") == 20
    page.locator("#notes").get_by_text("Undone").first.click()
    assert read_meter(page, "Birch", "Health") == 12


@pytest.mark.parametrize("system", SYSTEMS)
def test_user_text_is_escaped_and_fits_a_phone(open_report, system):
    encounter = kit.encounter(f"{system}/skirmish", title=MARKUP, about=MARKUP)
    game = kit.Game(encounter, seed=1)
    game.finish_round()
    game.add(encounter.foes[0].model_dump(exclude_unset=True) | {"name": MARKUP, "count": 1})
    game.note(f"{MARKUP} {'w' * 300}", tags=[MARKUP], author=MARKUP)
    page = open_report(game, **PHONE)
    page.get_by_role("button", name="Next note").tap()
    expect(page.locator("h1")).to_have_text(MARKUP)
    for selector in "#here", "#table", "#summary", "#notes":
        expect(page.locator(selector)).to_contain_text(MARKUP)
    assert page.locator("img").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    assert page.errors == []


def test_charts_use_the_color_scheme_and_print_dark_on_white(open_report):
    page = open_report(create_duel_game(), color_scheme="dark")
    label = page.locator(".tk-chart text").first
    expect(label).to_have_css("fill", "rgb(174, 180, 190)")
    page.emulate_media(media="print")
    expect(label).to_have_css("fill", "rgb(85, 93, 105)")


def test_draw_events_without_notes_are_skipped(open_report):
    game = kit.Game("card-activations/skirmish", seed=1)
    draw_indexes = [index for index, event in enumerate(game.log) if event.rule.id == "bookkeeping"]
    game.note("Lucky", event=draw_indexes[2])
    page, event_count = open_report(game), len(game.log)
    page.get_by_role("slider").fill(str(draw_indexes[0] - 1))
    for key, index in [("ArrowRight", draw_indexes[2]), ("ArrowLeft", draw_indexes[0] - 1)]:
        page.keyboard.press(key)
        expect(page.locator("#count")).to_have_text(f"{index + 1}/{event_count}")
    page.get_by_role("slider").fill(str(draw_indexes[3] + 1))
    expect(page.locator("#earlier li", has_text="draws a card.")).to_have_count(1)
    assert page.errors == []
