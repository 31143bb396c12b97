"""A queue of inputs recorded on one line of play, to be replayed on another."""

import re
from collections.abc import Iterable, Mapping
from types import MappingProxyType
from typing import Any

from kit.engine import WHOLE_SIDE, State, normalize_key
from kit.engine.inputs import Input, InputRequest, ReplayKey, RequestSignature, Value
from kit.engine.overrides import Add, Override
from kit.engine.questions import Refused
from kit.play.steps import Step


class InputQueue:
    """Provides each input only for the request with its replay key, and only if still valid.

    `aliases` maps each character's original name to a different one in the other encounter.
    """

    def __init__(
        self, steps: Iterable[Step], aliases: Mapping[str, str] = MappingProxyType({})
    ) -> None:
        self.steps, self.aliases = list(steps), aliases
        self.remaining: dict[ReplayKey, list[Step]] = {}  # any overrides, then the answer
        for step in self.steps:
            assert step.signature is not None
            self.remaining.setdefault(
                self.translate_replay_key(step.signature.replay_key), []
            ).append(step)
        self.reused: set[Step] = set()
        self.rejection_reasons: dict[Step, str] = {}  # why each requested input was invalid

    def translate_replay_key(self, replay_key: ReplayKey) -> ReplayKey:
        if not (aliases := self.aliases):
            return replay_key
        turn, who = replay_key.turn, replay_key.who
        return replay_key._replace(turn=aliases.get(turn, turn), who=aliases.get(who, who))

    def translate_value(self, value: Value, old: RequestSignature, new: RequestSignature) -> Value:
        """Return `value` with characters named as they are at `new`, and not as at `old`."""
        if not self.aliases and old.original_names == new.original_names:
            return value
        current = {original: name for name, original in new.original_names}
        originals = {name: name for name in (*current, *self.aliases)} | dict(old.original_names)
        aliased = {
            name: self.aliases.get(original, original) for name, original in originals.items()
        }
        names = {name: current.get(original, original) for name, original in aliased.items()}
        if isinstance(value, Override):
            by_key = {normalize_key(name): renamed for name, renamed in names.items()}
            who = by_key.get(normalize_key(getattr(value, "who", "")))
            return value.model_copy(update={"who": who}) if who else value
        if new.kind != "choice":
            return value
        target = rf"(?<=:)(?:{'|'.join(map(re.escape, names))})(?=:|$)"
        return re.sub(target, lambda match: names[match[0]], str(value))

    def pop_input(self, request: InputRequest) -> tuple[Input, Step] | None:
        """Remove and return the recorded input for `request` with its step, if it is valid."""
        if not (steps := self.remaining.get(request.signature.replay_key)):
            return None
        step = steps[0]
        assert step.input is not None and step.signature is not None
        value = self.translate_value(step.input.value, step.signature, request.signature)
        if not isinstance(value, Override):
            if (step.signature.kind, step.signature.dice) != (request.kind, request.dice):
                self.rejection_reasons[step] = "It is no longer the same roll or question."
                return None
            try:
                request.validate_value(value)
            except Refused as refused:
                self.rejection_reasons[step] = refused.text
                return None
        self.reused.add(steps.pop(0))
        return step.input._replace(key=request.key, value=value), step

    def reject_step(self, step: Step, reason: str) -> None:
        """Mark the override in `step` as rejected for `reason`, and no longer reused."""
        self.reused.remove(step)
        self.rejection_reasons[step] = reason

    def discard_replaced(self, request: InputRequest, new_input: Input) -> Step | None:
        """Discard the steps queued for `request`. Return the answer that `new_input` replaces."""
        if isinstance(new_input.value, Override):
            return None
        steps = self.remaining.pop(request.signature.replay_key, [])
        return steps[-1] if steps and not steps[-1].is_override else None

    def list_waiting(self, request: InputRequest, state: State[Any]) -> list[Step]:
        """Return the steps that may still be requested, given that play has reached `request`."""
        if request.kind == "end":
            return []
        current = request.signature.replay_key
        acted = {state.get_original_name(character.name) for character in state.acted}

        def is_ahead(replay_key: ReplayKey) -> bool:
            if replay_key.round != current.round:
                return replay_key.round > current.round
            if replay_key.turn and replay_key.turn == current.turn:
                return replay_key.action >= current.action
            return replay_key.turn not in acted

        ahead = {key: steps for key, steps in self.remaining.items() if is_ahead(key)}
        absent = list_absent(state, ahead)
        waiting = {
            step
            for replay_key, steps in ahead.items()
            if absent.isdisjoint((replay_key.turn, replay_key.who))
            for step in steps
        }
        return [step for step in self.steps if step in waiting]

    def describe_recorded_answer(self, request: InputRequest) -> str:
        """Return what the record has for a question at which an amendment has paused."""
        if not (steps := self.remaining.get(request.signature.replay_key)):
            return f"This question is new. Next in the record: {self.steps[0].describe_input()}."
        step = steps[0]
        text = f"Before the correction: {step.describe_input(name_card=True)}."
        return text if self.pop_input(request) else f"{text} That no longer fits."


def list_absent(state: State[Any], ahead: Mapping[ReplayKey, list[Step]]) -> set[str]:
    """Return the original names of absent characters that no override in `ahead` could add."""
    values = [step.input.value for steps in ahead.values() for step in steps if step.input]
    targets = {
        normalize_key(getattr(value, "who", "")) for value in values if isinstance(value, Override)
    }
    absent = {
        state.get_original_name(character.name)
        for character in state.characters
        if character.out and normalize_key(character) not in targets
    }
    if not any(isinstance(value, Add) for value in values):
        known = {
            state.get_original_name(character.name)
            for character in (*state.characters, *WHOLE_SIDE.values())
        }
        absent |= {name for key in ahead for name in (key.turn, key.who) if name} - known
    return absent
