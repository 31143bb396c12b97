"""The lark grammar of expressions. Importing this module imports lark, so it is imported lazily."""

import re
from functools import cache, reduce
from typing import Any, cast

from lark import Lark, Token, Transformer, UnexpectedInput, UnexpectedToken, v_args

from kit.engine.dice_terms import Comparator
from kit.engine.expression_tree import Modifier, Node, Operator, build_operation, build_term

MODIFIER_ORDER = {"r": 0, "!": 1, "kh": 2, "kl": 2, "dh": 2, "dl": 2, "cs": 2}
GRAMMAR = r"""
?expression: sum
check: sum COMPARATOR sum -> read_check
?sum: product | sum "+" product -> build_sum | sum "-" product -> build_difference
?product: factor | product _TIMES factor -> build_product | product "/" factor -> build_quotient
?factor: atom | "+" factor | "-" factor -> build_negation
?atom: argument | term | NAME -> read_name | FUNCTION "(" sum ("," sum)+ ")" -> call_function
?argument: NUMBER -> read_number | "(" sum ")"
term: [argument] _D (argument | SPECIAL_SIDES) modifier* -> read_term
modifier: KEEP [argument] -> read_keep
    | KEEP_ONE -> read_keep_one
    | _EXPLODE -> read_explode
    | _REROLL [COMPARATOR] argument -> read_reroll
    | _SUCCESS COMPARATOR argument -> read_success

_D.2: /d(?=\s*[0-9(%]|f(k[hl]?|d[hl]|ro?|cs|x)?(?![^\W\d]))/
SPECIAL_SIDES: /[%f]/
KEEP: /k[hl]?|d[hl]/
KEEP_ONE.2: /\(\s*(?a:highest|lowest)\s*\)/
_EXPLODE: /!(?!=)/
_REROLL: /ro?/
_SUCCESS: "cs"
_TIMES: /\*|x(?=d[0-9%]|[^\w]|[0-9])/
COMPARATOR: /[<>=!]=|[<>=]/
FUNCTION.2: /(?a:min|max)(?=\s*\()/
NAME: /[^\W\d]\w*(\.[^\W\d]\w*)?/
NUMBER: /[0-9]+/
%ignore " "
"""
# The first pattern that matches text with a syntax error gives the hint.
HINTS = {
    r"[0-9]\.[0-9]|\.[0-9]": "Numbers are whole: write half as “/ 2”.",
    r"\b(?!min\b|max\b|d\b)[a-z_]{3,} ?\((?!highest|lowest)": "The functions are min and max.",
    r"\b(min|max) ?\([^,]*$": "min and max take two or more values, as in max(1, d6 - 2).",
    r"\b([a-z_][a-z_.]+) (d[0-9]+)": r"For that many dice write (\1)\2, and to add write \1 + \2.",
    r"\b[0-9]*d( [a-z_]|$)": "Give the number of sides, as in 2d6 or 2d(might).",
    r"\b([0-9]+)(d[a-z_]{3,})\b": r"To multiply, write \1 * \2. For sides, write 2d(might).",
    r"\b([0-9]+) ?(?!d[fhl]?\b|d[0-9])([a-z_][a-z_.]+)\b": r"To multiply, write \1 * \2.",
    r"!!|![0-9]": "“!” takes no number: a die explodes on its highest face.",
    r"d[0-9]+d[0-9]": "To drop the lowest die, write 4d6dl1.",
    r"cs(?! ?[<>=])|d[0-9]+!? ?[<>]": "To count successes, write 6d6cs>=5.",
    r"[\w)] \(?\w": "An operator such as + may be missing.",
}


def read_comparator(token: Token | None) -> Comparator:
    return "==" if token in {None, "="} else cast("Comparator", str(token))


@v_args(inline=True)
class TreeBuilder(Transformer[Token, Any]):
    """Has a method for each rule or alias of `GRAMMAR`."""

    def read_check(
        self, left: Node, comparator: Token, right: Node
    ) -> tuple[Node, Comparator, Node]:
        return left, read_comparator(comparator), right

    def build_sum(self, left: Node, right: Node) -> Node:
        return build_operation("+", [left, right])

    def build_difference(self, left: Node, right: Node) -> Node:
        return self.build_sum(left, self.build_negation(right))

    def build_product(self, left: Node, right: Node) -> Node:
        return build_operation("*", [left, right])

    def build_quotient(self, left: Node, right: Node) -> Node:
        if right == 0:
            raise ValueError("it divides by 0")
        return build_operation("/", [left, right])

    def build_negation(self, operand: Node) -> Node:
        return build_operation("-", [operand])

    def call_function(self, name: Token, *operands: Node) -> Node:
        symbol = cast("Operator", name.lower())
        return reduce(lambda left, right: build_operation(symbol, [left, right]), operands)

    def read_name(self, token: Token) -> Node:
        return str(token)  # keeps its case, so that the stat `health` and the meter `Health` differ

    def read_number(self, token: Token) -> Node:
        return int(token)

    def read_term(self, count: Node | None, sides: Node, *modifiers: Modifier) -> Node:
        stages = [MODIFIER_ORDER[modifier.code] for modifier in modifiers]
        if len(set(stages)) < len(stages):
            raise ValueError("a dice term takes one “r”, one “!”, and one of keep, drop and “cs”")
        if sides == 0:
            raise ValueError("d0 is out of range: a die has at least 1 side")
        is_special = isinstance(sides, Token)
        is_fate = is_special and sides != "%"
        if (is_fate or sides == 1) and Modifier("!") in modifiers:
            raise ValueError("Fate dice and d1 cannot explode")
        term = build_term(
            1 if count is None else count,
            None if is_fate else 100 if is_special else sides,
            tuple(sorted(modifiers, key=lambda modifier: MODIFIER_ORDER[modifier.code])),
        )
        if term == 0 and modifiers and count != 0:
            raise ValueError("a dice term keeps no dice")
        return term

    def read_keep(self, code: Token, argument: Node | None) -> Modifier:
        return Modifier(
            "kh" if len(code) == 1 else code.lower(), "==", 1 if argument is None else argument
        )

    def read_keep_one(self, token: Token) -> Modifier:
        return Modifier("kh" if "highest" in token.lower() else "kl")

    def read_explode(self) -> Modifier:
        return Modifier("!")

    def read_reroll(self, comparator: Token | None, argument: Node) -> Modifier:
        return Modifier("r", read_comparator(comparator), argument)

    def read_success(self, comparator: Token, argument: Node) -> Modifier:
        return Modifier("cs", read_comparator(comparator), argument)


@cache
def build_parser() -> Lark:
    return Lark(
        GRAMMAR,
        parser="lalr",
        start=["expression", "check"],
        transformer=TreeBuilder(),
        g_regex_flags=re.IGNORECASE,
    )


def parse_text(text: str, start: str) -> Any:
    """Return what `TreeBuilder` builds for the rule `start`, or raise ValueError with the cause."""
    try:
        return build_parser().parse(text, start)
    except UnexpectedInput as error:
        raise ValueError(describe_syntax_error(text, start, error)) from None


def describe_syntax_error(text: str, start: str, error: UnexpectedInput) -> str:
    if text.count("(") != text.count(")"):
        return "its brackets do not match"
    if isinstance(error, UnexpectedToken) and error.token.type == "$END":
        if start == "check" and not re.search(
            "[<>=]", re.sub(r"(cs|ro?) ?[<>=!]+ ?[0-9(]", "", text.lower())
        ):
            return "it has no comparison, as in d20 + might >= 12"
        return "it is incomplete" if text else "it is empty"
    cause = f"“{text[error.pos_in_stream or 0 :][:20]}” is unexpected"
    for pattern, hint in HINTS.items():
        if match := re.search(pattern, text, re.IGNORECASE):
            return f"{cause}. {match.expand(hint).removesuffix('.')}"
    return cause
