"""Compare a party that follows every Hint with the tactical bot, on paired seeds.

python -m benchmarks.hints [--fights N] [--seconds S] [SCENARIO...]

Hints take too long for many fights, so "Gain" is a second, more precise estimate of the difference
in win rate. By the performance difference lemma, that difference is the expected sum, over the
Hints that overrule the bot, of the Hint's win probability minus the bot's when bots play on. Each
term is measured on rollouts that the coach did not see.
"""

from argparse import ArgumentParser
from math import sqrt
from statistics import fmean, stdev
from time import process_time
from typing import NamedTuple

import kit
from kit.catalog.discovery import list_course_files
from kit.engine.questions import format_option_id
from kit.sim.estimates import Z_SCORE, Difference, estimate_paired_difference
from kit.sim.reviews import SECOND_PASS_START_INDEX
from kit.sim.rollouts import DecisionPoint, RolloutContext

DEFAULT_FIGHT_COUNTS = {"first-fight": 32, "skirmish": 8}
VALIDATION_ROLLOUTS = 400


class HintedFight(NamedTuple):
    is_win: bool
    hint_count: int
    gains: list[float]  # in win probability, one for each Hint that overruled the tactical bot


def measure_gain(point, suggestion, tactical_option):
    """Return the win rate of `suggestion` minus that of `tactical_option`."""
    total = 0
    for index in range(VALIDATION_ROLLOUTS):
        point.context.begin_rollout(SECOND_PASS_START_INDEX + index)
        total += point.play_rollout(suggestion)[0] - point.play_rollout(tactical_option)[0]
    return total / VALIDATION_ROLLOUTS


def play_hinted_fight(scenario, seed, seconds):
    game = kit.Game(scenario, seed=seed, bots={"foes": "tactical"})
    hint_count, gains = 0, []
    while game.pending:
        suggestion = kit.coach(game, seconds).suggestion
        point = DecisionPoint.from_previous_step(game.tree.head, RolloutContext(game, None))
        tactical_option = format_option_id(
            point.context.tactical_bot.choose_move(point.sample_choice())
        )
        if suggestion != tactical_option:
            gains.append(measure_gain(point, suggestion, tactical_option))
        hint_count += 1
        game.choose(suggestion)
    return HintedFight(game.winner == "party", hint_count, gains)


def measure_scenario(scenario, fight_count, seconds):
    """Return the cells of one row of the table."""
    start_time, seeds = process_time(), range(fight_count)
    fights = [play_hinted_fight(scenario, seed, seconds) for seed in seeds]
    hint_wins = bytes(fight.is_win for fight in fights)
    bot_wins = bytes(
        kit.Game(scenario, seed=seed, bots="tactical").winner == "party" for seed in seeds
    )
    gains = [sum(fight.gains) for fight in fights]
    mean, margin = fmean(gains), Z_SCORE * stdev(gains) / sqrt(fight_count)
    overrule_count = sum(len(fight.gains) for fight in fights)
    return [
        scenario,
        f"{sum(hint_wins)} of {fight_count}",
        f"{sum(bot_wins)} of {fight_count}",
        repr(estimate_paired_difference(hint_wins, bot_wins)),
        f"{overrule_count} of {sum(fight.hint_count for fight in fights)}",
        repr(Difference(mean, mean - margin, mean + margin)),
        f"{process_time() - start_time:.0f}",
    ]


def run_benchmark():
    parser = ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("scenarios", nargs="*")
    parser.add_argument("--fights", type=int, help="per scenario, at least 2")
    parser.add_argument("--seconds", type=float, default=0.3, help="per Hint")
    arguments = parser.parse_args()
    if arguments.fights is not None and arguments.fights < 2:
        parser.error(f"--fights must be at least 2, not {arguments.fights}.")
    systems = list(list_course_files())
    default_scenarios = [f"{system}/{name}" for name in DEFAULT_FIGHT_COUNTS for system in systems]
    print("| Scenario | Hints win | Bot wins | Difference | Overruled | Gain | CPU s |")
    print("|---" * 7 + "|")
    for scenario in arguments.scenarios or default_scenarios:
        fight_count = arguments.fights or DEFAULT_FIGHT_COUNTS.get(scenario.partition("/")[2], 5)
        cells = measure_scenario(scenario, fight_count, arguments.seconds)
        print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    run_benchmark()
