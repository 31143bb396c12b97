"""Steps form a tree. A line is the path from its root to one step."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from kit.engine.inputs import Input, RequestSignature
from kit.engine.live_table import StepResult
from kit.engine.overrides import Override
from kit.engine.position import Event
from kit.engine.rewind import Checkpoint

MAX_STEPS = 100_000  # over all branches


@dataclass(slots=True, eq=False)
class Step:
    """One input, and the events that followed it. The root has no input."""

    id: int
    parent: Step | None
    input: Input | None
    events: tuple[Event, ...]
    checkpoint: Checkpoint | None  # None in a read-only game, as is the topic
    signature: RequestSignature | None
    branch: Branch = field(init=False)  # the one on which it was first played
    paused: bool = False  # the game waited for a person just before it, so undo stops here
    children: list[Step] = field(default_factory=list)
    copies: list[Step] = field(default_factory=list)  # its counterparts on amended lines
    depth: int = field(init=False)
    first_event: int = field(init=False)  # the index of its first event in the log

    def __post_init__(self) -> None:
        parent = self.parent
        self.depth = parent.depth + 1 if parent else 0
        self.first_event = parent.first_event + len(parent.events) if parent else 0
        if parent:
            parent.children.append(self)

    def __repr__(self) -> str:
        if self.input is None:
            return "<Step 0: the start>"
        key, value, by, _ = self.input
        return f"<Step {self.id}: round {key.round}, {key.who}, {value} ({by})>"

    @property
    def is_override(self) -> bool:
        return self.input is not None and isinstance(self.input.value, Override)

    def describe_input(self, *, name_card: bool = False) -> str:
        """Return the input in a few words. A drawn card is hidden unless `name_card` is set."""
        if self.input is None:
            return "The start"
        key, value = self.input[:2]
        if self.signature and self.signature.kind == "card":
            return f"{key.who} draws {value if name_card else 'a card'}"
        if isinstance(value, str):
            return f"{key.who}: {value.replace(':', ' → ')}"
        return self.events[0].text.removesuffix(".")

    def iter_path_to_root(self) -> Iterator[Step]:
        """Yield this step, then each ancestor up to the root."""
        step: Step | None = self
        while step:
            yield step
            step = step.parent


@dataclass(slots=True, eq=False)
class Branch:
    """A named path from the root to the leaf step `tip`."""

    name: str
    first: Step  # the first step that is not shared with the parent branch
    tip: Step
    current: bool = False

    @property
    def fork(self) -> Step | None:
        """The last step shared with the parent branch."""
        return self.first.parent

    def __repr__(self) -> str:
        suffix = ", in play" if self.current else ""
        return f"<Branch “{self.name}”: {self.tip.depth} steps{suffix}>"

    def contains_step(self, step: Step) -> bool:
        """Whether `step` is on the path from the root to `tip`."""
        ancestor: Step | None = self.tip
        while ancestor and ancestor.branch is not step.branch:
            ancestor = ancestor.branch.fork
        return ancestor is not None and step.depth <= ancestor.depth


class Line:
    """The path from the root to one step, and its events. Both lists change in place."""

    def __init__(self) -> None:
        self.steps: list[Step] = []
        self.log: list[Event] = []

    def move_head(self, head: Step) -> None:
        """Make the line end at `head`. The work grows only with the distance moved."""
        path: list[Step] = []
        step: Step | None = head
        while step and step not in self:
            path.append(step)
            step = step.parent
        del self.steps[step.depth + 1 if step else 0 :]
        del self.log[step.first_event + len(step.events) if step else 0 :]
        for step in reversed(path):
            self.steps.append(step)
            self.log += step.events

    def __contains__(self, step: Step) -> bool:
        return step.depth < len(self.steps) and self.steps[step.depth] is step

    def find_step(self, event_index: int) -> Step:
        """Return the step that holds this event."""
        index = bisect_right(self.steps, event_index, key=lambda step: step.first_event)
        return self.steps[index - 1]


class AmendmentRanges(NamedTuple):
    """An `Amendment` as runs of step ids, each `[start, stop)`."""

    reused: list[tuple[int, int]]
    waiting: list[tuple[int, int]]
    dropped: list[tuple[int, int]]


def compress_steps(steps: Iterable[Step]) -> list[tuple[int, int]]:
    runs: list[tuple[int, int]] = []
    for step in steps:
        start = runs.pop()[0] if runs and runs[-1][1] == step.id else step.id
        runs.append((start, step.id + 1))
    return runs


class StepTree:
    """Every step played, and the line now in play with its log."""

    def __init__(self) -> None:
        self.steps: list[Step] = []  # by id
        self.branches: list[Branch] = []
        self.branch: Branch  # the one in play; after an undo, the line is only part of it
        self.current = Line()
        self.line, self.log = self.current.steps, self.current.log
        self.amendments: dict[int, AmendmentRanges] = {}  # by the step at which each paused
        self.dirty_step_ids: set[int] = set()  # changed since the last encoding

    @property
    def head(self) -> Step:
        return self.line[-1]

    def add_step(self, parent: Step | None, result: StepResult) -> Step:
        """Add a step. A parent's second child starts a branch."""
        step = Step(
            len(self.steps),
            parent,
            result.input,
            tuple(result.events),
            result.checkpoint,
            result.signature,
        )
        if parent and len(parent.children) == 1:
            step.branch = parent.branch
            step.branch.tip = step
        else:
            number, used_names = len(self.branches) + 1, {branch.name for branch in self.branches}
            while f"Branch {number}" in used_names:
                number += 1
            step.branch = Branch(f"Branch {number}" if parent else "Main", step, step, not parent)
            self.branches.append(step.branch)
            if not parent:
                self.branch = step.branch
        self.steps.append(step)
        self.dirty_step_ids.add(step.id)
        return step

    def append_steps(self, parent: Step | None, results: list[StepResult]) -> list[Step]:
        """Append `results` as a path below `parent`, reusing equal children. Return the path."""
        steps = self.find_path(parent, results)
        for result in results[len(steps) :]:
            steps.append(self.add_step(steps[-1] if steps else parent, result))
        return steps

    def find_path(self, parent: Step | None, results: list[StepResult]) -> list[Step]:
        """Return the existing steps below `parent` for the longest prefix of these inputs."""
        path = []
        for result in results:
            matches = (
                [step for step in parent.children if step.input == result.input] if parent else []
            )
            if not matches:
                break
            path.append(parent := matches[0])
        return path

    def is_ahead(self, step: Step) -> bool:
        """Whether `step` lies beyond the head on the branch in play."""
        return step.depth > self.head.depth and self.branch.contains_step(step)

    def mark_paused(self, step: Step) -> None:
        step.paused = True
        self.dirty_step_ids.add(step.id)

    def link_copy(self, original: Step, copy: Step) -> None:
        """Record `copy` as the counterpart of `original`, so that notes follow an amendment."""
        if copy is not original and copy not in original.copies:
            original.copies.append(copy)
            self.dirty_step_ids.add(original.id)

    def set_head(self, head: Step) -> None:
        """Make the current line end at `head`, switching branch if necessary."""
        self.current.move_head(head)
        if not self.branch.contains_step(head):
            self.set_current_branch(head.branch)

    def set_current_branch(self, branch: Branch) -> None:
        self.branch.current, branch.current = False, True
        self.branch = branch

    def is_on_line(self, step: Step) -> bool:
        """Whether `step` is on the current line."""
        return step in self.current

    def get_next_step(self, step: Step) -> Step:
        """Return the child of `step` on the current branch, or else its first child."""
        return next(filter(self.branch.contains_step, step.children), step.children[0])

    def get_step(self, step: Step | int) -> Step:
        """Return `step`, or the step with that id. Raise ValueError if it is not in this tree."""
        if not (self.owns_step(step) if isinstance(step, Step) else 0 <= step < len(self.steps)):
            raise ValueError(f"This game has no step {step}.")
        return step if isinstance(step, Step) else self.steps[step]

    def owns_step(self, step: Step) -> bool:
        return step.id < len(self.steps) and self.steps[step.id] is step

    def find_last_paused_step(self, step: Step | None = None) -> Step | None:
        """Return the last paused step on the path to `step`, which defaults to the head."""
        return next(
            (ancestor for ancestor in (step or self.head).iter_path_to_root() if ancestor.paused),
            None,
        )

    def expand_runs(self, runs: Iterable[tuple[int, int]]) -> list[Step]:
        return [step for start, stop in runs for step in self.steps[start:stop]]
