"""Replay a record's inputs under the current rules, to verify that they reproduce it."""

from kit.catalog.discovery import (
    SystemType,
    get_system_type,
    load_system_type,
)
from kit.catalog.registry import find_game
from kit.engine import normalize_key
from kit.engine.inputs import Input, InputRequest
from kit.engine.live_table import StepResult
from kit.engine.questions import Refused
from kit.play import encounters
from kit.play.differences import find_first_difference
from kit.play.encounters import BadFile
from kit.play.records.schema import Record
from kit.play.runner import Runner
from kit.play.steps import Step, StepTree


def verify_record(record: Record, tree: StepTree, variant: SystemType | None) -> Runner | str:
    """Replay every step under the current rules. Return the runner, or why the fight differs."""
    recorded_system = record.system
    if variant is None and recorded_system.variant:
        return (
            f"It was played with the variant “{recorded_system.variant}”, which is missing here. "
            "To play on, define that class and load the file with system= set to it."
        )
    if variant is None and not find_game(recorded_system.id):
        return (
            f"It was played in the system “{recorded_system.id}”, which this Turnkit does not have."
            " To play on, register that game with --game or kit.register_game."
        )
    system = variant or load_system_type(recorded_system.id)
    if normalize_key(system.id) != normalize_key(recorded_system.id):
        return f"It was played in the system “{recorded_system.id}”, not “{system.id}”."
    try:
        encounter = encounters.validate_encounter(
            record.encounter, "Its encounter is no longer valid", system
        )
    except BadFile as error:
        return str(error)
    runner = Runner(encounter, get_system_type(encounter)(), record.seed, record.fight, record.ask)
    results: list[StepResult] = []
    for run in split_into_runs(tree):
        if reason := replay_run(runner, run, results):
            return f"The rules have changed since it was played. {reason}"
    for step, result in zip(tree.steps, results, strict=True):
        step.input, step.signature, step.checkpoint = (
            result.input,
            result.signature,
            result.checkpoint,
        )
        step.events = tuple(result.events)  # with the current wording
    return runner


def split_into_runs(tree: StepTree) -> list[list[Step]]:
    """Return the steps in id order, split wherever one is not a child of the previous one."""
    runs: list[list[Step]] = []
    for step in tree.steps:
        if not runs or step.parent is not runs[-1][-1]:
            runs.append([])
        runs[-1].append(step)
    return runs


def replay_run(runner: Runner, run: list[Step], results: list[StepResult]) -> str | None:
    """Replay `run` and extend `results`. Return a description of the first mismatch, if any."""
    table, parent = runner.table, run[0].parent
    inputs = [step.input for step in reversed(run) if step.input]
    stop_reason, incomplete_count = "", 0

    def provide_input(request: InputRequest) -> Input | None:
        nonlocal stop_reason
        if not inputs:
            return None
        recorded_input = inputs[-1]
        if recorded_input.key == request.key or list(
            map(normalize_key, recorded_input.key)
        ) == list(map(normalize_key, request.key)):
            return inputs.pop()._replace(key=request.key)
        decision = request.build_decision()
        stop_reason = (
            f"The question is now “{decision.prompt}”" if decision else "The fight is now over."
        )
        return None

    table.step_results = []
    try:
        checkpoint = results[parent.id].checkpoint if parent else runner.get_checkpoint(None)
        assert checkpoint is not None
        table.run_from_checkpoint(checkpoint, provide_input, opening=parent is None)
    except Exception as error:  # the record must open even if rule code raises
        stop_reason = f"Its input is now refused: {error}"
        if not isinstance(error, Refused):
            stop_reason = f"The rules now fail with {type(error).__name__}: {error}"
        incomplete_count = bool(table.step_results) and table.step_results[-1].checkpoint is None
    new_results = table.step_results[: len(table.step_results) - incomplete_count]
    for step, result in zip(run, new_results, strict=False):
        if mismatch := find_first_difference(step.events, result.events):
            return f"{describe_step_location(step)}: {mismatch[1]}"
    results += new_results
    return (
        f"{describe_step_location(run[min(len(new_results), len(run) - 1)])}: {stop_reason}"
        if stop_reason
        else None
    )


def describe_step_location(step: Step) -> str:
    return f"Step {step.id}, round {step.events[0].board.round}, on “{step.branch.name}”"
