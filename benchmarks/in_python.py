"""Python API and CLI benchmarks. Each yields (feature, milliseconds)."""

import random
import subprocess
import sys
import time
from statistics import median

import kit
from benchmarks.playtests import choose_random_option, find_amendment
from tests.browser.harness import BIN_DIRECTORY


def measure_ms(function, repeat_count=1, setup=lambda: None):
    """Return the median milliseconds of `repeat_count` calls, each after an untimed `setup`."""
    times = []
    for _ in range(repeat_count):
        setup()
        start = time.perf_counter()
        function()
        times.append(1000 * (time.perf_counter() - start))
    return median(times)


def measure_api(record_path, size):
    """Time the Python API. A Board observes the game, so a move includes rendering its HTML."""
    rng, game = random.Random(1), kit.load(record_path)
    encounter, simulation_options = (
        game.encounter,
        {"fights": size.fights, "workers": 1, "progress": False},
    )
    code = f"import kit; kit.Board; kit.rules({encounter.system!r})"
    yield "import", measure_ms(lambda: subprocess.run([sys.executable, "-c", code], check=True), 3)
    yield (
        "start-up",
        measure_ms(lambda: kit.Board(kit.Game(encounter, bots={"foes": "tactical"})), 3),
    )
    yield "load", measure_ms(lambda: kit.load(record_path), 3)
    yield "save", measure_ms(lambda: game.save(record_path.with_name(f"{time.time_ns()}.json")), 3)
    yield "report", measure_ms(lambda: kit.report(game, record_path.with_suffix(".html")))
    yield "replay", measure_ms(game.replay, 3)
    yield "hint", measure_ms(lambda: kit.coach(game), 3)
    kit.Board(game)
    yield "timeline jump", measure_ms(lambda: game.look(rng.randrange(len(game.tree.log))), 20)
    yield (
        "click",
        measure_ms(
            lambda: choose_random_option(game, rng), 20, lambda: game.pending or game.undo()
        ),
    )
    yield "undo", measure_ms(game.undo, 10)
    step, option_id = find_amendment(game)
    yield "amend", measure_ms(lambda: game.amend(step, option_id))
    yield "simulate", measure_ms(lambda: kit.simulate(encounter, **simulation_options))
    yield (
        "compare",
        measure_ms(lambda: kit.compare(encounter, {"A": {}, "B": "random"}, **simulation_options)),
    )


def measure_cli(record_path, size):
    def time_command(*arguments):
        command = [BIN_DIRECTORY / "turnkit", *map(str, arguments)]
        return measure_ms(lambda: subprocess.run(command, check=True, capture_output=True))

    simulate_arguments = record_path.with_suffix(".toml"), "--fights", size.fights
    yield "start-up", time_command("--help")
    yield "load", time_command("check", record_path)
    yield "report", time_command("report", record_path)
    yield "simulate", time_command("simulate", *simulate_arguments)
    yield "compare", time_command("simulate", *simulate_arguments, "--sweep", "round_cap=20,50")
