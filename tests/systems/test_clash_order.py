"""Clash: the Initiating action, Initiative, Ambush and morale, with typed dice."""

import pytest

import kit
from tests.support import list_allowed_options, play_inputs
from tests.systems.test_clash import (
    HIT,
    MISS,
    ZONES,
    count_events,
    create_game,
    get_badges,
    get_hit_points,
    get_panel,
    get_refusal_rule_id,
    make_sheet,
)


def create_untested_game(
    party, foes=({"name": "Guard"},), *, rulings=None, ask="needed", **overrides
):
    """Create a game that pauses before the Reflex Tests. `reflex` defaults to 0 in `party`."""
    party = [{"reflex": 0} | sheet for sheet in party]
    foes = [make_sheet(**sheet) for sheet in foes]
    encounter = {"system": "clash", "zones": ZONES, "party": party, "foes": foes} | overrides
    return kit.Game(encounter, dice="typed", rulings=rulings, ask=ask)


def get_phase_members(game):
    return {phase.name: list(phase.names) for phase in game.board.phases if phase.names}


def list_turns(game):
    return [event.text.split("’")[0] for event in game.log if "’s Turn begins" in event.text]


# The Initiating action and the Reflex Test


def test_the_initiator_can_go_last():
    game = play_inputs(
        create_untested_game([make_sheet("Ira"), make_sheet("Jo")], initiator="ira"), "move:Z1"
    )
    assert (
        get_panel(game, "Ira").zone,
        count_events(game, "Reflex"),
        count_events(game, "Advantage"),
    ) == (1, 0, 0)
    play_inputs(game, 9, 10, "next:Jo", "end-turn", "end-turn")
    assert list_turns(game) == ["Jo", "Guard", "Ira"]


@pytest.mark.parametrize(("ruling", "remaining"), [("free", 2), ("costs-an-action", 1)])
def test_initiating_ruling_sets_the_action_cost(ruling, remaining):
    game = create_untested_game(
        [make_sheet("Ira")], initiator="Ira", rulings={"initiating": ruling}
    )
    assert play_inputs(game, "move:Z1", 15, "next:Ira").meters("Ira")["Actions"] == remaining


def test_an_initiating_attack_can_be_clashed_and_round_one_brings_a_new_response():
    game = play_inputs(
        create_untested_game([make_sheet("Ira")], initiator="Guard"),
        "attack:Ira",
        "clash",
        *MISS,
        2,
    )
    assert (get_hit_points(game, "Guard"), game.meters("Ira")["Response"]) == (5, 1)


def test_reflex_two_at_burden_one_acts_first_twelve_times_in_twenty():
    games = [
        play_inputs(create_untested_game([make_sheet("Ira", reflex=2, burden=1)]), face)
        for face in range(1, 21)
    ]
    assert ["Before foes" in get_phase_members(game) for game in games] == [False] * 8 + [True] * 12


@pytest.mark.parametrize(
    ("reflex", "face", "group"), [(-15, 20, "Before foes"), (15, 1, "After foes")]
)
def test_a_twenty_succeeds_and_a_one_fails(reflex, face, group):
    assert get_phase_members(
        play_inputs(create_untested_game([make_sheet("Ira", reflex=reflex)]), face)
    )[group] == ["Ira"]


def test_adversaries_can_be_ruled_to_oppose_the_reflex_test():
    game = create_untested_game(
        [make_sheet("Ira"), make_sheet("Jo")], rulings={"reflex": "opposed"}
    )
    assert game.pending.who == "Guard"
    play_inputs(game, 14, 14, 15)
    assert get_phase_members(game) == {
        "Before foes": ["Jo"],
        "Foes": ["Guard"],
        "After foes": ["Ira"],
    }


@pytest.mark.parametrize(("ruling", "kind"), [("once", "choice"), ("every-round", "dice")])
def test_initiative_ruling_sets_whether_reflex_is_tested_each_round(ruling, kind):
    game = play_inputs(
        create_untested_game([make_sheet("Ira")], rulings={"initiative": ruling}),
        2,
        "end-turn",
        "end-turn",
    )
    assert (game.round, game.pending.kind) == (2, kind)


# Order within a group


def create_party_of_four(*faces, **overrides):
    party = [
        make_sheet("Ira"),
        make_sheet("Jo"),
        make_sheet("Lu"),
        make_sheet("Kai"),
        make_sheet("Hound", follows="ira"),
    ]
    return play_inputs(create_untested_game(party, **overrides), *faces)


def test_delay_followers_and_free_order():
    game = play_inputs(create_party_of_four(15, 12, 14, 3), "delay", "delay:Ira")
    assert get_refusal_rule_id(game, "next:Kai") == "initiative"
    assert get_refusal_rule_id(game, "next:Ira") == "delay"
    play_inputs(game, "next:Jo", "end-turn", "next:Lu", "end-turn", "end-turn")
    assert "delay" not in list_allowed_options(game)
    play_inputs(game, "next:Kai", "end-turn", "end-turn", "end-turn")
    assert list_turns(game) == ["Jo", "Lu", "Guard", "Kai", "Ira", "Hound"]
    assert game.round == 2


def test_a_follower_acts_directly_after_their_leader():
    game = play_inputs(create_party_of_four(15, 12, 14, 3), "next:Ira", "end-turn")
    assert list_turns(game) == ["Ira", "Hound"]


def test_a_follower_keeps_the_group_of_a_removed_leader():
    game = create_party_of_four(15, 2, 2, 2)
    game.remove("Ira")
    assert game.pending.who == "Hound"


@pytest.mark.parametrize(
    ("ruling", "group"), [("round", "Before foes"), ("conflict", "After foes")]
)
def test_delay_ruling_sets_the_duration_of_a_delay(ruling, group):
    game = create_untested_game([make_sheet("Ira")], rulings={"delay": ruling})
    play_inputs(game, 15, "delay", "end-turn", "end-turn")
    assert (game.round, get_phase_members(game)[group]) == (2, ["Ira"])


def test_of_those_who_compete_the_higher_result_goes_first():
    game = play_inputs(
        create_party_of_four(15, 12, 14, 3), "compete", "compete:Jo", "compete:Lu", "done"
    )
    assert list_turns(game) == ["Lu"]


def test_the_bearer_breaks_a_tie_or_it_is_tested_again():
    game = play_inputs(create_party_of_four(12, 12, 3, 3), "compete")
    assert game.pending.side == "foes"
    assert list_turns(play_inputs(game, "next:Jo")) == ["Jo"]
    game = create_party_of_four(12, 12, 3, 3, rulings={"ties": "test-again"})
    assert list_turns(play_inputs(game, "compete", 5, 5, 9, 4)) == ["Ira"]


def test_the_gm_can_remove_those_who_are_competing():
    game = play_inputs(create_party_of_four(15, 12, 14, 3), "compete", "compete:Ira")
    game.remove("Ira")
    game.remove("Lu")
    assert list_turns(game) == ["Jo"]


@pytest.mark.parametrize(("ruling", "actions", "responds"), [("own", 2, 1), ("shared", 1, 0)])
def test_followers_ruling_sets_whether_budgets_are_shared(ruling, actions, responds):
    party = [make_sheet("Ira", meters={"Response": 0}), make_sheet("Hound", follows="Ira")]
    game = play_inputs(create_untested_game(party, rulings={"followers": ruling}), 15, "next:Ira")
    play_inputs(game, "move:Z1", "end-turn")
    action_count = 0
    while "improvise" in list_allowed_options(game):
        play_inputs(game, "improvise", "skip")
        action_count += 1
    play_inputs(game, "end-turn", "attack:Hound")
    assert (action_count, "clash" in list_allowed_options(game)) == (actions, responds)


def test_a_reinforcement_tests_reflex_and_acts_from_the_next_round():
    game = play_inputs(create_untested_game([make_sheet("Ira")]), 2)
    game.add({"name": "Jo"}, "party")
    game.add({"name": "Hound", "follows": "Ira"}, "party")
    play_inputs(game, "end-turn", "end-turn", 15)
    assert list_turns(game) == ["Guard", "Ira"]
    assert get_phase_members(game) == {
        "Before foes": ["Jo"],
        "Foes": ["Guard"],
        "After foes": ["Ira", "Hound"],
    }


# Ambush


def create_ambush(**overrides):
    party = [
        make_sheet("Ira", approach="persuasion", guile=0),
        make_sheet("Jo", approach="stealth", guile=0),
    ]
    return play_inputs(
        create_untested_game(party, [{"name": "Sentry", "pool": 20}], **overrides), 10, 9
    )


def test_ambush_by_persuasion():
    game = create_ambush(ask="always")
    assert "Hidden" in get_badges(game, "Ira")
    game.choose("attack:Sentry")
    assert get_refusal_rule_id(game, "clash") == "surprised"
    play_inputs(game, "decline", (2, 12), 8, 3)
    assert (get_hit_points(game, "Sentry"), get_badges(game, "Ira")) == (17, {})
    assert game.pending.prompt == "Roll d20 for Ira, for Reflex."
    assert (
        get_refusal_rule_id(game, "attack:Sentry")
        == get_refusal_rule_id(game, "attack:Sentry", "Jo")
        == "ambush"
    )


def test_other_surprise_actions_reveal_nobody_and_initiate_nothing():
    game = play_inputs(create_ambush(initiator="Jo"), "move:Z1")
    assert "Hidden" in get_badges(game, "Ira")
    assert (game.pending.who, game.pending.rule.id) == ("Jo", "initiating")


@pytest.mark.parametrize(
    ("ruling", "expected_rule_id"), [("initiates", "initiative"), ("comes-before", "initiating")]
)
def test_surprise_attack_ruling_sets_whether_it_initiates(ruling, expected_rule_id):
    game = play_inputs(
        create_ambush(rulings={"surprise_attack": ruling}), "attack:Sentry", (2, 3), 8
    )
    assert game.pending.rule.id == expected_rule_id


@pytest.mark.parametrize(
    ("ruling", "clashes"), [("until-initiative", True), ("first-round", False)]
)
def test_surprised_ruling_sets_the_duration_of_surprise(ruling, clashes):
    game = play_inputs(
        create_ambush(rulings={"surprised": ruling}), "pass", 2, 15, "next:Jo", "attack:Sentry"
    )
    assert ("clash" in list_allowed_options(game)) == clashes
    game.finish_round()
    assert "Surprised" not in get_badges(game, "Sentry")


def test_adversaries_can_ambush_too():
    game = play_inputs(
        create_untested_game([make_sheet("Ira")], [{"name": "Cat", "approach": "stealth"}]), 15
    )
    assert get_hit_points(play_inputs(game, "attack:Ira", (12, 1), 8, 3), "Ira") == 18


# Morale


def create_morale_game(size=4, down=0, *, chief=False, orc=(), ira="Z2", **overrides):
    """Create `size` foes, Orc first. `down` of them are down, including the leader if `chief`."""
    defeated = [
        make_sheet("Foe", meters={"Hit points": 0}, leader=chief and not index)
        for index in range(down)
    ]
    foes = [make_sheet("Orc", **{"zone": "Z2", "pool": 20} | dict(orc)), *defeated]
    foes += [make_sheet("Imp", "Z4", when_broken="berserk") for _ in range(size - down - 1)]
    return create_game([make_sheet("Ira", ira)], foes, **overrides)


def get_morale_dice(game):
    """Return the dice of the pending morale Test, or None."""
    pending = game.pending
    return pending.prompt.split(" for ")[0][5:] if pending.rule.id == "morale" else None


def with_hit_points(remaining):
    return {"meters": {"Hit points": remaining}}


@pytest.mark.parametrize(
    ("setup", "dice"),
    [
        ({"orc": with_hit_points(6)}, None),
        ({"orc": with_hit_points(5)}, "d20+1"),
        ({"orc": with_hit_points(6), "rulings": {"death_percent": 30}}, "d20+1"),
        ({"down": 1}, None),
        ({"down": 1, "chief": True}, "d20+1"),
        ({"down": 2}, "d20+1"),
        ({"size": 5, "down": 2}, None),
        ({"size": 5, "down": 3}, "d20+1"),
        ({"size": 5, "down": 2, "rulings": {"half": "round-down"}}, "d20+1"),
        ({"orc": {"effects": {"setback": 1}}}, "d20+1"),
        ({"down": 2, "chief": True}, "2d20 (lowest)+1"),
        ({"down": 2, "chief": True, "orc": with_hit_points(1)}, "3d20 (lowest)+1"),
        (
            {
                "down": 2,
                "chief": True,
                "orc": with_hit_points(1),
                "rulings": {"more_setbacks": "one-disadvantage"},
            },
            "2d20 (lowest)+1",
        ),
    ],
)
def test_setbacks_determine_the_morale_dice(setup, dice):
    assert get_morale_dice(create_morale_game(**setup)) == dice


def test_will_one_passes_on_a_nine_and_needs_both_dice_with_disadvantage():
    def passes_morale(game, *faces):
        return "Fleeing" not in get_badges(play_inputs(game, faces), "Orc")

    # 12 faces in 20 is 60%, and on both of two dice it is 36%.
    assert [passes_morale(create_morale_game(down=2), face) for face in range(1, 21)] == [
        False
    ] * 8 + [True] * 12
    pairs = [(9, 9), (8, 20), (20, 8)]
    assert [passes_morale(create_morale_game(down=2, chief=True), *pair) for pair in pairs] == [
        True,
        False,
        False,
    ]
    assert not passes_morale(create_morale_game(down=2, orc={"burden": 1}), 9)


def test_morale_is_tested_at_the_start_of_the_adversarys_turn():
    game = play_inputs(
        create_morale_game(1, orc={"meters": {"Hit points": 6, "Response": 0}}), "end-turn"
    )
    play_inputs(game, "attack:Orc", *HIT, 1)
    assert (get_morale_dice(game), get_morale_dice(play_inputs(game, "end-turn"))) == (
        None,
        "d20+1",
    )


@pytest.mark.parametrize(("ruling", "dice"), [("new-setbacks", None), ("every-turn", "d20+1")])
def test_morale_ruling_sets_whether_an_old_setback_is_retested(ruling, dice):
    game = play_inputs(
        create_morale_game(2, 1, rulings={"morale": ruling}), 15, "end-turn", "end-turn"
    )
    assert get_morale_dice(game) == dice


def test_a_new_setback_triggers_a_test_that_counts_earlier_setbacks():
    game = play_inputs(create_morale_game(2, 1), 15, "end-turn")
    game.set_effect("Orc", "Setback")
    assert get_morale_dice(play_inputs(game, "end-turn")) == "2d20 (lowest)+1"


@pytest.mark.parametrize(("option_id", "dice"), [("close-to-death", "d20+1"), ("not-yet", None)])
def test_close_to_death_can_be_decided_by_the_bearer(option_id, dice):
    game = create_morale_game(orc=with_hit_points(15), rulings={"close_to_death": "bearer"})
    assert get_morale_dice(play_inputs(game, option_id)) == dice


def test_a_fleeing_foe_cannot_fight_and_counts_as_out_after_escaping():
    game = play_inputs(create_morale_game(2, orc=with_hit_points(1) | {"zone": "Z1"}, ira="Z1"), 2)
    assert get_refusal_rule_id(game, "attack:Ira") == "flight"
    assert game.why_not("Orc", "clash").rule.id == "flight"
    assert get_refusal_rule_id(game, "escape") == "escaping"
    play_inputs(game, "move:Z0", "end-turn")
    assert (game.pending.who, get_morale_dice(game)) == ("Imp", None)
    play_inputs(game, "end-turn", "end-turn", "escape")
    assert (get_panel(game, "Orc").out, game.pending.who, get_morale_dice(game)) == (
        "fled",
        "Imp",
        "d20+1",
    )


@pytest.mark.parametrize(
    "setup", [{"exits": ["Z2"]}, {"exits": []}, {"orc": {"effects": {"pinned": 1}}}]
)
def test_a_cornered_foe_fights(setup):
    assert "attack:Ira" in list_allowed_options(play_inputs(create_morale_game(down=2, **setup), 2))


def test_flight_outlasts_the_fight_until_the_gm_says_time_has_passed():
    game = play_inputs(create_morale_game(2, 1, orc={"effects": {"hidden": 1}}), 2, "surrender")
    assert (game.winner, get_badges(game, "Orc")) == ("party", {"Fleeing": 1})
    game = play_inputs(create_morale_game(2, 1), 2)
    game.set_effect("Orc", "Fleeing", 0, reason="Significant Time")
    assert "attack:Ira" in list_allowed_options(game)


def test_some_foes_go_berserk_or_surrender_instead():
    game = play_inputs(
        create_morale_game(2, 1, orc={"when_broken": "berserk"}), 2, "attack:Ira", "decline"
    )
    assert game.pending.prompt.startswith("Roll 2d20 (highest) for Orc")
    play_inputs(game, (1, 2), 9, "end-turn", "attack:Orc", "decline", 9)
    assert game.pending.prompt.startswith("Roll 2d20 (lowest) for Orc")
    assert (
        play_inputs(create_morale_game(2, 1, orc={"when_broken": "surrender"}), 2).winner == "party"
    )


def test_adventurers_never_test_morale():
    game = play_inputs(
        create_game([make_sheet("Ira", **with_hit_points(1))], [make_sheet("Orc")]), "end-turn"
    )
    assert "attack:Orc" in list_allowed_options(game)


def test_a_conflict_that_nobody_initiates_is_a_house_rule():
    game = play_inputs(create_untested_game([make_sheet("Ira")], initiator="Ira"), "pass")
    assert [event.rule.origin for event in game.log if "starts anyway" in event.text] == ["house"]
