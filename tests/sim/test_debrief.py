"""`build_debrief`: the turning point and the unused rule."""

import re

import pytest

import kit
from kit.sim import debrief, unused_rules
from kit.sim.debrief import build_debrief
from tests.support import (
    SYSTEMS,
    apply_random_override,
    iter_random_play,
    list_allowed_options,
    play_inputs,
    take_snapshot,
)


def create_duel(ash, birch):
    party, foes = [{"name": "Ash", **ash}], [{"name": "Birch", **birch}]
    return kit.Game(kit.encounter("alternating/duel", party=party, foes=foes), dice="typed")


def play_decisive_miss():
    """Each attack hits with probability 0.9 and is lethal, so the attacker wins 10 times in 11."""
    sheet = {"attack": "d20", "armor": 3, "damage": 20}
    return play_inputs(create_duel(sheet, sheet), "attack:Birch", 1, "attack:Ash", 20)


@pytest.mark.parametrize(("side", "expected"), [("party", (91, 9)), ("foes", (9, 91))])
def test_turning_point_is_the_decisive_miss(side, expected):
    game = play_decisive_miss()
    result = build_debrief(game, side=side)
    assert game.log[result.event_index].text == "Ash misses Birch."
    assert result.turning_point.startswith("Round 1, Ash’s turn: Ash misses Birch.")
    rates = tuple(map(int, re.findall(r"(\d+)%", result.turning_point)))
    assert rates == pytest.approx(expected, abs=7)


def test_events_before_first_event_index_are_ignored():
    game = play_decisive_miss()
    first_event_index = build_debrief(game).event_index + 1
    result = build_debrief(game, first_event_index=first_event_index)
    assert result.event_index >= first_event_index
    assert "Birch’s turn" in result.turning_point
    with pytest.raises(ValueError, match="first_event_index"):
        build_debrief(game, first_event_index=-1)


def test_one_sided_fight_is_reported_as_such():
    game = play_inputs(create_duel({"damage": 30}, {"damage": 0}), "attack:Birch", 20)
    assert "favoured the party all along" in build_debrief(game).turning_point


def test_fight_beyond_the_work_limit_still_has_a_turning_point(monkeypatch):
    monkeypatch.setattr(debrief, "BEATS_PER_PASS", 1)
    turning_point = build_debrief(play_decisive_miss()).turning_point
    assert "Birch hits Ash" in turning_point
    assert "%" not in turning_point


def test_unused_rule_counts_the_choices_that_offered_it(monkeypatch):
    game, offer_count = kit.Game("conflict-time/skirmish", seed=1, bots={"foes": "tactical"}), 0
    while game.pending:
        options = list_allowed_options(game)
        offer_count += "slow" in options
        game.choose("fast" if "fast" in options else kit.coach(game, rollouts=1).suggestion)
    result = build_debrief(game)
    assert result.unused_rule.id == "slow-turn"
    assert result.unused_text == f"You never used Slow Turn, though you could {offer_count} times."
    monkeypatch.setattr(unused_rules, "MAX_REPLAYED_CHOICES", 20)
    assert "at least" in build_debrief(game).unused_text


@pytest.mark.parametrize("system", SYSTEMS)
def test_debrief_is_short_repeatable_and_leaves_the_game_unchanged(system, monkeypatch):
    monkeypatch.setattr(debrief, "TIMEOUT_SECONDS_PER_PASS", 600)
    monkeypatch.setattr(debrief, "BEATS_PER_PASS", 1500)
    game = kit.Game(f"{system}/skirmish", seed=2, bots="tactical")
    before = take_snapshot(game)
    result = build_debrief(game)
    assert result == build_debrief(game)
    assert take_snapshot(game) == before
    assert len(result.turning_point) <= 170
    assert game.log[result.event_index].text[:25] in result.turning_point


@pytest.mark.parametrize("system", SYSTEMS)
@pytest.mark.parametrize("move_count", [0, 8, 40])
def test_debrief_handles_overrides_and_a_fight_ended_by_the_gm(system, move_count, monkeypatch):
    monkeypatch.setattr(debrief, "BEATS_PER_PASS", 200)
    game = kit.Game(f"{system}/skirmish", seed=move_count)
    for rng in iter_random_play(game, move_count, most=move_count):
        if rng.random() < 0.2:
            apply_random_override(game, rng)
    if not game.winner:
        game.end("party")
    result = build_debrief(game)
    assert result.turning_point.endswith(".")
    assert 0 <= result.event_index < len(game.log)
    assert bool(result.unused_rule) == bool(result.unused_text)


def test_equal_chances_are_replaced_by_the_decisive_event():
    game = play_inputs(create_duel({"damage": 30}, {"damage": 0}), "attack:Birch", 20)
    turning_point = build_debrief(game).turning_point
    assert turning_point.endswith("this turn was the party’s biggest gain.")
    assert "%" not in turning_point


def test_least_used_rule_is_offered_if_every_rule_was_used():
    result = build_debrief(play_decisive_miss())
    assert result.unused_text == (
        f"Your least used rule was “{result.unused_rule.title}”: you chose it once."
    )


@pytest.mark.parametrize(
    ("system", "seed"),
    [("turn-effects", 3), ("card-activations", 9), ("card-activations", 3), ("action-points", 39)],
)
@pytest.mark.parametrize("side", ["party", "foes"])
def test_quoted_event_and_chances_agree_with_the_result(system, seed, side, monkeypatch):
    monkeypatch.setattr(debrief, "TIMEOUT_SECONDS_PER_PASS", 600)
    game = kit.Game(f"{system}/first-fight", seed=seed, bots="tactical")
    result, direction = build_debrief(game, side=side), 1 if game.winner == side else -1
    assert direction * debrief.compute_event_gain(game.log, result.event_index, side) >= 0
    for before, after in re.findall(r"(\d+)% to (\d+)%", result.turning_point):
        assert direction * (int(after) - int(before)) > 0
    assert "stayed" not in result.turning_point
    assert not re.search("has refilled|opening steps", result.turning_point)
    assert result.unused_rule
