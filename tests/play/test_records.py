"""Saving and loading: exact when the rules agree, read-only when they do not."""

import json
import re
import sys
from dataclasses import replace
from pathlib import Path

import pytest

import kit
from kit.play.serialization import deserialize_game, serialize_game, serialize_game_chunks
from kit.systems.alternating import Alternating
from kit.systems.alternating.menus import build_turn_menu
from tests.play.sessions import generate_playtest
from tests.support import CODED_SYSTEMS, SYSTEMS, play_inputs

FIXTURES = Path(__file__).parents[1] / "fixtures" / "v1"
SPECIAL_TEXT = '=1+$x$ <b>*Zoë*</b> {0} "\\ 龍 תור 🎲 </script>'


def get_visible_state(game):
    """Return everything in `game` that a view can read."""
    steps = [(step.input, step.events, step.paused) for step in game.tree.steps]
    notes = [(repr(note), note.event, game.find_event_index(note)) for note in game.notes]
    branches = [(branch.name, branch.tip.id, branch.current) for branch in game.branches]
    return game.log, steps, notes, branches, game.encounter.rulings.list_settings(), game.bot_names


def edit_record(game, change):
    record = json.loads(serialize_game(game))
    change(record)
    return json.dumps(record)


@pytest.fixture
def duel():
    game = play_inputs(kit.Game("alternating/duel", dice="typed", seed=1), "attack:Birch", 20, 1)
    game.note("Low")
    game.undo()
    return play_inputs(game, 8)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("system", SYSTEMS)
def test_save_and_load_round_trip_is_exact(system, seed):
    game = generate_playtest(system, seed, bots={"foes": "random"} if seed > 1 else None)
    game.undo()
    loaded = deserialize_game(serialize_game(game))
    assert loaded.read_only is None
    assert (get_visible_state(loaded), loaded.pending, loaded.encounter) == (
        get_visible_state(game),
        game.pending,
        game.encounter,
    )
    assert serialize_game(loaded) == serialize_game(game)
    for copy in game, loaded:
        copy.redo()
        copy.undo()
        copy.finish_round()
    assert serialize_game(loaded) == serialize_game(game)


@pytest.mark.parametrize("system", SYSTEMS)
def test_record_with_a_missing_variant_opens_read_only(system):
    class Mine(type(kit.Game(f"{system}/skirmish").system)):
        pass

    game = generate_playtest(system, 2, variant=Mine, bots={"foes": "tactical"})
    read_only_game = deserialize_game(serialize_game(game))
    assert "variant “Mine”" in read_only_game.read_only
    assert (
        get_visible_state(read_only_game),
        read_only_game.pending,
        serialize_game(read_only_game),
    ) == (
        get_visible_state(game),
        None,
        serialize_game(game),
    )
    for branch in game.branches:
        game.switch(branch)
        read_only_game.switch(branch.name)
        assert read_only_game.log == game.log
    assert deserialize_game(serialize_game(read_only_game), system=Mine).read_only is None


def test_read_only_game_refuses_every_change(duel):
    game = deserialize_game(
        edit_record(duel, lambda record: record["system"].update(variant="Gone"))
    )
    for change in [
        lambda: game.choose("improvise"),
        lambda: game.override("Ash", "Health", 1),
        lambda: game.add({"name": "Imp"}),
        lambda: game.amend(1, "improvise"),
        lambda: game.note("Hm"),
        lambda: game.set_bots("random"),
        game.replay,
    ]:
        with pytest.raises(kit.Refused, match=r"read-only.*Gone"):
            change()
    assert not game.can_undo


def attack_with_extra_damage(self, table, state, attacker, foe, attack=Alternating.resolve_attack):
    foe.health -= 1
    attack(self, table, state, attacker, foe)


@pytest.mark.parametrize(
    ("name", "rule", "reason"),
    [
        (
            "resolve_attack",
            attack_with_extra_damage,
            "Step 1, round 1.*Birch’s Health was 20 and is now 19",
        ),
        ("resolve_attack", lambda *_: 1 / 0, "Step 1, .*fail with ZeroDivisionError"),
        ("open_round", lambda *_: 1 / 0, "Step 0, .*fail with ZeroDivisionError"),
        ("who_is_next", lambda self, table, state: state.waiting[-1], "was Ash and is now Birch"),
        ("turn_menu", lambda _, *args: build_turn_menu(*args)[1:], "Step 1, .*refused"),
    ],
)
def test_changed_rule_opens_read_only_with_the_location(
    duel, tmp_path, monkeypatch, name, rule, reason
):
    duel.save(file := tmp_path / "duel.json")
    assert kit.load(file).read_only is None
    monkeypatch.setattr(Alternating, name, rule)
    assert get_visible_state(kit.load(file)) == get_visible_state(duel)
    assert re.search(reason, kit.load(file).read_only)


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda record: record["system"].update(id="this"), "system “this”"),
        (lambda record: record["system"].update(variant="this:s"), "variant “this:s”"),
        (lambda record: record["encounter"].update(weather="wet"), "no key “weather”"),
    ],
)
def test_names_in_a_record_are_never_imported(duel, change, reason):
    game = deserialize_game(edit_record(duel, change))
    assert reason in game.read_only
    assert (get_visible_state(game), "this" in sys.modules) == (get_visible_state(duel), False)


def test_changed_wording_and_display_keep_a_record_playable(duel, monkeypatch):
    text = serialize_game(duel).replace(" rolls ", " throws ").replace("A side wins", "You win")
    renamed_meter = replace(Alternating.meters[0], name="Life", look="pips", cap=None)
    monkeypatch.setattr(Alternating, "meters", (renamed_meter,))
    game = deserialize_game(text)
    assert (game.read_only, game.meters("Birch")) == (None, {"Life": 10})


def test_side_with_a_custom_bot_is_asked_after_loading():
    game = kit.Game("alternating/duel", seed=1, bots={"foes": lambda choice: None})
    assert play_inputs(game, "attack:Birch").bot_names == {"foes": "custom"}
    loaded = deserialize_game(serialize_game(game))
    assert (loaded.bot_names, serialize_game(loaded)) == ({}, serialize_game(game))
    assert play_inputs(loaded, "attack:Birch").pending.who == "Birch"


def test_special_characters_and_duplicate_names_round_trip():
    game = kit.Game(
        kit.encounter("alternating/duel", foes=[{"name": SPECIAL_TEXT}] * 3, title=SPECIAL_TEXT)
    )
    game.override(f"{SPECIAL_TEXT} 2", "Health", 7, reason=SPECIAL_TEXT)
    play_inputs(game, "improvise", (SPECIAL_TEXT + "\ud83d",)).note(
        f"{SPECIAL_TEXT}\r\n\u2028more", tags=[SPECIAL_TEXT], author=SPECIAL_TEXT
    )
    game.name_branch(SPECIAL_TEXT)
    loaded = deserialize_game(serialize_game(game).encode())
    assert get_visible_state(loaded) == get_visible_state(game)
    assert [loaded.meters(who)["Health"] for who in loaded.characters] == [20, 20, 7, 20]


def test_long_record_loads_and_a_move_changes_few_chunks():
    sides = {side: [{"name": side, "armor": 99}] for side in ("party", "foes")}
    game = kit.Game(kit.encounter("alternating/duel", round_cap=1000, **sides), seed=1)
    for _ in range(600):
        game.finish_round()
    before = serialize_game_chunks(game)
    game.choose("attack:foes")
    old = set(map(id, before))
    assert (
        sum(len(new) for new in serialize_game_chunks(game) if id(new) not in old)
        < len(serialize_game(game)) / 30
    )
    game.amend(1, "attack:foes")
    assert len(game.steps) > 2 * sys.getrecursionlimit()
    assert deserialize_game(serialize_game(game)).log == game.log


@pytest.mark.parametrize("system", CODED_SYSTEMS)
def test_format_1_fixtures_load_completely(system):
    """Never write these files again. If the rules have moved on, they open read-only."""
    file = FIXTURES / f"{system}.json"
    record, game = json.loads(file.read_bytes()), kit.load(file)
    rules = [[event[1] for event in step["events"]] for step in record["steps"]]
    assert [[event.rule.id for event in step.events] for step in game.tree.steps] == rules
    assert [branch.name for branch in game.branches] == ["Main", "Second thoughts"]
    assert [note.text for note in game.notes] == [note["text"] for note in record["notes"]] != []
    assert any(event.rule.id == "override" for event in game.log)
    assert kit.Game(FIXTURES / f"{system}.toml").system.id == system
