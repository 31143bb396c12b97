"""Using an ability: its cost, the reactions to it, its check, and its outcomes.

A reaction sets off no other reaction.
"""

from functools import partial
from typing import Any

from kit.engine.content.compiled import Ability
from kit.engine.content.formulas import Scope
from kit.engine.content.menus import (
    CHOSEN_TARGETS,
    find_refusal,
    find_target_refusal,
    list_recipients,
)
from kit.engine.content.models import Degree, Trigger
from kit.engine.content.outcomes import apply_outcomes, roll_check, run_effects
from kit.engine.questions import Action, Move, Question
from kit.engine.rules import Rule
from kit.engine.state import State
from kit.engine.table import Table

REACTING = Rule(
    "reacting",
    "Reacting",
    "When a reaction’s trigger happens, a character may use one such reaction. Nobody reacts to "
    "a reaction.",
)
DECLINE = Action("decline", "Don’t react", REACTING)
REACTION_QUESTIONS: dict[Trigger, Question] = {
    "attacked": Question(REACTING, "{me} is attacked. React?", "reaction"),
    "ally-attacked": Question(REACTING, "An ally is attacked. Does {me} react?", "reaction"),
    "hit": Question(REACTING, "{me} is about to be hit. React?", "reaction"),
    "damaged": Question(REACTING, "{me} is hurt. React?", "reaction"),
}
SUCCESS_DEGREES = frozenset({"critical", "success", "partial"})
DEGREE_TEXTS: dict[Degree, str] = {  # from best to worst
    "critical": "{} is a critical success: {} against {}.",
    "success": "{} succeeds: {} against {}.",
    "partial": "{} is a partial success: {} against {}.",
    "failure": "{} fails: {} against {}.",
    "fumble": "{} is a fumble: {} against {}.",
}
SAVE_TEXTS = {
    "critical": "{3} fails badly to resist {0}: {1} against {2}.",
    "success": "{3} fails to resist {0}: {1} against {2}.",
    "partial": "{3} partly resists {0}: {1} against {2}.",
    "failure": "{3} resists {0}: {1} against {2}.",
    "fumble": "{3} resists {0} completely: {1} against {2}.",
}


def use_ability(table: Table, state: State[Any], ability: Ability, scope: Scope) -> None:
    """Pay for `ability` and resolve it. `scope.target` is the move's target, which may be None."""
    user, target, rule = scope.user, scope.target, ability.rule
    if not ability.is_unrestricted:
        pay_for_ability(scope.system, table, state, user, ability)
    if target is None or ability.target == "zone":
        table.tell(rule, "{} uses {}.", user, rule.title)
    else:
        table.tell(rule, "{} uses {} on {}.", user, rule.title, target)
    if ability.has_many_targets:
        resolve_on_each(table, state, ability, scope)
    elif ability.target != "enemy":
        resolve_on_ally(table, state, ability, scope)
    elif table.overridable:
        table.during(resolve_on_target, ability, scope, target)
    else:
        resolve_on_target(table, state, ability, scope, target)
    if ability.costs:
        scope.system.settle(table, state, user)  # a cost can take a meter to its `down_at`


def pay_for_ability(
    system: Any, table: Table, state: State[Any], user: Any, ability: Ability
) -> None:
    for meter, amount, _ in ability.costs:
        system.spend_meter(table, state, user, meter, amount)
    if ability.is_counted:
        user.used_abilities += (ability.id,) * bool(ability.definition.uses)
        user.used_free_abilities += (ability.id,) * ability.definition.free


def resolve_on_each(table: Table, state: State[Any], ability: Ability, scope: Scope) -> None:
    """Resolve `ability` on each recipient, then its outcomes for the user at the best degree."""
    user, degrees = scope.user, set[Degree | None]()
    for recipient in list_recipients(scope.system, state, user, ability, scope.target):
        if not (recipient.out or user.out or state.winner):
            degree = table.during(resolve_on_target, ability, scope, recipient)
            degrees.add(degree)
    if best_degree := next((degree for degree in DEGREE_TEXTS if degree in degrees), None):
        apply_outcomes(table, state, ability.user_outcomes[best_degree], scope)


def resolve_on_ally(table: Table, state: State[Any], ability: Ability, scope: Scope) -> None:
    """Resolve `ability` on one ally or its user. A move or a revival follows its outcomes."""
    system, user, target = scope.system, scope.user, scope.target
    recipient = target if ability.target in CHOSEN_TARGETS else user
    scope.fallen = recipient if ability.target == "fallen-ally" else None
    degree = table.during(resolve_on_target, ability, scope, recipient)
    if state.winner:
        return
    if ability.target == "zone" and degree in SUCCESS_DEGREES and not user.out:
        user.zone = target.zone
        table.tell(ability.rule, "{} is now in {}.", user, target)
    elif scope.fallen and recipient.out == "down" and not system.is_down(recipient):
        system.admit_character(table, state, recipient)
        table.tell(ability.rule, "{} is back in the fight.", recipient)


def resolve_on_target(
    table: Table, state: State[Any], ability: Ability, scope: Scope, target: Any
) -> Degree | None:
    """Return the degree of success, or None if a reaction stopped the ability."""
    system, user, check = scope.system, scope.user, ability.check
    is_attack = target.side != user.side and not ability.trigger
    if is_attack and system.content.triggers:
        target = offer_attack_reactions(system, table, state, user, target)
        if target is None:
            return None
    scope.target = target
    degree: Degree = "success"
    if check:
        degree = roll_check(table, check, ability.advantage, ability.rule, scope)
        text = (SAVE_TEXTS if check.is_save else DEGREE_TEXTS)[degree]
        table.tell(ability.rule, text, ability.rule.title, scope.total, scope.threshold, target)
    can_react = is_attack and target.reactions
    if can_react and degree in SUCCESS_DEGREES and is_hit_stopped(table, state, scope):
        return None
    if outcomes := ability.target_outcomes[degree]:
        damage_taken = apply_outcomes(table, state, outcomes, scope)
        if damage_taken and (can_react or (is_attack and target.effects)):
            respond_to_damage(system, table, state, user, target, damage_taken)
    return degree


def is_hit_stopped(table: Table, state: State[Any], attack: Scope) -> bool:
    """Offer the target of a successful `attack` their "hit" reactions."""
    attacker, target = attack.user, attack.target
    scope = Scope(attack.system, target, target, attacker)
    table.during(offer_reaction, "hit", scope, target)
    if scope.attack_change == "cancel":
        table.tell(REACTING, "{}’s attack on {} is stopped.", attacker, target)
    return bool(scope.attack_change == "cancel" or attacker.out or target.out)


def offer_attack_reactions(
    system: Any, table: Table, state: State[Any], attacker: Any, target: Any
) -> Any:
    """Let the allies of `target` react to an attack, and then its target.

    Return the character who is now attacked, or None if the attack no longer happens.
    """
    original_target = target
    for ally in [*state.standing[target.side], None]:
        reactor, trigger = (ally, "ally-attacked") if ally else (target, "attacked")
        if ally is original_target or not reactor.reactions or reactor.out:
            continue
        if ally and target is not original_target:  # only one ally can take the attack
            continue
        scope = Scope(system, reactor, target, attacker)
        table.during(offer_reaction, trigger, scope, reactor)
        if scope.attack_change == "redirect" and ally and not ally.out:
            target = ally
            table.tell(REACTING, "The attack is now on {}.", ally)
        elif scope.attack_change == "cancel":
            table.tell(REACTING, "{}’s attack on {} is stopped.", attacker, target)
            return None
        if attacker.out or target.out or state.winner:
            return None
    return target


def respond_to_damage(
    system: Any, table: Table, state: State[Any], attacker: Any, target: Any, amount: int
) -> None:
    """Run the `on_damaged` effects of `target`, then offer their "damaged" reactions."""
    if not target.out:
        run_effects(table, state, "on_damaged", Scope(system, target, target, attacker, amount))
    if not (target.out or state.winner):
        table.during(
            offer_reaction, "damaged", Scope(system, target, target, attacker, amount), target
        )


def build_reaction_menu(
    trigger: Trigger, scope: Scope, state: State[Any], reactor: Any
) -> list[Move]:
    """Return the reactions to `trigger`. `enemy` is the attacker, and `ally` the one attacked."""
    moves: list[Move] = []
    for ability in reactor.reactions:
        if ability.trigger == trigger:
            target = {"enemy": scope.attacker, "ally": scope.target}.get(ability.target)
            subject = target or (scope.target if ability.target == "self" else reactor)
            target_scope = Scope(scope.system, reactor, subject, scope.attacker, scope.damage_taken)
            refusal = find_refusal(scope.system.content, reactor, ability)
            refusal = refusal or scope.system.get_ability_refusal(state, reactor, ability, target)
            if not subject.out:
                moves.append(
                    (ability.action, target, refusal or find_target_refusal(ability, target_scope))
                )
    return [*moves, (DECLINE, None, None)]


def offer_reaction(
    table: Table, state: State[Any], trigger: Trigger, scope: Scope, reactor: Any
) -> None:
    if not any(ability.trigger == trigger for ability in reactor.reactions):
        return
    menu = partial(build_reaction_menu, trigger, scope)
    action, scope.target, _ = table.ask(reactor, REACTION_QUESTIONS[trigger], menu)
    if action is not DECLINE:
        use_ability(table, state, scope.system.content.abilities_by_action[action], scope)
