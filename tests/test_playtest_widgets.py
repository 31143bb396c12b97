"""The playtest app without a browser: its generated form, its tools and its messages."""

import json

import pytest
from ipywidgets import Button, Dropdown, Widget
from ipywidgets.widgets.widget import _instances

import kit
from kit.engine.stats import list_editable_fields
from kit.hosts.notebook.playtest.containers import Collapsible
from kit.play import serialization
from tests.support import SYSTEMS, get_html, iter_widgets, send_action


def find_by_label(widget, label):
    """Return the last widget under `widget` whose description starts with `label`."""
    labelled_widgets = [child for child in iter_widgets(widget) if hasattr(child, "description")]
    return [
        child for child in labelled_widgets if child.description.lstrip("▸▾ ").startswith(label)
    ][-1]


def click_buttons(widget, *labels):
    for label in labels:
        find_by_label(widget, label).click()


def expand_all(widget):
    for child in iter_widgets(widget):
        if isinstance(child, Collapsible) and not child.expanded:
            child.toggle_expanded()


def upload_file(store, content, name, **overrides):
    part = {"do": "part", "offset": 0, "size": len(content), "name": name} | overrides
    store._handle_custom_msg(part, [content])


def capture_messages(app):
    messages = []
    app.store.send = messages.append
    return messages


@pytest.mark.parametrize("scenario", kit.scenarios())
def test_expanding_every_section_preserves_the_encounter(scenario):
    form = kit.EncounterForm(scenario, files=False)
    expand_all(form)
    assert form.value.model_dump() == kit.encounter(scenario).model_dump()
    assert all(
        child.description for child in iter_widgets(form) if isinstance(child, Button | Dropdown)
    )


def test_collapsing_a_section_closes_its_widgets():
    form = kit.EncounterForm("clash/skirmish")
    click_buttons(form, "Party", "Ira", "Party")
    widget_count = len(_instances)
    click_buttons(form, "Party", "Ira", "Party")
    assert len(_instances) <= widget_count
    assert sum(isinstance(child, Widget) for child in iter_widgets(form)) < 25


def test_invalid_value_is_reported_and_preserved():
    form = kit.EncounterForm("alternating/duel")
    click_buttons(form, "Party", "Ash")
    find_by_label(form, "Damage").value = "two dice"
    assert "Party › Ash › Damage: " in get_html(form)
    with pytest.raises(kit.BadFile):
        _ = form.value
    click_buttons(form, "Ash", "Ash")
    assert find_by_label(form, "Damage").value == "two dice"
    find_by_label(form, "Start from").value = "clash/skirmish"
    click_buttons(form, "Bring back", "Party", "Ash")
    assert find_by_label(form, "Damage").value == "two dice"
    find_by_label(form, "Damage").value = "2d6"
    assert str(form.value.party[0].damage) == "2d6"
    assert "tk-notice" not in get_html(form)


def test_custom_card_appears_in_starting_hand():
    form = kit.EncounterForm("card-activations/skirmish")
    click_buttons(form, "Your own cards")
    find_by_label(form, "Name of a new one").value = "Big Swing"
    click_buttons(form, "Add it", "Skill", "Add a Skill")
    find_by_label(form, "Damage taken off").value = 0
    next(
        child for child in iter_widgets(form) if getattr(child, "description", "") == "Damage"
    ).value = 9
    click_buttons(form, "Party", "Vi")
    find_by_label(form, "Starting Hand").value = "Big Swing\n"
    assert form.value.cards["big-swing"].skill.damage == 9
    piles = kit.Game(form.value).board.piles
    assert [pile.name for pile in piles for face in pile.cards if face.name == "Big Swing"] == [
        "Hand"
    ]


def test_added_character_starts_with_custom_effect():
    form = kit.EncounterForm("turn-effects/elaine")
    click_buttons(form, "Effects to add")
    find_by_label(form, "Name of a new one").value = "Poison"
    click_buttons(form, "Add it", "Foes", "Add to the foes", "Stacks of effects")
    find_by_label(form, "Poison").value = "2"
    added_character = kit.Game(form.value).board.panels[-1]
    assert (added_character.name, added_character.badges[0][:2]) == ("Character 1", ("Poison", 2))
    click_buttons(form, "Remove this character")
    assert len(form.value.foes) == len(kit.encounter("turn-effects/elaine").foes)


@pytest.mark.parametrize(
    "draft",
    [
        "{",
        "[]",
        '{"system": "../secret.toml"}',
        '{"system": "clash", "party": [3, {"name": [], "meters": 4}], "rulings": [], "zones": 1}',
        '{"system": "card-activations", "cards": {"a": 1, "b": {"skill": 2, "kind": {}}}}',
    ],
)
def test_form_stays_usable_after_malformed_draft(draft):
    form = kit.EncounterForm("alternating/duel")
    form.restore_draft(draft)
    expand_all(form)
    form.load("conflict-time/roxy")
    assert form.value.title == "Roxy heals"


@pytest.mark.parametrize("system", SYSTEMS)
def test_every_available_gm_tool_applies(system):
    tools = kit.GMTools(game := kit.Game(f"{system}/skirmish", seed=1))
    board, who = game.board, game.characters[0]
    fields_by_tool = {"meter": {"meter": board.panels[0].gauges[0].name, "value": "1"}}
    field = next(iter(list_editable_fields(type(game.encounter.party[0]))))
    fields_by_tool["stat"] = {"field": field, "value": "9"}
    if effect_ids := list(game.encounter.get_effect_kinds()):
        fields_by_tool["effect"] = {"effect": effect_ids[0], "stacks": "1"}
    if board.zones:
        fields_by_tool["place"] = {"zone": board.zones[0]}
    if board.piles:
        pile = next(
            candidate for candidate in board.piles if candidate.owner == who and candidate.cards
        )
        fields_by_tool["card"] = {
            "card": json.dumps([pile.name, pile.cards[0].id]),
            "to": "Exhaust",
        }
    fields_by_tool |= {"add": {"side": "foes", "name": "Imp"}, "remove": {}, "restore": {}}
    fields_by_tool |= {"rename": {"name": "Zed"}, "end": {"winner": "party"}}
    assert {*tools.overrides.list_available_tools(), "restore"} == set(fields_by_tool)
    for tool, fields in fields_by_tool.items():
        assert tool in tools.overrides.list_available_tools()
        assert send_action(tools, "tool", tool) is None
        assert send_action(tools, "apply", tool=tool, who=who, reason=f"<{tool}>", **fields) is None
        assert f"(&lt;{tool}&gt;)" in get_html(tools)
    assert (game.winner, game.characters[-1]) == ("party", "Imp")


@pytest.mark.parametrize("system", SYSTEMS)
def test_every_page_handles_actions_and_unsubscribes_when_hidden(system):
    app = kit.Playtest(f"{system}/skirmish")
    assert send_action(app, "start", dice="rolled", party="", foes="tactical") is None
    game, listener_count = app.game, len(app.game.listeners)
    game.finish_round()
    for tool in ["GM tools", "Branches", "Dice and bots", "Fix a step"]:
        assert send_action(app, "pick", tool) is None
    for step in game.steps[-10:]:
        assert send_action(app, "step", str(step.id)) is None
    app.show_page("What if")
    assert send_action(app, "replay") is None
    app.show_page("Share")
    for name in ["Report", "Record", "Markdown", "Events CSV", "Notes CSV"]:
        assert send_action(app, "download", name) is None
    for name in ["Notes", "Open", "Set up", "Play"]:
        app.show_page(name)
    assert len(game.listeners) == listener_count


def test_record_of_unknown_variant_opens_read_only():
    class Variant(type(kit.Game("alternating/duel").system)):
        def who_is_next(self, table, state):
            return state.waiting[-1]

    game = kit.Game("alternating/duel", seed=1, system=Variant)
    game.finish_round()
    app = kit.Playtest()
    upload_file(app.store, serialization.serialize_game(game).encode(), "variant.json")
    assert "Read-only" in get_html(app)
    assert "GM tools" not in get_html(app)
    assert send_action(app, "pick", "Branches") is None
    for name in ["Notes", "What if", "Share"]:
        app.show_page(name)
    assert send_action(app, "download", "Report") is None


def test_roll_can_be_amended_and_override_removed():
    app = kit.Playtest()
    app.play(game := kit.Game("alternating/duel", dice="typed"))
    game.override("Ash", "Health", 5)
    game.choose("attack:Birch")
    game.enter(15)
    game.enter(6)
    send_action(app, "pick", "Fix a step")
    send_action(app, "step", str(game.steps[-1].id))
    assert "from 1 to 8" in str(send_action(app, "amend", typed="9"))
    send_action(app, "amend", typed="1")
    send_action(app, "step", str(game.steps[0].id))
    send_action(app, "strike")
    assert (game.meters("Ash"), game.meters("Birch")) == ({"Health": 20}, {"Health": 20 - 1 - 2})
    send_action(app, "pick", "Branches")
    send_action(app, "switch", str(game.branches[0].tip.id))
    assert (game.meters("Ash"), game.meters("Birch")) == ({"Health": 5}, {"Health": 20 - 6 - 2})


def test_dice_mode_and_bots_change_during_a_fight():
    app = kit.Playtest()
    app.play(game := kit.Game("alternating/duel", bots={"foes": "tactical"}))
    send_action(app, "pick", "Dice and bots")
    send_action(app, "dice", "typed")
    send_action(app, "foes", "")
    send_action(app, "party", "tactical")
    assert (game.bot_names, game.pending.kind) == ({"party": "tactical"}, "dice")


def test_next_fight_loads_party_into_form_and_rejects_paths(tmp_path):
    (path := tmp_path / "secret.toml").write_text('system = "conflict-time"')
    app = kit.Playtest()
    app.play(game := kit.Game("conflict-time/roxy", seed=1))
    game.override("Roxy", "Wounds", 2)
    game.end("party")
    send_action(app, "pick", "Next fight")
    assert "There is no encounter" in str(send_action(app, "carry", place=str(path)))
    assert send_action(app, "carry", place="conflict-time/skirmish") is None
    assert kit.Game(app.form.value).meters("Roxy")["Wounds"] == 2


@pytest.mark.parametrize(
    ("content", "name"),
    [(b"", "a.json"), (b'{"cells": []}', "a.json"), (b"\x89PNG", "a.png"), (b"x = 1", "a.toml")],
)
def test_invalid_upload_reports_file_name_and_preserves_state(content, name):
    app = kit.Playtest()
    app.play(game := kit.Game("conflict-time/roxy"))
    messages, draft = capture_messages(app), app.form.dump_draft()
    upload_file(app.store, content, name)
    (reply,) = messages
    assert name in "".join(reply["update"]["outcome"]["error"])
    assert (app.game, app.form.dump_draft()) == (game, draft)


@pytest.mark.parametrize(
    "invalid_fields", [{"offset": 5}, {"size": 10**12}, {"size": 1}, {"path": "a"}]
)
def test_malformed_upload_part_is_ignored(invalid_fields):
    app = kit.Playtest()
    upload_file(
        app.store,
        serialization.serialize_game(kit.Game("alternating/duel")).encode(),
        "a.json",
        **invalid_fields,
    )
    assert (app.game, app.store.received) == (None, b"")
