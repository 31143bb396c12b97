"""The nodes of an expression, and the functions that build, bind, evaluate and format them."""

import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, cast

from kit.engine.dice_terms import MAX_DICE, MAX_SIDES, Comparator, DiceTerm, FaceCondition

type Operator = Literal["+", "-", "*", "/", "min", "max"]
type Node = int | str | DiceTerm | UnboundTerm | Operation  # a str is a name
type Evaluator = Callable[[Sequence[int]], int]


@dataclass(frozen=True, slots=True)
class Operation:
    """Built by `build_operation`. "-" is negation: a difference is a sum with a negation."""

    operator: Operator
    operands: tuple[Node, ...]


class Modifier(NamedTuple):
    code: str  # "r", "!", "kh", "kl", "dh", "dl" or "cs"
    comparator: Comparator = "=="
    argument: Node = 1


@dataclass(frozen=True, slots=True)
class UnboundTerm:
    """A dice term with a name among its arguments. `sides` is None for Fate dice."""

    count: Node
    sides: Node | None
    modifiers: tuple[Modifier, ...]

    @property
    def arguments(self) -> tuple[Node, ...]:
        sides = () if self.sides is None else (self.sides,)
        return self.count, *sides, *(modifier.argument for modifier in self.modifiers)


def divide_rounding_down(dividend: int, divisor: int) -> int:
    """Return 0 if `divisor` is 0, so that no roll or stat can abort a fight."""
    return dividend // divisor if divisor else 0


BINARY_FUNCTIONS: dict[Operator, Callable[[int, int], int]] = {
    "+": operator.add,
    "*": operator.mul,
    "/": divide_rounding_down,
    "min": min,
    "max": max,
}


def build_operation(symbol: Operator, operands: Sequence[Node]) -> Node:
    """Return the node of an operation, with constants folded. A sum is flat, its constant last."""
    if symbol == "+":
        summands = [summand for operand in operands for summand in list_summands(operand)]
        constant = sum(summand for summand in summands if isinstance(summand, int))
        summands = [summand for summand in summands if not isinstance(summand, int)]
        if constant or not summands:
            summands.append(constant)
        return summands[0] if len(summands) == 1 else Operation("+", tuple(summands))
    match symbol, operands:
        case "-", [int(value)]:
            return -value
        case "-", [Operation("-", [operand])]:
            return operand
        case "-", [Operation("+", summands_to_negate)]:
            return Operation("+", tuple(build_operation("-", [x]) for x in summands_to_negate))
        case _, [int(left), int(right)]:
            return BINARY_FUNCTIONS[symbol](left, right)
        case "*" | "/", [operand, 1]:
            return operand
        case "*", [1, operand]:
            return operand
    return Operation(symbol, tuple(operands))


def list_summands(node: Node) -> tuple[Node, ...]:
    return node.operands if isinstance(node, Operation) and node.operator == "+" else (node,)


def build_term(count: Node, sides: Node | None, modifiers: tuple[Modifier, ...]) -> Node:
    """Return the node of a dice term, which is 0 if it has no dice, no sides or keeps nothing."""
    unbound = UnboundTerm(count, sides, modifiers)
    if any(map(contains_dice, unbound.arguments)):
        raise ValueError("the numbers of a dice term, such as its count, cannot be dice themselves")
    if not all(isinstance(argument, int) for argument in unbound.arguments):
        return unbound
    term = DiceTerm(cast("int", count), 3 if sides is None else cast("int", sides), sides is None)
    if term.count > MAX_DICE or term.sides > MAX_SIDES:
        raise ValueError(
            f"{format_node(term)} is out of range: up to {MAX_DICE} dice of 1 to {MAX_SIDES} sides"
        )
    if term.count < 1 or term.sides < 1:
        return 0
    for code, comparator, argument in modifiers:
        number = cast("int", argument)
        if code == "r":
            term = replace(term, reroll=FaceCondition(comparator, number))
        elif code == "cs":
            term = replace(term, success=FaceCondition(comparator, number))
        elif code == "!":
            term = replace(term, explodes=term.sides > 1)
        elif (keep_count := number if code[0] == "k" else term.count - number) < 1:
            return 0
        elif keep_count < term.count:
            is_highest = code in {"kh", "dl"}
            term = replace(term, keep="highest" if is_highest else "lowest", keep_count=keep_count)
    return term


def iter_nodes(node: Node) -> Iterator[Node]:
    """Yield `node` and its descendants, from left to right."""
    yield node
    if isinstance(node, Operation | UnboundTerm):
        for child in node.operands if isinstance(node, Operation) else node.arguments:
            yield from iter_nodes(child)


def contains_dice(node: Node) -> bool:
    return any(isinstance(child, DiceTerm | UnboundTerm) for child in iter_nodes(node))


def bind_names(node: Node, values: Mapping[str, Node]) -> Node:
    """Return `node` with each name replaced by its entry in `values`."""
    match node:
        case str():
            return values[node]
        case Operation(symbol, operands):
            return build_operation(symbol, [bind_names(operand, values) for operand in operands])
        case UnboundTerm(count, sides, modifiers):
            return build_term(
                bind_names(count, values),
                None if sides is None else bind_names(sides, values),
                tuple(
                    modifier._replace(argument=bind_names(modifier.argument, values))
                    for modifier in modifiers
                ),
            )
    return node


def replace_first_term(node: Node, term: DiceTerm) -> Node:
    """Return `node`, which has dice and no names, with `term` instead of its first dice term."""
    if not isinstance(node, Operation):
        return term
    operands = list(node.operands)
    index = list(map(contains_dice, operands)).index(True)
    operands[index] = replace_first_term(operands[index], term)
    return Operation(node.operator, tuple(operands))


def compile_evaluator(node: Node, term_indexes: Iterator[int]) -> Evaluator:
    """Return a function from the totals of the dice terms, in order, to the value of `node`."""
    if isinstance(node, int):
        return lambda totals: node
    if not isinstance(node, Operation):
        return operator.itemgetter(next(term_indexes))
    evaluators = [compile_evaluator(operand, term_indexes) for operand in node.operands]
    first, last = evaluators[0], evaluators[-1]
    if node.operator == "-":
        return lambda totals: -first(totals)
    if len(evaluators) > 2:
        return lambda totals: sum([evaluate(totals) for evaluate in evaluators])
    function = BINARY_FUNCTIONS[node.operator]
    return lambda totals: function(first(totals), last(totals))


def list_modifiers(term: DiceTerm) -> Iterator[Modifier]:
    if term.reroll:
        yield Modifier("r", *term.reroll)
    if term.explodes:
        yield Modifier("!")
    if term.keep:
        yield Modifier(f"k{term.keep[0]}", "==", term.keep_count)
    if term.success:
        yield Modifier("cs", *term.success)


def format_term(term: DiceTerm | UnboundTerm, space: str = "") -> str:
    def format_argument(node: Node) -> str:
        is_digits = isinstance(node, int) and node >= 0
        return str(node) if is_digits else f"({format_node(node, space)})"

    if isinstance(term, DiceTerm):
        sides = None if term.is_fate else term.sides
        term = UnboundTerm(term.count, sides, tuple(list_modifiers(term)))
    text = "d" if term.count == 1 else f"{format_argument(term.count)}d"
    text += "F" if term.sides is None else format_argument(term.sides)
    for code, comparator, argument in term.modifiers:
        symbol = comparator if comparator != "==" else "=" if code == "cs" else ""
        text += code if code == "!" else f"{code}{symbol}{format_argument(argument)}"
    return text


def format_node(node: Node, space: str = "", term_totals: Iterator[int] | None = None) -> str:
    """Return notation that parses to `node`. With `term_totals`, they replace the dice terms."""

    def format_operand(operand: Node, bracketed_operators: str = "") -> str:
        text = format_node(operand, space, term_totals)
        is_bracketed = isinstance(operand, Operation) and operand.operator in bracketed_operators
        return f"({text})" if is_bracketed else text

    match node:
        case DiceTerm() | UnboundTerm() if term_totals is None:
            return format_term(node, space)
        case DiceTerm() if term_totals is not None:
            return str(total) if (total := next(term_totals)) >= 0 else f"({total})"
        case Operation("-", [operand]):
            return f"-{format_operand(operand, '*/')}"
        case Operation("+", [first, *others]):
            text = format_operand(first)
            for summand in others:
                is_negative = isinstance(summand, int) and summand < 0
                if is_negative or (isinstance(summand, Operation) and summand.operator == "-"):
                    text += f"{space}-{space}{format_operand(build_operation('-', [summand]))}"
                else:
                    text += f"{space}+{space}{format_operand(summand)}"
            return text
        case Operation("*" | "/" as symbol, [left, right]):
            return (
                f"{format_operand(left, '+')}{space}{symbol}{space}{format_operand(right, '+*/')}"
            )
        case Operation(symbol, [left, right]):
            return f"{symbol}({format_operand(left)},{space}{format_operand(right)})"
    return str(node)
