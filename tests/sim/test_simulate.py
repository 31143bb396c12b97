"""`simulate`: rates against expected_rate probabilities, and measures against event logs."""

import re
import subprocess
import sys
from collections import Counter
from itertools import pairwise

import icepool
import pandas as pd
import pytest

import kit
from kit.cli import main
from kit.engine import Dice
from kit.engine.bot_table import BotTable
from kit.engine.rng import FIGHTS_PER_BATCH, KeyedRng
from kit.sim.estimates import estimate_rate
from kit.systems.alternating import Alternating
from kit.systems.alternating.rulebook import DAMAGE
from tests.support import SYSTEMS

DUEL = "alternating/duel"


def compute_first_mover_win_probability():
    """Return the probability that the first mover needs no more attacks than the opponent."""
    damage = (icepool.d20 + 4 >= 13).if_else(icepool.d8 + 2, 0)
    total_damage, defeat_cdf = icepool.Die([0]), [0.0]
    for _ in range(50):
        total_damage = (total_damage + damage).clip(0, 20)
        defeat_cdf.append(float(total_damage.probability(20)))
    return sum((current - previous) * (1 - previous) for previous, current in pairwise(defeat_cdf))


def test_win_rates_match_known_values():
    assert compute_first_mover_win_probability() == pytest.approx(0.56927, abs=5e-6)
    assert compute_first_mover_win_probability() in kit.simulate(DUEL, 6000).wins
    run = kit.simulate("alternating/reference", 4000)
    assert 0.536 in run.wins
    assert run.turns.mean == pytest.approx(38.6, abs=0.3)


def test_rate_interval_has_95_percent_coverage():
    expected_rate = compute_first_mover_win_probability()
    win_flags = kit.simulate(DUEL, 12_000, seed=2).to_frame().winner == "party"
    coverage_flags = [
        expected_rate in estimate_rate(int(wins), 30)
        for wins in win_flags.groupby(win_flags.index // 30).sum()
    ]
    assert 0.92 < sum(coverage_flags) / len(coverage_flags) < 0.98


@pytest.mark.parametrize("system", SYSTEMS)
def test_tactical_bot_beats_random_and_skirmish_is_balanced(system):
    variants = {"Random": "random", "Tactical": "tactical"}
    result = kit.compare(f"{system}/skirmish", variants, 160, bots="tactical", workers=1)
    assert result.difference().low > 0
    assert 0.4 < result["Tactical"].win_rate < 0.8


@pytest.mark.parametrize("system", SYSTEMS)
def test_replayed_fight_matches_its_row(system):
    run = kit.simulate(f"{system}/skirmish", 131, seed=5, bots={"party": "random"})
    frame = run.to_frame()
    assert frame.decisions.sum() == run.decisions
    for row in frame.iloc[[0, 130]].itertuples():
        game = run.game(row.fight)
        standing = Counter(panel.side for panel in game.board.panels if not panel.out)
        assert (game.winner, game.state.turns) == (row.winner, row.turns)
        assert game.round - game.encounter.round + 1 == row.rounds
        assert (standing["party"], standing["foes"]) == (row.party_standing, row.foes_standing)


@pytest.mark.parametrize("dice", ["d1", "d6+1", "d20", "d255", "d256", "d1000", "2d6-1", "3d8"])
def test_bot_table_rolls_match_keyed_rng(dice):
    encounter, dice = kit.encounter(DUEL), Dice.parse_notation(dice)
    table, rng = BotTable({}), KeyedRng(1, 0)
    for fight in range(3 * FIGHTS_PER_BATCH):
        if fight % FIGHTS_PER_BATCH == 0:
            rng.select_batch(fight)
        state = Alternating().create_state(encounter, encounter.iter_characters())
        table.bind_fight(state, rng, fight, {})
        for count in 1, 2:
            fresh_rng, stream_key = KeyedRng(1, fight), (1, "Ash", DAMAGE.id)
            numbers = [
                fresh_rng[stream_key, count, die][fight % FIGHTS_PER_BATCH]
                for die in range(dice.count)
            ]
            faces = [number * dice.sides // 2**32 + 1 for number in numbers]
            assert table.roll(state.characters[0], dice, DAMAGE) == sum(faces) + dice.bonus


def test_option_reaction_and_rule_counts_match_log():
    run = kit.simulate("action-points/skirmish", 1, seed=3)
    game = run.game(0)
    answers = Counter(step.input.value for step in game.steps if step.signature.side == "party")
    used = sum(answers[option] for option in ("dodge", "resist", "block", "counter"))
    assert run.reactions["party"] == (used + answers["decline"], used)
    assert used
    assert run.taken("Fast") == answers["fast"] > 0
    assert run.fired["declare"] == sum(event.rule.id == "declare" for event in game.log) > 0


@pytest.mark.parametrize("system", SYSTEMS)
def test_fired_counts_match_log(system):
    run = kit.simulate(f"{system}/skirmish", 1)
    uncounted_pattern = re.compile(r"cannot react\.|^[\w ]+: (Attack [\w ]+|Maneuver)\.$")
    expected_counts = Counter(
        event.rule.id for event in run.game(0).log if not uncounted_pattern.search(event.text)
    )
    del expected_counts["bookkeeping"]  # card draws
    assert +Counter(run.fired) == expected_counts


def test_longest_wait_counts_other_characters_turns():
    zero_damage = {"party.damage": 0, "foes.damage": 0, "round_cap": 3}
    run = kit.simulate("alternating/reference", 5, numbers=zero_damage)
    assert run.longest_wait.counts == {7: 5}
    assert (run.stalemates.value, run.rounds.counts, run.turns.mean) == (1, {3: 5}, 24)


def test_unused_budget_is_fully_unspent():
    idle_bot = kit.habit("slow", "end-turn")
    run = kit.simulate("conflict-time/skirmish", 5, bots={"party": idle_bot})
    unspent = {
        entry.budget: (entry.mean, entry.share) for entry in run.unspent if entry.side == "party"
    }
    slow_minors = run.encounter.rulings.slow_minors
    assert unspent == {"Action": (1, 1), "Focus": (1, 1), "Minor": (slow_minors, 1)}


@pytest.mark.parametrize("system", SYSTEMS)
def test_series_carries_party_over(system):
    single_leg_frame = kit.simulate(f"{system}/skirmish", 30).to_frame()
    run = kit.simulate(f"{system}/skirmish", 30, series=2)
    frame = run.to_frame()
    first, second = (frame[frame.leg == leg] for leg in (1, 2))
    assert list(first.winner) == list(single_leg_frame.winner)
    assert list(second.fight) == list(first.fight[first.winner == "party"])
    assert run.win_rate == (second.winner == "party").sum() / 30
    row = second.iloc[-1]
    before, after = run.game(row.fight, leg=1), run.game(row.fight)
    assert (after.winner, after.state.turns) == (row.winner, row.turns)
    meters = before.system.meters
    carried_names = {meter.name for meter in meters if meter.carries_over and not meter.budget}
    final_values, initial_values = (
        [
            gauge.value
            for panel in board.panels
            if panel.side == "party"
            for gauge in panel.gauges
            if gauge.name in carried_names
        ]
        for board in (before.board, after.log[0].board)
    )
    assert initial_values == final_values


def test_interrupted_run_keeps_completed_fights():
    def raise_interrupt(completed_count, total_count):
        assert total_count == 50_000
        if completed_count > 100:
            raise KeyboardInterrupt

    run = kit.simulate(DUEL, 50_000, workers=1, progress=raise_interrupt)
    assert run.interrupted
    assert 100 < run.fights < 50_000
    assert "interrupted" in repr(run)
    assert run.to_frame().equals(kit.simulate(DUEL, run.fights).to_frame())


@pytest.mark.parametrize(
    ("arguments", "expected_message"),
    [
        ({"fights": 0}, "from 1 to 10,000,000"),
        ({"fights": 10**9}, "from 1 to 10,000,000"),
        ({"fights": 10**7, "series": 2}, "The limit is"),
        ({"fights": 2.5}, "must be an integer"),
        ({"series": 10**9}, "from 1 to 20"),
        ({"workers": 10**4}, "from 1 to 256"),
        ({"seed": "lucky"}, "must be an integer"),
        ({"bots": "tacticl"}, "Did you mean “tactical”"),
        ({"numbers": {"Ahs.health": 3}}, "Did you mean “Ash”"),
        ({"numbers": {"Ash.helth": 3}}, "Did you mean “[Hh]ealth”"),
        ({"numbers": {"Ash.health": -3}}, "greater than or equal to 1"),
        ({"numbers": {"frist": "foes"}}, "Did you mean “first”"),
    ],
)
def test_invalid_arguments_raise_value_error(arguments, expected_message):
    with pytest.raises(ValueError, match=expected_message):
        kit.simulate(DUEL, **arguments)


def test_numbers_set_fields_sides_and_initial_meters():
    numbers = {"knight.health": 30, "foes.Health": 5, "First": "foes"}
    game = kit.simulate("alternating/reference", 1, numbers=numbers).game(0)
    gauges = [panel.gauges[0] for panel in game.log[0].board.panels]
    assert [(gauge.value, gauge.maximum) for gauge in gauges] == [(30, 30)] * 4 + [(5, 20)] * 4
    assert game.steps[0].input.key.who == "Raider 1"


def test_result_lists_assumptions_and_escapes_html():
    class Mirror(Alternating):
        pass

    encounter = kit.encounter(DUEL, title="<img src=x> {0} $a$", rulings={"first": "foes"})
    run = kit.simulate(encounter, 20, system=Mirror, bots={"foes": "random"})
    for output in repr(run), run._repr_html_():
        for expected_text in (
            "bot: tactical",
            "bot: random",
            "Mirror",
            "first = foes",
            "To hit",
            "{0} $a$",
        ):
            assert expected_text in output
    assert "<img" not in run._repr_html_()
    assert "Changed" not in repr(kit.simulate(DUEL, 1))


def test_simulate_command_prints_result_and_writes_csv(tmp_path, capsys):
    csv_path = tmp_path / "rows.csv"
    command = ["simulate", DUEL, "--fights", "40", "--set", "Ash.health=30", "--csv", str(csv_path)]
    main(command)
    run = kit.simulate(DUEL, 40, numbers={"Ash.health": 30})
    assert capsys.readouterr().out == f"{run}\n"
    assert list(pd.read_csv(csv_path).winner) == list(run.to_frame().winner)
    with pytest.raises(SystemExit, match="exists already"):
        main(command)
    main(["simulate", DUEL, "--fights", "100", "--sweep", "Ash.health=5,60"])
    assert "Between Ash.health 5 and 60" in capsys.readouterr().out
    with pytest.raises(SystemExit, match="once per name"):
        main(["simulate", DUEL, "--sweep", "Ash.health=5", "--sweep", "Ash.health=60"])


def test_small_run_imports_no_large_dependency():
    names = "{'joblib', 'pandas', 'matplotlib', 'numpy', 'ipywidgets'}"
    code = f"import kit, sys; repr(kit.simulate('{DUEL}')); assert not {names} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
