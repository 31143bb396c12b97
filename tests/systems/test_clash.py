"""Clash: Turns, Responses, Cover and damage. Dice are typed, so every number is given."""

from fractions import Fraction
from itertools import product

import pytest

import kit
from tests.support import find_uncited_rules, list_allowed_options, play_inputs

ZONES = [f"Z{index}" for index in range(8)]
HIT, MISS = (12, 8), (8, 12)  # the attacker's d20, then the defender's


def make_sheet(name, zone="Z0", **sheet):
    return {"name": name, "zone": zone, "prowess": 0, "defense": 0} | sheet


def create_game(party, foes, *, rulings=None, ask="needed", **overrides):
    """Create a game with typed dice. `initiative` defaults to 1 in `party`, so foes act first."""
    party = [{"initiative": 1} | sheet for sheet in party]
    encounter = {"system": "clash", "zones": ZONES, "party": party, "foes": foes} | overrides
    return kit.Game(encounter, dice="typed", rulings=rulings, ask=ask)


def create_duel(ira=(), orc=(), **overrides):
    return create_game(
        [make_sheet("Ira", **dict(ira))],
        [make_sheet("Orc", **{"pool": 40} | dict(orc))],
        **overrides,
    )


def get_hit_points(game, who):
    return game.meters(who)["Hit points"]


def get_panel(game, who):
    return game.board.panels[game.characters.index(who)]


def get_badges(game, who):
    return {badge.name: badge.stacks for badge in get_panel(game, who).badges}


def get_refusal_rule_id(game, option_id, who=None):
    """Return the id of the rule that refuses `option_id`."""
    with pytest.raises(kit.Refused) as refusal:
        game.choose(option_id, who=who)
    return refusal.value.rule.id


def get_option_detail(game, option_id):
    return next(option.detail for option in game.pending.options if option.id == option_id)


def count_events(game, text):
    return sum(text in event.text for event in game.log)


# Rounds, Turns and the Response


def test_a_turn_has_two_actions():
    game = play_inputs(create_duel(), "move:Z1", "move:Z0")
    assert (
        get_refusal_rule_id(game, "attack:Ira") == get_refusal_rule_id(game, "move:Z1") == "actions"
    )
    assert "move:Z1" in list_allowed_options(
        play_inputs(create_duel(rulings={"actions": 3}), "move:Z1", "move:Z0")
    )


def test_a_new_round_starts_when_all_have_had_a_turn_and_refills_budgets():
    game = play_inputs(create_duel(), "attack:Ira", "clash", *MISS, 1, "end-turn")
    assert (game.round, game.pending.who, game.meters("Ira")["Response"]) == (1, "Ira", 0)
    game.choose("end-turn")
    assert (game.round, game.pending.who) == (2, "Orc")
    assert game.meters("Ira") == {"Hit points": 21, "Actions": 2, "Response": 1}


def test_there_is_one_response_a_round_but_tests_are_free():
    game = play_inputs(create_duel(ask="always"), "attack:Ira", "clash", *MISS, 1, "attack:Ira")
    assert get_refusal_rule_id(game, "clash") == "response"
    play_inputs(game, "decline", *MISS)
    assert count_events(game, "Ira rolls d20 for Defense") == 2
    assert game.meters("Ira")["Actions"] == 2
    two_responses = create_duel(rulings={"responses": 2})
    assert "clash" in list_allowed_options(
        play_inputs(two_responses, "attack:Ira", "clash", *MISS, 1, "attack:Ira")
    )


def test_nobody_responds_on_their_own_turn():
    game = play_inputs(
        create_duel(orc={"gift": "Charm"}, ask="always"), "attack:Ira", "clash", *MISS, 4
    )
    assert game.pending.who == "Orc"
    assert game.why_not("Orc", "gift").text == "Nobody can Respond on their own Turn."


# Clashing


@pytest.mark.parametrize(
    ("answer", "dice", "ira", "orc"),
    [
        ("clash", (*MISS, 4), 21, 36),
        ("clash", (*HIT, 4), 17, 40),
        ("decline", MISS, 21, 40),
        ("decline", (*HIT, 4), 17, 40),
    ],
)
def test_only_a_defender_who_clashes_can_wound(answer, dice, ira, orc):
    game = play_inputs(create_duel(), "attack:Ira", answer, *dice)
    assert (get_hit_points(game, "Ira"), get_hit_points(game, "Orc")) == (ira, orc)
    assert game.meters("Ira")["Response"] == (answer == "decline")


def test_every_attack_can_be_ruled_a_full_clash():
    game = play_inputs(create_duel(rulings={"defending": "always-clash"}), "attack:Ira", *MISS, 4)
    assert (get_hit_points(game, "Orc"), game.meters("Ira")["Response"]) == (36, 1)


def test_a_tie_is_tested_again():
    game = play_inputs(create_duel(), "attack:Ira", "decline", 9, 9, *HIT, 3)
    assert (count_events(game, "tie"), get_hit_points(game, "Ira")) == (1, 18)


def test_a_clash_won_out_of_range_moves_the_defender_closer():
    game = play_inputs(create_duel(orc={"zone": "Z3", "range": 3}), "attack:Ira")
    assert "clash-maneuver" not in list_allowed_options(game)
    play_inputs(game, "clash", *MISS)
    assert (get_panel(game, "Ira").zone, get_hit_points(game, "Orc")) == (1, 40)


def test_a_clash_can_aim_for_a_maneuver():
    game = play_inputs(create_duel(), "attack:Ira", "clash-maneuver", *MISS)
    assert get_refusal_rule_id(game, "move:Z1") == "maneuver"
    assert get_badges(play_inputs(game, "end-turn"), "Orc") == {}


def start_attack_on_jo(distance, *, unseen=False, pinned=False, pace=6):
    ira = make_sheet("Ira", f"Z{distance}", pace=pace, reach=1, effects={"pinned": pinned})
    orc = make_sheet("Orc", pool=40, effects={"hidden": unseen})
    return play_inputs(
        create_game([ira, make_sheet("Jo")], [orc], ask="always"), "attack:Jo", "decline"
    )


@pytest.mark.parametrize(
    ("distance", "pinned", "expected_zone"),
    [(5, False, 0), (6, False, 0), (1, True, 1), (1, False, 1)],
)
def test_stepping_in_makes_you_the_target_and_moves_you_if_needed(distance, pinned, expected_zone):
    game = play_inputs(start_attack_on_jo(distance, pinned=pinned), "step-in", *HIT, 4)
    assert (get_hit_points(game, "Ira"), get_hit_points(game, "Jo")) == (17, 21)
    assert (get_panel(game, "Ira").zone, game.meters("Ira")["Response"]) == (expected_zone, 0)


@pytest.mark.parametrize(
    ("distance", "setup", "text"),
    [
        (5, {"unseen": True}, "cannot see"),
        (5, {"pinned": True}, "out of Reach"),
        (2, {"pace": 0}, "out of Reach"),
        (7, {}, "beyond Ira’s Pace"),
    ],
)
def test_step_in_is_refused_if_the_threat_is_unseen_or_too_far(distance, setup, text):
    game = start_attack_on_jo(distance, **setup)
    with pytest.raises(kit.Refused, match=text):
        game.choose("step-in")
    assert (get_panel(game, "Ira").zone, game.meters("Ira")["Response"]) == (distance, 1)


# Other Responses


def test_a_maneuver_makes_an_opportunity_for_an_ally():
    foes = [make_sheet("Orc"), make_sheet("Imp", "Z1"), make_sheet("Archer", "Z2", range=2)]
    game = play_inputs(create_game([make_sheet("Ira", pace=0)], foes), "maneuver", "decline", *HIT)
    assert (game.pending.who, count_events(game, "Imp cannot react")) == ("Archer", 1)
    play_inputs(game, "opportunity", (3, 2))
    assert (get_hit_points(game, "Ira"), game.meters("Archer")["Response"]) == (16, 0)
    assert get_badges(game, "Ira") == {"Pinned": 1}


@pytest.mark.parametrize(("blocked", "remaining"), [(2, 18), (6, 21)])
def test_a_gift_can_be_a_response(blocked, remaining):
    game = create_game(
        [make_sheet("Ira"), make_sheet("Jo", "Z1", pace=0, gift="Charm")], [make_sheet("Orc")]
    )
    play_inputs(game, "attack:Ira", "decline", *HIT, 5, "gift", blocked)
    assert (get_hit_points(game, "Ira"), game.meters("Jo")["Response"]) == (remaining, 0)


@pytest.mark.parametrize(
    ("votes", "response_count"),
    [(["object"], 1), (["agree", "object"], 1), (["agree", "agree"], 0)],
)
def test_a_proposed_response_needs_the_bearer_and_the_adventurers(votes, response_count):
    game = play_inputs(create_duel(), "attack:Ira", "propose")
    game.enter("Kicks the {table} over")
    assert game.pending.side == "foes"
    play_inputs(game, *votes)
    assert count_events(game, "Kicks the {table} over") == 1
    assert game.meters("Ira")["Response"] == response_count
    assert ("clash" in list_allowed_options(game)) == response_count


def test_a_response_to_any_action_can_be_proposed_without_stopping_play():
    game = play_inputs(create_duel(), "move:Z1")
    assert game.pending.who == "Orc"
    play_inputs(game, "propose", "skip", "agree", "agree")
    assert (game.meters("Ira")["Response"], game.meters("Orc")["Actions"]) == (0, 1)
    assert "propose" not in list_allowed_options(game)


# Cover


def test_cover_gives_advantage_on_defense():
    game = play_inputs(create_duel(cover=["z0"]), "attack:Ira", "decline", 12, (3, 15))
    assert (count_events(game, "Ira fends off Orc"), game.board.zones[0]) == (1, "Z0 (Cover)")


@pytest.mark.parametrize(("face", "hidden"), [(8, False), (9, True)])
def test_hiding_requires_cover_and_a_successful_test(face, hidden):
    game = create_duel(ira={"range": 2}, cover=["Z0", "Z2"], orc={"zone": "Z1"})
    assert get_refusal_rule_id(game, "hide") == "cover"
    play_inputs(game, "move:Z2", "hide", face, "end-turn")
    assert ("Hidden" in get_badges(game, "Orc")) == hidden
    assert ("attack:Orc" in list_allowed_options(game)) != hidden


def test_hiding_is_refused_in_a_zone_with_an_enemy():
    assert get_refusal_rule_id(create_duel(cover=["Z0"]), "hide") == "sneaking"


def test_an_attack_from_hiding_has_advantage_and_reveals():
    game = play_inputs(
        create_duel(orc={"effects": {"hidden": 1}}), "attack:Ira", "decline", (2, 12), 8, 3
    )
    assert (get_hit_points(game, "Ira"), get_badges(game, "Orc")) == (18, {})


def test_advantage_and_disadvantage_cancel():
    game = create_duel(ira={"effects": {"berserk": 1}}, cover=["Z0"])
    assert play_inputs(game, "attack:Ira", "decline", 10).pending.prompt.startswith(
        "Roll d20 for Ira"
    )


# Damage


@pytest.mark.parametrize(
    ("attack", "defense", "dice"),
    [(14, 5, "d6"), (15, 5, "2d6"), (20, 19, "2d6"), (20, 10, "3d6")],
)
def test_each_degree_adds_a_damage_die(attack, defense, dice):
    game = play_inputs(create_duel(), "attack:Ira", "decline", attack, defense)
    assert game.pending.prompt.startswith(f"Roll {dice} for Orc")


@pytest.mark.parametrize(("armor", "rolled", "taken"), [(1, 6, 5), (4, 5, 3), (4, 1, 1)])
def test_armor_never_stops_more_than_half(armor, rolled, taken):
    game = play_inputs(create_duel(ira={"armor": armor}), "attack:Ira", "decline", *HIT, rolled)
    assert get_hit_points(game, "Ira") == 21 - taken


def test_damage_below_zero_does_not_heal():
    game = create_duel(ira={"meters": {"Hit points": 9}}, orc={"damage": "1d6 + -3"})
    assert get_hit_points(play_inputs(game, "attack:Ira", "decline", *HIT, 1), "Ira") == 9


def test_each_emptied_pool_is_a_wound_and_the_third_takes_you_out():
    game = create_duel(ira={"level": 2, "vigor": 3}, orc={"damage": "10"})
    assert get_hit_points(game, "Ira") == 3 * (5 + 2 + 3)
    play_inputs(game, "attack:Ira", "decline", *HIT)
    assert (get_badges(game, "Ira"), count_events(game, "Wound 1 of 3")) == ({"Wound": 1}, 1)
    play_inputs(game, "attack:Ira", "decline", *HIT, "end-turn", "end-turn")
    assert get_badges(game, "Ira") == {"Wound": 2}
    assert play_inputs(game, "attack:Ira", "decline", *HIT).winner == "foes"


def test_previewed_odds_match_an_enumeration_of_the_dice():
    totals = [
        (attack + 3, max(defense) + 1) for attack, *defense in product(range(1, 21), repeat=3)
    ]
    win_count = sum(attack > defense for attack, defense in totals)
    odds = Fraction(win_count, sum(attack != defense for attack, defense in totals))
    game = create_duel(ira={"defense": 1}, orc={"prowess": 3}, cover=["Z0"])
    assert get_option_detail(game, "attack:Ira").startswith(f"{float(odds):.0%}")
    assert get_option_detail(play_inputs(game, "attack:Ira"), "clash").startswith(
        f"{float(1 - odds):.0%}"
    )


# Edge cases of turn order and overrides


def test_defeating_someone_who_has_acted_skips_nobody():
    foes = [make_sheet("A", pool=1), make_sheet("B"), make_sheet("C")]
    game = play_inputs(create_game([make_sheet("Ira")], foes), "attack:Ira", "clash", *MISS, 1)
    assert (get_panel(game, "A").out, game.pending.who) == ("down", "B")
    assert play_inputs(game, "end-turn").pending.who == "C"


def test_the_round_ends_once_if_its_last_actor_is_defeated_on_their_own_turn():
    party = [make_sheet("Ira", "Z7"), make_sheet("Jo", meters={"Hit points": 1})]
    game = play_inputs(create_game(party, [make_sheet("Orc")]), "end-turn", "next:Ira", "end-turn")
    play_inputs(game, "attack:Orc", "clash", *MISS, 1)
    assert (game.round, game.pending.who, count_events(game, "Round 2")) == (2, "Orc", 1)


def test_characters_from_one_sheet_are_targeted_by_number():
    game = create_game([make_sheet("Ira")], [make_sheet("Goblin", count=3, meters={"Response": 0})])
    play_inputs(game, *["end-turn"] * 3, "attack:goblin 2", *HIT, 2)
    assert [get_hit_points(game, f"Goblin {number}") for number in (1, 2, 3)] == [7, 5, 7]


def test_a_fight_without_damage_is_a_stalemate():
    sides = {"party": [make_sheet("Ira", damage="0")], "foes": [make_sheet("Orc", damage="0")]}
    encounter = {"system": "clash", "zones": ZONES, "round_cap": 4} | sides
    assert kit.Game(encounter, bots="tactical", seed=1).winner == "stalemate"


def test_an_attack_follows_whoever_stepped_in_when_the_gm_removes_someone():
    game = play_inputs(start_attack_on_jo(2), "step-in")
    game.remove("Jo")
    assert get_hit_points(play_inputs(game, *HIT, 4), "Ira") == 17
    game = play_inputs(start_attack_on_jo(2), "step-in")
    game.remove("Ira")
    assert (game.pending.who, game.pending.kind, get_hit_points(game, "Jo")) == (
        "Orc",
        "choice",
        21,
    )


def test_the_gm_can_move_someone_within_pace_of_a_threat():
    game = start_attack_on_jo(7)
    game.place("Ira", "Z3")
    assert "step-in" in list_allowed_options(game)


# Encounters


@pytest.mark.parametrize(
    ("changes", "text"),
    [
        ({"cover": ["Hege"]}, "no zone “Hege”. Did you mean “Hedge”"),
        ({"exits": ["Sky"]}, "no zone “Sky”"),
        ({"zones": ["Yard", "yard"], "cover": []}, "same name"),
        ({"initiator": "Nobody"}, "no character “Nobody”"),
        ({"party": [{"name": "Ira", "zone": "Moon"}]}, "party > Ira: There is no zone “Moon”"),
        ({"party": [{"name": "Ira", "follows": "Ira"}]}, "no ally to follow called “Ira”"),
        ({"party": [{"name": "Ira"}, {"name": "Cat", "follows": "Brute"}]}, "no ally to follow"),
    ],
)
def test_a_bad_reference_is_refused_at_load(changes, text):
    with pytest.raises(kit.BadFile, match=text):
        kit.encounter("clash/skirmish", **changes)


@pytest.mark.parametrize("name", ["skirmish", "step-in", "morale", "ambush", "berserk"])
def test_an_encounter_round_trips_through_model_dump(name):
    encounter = kit.encounter(f"clash/{name}")
    assert kit.encounter(encounter.model_dump(mode="json")) == encounter


def test_sheets_with_only_names_play_to_a_winner():
    encounter = {"system": "clash", "party": [{"name": "Ira"}], "foes": [{"name": "Orc"}]}
    assert kit.Game(encounter, bots="tactical", seed=1).winner in {"party", "foes"}


def test_every_rule_is_cited_in_play_or_is_for_reference():
    for_reference = {"one-bar", "any-order", "counting-setbacks", "first-move", "adversary-order"}
    assert find_uncited_rules("clash", range(8)) == for_reference


# The worked examples


def play_example(name, seed, *choices):
    return play_inputs(kit.Game(f"clash/{name}", seed=seed, bots={"foes": "tactical"}), *choices)


def test_stepping_in_saves_jo():
    saved = play_example("step-in", 8, "step-in")
    assert (get_hit_points(saved, "Jo"), count_events(saved, "Ira hits Ogre")) == (2, 1)
    assert get_panel(play_example("step-in", 8, "decline"), "Jo").out == "down"


def test_the_bandits_flee_once_the_chief_is_down():
    game = play_example("morale", 7, "attack:Chief")
    assert count_events(game, "has Disadvantage.") == 2
    assert [panel.out for panel in game.board.panels] == ["", "down", "fled", "fled", "down"]
    game = play_example("morale", 7, "attack:Bandit 1")
    assert (count_events(game, "Chief passes"), count_events(game, "Fleeing"), game.winner) == (
        1,
        0,
        None,
    )


def test_delaying_after_the_ambush_brings_the_guards_into_range():
    game = play_example("ambush", 55, "attack:Sentry")
    assert (get_panel(game, "Sentry").out, list_allowed_options(game)) == (
        "down",
        ["next:Ira", "delay"],
    )
    play_inputs(game, "delay", "next:Ira")
    assert {"attack:Guard 1", "attack:Guard 2"} <= set(list_allowed_options(game))
    assert game.meters("Ira")["Actions"] == 2


def test_the_boar_goes_berserk():
    game = play_example("berserk", 1)
    assert (get_badges(game, "Boar"), list_allowed_options(game)[0]) == ({"Berserk": 1}, "clash")
