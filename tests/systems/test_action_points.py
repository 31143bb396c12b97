"""Action Points: the book's rules, their rulings and the worked examples.

Unless a test says otherwise, everyone has 12 Health, Defense d6+4 and Willpower d6+3, and
attacks with d10+2 for 3 damage.
"""

import pytest

import kit
from tests.support import find_uncited_rules, list_allowed_options, play_inputs, run_bot_fight

ANA, BO, ORC = {"name": "Ana"}, {"name": "Bo"}, {"name": "Orc"}
DRAKE = {"name": "Drake", "acts": "last"}
DYING_AND_BLEEDING = {"meters": {"Willpower": 5}, "effects": {"dying": 1, "bleeding": 1}}
BLEEDING_AND_STUNNED = {"effects": {"bleeding": 1, "stunned": 1}}
MISS = 1  # on the d10: a total of 3 is below any Defense or Willpower


def create_game(party=(ANA,), foes=(ORC,), ask="needed", **rulings):
    encounter = {"system": "action-points", "party": party, "foes": foes}
    return kit.Game(encounter, dice="typed", rulings=rulings, ask=ask)


def finish_opening(game, *declared):
    """Roll 3 for every Defense test (Defense 7, Willpower 6), then declare."""
    while game.pending.kind == "dice":
        game.enter(3)
    return play_inputs(game, *declared)


def skip_round(game):
    """End each remaining turn of the round, and answer other questions with the first option."""
    round_number = game.round
    while game.round == round_number:
        game.choose(
            "end-turn"
            if "end-turn" in list_allowed_options(game)
            else list_allowed_options(game)[0]
        )
    return game


def get_turn_order(game, round_number=1):
    names = [event.board.active for event in game.log if event.board.round == round_number]
    return list(dict.fromkeys(filter(None, names)))


def find_events(game, rule_id):
    return [event for event in game.log if event.rule.id == rule_id]


def get_badge_stacks(game, name):
    panel = game.board.panels[game.characters.index(name)]
    return {badge.name: badge.stacks for badge in panel.badges}


def get_refusal_rule_id(game, option_id, who=None):
    """Return the id of the rule that refuses `option_id`."""
    with pytest.raises(kit.Refused) as error:
        game.choose(option_id, who=who)
    return error.value.rule.id


def get_option(game, option_id):
    return next(option for option in game.pending.options if option.id == option_id)


# The opening of a round


def test_the_opening_steps_come_in_order_before_any_turn():
    game = finish_opening(
        play_inputs(create_game([ANA | BLEEDING_AND_STUNNED]), "bleeding"), "fast"
    )
    rule_ids = ["reset", "bleeding", "defense-test", "declare", "fast"]
    events = [event for event in game.log if event.rule.id in rule_ids]
    assert list(dict.fromkeys(event.rule.id for event in events)) == rule_ids
    active_phases = [phase.name for event in events for phase in event.board.phases if phase.now]
    assert list(dict.fromkeys(active_phases)) == [
        "Opening: reset AP",
        "Opening: consequences",
        "Opening: Defense test",
        "Opening: Fast or Slow",
        "Fast",
    ]
    assert [phase.name for phase in game.board.phases] == ["Opening", "Fast", "NPCs", "Slow"]


def test_dying_before_bleeding_then_one_test_for_two_attacks():
    ana = ANA | {"defense": 1, "willpower": 0, "effects": {"dying": 1, "bleeding": 1}}
    game = create_game([ana | {"meters": {"AP": 0, "Willpower": 5}}])
    assert game.log[0].board.panels[0].gauges[0].value == 0
    assert (game.meters("Ana")["AP"], list_allowed_options(game)) == (3, ["dying", "bleeding"])
    play_inputs(game, "dying", 7)
    assert [event.rule.id for event in game.log if "Health 0 → 1" in event.text] == ["rally"]
    assert get_badge_stacks(game, "Ana") == {"Dying": 1, "Bleeding": 1}
    assert get_refusal_rule_id(game, "slow") == "opening"
    finish_opening(game, "slow")
    assert (game.meters("Ana")["Defense"], game.meters("Ana")["Willpower"]) == (4, 3)
    play_inputs(game, "attack:Ana", 1, "attack:Ana", 2, "decline", "end-turn")
    assert "Orc misses: 3 against Defense 4." in [event.text for event in game.log]
    assert "Orc is on target: 4 against Defense 4." in [event.text for event in game.log]
    assert game.pending.who == "Ana"
    assert len(find_events(game, "defense-roll")) == 2  # Ana's and the Orc's
    assert len(find_events(game, "bleeding")) == 1


def test_each_round_has_a_new_test_and_a_new_declaration():
    game = skip_round(finish_opening(create_game(), "fast"))
    play_inputs(game, 6, 1, "slow")
    assert (game.meters("Ana")["Defense"], game.meters("Ana")["Willpower"]) == (10, 9)
    assert get_refusal_rule_id(game, "fast", "Ana") == "declare"
    skip_round(game)
    assert (get_turn_order(game, 1), get_turn_order(game, 2)) == (["Ana", "Orc"], ["Orc", "Ana"])


@pytest.mark.parametrize(("ruling", "who"), [("affected", "Ana"), ("gm", "The GM")])
def test_the_ruling_selects_who_orders_consequences(ruling, who):
    game = create_game([ANA | DYING_AND_BLEEDING], consequence_order=ruling)
    assert game.pending.who == who
    play_inputs(game, "bleeding", 12)
    assert (game.meters("Ana")["Health"], get_badge_stacks(game, "Ana")) == (1, {"Bleeding": 1})


@pytest.mark.parametrize(("ruling", "health"), [("last-round", 1), ("none", 0)])
def test_last_rounds_willpower_adds_to_a_rally(ruling, health):
    game = finish_opening(create_game(old_defense=ruling), "fast")
    game.override("Ana", "Health", 0)
    play_inputs(skip_round(game), 6)  # 6 + Willpower 6 equals the required 12
    assert game.meters("Ana")["Health"] == health


@pytest.mark.parametrize(
    ("ruling", "faces", "defenses"),
    [
        ("all", [1], [5, 5, 5, 5]),
        ("group", [1, 2], [5, 5, 5, 6]),
        ("each", [1, 2, 3, 4], [5, 6, 7, 8]),
    ],
)
def test_enemies_test_together_by_group_or_alone(ruling, faces, defenses):
    foes = [{"name": "Goblin", "count": 2}, {"name": "Boss", "group": " GOBLIN"}, DRAKE]
    game = play_inputs(create_game(foes=foes, enemy_tests=ruling), 6, *faces)
    assert list_allowed_options(game) == ["fast", "slow"]
    assert [game.meters(name)["Defense"] for name in game.characters[1:]] == defenses


# Action Points


def test_ap_persists_after_the_turn_and_resets_each_round():
    game = play_inputs(finish_opening(create_game(), "fast"), "attack:Orc", MISS, "end-turn")
    assert game.meters("Ana")["AP"] == 2
    play_inputs(game, "attack:Ana", 5, "dodge", 6)
    assert game.meters("Ana")["AP"] == 1
    play_inputs(game, "end-turn")
    assert (game.round, game.meters("Ana")["AP"]) == (2, 3)
    assert "Ana discards 1 unspent AP." in [event.text for event in game.log]


def test_only_free_options_remain_at_zero_ap():
    ana = ANA | {"shield": 2, "potions": 1, "meters": {"Health": 5}}
    game = play_inputs(finish_opening(create_game([ana]), "fast"), *["attack:Orc", MISS] * 3)
    assert get_refusal_rule_id(game, "attack:Orc") == "actions"
    assert list_allowed_options(game) == ["potion", "end-turn"]
    play_inputs(game, "potion", "end-turn", "attack:Ana", 5)
    assert get_refusal_rule_id(game, "dodge") == "reactions"
    play_inputs(game, "block")
    assert game.meters("Ana") == {"AP": 0, "Health": 8, "Defense": 7, "Willpower": 6, "Potions": 0}


def test_an_unaffordable_reaction_is_skipped_unless_always_asked():
    moves = [*["attack:Orc", MISS] * 3, "end-turn", "attack:Ana", 5]
    game = play_inputs(finish_opening(create_game(), "fast"), *moves)
    assert game.pending.who == "Orc"
    assert find_events(game, "reactions")[-1].text.startswith("Ana cannot react.")
    assert list_allowed_options(
        play_inputs(finish_opening(create_game(ask="always"), "fast"), *moves)
    ) == ["decline"]


def test_slow_reacts_first_and_acts_with_the_remaining_ap():
    game = finish_opening(create_game(), "slow")
    assert game.meters("Ana")["AP"] == 3
    assert get_refusal_rule_id(game, "attack:Orc", "Ana") == "actions"
    play_inputs(game, *["attack:Ana", 5, "dodge", 1] * 2, "end-turn", "attack:Orc", MISS)
    assert list_allowed_options(game) == ["end-turn"]


@pytest.mark.parametrize(
    ("rulings", "ap"), [({}, [3, 5]), ({"allowance": "same"}, [3, 3]), ({"ap": 4}, [4, 5])]
)
def test_most_characters_get_three_ap(rulings, ap):
    game = create_game(foes=[ORC | {"ap": 5}], **rulings)
    assert [game.meters(name)["AP"] for name in game.characters] == ap


def test_the_cost_is_configurable():
    game = finish_opening(create_game(cost=2), "fast")
    assert get_option(game, "attack:Orc").cost == "2 AP"
    play_inputs(game, "attack:Orc", MISS)
    assert (game.meters("Ana")["AP"], list_allowed_options(game)) == (1, ["end-turn"])


@pytest.mark.parametrize(("ruling", "health"), [("no", 9), ("yes", 12)])
def test_reacting_on_your_own_turn(ruling, health):
    game = finish_opening(
        create_game(foes=[ORC | {"counters": True}], own_turn_reactions=ruling), "fast"
    )
    play_inputs(game, "attack:Orc", MISS, "counter", 5, *(["dodge", 1] if ruling == "yes" else []))
    assert game.meters("Ana")["Health"] == health
    assert bool(find_events(game, "own-turn")) == (ruling == "no")


@pytest.mark.parametrize(
    ("ruling", "declared", "expected"),
    [
        ("allowed", "slow", ["dodge", "block", "decline"]),
        ("closed", "slow", ["block", "decline"]),
        ("closed", "fast", ["dodge", "block", "decline"]),
    ],
)
def test_reacting_after_a_slow_turn(ruling, declared, expected):
    game = finish_opening(create_game([ANA | {"shield": 1}], [DRAKE], after_slow=ruling), declared)
    assert list_allowed_options(play_inputs(game, "end-turn", "attack:Ana", 5)) == expected


# Turns


def test_one_npc_phase_one_exception_and_three_seconds_a_round():
    game = create_game([ANA, BO], [{"name": "G", "count": 2}, DRAKE])
    for first_name in "G 2", "G 1":
        finish_opening(game, "fast", "slow", "end-turn")
        assert (game.pending.who, list_allowed_options(game)) == (
            "The GM",
            ["next:G 1", "next:G 2"],
        )
        skip_round(play_inputs(game, f"next:{first_name}"))
    assert get_turn_order(game, 1) == ["Ana", "G 2", "G 1", "Bo", "Drake"]
    assert get_turn_order(game, 2) == ["Ana", "G 1", "G 2", "Bo", "Drake"]
    assert len(find_events(game, "out-of-phase")) == 2
    assert len(find_events(game, "defense-roll")) == 2 * (2 + 2)
    assert game.board.clock == "6 seconds in"


def test_the_length_of_a_round_is_configurable():
    assert (
        skip_round(finish_opening(create_game(seconds=10), "fast")).board.clock == "10 seconds in"
    )


@pytest.mark.parametrize(
    ("declared", "expected"), [("fast", ["Bo", "Ana", "Orc"]), ("slow", ["Orc", "Bo", "Ana"])]
)
def test_players_in_one_phase_choose_their_order(declared, expected):
    game = finish_opening(
        create_game([ANA, BO]), declared, declared, *["end-turn"] * (declared == "slow")
    )
    assert game.pending.who == "The party"
    assert get_turn_order(skip_round(play_inputs(game, "next:Bo"))) == expected


def test_an_enemy_may_act_before_the_fast_players():
    game = finish_opening(create_game(foes=[ORC, DRAKE | {"acts": "first"}]), "fast")
    assert get_turn_order(skip_round(game)) == ["Drake", "Ana", "Orc"]


def test_npcs_do_not_declare():
    assert get_refusal_rule_id(finish_opening(create_game()), "fast", "Orc") == "npc-turns"


# Surprise


def test_surprised_characters_start_stunned_and_cannot_go_fast_in_the_first_round():
    game = finish_opening(create_game([ANA | {"surprised": True}]))
    assert (game.meters("Ana")["AP"], get_badge_stacks(game, "Ana")["Stunned"]) == (2, 1)
    assert get_refusal_rule_id(game, "fast") == "surprise"
    finish_opening(skip_round(play_inputs(game, "slow")))
    assert (game.meters("Ana")["AP"], get_badge_stacks(game, "Ana")) == (3, {})
    assert list_allowed_options(game) == ["fast", "slow"]


@pytest.mark.parametrize(("ruling", "first_name"), [("stunned", "Orc"), ("last", "Ana")])
def test_surprised_npcs_act_in_the_ruled_phase(ruling, first_name):
    game = finish_opening(
        create_game(foes=[ORC | {"surprised": True}], surprised_npcs=ruling), "slow"
    )
    assert (game.pending.who, game.meters("Orc")["AP"]) == (first_name, 2)
    assert finish_opening(skip_round(game), "slow").pending.who == "Orc"


@pytest.mark.parametrize(("ruling", "ap"), [("one-round", 3), ("until-treated", 2)])
def test_the_ruling_sets_the_duration_of_stunned(ruling, ap):
    game = finish_opening(create_game([ANA | {"surprised": True}], stunned_lasts=ruling), "slow")
    assert skip_round(game).meters("Ana")["AP"] == ap


# The bundled scenarios


def play_example(name, seed, *choices):
    return play_inputs(
        kit.Game(f"action-points/{name}", seed=seed, bots={"foes": "tactical"}), *choices
    )


def test_the_fast_or_slow_example():
    fast = play_example("fast-or-slow", 2, "fast", *["attack:Ogre"] * 3, "end-turn")
    assert get_refusal_rule_id(fast, "dodge") == "reactions"
    assert play_inputs(fast, "block").meters("Ana")["Health"] == 14 - 5 - 6
    slow = play_example("fast-or-slow", 2, "slow", "dodge", "dodge")
    assert (slow.meters("Ana")["Health"], slow.meters("Ana")["AP"]) == (14, 1)
    assert "attack:Ogre" in list_allowed_options(slow)


def test_the_opening_steps_example():
    assert (
        "75% to rally" in get_option(play_example("opening-steps", 3), "dying").detail
    )  # 4+ on the d12
    assert play_example("opening-steps", 3, "dying").pending.who == "Ana"
    assert play_example("opening-steps", 3, "bleeding").board.panels[0].out == "down"


def test_the_surprise_example():
    assert get_refusal_rule_id(play_example("surprise", 1), "fast") == "surprise"
    ap_saved = play_example("surprise", 1, "slow", "attack:Goblin", "end-turn", "dodge")
    ap_spent = play_example("surprise", 1, "slow", "attack:Goblin", "attack:Drake", "end-turn")
    assert get_turn_order(ap_saved) == ["Goblin", "Bo", "Drake"]
    assert (ap_saved.meters("Bo")["Health"], ap_spent.meters("Bo")["Health"]) == (12, 12 - 5)


def test_the_skirmish_is_balanced_and_the_tactical_bot_beats_random():
    skirmish = kit.encounter("action-points/skirmish")
    assert kit.encounter(skirmish.model_dump(mode="json")) == skirmish

    def count_wins(party):
        bots = {"party": party, "foes": "tactical"}
        return sum(
            run_bot_fight(skirmish, bots, 1, index).state.winner == "party" for index in range(100)
        )

    assert count_wins("random") < 20
    assert 40 < count_wins("tactical") < 80


def test_random_play_cites_every_rule_but_those_for_reference():
    assert find_uncited_rules("action-points", range(2)) == {"after-slow", "old-defense", "joining"}
