"""Turn Effects, clause by clause."""

import json
from pathlib import Path

import pytest

import kit
from tests.support import find_uncited_rules, list_allowed_options, play_inputs, run_bot_fight

EXAMPLE_EFFECTS = {"brace": 1, "bleeding": 3}


def create_game(elaine=None, foe=None, *, rulings=None, bots=None, **encounter_fields):
    """Return a game of Elaine, who acts first, against a Raider, each with 10 Health."""
    encounter = {
        "system": "turn-effects",
        "party": [{"name": "Elaine"} | (elaine or {})],
        "foes": [{"name": "Raider"} | (foe or {})],
    }
    return kit.Game(encounter | encounter_fields, rulings=rulings, dice="typed", bots=bots, seed=1)


def get_barrier_and_health(game, name="Elaine"):
    meters = game.meters(name)
    return meters["Barrier"], meters["Health"]


def get_badges(game, name="Elaine"):
    return {badge.name: badge for badge in game.board.panels[game.characters.index(name)].badges}


def get_option_details(game):
    return {option.id: option.detail for option in game.pending.options}


def list_turn_order(game):
    return [event.board.active for event in game.log if event.text.endswith("Turn begins.")]


def pass_turns(game, count):
    return play_inputs(game, *["end-turn"] * count)


# Ordering effects


@pytest.mark.parametrize(
    ("scenario", "first", "expected"),
    [
        ("elaine", "brace", (2, 10)),
        ("elaine", "bleeding", (5, 7)),
        ("full-barrier", "brace", (2, 10)),
        ("full-barrier", "bleeding", (5, 10)),
    ],
)
def test_last_effect_resolves_automatically_after_the_first_is_chosen(scenario, first, expected):
    game = kit.Game(f"turn-effects/{scenario}")
    assert (game.pending.who, list_allowed_options(game)) == ("Elaine", ["brace", "bleeding"])
    game.choose(first)
    assert get_barrier_and_health(game) == expected
    assert game.meters("Elaine")["Action Points"] == 4
    assert game.pending.prompt == "Elaine, what do you do?"


def test_options_and_badges_describe_each_effect():
    game = kit.Game("turn-effects/elaine")
    assert get_barrier_and_health(game) == (0, 10)
    assert get_option_details(game) == {
        "brace": "Barrier 0 → 5",
        "bleeding": "3 A.P. Damage · Health 10 → 7",
    }
    assert get_badges(game)["Bleeding"] == ("Bleeding", 3, "start of Turn", "3 A.P. Damage", True)
    assert not get_badges(game)["Brace"].harmful


def test_start_effects_come_before_any_action_and_only_once():
    game = create_game({"effects": EXAMPLE_EFFECTS})
    assert game.why_not("Elaine", "strike:Raider").rule.id == "start-of-turn"
    assert game.why_not("Elaine", "end-turn").rule.id == "start-of-turn"
    game.choose("brace")
    assert game.why_not("Elaine", "brace").rule.id == "start-of-turn"


def test_effects_resolve_only_on_the_affected_characters_turn():
    game = create_game(foe={"effects": {"bleeding": 2}})
    assert get_barrier_and_health(game, "Raider") == (0, 10)
    assert get_barrier_and_health(play_inputs(game, "end-turn"), "Raider") == (0, 8)


@pytest.mark.parametrize(("first", "expected"), [("recharge", (2, 10)), ("wound", (5, 7))])
def test_end_effects_resolve_after_passing_in_the_chosen_order(first, expected):
    effects = {
        "recharge": {"when": "end", "does": "barrier", "amount": 5},
        "wound": {"when": "end", "does": "ap-damage", "amount": 3},
    }
    game = play_inputs(
        create_game({"effects": dict.fromkeys(effects, 1)}, effects=effects), "strike:Raider", 1
    )
    assert get_barrier_and_health(game) == (0, 10)
    assert get_option_details(game)["end-turn"] == "Then: Recharge, Wound"
    game.choose("end-turn")
    assert game.why_not("Elaine", "strike:Raider").rule.id == "end-of-turn"
    assert get_barrier_and_health(play_inputs(game, first)) == expected
    assert game.pending.who == "Raider"


@pytest.mark.parametrize(("first", "winner"), [("mending", None), ("burning", "foes")])
def test_end_effect_order_determines_survival(first, winner):
    assert play_inputs(kit.Game("turn-effects/end-of-turn"), "end-turn", first).winner == winner


@pytest.mark.parametrize("strike_count", [0, 2])
@pytest.mark.parametrize(("first", "winner"), [("mending", None), ("burning", "foes")])
def test_notebook_end_of_turn_example_ends_as_its_text_says(first, winner, strike_count):
    notebook_path = Path(__file__).parents[2] / "notebooks" / "4-turn-effects.ipynb"
    cells, namespace = json.loads(notebook_path.read_bytes())["cells"], {}
    for cell in cells:
        if cell["cell_type"] == "code":
            exec("".join(cell["source"]), namespace)
    inputs = ["strike:Raider"] * strike_count
    assert play_inputs(namespace["ending"], *inputs, "end-turn", first).winner == winner


def test_three_effects_take_two_choices():
    chill = {"chill": {"when": "start", "does": "drain", "amount": 3}}
    game = play_inputs(
        create_game({"effects": EXAMPLE_EFFECTS | {"chill": 1}}, effects=chill), "chill"
    )
    assert list_allowed_options(game) == ["brace", "bleeding"]
    assert play_inputs(game, "brace").meters("Elaine")["Action Points"] == 1


@pytest.mark.parametrize(("seconds", "clock"), [(3, "6 s"), (6, "12 s"), (30, "1 min 0 s")])
def test_the_length_of_a_turn_changes_only_the_clock(seconds, clock):
    game = play_inputs(
        create_game({"effects": EXAMPLE_EFFECTS}, rulings={"turn_seconds": seconds}), "brace"
    )
    assert get_barrier_and_health(game) == (2, 10)
    assert pass_turns(game, 2).board.clock == clock


def test_ten_turns_make_a_minute():
    assert pass_turns(create_game(), 10).board.clock == "1 min 0 s"


# Turns and Actions


def test_turns_follow_initiative_and_cycle():
    game = pass_turns(create_game(foes=[{"name": "Slow"}, {"name": "Fast", "initiative": 1}]), 3)
    assert list_turn_order(game) == ["Fast", "Elaine", "Slow", "Fast"]
    assert (game.round, game.board.active) == (2, "Fast")
    assert game.why_not("Elaine", "shield").rule.id == "turn"


def test_actions_are_limited_by_resources_alone():
    game = play_inputs(create_game({"action_points": 7}), *["afflict:Raider"] * 6)
    assert get_badges(game, "Raider")["Bleeding"].stacks == 6
    with pytest.raises(kit.Refused, match="Not enough Action Points: Elaine has 1"):
        game.choose("strike:Raider")
    play_inputs(game, "shield")
    with pytest.raises(kit.Refused, match="no Quick Action"):
        game.choose("shield")
    assert list_allowed_options(play_inputs(game, "improvise", "skip")) == ["end-turn"]


def test_passing_needs_no_action_and_loses_what_is_left():
    game = play_inputs(create_game(), "end-turn")
    assert game.meters("Elaine") == {
        "Health": 10, "Barrier": 0, "Action Points": 0, "Quick Actions": 0,
    }  # fmt: skip


def test_starting_resources_hold_for_the_first_turn():
    game = create_game({"meters": {"Action Points": 1}})
    assert game.meters("Elaine")["Action Points"] == 1
    assert pass_turns(game, 2).meters("Elaine")["Action Points"] == 4


# House rules


@pytest.mark.parametrize(("roll", "expected"), [(1, (3, 10)), (4, (1, 10)), (6, (0, 9))])
def test_strike_damage_applies_to_armor_then_barrier_then_health(roll, expected):
    game = create_game(foe={"armor": 2, "meters": {"Barrier": 3}})
    assert get_barrier_and_health(play_inputs(game, "strike:Raider", roll), "Raider") == expected


def test_a_strike_shows_exact_odds():
    game = create_game(foe={"armor": 1, "meters": {"Barrier": 1}})
    assert (
        get_option_details(game)["strike:Raider"] == "67% to reach Health · d6 damage, less 1 Armor"
    )
    game.override("Raider", "Health", 3)
    assert get_option_details(game)["strike:Raider"].startswith("33% to take them down")


def test_damage_below_zero_does_not_heal():
    game = create_game({"damage": "1d6 + -3"}, {"meters": {"Health": 5, "Barrier": 1}})
    assert get_barrier_and_health(play_inputs(game, "strike:Raider", 1), "Raider") == (1, 5)


def test_armor_stops_burning_but_not_bleeding():
    game = create_game({"armor": 2, "effects": {"bleeding": 3, "burning": 1}})
    assert (
        get_barrier_and_health(game)
        == get_barrier_and_health(play_inputs(game, "end-turn"))
        == (0, 7)
    )


def test_treat_removes_two_instances_of_one_bane():
    game = play_inputs(
        create_game({"effects": EXAMPLE_EFFECTS | {"burning": 1}, "quick_actions": 2}), "brace"
    )
    assert "treat:brace" not in list_allowed_options(game)
    play_inputs(game, "treat:bleeding", "treat:burning")
    assert {name: badge.stacks for name, badge in get_badges(game).items()} == {
        "Brace": 1,
        "Bleeding": 1,
    }


def test_effect_expires_unless_reapplied():
    game = pass_turns(create_game({"effects": {"burning": 1}}, {"inflicts": " Burning"}), 1)
    assert get_badges(game)["Burning"].timing == "end of Turn, 1 more"
    assert get_barrier_and_health(pass_turns(game, 4)) == (0, 6)
    assert not get_badges(game)
    game.restart()
    play_inputs(game, "end-turn", "afflict:Elaine")
    assert get_barrier_and_health(pass_turns(game, 4)) == (0, 0)  # 2, then 4 twice


# Rulings


@pytest.mark.parametrize(
    ("rulings", "barrier", "answers", "expected"),
    [
        ({"ap_damage": "bypass"}, 0, ["brace"], (5, 7)),
        ({"instances": "one-by-one"}, 0, ["bleeding", "brace"], (3, 9)),
        ({"barrier_ceiling": "none"}, 5, ["brace"], (7, 10)),
        ({"overflow": "health"}, 1, ["bleeding"], (5, 8)),
        ({"overflow": "lost"}, 1, ["bleeding"], (5, 10)),
        ({"overflow": "lost"}, 0, ["bleeding"], (5, 7)),
        ({"order": "harmful-first"}, 0, [], (5, 7)),
        ({"brace_barrier": 2}, 0, ["brace"], (0, 9)),
        ({"bleeding_damage": 3}, 0, ["brace"], (0, 6)),
    ],
)
def test_rulings_change_elaines_example(rulings, barrier, answers, expected):
    game = create_game(
        {"effects": EXAMPLE_EFFECTS, "meters": {"Barrier": barrier}}, rulings=rulings
    )
    assert get_barrier_and_health(play_inputs(game, *answers)) == expected
    assert "end-turn" in list_allowed_options(game)


def test_harmful_effects_can_still_be_ordered_among_themselves():
    acid = {"acid": {"when": "start", "does": "damage", "amount": 1}}
    rulings = {"order": "harmful-first"}
    game = create_game({"effects": EXAMPLE_EFFECTS | {"acid": 1}}, effects=acid, rulings=rulings)
    assert list_allowed_options(game) == ["bleeding", "acid"]
    assert "harmful effects come first" in game.why_not("Elaine", "brace").text


def test_one_by_one_instances_decrement_duration_once_per_turn():
    game = create_game({"effects": {"burning": 2}}, rulings={"instances": "one-by-one"})
    assert get_barrier_and_health(pass_turns(game, 5)) == (0, 2)


@pytest.mark.parametrize(("reading", "expected_name"), [("asked", "Elaine"), ("passes", "Raider")])
def test_running_out_of_resources(reading, expected_name):
    game = create_game({"action_points": 1}, rulings={"out_of_resources": reading})
    assert play_inputs(game, "afflict:Raider").pending.who == "Elaine"
    assert play_inputs(game, "shield").pending.who == expected_name


@pytest.mark.parametrize(("reading", "points"), [("refill", 4), ("carry-over", 7)])
def test_unspent_action_points(reading, points):
    game = play_inputs(create_game(rulings={"action_points": reading}), "afflict:Raider")
    assert pass_turns(game, 2).meters("Elaine")["Action Points"] == points


def test_initiative_can_be_rolled_each_round():
    game = create_game({"initiative": 2}, rulings={"initiative": "rolled"})
    play_inputs(game, 1, 4, "end-turn", "end-turn", 3, 4)
    assert list_turn_order(game) == ["Raider", "Elaine", "Elaine"]


def test_house_numbers_are_configurable():
    rulings = {"strike_cost": 1, "afflict_cost": 3, "shield_barrier": 4, "treat_instances": 3}
    game = create_game({"effects": {"bleeding": 3}, "quick_actions": 2}, rulings=rulings)
    assert [option.cost for option in game.pending.options[:2]] == [
        "1 Action Point",
        "3 Action Points",
    ]
    play_inputs(game, "strike:Raider", 1, "afflict:Raider", "shield", "treat:bleeding")
    assert (get_barrier_and_health(game), list_allowed_options(game), get_badges(game)) == (
        (4, 7),
        ["end-turn"],
        {},
    )


# Custom effects


def test_an_encounter_file_adds_and_replaces_effects(tmp_path):
    (path := tmp_path / "own.toml").write_text("""
        system = "turn-effects"
        party = [{ name = "Elaine", effects = { "poison cloud" = 2, Brace = 1 } }]
        foes = [{ name = "Raider", inflicts = "poison_cloud" }]
        [effects."Poison Cloud"]
        When = "Start"
        does = "AP damage"
        amount = "2"
        lasts = 1
        [effects.brace]
        name = "Old {Brace}"
        when = "start"
        does = "barrier"
        amount = 1
    """)
    game = kit.Game(path)
    assert [(option.id, option.label) for option in game.pending.options] == [
        ("poison-cloud", "Poison Cloud"),
        ("brace", "Old {Brace}"),
    ]
    assert get_badges(game)["Poison Cloud"][2:] == ("start of Turn, 1 more", "4 A.P. Damage", True)
    assert get_barrier_and_health(play_inputs(game, "brace")) == (0, 7)
    assert "brace" not in {event.rule.id for event in game.log}  # it is no longer the book's
    dumped = game.encounter.model_dump(mode="json")
    assert kit.encounter(dumped) == game.encounter


VALID_EFFECT = {"when": "end", "does": "heal", "amount": 1}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        (
            {"effects": {"x": VALID_EFFECT | {"when": "noon"}}},
            "effects > x > when: .*'start' or 'end'",
        ),
        ({"effects": {"x": {"when": "end", "does": "heal"}}}, "effects > x > amount"),
        ({"effects": {"a:b": VALID_EFFECT}}, "colon"),
        ({"effects": {"a b": VALID_EFFECT, "A-B": VALID_EFFECT}}, "Duplicate effect id 'a-b'"),
        ({"effects": {"x": VALID_EFFECT | {"name": "brace"}}}, "duplicate effect name 'brace'"),
        ({"foes": [{"name": "Eel", "inflicts": "bleding"}]}, "Eel > inflicts.*mean “bleeding”"),
        ({"foes": [{"name": "Eel", "meters": {"Barrier": 6}}]}, "cannot start above 5"),
    ],
)
def test_invalid_encounter_raises_bad_file(changes, message):
    with pytest.raises(kit.BadFile, match=message):
        kit.encounter("turn-effects/elaine", **changes)


# Turn order edge cases


def create_three_character_game(first=None, last=None):
    foes = [{"name": "A", "initiative": 2} | (first or {}), {"name": "C"} | (last or {})]
    return create_game({"initiative": 1}, foes=foes)


def test_downing_a_character_who_has_acted_skips_no_turn():
    game = play_inputs(
        create_three_character_game({"health": 1}), "end-turn", "strike:A", 1, "end-turn"
    )
    assert (game.round, game.pending.who) == (1, "C")


def test_character_downed_by_a_start_effect_takes_no_action():
    game = create_three_character_game({"health": 3, "effects": {"bleeding": 3, "mending": 1}})
    assert (game.pending.who, get_barrier_and_health(game, "A")) == ("Elaine", (0, 0))


def test_round_ends_once_when_the_last_character_is_downed_on_their_turn():
    game = pass_turns(create_three_character_game(last={"health": 2, "effects": {"burning": 1}}), 3)
    assert (game.round, list_turn_order(game)) == (2, ["A", "Elaine", "C", "A"])


def test_adding_a_character_does_not_repeat_effects():
    game = play_inputs(create_game({"effects": EXAMPLE_EFFECTS}), "brace")
    game.add({"name": "Eel", "initiative": 9, "effects": {"bleeding": 1}})
    assert get_barrier_and_health(game) == (2, 10)
    pass_turns(game, 2)
    assert (list_turn_order(game), get_barrier_and_health(game, "Eel")) == (
        ["Elaine", "Raider", "Eel"],
        (0, 9),
    )


def test_brace_exceeding_the_damage_causes_a_stalemate():
    sheet = {"effects": {"brace": 1}, "damage": 3, "action_points": 2}
    game = create_game(sheet, sheet, rulings={"afflict_cost": 9}, bots="tactical")
    assert (game.winner, game.round) == ("stalemate", 50)


def test_override_can_remove_an_effect_during_ordering():
    game = create_game({"effects": EXAMPLE_EFFECTS})
    game.set_effect("Elaine", "Bleeding", 0)
    assert get_barrier_and_health(game) == (5, 10)
    assert "end-turn" in list_allowed_options(game)


# Bots and the rulebook


@pytest.mark.parametrize(
    ("scenario", "first"),
    [("elaine", "brace"), ("full-barrier", "bleeding"), ("end-of-turn", "mending")],
)
def test_the_tactical_bot_finds_the_best_order(scenario, first):
    game = kit.Game(f"turn-effects/{scenario}", seed=1)
    game.finish_turn()
    assert first in [step.input.value for step in game.steps]


def test_skirmish_win_counts_are_in_range_for_each_bot():
    skirmish = kit.encounter("turn-effects/skirmish")

    def count_wins(bot):
        bots = {"party": bot, "foes": "tactical"}
        return sum(
            run_bot_fight(skirmish, bots, 1, fight_index).state.winner == "party"
            for fight_index in range(200)
        )

    assert count_wins("random") < 40 < 90 <= count_wins("tactical") <= 150


def test_play_cites_the_rules():
    assert find_uncited_rules("turn-effects", range(4)) == {
        # Cited by `why_not`.
        "turn", "start-of-turn", "end-of-turn",
        # For reference.
        "resources", "refill", "instances", "length",
    }  # fmt: skip
