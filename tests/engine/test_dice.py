"""Dice notation, exact distributions and the keyed RNG."""

from collections import Counter
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import kit
from kit.engine import Dice, compute_distribution, compute_success_probability, format_percentage
from kit.engine.rng import FIGHTS_PER_BATCH, KeyedRng
from tests.support import play_inputs, run_bot_fight

deterministic_settings = settings(derandomize=True, database=None, deadline=None, max_examples=200)


@pytest.mark.parametrize(
    ("text", "dice"),
    [
        ("D20", Dice(1, 20)),
        ("2d6 - 1", Dice(2, 6, -1)),
        ("1d6 + -1", Dice(1, 6, -1)),
        (" 2 D 6 − 1 ", Dice(2, 6, -1)),
        ("d8+2-1", Dice(1, 8, 1)),
        ("3", Dice(0, 1, 3)),
        (-3, Dice(0, 1, -3)),
    ],
)
def test_parse_accepts_notation_variants(text, dice):
    assert Dice.parse_notation(text) == dice


@pytest.mark.parametrize(
    "text", ["", "d", "2d", "d6+", "d6 2", "d6+d4", "1.5", "d0", "101d6", "d1001", "9" * 5000]
)
def test_parse_rejects_invalid_notation(text):
    with pytest.raises(ValueError, match=r"Cannot read the dice|out of range"):
        Dice.parse_notation(text)


@deterministic_settings
@given(st.integers(1, 100), st.integers(1, 1000), st.integers(-9999, 9999))
def test_notation_round_trips(count, sides, bonus):
    dice = Dice(count, sides, bonus)
    assert Dice.parse_notation(str(dice)) == dice


@deterministic_settings
@given(st.text("0123dD+- ", max_size=9) | st.text(max_size=50))
def test_arbitrary_text_round_trips_or_raises_value_error(text):
    try:
        dice = Dice.parse_notation(text)
    except ValueError as error:
        assert "“" in str(error)
    else:
        assert Dice.parse_notation(str(dice)) == dice


@pytest.mark.parametrize(
    ("count", "sides", "keep"),
    [(0, 1, None), (1, 20, None), (3, 6, None), (4, 1, None), (2, 20, "highest"), (3, 4, "lowest")],
)
def test_distribution_matches_exhaustive_enumeration(count, sides, keep):
    dice, aggregate = Dice(count, sides, -2, keep), {None: sum, "highest": max, "lowest": min}[keep]
    rolls = list(product(range(1, sides + 1), repeat=count))
    totals = [aggregate(faces) - 2 for faces in rolls]
    assert [dice.calculate_total(faces) for faces in rolls] == totals
    assert dict(compute_distribution(dice).items()) == Counter(totals)
    assert dice.mean == pytest.approx(sum(totals) / len(totals))
    for target in range(-3, 22):
        assert compute_success_probability(dice, target) == sum(
            total >= target for total in totals
        ) / len(totals)


def test_probability_is_exact_for_large_dice():
    assert (
        compute_success_probability(Dice(21, 1000), 10_511) == 0.5
    )  # the totals are symmetric about 10,510.5


def test_percentage_is_0_or_100_only_when_exact():
    assert list(map(format_percentage, [0, 0.001, 0.5, 0.999, 1])) == [
        "0%", "under 1%", "50%", "over 99%", "100%",
    ]  # fmt: skip


def test_rng_is_uniform_and_dice_are_independent():
    pair_counts, stream_key = Counter(), (1, "Ash", "damage")
    for batch in range(90):
        rng = KeyedRng(1, batch * FIGHTS_PER_BATCH)
        for first, second in zip(rng[stream_key, 1, 0], rng[stream_key, 1, 1], strict=True):
            pair_counts[first * 6 >> 32, second * 6 >> 32] += 1
    expected = 90 * FIGHTS_PER_BATCH / 36
    assert len(pair_counts) == 36
    # Chi-squared with 35 degrees of freedom exceeds 66.6 once in 1,000.
    assert sum((observed - expected) ** 2 / expected for observed in pair_counts.values()) < 66.6


def collect_attack_rolls(**settings):
    game = kit.Game("alternating/duel", bots="tactical", **settings)
    inputs = [step.input for step in game.steps if step.input.key.rule == "to-hit"]
    return {step_input.key: step_input.value for step_input in inputs if step_input.key.round <= 2}


def test_rolls_depend_on_seed_and_fight_index_but_not_rulings():
    rolls = collect_attack_rolls(seed=1)
    assert len(rolls) == 4
    assert rolls == collect_attack_rolls(seed=1, rulings={"first": "foes"})
    for other_settings in (
        {"seed": 2},
        {"seed": 1, "fight": 1},
        {"seed": 1, "fight": FIGHTS_PER_BATCH},
    ):
        assert rolls != collect_attack_rolls(**other_settings)


def test_undo_does_not_reroll():
    game = play_inputs(kit.Game("alternating/duel", seed=1), "attack:Birch")
    log = game.log
    game.undo()
    assert play_inputs(game, "attack:Birch").log == log


def test_bot_and_live_tables_count_equal_events_for_constant_damage():
    encounter = kit.encounter("alternating/duel", party=[{"name": "Ash", "damage": 3}])
    game = kit.Game(encounter, seed=1, bots="tactical")
    table = run_bot_fight(encounter, {"party": "tactical", "foes": "tactical"}, 1)
    assert table.fired_counts["damage"] == sum(event.rule.id == "damage" for event in game.log)
