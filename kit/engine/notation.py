"""Parsing of dice, expressions and checks. Plain dice, such as `2d6+1`, do not load the grammar."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import accumulate
from typing import Annotated, Any, NamedTuple

from pydantic import PlainSerializer, PlainValidator

from kit.engine.dice import Dice, DiceExpression, Roll, build_roll, validate_roll_size
from kit.engine.dice_terms import Comparator
from kit.engine.expression_tree import (
    Node,
    bind_names,
    build_operation,
    build_term,
    contains_dice,
    format_node,
    iter_nodes,
)

MAX_NOTATION_LENGTH = 200  # characters other than spaces
MAX_BRACKET_DEPTH = 10
MAX_NUMBER = 1_000_000
MAX_BONUS = 9999
PLAIN_DICE_PATTERN = re.compile(
    r"(?:([0-9]{0,3})d([1-9][0-9]{0,3})(?: ?([+-]) ?([0-9]{1,4}))?|(-?[0-9]{1,4}))"
)
SYMBOL_REPLACEMENTS = str.maketrans(
    {"−": "-", "–": "-", "×": "*", "÷": "/", "≥": ">=", "≤": "<=", "≠": "!="}
)


@dataclass(frozen=True, slots=True, repr=False)
class Expression:
    """Dice, whole numbers and `names`, combined by arithmetic. See `parse_expression`."""

    tree: Node = field(compare=False)
    text: str
    names: tuple[str, ...] = field(compare=False)
    has_dice: bool = field(compare=False)

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"parse_expression({self.text!r})"

    def substitute(self, values: Mapping[str, int | Roll]) -> Roll:
        """Return the roll that results from replacing each name with its entry in `values`.

        >>> print(parse_expression("weapon + might").substitute({"weapon": Dice(1, 8), "might": 3}))
        d8+3
        """
        if missing_names := [name for name in self.names if name not in values]:
            raise ValueError(f"“{self}” needs a value for “{missing_names[0]}”.")
        return bind_expression(self, *[values[name] for name in self.names])


class Check(NamedTuple):
    """A comparison of two expressions. See `parse_check`."""

    left: Expression
    operator: Comparator
    right: Expression

    def __str__(self) -> str:
        return f"{self.left} {self.operator} {self.right}"


@lru_cache(maxsize=4096)
def bind_expression(expression: Expression, *values: int | Roll) -> Roll:
    nodes = {
        name: int(value) if isinstance(value, int) else value.tree
        for name, value in zip(expression.names, values, strict=True)
    }
    try:
        return validate_roll_size(build_roll(bind_names(expression.tree, nodes)))
    except ValueError as error:
        bindings = ", ".join(f"{name} = {format_node(node)}" for name, node in nodes.items())
        raise ValueError(f"Cannot roll “{expression}” with {bindings}: {error}.") from None


@contextmanager
def describe_errors(noun: str, text: str, advice: str = "") -> Iterator[None]:
    """Prefix the cause in a ValueError with the `text` that was being parsed."""
    try:
        yield
    except ValueError as error:
        excerpt = text if len(text) <= 60 else f"{text[:60]}…"
        advice = "" if ". " in str(error) or "out of range" in str(error) else advice
        raise ValueError(f"Cannot read the {noun} “{excerpt}”: {error}.{advice}") from None


def validate_text_size(text: str) -> None:
    if len(text) - text.count(" ") > MAX_NOTATION_LENGTH:
        raise ValueError(f"it is longer than {MAX_NOTATION_LENGTH} characters")
    depths = accumulate((character == "(") - (character == ")") for character in text)
    if max(depths, default=0) > MAX_BRACKET_DEPTH:
        raise ValueError(f"its brackets are nested more than {MAX_BRACKET_DEPTH} deep")


def parse_tree(text: str, start: str = "expression") -> Any:
    text = " ".join(text.translate(SYMBOL_REPLACEMENTS).split())
    validate_text_size(text)
    if start == "expression" and (match := PLAIN_DICE_PATTERN.fullmatch(text.lower())):
        count, sides, sign, bonus, constant = match.groups("")
        term = int(constant) if constant else build_term(int(count or 1), int(sides), ())
        return build_operation("+", [term, int(sign + bonus or 0)])
    from kit.engine.grammar import parse_text  # noqa: PLC0415 - lark is slow to import

    return parse_text(text, start)


def build_expression(tree: Node) -> Expression:
    """Return the expression of `tree`, or raise ValueError if its text would not parse again."""
    nodes = list(iter_nodes(tree))
    validate_text_size(text := format_node(tree, " "))
    if any(int(digits) > MAX_NUMBER for digits in re.findall(r"(?<![\w.])[0-9]+", text)):
        raise ValueError(f"a number is out of range: up to {MAX_NUMBER:,}")
    if not (names := tuple(dict.fromkeys(node for node in nodes if isinstance(node, str)))):
        validate_roll_size(build_roll(tree))
    return Expression(tree, text, names, contains_dice(tree))


@lru_cache(maxsize=4096, typed=True)
def parse_expression(text: str | int) -> Expression:
    """Parse an expression such as `max(1, weapon + might - target.armor)`, or raise ValueError."""
    with describe_errors("expression", str(text)):
        if isinstance(text, bool) or not isinstance(text, str | int):
            raise ValueError("it is neither text nor a whole number")
        return build_expression(parse_tree(str(text)))


@lru_cache(maxsize=4096)
def parse_check(text: str) -> Check:
    """Parse a comparison such as `d20 + might >= target.armor`, or raise ValueError."""
    with describe_errors("check", str(text)):
        left, comparator, right = parse_tree(str(text), "check")
        return Check(build_expression(left), comparator, build_expression(right))


def parse_dice(text: object) -> Roll:
    """Parse dice notation, or raise ValueError. The result has `.mean` and `.distribution`.

    A roll is also parsed from its text form, so a sheet holds only what a record can store.

    >>> round(parse_dice("4d6kh3").mean, 2)
    12.24
    >>> parse_dice("2d2 + 1").distribution
    {3: 0.25, 4: 0.5, 5: 0.25}
    """
    return parse_dice_text(str(text))


@lru_cache(maxsize=4096)
def parse_dice_text(text: str) -> Roll:
    with describe_errors("dice", text.strip(), " Write them like 2d6+1."):
        expression = build_expression(parse_tree(text))
        if expression.names:
            raise ValueError(f"“{expression.names[0]}” is neither dice nor a number")
        if abs((roll := build_roll(expression.tree)).bonus) > MAX_BONUS:
            raise ValueError(f"the bonus is out of range: up to {MAX_BONUS}")
        return roll


DiceText = Annotated[
    Dice | DiceExpression,
    PlainValidator(parse_dice, json_schema_input_type=str),
    PlainSerializer(str),
]
