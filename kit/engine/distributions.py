"""Exact distributions of expression trees, and an estimate of what computing one costs."""

from functools import lru_cache, reduce
from itertools import accumulate
from operator import sub
from typing import NamedTuple

from kit.engine.dice_terms import MAX_EXPLOSIONS, DiceTerm
from kit.engine.expression_tree import BINARY_FUNCTIONS, Node, Operation
from kit.imports import Die


class SizeEstimate(NamedTuple):
    """Upper bounds for a distribution. `cost` counts the pairs of outcomes that are combined."""

    minimum: int
    maximum: int
    outcome_count: int
    cost: int


def estimate_size(node: Node) -> SizeEstimate:
    if isinstance(node, int):
        return SizeEstimate(node, node, 1, 0)
    if isinstance(node, DiceTerm):
        return estimate_term_size(node)
    assert isinstance(node, Operation)
    left, *others = map(estimate_size, node.operands)
    if node.operator == "-":
        return left._replace(minimum=-left.maximum, maximum=-left.minimum)
    for right in others:
        # A quotient is extreme at a divisor of -1, 0 or 1; every other result is at the bounds.
        operands = [*right[:2], *(x for x in (-1, 0, 1) if right.minimum < x < right.maximum)]
        values = [BINARY_FUNCTIONS[node.operator](x, y) for x in left[:2] for y in operands]
        pair_count = left.outcome_count * right.outcome_count
        outcome_count = min(pair_count, max(values) - min(values) + 1)
        cost = left.cost + right.cost + pair_count
        left = SizeEstimate(min(values), max(values), outcome_count, cost)
    return left


def estimate_term_size(term: DiceTerm) -> SizeEstimate:
    minimum, maximum = term.bounds
    outcome_count = maximum - minimum + 1
    die_outcome_count = term.sides * (MAX_EXPLOSIONS + 1 if term.explodes else 1)
    if term.keep_count > 1:
        cost = die_outcome_count * outcome_count * term.keep_count**2 // 4
        cost += 10 * die_outcome_count**2  # icepool recurses once per outcome, so cap their number
    elif term.keep or term.count == 1:
        cost = die_outcome_count * term.count // 10
    elif term.reroll or term.explodes or term.success:
        cost = outcome_count**2 // 2
    else:
        cost = outcome_count * term.count // 10
    return SizeEstimate(minimum, maximum, outcome_count, cost + die_outcome_count)


@lru_cache(maxsize=1024)
def compute_node_distribution(node: Node) -> Die:
    """Return the distribution of `node`, which has no names, with exact integer weights."""
    import icepool  # noqa: PLC0415 - slow to import, and only odds need it

    if isinstance(node, int):
        return icepool.Die([node])
    if isinstance(node, DiceTerm):
        return compute_term_distribution(node)
    assert isinstance(node, Operation)
    operands = [compute_node_distribution(operand) for operand in node.operands]
    if node.operator == "-":
        return -operands[0]
    function = BINARY_FUNCTIONS[node.operator]
    return reduce(lambda left, right: left.binary_operator(right, function), operands)


def compute_term_distribution(term: DiceTerm) -> Die:
    import icepool  # noqa: PLC0415 - slow to import, and only odds need it

    if not (term.reroll or term.explodes or term.keep or term.success):
        # A running sum adds each die in linear time. icepool's own sum takes 11 s for 10d1000.
        weights, padding = [1], [0] * term.sides
        for _ in range(term.count):
            weights = list(
                accumulate(map(sub, weights + padding[1:], padding + weights[:-1], strict=True))
            )
        return icepool.Die(dict(enumerate(weights, term.bounds[0])))

    def score_roll(roll: Die, explosion: Die | int) -> Die:
        def score_face(face: int) -> Die | int:
            score = int(term.success.matches_face(face)) if term.success else face
            return score + explosion if face == term.sides else score

        return roll.map(score_face, star=False)

    first_roll = fair_roll = icepool.Die(term.face_range)
    if term.reroll:
        rerolled_faces = list(filter(term.reroll.matches_face, term.face_range))
        first_roll = fair_roll.map(dict.fromkeys(rerolled_faces, fair_roll))
    explosion: Die | int = 0
    for _ in range(MAX_EXPLOSIONS if term.explodes else 0):
        explosion = score_roll(fair_roll, explosion)
    die = score_roll(first_roll, explosion)
    if term.keep == "highest":
        return die.highest(term.count, term.keep_count)
    return die.lowest(term.count, term.keep_count) if term.keep else term.count @ die
