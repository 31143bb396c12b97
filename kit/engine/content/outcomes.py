"""Applying outcomes, and running effects. `scope.system` decides what damage and healing do."""

from collections.abc import Mapping
from copy import copy
from typing import Any

from kit.engine.content.checks import BoundCheck, get_bonus
from kit.engine.content.compiled import BoundOutcome, DataEffect
from kit.engine.content.formulas import Scope
from kit.engine.content.models import Degree
from kit.engine.content.modifiers import get_check_roll
from kit.engine.effects import Effect, decrement_duration
from kit.engine.rules import Rule
from kit.engine.state import State
from kit.engine.table import Table

ROLL_REASONS = {"damage": "for damage", "heal": "to heal"}


def roll_check(table: Table, check: BoundCheck, advantage: int, rule: Rule, scope: Scope) -> Degree:
    """Roll `check`, store its total and margin in `scope`, and return its degree."""
    if check.is_save:
        roller, opponent, reason = scope.target, scope.user, "to resist"
    else:
        roller, opponent, reason = scope.user, scope.target, "for the check"
    has_advantage = advantage or roller.effects or opponent.effects
    roll = get_check_roll(check, advantage, scope) if has_advantage else check.get_roll(scope)
    threshold = check.get_threshold(scope)
    total = roll if isinstance(roll, int) else table.roll(roller, roll, rule, reason)
    if not isinstance(threshold, int):
        threshold = table.roll(opponent, threshold, rule, "against it")
    scope.total, scope.threshold = total, threshold
    scope.margin = (total - threshold) * check.direction
    if not check.limit_getters:
        return "success" if check.compare(total, threshold) != check.is_save else "failure"
    return check.get_degree(total, get_bonus(roll), threshold, check.get_limits(scope))


def apply_outcomes(
    table: Table, state: State[Any], outcomes: tuple[BoundOutcome, ...], scope: Scope
) -> int:
    """Apply `outcomes` in order. Return the damage that `scope.target` took."""
    damage_taken, system = 0, scope.system
    for outcome in outcomes:
        recipient = getattr(scope, outcome.recipient)
        if state.winner or (recipient.out and recipient is not scope.fallen):
            continue
        if outcome.condition and not outcome.condition(scope):
            continue
        if (check := outcome.rolled_condition) and (
            roll_check(table, check, 0, outcome.rule, copy(scope)) != "success"
        ):
            table.tell(outcome.rule, "Nothing comes of that roll.")
            continue
        kind, amount, rule = outcome.kind, outcome.get_amount(scope), outcome.rule
        if not isinstance(amount, int):
            amount = table.roll(scope.user, amount, rule, ROLL_REASONS.get(kind, "for the amount"))
            if recipient.out and recipient is not scope.fallen:  # by an override in the roll
                continue
        if kind == "damage":
            amount = amount if amount > 0 else 0
            taken = system.deal_ability_damage(table, state, scope.user, recipient, amount, rule)
            if recipient is scope.target:
                damage_taken += taken
        elif kind == "heal":
            system.heal_character(table, state, recipient, max(0, amount), rule)
        elif kind == "effect":
            give_effect(table, state, system, recipient, outcome.effect_id, amount)
        elif kind == "remove_effect":
            remove_effect(table, state, system, recipient, outcome.effect_id, rule)
        elif outcome.meter:
            table.change(
                recipient, outcome.meter, amount, rule, "{}, for {}", rule.title, recipient
            )
            system.settle(table, state, recipient)
        elif kind == "leave":
            system.eliminate_character(state, recipient, outcome.definition.leave)
            table.tell(rule, "{} is out of the fight: {}.", recipient, recipient.out)
        elif kind == "push":
            push_character(table, state, scope.user, recipient, amount, rule)
        else:
            scope.attack_change = outcome.definition.attack or ""
    return damage_taken


def push_character(
    table: Table, state: State[Any], source: Any, character: Any, distance: int, rule: Rule
) -> None:
    """Move `character` away from `source`, or towards them and no further if `distance` < 0.

    From the same zone, the party is pushed towards the first zone and foes towards the last.
    """
    zones, offset = state.encounter.get_zone_names(), character.zone - source.zone
    is_forward = offset > 0 if offset else character.side == "foes"
    distance = max(distance, -abs(offset)) * (1 if is_forward else -1)
    zone = max(0, min(character.zone + distance, len(zones) - 1))
    text = "{} stays in {}." if zone == character.zone else "{} is moved to {}."
    character.zone = zone
    table.tell(rule, text, character, zones[zone])


def give_effect(
    table: Table, state: State[Any], system: Any, bearer: Any, effect_id: str, stacks: int
) -> None:
    if stacks < 1:
        return
    effect: DataEffect = system.content.effects[effect_id]
    definition, old = effect.definition, bearer.effects.get(effect_id)
    kind: Any = definition
    if effect_id in system.content.builtin_effect_ids:
        kind = state.encounter.get_effect_kinds()[effect_id]
        old = old if old and old.kind == kind else None
    old_stacks = old.stacks if old else 0
    stacks = max(old_stacks, min(old_stacks + stacks, definition.max_stacks))
    bearer.effects[effect_id] = Effect(kind, stacks, kind.lasts)
    text = "{} has {} ×{}." if stacks > 1 else "{} still has {}." if old else "{} now has {}."
    table.tell(effect.rule, text, bearer, definition.name, stacks)
    system.settle(table, state, bearer)
    apply_outcomes(
        table, state, effect.outcomes["on_apply"], Scope(system, bearer, bearer, stacks=stacks)
    )


def remove_effect(
    table: Table, state: State[Any], system: Any, bearer: Any, effect_id: str, rule: Rule
) -> None:
    name = system.content.effects[effect_id].definition.name
    was_present = bearer.effects.pop(effect_id, None)
    table.tell(
        rule, "{} no longer has {}." if was_present else "{} has no {} to end.", bearer, name
    )
    system.settle(table, state, bearer)


def run_effects(table: Table, state: State[Any], timing: str, scope: Scope) -> None:
    """Apply the `timing` outcomes of each effect on `scope.user`, in the order they were given."""
    bearer, effects = scope.user, scope.system.content.effects
    for effect_id in list(bearer.effects):
        if effect_id in effects and effect_id in bearer.effects:
            scope.stacks = bearer.effects[effect_id].stacks
            apply_outcomes(table, state, effects[effect_id].outcomes[timing], scope)


def start_turn(
    system: Any, table: Table, state: State[Any], character: Any
) -> Mapping[str, Effect]:
    """Run the start of a turn. Return the effects held then, for `end_turn`."""
    held = dict(character.effects)
    run_effects(table, state, "on_turn_start", Scope(system, character, character))
    return held


def end_turn(
    system: Any, table: Table, state: State[Any], character: Any, held: Mapping[str, Effect]
) -> None:
    """Run the end of a turn. An effect given or renewed since `held` does not count this turn."""
    run_effects(table, state, "on_turn_end", Scope(system, character, character))
    for effect_id, instance in held.items():
        effect = system.content.effects.get(effect_id)
        if character.out or state.winner:
            return
        if effect is None or character.effects.get(effect_id) is not instance:
            continue
        scope = Scope(system, character, character, stacks=instance.stacks)
        if decrement_duration(character.effects, effect_id):
            table.tell(effect.rule, "{}’s {} runs out.", character, effect.definition.name)
            system.settle(table, state, character)
            apply_outcomes(table, state, effect.outcomes["on_expire"], scope)
        elif effect.ending_check is None:
            continue
        elif roll_check(table, effect.ending_check, 0, effect.rule, scope) == "success":
            remove_effect(table, state, system, character, effect_id, effect.rule)
        else:
            table.tell(effect.rule, "{} still has {}.", character, effect.definition.name)
