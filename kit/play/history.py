"""Going back: undoing, moving between branches, and amending an earlier step."""

from itertools import takewhile

from kit.engine import Model, Name, normalize_key
from kit.engine.model import get_matching_value
from kit.engine.overrides import Override, Rename, SetEffect, SetMeter, SetStat
from kit.engine.questions import Decision, Refused
from kit.play.amendments import Amendment, get_amendment
from kit.play.answers import join_typed_values, resolve_answer, validate_fields
from kit.play.input_queue import InputQueue
from kit.play.runner import Runner
from kit.play.steps import Branch, Step

# The field that `amend` changes, for each override that has a single value.
AMENDABLE_FIELDS: dict[type[Override], str] = {
    SetMeter: "value",
    SetStat: "value",
    SetEffect: "stacks",
    Rename: "name",
}


class BranchFields(Model):
    name: Name


def is_undo_stop(runner: Runner, step: Step) -> bool:
    """Whether a person made this step, at a question that would go to a person now."""
    return (
        step.paused and step.signature is not None and runner.settings.needs_person(step.signature)
    )


def find_undo_target(runner: Runner) -> Step | None:
    """Return the step before the last thing that a person did.

    The waiting steps that an answer or an override set going count as part of it.
    """
    tree = runner.tree
    if (amendment := runner.amendment) and tree.head.parent:
        pause = next(
            (step for step in tree.head.parent.iter_path_to_root() if step.id in tree.amendments),
            None,
        )
        earlier = pause and get_amendment(tree, pause)
        if earlier and earlier.waiting and set().union(*earlier) == set().union(*amendment):
            return pause
    return next(
        (
            step.parent
            for step in runner.tree.head.iter_path_to_root()
            if is_undo_stop(runner, step)
        ),
        None,
    )


def find_restart_target(runner: Runner) -> Step | None:
    return next((step.parent for step in runner.tree.line if is_undo_stop(runner, step)), None)


def move_to_pause(runner: Runner, step: Step) -> None:
    """Go to `step`, and on through what the bots and the dice did next."""
    if runner.read_only:
        runner.tree.set_head(step)
        return
    while step.children:
        child = runner.tree.get_next_step(step)
        if child.signature is None or runner.settings.needs_person(child.signature):
            break
        step = child
    runner.run_until_pause(step)


def go_to_step(runner: Runner, step: Step) -> None:
    previous_head = runner.tree.head
    move_to_pause(runner, step)
    if runner.tree.head is not previous_head:
        runner.redo_stack.append(previous_head)


def redo_move(runner: Runner) -> None:
    tree = runner.tree
    target = runner.redo_stack[-1] if runner.redo_stack else tree.get_next_step(tree.head)
    move_to_pause(runner, target)
    if runner.redo_stack[-1:] == [target]:
        runner.redo_stack.pop()


def find_branch(runner: Runner, branch: Branch | str) -> Branch:
    if isinstance(branch, Branch):
        return runner.tree.get_step(branch.tip).branch
    return get_matching_value(
        branch, {candidate.name: candidate for candidate in runner.tree.branches}, "branch"
    )


def switch_branch(runner: Runner, branch: Branch | str) -> None:
    move_to_pause(runner, find_branch(runner, branch).tip)
    runner.redo_stack.clear()


def rename_branch(runner: Runner, name: str, branch: Branch | str | None) -> None:
    runner.require_writable()
    target = find_branch(runner, branch or runner.tree.branch)
    name = validate_fields(BranchFields, name=name).name
    if any(
        normalize_key(other.name) == normalize_key(name) and other is not target
        for other in runner.tree.branches
    ):
        raise Refused(f"Another branch is called “{name}”.")
    target.name = name


def get_decision_at(runner: Runner, step: Step | int) -> Decision | None:
    runner.require_writable()
    if (parent := runner.tree.get_step(step).parent) is None:
        raise Refused("Step 0 is the start of the fight, and answered no question.")
    return runner.replay_request(parent).build_decision()


def amend_step(runner: Runner, step: Step, values: tuple[object, ...]) -> Amendment:
    """Replace the input of `step` with `values`, and replay the later inputs that still fit."""
    tree, decision = runner.tree, get_decision_at(runner, step)
    assert step.input is not None and step.parent is not None
    tip = tree.head if tree.is_on_line(step) else step.branch.tip
    on_line = [*takewhile(lambda other: other is not step, tip.iter_path_to_root())][::-1]
    later = on_line + list_unplayed_steps(runner, [step, *on_line])
    if isinstance(old := step.input.value, Override):
        queue, person = InputQueue(later), None
        if values:
            person = runner.make_person_source(amend_override(old, values), step.parent)
    else:
        assert decision is not None
        queue = InputQueue([step, *later])
        answer = resolve_answer(decision, join_typed_values(values))
        person = runner.make_person_source(answer, step.parent)
    new_steps = runner.run_until_pause(step.parent, person, queue)
    if person:
        if tree.head is tip:  # the same answer again
            return runner.amendment or Amendment(on_line, [], [])
        tree.link_copy(step, new_steps[0])
    return runner.advance_amendment(Amendment([], later, []), queue)


def list_unplayed_steps(runner: Runner, steps: list[Step]) -> list[Step]:
    """Return what earlier amendments of these steps have waiting, or dropped with no new answer."""
    amendments = [get_amendment(runner.tree, step) for step in steps]
    waiting = amendments[-1].waiting if amendments[-1] else []
    answered = {step.signature.replay_key for step in [*steps, *waiting] if step.signature}
    dropped = [
        step
        for amendment in filter(None, amendments)
        for step in amendment.dropped
        if step.signature and step.signature.replay_key not in answered
    ]
    on_line = set(steps)
    return [step for step in dict.fromkeys(waiting + dropped) if step not in on_line]


def amend_override(old: Override, values: tuple[object, ...]) -> Override:
    if len(values) == 1 and isinstance(values[0], Override):
        return values[0]
    if len(values) > 1 or type(old) not in AMENDABLE_FIELDS:
        raise Refused("That step is an override. Amend it with no value to strike it out.")
    return validate_fields(type(old), **old.model_dump() | {AMENDABLE_FIELDS[type(old)]: values[0]})
