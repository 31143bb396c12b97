"""Conflict Time's rolls, harm, Guard and Willpower."""

from itertools import product

import pytest

import kit
from kit.engine import compute_success_probability
from kit.systems.conflict_time.calculations import get_power_dice
from tests.support import list_allowed_options, play_inputs
from tests.systems.test_conflict_time import (
    AT_A_COST,
    CLEAN,
    MISS,
    create_duel,
    create_game,
    get_badge_names,
    get_meter_values,
    get_option,
    get_refusal_rule_id,
    skip_round,
    with_meters,
)


def start_roxy_attack(roxy=(), ogre=(), **rulings):
    return play_inputs(create_duel(roxy, ogre, **rulings), "fast", "slow", "attack:Ogre")


def hit_roxy(roxy=(), ogre=(), **rulings):
    """Return a game in which the Ogre has hit Roxy at a cost, a damage multiplier of 1."""
    return play_inputs(create_duel(roxy, ogre, **rulings), "slow", "fast", "attack:Roxy", AT_A_COST)


def get_harm_meters(game):
    return get_meter_values(game, "Roxy", "Stress", "Wounds", "Guard")


# Rolls and harm


def test_power_sets_the_dice():
    dice_by_power = "d4 d6 d8 d10 2d6 2d8 2d10 3d8 3d10 4d8 4d8"
    for power, dice in enumerate(dice_by_power.split(), 1):
        assert start_roxy_attack({"power": power}).pending.prompt.startswith(f"Roll {dice} ")


@pytest.mark.parametrize(("power", "expected"), [(5, 0.278), (6, 0.5625), (8, 0.891)])
def test_the_odds_of_a_clean_result(power, expected):
    assert compute_success_probability(get_power_dice(power), 6 + 3) == pytest.approx(
        expected, abs=0.0005
    )


def test_previews_give_exact_odds():
    def format_odds(needed):
        hit_count = sum(sum(faces) >= needed for faces in product(range(1, 7), repeat=2))
        return f"{hit_count / 36:.0%} to hit"

    game = play_inputs(
        create_duel(with_meters(willpower=1), {"effects": {"in cover": 1}}), "fast", "slow"
    )
    assert format_odds(8) in get_option(game, "attack:Ogre").detail
    game.choose("attack:Ogre")
    assert format_odds(8) in get_option(game, "keep-willpower").detail
    assert format_odds(7) in get_option(game, "spend-willpower").detail


@pytest.mark.parametrize(
    ("faces", "stress", "exposed"),
    [
        ((2, 3), 0, 0),
        ((3, 3), 2, 1),
        ((4, 4), 2, 1),
        ((4, 5), 4, 0),
        ((7, 8), 4, 0),
        ((8, 8), 6, 0),
    ],
)
def test_success_bands_set_the_damage_and_the_cost(faces, stress, exposed):
    game = play_inputs(start_roxy_attack({"power": 6}), faces)
    assert (game.meters("Ogre")["Stress"], get_badge_names(game, "Roxy")) == (
        stress,
        ["Exposed"] * exposed,
    )


def test_the_margins_are_configurable():
    assert play_inputs(start_roxy_attack(clean_margin=0), AT_A_COST).meters("Ogre")["Stress"] == 4
    assert play_inputs(start_roxy_attack(critical_margin=3), CLEAN).meters("Ogre")["Stress"] == 6


@pytest.mark.parametrize(
    ("moves", "danger"), [(["attack:Ogre", AT_A_COST], 4), (["cover"], 8), (["fall-back"], 10)]
)
def test_a_danger_effect_changes_the_required_roll(moves, danger):
    for total, stress in (danger - 1, 0), (danger, 2):
        game = play_inputs(create_duel(), "slow", "slow", *moves, "end-turn", "attack:Roxy")
        assert (
            play_inputs(game, (total // 2, total - total // 2)).meters("Roxy")["Stress"] == stress
        )


def test_stress_overflows_past_nine_and_five_wounds_put_you_down():
    assert get_harm_meters(hit_roxy(with_meters(stress=7))) == (9, 0, 0)
    game = hit_roxy(with_meters(stress=8), {"damage": 5})
    assert (get_harm_meters(game), game.winner) == ((9, 4, 0), None)
    game = hit_roxy(with_meters(stress=8), {"damage": 6})
    assert (get_harm_meters(game), game.winner) == ((9, 5, 0), "foes")


def test_a_foe_with_lower_caps_goes_down_sooner():
    assert (
        play_inputs(start_roxy_attack((), {"max_stress": 1, "max_wounds": 1}), AT_A_COST).winner
        == "party"
    )


def test_a_spell_tag_costs_stress_that_must_fit():
    game = play_inputs(create_duel({"tags": 3} | with_meters(stress=8)), "slow", "slow", "tag")
    assert (get_harm_meters(game), get_refusal_rule_id(game, "tag")) == ((9, 0, 0), "power")
    assert "casts a spell" in play_inputs(game, "attack:Ogre").log[-1].text


@pytest.mark.parametrize(("ruling", "expected"), [("paid", (1, 0, 1)), ("absorbed", (0, 0, 0))])
def test_guard_against_the_stress_cost_of_a_tag(ruling, expected):
    game = create_duel({"tags": 1} | with_meters(guard=1), guard_tags=ruling)
    assert get_harm_meters(play_inputs(game, "fast", "slow", "tag")) == expected


def test_removing_the_target_mid_roll_leaves_the_rest_of_the_turn():
    game = play_inputs(
        create_game(["Roxy"], ["Ogre", "Wolf"]), "slow", "slow", "slow", "attack:Wolf"
    )
    game.remove("Wolf")
    assert get_meter_values(game, "Roxy", "Action", "Focus") == (0, 1)
    assert game.pending.who == "Roxy"


# Guard


def test_guard_stops_stress_point_for_point_without_a_question():
    assert get_harm_meters(hit_roxy(with_meters(guard=1), {"damage": 3})) == (2, 0, 0)
    assert get_harm_meters(hit_roxy(with_meters(guard=5), {"damage": 3})) == (0, 0, 2)
    assert get_harm_meters(hit_roxy(with_meters(stress=9, guard=2), {"damage": 3})) == (9, 1, 0)


def test_guard_accumulates_stops_wounds_then_expires():
    game = create_duel((), {"damage": 0, "wounding": 2})
    for _ in range(3):
        skip_round(play_inputs(game, "slow", "slow", "guard"))
    play_inputs(game, "fast", "slow")
    assert get_refusal_rule_id(game, "guard") == "focus"
    assert get_harm_meters(play_inputs(game, "end-turn", "attack:Roxy", CLEAN)) == (0, 0, 1)
    game.end()
    carried = {"meters": game.meters("Roxy")}
    assert get_harm_meters(hit_roxy(carried, {"damage": 1})) == (1, 0, 0)


@pytest.mark.parametrize(
    ("option_id", "expected"), [("block-wound", (2, 0, 0)), ("block-stress", (1, 1, 0))]
)
def test_the_owner_picks_what_guard_stops_of_a_mixed_hit(option_id, expected):
    game = hit_roxy(with_meters(guard=1), {"wounding": 1})
    assert game.pending.prompt == "Roxy faces 2 Stress and 1 Wound. What does Guard stop?"
    assert list_allowed_options(game) == ["block-wound", "block-stress"]
    assert get_harm_meters(play_inputs(game, option_id)) == expected


def test_enough_guard_stops_all_of_a_mixed_hit_without_a_question():
    game = hit_roxy(with_meters(guard=3), {"wounding": 1})
    assert (get_harm_meters(game), game.pending.who) == ((0, 0, 0), "Ogre")


def test_guard_can_be_ruled_savable_for_wounds():
    assert get_harm_meters(
        play_inputs(hit_roxy(with_meters(guard=1), guard_use="saved"), "keep-guard")
    ) == (2, 0, 1)
    game = hit_roxy(with_meters(stress=8, guard=2), guard_use="saved")
    assert get_harm_meters(play_inputs(game, "keep-guard")) == (9, 0, 1)


def test_the_points_gained_are_configurable():
    game = play_inputs(
        create_duel(guard_gain=2, willpower_gain=3), "slow", "slow", "guard", "end-turn"
    )
    assert (
        game.meters("Roxy")["Guard"],
        play_inputs(game, "willpower").meters("Ogre")["Willpower"],
    ) == (
        2,
        3,
    )


# Willpower


def test_willpower_is_retained_and_stacks_before_the_roll():
    game = play_inputs(start_roxy_attack(with_meters(willpower=3)), "keep-willpower", MISS)
    skip_round(game)
    play_inputs(game, "fast", "slow", "attack:Ogre", "spend-willpower", "spend-willpower")
    play_inputs(game, "keep-willpower", (2, 2))
    assert (game.meters("Roxy")["Willpower"], game.meters("Ogre")["Stress"]) == (1, 2)


def test_willpower_adds_only_one_and_only_to_one_roll():
    game = play_inputs(start_roxy_attack(with_meters(willpower=1)), "spend-willpower", (2, 2))
    skip_round(game)
    play_inputs(game, "fast", "slow", "attack:Ogre", (2, 3))
    assert game.meters("Ogre")["Stress"] == 0


def test_willpower_can_be_forced_onto_the_next_roll():
    game = play_inputs(start_roxy_attack(with_meters(willpower=2), willpower_roll="next"), (2, 2))
    assert (game.meters("Roxy")["Willpower"], game.meters("Ogre")["Stress"]) == (0, 2)


def test_willpower_can_be_limited_to_one_per_roll():
    game = play_inputs(
        start_roxy_attack(with_meters(willpower=2), willpower_spending="one"), "spend-willpower"
    )
    assert (game.pending.kind, game.meters("Roxy")["Willpower"]) == ("dice", 1)


def test_willpower_can_follow_the_dice():
    game = play_inputs(
        start_roxy_attack(with_meters(willpower=1), willpower_spending="after"), (2, 3)
    )
    assert "show 5 and need 6" in game.pending.prompt
    assert play_inputs(game, "spend-willpower").meters("Ogre")["Stress"] == 2


@pytest.mark.parametrize(("answer", "expected"), [("resist", (0, 1)), ("take-hit", (2, 2))])
def test_one_willpower_resists_a_mental_attack_without_a_roll(answer, expected):
    game = play_inputs(hit_roxy(with_meters(willpower=2), {"mental": True}), answer)
    assert (get_meter_values(game, "Roxy", "Stress", "Willpower"), game.pending.who) == (
        expected,
        "Ogre",
    )


def test_willpower_does_not_resist_a_physical_attack():
    assert get_meter_values(hit_roxy(with_meters(willpower=1)), "Roxy", "Stress", "Willpower") == (
        2,
        1,
    )


def test_no_reaction_is_asked_without_guard_or_willpower():
    encounter = create_duel((), {"mental": True, "wounding": 1}, guard_use="saved").encounter
    game = play_inputs(
        kit.Game(encounter, dice="typed", ask="always"), "slow", "fast", "attack:Roxy"
    )
    assert (get_harm_meters(play_inputs(game, AT_A_COST)), game.pending.who) == ((2, 1, 0), "Ogre")


def test_the_gm_can_remove_the_point_of_a_pending_reaction():
    game = hit_roxy(with_meters(guard=1, willpower=1), {"mental": True, "wounding": 1})
    game.override("Roxy", "Willpower", 0)
    game.override("Roxy", "Guard", 0)
    assert (get_harm_meters(game), game.pending.who) == ((2, 1, 0), "Ogre")
