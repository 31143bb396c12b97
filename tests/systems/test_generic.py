"""Games defined as data: their rules, their exact win rates, their bot and their mistakes."""

from fractions import Fraction
from functools import cache
from itertools import product

import pytest

import kit
from kit.play.serialization import deserialize_game, serialize_game
from tests.support import iter_random_play, list_allowed_options, play_inputs

HEALTH = {"maximum": "health", "takes_damage": True, "down_at": 0}
ACTIONS = {"maximum": 2, "refill": "turn"}
STATS = {"health": 12, "armor": 12, "might": 2, "weapon": "d8"}
STRIKE = {"check": "d20 + might >= target.armor", "on_success": [{"damage": "weapon + might"}]}
POKE = {"on_success": [{"damage": 1}]}
TURN_ORDERS = [
    "sides",
    "initiative",
    "initiative-each-round",
    "alternating",
    "popcorn",
    "fast-slow",
]


def create_encounter(ana=None, orc=None, **keys):
    """Return Ana against Orc. Ana has every ability, and Orc has none unless `orc` says so."""
    keys = {"stats": STATS, "meters": {"Health": HEALTH}, "abilities": {"strike": STRIKE}} | keys
    party = [{"name": "Ana", "abilities": list(keys["abilities"])} | (ana or {})]
    sides = {"party": party, "foes": [{"name": "Orc"} | (orc or {})]}
    return kit.encounter(system="generic", **sides | keys)


def create_game(*arguments, **keys):
    return kit.Game(create_encounter(*arguments, **keys), dice="typed", seed=1)


def get_health(game, name="Orc"):
    return game.meters(name)["Health"]


def get_option(game, option_id):
    return next(option for option in game.pending.options if option.id == option_id)


# Turns


def test_budget_pays_for_abilities_and_the_turn_ends_when_it_is_spent():
    poke = POKE | {"cost": {"Actions": 1}}
    game = create_game(meters={"Health": HEALTH, "Actions": ACTIONS}, abilities={"poke": poke})
    assert play_inputs(game, "poke:Orc").pending.who == "Ana"
    assert play_inputs(game, "poke:Orc").pending.who == "Orc"
    assert play_inputs(game, "end-turn").meters("Ana")["Actions"] == 2


def test_ability_with_no_budget_cost_takes_the_turn_unless_it_is_free():
    game = create_game(abilities={"poke": POKE, "taunt": POKE | {"free": True}})
    play_inputs(game, "taunt:Orc")
    assert game.why_not("Ana", "taunt:Orc").text == "Taunt works once a turn."
    assert play_inputs(game, "poke:Orc").pending.who == "Orc"
    assert "taunt:Orc" in list_allowed_options(play_inputs(game, "end-turn"))


def test_events_and_refusals_cite_the_designers_text():
    zap = {"text": "Once, {zap} them.", "uses": 1, "on_success": {"effect": "dazed"}}
    game = create_game(
        orc={"abilities": ["zap"]},
        abilities={"zap": zap},
        effects={"dazed": {"text": "No zapping.", "blocks": "zap"}},
        rules={"turns": "Do one thing."},
    )
    play_inputs(game, "zap:Orc")
    texts = ["Once, {zap} them.", "No zapping.", "Do one thing."]
    assert [event.rule.text for event in game.log[-3:]] == texts
    assert game.why_not("Orc", "zap").rule.text == texts[1]
    assert play_inputs(game, "end-turn").why_not("Ana", "zap").rule.text == texts[0]


@pytest.mark.parametrize(
    ("turn_order", "inputs", "expected"),
    [
        ("sides", [], "ABXY"),
        ("alternating", [], "AXBY"),
        ("initiative", [5, 20, 5, 9], "BYAX"),
        ("initiative-each-round", [5, 20, 5, 9], "BYAX"),
        ("fast-slow", ["slow", "fast", "slow", "fast"], "BYAX"),
    ],
)
def test_turn_orders(turn_order, inputs, expected):
    party, foes = ([{"name": name} for name in names] for names in ("AB", "XY"))
    game = play_inputs(
        create_game(party=party, foes=foes, rulings={"turn_order": turn_order}), *inputs
    )
    names = []
    for _ in expected:
        names.append(game.pending.who)
        game.choose("end-turn")
    assert "".join(names) == expected
    assert (game.pending.kind == "dice") == (turn_order == "initiative-each-round")


def test_popcorn_lets_whoever_has_acted_pick_the_next():
    party = [{"name": "Ana"}, {"name": "Bo"}]
    game = play_inputs(
        create_game(party=party, rulings={"turn_order": "popcorn"}), "next:Bo", "end-turn"
    )
    assert (game.pending.who, list_allowed_options(game)) == ("Bo", ["next:Ana", "next:Orc"])
    play_inputs(game, "next:Orc", "end-turn", "end-turn")
    assert (game.round, game.pending.who) == (2, "Ana")
    assert list_allowed_options(game) == ["next:Bo", "next:Orc"]


# Checks


@pytest.mark.parametrize(
    ("face", "damage"), [(1, 0), (6, 1), (7, 2), (9, 2), (10, 3), (17, 3), (18, 9), (20, 9)]
)
def test_degrees(face, damage):
    degrees = {"failure": 1, "partial": 2, "success": 3, "critical": 9, "fumble": 0}
    swing = {f"on_{degree}": {"damage": amount} for degree, amount in degrees.items()}
    swing |= {"check": STRIKE["check"], "partial_within": 3, "critical_by": 8, "fumble_at": 1}
    game = create_game(abilities={"swing": swing})
    assert get_option(game, "swing:Orc").detail.startswith("55% to succeed, 15% partly")
    assert get_health(play_inputs(game, "swing:Orc", face)) == 12 - damage


@pytest.mark.parametrize(("face", "damage"), [(9, 7), (10, 3)])
def test_target_rolls_a_save(face, damage):
    blast = {
        "save": "d20 + target.might >= 12",
        "on_success": {"damage": 7},
        "on_failure": {"damage": "7 / 2"},
    }
    game = create_game(abilities={"blast": blast})
    assert get_option(game, "blast:Orc").detail.startswith("45% to succeed")
    assert play_inputs(game, "blast:Orc").pending.who == "Orc"
    assert get_health(play_inputs(game, face)) == 12 - damage


@pytest.mark.parametrize(
    ("own", "against", "percentage"),
    [(1, 0, "80%"), (0, 1, "80%"), (1, 1, "80%"), (-1, 0, "30%"), (-1, 1, "55%")],
)
def test_advantage_from_effects(own, against, percentage):
    effects = {"mine": {"advantage": own}, "theirs": {"advantage_against": against}}
    game = create_game({"effects": {"mine": 1}}, {"effects": {"theirs": 1}}, effects=effects)
    assert get_option(game, "strike:Orc").detail.startswith(percentage)


def test_stat_and_meter_with_one_name_differ_by_case():
    drain = {"on_success": {"damage": "target.health - target.Health + 1"}}
    game = create_game(orc={"meters": {"Health": 9}}, abilities={"drain": drain})
    assert get_health(play_inputs(game, "drain:Orc")) == 5


# Damage, effects, reactions and zones


def test_damage_fills_meters_in_order_and_never_heals():
    meters = {
        "Shield": {"maximum": 2, "takes_damage": True},
        "Stress": {"maximum": 3, "takes_damage": True, "counts_up": True},
        "Health": HEALTH,
    }
    abilities = {
        "hit": {"on_success": {"damage": 6}},
        "tickle": {"on_success": {"damage": "1 - 5"}},
    }
    game = play_inputs(create_game(meters=meters, abilities=abilities), "tickle:Orc", "end-turn")
    assert game.meters("Orc") == {"Shield": 2, "Stress": 0, "Health": 12}
    assert play_inputs(game, "hit:Orc").meters("Orc") == {"Shield": 0, "Stress": 3, "Health": 11}


def test_effect_lasts_for_its_bearers_turns():
    effects = {"burning": {"lasts": 2, "on_turn_start": {"damage": 2}, "on_expire": {"damage": 1}}}
    game = create_game(abilities={"ignite": {"on_success": {"effect": "burning"}}}, effects=effects)
    values = [get_health(play_inputs(game, option)) for option in ["ignite:Orc", *["end-turn"] * 4]]
    assert values == [10, 10, 8, 7, 7]


def test_modifier_from_ones_own_turn_lasts_through_the_next_and_is_never_permanent():
    guard = {"target": "self", "on_success": {"effect": "guarded"}}
    effects = {"guarded": {"lasts": 1, "modifiers": {"armor": 4}}}
    game = create_game(
        orc={"abilities": "strike"}, abilities={"strike": STRIKE, "guard": guard}, effects=effects
    )
    assert get_option(play_inputs(game, "guard"), "strike:Ana").detail.startswith("35%")
    game.set_stat("Ana", "armor", 14)
    assert get_option(game, "strike:Ana").detail.startswith("25%")
    play_inputs(game, "end-turn", "end-turn")
    assert get_option(game, "strike:Ana").detail.startswith("45%")


def test_thorns_on_both_sides_do_not_set_each_other_off():
    thorns = {"thorns": {"on_damaged": {"damage": "damage_taken + 1", "to": "attacker"}}}
    bearer = {"effects": {"thorns": 1}}
    game = play_inputs(
        create_game(bearer, bearer, abilities={"poke": POKE}, effects=thorns), "poke:Orc"
    )
    assert (get_health(game, "Ana"), get_health(game)) == (10, 11)


@pytest.mark.parametrize(
    ("reaction", "option", "expected"),
    [
        (
            {"trigger": "attacked", "target": "self", "on_success": {"attack": "cancel"}},
            "react",
            (12, 12, 12),
        ),
        ({"trigger": "damaged", "on_success": {"damage": 3}}, "react:Ana", (9, 11, 12)),
        (
            {"trigger": "ally-attacked", "target": "self", "on_success": {"attack": "redirect"}},
            "react",
            (12, 12, 11),
        ),
    ],
)
def test_reactions(reaction, option, expected):
    foes = [{"name": name, "abilities": ["react"]} for name in ("Orc", "Imp")]
    game = create_game(foes=foes, abilities={"poke": POKE, "react": reaction})
    play_inputs(game, "poke:Orc", option)
    assert tuple(get_health(game, name) for name in game.characters) == expected
    assert game.pending.prompt == "Orc, what do you do?"


def test_range_movement_and_pushing():
    abilities = {
        "walk": {"target": "zone", "range": 1},
        "pull": {"range": 1, "on_success": {"push": -3}},
    }
    game = create_game(zones=["West", "Hall", "East"], abilities=abilities)
    assert game.why_not("Ana", "pull").text == "Pull has no target within range."
    play_inputs(game, "walk:Hall", "end-turn", "pull:Orc")
    assert [panel.zone for panel in game.board.panels] == [1, 1]


@pytest.mark.parametrize("turn_order", TURN_ORDERS)
def test_record_plays_on(turn_order):
    game = kit.Game("generic/skirmish", seed=3, rulings={"turn_order": turn_order})
    for _ in iter_random_play(game, 1, most=25):
        pass
    loaded = deserialize_game(serialize_game(game), "record")
    for copy in game, loaded:
        copy.finish_round()
    assert (loaded.read_only, loaded.log) == (None, game.log)


def test_outcome_for_the_user_of_an_area_ability_applies_once():
    blast = {"target": "all-enemies", "on_success": [{"damage": 8, "to": "self"}, {"damage": 5}]}
    game = create_game(orc={"count": 4}, abilities={"blast": blast})
    play_inputs(game, "blast")
    assert [get_health(game, name) for name in game.characters] == [4, 7, 7, 7, 7]


@pytest.mark.parametrize(("splash", "ally_health"), [("enemies", 12), ("everyone", 11)])
def test_splash_covers_the_targets_zone(splash, ally_health):
    party = [{"name": "Ana", "abilities": "bomb"}, {"name": "Bo", "zone": "East"}]
    foes = [{"name": "Orc"}, {"name": "Imp"}, {"name": "Rat", "zone": "West"}]
    abilities = {"bomb": POKE | {"splash": splash}}
    game = create_game(party=party, foes=foes, zones=["West", "East"], abilities=abilities)
    play_inputs(game, "bomb:Orc")
    assert [get_health(game, name) for name in game.characters] == [12, ally_health, 11, 11, 12]


@pytest.mark.parametrize(("face", "zone"), [(3, 0), (4, 1)])
def test_a_move_happens_only_if_its_check_succeeds(face, zone):
    game = create_game(
        zones="West, East", abilities={"leap": {"target": "zone", "check": "d6 > 3"}}
    )
    assert play_inputs(game, "leap:East", face).board.panels[0].zone == zone


def test_a_fallen_ally_is_revived_by_a_person_or_the_bot():
    abilities = {
        "poke": POKE | {"common": True},
        "aid": {"target": "fallen-ally", "on_success": {"heal": 3}},
    }
    party = [{"name": "Ana", "abilities": "aid"}, {"name": "Bo", "meters": {"Health": 0}}]
    game = create_game(party=party, abilities=abilities)
    game.finish_turn()
    assert (get_health(game, "Bo"), game.board.panels[1].out) == (3, "")
    assert play_inputs(game, "end-turn").why_not("Ana", "aid").text == "Aid has no target."
    assert play_inputs(game, "end-turn").pending.who == "Bo"


@pytest.mark.parametrize(
    ("inputs", "health"), [([2], 12), ([15, "parry", 6], 12), ([15, "parry", 1, 3], 7)]
)
def test_parry_is_offered_only_after_a_hit(inputs, health):
    parry = {
        "trigger": "hit",
        "target": "self",
        "check": "d6 >= 4",
        "on_success": {"attack": "cancel"},
    }
    game = create_game(orc={"abilities": "parry"}, abilities={"strike": STRIKE, "parry": parry})
    play_inputs(game, "strike:Orc", *inputs)
    assert (get_health(game), game.pending.prompt) == (health, "Orc, what do you do?")


@pytest.mark.parametrize(("face", "winner"), [(4, None), (5, "party")])
def test_morale_roll_makes_a_foe_flee(face, winner):
    effects = {"timid": {"on_damaged": {"leave": "fled", "only_if": "d6 > 2 * might"}}}
    game = create_game(orc={"effects": {"timid": 1}}, abilities={"poke": POKE}, effects=effects)
    assert play_inputs(game, "poke:Orc", face).winner == winner


def test_requirement_reads_effects_and_joins_comparisons():
    stomp = POKE | {"requires": "target.knocked_down >= 1 and Health > 1 or might > 5"}
    abilities = {"stomp": stomp, "trip": {"free": True, "on_success": {"effect": "knocked-down"}}}
    game = create_game(abilities=abilities, effects={"knocked-down": {}})
    assert game.why_not("Ana", "stomp")
    assert play_inputs(game, "trip:Orc").why_not("Ana", "stomp:Orc") is None


# Exact win rates


def compute_win_probability(health, party_damage, foe_damage):
    """Solve a duel in which the party attacks first. Each damage is {amount: probability}."""

    @cache
    def solve_position(own, other):
        total = Fraction(0)
        for (dealt, first), (taken, second) in product(party_damage.items(), foe_damage.items()):
            if dealt >= other:
                total += first * second
            elif taken < own and (dealt or taken):
                total += first * second * solve_position(own - taken, other - dealt)
        return total / (1 - party_damage.get(0, 0) * foe_damage.get(0, 0))

    return solve_position(health, health)


def enumerate_damage(get_damage, *die_sides):
    rolls = list(product(*(range(1, sides + 1) for sides in die_sides)))
    amounts = [get_damage(*faces) for faces in rolls]
    return {amount: Fraction(amounts.count(amount), len(rolls)) for amount in set(amounts)}


def count_successes(faces):
    return sum(face >= 5 for face in faces)


@pytest.mark.parametrize(
    ("ability", "get_damage", "die_sides"),
    [
        (STRIKE, lambda might, hit, die: (die + might) * (hit + might >= 12), (20, 8)),
        (
            {"on_success": {"damage": "weapon - (6 - might)"}},
            lambda might, die: max(0, die - 6 + might),
            (8,),
        ),
        (
            STRIKE | {"advantage": 1, "critical_at": 19, "on_critical": {"damage": 9}},
            lambda might, first, second, die: (
                9 if max(first, second) > 18 else (die + might) * (max(first, second) + might >= 12)
            ),
            (20, 20, 8),
        ),
        (
            {
                "check": "(might + 1)d6cs>=5 >= 2",
                "partial_within": 1,
                "on_partial": {"damage": 1},
                "on_success": {"damage": "3 * total"},
            },
            lambda might, *faces: (0, 1, 6, 9, 12)[count_successes(faces[: might + 1])],
            (6, 6, 6, 6),
        ),
    ],
    ids=["to-hit", "armor", "advantage", "pool"],
)
def test_duel_win_rate_matches_an_exact_calculation(ability, get_damage, die_sides):
    encounter = create_encounter(
        orc={"might": 3, "abilities": ["act"]}, abilities={"act": ability}, round_cap=500
    )
    damages = [
        enumerate_damage(lambda *faces, might=might: get_damage(might, *faces), *die_sides)
        for might in (2, 3)
    ]
    expected, fight_count = compute_win_probability(12, *damages), 6000
    standard_error = float(expected * (1 - expected) / fight_count) ** 0.5
    win_rate = kit.simulate(encounter, fight_count, workers=1).win_rate
    assert abs(win_rate - expected) < 3.5 * standard_error


# The bot


@pytest.mark.parametrize(
    ("ability", "keys", "is_chosen"),
    [
        ({"on_success": {"damage": 5}}, {}, True),
        ({"on_success": {"damage": 2}}, {}, False),
        ({"check": "d20 >= 20", "on_success": {"damage": 10}}, {}, False),
        (
            {"on_success": {"effect": "x"}},
            {"effects": {"x": {"on_turn_start": {"damage": 3}}}},
            True,
        ),
        ({"on_success": {"effect": "x"}}, {"effects": {"x": {"blocks": "all", "lasts": 2}}}, True),
        ({"on_success": {"effect": "x"}}, {"effects": {"x": {"modifiers": {"armor": 5}}}}, False),
        (
            {"target": "self", "on_success": {"effect": "x"}},
            {"effects": {"x": {"modifiers": {"might": 6}}}},
            True,
        ),
        ({"target": "self", "on_success": {"heal": 9}}, {}, False),
        (
            {"target": "self", "on_success": {"heal": 9}},
            {"ana": {"health": 30, "meters": {"Health": 3}}},
            True,
        ),
    ],
)
def test_bot_weighs_an_ability_against_a_strike(ability, keys, is_chosen):
    """A strike is worth 0.55 × 6.5 = 3.6 damage."""
    encounter = create_encounter(
        orc={"health": 40, "abilities": ["strike"]},
        abilities={"strike": STRIKE, "new": ability},
        **keys,
    )
    first_move = kit.Game(encounter, seed=1, bots="tactical").steps[0].input.value
    assert first_move.startswith("new" if is_chosen else "strike")


def test_bot_builds_a_resource_for_a_far_better_attack():
    abilities = {
        "strike": STRIKE,
        "focus": {"target": "self", "on_success": {"meter": "Momentum", "change": 1}},
        "finish": {"cost": {"Momentum": 2}, "on_success": {"damage": 40}},
    }
    meters = {"Health": HEALTH, "Momentum": {"maximum": 3, "start": 0}}
    encounter = create_encounter(orc={"health": 40}, meters=meters, abilities=abilities)
    steps = kit.Game(encounter, bots="tactical").steps
    moves = [step.input.value for step in steps if step.input.key.who == "Ana"]
    assert moves == ["focus", "focus", "finish:Orc"]


@pytest.mark.parametrize(("health", "speed"), [(5, "fast"), (10, "slow")])
def test_bot_goes_fast_when_one_action_is_enough(health, speed):
    encounter = create_encounter(
        orc={"health": health},
        meters={"Health": HEALTH, "Actions": ACTIONS},
        abilities={"hit": {"cost": {"Actions": 1}, "on_success": {"damage": 5}}},
        rulings={"turn_order": "fast-slow"},
    )
    assert kit.Game(encounter, bots="tactical").steps[0].input.value == speed


def test_unused_common_ability_is_reported():
    abilities = {"strike": STRIKE, "nap": {"common": True, "target": "self"}}
    encounter = create_encounter(
        {"abilities": ["strike"]},
        meters={"Health": HEALTH, "Actions": ACTIONS},
        abilities=abilities,
    )
    assert "ap" in " ".join(kit.simulate(encounter, 5, workers=1).warnings)


def test_bot_uses_every_ability_of_the_skirmish():
    fired = kit.simulate("generic/skirmish", 40, workers=1).fired
    assert all(fired[name] for name in kit.encounter("generic/skirmish").abilities)


# Mistakes


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        (
            {"abilities": {"hit": {"check": "d20 + mihgt >= 9"}}},
            "abilities > hit > check: .*“mihgt”.*“might”",
        ),
        ({"abilities": {"hit": {"check": "d20 + might"}}}, "abilities > hit > check: Cannot read"),
        (
            {"abilities": {"hit": {"cost": {"Mana": 1}}}},
            "abilities > hit > cost: There is no meter “Mana”",
        ),
        (
            {"abilities": {"hit": {"on_success": {"effect": "fire"}}}},
            "hit > on_success > #1: There is no effect",
        ),
        ({"abilities": {"hit": {"on_success": {"damage": 1, "heal": 1}}}}, "damage and heal"),
        ({"abilities": {"hit": {"on_success": {"damage": 1.5}}}}, "whole number"),
        ({"abilities": {"hit": {"on_success": {"damage": "9999d9999"}}}}, "out of range"),
        ({"abilities": {"hit": {"on_success": {"damage": "margin"}}}}, "no stat or meter “margin”"),
        ({"abilities": {"hit": {"on_sucess": []}}}, "Did you mean “on_success”"),
        ({"abilities": {"hit": {"on_failure": {"damage": 1}}}}, "needs “check” or “save”"),
        ({"abilities": {"hit": {"range": 1}}}, "“range” needs zones"),
        ({"abilities": {"end-turn": POKE}}, "uses this id itself"),
        ({"ana": {"abilities": ["strik"]}}, "party > #1 > abilities: .*“strike”"),
        (
            {"ana": {"might": 999}, "abilities": {"hit": {"on_success": {"damage": "(might)d6"}}}},
            "abilities > hit, for Ana on Ana: .*might = 999",
        ),
        (
            {"abilities": {"hit": {"check": "60d6 >= 9", "advantage": 1}}},
            "abilities > hit, for Ana",
        ),
        (
            {"meters": {"Wounds": HEALTH | {"counts_up": True}}},
            "Wounds > down_at: Ana would start down",
        ),
        (
            {"meters": {"Wounds": HEALTH | {"down_at": "health"}}},
            "start down, at 12.*counts_up = true",
        ),
        ({"meters": {"Wounds": HEALTH | {"counts_up": True, "down_at": 20}}}, "Wounds stops at 12"),
        (
            {"abilities": {"hit": {"check": "d% <= 55", "fumble_at": 1}}},
            "covers 100% of rolls, since low",
        ),
        ({"abilities": {"hit": {"check": "d% <= 55", "critical_at": 96}}}, "covers 96% of rolls"),
        ({"abilities": {"hit": {"check": "55 >= d%", "fumble_at": 96}}}, "need dice on the left"),
        ({"abilities": {"hit": {"cost": {"Health": 13}}}}, "hit > cost: It costs 13 Health"),
        (
            {
                "meters": {"Health": HEALTH, "Stress": {"counts_up": True}},
                "abilities": {"hit": {"cost": {"Stress": 1}}},
            },
            "hit > cost: Stress counts up",
        ),
        ({"ana": {"mihgt": 3}}, "party > #1: .*“might”"),
        ({"ana": {"might": "d6"}}, "party > #1 > might"),
        ({"ana": {"zone": "Attic"}}, "party > Ana: There is no zone"),
        ({"stats": STATS | {"count": 1}}, "stats > count: Every sheet uses this name"),
        ({"stats": STATS | {"d6": 1}}, "stats > d6: .*dice"),
        ({"meters": {"Luck": {"maximum": 3}}}, "No meter has “down_at”"),
        ({"meters": {"Health": HEALTH | {"maximum": "weapon"}}}, "Health > maximum: .*has dice"),
        ({"meters": {"Health": {"maximum": 5, "down_at": 0}}}, "no meter has takes_damage"),
        ({"effects": {"x": {"modifiers": {"amor": 1}}}}, "effects > x > modifiers: .*“armor”"),
        ({"effects": {"x": {"blocks": ["strik"]}}}, "effects > x > blocks: .*“strike”"),
        ({"rulings": {"initiative": "d20 + speed"}}, "rulings > initiative: .*“speed”"),
        (
            {"effects": {"x": {"on_apply": {"effect": "y"}}, "y": {"on_apply": {"effect": "x"}}}},
            "give each other forever: (x → y → x|y → x → y)",
        ),
        (
            {
                "effects": {
                    f"e{index}": {"on_apply": [{"effect": f"e{index + 1}"}] * 9 * (index < 99)}
                    for index in range(100)
                }
            },
            "the limit is 200",
        ),
    ],
)
def test_mistake_names_its_key_and_cause(keys, message):
    with pytest.raises(kit.BadFile, match=message):
        create_encounter(**keys)
