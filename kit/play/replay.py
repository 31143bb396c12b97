"""Replay a game's inputs under other rules, and describe the differences."""

from collections.abc import Iterator, Mapping
from copy import copy
from dataclasses import dataclass
from typing import Any

import kit
from kit.engine import SIDES, Encounter
from kit.engine.inputs import Input, InputRequest
from kit.play.differences import find_first_difference
from kit.play.input_queue import InputQueue
from kit.play.runner import Runner
from kit.play.steps import Step

type Game = kit.Game  # evaluated lazily, because kit.play.game imports this module


@dataclass(frozen=True, repr=False)
class Replay:
    """Two runs of a fight. Every choice is held fixed, the bots' too."""

    original: Game
    variant: Game
    changes: str  # a description of what was changed
    first_difference: int | None  # an event index in both logs
    stop_reason: str  # why the inputs stopped fitting, if they did
    unused_steps: list[Step]  # the original's steps that were not reused

    def __repr__(self) -> str:
        lines = [f"Replay with {self.changes}. The choices were held fixed."]
        if (index := self.first_difference) is None:
            lines.append("Nothing goes differently.")
        else:
            lines.append(f"The runs first differ at event {index}.")
            for name, game in ("As played", self.original), ("What if", self.variant):
                log = game.tree.log
                lines.append(
                    f"  {name}: {log[index].text if index < len(log) else '(nothing more)'}"
                )
        return "\n".join([*lines, self.stop_reason]).strip()


def replay_inputs(original: Runner, variant: Runner) -> tuple[str, int | None, str, list[Step]]:
    """Replay the inputs of `original` on `variant`, which must be at its first question.

    Return the fields of `Replay` that follow its two games.
    """
    queue = InputQueue(original.tree.line[1:], match_renamed(original.encounter, variant.encounter))
    end_key = queue.translate_replay_key(
        original.replay_request(original.tree.head).signature.replay_key
    )

    def roll_if_new(request: InputRequest) -> Input | None:
        """Answer a roll or a draw that the original did not make from the seeded RNG."""
        is_new_roll = request.kind in {"dice", "card"} and request.signature.replay_key != end_key
        return variant.settings.make_automatic_input(request) if is_new_roll else None

    variant.run_until_pause(variant.tree.head, None, queue, roll_if_new)
    settings = variant.settings = copy(original.settings)
    settings.system, settings.custom_bots = variant.system, dict(settings.custom_bots)
    unused_steps = [step for step in queue.steps if step not in queue.reused]
    mismatch = find_first_difference(original.tree.log, variant.tree.log, compare_effect_names=True)
    changes = "; ".join(iter_change_descriptions(original, variant)) or "no change"
    stop_text = describe_stop_reason(
        variant, queue, unused_steps, at_end=variant.table.request.signature.replay_key == end_key
    )
    return changes, mismatch and mismatch[0], stop_text, unused_steps


def match_renamed(old: Encounter[Any, Any], new: Encounter[Any, Any]) -> dict[str, str]:
    """Map each name that only `old` has to the new name at the same index of the same side."""
    aliases = {}
    for side in SIDES:
        old_names, new_names = (
            [name for name, own_side, _ in encounter.iter_characters() if own_side == side]
            for encounter in (old, new)
        )
        for old_name, new_name in zip(old_names, new_names, strict=False):
            if old_name not in new_names and new_name not in old_names:
                aliases[old_name] = new_name
    return aliases


def describe_stop_reason(
    variant: Runner, queue: InputQueue, unused_steps: list[Step], *, at_end: bool
) -> str:
    """Return why the replay left inputs unused, or an empty string."""
    request, pending, sentences = variant.table.request, variant.pending, []
    if unused_overrides := [step for step in unused_steps if step.is_override]:
        reason = queue.rejection_reasons.get(unused_overrides[0], "Its moment never comes.")
        sentences.append(
            f"GM overrides left out: {len(unused_overrides)}. "
            f"The first is step {unused_overrides[0].id}. {reason}"
        )
    unused_choices = [
        step for step in unused_steps if step.signature and step.signature.kind == "choice"
    ]
    if pending and (not at_end or queue.list_waiting(request, variant.state)):
        recorded_steps = queue.remaining.get(request.signature.replay_key)
        reason = "The original was never asked that."
        if recorded_steps and recorded_steps[0].input:
            rejection = queue.rejection_reasons[recorded_steps[0]]
            reason = f"The answer was “{recorded_steps[0].input.value}”. {rejection}"
        sentences.append(
            f"The choices stop fitting in round {variant.state.round}, "
            f"at “{pending.prompt}” {reason}"
        )
    elif not pending and unused_choices and not at_end:
        sentences.append(
            f"The fight is over in round {variant.state.round}. "
            f"Choices unused: {len(unused_choices)}."
        )
    return " ".join(sentences)


def iter_change_descriptions(original: Runner, variant: Runner) -> Iterator[str]:
    if original.system.get_declared_type() is not variant.system.get_declared_type():
        yield f"the rules of {type(variant.system).__name__}"
    yield from diff_encounters(original.encounter, variant.encounter)


def diff_encounters(old: Encounter[Any, Any], new: Encounter[Any, Any]) -> Iterator[str]:
    """Yield a description of each difference, such as "Ash’s health 20 → 25"."""
    titles = {setting.name: setting.title for setting in new.rulings.list_settings()}
    old_data, new_data = old.model_dump(mode="json"), new.model_dump(mode="json")
    for key, old_value, new_value in diff_mappings(old_data, new_data):
        if key == "rulings" and old_value and new_value:
            yield from (
                f"{titles.get(name, name)}: {before} → {after}"
                for name, before, after in diff_mappings(old_value, new_value)
            )
        elif key in {"party", "foes"} and len(old_value) == len(new_value):
            for old_sheet, new_sheet in zip(old_value, new_value, strict=True):
                yield from (
                    format_change(f"{old_sheet['name']}’s {name}", *values)
                    for name, *values in diff_mappings(old_sheet, new_sheet)
                )
        else:
            yield format_change(key, old_value, new_value)


def diff_mappings(old: Mapping[str, Any], new: Mapping[str, Any]) -> list[tuple[str, Any, Any]]:
    entries = ((key, old.get(key), new.get(key)) for key in {**old, **new})
    return [
        (key, old_value, new_value)
        for key, old_value, new_value in entries
        if old_value != new_value
    ]


def format_change(name: str, old_value: object, new_value: object) -> str:
    is_short = not isinstance(new_value, list | dict) and len(f"{old_value}{new_value}") < 100
    return f"{name}: {old_value} → {new_value}" if is_short else f"{name}: changed"
