"""Rolls without names, `Dice` and `DiceExpression`, and their exact odds."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Literal, NamedTuple, final

from kit.engine.dice_terms import MAX_DICE, DiceTerm
from kit.engine.distributions import compute_node_distribution, estimate_size
from kit.engine.expression_tree import (
    Evaluator,
    Node,
    build_operation,
    compile_evaluator,
    format_node,
    iter_nodes,
    list_summands,
    replace_first_term,
)
from kit.imports import Die

MAX_TERMS = 20
MAX_TOTAL = 10**9
MAX_DISTRIBUTION_COST = 1_000_000  # see `SizeEstimate`

type Roll = Dice | DiceExpression


@dataclass(frozen=True, slots=True)
class Dice:
    """`count` dice of `sides` sides, plus `bonus`. `keep` selects one die instead of the sum.

    >>> print(Dice.parse_notation("2D6 + -1"))
    2d6-1
    """

    count: int
    sides: int
    bonus: int = 0
    keep: Literal["highest", "lowest"] | None = None

    def __post_init__(self) -> None:
        if self.keep not in {None, "highest", "lowest"}:
            raise ValueError(f'keep must be "highest", "lowest" or None, not {self.keep!r}.')

    @classmethod
    def parse_notation(cls, value: object) -> Dice:
        """Parse notation that one `Dice` can hold, such as `2d6 - 1`, `2d20kh1 + 4` or `3`."""
        from kit.engine.notation import parse_dice  # noqa: PLC0415 - it imports this module

        if isinstance(roll := parse_dice(value), DiceExpression):
            raise ValueError(f"Cannot read the dice “{roll}” as plain dice, such as 2d6+1.")
        return roll

    def __str__(self) -> str:
        if not self.count:
            return str(self.bonus)
        dice = f"{self.count if self.count > 1 else ''}d{self.sides}"
        if self.keep and self.count > 1:
            dice = f"{dice} ({self.keep})"
        return f"{dice}{self.bonus:+}" if self.bonus else dice

    def calculate_total(self, faces: Sequence[int]) -> int:
        if self.keep:
            return (max(faces) if self.keep == "highest" else min(faces)) + self.bonus
        return sum(faces) + self.bonus

    @property
    def terms(self) -> tuple[DiceTerm, ...]:
        return build_plain_terms(self.count, self.sides, self.keep)

    @property
    def tree(self) -> Node:
        return build_operation("+", [*self.terms, self.bonus])

    def combine_totals(self, term_totals: Sequence[int]) -> int:
        return sum(term_totals) + self.bonus

    @property
    def mean(self) -> float:
        if self.keep:
            return compute_mean(self)
        return self.count * (self.sides + 1) / 2 + self.bonus

    @property
    def distribution(self) -> dict[int, float]:
        """The probability of each possible total, in ascending order of total."""
        return compute_probabilities(self)


@final
@dataclass(frozen=True, slots=True, repr=False)
class DiceExpression:
    """A roll that one `Dice` cannot hold, such as `d8 + d6` or `4d6kh3`. See `parse_dice`.

    `bonus` is its top-level constant, and `sides` those of its first term. `combine_totals` maps
    the totals of `terms` to its total. `fast_terms` is `terms` with each plain term as a `Dice`.
    """

    tree: Node = field(compare=False)
    text: str = field(init=False)
    bonus: int = field(init=False, compare=False)
    sides: int = field(init=False, compare=False)
    terms: tuple[DiceTerm, ...] = field(init=False, compare=False)
    fast_terms: tuple[Dice | DiceTerm, ...] = field(init=False, compare=False)
    combine_totals: Evaluator = field(init=False, compare=False)

    def __post_init__(self) -> None:
        terms = tuple(node for node in iter_nodes(self.tree) if isinstance(node, DiceTerm))
        derived_fields = {
            "text": format_node(self.tree),
            "bonus": sum(node for node in list_summands(self.tree) if isinstance(node, int)),
            "sides": terms[0].sides,
            "terms": terms,
            "fast_terms": tuple(build_roll(term) if term.is_plain else term for term in terms),
            "combine_totals": compile_evaluator(self.tree, itertools.count()),
        }
        for name, value in derived_fields.items():
            object.__setattr__(self, name, value)

    def __reduce__(self) -> tuple[type[DiceExpression], tuple[Node]]:
        return DiceExpression, (self.tree,)

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"parse_dice({self.text!r})"

    @property
    def mean(self) -> float:
        return compute_mean(self)

    @property
    def distribution(self) -> dict[int, float]:
        """The probability of each possible total, in ascending order of total."""
        return compute_probabilities(self)


class RollResult(NamedTuple):
    """`faces` are those that count, in the order of the notation. A rerolled face is in neither."""

    total: int
    faces: tuple[int, ...]
    dropped_faces: tuple[int, ...]


@lru_cache(maxsize=1024)
def build_plain_terms(
    count: int, sides: int, keep: Literal["highest", "lowest"] | None
) -> tuple[DiceTerm, ...]:
    if keep and count > 1:
        return (DiceTerm(count, sides, keep=keep, keep_count=1),)
    return (DiceTerm(count, sides),) if count else ()


def build_roll_result(roll: Roll, faces_by_term: Sequence[Sequence[int]]) -> RollResult:
    totals: list[int] = []
    kept_faces: list[int] = []
    dropped_faces: list[int] = []
    for term, faces in zip(roll.terms, faces_by_term, strict=True):
        kept, dropped = (
            term.split_faces(faces) if term.keep or term.count < len(faces) else (faces, ())
        )
        totals.append(term.calculate_total(faces))
        kept_faces += kept
        dropped_faces += dropped
    return RollResult(roll.combine_totals(totals), tuple(kept_faces), tuple(dropped_faces))


def build_roll(tree: Node) -> Roll:
    """Return the roll of `tree`, which has no names, as a `Dice` if one can hold it."""
    match list_summands(tree):
        case [int(bonus)]:
            return Dice(0, 1, bonus)
        case [DiceTerm(is_plain=True) as term]:
            return Dice(term.count, term.sides, 0, term.keep)
        case [DiceTerm(is_plain=True) as term, int(bonus)]:
            return Dice(term.count, term.sides, bonus, term.keep)
    return DiceExpression(tree)


@lru_cache(maxsize=1024)
def add_dice(roll: Roll, extra_count: int) -> Roll:
    """Return `roll` with `extra_count` more dice in its first term. A constant is unchanged."""
    if not roll.terms:
        return roll
    term = replace(roll.terms[0], count=roll.terms[0].count + extra_count)
    return build_roll(replace_first_term(roll.tree, term))


def validate_roll_size(roll: Roll) -> Roll:
    """Return `roll`, or raise ValueError if it exceeds a limit on dice, totals or distributions."""
    if isinstance(roll, DiceExpression):
        if len(roll.terms) > MAX_TERMS or sum(term.count for term in roll.terms) > MAX_DICE:
            raise ValueError(f"it is out of range: up to {MAX_DICE} dice in {MAX_TERMS} terms")
        size = estimate_size(roll.tree)
        if max(-size.minimum, size.maximum) > MAX_TOTAL:
            raise ValueError(f"its total is out of range: up to {MAX_TOTAL:,}")
        if size.cost > MAX_DISTRIBUTION_COST:
            raise ValueError(
                f"its exact odds need over {MAX_DISTRIBUTION_COST:,} combinations of totals. "
                "Use fewer or smaller dice"
            )
    return roll


@lru_cache(maxsize=1024)
def compute_distribution(dice: Roll) -> Die:
    """Return the distribution of the total of `dice`, with exact integer weights."""
    return compute_node_distribution(dice.tree)


def compute_probabilities(roll: Roll) -> dict[int, float]:
    die = compute_distribution(roll)
    denominator = die.denominator()
    return {total: weight / denominator for total, weight in die.items() if weight}


@lru_cache(maxsize=1024)
def compute_mean(roll: Roll) -> float:
    return float(compute_distribution(roll).mean())


@lru_cache(maxsize=4096)
def compute_success_probability(dice: Roll, target: int) -> float:
    """Return the probability that the total of `dice` is at least `target`.

    >>> round(compute_success_probability(Dice(2, 6), 6), 3)
    0.722
    """
    return float(compute_distribution(dice).probability(">=", target))


def format_percentage(probability: float) -> str:
    """Format `probability` as a percentage. Only exactly 0 and 1 give "0%" and "100%"."""
    if 0 < probability < 0.005:
        return "under 1%"
    return "over 99%" if 0.995 <= probability < 1 else f"{probability:.0%}"
