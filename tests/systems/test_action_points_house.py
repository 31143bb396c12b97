"""Action Points: the house rules, and common bugs in turn trackers."""

import pytest

import kit
from tests.support import list_allowed_options, play_inputs
from tests.systems.test_action_points import (
    ANA,
    BLEEDING_AND_STUNNED,
    BO,
    DRAKE,
    MISS,
    ORC,
    create_game,
    find_events,
    finish_opening,
    get_badge_stacks,
    get_option,
    get_refusal_rule_id,
    get_turn_order,
    skip_round,
)

# House rules


def test_previews_give_exact_odds():
    game = finish_opening(create_game([ANA, BO | {"mental": True}]), "fast", "slow")
    assert (
        get_option(game, "attack:Orc").detail
        == "60% to hit · Health 12 → 9 on a hit · foe may react"
    )  # 5 to 10 on the d10
    play_inputs(game, "end-turn", "attack:Ana", 7)  # a 9, so Defense 7 needs 3 more to beat it
    assert get_option(game, "dodge").detail == "67% to escape · 3+ on a d6"
    play_inputs(game, "decline", "end-turn")
    assert "70% to hit" in get_option(game, "attack:Orc").detail  # 4 to 10, against Willpower 6


@pytest.mark.parametrize(("face", "health"), [(2, 9), (3, 12)])
def test_a_dodge_must_beat_the_attack_roll(face, health):
    game = play_inputs(finish_opening(create_game(), "slow"), "attack:Ana", 7, "dodge", face)
    assert (game.meters("Ana")["Health"], game.meters("Ana")["Defense"]) == (health, 7)


def test_a_dodge_that_cannot_succeed_is_refused():
    game = play_inputs(
        finish_opening(create_game(dodge_die=4, ask="always"), "slow"), "attack:Ana", 9
    )
    assert get_refusal_rule_id(game, "dodge") == "dodge"


def test_a_mental_attack_targets_willpower_and_ignores_shields():
    game = finish_opening(create_game([ANA | {"shield": 2}], [ORC | {"mental": True}]), "slow")
    assert list_allowed_options(play_inputs(game, "attack:Ana", 4)) == ["resist", "decline"]


def test_a_shield_blocks_once_a_round_and_never_heals():
    game = play_inputs(
        finish_opening(create_game([ANA | {"shield": 5}]), "slow"), "attack:Ana", 5, "block"
    )
    assert game.meters("Ana")["Health"] == 12
    assert get_refusal_rule_id(play_inputs(game, "attack:Ana", 5), "block") == "block"
    finish_opening(skip_round(play_inputs(game, "decline")), "slow")
    assert "block" in list_allowed_options(play_inputs(game, "attack:Ana", 5))


def test_a_counter_cannot_be_countered():
    game = finish_opening(
        create_game([ANA | {"counters": True}], [ORC | {"counters": True}]), "fast"
    )
    play_inputs(game, "attack:Orc", MISS, "counter", MISS)
    assert (game.meters("Orc")["AP"], "end-turn" in list_allowed_options(game)) == (2, True)
    assert not find_events(game, "own-turn")


@pytest.mark.parametrize(("face", "health"), [(8, 9), (9, 8)])
def test_a_strong_hit_bleeds_from_the_next_round(face, health):
    game = finish_opening(create_game(foes=[ORC | {"inflicts": "bleeding"}]), "slow")
    assert play_inputs(game, "attack:Ana", face, "decline").meters("Ana")["Health"] == 9
    assert skip_round(game).meters("Ana")["Health"] == health


def test_stunned_never_takes_the_last_ap_and_can_be_renewed():
    game = create_game([ANA | {"effects": {"stunned": 5}}], [ORC | {"inflicts": "stunned"}])
    assert game.meters("Ana")["AP"] == 1
    skip_round(play_inputs(finish_opening(game, "slow"), "attack:Ana", 10, "decline"))
    assert game.meters("Ana")["AP"] == 2


def test_dying_gains_a_stack_with_each_hit_until_down():
    game = finish_opening(create_game([ANA | {"health": 3}]), "slow")
    for stacks in 1, 2, 3:
        assert game.winner is None
        harm = "3 → 0" if stacks == 1 else "adds Dying"
        assert f"{harm} on a hit" in get_option(game, "attack:Ana").detail
        assert get_badge_stacks(play_inputs(game, "attack:Ana", 5, "decline"), "Ana") == {
            "Dying": stacks
        }
    assert game.winner == "foes"


def test_treating_ends_the_most_severe_consequence_first():
    game = finish_opening(create_game([ANA, BO]), "fast", "slow")
    assert get_refusal_rule_id(game, "treat") == "treat"
    game.set_effect("Bo", "stunned")
    game.set_effect("Bo", "bleeding", 2)
    game.override("Bo", "Health", 0)
    remaining_badges = [
        list(get_badge_stacks(play_inputs(game, "treat:Bo"), "Bo")) for _ in range(3)
    ]
    assert remaining_badges == [["Stunned", "Bleeding"], ["Stunned"], []]
    assert (game.meters("Bo")["Health"], game.meters("Ana")["AP"]) == (1, 0)


def test_a_potion_is_refused_at_full_health():
    assert (
        get_refusal_rule_id(finish_opening(create_game([ANA | {"potions": 1}]), "fast"), "potion")
        == "potion"
    )


def test_bleeding_persists_after_the_fight_and_stunned_does_not():
    game = play_inputs(create_game([ANA | BLEEDING_AND_STUNNED]), "bleeding")
    game.remove("Orc")
    assert (game.meters("Ana")["Health"], get_badge_stacks(game, "Ana")) == (11, {"Bleeding": 1})


@pytest.mark.parametrize(
    ("party", "foes", "message"),
    [
        (ANA | {"acts": "last"}, ORC, "for foes only"),
        (ANA, ORC | {"effects": {"dying": 1}}, "for the party only"),
        (ANA | {"effects": {"dying": 1}, "meters": {"health": 4}}, ORC, "requires Health 0, not 4"),
        (ANA | {"meters": {"AP": 4}}, ORC, "cannot start above 3"),
    ],
)
def test_an_invalid_sheet_raises_bad_file(party, foes, message):
    with pytest.raises(kit.BadFile, match=message):
        create_game([party], [foes])


# Common bugs in turn trackers


def test_downing_a_character_who_has_acted_skips_no_turn():
    game = finish_opening(
        create_game([ANA, BO], [ORC | {"health": 3}, DRAKE]), "slow", "slow", "end-turn"
    )
    play_inputs(game, "next:Ana", "attack:Orc", 5, "decline")
    assert get_turn_order(skip_round(game)) == ["Orc", "Ana", "Bo", "Drake"]


def test_the_last_actor_going_down_on_their_own_turn_ends_the_round_once():
    game = finish_opening(
        create_game([ANA | {"counters": True}], [ORC, DRAKE | {"health": 3}]), "fast"
    )
    play_inputs(game, "end-turn", "end-turn", "attack:Ana", MISS, "counter", 5)
    assert [event.text for event in find_events(game, "round")] == [
        "Round 1 begins.",
        "Round 2 begins.",
    ]


def test_a_character_downed_by_bleeding_gets_no_test_and_no_turn():
    game = create_game(
        foes=[DRAKE | {"acts": "first", "health": 1, "effects": {"bleeding": 1}}, ORC]
    )
    finish_opening(game, "fast")
    assert len(find_events(game, "defense-roll")) == 2
    assert get_turn_order(skip_round(game)) == ["Ana", "Orc"]


def test_a_reinforcement_can_be_attacked_and_acts_from_the_next_round():
    game = finish_opening(create_game([ANA | {"effects": {"bleeding": 1}}]), "fast")
    game.add(DRAKE | {"surprised": True})
    assert (game.meters("Drake")["Defense"], game.meters("Drake")["AP"]) == (7, 0)
    assert len(find_events(game, "bleeding")) == 1
    skip_round(finish_opening(skip_round(game), "fast"))
    assert (get_turn_order(game, 1), get_turn_order(game, 2)) == (
        ["Ana", "Orc"],
        ["Ana", "Orc", "Drake"],
    )
    assert find_events(game, "out-of-phase")[0].text.endswith("with 2 AP.")


def test_a_group_still_tests_if_its_roller_is_removed():
    game = play_inputs(create_game(foes=[ORC | {"count": 2}]), 3)
    game.remove("Orc 1")
    assert play_inputs(game, 6).meters("Orc 2")["Defense"] == 10


def test_a_fight_reopened_before_anyone_declared_continues():
    game = finish_opening(create_game([ANA, BO]))
    game.override("Orc", "Health", 0)
    game.override("Orc", "Health", 5)
    assert get_turn_order(skip_round(game)) == ["Ana", "Bo", "Orc"]


def test_a_fight_without_damage_is_a_stalemate():
    harmless = {"party": [ANA | {"damage": 0}], "foes": [ORC | {"damage": 0}], "round_cap": 3}
    assert kit.Game({"system": "action-points"} | harmless, bots="tactical").winner == "stalemate"
