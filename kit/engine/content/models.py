"""The `[abilities]` and `[effects]` tables. docs/own-game.md lists their fields by title."""

import re
from collections.abc import Iterator
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from kit.engine import parse_check, parse_expression
from kit.engine.effects import EffectKind
from kit.engine.model import Bonus, Model, Name, Positive, index_rows_by_id, normalize_key

MAX_DEFINITIONS = 200  # in each table
MAX_OUTCOMES = 20  # in one list

type Degree = Literal["critical", "success", "partial", "failure", "fumble"]
type Trigger = Literal["attacked", "hit", "damaged", "ally-attacked"]


def _validate_expression(value: int | str) -> int | str:
    parse_expression(value)
    return value


def _validate_check(text: str) -> str:
    parse_check(text)
    return text


def split_condition(text: str) -> list[list[str]]:
    """Return the comparisons of `text`, grouped so that `and` binds tighter than `or`."""
    alternatives = re.split(r"\s+or\s+", text, flags=re.IGNORECASE)
    return [re.split(r"\s+and\s+", part, flags=re.IGNORECASE) for part in alternatives]


def _validate_condition(text: str) -> str:
    for comparisons in split_condition(text):
        for comparison in comparisons:
            parse_check(comparison)
    return text


def _reject_non_expression(value: Any) -> Any:
    if type(value) not in {int, str}:
        raise ValueError(f"Give a whole number, or an expression in quotes, not {value!r:.40}.")
    return value


def wrap_in_list(value: Any) -> Any:
    """Accept one table, or a text of comma-separated names, where a list is expected."""
    if isinstance(value, str):
        return [name for name in value.split(",") if name.strip()]
    return [value] if isinstance(value, dict) else value


def normalize_ids(table: Any) -> Any:
    """Return a table of definitions with normalized ids. An id is the default `name`."""
    table = index_rows_by_id(table) if isinstance(table, list) else table
    if not isinstance(table, dict):
        return table
    result = {}
    for key, definition in table.items():
        if (definition_id := normalize_key(key)) in result:
            raise ValueError(f"“{key}” is given twice.")
        if ":" in definition_id:
            raise ValueError(f"The id “{key}” must not contain a colon.")
        name = str(key).replace("_", " ").replace("-", " ")
        if isinstance(definition, dict) and "name" not in map(normalize_key, definition):
            definition = {"name": name[:1].upper() + name[1:]} | definition
        result[definition_id] = definition
    return result


ExpressionText = Annotated[
    int | str, BeforeValidator(_reject_non_expression), AfterValidator(_validate_expression)
]
CheckText = Annotated[str, AfterValidator(_validate_check)]
ConditionText = Annotated[str, Field(max_length=500), AfterValidator(_validate_condition)]
RuleText = Annotated[str, Field(max_length=2000)]
Names = Annotated[
    tuple[Name, ...], BeforeValidator(wrap_in_list), Field(max_length=MAX_DEFINITIONS)
]
Advantage = Annotated[int, Field(ge=-1, le=1)]

OUTCOME_KINDS = ("damage", "heal", "effect", "remove_effect", "meter", "push", "attack", "leave")


class Outcome(Model):
    """One thing that happens to one character."""

    damage: ExpressionText | None = Field(default=None, title="Damage to deal. Below 0 it is 0")
    heal: ExpressionText | None = Field(default=None, title="Damage to undo")
    effect: Name | None = Field(default=None, title="An effect to give")
    stacks: ExpressionText = Field(default=1, title="With `effect`: how many stacks")
    remove_effect: Name | None = Field(default=None, title="An effect to take off")
    meter: Name | None = Field(default=None, title="A meter to change, with no rule about damage")
    change: ExpressionText | None = Field(default=None, title="With `meter`: the amount to add")
    push: ExpressionText | None = Field(
        default=None, title="Zones to move away from the user, or towards them if negative"
    )
    attack: Literal["cancel", "redirect"] | None = Field(
        default=None, title="In a reaction to an attack: stop it, or make the user its target"
    )
    leave: Name | None = Field(default=None, title="Takes them out of the fight, as in `fled`")
    to: Literal["target", "self", "attacker"] = Field(
        default="target", title="Who receives it. `attacker` is for reactions and `on_damaged`"
    )
    only_if: ConditionText | None = Field(
        default=None, title="Comparisons joined by `and` or `or`; a single one may have dice"
    )

    @model_validator(mode="after")
    def _validate_kind(self) -> Self:
        if len(kinds := [kind for kind in OUTCOME_KINDS if getattr(self, kind) is not None]) != 1:
            found = (
                f"This has {' and '.join(kinds)}: put each in its own {{ }}"
                if kinds
                else "This has none"
            )
            raise ValueError(f"An outcome is one of {', '.join(OUTCOME_KINDS)}. {found}.")
        if (self.meter is None) != (self.change is None):
            raise ValueError("“meter” and “change” go together.")
        if self.stacks != 1 and self.effect is None:
            raise ValueError("“stacks” goes with “effect”.")
        return self

    @property
    def kind(self) -> str:
        return next(kind for kind in OUTCOME_KINDS if getattr(self, kind) is not None)

    @property
    def amount(self) -> int | str:
        """The expression for how much of `kind`."""
        amounts = self.damage, self.heal, self.change, self.push
        return next((amount for amount in amounts if amount is not None), self.stacks)

    def describe_result(self, amount: object) -> str:
        """Return this outcome in a few words, with `amount` for its expression."""
        texts = {
            "damage": f"{amount} damage",
            "heal": f"heal {amount}",
            "effect": f"{self.effect}" + (f" ×{amount}" if str(amount) != "1" else ""),
            "remove_effect": f"end {self.remove_effect}",
            "meter": f"{self.meter} {'' if str(amount)[0] == '-' else '+'}{amount}",
            "push": f"push {amount}",
            "leave": f"out ({self.leave})",
            "attack": "stop the attack" if self.attack == "cancel" else "take the attack",
        }
        return texts[self.kind] + {"self": " (self)", "attacker": " (attacker)"}.get(self.to, "")


Outcomes = Annotated[
    tuple[Outcome, ...], BeforeValidator(wrap_in_list), Field(max_length=MAX_OUTCOMES)
]


def describe_outcomes(outcomes: tuple[Outcome, ...]) -> str:
    return ", ".join(
        outcome.describe_result(outcome.amount)
        + (f" if {outcome.only_if}" if outcome.only_if else "")
        for outcome in outcomes
    )


class AbilityDefinition(Model):
    """Something that a character can do, on their turn or in reaction."""

    name: Name = Field(title="Its name on the board. By default, its id")
    text: RuleText = Field(default="", title="The rule that its events cite. By default, a summary")
    common: bool = Field(default=False, title="Everyone has it, whatever their `abilities`")
    cost: dict[Name, Positive] = Field(default={}, title="Amounts of meters to spend")
    free: bool = Field(default=False, title="Once a turn, and it does not end the turn")
    uses: Positive | None = Field(default=None, title="Times in a fight")
    trigger: Trigger | None = Field(default=None, title="Makes it a reaction to this")
    target: Literal["enemy", "ally", "self", "all-enemies", "all-allies", "fallen-ally", "zone"] = (
        Field(default="enemy", title="An ally can be the user. `zone` moves the user there")
    )
    splash: Literal["enemies", "everyone"] | None = Field(
        default=None, title="With the target `enemy`: who else in that enemy's zone it affects"
    )
    range: Annotated[int, Field(ge=0, le=99)] | None = Field(
        default=None, title="In zones; 0 is the user's own. By default, any distance"
    )
    requires: ConditionText | None = Field(
        default=None, title="Comparisons without dice, joined by `and` or `or`"
    )
    check: CheckText | None = Field(
        default=None,
        title="A comparison that the user rolls. The target rolls any dice on its right",
    )
    save: CheckText | None = Field(
        default=None,
        title="In place of `check`: the target rolls, and the ability fails if it holds",
    )
    advantage: Advantage = Field(
        default=0, title="1 rolls twice and keeps the better; -1, the worse"
    )
    partial_within: ExpressionText | None = Field(
        default=None, title="A failure by at most this much is partial"
    )
    critical_by: ExpressionText | None = Field(
        default=None, title="A success by at least this much is critical"
    )
    critical_at: ExpressionText | None = Field(
        default=None, title="Dice that show this or better, before any bonus, are critical"
    )
    fumble_at: ExpressionText | None = Field(
        default=None, title="Dice that show this or worse, before any bonus, are a fumble"
    )
    on_success: Outcomes = Field(default=(), title="What happens on a success, or with no check")
    on_failure: Outcomes = Field(default=(), title="What happens on a failure")
    on_partial: Outcomes = Field(default=(), title="What happens on a partial success")
    on_critical: Outcomes = Field(
        default=(), title="What happens on a critical. By default, `on_success`"
    )
    on_fumble: Outcomes = Field(
        default=(), title="What happens on a fumble. By default, `on_failure`"
    )

    @model_validator(mode="after")
    def _validate_related_keys(self) -> Self:
        if self.check and self.save:
            raise ValueError("Give “check” or “save”, not both.")
        has_check = bool(self.check or self.save)
        has_partial = self.partial_within is not None
        has_critical = self.critical_by is not None or self.critical_at is not None
        has_degrees = has_partial or has_critical or self.fumble_at is not None
        needs_check = self.on_failure or has_degrees or self.advantage
        requirements = [
            (needs_check, has_check, "A degree of success, or advantage, needs “check” or “save”."),
            (self.on_partial, has_partial, "“on_partial” needs “partial_within”."),
            (has_partial, self.on_partial, "“partial_within” needs “on_partial”."),
            (self.on_critical, has_critical, "“on_critical” needs “critical_at” or “critical_by”."),
            (self.on_fumble, self.fumble_at is not None, "“on_fumble” needs “fumble_at”."),
            (self.target in {"zone", "fallen-ally"}, not self.trigger,
             f"A reaction cannot have the target “{self.target}”."),
            (self.splash, self.target == "enemy", "“splash” needs the target “enemy”."),
        ]  # fmt: skip
        for condition, is_met, message in requirements:
            if condition and not is_met:
                raise ValueError(message)
        return self

    def get_outcomes(self, degree: Degree) -> tuple[Outcome, ...]:
        defaults = {"critical": self.on_success, "fumble": self.on_failure}
        outcomes: tuple[Outcome, ...] = getattr(self, f"on_{degree}")
        return outcomes or defaults.get(degree, ())

    def summarize_rule(self) -> str:
        """Return a rule text that says what the keys say."""
        cost = ", ".join(f"{amount} {meter}" for meter, amount in self.cost.items())
        facts = {
            "Reaction when": self.trigger,
            "Cost": cost,
            "Uses in a fight": self.uses,
            "Target": self.target,
            "Also in that zone": self.splash,
            "Range": None if self.range is None else str(self.range),
            "Requires": self.requires,
            "Check": self.check,
            "The target’s save": self.save,
            "Success" if self.check or self.save else "Result": describe_outcomes(self.on_success),
            "Critical": describe_outcomes(self.on_critical),
            "Partial": describe_outcomes(self.on_partial),
            "Failure": describe_outcomes(self.on_failure),
            "Fumble": describe_outcomes(self.on_fumble),
        }
        return " ".join(f"{label}: {value}." for label, value in facts.items() if value)


EFFECT_TIMINGS = {
    "on_apply": "when it is given",
    "on_turn_start": "as the turn starts",
    "on_turn_end": "as the turn ends",
    "on_damaged": "when damaged",
    "on_expire": "when it runs out",
}


class EffectDefinition(EffectKind):
    """A lasting condition. In its expressions and outcomes, the bearer is both user and target."""

    name: Name = Field(title="Its name on the board. By default, its id")
    text: RuleText = Field(default="", title="The rule that its events cite. By default, a summary")
    harmful: bool = Field(
        default=False, title="Shown in red. By default, judged from its other keys"
    )
    lasts: Positive | None = Field(
        default=None, title="Turns that the bearer starts with it. By default, until it is removed"
    )
    ends_if: CheckText | None = Field(
        default=None, title="A comparison that the bearer rolls as each turn ends, to be rid of it"
    )
    max_stacks: Positive = Field(
        default=1, title="Giving it again adds stacks up to this, and renews it"
    )
    modifiers: dict[Name, Bonus] = Field(default={}, title="Amounts added to stats, for each stack")
    advantage: Advantage = Field(default=0, title="On the bearer's checks and saves: 1 or -1")
    advantage_against: Advantage = Field(default=0, title="On enemies' checks against the bearer")
    blocks: Names = Field(
        default=(), title="Ids of the options that it refuses, `reactions` or `all`"
    )
    on_apply: Outcomes = Field(default=(), title="What happens when it is given")
    on_turn_start: Outcomes = Field(default=(), title="What happens as the bearer's turn starts")
    on_turn_end: Outcomes = Field(default=(), title="What happens as the bearer's turn ends")
    on_damaged: Outcomes = Field(
        default=(), title="What happens when an enemy's ability damages the bearer"
    )
    on_expire: Outcomes = Field(default=(), title="What happens when `lasts` runs out")

    @model_validator(mode="after")
    def _infer_harmful(self) -> Self:
        if "harmful" not in self.model_fields_set:
            is_hurt = any(
                outcome.damage is not None and outcome.to != "attacker"
                for _, outcome in self.iter_outcomes()
            )
            benefit = sum(self.modifiers.values()) + self.advantage - self.advantage_against
            is_harmful = is_hurt or benefit < 0 or (bool(self.blocks) and not benefit)
            object.__setattr__(self, "harmful", is_harmful)
        return self

    def iter_outcomes(self) -> Iterator[tuple[str, Outcome]]:
        return ((key, outcome) for key in EFFECT_TIMINGS for outcome in getattr(self, key))

    def describe_timing(self) -> str:
        if self.lasts:
            return "counted in turns"
        return "until shaken off" if self.ends_if else "until removed"

    def describe_behavior(self, stacks: int) -> str:
        advantages = {1: "advantage", -1: "disadvantage"}
        parts = [
            *(f"{stat} {amount * stacks:+}" for stat, amount in self.modifiers.items()),
            advantages.get(self.advantage),
            self.advantage_against and f"enemies have {advantages[self.advantage_against]}",
            self.blocks and f"blocks {', '.join(self.blocks)}",
            *(
                f"{describe_outcomes(outcomes)} {timing}"
                for key, timing in EFFECT_TIMINGS.items()
                if (outcomes := getattr(self, key))
            ),
        ]
        return "; ".join(str(part) for part in parts if part)

    def summarize_rule(self) -> str:
        """Return a rule text that says what the keys say."""
        duration = f"Lasts {self.lasts} of the bearer’s turns." if self.lasts else ""
        ending = f"Ends if, at the end of a turn, {self.ends_if}." if self.ends_if else ""
        behavior = f"{self.name}: {self.describe_behavior(1) or 'it does nothing itself'}."
        return " ".join(filter(None, (behavior, duration, ending)))


AbilityTable = Annotated[
    dict[Name, AbilityDefinition], BeforeValidator(normalize_ids), Field(max_length=MAX_DEFINITIONS)
]
EffectTable = Annotated[
    dict[Name, EffectDefinition], BeforeValidator(normalize_ids), Field(max_length=MAX_DEFINITIONS)
]


class ContentTables(Model):
    """The keys of an encounter that `compile_content` reads."""

    abilities: AbilityTable = Field(default={}, title="Abilities, by id")
    effects: EffectTable = Field(default={}, title="Effects, by id")
