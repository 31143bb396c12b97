"""Conflict Time's rounds, turns and Healing Meter, against its rule text."""

import pytest

import kit
from kit.engine import random
from tests.support import (
    find_uncited_rules,
    iter_random_play,
    list_allowed_options,
    play_inputs,
    run_bot_fight,
    take_snapshot,
)

MISS, AT_A_COST, CLEAN = (1, 1), (3, 3), (4, 5)  # 2d6 against Danger Class 6


def create_game(party, foes, bots=None, **rulings):
    """Return a game with typed dice. Each item of `party` and `foes` is a name or a sheet."""
    party, foes = (
        [{"name": sheet} if isinstance(sheet, str) else sheet for sheet in side]
        for side in (party, foes)
    )
    encounter = kit.encounter({"system": "conflict-time", "party": party, "foes": foes})
    return kit.Game(encounter, dice="typed", seed=1, bots=bots, rulings=rulings)


def create_duel(roxy=(), ogre=(), **rulings):
    return create_game(
        [{"name": "Roxy", **dict(roxy)}], [{"name": "Ogre", **dict(ogre)}], **rulings
    )


def with_meters(**meters):
    return {"meters": meters}


def get_meter_values(game, name, *meters):
    return tuple(game.meters(name)[meter] for meter in meters)


def get_refusal_rule_id(game, option_id):
    """Return the id of the rule that refuses `option_id`, and assert that `game` is unchanged."""
    before = take_snapshot(game)
    with pytest.raises(kit.Refused) as refusal:
        game.choose(option_id)
    assert take_snapshot(game) == before
    return refusal.value.rule.id


def skip_round(game):
    """End each remaining turn of the round, and return the characters' names in turn order."""
    round_number, order = game.round, []
    while game.round == round_number:
        order.append(game.pending.who)
        game.choose("end-turn")
    return order


def get_badge_names(game, name):
    return [badge.name for badge in game.board.panels[game.characters.index(name)].badges]


def get_budgets(game, name):
    gauges = game.board.panels[game.characters.index(name)].gauges
    return {gauge.name: (gauge.value, gauge.maximum) for gauge in gauges if gauge.budget}


def get_option(game, option_id):
    return next(option for option in game.pending.options if option.id == option_id)


# Turn order


def test_turns_end_with_the_conflict():
    game = create_duel()
    assert [event.rule.id for event in game.log] == ["fight", "conflict", "declare"]
    game.end()
    assert game.pending is None
    assert "freeform" in game.log[-2].text


def test_four_phases_are_declared_each_round_and_locked():
    game = create_game(["Roxy", "Kit"], ["Ogre", "Wolf"])
    play_inputs(game, "slow", "fast", "slow", "fast")
    assert [(phase.name, phase.names, phase.now) for phase in game.board.phases] == [
        ("Declare", (), False),
        ("Fast players", ("Kit",), True),
        ("Fast enemies", ("Wolf",), False),
        ("Slow players", ("Roxy",), False),
        ("Slow enemies", ("Ogre",), False),
    ]
    assert game.why_not("Roxy", "fast").rule.id == "locked"
    assert get_refusal_rule_id(game, "slow") == "locked"
    assert skip_round(game) == ["Kit", "Wolf", "Roxy", "Ogre"]
    play_inputs(game, "fast", "slow", "fast", "slow")
    assert skip_round(game) == ["Roxy", "Ogre", "Kit", "Wolf"]


def test_a_side_picks_who_goes_next_within_a_phase():
    game = play_inputs(
        create_game(["Roxy", "Kit", "Bram"], ["Ogre"]), "fast", "fast", "slow", "fast"
    )
    assert (game.pending.who, list_allowed_options(game)) == (
        "The party",
        ["next:Roxy", "next:Kit"],
    )
    game.choose("next:Kit")
    assert skip_round(game) == ["Kit", "Roxy", "Ogre", "Bram"]


@pytest.mark.parametrize(("declarations", "is_hidden"), [("open", False), ("secret", True)])
def test_secret_declarations_are_hidden_from_the_log_the_board_and_the_bots(
    declarations, is_hidden
):
    def observe_declaration(turn):
        observed_states = []

        def record_and_choose(choice):
            observed_states.append(repr(choice.state))
            return random(choice)

        party = ["Roxy", "Kit"]
        game = create_game(
            party, ["Ogre"], bots={"foes": record_and_choose}, declarations=declarations
        )
        game.choose(turn)
        log, board, refusal = game.log, game.board, game.why_not("Roxy", "heal")
        game.choose("slow")
        assert game.board.panels[0].note == turn.title()
        return log, board, refusal, observed_states[0]

    observations = zip(observe_declaration("fast"), observe_declaration("slow"), strict=True)
    assert [fast == slow for fast, slow in observations] == [is_hidden] * 4


# Fast Turns and Slow Turns


def test_each_turn_has_its_budgets_and_there_are_none_outside_it():
    game = play_inputs(create_duel(), "fast", "slow")
    assert get_budgets(game, "Roxy") == {"Action": (1, 1), "Minor": (1, 1), "Focus": (0, 0)}
    assert set(get_budgets(game, "Ogre").values()) == {(0, 0)}
    game.choose("end-turn")
    assert get_budgets(game, "Ogre") == {"Action": (1, 1), "Minor": (3, 3), "Focus": (1, 1)}
    assert set(get_budgets(game, "Roxy").values()) == {(0, 0)}


def test_the_numbers_of_minor_actions_are_configurable():
    game = play_inputs(create_duel(fast_minors=2, slow_minors=5), "fast", "slow")
    assert game.meters("Roxy")["Minor"] == 2
    assert play_inputs(game, "end-turn").meters("Ogre")["Minor"] == 5


@pytest.mark.parametrize("turn", ["fast", "slow"])
@pytest.mark.parametrize("action", [("attack:Ogre", MISS), ("fall-back",), ("improvise", "skip")])
def test_a_turn_has_exactly_one_action(turn, action):
    game = play_inputs(create_duel(), turn, "slow", *action)
    for option_id in "attack:Ogre", "fall-back", "improvise":
        assert get_refusal_rule_id(game, option_id) == "action"


@pytest.mark.parametrize("boost", ["asset", "tag"])
def test_a_fast_turn_adds_one_asset_or_tag_and_has_no_focus(boost):
    game = play_inputs(create_duel({"assets": 2, "tags": 2}), "fast", "slow", boost)
    assert get_refusal_rule_id(game, "asset") == get_refusal_rule_id(game, "tag") == "minor"
    for focus in "heal", "guard", "willpower":
        assert "Slow Turn" in get_option(game, focus).refusal.text
        assert get_refusal_rule_id(game, focus) == "focus"
    assert "2d8" in play_inputs(game, "attack:Ogre").pending.prompt


def test_a_slow_turn_adds_several_boosts_to_its_one_action():
    game = play_inputs(create_duel({"assets": 1, "tags": 1}), "slow", "slow", "asset", "tag")
    assert get_refusal_rule_id(game, "asset") == get_refusal_rule_id(game, "tag") == "power"
    assert get_badge_names(game, "Roxy") == ["Asset", "Spell Tag"]
    assert "2d10" in play_inputs(game, "attack:Ogre").pending.prompt
    play_inputs(game, MISS, "end-turn", "end-turn", "slow", "slow")
    assert " · 2d6 · " in get_option(game, "attack:Ogre").detail


def test_an_asset_cannot_follow_the_action():
    assert (
        get_refusal_rule_id(
            play_inputs(create_duel({"assets": 1}), "slow", "slow", "fall-back"), "asset"
        )
        == "power"
    )


def test_small_moves_need_a_slow_turn_unless_ruled_otherwise():
    assert get_refusal_rule_id(play_inputs(create_duel(), "fast", "slow"), "cover") == "small-moves"
    game = play_inputs(create_duel(), "slow", "slow", "cover")
    assert (game.meters("Roxy")["Minor"], get_refusal_rule_id(game, "cover")) == (2, "cover")
    assert get_badge_names(
        play_inputs(create_duel(small_moves="any"), "fast", "slow", "cover"), "Roxy"
    ) == ["In Cover"]


@pytest.mark.parametrize(
    ("focus", "expected"), [("heal", (1, 0, 0)), ("guard", (0, 1, 0)), ("willpower", (0, 0, 1))]
)
def test_the_focus_action_is_one_of_three_and_leaves_the_action(focus, expected):
    game = play_inputs(create_duel(), "slow", "slow", focus)
    assert get_meter_values(game, "Roxy", "Healing Meter", "Guard", "Willpower") == expected
    assert get_meter_values(game, "Ogre", "Healing Meter", "Guard", "Willpower") == (0, 0, 0)
    assert {
        get_refusal_rule_id(game, option_id) for option_id in ("heal", "guard", "willpower")
    } == {"focus"}
    assert "attack:Ogre" in list_allowed_options(game)


def test_focus_can_be_ruled_to_follow_the_action():
    game = play_inputs(create_duel(focus_timing="after-action"), "slow", "slow")
    assert get_refusal_rule_id(game, "guard") == "focus"
    assert play_inputs(game, "fall-back", "guard").meters("Roxy")["Guard"] == 1


def test_a_player_with_no_budget_left_must_end_the_turn_explicitly():
    game = play_inputs(create_duel(), "fast", "slow", "fall-back")
    assert (game.pending.who, list_allowed_options(game)) == ("Roxy", ["end-turn"])


# The Healing Meter


def play_roxy_turns(turns, **rulings):
    """Return Roxy's Healing Meter and Stress after each of `turns`. She Heals on each Slow Turn."""
    game = kit.Game("conflict-time/roxy", seed=1, bots={"foes": "tactical"}, rulings=rulings)
    assert (game.round, game.pending.who, list_allowed_options(game)) == (
        3,
        "Roxy",
        ["fast", "slow"],
    )
    meter_history = []
    for turn in turns.split():
        play_inputs(game, turn, *["heal"] * (turn == "slow"), "end-turn")
        meter_history.append(get_meter_values(game, "Roxy", "Healing Meter", "Stress"))
    return meter_history


def test_roxy_heals_four_times():
    assert play_roxy_turns("slow slow slow slow") == [(1, 6), (2, 6), (3, 6), (0, 2)]


def test_the_meter_neither_fills_nor_empties_on_fast_turns():
    assert play_roxy_turns("slow fast fast slow") == [(1, 6), (1, 6), (1, 6), (2, 6)]


def test_a_meter_ruled_to_fill_by_itself_starts_with_a_heal():
    meter_history = play_roxy_turns("fast slow fast fast slow", healing_pace="by-itself")
    assert meter_history == [(0, 6), (1, 6), (2, 6), (3, 6), (0, 2)]


def test_the_boxes_and_the_stress_restored_are_configurable():
    assert play_roxy_turns("slow slow", healing_boxes=2, healing_stress=5) == [(1, 6), (0, 1)]


@pytest.mark.parametrize("seed", range(5))
def test_stress_never_increases_in_the_roxy_scenario(seed):
    game = kit.Game("conflict-time/roxy", seed=seed)
    for _ in iter_random_play(game, seed, most=80):
        assert game.meters("Roxy")["Stress"] <= 6


def test_the_scarecrow_survives_seven_critical_hits():
    game = kit.Game("conflict-time/roxy", dice="typed")
    for _ in range(7):
        play_inputs(game, "slow", "slow", *["asset"] * 3, "attack:Scarecrow", (8, 8, 8))
        skip_round(game)
    assert (game.round, game.winner) == (10, None)


def test_healing_is_immediate_and_does_not_cost_the_action():
    game = create_duel(
        {"tags": 3} | with_meters(stress=6, healing_meter=3), {"damage": 3}, tag_stress=0
    )
    play_inputs(game, "slow", "slow", "tag", "tag", "tag", "attack:Ogre", (1, 1, 1))
    assert get_refusal_rule_id(game, "cover") == "minor"
    game.choose("heal")
    assert get_refusal_rule_id(game, "guard") == "focus"
    assert get_meter_values(game, "Roxy", "Stress", "Healing Meter") == (2, 0)
    assert play_inputs(game, "end-turn", "attack:Roxy", AT_A_COST).meters("Roxy")["Stress"] == 5


def test_healing_stops_at_no_stress_and_leaves_wounds():
    game = play_inputs(
        create_duel(with_meters(stress=1, wounds=2, healing_meter=3)), "slow", "slow", "heal"
    )
    assert get_meter_values(game, "Roxy", "Stress", "Wounds", "Healing Meter") == (0, 2, 0)


def test_healing_unhurt_can_be_ruled_out():
    assert (
        get_refusal_rule_id(play_inputs(create_duel(heal_unhurt="refused"), "slow", "slow"), "heal")
        == "heal"
    )
    assert "heal" in list_allowed_options(
        play_inputs(create_duel(with_meters(stress=1), heal_unhurt="refused"), "slow", "slow")
    )


def test_a_meter_that_the_gm_fills_heals_immediately():
    game = create_duel(with_meters(stress=6))
    game.override("Roxy", "Healing Meter", 4)
    assert get_meter_values(game, "Roxy", "Stress", "Healing Meter") == (2, 0)


@pytest.mark.parametrize(("ruling", "box_count"), [("kept", 2), ("cleared", 0)])
def test_guard_and_willpower_end_with_the_conflict_and_boxes_follow_the_ruling(ruling, box_count):
    game = create_duel(
        with_meters(stress=3, healing_meter=2, guard=2, willpower=2), boxes_afterwards=ruling
    )
    play_inputs(game, "slow", "slow", "cover").end()
    assert get_meter_values(game, "Roxy", "Stress", "Healing Meter", "Guard", "Willpower") == (
        3,
        box_count,
        0,
        0,
    )
    assert (get_badge_names(game, "Roxy"), game.meters("Roxy")["Action"]) == ([], 0)


# Common bugs in turn trackers


def test_downing_a_character_who_has_acted_skips_no_turn():
    game = create_game(
        ["Roxy", "Kit"], [{"name": "Wolf"} | with_meters(stress=9, wounds=4), "Ogre"]
    )
    play_inputs(game, "slow", "slow", "fast", "slow", "end-turn")
    play_inputs(game, "next:Roxy", "attack:Wolf", CLEAN)
    assert game.board.panels[2].out == "down"
    assert skip_round(game) == ["Roxy", "Kit", "Ogre"]


def test_the_round_ends_once_if_its_last_actor_goes_down_on_their_turn():
    game = play_inputs(
        create_game(["Roxy"], ["Wolf", "Ogre"]), "fast", "fast", "slow", "end-turn", "end-turn"
    )
    game.override("Ogre", "Wounds", 5)
    assert (game.round, game.pending.who) == (2, "Roxy")
    assert set(get_budgets(game, "Ogre").values()) == {(0, 0)}


def test_a_character_downed_during_declarations_gets_no_turn():
    game = play_inputs(create_game(["Roxy", "Kit"], ["Ogre"]), "fast", "slow")
    game.override("Roxy", "Wounds", 5)
    assert skip_round(play_inputs(game, "slow")) == ["Kit", "Ogre"]


def test_an_until_next_turn_effect_survives_a_switch_from_fast_to_slow():
    game = play_inputs(
        create_duel(), "fast", "slow", "attack:Ogre", AT_A_COST, "end-turn", "end-turn"
    )
    play_inputs(game, "slow", "fast")
    assert (game.pending.who, get_badge_names(game, "Roxy")) == ("Ogre", ["Exposed"])
    assert get_badge_names(play_inputs(game, "end-turn"), "Roxy") == []


def test_a_reinforcement_declares_in_the_next_round():
    game = play_inputs(create_duel(), "fast", "slow")
    game.add({"name": "Wolf"})
    assert game.why_not("Wolf", "fast").rule.id == "declare"
    assert skip_round(game) == ["Roxy", "Ogre"]
    assert skip_round(play_inputs(game, "slow", "slow", "fast")) == ["Wolf", "Roxy", "Ogre"]


def test_declarations_resume_if_the_gm_reopens_the_fight():
    game = play_inputs(create_game(["Roxy"], ["Ogre"]), "slow")
    game.override("Roxy", "Wounds", 5)
    game.override("Roxy", "Wounds", 0)
    assert (game.pending.who, list_allowed_options(game)) == ("Ogre", ["fast", "slow"])


def test_copies_of_a_sheet_have_separate_meters():
    game = create_game(["Roxy"], [{"name": "Goblin", "count": 3}])
    play_inputs(game, "fast", "slow", "slow", "slow", "attack:Goblin 2", AT_A_COST)
    assert [game.meters(f"Goblin {number}")["Stress"] for number in (1, 2, 3)] == [0, 2, 0]


def test_a_fight_without_damage_is_a_stalemate():
    monks = [{"name": "Monk", "damage": 0}]
    encounter = kit.encounter("conflict-time/roxy", party=monks, round_cap=5)
    assert kit.Game(encounter, seed=1, bots="tactical").winner == "stalemate"


# Complete fights and serialization


def test_random_play_reaches_all_but_the_reference_rules():
    assert find_uncited_rules("conflict-time") == {"who-is-next", "roxy", "kept-boxes"}


def test_the_skirmish_is_balanced_and_the_tactical_bot_beats_random():
    skirmish = kit.encounter("conflict-time/skirmish")

    def count_wins(party):
        bots = {"party": party, "foes": "tactical"}
        return sum(
            run_bot_fight(skirmish, bots, 1, index).state.winner == "party" for index in range(100)
        )

    assert count_wins("random") < 20 < 45 <= count_wins("tactical") <= 80


def test_an_encounter_round_trips_through_json():
    skirmish = kit.encounter("conflict-time/skirmish")
    assert kit.encounter(skirmish.model_dump(mode="json")) == skirmish
