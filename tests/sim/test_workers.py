"""Every worker count and backend gives the rows that one process gives."""

import hashlib
import importlib
import random
import re
import subprocess
import sys
import threading
from itertools import count
from pathlib import Path

import joblib
import psutil
import pytest
from distributed import Client

import kit
from kit.sim import jobs
from kit.sim.pickling import deserialize_object, serialize_object
from kit.sim.plans import build_plan
from kit.sim.workers import stop_local_workers, take_snapshot
from kit.systems import REGISTRY
from kit.systems.alternating import Alternating

REFERENCE = "alternating/reference"

# As in a notebook, these definitions are in __main__.
NOTEBOOK = """
import sys
from dataclasses import dataclass, field
import kit
from kit.engine import Rule, number
from kit.sim import jobs
from kit.systems.conflict_time import ConflictTime
from kit.systems.conflict_time.options import FAST
from kit.systems.conflict_time.pieces import STRESS, ConflictEncounter, Fighter
from kit.systems.conflict_time.rulings import ConflictRulings

RUSH = Rule("rush", "Rush", "A Fast Turn costs Stress.")

class Rulings(ConflictRulings):
    rush: int = number(RUSH, "Stress", 1)

class Rushed(ConflictEncounter):
    rulings: Rulings = Rulings()

@dataclass(slots=True, eq=False)
class Runner(Fighter):
    rushes: int = 0
    scars: list = field(default_factory=list)

class Rush(ConflictTime):
    encounter_type, character_type = Rushed, Runner

    def take_turn(self, table, state, character):
        if character.turn == "Fast":
            character.rushes += 1
            amount = state.rulings.rush * character.rushes
            table.change(character, STRESS, amount, RUSH, "{} rushes", character)
        super().take_turn(table, state, character)

def choose_fast(choice):
    return next((move for move in choice.moves if move[0] is FAST), None)

jobs.MIN_PARALLEL_SECONDS = 0
expected, actual = (
    kit.simulate("conflict-time/skirmish", 150, system=Rush, bots={"party": choose_fast},
                 numbers={"rush": 2}, workers=worker_count)
    for worker_count in (1, 2)
)
assert "joblib" in sys.modules
assert not actual.warnings, actual.warnings
assert expected.fired["rush"] > 1 and actual.fired == expected.fired
assert actual.to_frame().equals(expected.to_frame())
"""


HOUSE_RULES = """
import kit
from kit.systems.alternating import Alternating

LIMITS = {"round": %d}
AGGRESSIVE = kit.habit("attack")

class House(Alternating):
    def who_is_next(self, table, state):
        if state.round > LIMITS["round"]:
            return state.waiting[-1]
        return super().who_is_next(table, state)

def attack(choice):
    return AGGRESSIVE(choice)
"""


@pytest.fixture(autouse=True)
def start_workers_early(monkeypatch):
    """Workers get everything after the first 16 fights, in tasks of a fixed size."""
    monkeypatch.setattr(jobs, "MIN_PARALLEL_SECONDS", 0)
    monkeypatch.setattr(jobs, "perf_counter", count(0, 0.02).__next__)


@pytest.fixture
def local_fights(monkeypatch):
    """The indexes of the fights that this process plays."""
    indexes, play_fights = [], jobs.play_fights

    def play_and_record(plan, fight_indexes, *arguments):
        indexes.extend(fight_indexes)
        return play_fights(plan, fight_indexes, *arguments)

    monkeypatch.setattr(jobs, "play_fights", play_and_record)
    return indexes


@pytest.fixture
def house_rules(tmp_path, monkeypatch):
    """An importable user module with a variant and a bot."""
    (tmp_path / "house_rules.py").write_text(HOUSE_RULES % 1)
    monkeypatch.syspath_prepend(tmp_path)
    stop_local_workers()  # a reused worker would keep the previous test's module
    yield importlib.import_module("house_rules")
    del sys.modules["house_rules"]


def assert_same_rows(create_options=dict, warning=None):
    """Compare one worker with two, on fresh options. `warning` is part of the expected reason."""
    expected, actual = (
        kit.simulate(REFERENCE, 600, workers=worker_count, **create_options())
        for worker_count in (1, 2)
    )
    assert actual.to_frame().equals(expected.to_frame())
    reasons = [text for text in actual.warnings if "one process" in text]
    assert [warning in reason for reason in reasons] == [True] if warning else not reasons, reasons


def test_rows_are_independent_of_worker_count():
    for name in REFERENCE, "card-activations/draw-later":
        variants = {"Usual": {}, "Habit": kit.habit("attack", when="Health > 50%")}
        expected = kit.compare(name, variants, 140, workers=1)
        actual = kit.compare(name, variants, 140, workers=2)
        assert repr(actual) == repr(expected)
        for variant_name, expected_run in expected.runs.items():
            actual_run = actual[variant_name]
            assert actual_run.to_frame().equals(expected_run.to_frame())
            assert actual_run.options == expected_run.options
            assert actual_run.fired == expected_run.fired


@pytest.mark.parametrize("system", REGISTRY)
def test_every_system_uses_workers_after_live_play(system, local_fights):
    kit.Board(kit.Game(f"{system}/skirmish", seed=1, bots="tactical"))
    run = kit.simulate(f"{system}/skirmish", 140, series=2, workers=2)
    assert (run.fights, len(local_fights)) == (140, 16), run.warnings


def test_sweep_uses_workers(local_fights):
    result = kit.sweep(REFERENCE, {"foes.health": [9, 10, 11]}, 140, workers=2)
    assert (result.warnings, len(local_fights)) == ([], 3 * 16)


def test_notebook_classes_and_bots_run_in_workers():
    subprocess.run([sys.executable, "-c", NOTEBOOK], check=True, timeout=60)


@pytest.mark.parametrize("system", REGISTRY)
def test_pickling_preserves_identity_of_declared_constants(system):
    plan = build_plan(f"{system}/skirmish")
    system_type = plan.system_type.get_declared_type()
    expected = [*system_type.actions, *system_type.rules, *system_type.meters]
    payload = serialize_object(expected, take_snapshot([plan]).imported_values)
    assert list(map(id, deserialize_object(payload))) == list(map(id, expected))


def test_rarely_reached_patch_is_detected(monkeypatch):
    unpatched = kit.simulate(REFERENCE, 600, workers=1).to_frame()
    last_round = int(unpatched.rounds[:16].max())
    who_is_next = Alternating.who_is_next

    def reverse_late_rounds(self, table, state):
        return state.waiting[-1] if state.round > last_round else who_is_next(self, table, state)

    monkeypatch.setattr(Alternating, "who_is_next", reverse_late_rounds)
    patched = kit.simulate(REFERENCE, 600, workers=1).to_frame()
    assert patched[:16].equals(unpatched[:16]) and not patched.equals(unpatched)
    assert_same_rows(warning="Alternating.who_is_next differs")


@pytest.mark.parametrize(
    ("target", "value", "label"),
    [
        ("kit.engine.bot_table.MAX_QUESTION_REPEATS", 12345, "MAX_QUESTION_REPEATS"),
        ("kit.engine.rng.shake_128", hashlib.shake_256, "shake_128"),
        ("kit.systems.alternating.Alternating.about", "Patched.", "Alternating.about"),
    ],
)
def test_patched_constant_is_detected(monkeypatch, target, value, label):
    monkeypatch.setattr(target, value)
    assert_same_rows(warning=label)


def test_user_module_uses_workers_until_patched(house_rules, monkeypatch):
    options = {"system": house_rules.House, "bots": house_rules.attack}
    assert_same_rows(options.copy)
    monkeypatch.setitem(house_rules.LIMITS, "round", 9)
    assert_same_rows(options.copy, "LIMITS in House.who_is_next differs")


def test_module_edited_on_disk_requires_reload(house_rules):
    Path(house_rules.__file__).write_text(HOUSE_RULES % 10)
    assert_same_rows(lambda: {"system": house_rules.House}, "edited since its import")
    for limit in 100, 1000:  # on the second reload, the reused workers hold the first
        Path(house_rules.__file__).write_text(HOUSE_RULES % limit)
        importlib.reload(house_rules)
        assert_same_rows(lambda: {"system": house_rules.House})


def find_last_trial_round():
    """Return the last round of the first 16 fights in which a first-move bot has a choice."""
    rounds = []
    kit.simulate(
        REFERENCE, 16, bots=lambda choice: rounds.append(choice.state.round) or choice.moves[0]
    )
    return max(rounds)


def create_late_counting_bot():
    """Its state first changes after the fights that this process plays before the workers."""
    history = []
    last_round = find_last_trial_round()

    def choose_move(choice):
        if choice.state.round > last_round or history:
            history.append(choice.state.round)
        return choice.moves[len(history) % len(choice.moves)]

    return choose_move


def create_counting_bot():
    history = []

    def choose_move(choice):
        history.append(None)
        return choice.moves[len(history) % len(choice.moves)]

    return choose_move


def create_nonlocal_bot():
    call_count = 0

    def choose_move(choice):
        nonlocal call_count
        call_count += 1
        return choice.moves[call_count % len(choice.moves)]

    return choose_move


def create_global_random_bot():
    random.seed(1)
    return lambda choice: random.choice(choice.moves)


def create_own_random_bot():
    generator = random.Random(1)
    return lambda choice: generator.choice(choice.moves)


def create_unpicklable_bot():
    lock = threading.Lock()
    return lambda choice: lock and "attack"


@pytest.mark.parametrize(
    ("create_bot", "warning"),
    [
        (
            create_counting_bot,
            "history in create_counting_bot.<locals>.choose_move changes during play",
        ),
        (create_late_counting_bot, "changes during play"),
        (create_nonlocal_bot, "keeps state in nonlocal call_count"),
        (create_global_random_bot, "uses random.choice"),
        (create_own_random_bot, "uses random.Random"),
        (create_unpicklable_bot, "lock in"),
    ],
)
def test_stateful_bot_runs_in_one_process(create_bot, warning):
    assert_same_rows(lambda: {"bots": create_bot()}, warning)


def test_variant_with_class_state_runs_in_one_process():
    def create_options():
        class Counting(Alternating):
            turn_count = 0

            def who_is_next(self, table, state):
                Counting.turn_count += 1
                return state.waiting[Counting.turn_count % len(state.waiting)]

        return {"system": Counting}

    assert_same_rows(create_options, "Counting.turn_count changes during play")


def test_system_instance_state_resets_each_fight():
    class Counting(Alternating):
        turn_count = 0

        def who_is_next(self, table, state):
            self.turn_count += 1
            return state.waiting[self.turn_count % len(state.waiting)]

    assert_same_rows(lambda: {"system": Counting})


def test_shared_stateful_bot_is_independent_of_timing(monkeypatch):
    frames = []
    for tick_seconds in 1e-6, 1.0:
        monkeypatch.setattr(jobs, "perf_counter", count(0, tick_seconds).__next__)
        variants = {"Party first": {}, "Foes first": {"rulings": {"first": "foes"}}}
        result = kit.compare(REFERENCE, variants, 300, bots=create_counting_bot(), workers=1)
        frames.append(result["Foes first"].to_frame())
    assert frames[0].equals(frames[1])


def test_worker_error_matches_single_process_error():
    last_round = find_last_trial_round()

    def fail_late(choice):
        if choice.state.round > last_round:
            raise KeyError("late round")
        return choice.moves[0]

    with pytest.raises(KeyError) as expected:
        kit.simulate(REFERENCE, 600, bots=fail_late, workers=1)
    with pytest.raises(KeyError) as actual:
        kit.simulate(REFERENCE, 600, bots=fail_late, workers=2)
    assert actual.value.__notes__ == expected.value.__notes__  # the round and the fight


def test_interrupt_keeps_completed_worker_results():
    def raise_interrupt(completed_count, total_count):
        if completed_count > 300:
            raise KeyboardInterrupt

    run = kit.simulate(REFERENCE, 100_000, workers=2, progress=raise_interrupt)
    assert 300 < run.fights < 2000
    assert run.to_frame().equals(kit.simulate(run.encounter, run.fights, workers=1).to_frame())


@pytest.mark.parametrize(
    ("n_jobs", "workers", "expected"), [(1, None, []), (3, None, [3]), (1, 2, [2])]
)
def test_parallel_config_sets_default_worker_count(monkeypatch, n_jobs, workers, expected):
    worker_counts, pool_type = [], jobs.WorkerPool

    def create_pool(plans, worker_count):
        worker_counts.append(worker_count)
        return pool_type(plans, worker_count)

    monkeypatch.setattr(jobs, "WorkerPool", create_pool)
    with joblib.parallel_config(n_jobs=n_jobs):
        run = kit.simulate(REFERENCE, 300, workers=workers)
    assert (worker_counts, run.warnings) == (expected, [])


def test_threading_backend_runs_in_one_process():
    with joblib.parallel_config(backend="threading"):
        assert_same_rows(warning="uses threads")


def test_documented_example_runs_on_dask(monkeypatch, local_fights):
    page = (Path(__file__).parents[2] / "docs" / "simulation.md").read_text(encoding="utf-8")
    [example] = [code for code in re.findall(r"```python\n(.*?)```", page, re.S) if "dask" in code]
    monkeypatch.setattr(jobs, "perf_counter", count(0, 1e-4).__next__)  # a very fast machine
    monkeypatch.setattr(jobs, "MIN_PARALLEL_SECONDS", 3.0)
    task_counts, hosts, close = [], set(), Client.__exit__

    def inspect_and_close(client, *error):
        task_counts.append(client.cluster.scheduler.n_tasks)
        for process in psutil.Process(), *psutil.Process().children(recursive=True):
            hosts.update(
                connection.laddr.ip
                for connection in process.net_connections()
                if connection.status == psutil.CONN_LISTEN
            )
        close(client, *error)

    monkeypatch.setattr(Client, "__exit__", inspect_and_close)
    namespace = {"__name__": "__main__"}
    exec(example, namespace)
    run = namespace["run"]
    assert (run.warnings, hosts) == ([], {"127.0.0.1"})
    assert task_counts[0] >= 2 and len(local_fights) == 128
    assert run.to_frame().equals(kit.simulate(run.encounter, run.fights, workers=1).to_frame())
