"""An option's detail gives its odds first, has no "0%", and notes a reaction that it ignores."""

import re

import pytest

import kit
from tests.support import SYSTEMS, iter_random_play, play_inputs


def get_detail(system, option_id, hero, foe, *inputs, **changes):
    party, foes = [{"name": "Ana"} | hero], [{"name": "Orc"} | foe]
    scene = kit.encounter(system=system, party=party, foes=foes, **changes)
    game = play_inputs(kit.Game(scene, seed=1), *inputs)
    return next(option.detail for option in game.pending.options if option.id == option_id)


@pytest.mark.parametrize(
    ("system", "hero", "foe", "inputs", "expected"),
    [
        ("alternating", {"attack": "d4"}, {"armor": 5}, [], "Cannot hit · d4 never reaches 5"),
        ("conflict-time", {}, {"danger_class": 13}, ["fast", "slow"], "Cannot hit · 2d6 never"),
        ("action-points", {"attack": "d4"}, {"defense": 4}, ["fast"], "Cannot hit · d4 never"),
        ("clash", {"initiative": 20}, {"defense": 30}, ["next:Ana"], "Cannot hit"),
    ],
)
def test_impossible_attack_says_that_it_cannot_hit(system, hero, foe, inputs, expected):
    detail = get_detail(system, "attack:Orc", hero, foe, *inputs)
    assert detail.startswith(expected)
    assert not re.search("%|→|damage", detail)


def test_strike_below_the_armor_says_that_it_cannot_reach_health():
    detail = get_detail("turn-effects", "strike:Orc", {"initiative": 9}, {"armor": 6})
    assert detail == "Cannot reach Health · d6 damage, less 6 Armor"


@pytest.mark.parametrize("count", [0, 1])
@pytest.mark.parametrize(
    ("system", "hero", "meter", "inputs"),
    [
        ("conflict-time", {"mental": True}, "Willpower", ["fast", "slow"]),
        ("clash", {"initiative": 20}, "Response", ["next:Ana"]),
    ],
)
def test_reaction_is_noted_only_if_the_foe_can_pay(system, hero, meter, inputs, count):
    detail = get_detail(system, "attack:Orc", hero, {"meters": {meter: count}}, *inputs)
    assert ("foe may" in detail) == bool(count)


@pytest.mark.parametrize("shield", [0, 1])
def test_foe_without_ap_may_react_only_with_a_shield(shield):
    foe = {"ap": 1, "shield": shield, "attack": "1"}
    detail = get_detail("action-points", "attack:Orc", {}, foe, "slow", "attack:Ana", "end-turn")
    assert ("foe may react" in detail) == bool(shield)


def test_reaction_note_does_not_reveal_the_cards_of_the_gm():
    engaged = {"engaged": True}
    details = {
        get_detail("card-activations", "attack:Orc", engaged, engaged, gm_hand=[card] * 5)
        for card in ("block", "muscle")
    }
    assert details == {"4 damage · foe may react"}


@pytest.mark.parametrize("system", SYSTEMS)
def test_odds_come_first_and_are_never_zero(system):
    game, details = kit.Game(f"{system}/skirmish", seed=4), set()
    for _ in iter_random_play(game, 4, most=150):
        details |= {option.detail for option in game.pending.options} if game.pending else set()
    with_odds = [detail for detail in details if "%" in detail]
    assert with_odds
    assert [
        detail for detail in with_odds if not re.match(r"(under |over )?[1-9]\d*%", detail)
    ] == []
