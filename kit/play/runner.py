"""Playing a fight on from any step to the next pause."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, Literal, NamedTuple

from kit.engine import Encounter, Side, System
from kit.engine.inputs import Input, InputProvider, InputRequest, Value
from kit.engine.live_table import LiveTable, StepResult
from kit.engine.overrides import Override
from kit.engine.position import Event
from kit.engine.questions import Decision, Refused
from kit.engine.rewind import Checkpoint
from kit.engine.rules import FIGHT
from kit.engine.signals import NondeterministicRulesError
from kit.engine.state import State
from kit.play.amendments import Amendment, get_amendment, store_amendment
from kit.play.deadline import get_deadline_check
from kit.play.differences import find_first_difference
from kit.play.input_queue import InputQueue
from kit.play.input_settings import DiceMode, InputSettings
from kit.play.steps import MAX_STEPS, Step, StepTree

type AskMode = Literal["needed", "always"]

STEP_LIMIT_TEXT = "Play has stopped: a playtest holds at most {:,} steps, over all its branches."


class PlayPosition(NamedTuple):
    """Where a game stands in its tree, and who answers there."""

    head: int
    branch: int
    dice: DiceMode
    bots: dict[Side, str]


def pause_always(request: InputRequest) -> None:
    """An input source that answers nothing."""


class Runner:
    """One fight's step tree, and the live table that extends it."""

    state: State[Any]  # at the head; a read-only game has none

    def __init__(
        self,
        encounter: Encounter[Any, Any],
        system: System[Any, Any],
        seed: int,
        fight: int,
        ask: AskMode,
    ) -> None:
        self.encounter, self.system = encounter, system
        self.seed, self.fight, self.ask = seed, fight, ask
        self.settings = InputSettings(system)
        self.tree = StepTree()
        self.redo_stack: list[Step] = []
        self.pending: Decision | None = None
        self.read_only: str | None = None  # why it cannot be played on
        self.table = LiveTable(system, seed, fight)
        self.table.ask_reactions = ask == "always"

    @property
    def character_names(self) -> list[str]:
        return [panel.name for panel in self.tree.log[-1].board.panels]

    @property
    def amendment(self) -> Amendment | None:
        return get_amendment(self.tree, self.tree.head)

    @property
    def limit_problem(self) -> str | None:
        is_full = self.pending and len(self.tree.steps) >= MAX_STEPS
        return STEP_LIMIT_TEXT.format(MAX_STEPS) if is_full else None

    def require_writable(self) -> None:
        if self.read_only:
            raise Refused(f"This playtest is read-only. {self.read_only}")

    def require_pending(self) -> Decision:
        self.require_writable()
        if self.pending is None:
            raise Refused("The fight is over.", FIGHT)
        return self.pending

    def get_checkpoint(self, step: Step | None) -> Checkpoint:
        if step is None:
            return Checkpoint(
                self.system.create_state(self.encounter, self.encounter.iter_characters()), {}
            )
        assert step.checkpoint is not None
        return step.checkpoint

    def replay_request(self, step: Step) -> InputRequest:
        """Return the input request that followed `step`."""
        self.table.run_from_checkpoint(self.get_checkpoint(step), pause_always)
        return self.table.request

    def get_position(self) -> PlayPosition:
        tree, settings = self.tree, self.settings
        branch_index = tree.branches.index(tree.branch)
        return PlayPosition(tree.head.id, branch_index, settings.dice, settings.bot_names)

    def set_position(self, position: PlayPosition, redo_stack: list[Step]) -> None:
        """Go to a pause that has been played already. No step is added."""
        tree = self.tree
        self.settings.dice, self.settings.bot_names = position.dice, position.bots
        if self.read_only:
            tree.set_head(tree.steps[position.head])
        else:
            self.settings.bind_bots()
            self.run_until_pause(tree.steps[position.head], fallback=pause_always)
        tree.set_current_branch(tree.branches[position.branch])
        self.redo_stack = redo_stack

    def make_person_source(self, value: Value | None, parent: Step) -> InputProvider:
        """Return a source of one input, to follow `parent`. None leaves it to the kit."""
        if isinstance(value, Override):
            previous = self.tree.find_last_paused_step(parent)
            follows_override = previous is not None and previous.is_override
            value = value.model_copy(update={"follows_override": follows_override})
        remaining = [value]

        def provide_input(request: InputRequest) -> Input | None:
            if not remaining:
                return None
            if (answer := remaining.pop()) is None:
                return self.settings.make_automatic_input(request)
            is_gm = isinstance(answer, Override) or request.side == "foes"
            return Input(request.key, answer, "gm" if is_gm else "player")

        return provide_input

    def make_autoplay_source(
        self, should_continue: Callable[[], bool], side: Side | None
    ) -> InputProvider:
        def provide_input(request: InputRequest) -> Input | None:
            if request.kind != "end" and side in {None, request.side} and should_continue():
                return self.settings.make_automatic_input(request)
            return None

        return provide_input

    def play_from_head(self, person: InputProvider | None = None) -> list[Step]:
        """Play on, resuming any paused amendment. Return the steps that it newly drops."""
        before = self.amendment
        queue = InputQueue(before.waiting if before else ())
        self.run_until_pause(self.tree.head, person, queue)
        if not (before and before.waiting):
            return []
        return self.advance_amendment(before, queue).dropped[len(before.dropped) :]

    def advance_amendment(self, amendment: Amendment, queue: InputQueue) -> Amendment:
        """Store and return what has become of the waiting steps, after playing `queue`."""
        waiting = queue.list_waiting(self.table.request, self.state)
        amendment = amendment.advance_waiting_steps(queue.reused, waiting)
        store_amendment(self.tree, amendment)
        self.update_pending()
        return amendment

    def run_until_pause(
        self,
        start: Step | None,
        person: InputProvider | None = None,
        queue: InputQueue | None = None,
        fallback: InputProvider | None = None,
    ) -> list[Step]:
        """Play from `start`, and return the steps played. If anything raises, nothing changes.

        Each question goes to `person`, then `queue`, then `fallback`: the bots and the dice.
        """
        queue = queue or InputQueue(())
        fallback = fallback or self.settings.answer_unless_person
        origins: list[Step | None] = [] if start else [None]  # the queued step for each new one
        person_indexes: list[int] = []
        capacity = MAX_STEPS - len(self.tree.steps)
        check_deadline = get_deadline_check()

        def provide_input(request: InputRequest) -> Input | None:
            if check_deadline:
                check_deadline()
            if start and not origins:
                recorded = start.events[-1]
                self.verify_events([recorded], [recorded._replace(board=self.table.get_position())])
            if len(origins) >= capacity:
                if person and not person_indexes:
                    raise Refused(STEP_LIMIT_TEXT.format(MAX_STEPS))
                return None
            if person and (new_input := person(request)):
                person_indexes.append(len(origins))
                if self.settings.conceals_reactions and not self.table.conceals_reactions:
                    new_input = new_input._replace(conceals_reactions=True)
            elif queued := queue.pop_input(request):
                origins.append(queued[1])
                return queued[0]
            elif not (new_input := fallback(request)):
                return None
            origins.append(queue.discard_replaced(request, new_input))
            return new_input

        results: list[StepResult] = []
        checkpoint = self.get_checkpoint(start)
        while True:
            try:
                results += self.table.run_from_checkpoint(
                    checkpoint, provide_input, opening=start is None
                )
                break
            except Refused as refused:
                # A recorded override that can no longer be made is left out.
                if not origins or (origin := origins.pop()) is None or origin not in queue.reused:
                    raise
                queue.reject_step(origin, refused.text)
                results += self.table.step_results[:-1]
                checkpoint = (results and results[-1].checkpoint) or checkpoint

        tree = self.tree
        for known, result in zip(tree.find_path(start, results), results, strict=False):
            self.verify_events(list(known.events), result.events)
        decision = self.table.request.build_decision()
        steps = tree.append_steps(start, results)
        for step, origin in zip(steps, origins, strict=True):
            if origin and tree.owns_step(origin):
                tree.link_copy(origin, step)
            if origin and origin.paused and origin in queue.reused:
                tree.mark_paused(step)
        if person_indexes:
            tree.mark_paused(steps[person_indexes[0]])
        head = steps[-1] if steps else start
        assert head is not None
        tree.set_head(head)
        if steps:  # repeating a recorded answer keeps the way forward
            self.redo_stack = list(filter(tree.is_ahead, self.redo_stack))
        self.pending, self.state = decision, self.table.state
        self.update_pending()
        return steps

    def update_pending(self) -> None:
        """Put the recorded answer on the pending decision, if an amendment has paused at it."""
        if self.pending and (amendment := self.amendment) and amendment.waiting:
            text = InputQueue(amendment.waiting).describe_recorded_answer(self.table.request)
            self.pending = replace(self.pending, recorded_answer=text)

    def verify_events(self, recorded: list[Event], replayed: list[Event]) -> None:
        if mismatch := find_first_difference(recorded, replayed):
            raise NondeterministicRulesError(self.system, mismatch[1])
