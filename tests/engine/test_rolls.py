"""Dice expressions on both tables: typed faces, events, records and every system's sheets."""

from collections import Counter

import pytest

import kit
from kit.access.event_views import get_roll
from kit.catalog.discovery import load_system_type
from kit.engine import Dice, Rule, parse_dice
from kit.engine.bot_table import BotTable
from kit.engine.rng import KeyedRng
from kit.play.rerun import digest_call
from kit.sim.numbers import numbers_of
from tests.support import iter_random_play, play_inputs, run_bot_fight

NOTATIONS = ["d8+d6-1", "4d6kh3", "2d4!", "2d6r1", "4dF+4", "6d6!cs>=5", "max(d6!,2d4kl1)*2/(d3-1)"]
DICE_FIELDS = [
    ("alternating", "damage"), ("alternating", "attack"), ("action-points", "attack"),
    ("clash", "damage"), ("clash", "gift_blocks"), ("turn-effects", "damage"),
]  # fmt: skip
RULE = Rule("test-roll", "Test roll", "Roll the dice.", "house")


def start_damage_roll(notation, **settings):
    """Return a duel with typed dice that is paused at a damage roll of `notation`."""
    encounter = kit.encounter("alternating/duel", party=[{"name": "Ash", "damage": notation}])
    return play_inputs(kit.Game(encounter, seed=1, dice="typed", **settings), "attack:Birch", 20)


def create_face_reading_system(notations, results):
    class FaceReading(load_system_type("alternating")):
        def take_turn(self, table, state, character):
            rolls = [table.roll_faces(character, parse_dice(text), RULE) for text in notations]
            results[state.round, character.name] = rolls
            super().take_turn(table, state, character)

    return FaceReading


def list_meter_values(state):
    meters = load_system_type(state.encounter.system).meters
    return [getattr(character, meter.field) for character in state.characters for meter in meters]


def bind_bot_table(system, fight_index):
    encounter = kit.encounter("alternating/duel")
    table = BotTable(dict.fromkeys(["party", "foes"], system.bots["tactical"]))
    state = system.create_state(encounter, encounter.iter_characters())
    table.bind_fight(state, KeyedRng(1, fight_index), fight_index, {})
    return table


@pytest.mark.parametrize(
    ("notation", "typed_values", "total", "calculation"),
    [
        ("d8+d6-1", ["5", "3"], 7, "3. In all, d8+d6-1 is 5 + 3 − 1 = 7"),
        ("4d6kh3", ["5 3 2 6"], 14, "5, 3, 2, 6, keeping 5 + 3 + 6 = 14"),
        ("4d6kh3+1", ["14"], 15, "14. In all, 14 + 1 = 15"),
        ("d6!", ["6! 6! 2"], 14, "6!+6!+2 = 14"),
        ("d6!", ["9"], 9, "9"),
        ("d2!", ["2 " * 11], 22, "2!+" * 10 + "2 = 22"),
        ("2d6!kh1", ["6 5 1"], 7, "6!+1, 5, keeping 6 + 1 = 7"),
        ("d10!", ["0 3"], 13, "10!+3 = 13"),
        ("2d6r1", ["1, 4, 1"], 5, "1 (was 1) + 4 = 5"),
        ("4dF+3", ["+-0+"], 4, "1, -1, 0, 1, for 1. In all, 1 + 3 = 4"),
        ("4dF+3", ["−2"], 1, "-2. In all, (-2) + 3 = 1"),
        ("3d6!cs>=5", ["6 2 5 5"], 3, "6!+5, 2, 5, for 3 successes"),
        ("3d10cs>=8", ["0"], 0, "0 successes"),
        ("d6cs>=5", ["5"], 1, "5, for 1 success"),
    ],
)
def test_typed_dice_are_logged_and_saved(notation, typed_values, total, calculation, tmp_path):
    game = start_damage_roll(notation, file=tmp_path / "duel.json")
    for value in typed_values:
        game.enter(value)
    assert game.steps[-1].events[0].text.endswith(f" for damage: {calculation}.")
    assert game.state.characters[1].health == max(0, 20 - total)
    loaded = kit.load(tmp_path / "duel.json")
    assert (loaded.log, loaded.pending) == (game.log, game.pending)


@pytest.mark.parametrize(
    ("notation", "value", "message"),
    [
        ("d6!", "6", "roll 1 more"),
        ("d6!", "12", "another roll for each 6"),
        ("d6!", "3 4", "another roll for each 6"),
        ("3d6r1", "1 1 4", "roll 2 more"),
        ("4d6kh3", "19", "the total of the highest 3, from 3 to 18"),
        ("6d6cs>=5", "7", "the number of successes"),
        ("4dF", "2 0 0 0", "from -1 to 1"),
        ("d8+d6", "5 3", "For d8, give one number from 1 to 8"),
    ],
)
def test_impossible_typed_dice_are_refused(notation, value, message):
    with pytest.raises(kit.Refused, match=message):
        start_damage_roll(notation).enter(value)


@pytest.mark.parametrize(("value", "expected"), [("6 3", (6, (6, 3))), ("9", None)])
def test_event_view_has_exploded_faces_but_no_typed_total(value, expected):
    game = start_damage_roll("d6!")
    game.enter(value)
    assert get_roll(game.steps[-1]) == expected


def test_journal_distinguishes_the_signs_of_fate_dice():
    def digest_faces(*values):
        return digest_call("enter", values, {})

    assert digest_faces(1, -1, 0) == digest_faces("+-0") != digest_faces(1, 1, 0)


def test_roll_faces_requires_and_returns_the_faces():
    results = {}
    system_type = create_face_reading_system(["3d6kh2 + d4r1"], results)
    game = kit.Game("alternating/duel", system=system_type, dice="typed")
    with pytest.raises(kit.Refused, match="3 numbers"):
        game.enter(9)
    play_inputs(game, (4, 2, 5), (1, 3))
    assert results == {(1, "Ash"): [(12, (4, 5, 3), (2,))]}


@pytest.mark.parametrize("fight_index", range(3))
def test_roll_faces_is_equal_on_both_tables(fight_index):
    notations, live_results, bot_results = [*NOTATIONS, "3", "d20+2", "2d20kh1"], {}, {}
    system_type = create_face_reading_system(notations, live_results)
    kit.Game("alternating/duel", system=system_type, seed=1, fight=fight_index, bots="tactical")
    system = create_face_reading_system(notations, bot_results)()
    table = bind_bot_table(system, fight_index)
    while table.state.stage != "over":
        system.advance_fight(table, table.state)
    assert live_results and live_results == bot_results


@pytest.mark.parametrize("notation", NOTATIONS)
def test_rolled_totals_follow_the_exact_distribution(notation):
    roll, system, totals = parse_dice(notation), load_system_type("alternating")(), Counter()
    table = bind_bot_table(system, 0)
    for fight_index in range(128):
        table.bind_fight(table.state, table.rng, fight_index, {})
        totals.update(table.roll(table.state.characters[0], roll, RULE) for _ in range(50))
    assert totals.keys() <= roll.distribution.keys()
    error = 0
    for total, probability in roll.distribution.items():
        error += totals[total] / totals.total() - probability
        assert abs(error) < 1.95 / totals.total() ** 0.5  # Kolmogorov-Smirnov, at 1 in 1,000


@pytest.mark.parametrize(("system", "field"), DICE_FIELDS)
def test_sheets_accept_every_notation_and_both_tables_agree(system, field):
    scenario = kit.encounter(f"{system}/skirmish")
    for seed, notation in enumerate(NOTATIONS):
        party = [sheet.dump_set_fields() | {field: notation} for sheet in scenario.party]
        encounter = kit.encounter(scenario, party=party)
        assert numbers_of(encounter)[f"{party[0]['name']}.{field}"] == notation
        game = kit.Game(encounter, seed=seed, bots="tactical")
        table = run_bot_fight(encounter, {"party": "tactical", "foes": "tactical"}, seed)
        assert (game.winner, game.state.turns) == (table.state.winner, table.state.turns)
        assert list_meter_values(game.state) == list_meter_values(table.state)
        assert Counter(table.fired_counts) <= Counter(event.rule.id for event in game.log)
        game = kit.Game(encounter, seed=seed)
        assert len(list(iter_random_play(game, seed, most=15))) == 15  # builds every preview


def test_set_stat_accepts_a_parsed_roll_and_updates_the_odds():
    game = kit.Game("alternating/duel", seed=1)
    game.set_stat("Birch", "armor", 4)
    game.set_stat("Ash", "attack", parse_dice("d4 + d2"))  # 5 of the 8 outcomes reach 4
    assert game.pending.options[0].detail.startswith("62% to hit · d4+d2 ")
    assert game.state.characters[0].sheet.damage == Dice(1, 8, 2)
