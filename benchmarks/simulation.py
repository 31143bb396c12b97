"""`kit.simulate` against OpenSpiel, then two workers against one. Needs the `bench` extra.

python -m benchmarks.simulation
"""

import gc
import time
import tracemalloc
from functools import partial
from itertools import product
from statistics import median

import kit
from benchmarks import spiel_fight
from kit.systems import REGISTRY

REFERENCE = "alternating/reference"
FIGHT_COUNT, REPEAT_COUNT, PARALLEL_FIGHT_COUNT = 2048, 5, 200_000
simulate_serially = partial(kit.simulate, workers=1, progress=False)


def time_call(function, clock=time.process_time):
    start_time = clock()
    result = function()
    return clock() - start_time, result


def compare_speed(function, baseline_function):
    """Time both alternately. Return the median seconds and speedup, then both results."""
    durations, speedups = [], []
    for _ in range(REPEAT_COUNT):
        seconds, result = time_call(function)
        baseline_seconds, baseline_result = time_call(baseline_function)
        durations.append(seconds)
        speedups.append(baseline_seconds / seconds)
    return median(durations), median(speedups), result, baseline_result


def main():
    loops = {"usual": spiel_fight.play_fights, "tuned": spiel_fight.play_fights_tuned}
    for scenario, (name, loop) in product((REFERENCE, "generic/reference"), loops.items()):
        seconds, speedup, *_ = compare_speed(
            partial(simulate_serially, scenario, FIGHT_COUNT), partial(loop, FIGHT_COUNT)
        )
        print(
            f"{scenario}: {FIGHT_COUNT / seconds:,.0f} fights/s, "
            f"{speedup:.2f}x OpenSpiel's {name} loop"
        )

    for system in REGISTRY:
        function = partial(
            simulate_serially, f"{system}/skirmish", FIGHT_COUNT // 2, bots="tactical"
        )
        seconds, speedup, run, (_, attack_count) = compare_speed(
            function, partial(spiel_fight.play_fights, FIGHT_COUNT)
        )
        print(
            f"{system}/skirmish: {run.fights / seconds:,.0f} fights/s, "
            f"{run.decisions / seconds:,.0f} decisions/s, "
            f"{speedup * run.decisions / attack_count:.2f}x OpenSpiel's usual loop"
        )

    serial_seconds, run = time_call(
        partial(simulate_serially, REFERENCE, PARALLEL_FIGHT_COUNT), time.perf_counter
    )
    parallel_seconds, _ = time_call(
        partial(simulate_serially, REFERENCE, PARALLEL_FIGHT_COUNT, workers=2), time.perf_counter
    )
    speedup = serial_seconds / parallel_seconds
    print(f"Two workers, their start included: {speedup:.2f}x. The party wins {run.wins}.")

    retained_bytes = []
    for fight_count in FIGHT_COUNT, 5 * FIGHT_COUNT:
        tracemalloc.start()
        run = simulate_serially(REFERENCE, fight_count)
        gc.collect()
        retained_bytes.append(tracemalloc.get_traced_memory()[0])
        tracemalloc.stop()
    bytes_per_fight = (retained_bytes[1] - retained_bytes[0]) / (4 * FIGHT_COUNT)
    print(f"A run keeps {bytes_per_fight:.0f} bytes a fight.")


if __name__ == "__main__":
    main()
