"""A check or save: its roll, its degree of success, and the exact odds of each degree."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from kit.engine import Dice, Roll, parse_check, parse_expression
from kit.engine.content.formulas import Amount, Binder, Formula, Scope
from kit.engine.content.models import Degree
from kit.engine.dice_terms import COMPARISONS

DEGREE_KEYS = ("partial_within", "critical_by", "critical_at", "fumble_at")


class DegreeLimits(NamedTuple):
    """The values of `DEGREE_KEYS` for one roll."""

    partial_within: int | None = None
    critical_by: int | None = None
    critical_at: int | None = None
    fumble_at: int | None = None


NO_LIMITS = DegreeLimits()


@dataclass(frozen=True, slots=True, eq=False)
class BoundCheck:
    """A comparison of `get_roll` with `get_threshold`. In a save, the target makes the roll."""

    get_roll: Formula
    compare: Callable[[int, int], bool]
    get_threshold: Formula
    is_save: bool
    is_roll_under: bool  # whether a low roll is good for whoever makes it
    direction: int  # 1 if a high roll is good for the ability's user, or else -1
    limit_getters: tuple[Callable[[Scope], int] | None, ...]  # by `DEGREE_KEYS`; empty if none

    def get_limits(self, scope: Scope) -> DegreeLimits:
        if not self.limit_getters:
            return NO_LIMITS
        return DegreeLimits(*[getter(scope) if getter else None for getter in self.limit_getters])

    def get_margin(self, total: int, threshold: int) -> int:
        """Return by how much the roll went the way of the ability's user."""
        return (total - threshold) * self.direction

    def get_degree(self, total: int, bonus: int, threshold: int, limits: DegreeLimits) -> Degree:
        """Return how well the ability does. `bonus` is the part of `total` that is not dice."""
        is_success = self.compare(total, threshold) != self.is_save
        if limits is NO_LIMITS:
            return "success" if is_success else "failure"
        natural, margin = total - bonus, self.get_margin(total, threshold)
        if limits.fumble_at is not None and self.get_margin(natural, limits.fumble_at) <= 0:
            return "fumble"
        if limits.critical_at is not None and self.get_margin(natural, limits.critical_at) >= 0:
            return "critical"
        if is_success:
            is_critical = limits.critical_by is not None and margin >= limits.critical_by
            return "critical" if is_critical else "success"
        is_partial = limits.partial_within is not None and -margin <= limits.partial_within
        return "partial" if is_partial else "failure"


def bind_check(
    binder: Binder,
    text: str,
    *,
    is_save: bool = False,
    limit_getters: tuple[Callable[[Scope], int] | None, ...] = (),
) -> BoundCheck:
    left, symbol, right = parse_check(text)
    is_roll_under = symbol in {"<", "<="}
    return BoundCheck(
        binder.bind_expression(left),
        COMPARISONS[symbol],
        binder.bind_expression(right),
        is_save,
        is_roll_under,
        1 if is_save == is_roll_under else -1,
        limit_getters if any(limit_getters) else (),
    )


def get_bonus(amount: Amount) -> int:
    return amount if isinstance(amount, int) else amount.bonus


def add_bonus(roll: Amount, bonus: int) -> Roll:
    return parse_expression("roll + bonus").substitute({"roll": roll, "bonus": bonus})


@lru_cache(maxsize=1024)
def roll_twice(roll: Amount, *, keeps_highest: bool) -> Amount:
    """Return `roll` made twice, with the same bonus."""
    if isinstance(roll, int):
        return roll
    if isinstance(roll, Dice) and roll.count == 1:
        return Dice(2, roll.sides, roll.bonus, "highest" if keeps_highest else "lowest")
    expression = parse_expression(f"{'max' if keeps_highest else 'min'}(dice, dice) + bonus")
    return expression.substitute({"dice": add_bonus(roll, -roll.bonus), "bonus": roll.bonus})


@lru_cache(maxsize=4096)
def get_distribution(amount: Amount) -> Mapping[int, float]:
    if isinstance(amount, int):
        return {amount: 1.0}
    return {total: float(probability) for total, probability in amount.distribution.items()}


class DegreeOdds(NamedTuple):
    probability: float
    total: int  # the rounded mean, given this degree
    margin: int  # likewise


@lru_cache(maxsize=4096)
def compute_degree_odds(
    check: BoundCheck, roll: Amount, threshold: Amount, limits: DegreeLimits
) -> dict[Degree, DegreeOdds]:
    """Return the odds of each degree that is possible."""
    sums: dict[Degree, list[float]] = defaultdict(lambda: [0.0, 0.0, 0.0])
    bonus, thresholds = get_bonus(roll), get_distribution(threshold)
    for total, total_probability in get_distribution(roll).items():
        for value, value_probability in thresholds.items():
            probability = total_probability * value_probability
            entry = sums[check.get_degree(total, bonus, value, limits)]
            entry[0] += probability
            entry[1] += probability * total
            entry[2] += probability * check.get_margin(total, value)
    return {
        degree: DegreeOdds(
            weight if len(sums) > 1 else 1, round(total / weight), round(margin / weight)
        )
        for degree, (weight, total, margin) in sums.items()
        if weight
    }
