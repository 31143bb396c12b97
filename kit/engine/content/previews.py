"""The text on an ability's button: its exact odds, and what it does."""

from typing import Any

from kit.engine import format_percentage
from kit.engine.content.checks import DegreeOdds, compute_degree_odds
from kit.engine.content.compiled import Ability, BoundOutcome
from kit.engine.content.formulas import Scope
from kit.engine.content.menus import list_recipients
from kit.engine.content.models import Degree
from kit.engine.content.modifiers import get_check_roll
from kit.engine.state import State

UNKNOWN_NAMES = ("total", "margin", "damage_taken")  # until the check or the trigger
CERTAIN_SUCCESS: dict[Degree, DegreeOdds] = {"success": DegreeOdds(1, 0, 0)}


def get_degree_odds(ability: Ability, scope: Scope) -> dict[Degree, DegreeOdds]:
    if (check := ability.check) is None:
        return CERTAIN_SUCCESS
    roll = get_check_roll(check, ability.advantage, scope)
    return compute_degree_odds(check, roll, check.get_threshold(scope), check.get_limits(scope))


def describe_outcome(outcome: BoundOutcome, scope: Scope) -> str:
    definition, content = outcome.definition, scope.system.content
    amount: object = definition.amount
    if not any(name in str(amount) for name in UNKNOWN_NAMES):
        amount = outcome.get_amount(scope)
    elif isinstance(amount, str):
        amount = amount.replace("damage_taken", "the damage taken")
    if outcome.kind in {"damage", "heal"} and isinstance(amount, int):
        amount = max(0, amount)
    text = definition.describe_result(amount)
    if written_id := definition.effect or definition.remove_effect:
        text = text.replace(written_id, content.effects[outcome.effect_id].definition.name, 1)
    return f"maybe {text}" if definition.only_if else text


def describe_odds(ability: Ability, scopes: list[Scope]) -> str:
    """Return the chance of success, or its range over several `scopes`, and of a partial one."""
    odds = [get_degree_odds(ability, scope) for scope in scopes]

    def format_range(*degrees: Degree) -> str:
        sums = [
            1 if set(item) <= set(degrees) else sum(item[key][0] for key in degrees if key in item)
            for item in odds
        ]
        return " to ".join(dict.fromkeys(map(format_percentage, (min(sums), max(sums)))))

    text = f"{format_range('success', 'critical')} to succeed"
    return f"{text}, {format_range('partial')} partly" if ability.outcomes["partial"] else text


def format_preview(system: Any, state: State[Any], user: Any, ability: Ability, target: Any) -> str:
    recipients = list_recipients(system, state, user, ability, target) or [user]
    scopes = [Scope(system, user, recipient, recipient) for recipient in recipients]
    results = dict.fromkeys(
        ", ".join(describe_outcome(outcome, scope) for outcome in ability.outcomes["success"])
        for scope in scopes
    )
    result = next(iter(results)) + (", varying" if len(results) > 1 else "")
    uses = ability.definition.uses
    may_react = not ability.trigger and any(
        other.reactions
        for recipient in recipients
        if recipient.side != user.side
        for other in state.standing[recipient.side]
        for reaction in other.reactions
        if reaction.trigger in (("attacked", "hit") if other is recipient else ("ally-attacked",))
    )
    facts = [
        ability.check and describe_odds(ability, scopes),
        result,
        len(recipients) > 1 and f"{len(recipients)} targets",
        uses and f"{uses - user.used_abilities.count(ability.id)} left",
        may_react and "foe may react",
    ]
    return " · ".join(str(fact) for fact in facts if fact)
