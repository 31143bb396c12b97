"""Abilities and effects with their names resolved, as the interpreter reads them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from kit.engine.content.checks import BoundCheck
from kit.engine.content.formulas import Formula, Scope
from kit.engine.content.models import AbilityDefinition, Degree, EffectDefinition, Outcome, Trigger
from kit.engine.meters import Meter
from kit.engine.questions import Action, Refusal
from kit.engine.rules import Rule

type Condition = Callable[[Scope], bool]


@dataclass(frozen=True, slots=True, eq=False)
class BoundOutcome:
    definition: Outcome
    kind: str
    recipient: str  # an attribute of `Scope`
    get_amount: Formula
    condition: Condition | None
    rule: Rule  # of the ability or effect that it belongs to
    effect_id: str = ""
    meter: Meter | None = None
    rolled_condition: BoundCheck | None = None  # an `only_if` with dice


@dataclass(frozen=True, slots=True, eq=False)
class Ability:
    id: str
    definition: AbilityDefinition
    rule: Rule
    action: Action  # whose label names the target, if one is chosen
    untargeted_action: Action  # listed with a refusal that applies to every target
    # These repeat `definition`, whose attributes are several times slower to read.
    target: str
    range: int | None
    trigger: Trigger | None
    is_unrestricted: bool  # any enemy, at no cost and any number of times
    is_counted: bool  # it has `uses`, or is `free`
    costs: tuple[tuple[Meter, int, Refusal], ...]
    budget_cost: int  # the total over budget meters
    requirement: Condition | None
    refusals: Mapping[str, Refusal]  # by the key of `definition` that is not satisfied
    check: BoundCheck | None
    advantage: int
    outcomes: Mapping[Degree, tuple[BoundOutcome, ...]]
    # With several targets, the outcomes for the user apply once, and not for each target.
    has_many_targets: bool
    target_outcomes: Mapping[Degree, tuple[BoundOutcome, ...]]
    user_outcomes: Mapping[Degree, tuple[BoundOutcome, ...]]
    ends_turn: bool  # it spends no budget, and is not `free`


@dataclass(frozen=True, slots=True, eq=False)
class DataEffect:
    id: str
    definition: EffectDefinition
    rule: Rule
    modifiers: Mapping[str, int]  # by field of the sheet
    blocked_ids: frozenset[str]  # of actions; "all" and "reactions" as written
    refusal: Refusal
    ending_check: BoundCheck | None
    outcomes: Mapping[str, tuple[BoundOutcome, ...]]  # by key of `EFFECT_TIMINGS`


@dataclass(frozen=True, slots=True, eq=False)
class Content:
    abilities: Mapping[str, Ability]
    effects: Mapping[str, DataEffect]
    abilities_by_action: Mapping[Action, Ability]
    triggers: frozenset[Trigger]  # of any reaction
    has_modifiers: bool
    builtin_effect_ids: frozenset[str] = frozenset()  # in `effects`, but run by the system itself
    # Each modified sheet, with the sheet whose `id` is in its key.
    sheet_cache: dict[tuple[Any, ...], tuple[Any, Any]] = field(default_factory=dict)

    @property
    def rules(self) -> tuple[Rule, ...]:
        return (
            *(ability.rule for ability in self.abilities.values()),
            *(effect.rule for effect in self.effects.values()),
        )

    def deals_damage(self) -> bool:
        owners: list[Ability | DataEffect] = [*self.abilities.values(), *self.effects.values()]
        groups = (outcomes for owner in owners for outcomes in owner.outcomes.values())
        return any(outcome.kind == "damage" for outcomes in groups for outcome in outcomes)
