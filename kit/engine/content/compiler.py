"""Checks every name in the `[abilities]` and `[effects]` tables, and binds them to a system."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from typing import get_args

from kit.engine.content.checks import DEGREE_KEYS, BoundCheck, bind_check
from kit.engine.content.compiled import Ability, BoundOutcome, Content, DataEffect
from kit.engine.content.formulas import Binder, Field, LocatedError, locate_errors
from kit.engine.content.models import (
    EFFECT_TIMINGS,
    AbilityDefinition,
    ContentTables,
    Degree,
    EffectDefinition,
    Outcome,
)
from kit.engine.meters import Meter
from kit.engine.model import canonicalize_keys, find_match, get_matching_value, require_match
from kit.engine.questions import Action, Refusal
from kit.engine.rules import Origin, Rule
from kit.engine.vitality import HARM_TONES

MAX_CHAINED_OUTCOMES = 200  # that giving one effect can lead to, through `on_apply`
RESERVED_IDS = ("all", "reactions", "decline", "improvise")


@dataclass(frozen=True, slots=True)
class Vocabulary:
    """The names that content can refer to in one system."""

    stats: Mapping[str, Field]  # by field of the sheet
    meters: tuple[Meter, ...]
    action_ids: Collection[str]  # the system's own, which an effect can block
    rule_ids: Collection[str]
    has_zones: bool
    origin: Origin  # of the content's rules
    is_data_only: bool = False  # no rule in code attacks, or decides who is in the fight

    def create_binder(self, effect_ids: Iterable[str] = ()) -> Binder:
        """Return a binder for stats and meters, and for the stacks of effects with other names."""
        fields = {meter.name.replace(" ", "_"): Field(meter.field) for meter in self.meters}
        fields |= self.stats
        effects = {
            effect_id.replace("-", "_"): Field(get_stacks_attribute(index))
            for index, effect_id in enumerate(effect_ids)
            if not find_match(effect_id, [*fields, "total", "margin", "stacks"])
        }
        return Binder(fields | effects)

    def find_meter(self, name: str) -> Meter:
        return get_matching_value(name, {meter.name: meter for meter in self.meters}, "meter")


def get_stacks_attribute(effect_index: int) -> str:
    """Return the property of a generated character class that has an effect's stacks."""
    return f"stacks_{effect_index}"


def escape_braces(text: str) -> str:
    """Return `text` as a `str.format` template that formats to itself."""
    return text.replace("{", "{{").replace("}", "}}")


def format_amount(amount: int, meter_name: str) -> str:
    """Return a cost in words.

    >>> [format_amount(*cost) for cost in [(1, "Actions"), (2, "Actions"), (1, "Focus")]]
    ['1 Action', '2 Actions', '1 Focus']
    """
    is_plural = meter_name.endswith("s") and not meter_name.endswith(("ss", "us", "is", "es"))
    return f"{amount} {meter_name[:-1] if amount == 1 and is_plural else meter_name}"


@dataclass(frozen=True, slots=True)
class Compiler:
    tables: ContentTables
    vocabulary: Vocabulary

    def require_zones(self, key: str) -> None:
        if not self.vocabulary.has_zones:
            raise ValueError(f"“{key}” needs zones, and this encounter has none.")

    def require_data_only(self, text: str) -> None:
        if not self.vocabulary.is_data_only:
            raise ValueError(f"{text} works only in the generic system.")

    def bind_outcome(self, outcome: Outcome, rule: Rule, binder: Binder) -> BoundOutcome:
        if outcome.to == "attacker" and "attacker" not in binder.extras:
            raise ValueError("Only a reaction, or an effect’s “on_damaged”, has an attacker.")
        if outcome.attack and ("attacker" not in binder.extras or "damage_taken" in binder.extras):
            raise ValueError("“attack” needs the trigger “attacked”, “hit” or “ally-attacked”.")
        if outcome.leave:
            self.require_data_only("“leave”")
        if outcome.push is not None:
            self.require_zones("push")
        binder = Binder(binder.fields, tuple(name for name in binder.extras if name != "attacker"))
        effect_id = outcome.effect or outcome.remove_effect
        only_if = outcome.only_if
        is_rolled = only_if and binder.is_rolled_comparison(only_if)
        return BoundOutcome(
            outcome,
            outcome.kind,
            "user" if outcome.to == "self" or outcome.attack else outcome.to,
            binder.bind_expression(outcome.amount),
            binder.bind_condition(only_if) if only_if and not is_rolled else None,
            rule,
            require_match(effect_id, self.tables.effects, "effect") if effect_id else "",
            self.vocabulary.find_meter(outcome.meter) if outcome.meter else None,
            bind_check(binder, only_if) if only_if and is_rolled else None,
        )

    def bind_outcomes(
        self, key: str, outcomes: tuple[Outcome, ...], rule: Rule, binder: Binder
    ) -> tuple[BoundOutcome, ...]:
        bound = []
        for number, outcome in enumerate(outcomes, 1):
            with locate_errors(key, f"#{number}"):
                bound.append(self.bind_outcome(outcome, rule, binder))
        return tuple(bound)

    def bind_ability_check(
        self, definition: AbilityDefinition, binder: Binder
    ) -> BoundCheck | None:
        limit_getters = []
        for key in DEGREE_KEYS:
            with locate_errors(key):
                value = getattr(definition, key)
                limit_getters.append(None if value is None else binder.bind_number(value))
        if not (text := definition.check or definition.save):
            return None
        with locate_errors("save" if definition.save else "check"):
            return bind_check(
                binder, text, is_save=bool(definition.save), limit_getters=tuple(limit_getters)
            )

    def compile_ability(self, ability_id: str, definition: AbilityDefinition) -> Ability:
        vocabulary, name = self.vocabulary, escape_braces(definition.name)
        if ability_id in {*vocabulary.rule_ids, *vocabulary.action_ids, *RESERVED_IDS}:
            raise ValueError("The system uses this id itself. Pick another, and keep the “name”.")
        if definition.target == "zone" or definition.range is not None:
            self.require_zones("range" if definition.range is not None else "target = zone")
        if definition.splash:
            self.require_zones("splash")
        if definition.trigger == "hit" or definition.target == "fallen-ally":
            self.require_data_only(f"“{definition.trigger or definition.target}”")
        text = definition.text or definition.summarize_rule()
        rule = Rule(ability_id, definition.name, text, vocabulary.origin)
        with locate_errors("cost"):
            meter_names = [meter.name for meter in vocabulary.meters]
            amounts = canonicalize_keys(definition.cost, meter_names, "meter")
        cost_texts = {key: escape_braces(format_amount(amounts[key], key)) for key in amounts}
        costs = tuple(
            (vocabulary.find_meter(key), amount, Refusal(rule, f"{name} needs {cost_texts[key]}."))
            for key, amount in amounts.items()
        )
        for meter, amount, _ in costs:
            if meter.tone in HARM_TONES and not meter.budget:
                outcome = f'{{ meter = "{meter.name}", change = {amount}, to = "self" }}'
                raise LocatedError(
                    f"cost: {meter.name} counts up, so it cannot be spent. "
                    f"Use the outcome {outcome}."
                )
        binder = vocabulary.create_binder(self.tables.effects)
        if definition.trigger == "damaged":
            binder = binder.add_extras("damage_taken")
        with locate_errors("requires"):
            requirement = (
                binder.bind_condition(definition.requires) if definition.requires else None
            )
        check = self.bind_ability_check(definition, binder)
        binder = binder.add_extras(*["total", "margin"] * bool(check))
        binder = binder.add_extras(*["attacker"] * bool(definition.trigger))
        outcomes = {
            degree: self.bind_outcomes(
                f"on_{degree}", definition.get_outcomes(degree), rule, binder
            )
            for degree in sorted(get_args(Degree.__value__), key=lambda key: key[0] != "s")
        }
        cost_text = ", ".join(cost_texts.values()) or "Free" * definition.free
        untargeted = action = Action(ability_id, name, rule, cost_text)
        if definition.target in {"enemy", "ally", "fallen-ally", "zone"}:
            preposition = " to" * (definition.target == "zone")
            action = Action(ability_id, f"{name}{preposition} {{target}}", rule, cost_text)
        refusal_texts = {
            "uses": f"{name} has no uses left in this fight.",
            "free": f"{name} works once a turn.",
            "range": "Out of range.",
            "target": f"{name} has no target{' within range' * (definition.range is not None)}.",
            "requires": f"{name} requires that {escape_braces(definition.requires or '')}.",
        }
        has_many_targets = bool(definition.splash) or definition.target.startswith("all-")
        target_outcomes, user_outcomes = (
            {
                degree: tuple(
                    item
                    for item in items
                    if (has_many_targets and item.recipient == "user") == is_for_user
                )
                for degree, items in outcomes.items()
            }
            for is_for_user in (False, True)
        )
        budget_cost = sum(amount for meter, amount, _ in costs if meter.budget)
        return Ability(
            id=ability_id,
            definition=definition,
            rule=rule,
            action=action,
            untargeted_action=untargeted,
            target=definition.target,
            range=definition.range,
            trigger=definition.trigger,
            is_unrestricted=definition.target == "enemy"
            and not (costs or definition.uses or definition.free or requirement)
            and definition.range is None,
            is_counted=bool(definition.uses or definition.free),
            costs=costs,
            budget_cost=budget_cost,
            requirement=requirement,
            refusals={key: Refusal(rule, text) for key, text in refusal_texts.items()},
            check=check,
            advantage=definition.advantage,
            outcomes=outcomes,
            has_many_targets=has_many_targets,
            target_outcomes=target_outcomes,
            user_outcomes=user_outcomes,
            ends_turn=not (budget_cost or definition.free),
        )

    def compile_effect(self, effect_id: str, definition: EffectDefinition) -> DataEffect:
        vocabulary = self.vocabulary
        is_taken = effect_id in {*vocabulary.rule_ids, *self.tables.abilities}
        rule_id, text = effect_id + ":effect" * is_taken, definition.text
        rule = Rule(
            rule_id, definition.name, text or definition.summarize_rule(), vocabulary.origin
        )
        with locate_errors("modifiers"):
            modifiers = canonicalize_keys(definition.modifiers, vocabulary.stats, "stat")
        with locate_errors("blocks"):
            option_ids = [*self.tables.abilities, *vocabulary.action_ids, "reactions", "all"]
            blocked_ids = {require_match(name, option_ids, "option") for name in definition.blocks}
        binder = vocabulary.create_binder(self.tables.effects).add_extras("stacks")
        with locate_errors("ends_if"):
            ending_check = bind_check(binder, definition.ends_if) if definition.ends_if else None
        binders = {"on_damaged": binder.add_extras("attacker", "damage_taken")}
        outcomes = {
            key: self.bind_outcomes(key, getattr(definition, key), rule, binders.get(key, binder))
            for key in EFFECT_TIMINGS
        }
        refusal = Refusal(rule, f"Not while {{me}} has {escape_braces(definition.name)}.")
        return DataEffect(
            effect_id,
            definition,
            rule,
            modifiers,
            frozenset(blocked_ids),
            refusal,
            ending_check,
            outcomes,
        )


def validate_effect_chains(effects: Mapping[str, DataEffect]) -> None:
    """Raise ValueError if giving an effect leads to endless, or too many, outcomes.

    Only `on_apply` can chain: damage from an effect sets off no `on_damaged`.
    """
    successors = {
        effect_id: [item.effect_id for item in effect.outcomes["on_apply"] if item.kind == "effect"]
        for effect_id, effect in effects.items()
    }
    try:
        ordered_ids = list(TopologicalSorter(successors).static_order())
    except CycleError as error:
        cycle = error.args[1][::-1]
        raise ValueError(
            f"effects > {cycle[0]} > on_apply: These would give each other forever: "
            f"{' → '.join(cycle)}."
        ) from None
    counts: dict[str, int] = {}
    for effect_id in ordered_ids:
        own_count = len(effects[effect_id].outcomes["on_apply"])
        counts[effect_id] = own_count + sum(counts[other] for other in successors[effect_id])
        if counts[effect_id] > MAX_CHAINED_OUTCOMES:
            raise ValueError(
                f"effects > {effect_id} > on_apply: It leads to {counts[effect_id]:,} outcomes, "
                f"and the limit is {MAX_CHAINED_OUTCOMES}."
            )


def compile_content(tables: ContentTables, vocabulary: Vocabulary) -> Content:
    """Return `tables` bound to `vocabulary`. Raise ValueError with the key and the cause."""
    compiler, abilities, effects = Compiler(tables, vocabulary), {}, {}
    for ability_id, ability in tables.abilities.items():
        with locate_errors("abilities", ability_id):
            abilities[ability_id] = compiler.compile_ability(ability_id, ability)
    for effect_id, effect in tables.effects.items():
        with locate_errors("effects", effect_id):
            effects[effect_id] = compiler.compile_effect(effect_id, effect)
    validate_effect_chains(effects)
    return Content(
        abilities,
        effects,
        {ability.action: ability for ability in abilities.values()},
        frozenset(ability.trigger for ability in abilities.values() if ability.trigger),
        any(effect.modifiers for effect in effects.values()),
    )
