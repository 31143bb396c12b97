"""Abilities and effects as data, in the systems that have rules of their own."""

from collections import Counter

import pytest

import kit
from kit.catalog.discovery import get_system_type, load_system_type
from kit.testing.random_play import (
    apply_random_override,
    iter_random_play,
    list_allowed_options,
    run_bot_fight,
    take_snapshot,
)

# By system: a cost on a turn, a cost of a reaction, a defensive stat, and one of its own effects.
VOCABULARIES = {
    "alternating": ({}, {}, "armor", "burning"),
    "conflict-time": ({"Action": 1}, {}, "danger_class", "exposed"),
    "action-points": ({"AP": 1}, {"AP": 1}, "defense", "stunned"),
    "turn-effects": ({"Action Points": 2}, {}, "armor", "bleeding"),
    "clash": ({"Actions": 1}, {"Response": 1}, "defense", "pinned"),
    "card-activations": ({"Cards": 1}, {"Cards": 1}, "armor", "thorns"),
}
each_system = pytest.mark.parametrize("system", VOCABULARIES)


def create_skirmish(system):
    """Return the system's skirmish, in which everyone also has every kind of ability."""
    cost, reaction_cost, stat, own_effect = VOCABULARIES[system]
    ability_keys = {
        "ignite": {
            "cost": cost,
            "check": "d20 >= 8",
            "on_success": [{"damage": "d4 + damage"}, {"effect": "burning"}],
        },
        "volley": {"cost": cost, "uses": 1, "target": "all-enemies", "on_success": {"damage": 2}},
        "daze": {"uses": 1, "on_success": [{"effect": "dazed"}, {"effect": own_effect}]},
        "patch": {"free": True, "uses": 2, "target": "ally", "on_success": {"heal": "d4"}},
        "deflect": {
            "trigger": "attacked",
            "cost": reaction_cost,
            "uses": 2,
            "target": "self",
            "on_success": {"effect": "spiked"},
        },
        "cover-ally": {
            "trigger": "ally-attacked",
            "uses": 1,
            "target": "ally",
            "on_success": {"attack": "redirect"},
        },
        "lash-out": {"trigger": "damaged", "uses": 1, "on_success": {"damage": 3}},
    }
    effects = {
        "burning": {"lasts": 2, "on_turn_start": {"damage": "d4"}, "modifiers": {"damage": -1}},
        "dazed": {"lasts": 1, "blocks": ["all"], "modifiers": {stat: -9}},
        "spiked": {
            "ends_if": "d6 >= 3",
            "modifiers": {stat: 2},
            "on_damaged": {"damage": 1, "to": "attacker"},
        },
    }
    effects |= kit.encounter(f"{system}/skirmish").dump_set_fields().get("effects", {})
    abilities = {key: keys | {"common": True} for key, keys in ability_keys.items()}
    return kit.encounter(f"{system}/skirmish", abilities=abilities, effects=effects)


@each_system
def test_an_encounter_without_content_uses_the_declared_class(system):
    assert get_system_type(kit.encounter(f"{system}/skirmish")) is load_system_type(system)


@each_system
@pytest.mark.parametrize("bot", ["random", "tactical"])
def test_live_and_bot_tables_agree(system, bot):
    game = kit.Game(create_skirmish(system), bots=bot, seed=3)
    table = run_bot_fight(game.encounter, {"party": bot, "foes": bot}, game.seed)
    assert game.system.board(table.state) == game.board
    assert Counter(table.fired_counts) <= Counter(event.rule.id for event in game.log)
    assert not table.fired_counts.keys().isdisjoint(game.encounter.abilities)


@each_system
@pytest.mark.parametrize("seed", [1, 2])
def test_random_play_with_overrides_saves_and_loads(system, seed, tmp_path):
    game = kit.Game(create_skirmish(system), seed=seed, dice=["rolled", "typed"][seed % 2])
    for rng in iter_random_play(game, seed, most=150):
        ids = [option.id for option in game.pending.options]
        assert len(set(ids)) == len(ids)
        if rng.random() < 0.15:
            apply_random_override(game, rng)
        out_names = {panel.name for panel in game.board.panels if panel.out}
        assert (
            not game.pending or game.pending.kind != "choice" or game.pending.who not in out_names
        )
    assert all(meter.value >= 0 for panel in game.board.panels for meter in panel.gauges)
    game.save(tmp_path / "game.json")
    assert take_snapshot(kit.load(tmp_path / "game.json"))[:2] == take_snapshot(game)[:2]


def create_duel(system, abilities, effects=None, *, ash=None, imp=None, **keys):
    """Return a duel in which Ash has `abilities`, paused at Ash's first turn."""
    party = [{"name": "Ash", "abilities": list(abilities)} | (ash or {})]
    foes = [{"name": "Imp"} | (imp or {})]
    encounter = kit.encounter(
        system=system, party=party, foes=foes, abilities=abilities, effects=effects or {}, **keys
    )
    return advance_to_turn(kit.Game(encounter, seed=1), "Ash")


def advance_to_turn(game, name):
    """End turns, and decline reactions, until `name` is asked for an action."""
    while not (
        game.pending.who == game.board.active == name
        and "improvise" in [option.id for option in game.pending.options]
    ):
        take_passive_option(game)
    return game


def take_passive_option(game):
    allowed_ids = list_allowed_options(game)
    preferred_ids = [key for key in ("end-turn", "decline", "improvise") if key in allowed_ids]
    game.choose((preferred_ids or allowed_ids)[0])
    if game.pending.kind == "text":
        game.enter("Waits")


def choose_and_pay(game, option_id):
    game.choose(option_id)
    while game.pending and game.pending.options[0].id.startswith("pay:"):
        game.choose(game.pending.options[0].id)


def get_option(game, option_id):
    return next(option for option in game.pending.options if option.id == option_id)


def get_character(game, name):
    return game.state.characters[game.characters.index(name)]


def create_blast(system, damage):
    return {"blast": {"cost": VOCABULARIES[system][0], "on_success": {"damage": damage}}}


@pytest.mark.parametrize(
    ("system", "imp", "damage", "expected"),
    [
        ("alternating", {"health": 20}, 7, {"Health": 13}),
        # Guard cancels 2. Stress holds 9, and the other 2 become Wounds.
        ("conflict-time", {"meters": {"Guard": 2}}, 13, {"Guard": 0, "Stress": 9, "Wounds": 2}),
        ("action-points", {"health": 12}, 7, {"Health": 5}),
        # Armor stops 1, and Barrier takes 2.
        ("turn-effects", {"armor": 1, "meters": {"Barrier": 2}}, 7, {"Barrier": 0, "Health": 6}),
        ("clash", {"pool": 20, "armor": 2}, 7, {"Hit points": 15}),
        ("clash", {"pool": 20, "armor": 9}, 7, {"Hit points": 16}),  # half gets through
        ("card-activations", {"health": 20, "armor": 2}, 7, {"Health": 15}),
    ],
)
def test_damage_follows_the_systems_rules(system, imp, damage, expected):
    game = create_duel(system, create_blast(system, damage), imp=imp)
    assert f"{damage} damage" in get_option(game, "blast:Imp").detail
    choose_and_pay(game, "blast:Imp")
    if game.pending.who == "Imp" and "decline" in list_allowed_options(game):
        game.choose("decline")
    assert game.meters("Imp").items() >= expected.items()
    assert game.system.get_rule("blast").origin == "house"


@pytest.mark.parametrize("system", ["conflict-time", "action-points", "turn-effects", "clash"])
def test_a_cost_spends_the_systems_budget(system):
    [(meter, amount)] = VOCABULARIES[system][0].items()
    game = create_duel(system, create_blast(system, 1))
    budget = game.meters("Ash")[meter]
    for use_count in range(1, budget // amount + 1):
        game.choose("blast:Imp")
        assert game.meters("Ash")[meter] == budget - use_count * amount
    assert "Blast needs" in game.why_not("Ash", "blast").text
    assert "does not have" in game.why_not("Imp", "blast").text


def test_a_cost_in_cards_discards_from_the_hand():
    abilities = {"rest": {"cost": {"Cards": 2}, "target": "self", "on_success": {"heal": 3}}}
    game = create_duel("card-activations", abilities, ash={"meters": {"Health": 10}})
    hand_size = len(get_character(game, "Ash").cards.hand)
    choose_and_pay(game, "rest")
    cards = get_character(game, "Ash").cards
    assert (len(cards.hand), len(cards.discard)) == (hand_size - 2, 2)
    assert game.meters("Ash")["Health"] == 13


def test_damage_starts_dying_and_healing_ends_it():
    abilities = {
        key: {"cost": {"AP": 1}, "target": "self", "on_success": {kind: amount}}
        for key, kind, amount in [("bleed-out", "damage", 99), ("mend", "heal", 2)]
    }
    game = create_duel("action-points", abilities)
    game.choose("bleed-out")
    assert get_character(game, "Ash").get_stacks("dying") == 1
    game.choose("mend")
    assert (game.meters("Ash")["Health"], get_character(game, "Ash").effects) == (2, {})


def test_healing_removes_stress_but_not_wounds():
    abilities = {"calm": {"cost": {"Minor": 1}, "target": "self", "on_success": {"heal": 4}}}
    game = create_duel("conflict-time", abilities, ash={"meters": {"Stress": 3, "Wounds": 1}})
    game.choose("calm")
    assert game.meters("Ash").items() >= {"Stress": 0, "Wounds": 1}.items()


@each_system
def test_an_ability_with_no_budget_cost_is_not_repeatable(system):
    abilities = {"shout": {"target": "self", "free": True}, "wait": {"target": "self"}}
    game = create_duel(system, abilities)
    game.choose("shout")
    assert "once a turn" in get_option(game, "shout").refusal.text
    assert get_option(game, "wait").detail == "ends the turn" * (system != "alternating")
    turn_count = game.state.turns
    game.choose("wait")
    assert game.state.turns == turn_count + 1


def test_an_ability_that_refunds_its_cost_stops_at_the_limit():
    outcomes = [{"damage": 9}, {"meter": "AP", "change": 1, "to": "self"}]
    abilities = {"loop": {"cost": {"AP": 1}, "on_success": outcomes}}
    game = create_duel("action-points", abilities, imp={"health": 999})
    game.finish_turn()
    assert [event.text for event in game.log].count("Ash uses Loop on Imp.") == 50


@each_system
def test_an_effect_triggers_and_blocks_for_its_duration(system):
    attack_id = "strike" if system == "turn-effects" else "attack"
    timings = {"on_turn_start": {"damage": 1}, "on_turn_end": {"damage": 2}}
    abilities = {"curse": {"on_success": {"effect": "cursed"}}}
    game = create_duel(system, abilities, {"cursed": {"lasts": 1, "blocks": [attack_id]} | timings})
    meter = {"conflict-time": "Stress", "clash": "Hit points"}.get(system, "Health")
    start_value = game.meters("Imp")[meter]
    game.choose("curse:Imp")
    advance_to_turn(game, "Imp")
    assert abs(game.meters("Imp")[meter] - start_value) == 1
    assert game.why_not("Imp", attack_id).text == "Not while Imp has Cursed."
    assert not [key for key in list_allowed_options(game) if key.startswith(attack_id)]
    game.choose("end-turn")
    assert abs(game.meters("Imp")[meter] - start_value) == 3
    assert "cursed" not in get_character(game, "Imp").effects


@pytest.mark.parametrize(
    ("system", "stat", "amount", "attribute", "expected_change"),
    [
        ("clash", "defense", -3, "defense", -3),
        ("clash", "pace", -3, "pace", -1),  # the sheet's minimum is 0
        ("action-points", "defense", 3, "defense", 3),
        ("card-activations", "might", -9, "might", -2),
        ("conflict-time", "power", -9, "power", -4),  # the sheet's minimum is 1
    ],
)
def test_a_modifier_reaches_derived_fields(system, stat, amount, attribute, expected_change):
    game = create_duel(system, {}, {"changed": {"modifiers": {stat: amount}}})
    start_value = getattr(get_character(game, "Ash"), attribute)
    game.set_effect("Ash", "changed")
    assert getattr(get_character(game, "Ash"), attribute) == start_value + expected_change
    game.set_effect("Ash", "changed", 0)
    assert getattr(get_character(game, "Ash"), attribute) == start_value


def test_a_sheet_edit_under_a_modifier_outlasts_it():
    game = create_duel("clash", {}, {"weak": {"modifiers": {"defense": -3}}}, ash={"defense": 1})
    game.set_effect("Ash", "weak")
    game.set_stat("Ash", "defense", 2)
    assert get_character(game, "Ash").defense == -1
    game.set_effect("Ash", "weak", 0)
    assert get_character(game, "Ash").defense == 2


@each_system
def test_a_reaction_can_cancel_the_systems_own_attack(system):
    abilities = {"evade": {"trigger": "attacked", "on_success": {"attack": "cancel"}}}
    sheet = {"engaged": True} if system == "card-activations" else {}
    game = advance_to_turn(create_duel(system, abilities, ash=sheet, imp=sheet), "Imp")
    choose_and_pay(game, "strike:Ash" if system == "turn-effects" else "attack:Ash")
    event_count = len(game.log)
    game.choose("evade:Imp")
    assert "Imp’s attack on Ash is stopped." in [event.text for event in game.log[event_count:]]
    vital_meter = {"conflict-time": "Stress", "clash": "Hit points"}.get(system, "Health")
    [start_value] = [m.value for m in game.log[0].board.panels[0].gauges if m.name == vital_meter]
    assert game.meters("Ash")[vital_meter] == start_value


def test_a_reaction_reads_the_damage_of_the_systems_own_attack():
    abilities = {"reflect": {"trigger": "damaged", "on_success": {"damage": "damage_taken"}}}
    game = create_duel("turn-effects", abilities, ash={"armor": 1}, imp={"damage": "4"})
    advance_to_turn(game, "Imp").choose("strike:Ash")
    game.choose("reflect:Imp")
    assert (game.meters("Ash")["Health"], game.meters("Imp")["Health"]) == (7, 7)


def test_timed_effects_keep_their_meaning_beside_the_new_keys():
    poison = {"when": "end", "does": "ap-damage", "amount": 2, "lasts": 1}
    outcomes = [{"effect": "poison", "stacks": 2}, {"effect": "bleeding"}]
    game = create_duel(
        "turn-effects",
        {"sting": {"on_success": outcomes}},
        {"poison": poison | {"modifiers": {"armor": -1}}},
        imp={"armor": 5, "health": 20},
        rulings={"bleeding_damage": 1},
    )
    game.choose("sting:Imp")
    advance_to_turn(game, "Imp")
    assert (game.meters("Imp")["Health"], get_character(game, "Imp").sheet.armor) == (19, 3)
    game.choose("end-turn")
    assert (game.meters("Imp")["Health"], get_character(game, "Imp").sheet.armor) == (15, 5)


def test_a_spreadsheet_of_effects_can_mix_timed_and_new_keys(tmp_path):
    path = tmp_path / "effects.csv"
    path.write_text("Name,When,Does,Amount,Blocks\nDaze,,,,strike\nRot,end,damage,2,shield\n")
    effects = create_duel("turn-effects", {}, kit.read_effects(path)).encounter.effects
    assert [(effect.when, effect.blocks) for effect in effects.values()] == [
        (None, ("strike",)),
        ("end", ("shield",)),
    ]


def test_pinned_prevents_an_ability_from_moving_its_user():
    game = create_duel("clash", {"leap": {"cost": {"Actions": 1}, "target": "zone"}})
    assert "leap:West" in list_allowed_options(game)
    game.set_effect("Ash", "pinned")
    assert game.why_not("Ash", "leap:West").text == "Ash is Pinned, and cannot move."


@each_system
@pytest.mark.parametrize(("damage", "is_used"), [(12, True), (1, False), (0, False)])
def test_the_tactical_bot_uses_only_a_better_ability(system, damage, is_used):
    sheet = {"engaged": True} if system == "card-activations" else {}
    game = create_duel(system, create_blast(system, damage), ash=sheet, imp=sheet)
    game.finish_turn()
    assert ("blast" in {event.rule.id for event in game.log}) == is_used


@pytest.mark.parametrize(
    ("system", "keys", "message"),
    [
        ("clash", {"party": [{"name": "Ash", "abilities": ["x"]}]}, r"no \[abilities\] table"),
        ("clash", {"abilities": {"x": {"cost": {"AP": 1}}}}, "x > cost: There is no meter “AP”"),
        ("clash", {"abilities": {"attack": {}}}, "The system uses this id"),
        ("clash", {"effects": {"pinned": {}}}, "effects > pinned: The system has an effect"),
        ("clash", {"effects": {"x": {"blocks": ["end-turn"]}}}, "There is no option “end-turn”"),
        ("alternating", {"abilities": {"x": {"range": 1}}}, "“range” needs zones"),
        ("conflict-time", {"abilities": {"x": {"cost": {"Stress": 1}}}}, "Stress counts up"),
        (
            "conflict-time",
            {"abilities": {"x": {"trigger": "attacked", "cost": {"Action": 1}}}},
            "a reaction cannot spend it",
        ),
        (
            "card-activations",
            {"abilities": {"x": {"on_success": {"meter": "Cards", "change": 1}}}},
            "no outcome can change it",
        ),
        ("turn-effects", {"effects": {"x": {"when": "end", "blocks": ["all"]}}}, "go together"),
    ],
)
def test_content_that_cannot_work_is_refused(system, keys, message):
    with pytest.raises(kit.BadFile, match=message):
        kit.encounter(
            system=system, **{"party": [{"name": "Ash"}], "foes": [{"name": "Imp"}]} | keys
        )
