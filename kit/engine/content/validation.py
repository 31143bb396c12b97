"""Checks on loading that need the characters' stats: sizes of dice, degrees and costs."""

from typing import Any

from kit.engine.content.checks import BoundCheck, DegreeLimits, get_distribution, roll_twice
from kit.engine.content.compiled import Ability
from kit.engine.content.formulas import Amount, Scope, locate_errors
from kit.engine.state import State

MAX_NATURAL_PROBABILITY = 0.9


def validate_natural_limits(check: BoundCheck, roll: Amount, limits: DegreeLimits) -> None:
    """Raise ValueError if nearly every roll is a fumble or a critical: a reversed limit."""
    if limits.fumble_at is None and limits.critical_at is None:
        return
    if isinstance(roll, int):
        raise ValueError("“critical_at” and “fumble_at” need dice on the left of the comparison.")
    for key, sign in ("critical_at", 1), ("fumble_at", -1):
        if (limit := getattr(limits, key)) is not None:
            probability = sum(
                weight
                for total, weight in get_distribution(roll).items()
                if sign * check.get_margin(total - roll.bonus, limit) >= 0
            )
            if probability > MAX_NATURAL_PROBABILITY:
                good = "high" if check.direction > 0 else "low"
                raise ValueError(
                    f"“{key} = {limit}” covers {probability:.0%} of rolls, since {good} dice are "
                    "the good ones for this ability’s user."
                )


def validate_costs(ability: Ability, users: list[Any]) -> None:
    for meter, amount, _ in ability.costs:
        maximums = [meter.get_maximum(user) for user in users]
        if users and not meter.budget and all(0 < (limit or 0) < amount for limit in maximums):
            raise ValueError(
                f"It costs {amount} {meter.name}, and none of its users can hold that."
            )


def evaluate_formulas(ability: Ability, scope: Scope, *, may_have_advantage: bool) -> None:
    if check := ability.check:
        roll = check.get_roll(scope)
        check.get_threshold(scope)
        validate_natural_limits(check, roll, check.get_limits(scope))
        if may_have_advantage or ability.advantage:
            roll_twice(roll, keeps_highest=True)
    for outcomes in ability.outcomes.values():
        for outcome in outcomes:
            outcome.get_amount(scope)


def validate_rolls(system: Any, state: State[Any]) -> None:
    """Raise ValueError now for dice that a character's stats would put out of range in the fight.

    Each sheet is tried once as the user and once as the target of each ability.
    """
    content = system.content
    may_have_advantage = any(
        effect.definition.advantage or effect.definition.advantage_against
        for effect in content.effects.values()
    )
    characters = list({id(character.sheet): character for character in state.characters}.values())
    for ability in content.abilities.values():
        users = [user for user in characters if ability in user.turn_abilities + user.reactions]
        with locate_errors("abilities", ability.id, "cost"):
            validate_costs(ability, users)
        pairs = [(user, characters[0]) for user in users]
        pairs += [(user, target) for user in users[:1] for target in characters]
        for user, target in pairs:
            with locate_errors("abilities", f"{ability.id}, for {user} on {target}"):
                scope = Scope(system, user, target)
                evaluate_formulas(ability, scope, may_have_advantage=may_have_advantage)
